// The host, the runtime and the device agree on how far apart elements lie.
// RUN: %check %s

func.func private @malloc_usable_size(!llvm.ptr) -> i64

// Each i96 takes 16 bytes.
// CASE: allocation
func.func @allocation() {
  %c1600_i64 = arith.constant 1600 : i64
  %x = memref.alloc() : memref<100xi96>
  %address = memref.extract_aligned_pointer_as_index %x : memref<100xi96> -> index
  %word = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %word : i64 to !llvm.ptr
  %bytes = call @malloc_usable_size(%pointer) : (!llvm.ptr) -> i64
  %fits = arith.cmpi uge, %bytes, %c1600_i64 : i64
  // CHECK: 1
  vector.print %fits : i1
  return
}

// Element i holds i * 2^80 + i, and so does its place in workgroup memory.
// CASE: through_every_memory
!wide = !offload.region<100xi96, #offload.linear>
!shared = memref<100xi96, #gpu.address_space<workgroup>>
offload.kernel @mirror(%x: memref<100xi96>, %y: !wide) block(100) workgroup(%s: !shared) {
  %c99 = arith.constant 99 : index
  %t = gpu.thread_id x
  %v = memref.load %x[%t] : memref<100xi96>
  memref.store %v, %s[%t] : !shared
  gpu.barrier
  %opposite = arith.subi %c99, %t : index
  %other = memref.load %s[%opposite] : !shared
  offload.view %mine = %y[] : !wide as memref<i96> {
    memref.store %other, %mine[] : memref<i96>
  }
  offload.return
}
func.func @through_every_memory() {
  %scale = arith.constant 0x100000000000000000001 : i96
  %c80_i96 = arith.constant 80 : i96
  %x = memref.alloc() : memref<100xi96>
  %y = memref.alloc() : memref<100xi96>
  affine.for %i = 0 to 100 {
    %n = arith.index_cast %i : index to i96
    %v = arith.muli %n, %scale : i96
    memref.store %v, %x[%i] : memref<100xi96>
  }
  offload.launch @mirror(%x, %y) : memref<100xi96>, memref<100xi96>
  // CHECK: ( 99, 99 )
  // CHECK: ( 50, 50 )
  // CHECK: ( 1, 1 )
  affine.for %i = 0 to 100 step 49 {
    %v = memref.load %y[%i] : memref<100xi96>
    %shifted = arith.shrui %v, %c80_i96 : i96
    %high = arith.trunci %shifted : i96 to i32
    %low = arith.trunci %v : i96 to i32
    %both = vector.from_elements %high, %low : vector<2xi32>
    vector.print %both : vector<2xi32>
  }
  return
}
