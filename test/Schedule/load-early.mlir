// A load that every thread makes moves above the branch; one that some make stays.
// RUN: %lowered --offload-load-early %s | FileCheck %s

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel @late
// CHECK: memref.load %{{.*}} : memref<?xi32>
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.load %{{.*}}[] : memref<i32>
// CHECK: } else {
// CHECK-NOT: memref.load
// CHECK: offload.return
offload.kernel @late(%x: !ints, %y: !out)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.load_early]}>} {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %inner = arith.cmpi sgt, %i, %c0 : index
    %first = scf.if %inner -> i32 {
      %0 = memref.load %mine[] : memref<i32>
      scf.yield %0 : i32
    } else {
      scf.yield %zero : i32
    }
    %v = memref.load %x[%i] : !ints
    %sum = arith.addi %first, %v : i32
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main(%x: !ints, %y: !ints) {
  offload.launch @late(%x, %y) : !ints, !ints
  return
}
