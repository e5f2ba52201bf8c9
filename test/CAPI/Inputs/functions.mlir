!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>
!listed = !offload.region<?xi32, #offload.indexed<list = 0>>

offload.kernel @pick(%at: !ints, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %entry = memref.load %at[%i] : !ints
    %k = arith.index_cast %entry : i32 to index
    %value = memref.load %x[%k] : !ints
    memref.store %value, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @place(%at: !ints, %x: !ints, %y: !listed) {
  offload.view %mine = %y[%k, %i] : !listed as memref<i32> {
    %value = memref.load %x[%i] : !ints
    memref.store %value, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @quotient(%by: i32, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.divsi %old, %by : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

func.func @gather(%at: !ints, %x: !ints, %y: !ints) {
  offload.launch @pick(%at, %x, %y) : !ints, !ints, !ints
  return
}

func.func @scatter(%at: !ints, %x: !ints, %y: !ints) {
  offload.launch @place(%at, %x, %y) : !ints, !ints, !ints
  return
}

func.func private @helper(%by: i32, %y: !ints) {
  offload.launch @quotient(%by, %y) : i32, !ints
  return
}

func.func @divide(%by: i32, %y: !ints) {
  call @helper(%by, %y) : (i32, !ints) -> ()
  return
}

func.func @elsewhere(%by: i32, %y: !ints) {
  %c2 = arith.constant 2 : index
  offload.launch @quotient(%by, %y) device(%c2) : i32, !ints
  return
}

func.func @peek(%x: !ints) -> (i32, i1, !ints) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %first = memref.load %x[%c0] : !ints
  %positive = arith.cmpi sgt, %first, %zero : i32
  return %first, %positive, %x : i32, i1, !ints
}

func.func @exp(%by: i32, %y: !ints) {
  %c0 = arith.constant 0 : index
  offload.launch @quotient(%by, %y) : i32, !ints
  %whole = arith.sitofp %by : i32 to f64
  %power = math.exp %whole : f64
  %limit = arith.constant 100.0 : f64
  %small = arith.cmpf olt, %power, %limit : f64
  cf.assert %small, "too large"
  memref.store %by, %y[%c0] : !ints
  return
}

func.func @unranked(%0: memref<*xi32>) {
  return
}
