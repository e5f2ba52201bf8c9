// For the sanitizer, a proved check stays, and blames the compiler.
// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels --offload-plan-launches \
// RUN:   --offload-lower-views=keep-checks --offload-hoist-checks=keep-checks | FileCheck %s

!out = !offload.region<4xf32, #offload.linear>

// CHECK-LABEL: offload.kernel @copy
// CHECK: offload.require {{.*}}out of bounds for 'x'{{.*}}compiler is at fault
offload.kernel @copy(%x: memref<4xf32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %v = memref.load %x[%i] : memref<4xf32>
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}

func.func @run(%x: memref<4xf32>, %y: memref<4xf32>) {
  offload.launch @copy(%x, %y) : memref<4xf32>, memref<4xf32>
  return
}
