// PTX leaves a shuffle undefined if the thread is not in its mask, or reads a lane that is not.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s -o out.o --target=sm_90 --save-temps
// RUN: FileCheck %s --implicit-check-not=shfl < shuffle-masks.sm_90.ptx

!out = !offload.region<?xi32, #offload.linear>

// All 32 threads take part, and each names a lane that exists.
// CHECK: shfl.sync.idx.b32 {{.*}}, 31, -1;
offload.kernel @half(%y: !out) block(32) {
  %c1_i32 = arith.constant 1 : i32
  %c16_i32 = arith.constant 16 : i32
  %t = gpu.thread_id x
  %v = arith.index_cast %t : index to i32
  %other, %valid = gpu.shuffle xor %v, %c1_i32, %c16_i32 : i32
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %other, %mine[] : memref<i32>
  }
  offload.return
}
