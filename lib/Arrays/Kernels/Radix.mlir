//===- Radix.mlir - A sort by one byte of the keys at a time --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each pass counts the keys that have each digit, and then moves them, keeping
// the order that the lower digits gave.

// The byte at `shift` of a number that rises with the key.
func.func private @digit(!K, i32) -> i32

$if $gpu
$include RadixTiles
$else
$include RadixChunks
$end

// The passes go to spare buffers and to the outputs in turn. The first is the
// only one to read the inputs, so the outputs may be the same.
func.func private @sort(%keys: !keys, %carried: !carried, %new_keys: !keys,
    %new_carried: !carried, %n: index) {
  %spare:2 = func.call @make_buffers(%n) : (index) -> (!keys, !carried)
  %counts, %starts = func.call @make_tables(%n)
      : (index) -> (memref<?xi32>, memref<?xindex>)
  func.call @pass(%keys, %carried, %spare#0, %spare#1, %counts, %starts, %n,
      %i32{0}) : (!keys, !carried, !keys, !carried, memref<?xi32>,
      memref<?xindex>, index, i32) -> ()
  scf.for %shift = %{8} to %{ceil($key_bits, 16) * 16} step %{16} {
    func.call @pass(%spare#0, %spare#1, %new_keys, %new_carried, %counts,
        %starts, %n, %i32{i32(shift)}) : (!keys, !carried, !keys, !carried,
        memref<?xi32>, memref<?xindex>, index, i32) -> ()
    scf.if %{shift + 8 < $key_bits} {
      func.call @pass(%new_keys, %new_carried, %spare#0, %spare#1, %counts,
          %starts, %n, %i32{i32(shift + 8)}) : (!keys, !carried, !keys,
          !carried, memref<?xi32>, memref<?xindex>, index, i32) -> ()
    }
  }
  return
}
