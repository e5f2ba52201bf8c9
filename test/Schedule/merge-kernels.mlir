// Kernels share their code only if nothing could tell them apart.
// RUN: %lowered --offload-merge-kernels %s | FileCheck %s

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @first
// CHECK-NOT: offload.twin
offload.kernel @first(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CHECK-LABEL: offload.kernel @second
// CHECK-SAME: #offload.twin<@first>
offload.kernel @second(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CHECK-LABEL: offload.kernel @scheduled
// CHECK-NOT: offload.twin
offload.kernel @scheduled(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.narrow]}>} {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %v = memref.load %x[%i] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// A check's message names its line.
// CHECK-LABEL: offload.kernel @checked
// CHECK-NOT: offload.twin
offload.kernel @checked(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %entry = memref.load %x[%i] : !ints
    %k = arith.index_cast %entry : i32 to index
    %v = memref.load %x[%k] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CHECK-LABEL: offload.kernel @checked_too
// CHECK-NOT: offload.twin
offload.kernel @checked_too(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %entry = memref.load %x[%i] : !ints
    %k = arith.index_cast %entry : i32 to index
    %v = memref.load %x[%k] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main(%x: !ints, %y: !ints) {
  offload.launch @first(%x, %y) : !ints, !ints
  offload.launch @second(%x, %y) : !ints, !ints
  offload.launch @scheduled(%x, %y) : !ints, !ints
  offload.launch @checked(%x, %y) : !ints, !ints
  offload.launch @checked_too(%x, %y) : !ints, !ints
  return
}
