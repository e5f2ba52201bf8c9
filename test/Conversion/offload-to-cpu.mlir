// DEFINE: %{lower} = offload-opt %s --offload-prepare-kernels \
// DEFINE:   --offload-check-kernels --offload-plan-launches --offload-lower-views \
// DEFINE:   --offload-hoist-checks
// RUN: %{lower} --convert-offload-to-cpu | FileCheck %s
// RUN: not %{lower} --convert-offload-to-cpu=arch=sm_90 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN

// CHECK: module {{.*}}#offload.device<arch = "cpu">
// CHECK: func.func @kernel_negate
// CHECK: omp.parallel
// CHECK: omp.wsloop
// CHECK: func.func private {{.*}}{llvm.noalias, llvm.readonly}
// CHECK-NOT: gpu.
// CHECK: arith.negf

// UNKNOWN: error: unknown CPU target 'sm_90'

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s -o out.o --target=x86-64-v3 --save-temps
// RUN: FileCheck %s --check-prefix=VECTOR < offload-to-cpu.x86-64-v3.ll
// VECTOR: fneg <8 x float>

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

func.func @host(%x: !in, %y: !in) {
  offload.launch @negate(%x, %y) : !in, !in
  return
}
