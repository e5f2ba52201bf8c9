// A subgroup combines only what its target can compute with.
// RUN: not offload-compile %s --target=sm_80 --emit=llvm -o %t.ll 2>&1 | FileCheck %s

!out = !offload.region<?xf128, #offload.linear>

offload.kernel @sum(%v: f128, %y: !out) block(32) {
  // CHECK: :[[@LINE+1]]:10: error: target 'sm_80' has no 'gpu.subgroup_reduce' on 'f128'
  %sum = gpu.subgroup_reduce add %v : (f128) -> f128
  offload.view %mine = %y[%i] : !out as memref<f128> {
    memref.store %sum, %mine[] : memref<f128>
  }
  offload.return
}

func.func @run(%v: f128, %y: memref<?xf128>) {
  offload.launch @sum(%v, %y) : f128, memref<?xf128>
  return
}
