//===- Scan.mlir - What the scans share -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A scan takes `in`, `out` and `segments`, as %rows rows of %length elements.
// !T holds an element of each output, and has `bytes` bytes. A head is an
// element that starts a row or a segment. An output may be its input, so a
// thread or a block must read an element before it writes it, and no other may.

$let marks = 1
$include Segments

func.func private @identity() -> !T
func.func private @combine(!T, !T) -> !T

// Extends a sum by a run of elements, which is `cut` if it has a head.
func.func private @extend(%sum: !T, %run: !T, %cut: i1) -> !T {
  %both = func.call @combine(%sum, %run) : (!T, !T) -> !T
  %new = arith.select %cut, %run, %both : !T
  return %new : !T
}

// Gives the sum with one more element, and the output for that element.
func.func private @advance(%sum: !T, %value: !T, %head: i1) -> (!T, !T) {
  %new = func.call @extend(%sum, %value, %head) : (!T, !T, i1) -> !T
  $if $exclusive
  %identity = func.call @identity() : () -> !T
  %before = arith.select %head, %identity, %sum : !T
  return %new, %before : !T, !T
  $else
  return %new, %new : !T, !T
  $end
}

$if $gpu && !$columns
$include ScanTiles
$else
$include ScanChunks
$end
