//===- BlockSums.mlir - Running sums over a block of 256 threads ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

!block_sums = memref<8 x i64, #gpu.address_space<workgroup>>

// Gives the sum of the values of the threads before this one, and of them all.
// A barrier must come before `sums` is used again.
func.func private @sum_block(%value: index, %sums: !block_sums)
    -> (index, index) {
  %t = gpu.thread_id x
  %bits = arith.index_cast %value : index to i64
  %upto = scf.for %step = %i32{0} to %i32{5} step %i32{1}
      iter_args(%sum = %bits) -> i64 : i32 {
    %other, %exists = gpu.shuffle up %sum, %i32{1 << step}, %i32{32} : i64
    %both = arith.addi %other, %sum : i64
    %new = arith.select %exists, %both, %sum : i64
    scf.yield %new : i64
  } $unrolled
  scf.if %{(t & 31) == 31} {
    memref.store %upto, %sums[%{t >> 5}] : !block_sums
  }
  gpu.barrier
  %lanes = arith.index_cast %upto : i64 to index
  %before, %total = scf.for %w = %{0} to %{8} step %{1}
      iter_args(%earlier = %{lanes - value}, %all = %{0}) -> (index, index) {
    %loaded = memref.load %sums[%w] : !block_sums
    %next = arith.index_cast %loaded : i64 to index
    scf.yield %{w < t >> 5 ? earlier + next : earlier}, %{all + next}
        : index, index
  } $unrolled
  return %before, %total : index, index
}
