// An atomic orders nothing else and reaches no further than the device, and so needs no fence.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s -o out.o --target=sm_90,gfx90a --save-temps
// RUN: FileCheck %s --check-prefix=PTX --implicit-check-not=.sys < atomics.sm_90.ptx
// RUN: llvm-objdump -d atomics.gfx90a.so > amd.s
// RUN: FileCheck %s --check-prefix=AMD < amd.s

// Nor does a barrier reach beyond its block.
// RUN: offload-compile %root/examples/softmax.mlir -o out.o --target=gfx942 --save-temps
// RUN: llvm-objdump -d softmax.gfx942.so | FileCheck %s --check-prefix=BLOCK --implicit-check-not=buffer_wbl2
// BLOCK: ds_write

!ints = !offload.region<8xi32, #offload.atomic>
!reals = !offload.region<8xf64, #offload.atomic>
!shared = memref<8xi32, #gpu.address_space<workgroup>>

// PTX-LABEL: .entry kernel_native
// PTX-NOT: {{fence|membar|acq|\.rel\.|\.cas\.}}
// PTX: {{(atom|red).*}}.max.s32
// PTX-NOT: {{fence|membar|acq|\.rel\.|\.cas\.}}
// PTX: {{(atom|red).*}}.add.f64
// PTX-NOT: {{fence|membar|acq|\.rel\.|\.cas\.}}
// AMD-LABEL: <kernel_native>:
// AMD-NOT: {{buffer_(wb|inv)|cmpswap}}
// AMD: atomic_smax
// AMD-NOT: {{buffer_(wb|inv)|cmpswap}}
// AMD: atomic_add_f64
// AMD-NOT: {{buffer_(wb|inv)|cmpswap}}
offload.kernel @native(%n: i32, %f: f64, %a: !ints, %b: !reals) block(8) {
  %t = gpu.thread_id x
  offload.view %all = %a[] : !ints as memref<8xi32> {
    %0 = memref.atomic_rmw maxs %n, %all[%t] : (i32, memref<8xi32>) -> i32
  }
  offload.view %all = %b[] : !reals as memref<8xf64> {
    %0 = memref.atomic_rmw addf %f, %all[%t] : (f64, memref<8xf64>) -> f64
  }
  offload.return
}

// PTX-LABEL: .entry kernel_loop
// PTX-NOT: {{fence|membar}}
// PTX: atom.relaxed.gpu.global.cas.b32
// PTX-NOT: {{fence|membar}}
// AMD-LABEL: <kernel_loop>:
offload.kernel @loop(%n: i32, %a: !ints) block(8) {
  %t = gpu.thread_id x
  offload.view %all = %a[] : !ints as memref<8xi32> {
    %0 = memref.atomic_rmw muli %n, %all[%t] : (i32, memref<8xi32>) -> i32
  }
  offload.return
}

// PTX-LABEL: .entry kernel_in_block
// PTX: atom.relaxed.cta.shared.cas.b32
offload.kernel @in_block(%n: i32, %a: !ints) block(8) workgroup(%s: !shared) {
  %t = gpu.thread_id x
  %old = memref.atomic_rmw muli %n, %s[%t] : (i32, !shared) -> i32
  offload.view %all = %a[] : !ints as memref<8xi32> {
    %0 = memref.atomic_rmw addi %old, %all[%t] : (i32, memref<8xi32>) -> i32
  }
  offload.return
}

// Threads may pass plain data in an unsafe region by means of an atomic flag.
// PTX-LABEL: .entry kernel_flag
// PTX: {{fence|membar|acq_rel}}
!racy = !offload.region<8xi32, #offload.unsafe>
offload.kernel @flag(%n: i32, %a: !racy) block(8) {
  %t = gpu.thread_id x
  offload.view %all = %a[] : !racy as memref<8xi32> {
    %0 = memref.atomic_rmw muli %n, %all[%t] : (i32, memref<8xi32>) -> i32
  }
  offload.return
}
