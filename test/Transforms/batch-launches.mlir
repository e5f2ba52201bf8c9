// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --offload-lower-views --offload-hoist-checks \
// RUN:   --offload-place-transfers --offload-batch-launches | FileCheck %s
// RUN: offload-compile %s -o %t.o --remarks 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: offload-compile %s -o %t.o --remarks --disable=graphs 2>&1 | not grep -F '[graphs]'

!in = memref<?xf32>
!out = !offload.region<?xf32, #offload.linear>

offload.kernel @negate(%x: !in, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %0 = memref.load %x[%i] : !in
    %1 = arith.negf %0 : f32
    memref.store %1, %mine[] : memref<f32>
  }
  offload.return
}

func.func private @unknown()

// CHECK-LABEL: func.func @only_launches
// CHECK-NEXT: offload.batch{{$}}
// CHECK-NEXT: scf.for
// CHECK: offload.batch end
// CHECK-NEXT: offload.reclaim
func.func @only_launches(%a: !in, %b: !in, %from: index, %to: index, %step: index) {
  // REMARK-DAG: :[[@LINE+1]]:3: remark: launches that repeat {{.*}} as a graph
  scf.for %k = %from to %to step %step {
    offload.launch @negate(%a, %b) : !in, !in
  }
  return
}

// CHECK-LABEL: func.func @also_calls
// CHECK-NOT: offload.batch
func.func @also_calls(%a: !in, %b: !in, %from: index, %to: index, %step: index) {
  // REMARK-DAG: :[[@LINE+1]]:3: remark: the loop does more than launch
  scf.for %k = %from to %to step %step {
    offload.launch @negate(%a, %b) : !in, !in
    func.call @unknown() : () -> ()
  }
  return
}
