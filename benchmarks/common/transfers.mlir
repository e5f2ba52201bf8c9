// Lets the harness place transfers by hand.

func.func @copy_to(%bytes: memref<?xi8>) {
  offload.to %bytes : memref<?xi8>
  return
}

func.func @reserve(%bytes: memref<?xi8>) {
  offload.to uninit %bytes : memref<?xi8>
  return
}

func.func @copy_from(%bytes: memref<?xi8>) {
  offload.from %bytes : memref<?xi8>
  return
}

func.func @discard(%bytes: memref<?xi8>) {
  offload.from discard %bytes : memref<?xi8>
  return
}

func.func @wait() {
  offload.sync
  return
}
