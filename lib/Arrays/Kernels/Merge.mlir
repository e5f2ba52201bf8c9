//===- Merge.mlir - A sort that merges ever longer runs -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread makes a piece of the merge of two runs, [a, a_end) and [b, b_end),
// and finds by a binary search where in them the piece starts. It stays inside
// the runs whatever the comparator answers.
//
// With segments, keys can only pass each other in the one segment that both runs
// have a part of. That part is from `low` in the first run, up to `high` in the
// second.

$let blocks = $gpu && $key_bytes <= 64
$let items = $key_bytes <= 8 ? 8 : $key_bytes <= 16 ? 4 : 1
$let tile = $blocks ? 256 * $items : $gpu ? 8 : 4096
$let padded = 2 * ($tile + $tile / 32)

func.func private @less(!K, !K) -> i1

// Keys are read in memory, which is space 0, and in workgroup memory.
!space0 = !keys
func.func private @key0(%keys: !space0, %at: index) -> !K {
  %key = memref.load %keys[%at] : !space0
  return %key : !K
}
$if $blocks
!space1 = memref<$padded x !K, #gpu.address_space<workgroup>>
func.func private @key1(%keys: !space1, %at: index) -> !K {
  %key = memref.load %keys[%{at + (at >> 5)}] : !space1
  return %key : !K
}
$end

func.func private @overtakes(%first: !K, %second: !K, %a: index, %b: index,
    %low: index, %high: index) -> i1 {
  %less = func.call @less(%second, %first) : (!K, !K) -> i1
  return %{$has_segments ? less && a >= low && b < high : less} : i1
}

$for 1 + $blocks
// How many of the first `count` keys of the merge come from the first run.
func.func private @split$j(%keys: !space$j, %a: index, %a_end: index, %b: index,
    %b_end: index, %low: index, %high: index, %count: index) -> index {
  %found:2 = scf.while (%least = %{max(count - (b_end - b), 0)},
      %most = %{min(count, a_end - a)}) : (index, index) -> (index, index) {
    scf.condition(%{least < most}) %least, %most : index, index
  } do {
  ^next(%least: index, %most: index):
    %guess = %{(least + most) >> 1}
    %i = %{a + guess}
    %k = %{b + count - 1 - guess}
    %first = func.call @key$j(%keys, %i) : (!space$j, index) -> !K
    %second = func.call @key$j(%keys, %k) : (!space$j, index) -> !K
    %passes = func.call @overtakes(%first, %second, %i, %k, %low, %high)
        : (!K, !K, index, index, index, index) -> i1
    scf.yield %{passes ? least : guess + 1}, %{passes ? guess : most}
        : index, index
  }
  return %found#0 : index
}
$end

// The next key of a merge, its place, and whether it is from the second run. The
// runs are not both empty.
$let space = $blocks
func.func private @take(%keys: !space$space, %a: index, %a_end: index,
    %b: index, %b_end: index, %low: index, %high: index) -> (!K, index, i1) {
  %first = func.call @key$space(%keys, %{a < a_end ? a : b})
      : (!space$space, index) -> !K
  %second = func.call @key$space(%keys, %{b < b_end ? b : a})
      : (!space$space, index) -> !K
  %passes = func.call @overtakes(%first, %second, %a, %b, %low, %high)
      : (!K, !K, index, index, index, index) -> i1
  %is_second = %{a >= a_end || b < b_end && passes}
  %key = arith.select %is_second, %second, %first : !K
  return %key, %{is_second ? b : a}, %is_second : !K, index, i1
}

// The segment that has the element at `at`, or an empty range.
func.func private @find_segment($segments_inputs, %at: index)
    -> (index, index) {
  $if $has_segments
  %count = memref.dim $segments, %{0} : $segments_types
  %found:2 = scf.while (%least = %{0}, %most = %count)
      : (index, index) -> (index, index) {
    scf.condition(%{least < most}) %least, %most : index, index
  } do {
  ^next(%least: index, %most: index):
    %guess = %{(least + most) >> 1}
    %offset = func.call @load_offset($segments, %guess)
        : ($segments_types, index) -> index
    scf.yield %{offset > at ? least : guess + 1}, %{offset > at ? guess : most}
        : index, index
  }
  %next = arith.minsi %found#0, %count : index
  %low = func.call @load_offset($segments, %{max(next - 1, 0)})
      : ($segments_types, index) -> index
  %high = func.call @load_offset($segments, %{min(next, count - 1)})
      : ($segments_types, index) -> index
  return %low, %high : index, index
  $else
  return %at, %at : index, index
  $end
}

// The runs of `width` keys whose merge has the place `i` of a row: where the
// first starts, where the second starts, and where that ends.
func.func private @find_runs(%row: index, %i: index, %length: index,
    %width: index) -> (index, index, index) {
  %start = %{i & -2 * width}
  return %{row * length + start}, %{row * length + min(start + width, length)},
      %{row * length + min(start + 2 * width, length)} : index, index, index
}

$if $blocks
$include MergeTiles
$else
$include MergeChunks
$end

// Gives the buffers that hold the result: these, or spare ones.
func.func private @sort(%keys: !keys, %carried: !carried, $segments_inputs,
    %rows: index, %length: index) -> (!keys, !carried) {
  $if $blocks
  %first = func.call @start(%keys, %carried, $segments, %rows, %length)
      : (!keys, !carried, $segments_types, index, index) -> index
  $else
  %first = %{0}
  $end
  %levels = %{width(max(length - 1, 0))}
  %spare:2 = func.call @make_buffers(%{first < levels ? rows * length : 0})
      : (index) -> (!keys, !carried)
  %splits = memref.alloc(
      %{$blocks && first < levels ? rows * ceil(length, $tile) : 0})
      : memref<?xindex>
  %last:4 = scf.for %level = %first to %levels step %{1}
      iter_args(%from_keys = %keys, %from_carried = %carried,
      %to_keys = %spare#0, %to_carried = %spare#1)
      -> (!keys, !carried, !keys, !carried) {
    func.call @pass(%from_keys, %from_carried, %to_keys, %to_carried, %splits,
        $segments, %rows, %length, %level) : (!keys, !carried, !keys, !carried,
        memref<?xindex>, $segments_types, index, index, index) -> ()
    scf.yield %to_keys, %to_carried, %from_keys, %from_carried
        : !keys, !carried, !keys, !carried
  }
  return %last#0, %last#1 : !keys, !carried
}
