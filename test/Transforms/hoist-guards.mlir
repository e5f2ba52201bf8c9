// The tests round an access keep its check out of the kernel.
// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --offload-lower-views --offload-hoist-checks \
// RUN:   | FileCheck %s --implicit-check-not=offload.in_bounds

!in = memref<57xf32>
!out = !offload.region<57xf32, #offload.linear>
!pixels = !offload.region<784xf32, #offload.linear>

// CHECK-LABEL: offload.kernel private @not_the_last
offload.kernel private @not_the_last(%x: !in, %y: !out) {
  %c1 = arith.constant 1 : index
  %c56 = arith.constant 56 : index
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %inner = arith.cmpi ne, %i, %c56 : index
    scf.if %inner {
      %next = arith.addi %i, %c1 : index
      %0 = memref.load %x[%next] : !in
      memref.store %0, %mine[] : memref<f32>
    }
  }
  offload.return
}

// A convolution with a stride, which reaches both ends.
// CHECK-LABEL: offload.kernel private @strided
offload.kernel private @strided(%x: !in, %y: !pixels) {
  %c2 = arith.constant 2 : index
  %c28 = arith.constant 28 : index
  offload.view %mine = %y[%i] : !pixels as memref<f32> {
    %row = arith.divui %i, %c28 : index
    %first = arith.muli %row, %c2 : index
    affine.for %k = 0 to 3 {
      %at = arith.addi %first, %k : index
      %0 = memref.load %x[%at] : !in
      memref.store %0, %mine[] : memref<f32>
    }
  }
  offload.return
}

// CHECK-LABEL: offload.kernel private @returns_early
// CHECK-NOT: scf.if
// CHECK: offload.return
offload.kernel private @returns_early(%x: !in, %y: !out, %n: index) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %past = arith.cmpi uge, %i, %n : index
    scf.if %past {
    } else {
      %0 = memref.load %x[%i] : !in
      memref.store %0, %mine[] : memref<f32>
    }
  }
  offload.return
}

// CHECK-LABEL: func.func @run
// CHECK: arith.minui
// CHECK: offload.launch @returns_early
func.func @run(%x: !in, %y: !in, %z: memref<784xf32>, %n: index) {
  offload.launch @not_the_last(%x, %y) : !in, !in
  offload.launch @strided(%x, %z) : !in, memref<784xf32>
  offload.launch @returns_early(%x, %y, %n) : !in, !in, index
  return
}
