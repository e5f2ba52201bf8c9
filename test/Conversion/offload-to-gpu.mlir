// DEFINE: %{lower} = offload-opt %s --offload-prepare-kernels \
// DEFINE:   --offload-check-kernels --offload-plan-launches --offload-lower-views \
// DEFINE:   --offload-hoist-checks
// RUN: %{lower} --convert-offload-to-gpu=targets=sm_90,gfx90a | FileCheck %s
// RUN: %{lower} --convert-offload-to-gpu=targets=sm_90,gfx90a \
// RUN:   --offload-pack-scalars --offload-convert-devices-to-llvm \
// RUN:   | FileCheck %s --check-prefix=LLVM
// RUN: not %{lower} --convert-offload-to-gpu=targets=sm_1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN

// The proofs become the attributes that LLVM optimises by.
// CHECK: gpu.module {{.*}}#offload.device<arch = "sm_90">
// CHECK: gpu.func @kernel_reverse(%{{.*}}: memref<?xf32> {llvm.noalias, llvm.readonly}, %{{.*}}: memref<?xf32> {llvm.noalias},
// CHECK: memref.get_global {{.*}} : memref<64xf32, #gpu.address_space<workgroup>>
// CHECK: gpu.barrier
// CHECK: gpu.module {{.*}}#offload.device<arch = "gfx90a">
// CHECK: gpu.func @kernel_reverse

// LLVM: gpu.module @offload_sm_90
// LLVM: llvm.mlir.global {{.*}}addr_space = 3
// LLVM: llvm.func @kernel_reverse({{.*}}nvvm.kernel
// LLVM: nvvm.barrier
// LLVM: gpu.module @offload_gfx90a
// LLVM-NOT: nvvm.
// LLVM: rocdl.{{.*}}barrier

// UNKNOWN: error: unknown GPU target 'sm_1'

!out = !offload.region<?xf32, #offload.linear>
!shared = memref<64xf32, #gpu.address_space<workgroup>>

offload.kernel @reverse(%x: memref<?xf32>, %y: !out) block(64) workgroup(%s: !shared) {
  %c63 = arith.constant 63 : index
  %t = gpu.thread_id x
  %0 = memref.load %x[%t] : memref<?xf32>
  memref.store %0, %s[%t] : !shared
  gpu.barrier
  offload.view %mine = %y[] : !out as memref<f32> {
    %u = arith.subi %c63, %t : index
    %1 = memref.load %s[%u] : !shared
    memref.store %1, %mine[] : memref<f32>
  }
  offload.return
}
