// On NVIDIA, a store waits for its thread's load of the same line, unless it needs that value.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s -o out.o --target=sm_90 --disable=items,fusion --save-temps
// RUN: FileCheck %s < held-stores.sm_90.ptx

!out = !offload.region<?xf32, #offload.linear>

// CHECK-LABEL: .entry kernel_exchange
// CHECK: mov.u32 [[ZERO:%r[0-9]+]], %nctaid.y
// CHECK: ld.global.b32 [[OLD:%r[0-9]+]]
// CHECK: and.b32 [[NONE:%r[0-9]+]], [[OLD]], [[ZERO]]
// CHECK: xor.b32 [[NEW:%r[0-9]+]], {{.*}}[[NONE]]
// CHECK: st.global.b32 {{.*}}, [[NEW]]
offload.kernel @exchange(%new: f32, %x: !out, %y: !out) {
  offload.view %a = %x[%i] : !out as memref<f32> {
    %old = memref.load %a[] : memref<f32>
    memref.store %new, %a[] : memref<f32>
    offload.view %b = %y[%j] : !out as memref<f32> {
      memref.store %old, %b[] : memref<f32>
    }
  }
  offload.return
}

// CHECK-LABEL: .entry kernel_add
// CHECK-NOT: %nctaid.y
offload.kernel @add(%term: f32, %x: !out) {
  offload.view %a = %x[%i] : !out as memref<f32> {
    %old = memref.load %a[] : memref<f32>
    %sum = arith.addf %old, %term : f32
    memref.store %sum, %a[] : memref<f32>
  }
  offload.return
}

func.func @run(%v: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  offload.launch @exchange(%v, %x, %y) : f32, memref<?xf32>, memref<?xf32>
  offload.launch @add(%v, %x) : f32, memref<?xf32>
  return
}
