// Threads away from the edges run a copy that does not test for them.
// RUN: %lowered --offload-interior %s | FileCheck %s

!row = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

// CHECK-LABEL: offload.kernel private @rules_fast
// CHECK: scf.if
// CHECK-NOT: {{arith.minsi|arith.maxsi|arith.rem|scf.if}}
// CHECK-COUNT-3: memref.load
// CHECK-NOT: {{arith.minsi|arith.maxsi|arith.rem|scf.if}}
// CHECK: } else {
// CHECK: arith.maxsi
// CHECK: arith.remsi
// CHECK: } {offload.role = #offload.role<fast_path>}
offload.kernel @rules(%x: !row, %y: !out)
    attributes {offload.schedule = #offload.schedule<{any = [#offload.interior<>]}>} {
  %zero = arith.constant 0 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %a = offload.neighbor %x[%i] offset [-2] clamp : !row
    %b = offload.neighbor %x[%i] offset [1] wrap : !row
    %c = offload.neighbor %x[%i] offset [3] constant(%zero) : !row
    %ab = arith.addi %a, %b : i32
    %sum = arith.addi %ab, %c : i32
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}

// One loop takes the interior, and another both edges.
// CHECK-LABEL: offload.kernel private @in_runs_fast
// CHECK: scf.for
// CHECK-NOT: arith.maxsi
// CHECK: memref.store
// CHECK: scf.for {{.*}} to %c2
// CHECK: scf.for
// CHECK: arith.maxsi
offload.kernel @in_runs(%x: !row, %y: !out)
    attributes {offload.schedule = #offload.schedule<{any = [#offload.interior<run = 64>]}>} {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %a = offload.neighbor %x[%i] offset [-1] clamp : !row
    memref.store %a, %mine[] : memref<i32>
  }
  offload.return
}

func.func @main(%x: !row, %y: !row) {
  offload.launch @rules(%x, %y) : !row, !row
  offload.launch @in_runs(%x, %y) : !row, !row
  return
}
