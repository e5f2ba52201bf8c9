// Explicit transfers, and a check that stays in the kernel.

!out = !offload.region<?xindex, #offload.linear>

offload.kernel @follow(%next: memref<?xindex>, %out: !out) {
  offload.view %mine = %out[%i] : !out as memref<index> {
    %j = memref.load %next[%i] : memref<?xindex>
    // CHECK: ( 2, 0, 1 )
    // CHECK: gather.mlir:[[@LINE+1]]:{{[0-9]+}}: error: index 7 is out of bounds for 'next', which has size 3
    %k = memref.load %next[%j] : memref<?xindex>
    memref.store %k, %mine[] : memref<index>
  }
  offload.return
}

memref.global "private" @next : memref<3xindex> = dense<[1, 2, 0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %next = memref.get_global @next : memref<3xindex>
  %out = memref.alloca() : memref<3xindex>
  offload.to %next, %out : memref<3xindex>, memref<3xindex>
  offload.launch @follow(%next, %out) : memref<3xindex>, memref<3xindex>
  offload.update from %out : memref<3xindex>
  %result = vector.load %out[%c0] : memref<3xindex>, vector<3xindex>
  vector.print %result : vector<3xindex>
  memref.store %c7, %next[%c0] : memref<3xindex>
  offload.update to %next : memref<3xindex>
  offload.launch @follow(%next, %out) : memref<3xindex>, memref<3xindex>
  offload.from %next, %out : memref<3xindex>, memref<3xindex>
  return
}
