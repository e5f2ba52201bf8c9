// RUN: offload-opt %s --offload-prepare-kernels | FileCheck %s

!out = !offload.region<?xf32, #offload.linear>

func.func private @fill(%y: !out, %f: f32) {
  offload.view %mine = %y[] : !out as memref<f32> {
    memref.store %f, %mine[] : memref<f32>
  }
  return
}

// CHECK-LABEL: offload.kernel @calls
// CHECK-NOT: call
// CHECK: offload.view %{{.*}} = %arg0[]
// CHECK-NEXT: memref.store %arg1
offload.kernel @calls(%y: !out, %f: f32) {
  func.call @fill(%y, %f) : (!out, f32) -> ()
  offload.return
}

// CHECK-LABEL: offload.kernel @branches
// CHECK-NOT: cf.cond_br
// CHECK: scf.if %arg0
// CHECK-NEXT: gpu.printf "yes"
offload.kernel @branches(%c: i1) {
  cf.cond_br %c, ^yes, ^end
^yes:
  gpu.printf "yes"
  cf.br ^end
^end:
  offload.return
}

// CHECK-LABEL: offload.kernel @expansions
// CHECK-NOT: {{affine\.|offload.neighbor|memref.copy}}
// CHECK: scf.for
// CHECK-NOT: {{affine\.|offload.neighbor|memref.copy}}
// CHECK: offload.return
offload.kernel @expansions(%x: memref<4xf32>) {
  %own = memref.alloca() : memref<4xf32>
  memref.copy %x, %own : memref<4xf32> to memref<4xf32>
  affine.for %i = 0 to 4 {
    %0 = offload.neighbor %x[%i] offset [1] wrap : memref<4xf32>
    affine.store %0, %own[%i] : memref<4xf32>
  }
  offload.return
}

// Host code is not the pass's business.
// CHECK-LABEL: func.func @host
// CHECK: affine.for
// CHECK: memref.copy
func.func @host(%x: memref<4xf32>, %y: memref<4xf32>) {
  affine.for %i = 0 to 4 {
    memref.copy %x, %y : memref<4xf32> to memref<4xf32>
  }
  return
}
