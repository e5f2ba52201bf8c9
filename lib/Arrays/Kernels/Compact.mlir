//===- Compact.mlir - What the compactions share --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A compaction takes `mask` and `in`, of %n elements, and `count`, `out` and
// `positions`, the last two with room for %room. !T holds an element of each
// input. It counts each piece of the mask, turns the counts into the places at
// which the pieces start, and then copies.

$let copies = $has_out || $has_positions

!counts = !offload.region<?xindex, #offload.unsafe>

func.func private @load_mask($mask_types, index) -> !M
func.func private @is_set(!M) -> i1
func.func private @store_count(index, !counts, index)
func.func private @store_total(index, $count_region_types, index)
$if $has_out
func.func private @load_input($in_types, index) -> !T
func.func private @store_output(!T, $out_region_types, index)
$end
$if $has_positions
func.func private @store_position(index, $positions_region_types, index)
$end

func.func private @load_bit($mask_inputs, %at: index) -> i32 {
  %flag = func.call @load_mask($mask, %at) : ($mask_types, index) -> !M
  %is_set = func.call @is_set(%flag) : (!M) -> i1
  %bit = arith.extui %is_set : i1 to i32
  return %bit : i32
}

func.func private @finish_count(%total: index, %room: index, $count_regions) {
  $if $copies
  offload.require %{total <= room},
      "the mask selects {} elements, but an output has room for {} [in-bounds]"
      (%total, %room)
  $end
  func.call @store_total(%total, $count, %{0})
      : (index, $count_region_types, index) -> ()
  return
}

$if $gpu
$include CompactTiles
$else
$include CompactChunks
$end
