//===- Sort.mlir - A sort, and the copies around it -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A sort takes `keys`, `values` and `segments`, and writes `new_keys`,
// `new_values` and `positions`, as %rows rows of %length elements. !K is a key,
// and !P holds an element of each of the values.
//
// The algorithms work on dense buffers of keys and, if it `carries` anything, of
// one !V for each. If the sort is `direct`, those are the caller's buffers.
// Otherwise they are copies, and !V is the place that a key came from.

$let marks = 0
$include Segments

!keys = memref<?x!K, strided<[1], offset: ?>>
!carried = memref<?x!V, strided<[1], offset: ?>>
!new_keys = !offload.region<?x!K, strided<[1], offset: ?>, #offload.unsafe>
!new_carried = !offload.region<?x!V, strided<[1], offset: ?>, #offload.unsafe>

func.func private @store_key(!K, !new_keys, index)
func.func private @store_carried(!V, !new_carried, index)

func.func private @make_buffers(%n: index) -> (!keys, !carried) {
  %keys = memref.alloc(%n) : memref<?x!K>
  %carried = memref.alloc(%{$carries ? n : 0}) : memref<?x!V>
  %any_keys = memref.cast %keys : memref<?x!K> to !keys
  %any_carried = memref.cast %carried : memref<?x!V> to !carried
  return %any_keys, %any_carried : !keys, !carried
}

$if $radix
$include Radix
$else
$include Merge
$end

$if $direct
func.func @main($arguments) {
  $if $carries
  func.call @sort($keys, $values, $new_keys, $new_values, %length)
      : (!keys, !carried, !keys, !carried, index) -> ()
  $else
  %empty = memref.alloc(%{0}) : memref<?x!V>
  %none = memref.cast %empty : memref<?x!V> to !carried
  func.call @sort($keys, %none, $new_keys, %none, %length)
      : (!keys, !carried, !keys, !carried, index) -> ()
  $end
  return
}
$else
!stash = !offload.region<?x!P, #offload.unsafe>

func.func private @load_input($keys_types, index) -> !K
func.func private @store_origin(index, !new_carried, index)
func.func private @load_origin(!carried, index) -> index
$if $has_new_keys
func.func private @store_output(!K, $new_keys_region_types, index)
$end
$if $has_new_values
func.func private @load_values($values_types, index) -> !P
func.func private @store_stash(!P, !stash, index)
func.func private @store_values(!P, $new_values_region_types, index)
$end
$if $has_positions
func.func private @store_position(index, $positions_region_types, index)
$end

// No launch has both an input and an output, so they may overlap.
offload.kernel @start_sort($keys_inputs, $values_inputs, %length: index,
    %dense: !new_keys, %origins: !new_carried, %stash: !stash) {
  %i = gpu.global_id x
  %key = func.call @load_input($keys, %i) : ($keys_types, index) -> !K
  func.call @store_key(%key, %dense, %i) : (!K, !new_keys, index) -> ()
  $if $carries
  func.call @store_origin(%{$has_rows ? i % length : i}, %origins, %i)
      : (index, !new_carried, index) -> ()
  $end
  $if $has_new_values
  %value = func.call @load_values($values, %i) : ($values_types, index) -> !P
  func.call @store_stash(%value, %stash, %i) : (!P, !stash, index) -> ()
  $end
  offload.return
}

offload.kernel @finish_sort(%dense: !keys, %origins: !carried,
    %stash: memref<?x!P>, $segments_inputs, %n: index, %length: index,
    $new_keys_regions, $new_values_regions, $positions_regions) {
  %i = gpu.global_id x
  %from, %to = func.call @covered($segments, %n)
      : ($segments_types, index) -> (index, index)
  scf.if %{!$has_segments || i >= from && i < to} {
    $if $has_new_keys
    %key = memref.load %dense[%i] : !keys
    func.call @store_output(%key, $new_keys, %i)
        : (!K, $new_keys_region_types, index) -> ()
    $end
    $if $carries
    %origin = func.call @load_origin(%origins, %i) : (!carried, index) -> index
    $end
    $if $has_new_values
    %value = memref.load %stash[%{$has_rows ? i - i % length + origin : origin}]
        : memref<?x!P>
    func.call @store_values(%value, $new_values, %i)
        : (!P, $new_values_region_types, index) -> ()
    $end
    $if $has_positions
    func.call @store_position(%origin, $positions, %i)
        : (index, $positions_region_types, index) -> ()
    $end
  }
  offload.return
}

func.func @main($arguments) {
  %n = %{rows * length}
  %heads = func.call @read_segments($segments, %n)
      : ($segments_types, index) -> memref<?xi32>
  %dense, %origins = func.call @make_buffers(%n) : (index) -> (!keys, !carried)
  %stash = memref.alloc(%{$has_new_values ? n : 0}) : memref<?x!P>
  offload.launch @start_sort($keys, $values, %length, %dense, %origins, %stash)
      threads(%n)
      : $keys_types, $values_types, index, !keys, !carried, memref<?x!P>
  $if $radix
  func.call @sort(%dense, %origins, %dense, %origins, %n)
      : (!keys, !carried, !keys, !carried, index) -> ()
  offload.launch @finish_sort(%dense, %origins, %stash, $segments, %n, %length,
      $new_keys, $new_values, $positions) threads(%n)
      : !keys, !carried, memref<?x!P>, $segments_types, index, index,
      $new_keys_types, $new_values_types, $positions_types
  $else
  %sorted:2 = func.call @sort(%dense, %origins, $segments, %rows, %length)
      : (!keys, !carried, $segments_types, index, index) -> (!keys, !carried)
  offload.launch @finish_sort(%sorted#0, %sorted#1, %stash, $segments, %n,
      %length, $new_keys, $new_values, $positions) threads(%n)
      : !keys, !carried, memref<?x!P>, $segments_types, index, index,
      $new_keys_types, $new_values_types, $positions_types
  $end
  return
}
$end
