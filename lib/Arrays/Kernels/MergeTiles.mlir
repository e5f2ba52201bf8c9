//===- MergeTiles.mlir - Merges with a block for each tile ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Workgroup memory has room for two tiles, and a merge goes from one to the
// other. Beside each key is the slot that it was loaded into. The kernels are
// `unsafe` because the slots that a thread reads follow from the keys.

$let origins = $carries ? $padded : 1

!origins = memref<$origins x i16, #gpu.address_space<workgroup>>
!splits = !offload.region<?xindex, #offload.unsafe>

func.func private @load_key(!new_keys, index) -> !K
func.func private @store_split(index, !splits, index)

func.func private @put(%keys: !space1, %origins: !origins, %slot: index,
    %key: !K, %origin: index) {
  memref.store %key, %keys[%{slot + (slot >> 5)}] : !space1
  $if $carries
  %short = arith.index_castui %origin : index to i16
  memref.store %short, %origins[%{slot + (slot >> 5)}] : !origins
  $end
  return
}

func.func private @origin(%origins: !origins, %slot: index) -> index {
  $if $carries
  %short = memref.load %origins[%{slot + (slot >> 5)}] : !origins
  %origin = arith.index_castui %short : i16 to index
  return %origin : index
  $else
  return %slot : index
  $end
}

// Makes the slots from `first` up to `last` of the merge of the runs that meet
// at `middle`, and puts them in the other tile.
func.func private @merge_piece(%keys: !space1, %origins: !origins,
    %start: index, %middle: index, %end: index, %low: index, %high: index,
    %first: index, %last: index) {
  scf.if %{first < last} {
    %taken = func.call @split1(%keys, %start, %middle, %middle, %end, %low,
        %high, %{first - start})
        : (!space1, index, index, index, index, index, index, index) -> index
    %rest:2 = scf.for %slot = %first to %last step %{1}
        iter_args(%a = %{start + taken}, %b = %{middle + first - start - taken})
        -> (index, index) {
      %key, %from, %is_second = func.call @take(%keys, %a, %middle, %b, %end,
          %low, %high) : (!space1, index, index, index, index, index, index)
          -> (!K, index, i1)
      %origin = func.call @origin(%origins, %from) : (!origins, index) -> index
      func.call @put(%keys, %origins, %{slot ^ $tile}, %key, %origin)
          : (!space1, !origins, index, !K, index) -> ()
      scf.yield %{a + (is_second ? 0 : 1)}, %{b + (is_second ? 1 : 0)}
          : index, index
    }
  }
  return
}

// A tile has a part of one long row, or else several rows, 2^levels slots apart.
offload.kernel @sort_tiles($segments_inputs, %rows: index, %length: index,
    %levels: index, %keys: !new_keys, %carried: !new_carried) block(256)
    workgroup(%staged: !space1, %origins: !origins) unsafe {
  %t = gpu.thread_id x
  %b = gpu.block_id x
  %parts = %{ceil(length, $tile)}
  %first_row = %{b / parts * ($tile >> levels)}
  %skipped = %{b % parts * $tile}
  %size = %{min(length - skipped, $tile)}
  %mask = %{(1 << levels) - 1}
  scf.for %slot = %t to %{$tile} step %{256} {
    %row = %{first_row + (slot >> levels)}
    scf.if %{row < rows && (slot & mask) < size} {
      %key = func.call @load_key(%keys,
          %{row * length + skipped + (slot & mask)}) : (!new_keys, index) -> !K
      func.call @put(%staged, %origins, %slot, %key, %slot)
          : (!space1, !origins, index, !K, index) -> ()
    }
  }
  scf.for %level = %{0} to %levels step %{1} {
    gpu.barrier
    %width = %{1 << level}
    %piece = %{min(2 * width, $items)}
    %side = %{(level & 1) * $tile}
    scf.for %number = %{0} to %{$items >> min(level + 1, width($items - 1))}
        step %{1} {
      %slot = %{t * $items + number * piece}
      %start = %{slot & -2 * width}
      %limit = %{first_row + (slot >> levels) < rows ? (slot & ~mask) + size : 0}
      %middle = %{min(start + width, limit)}
      %end = %{min(start + 2 * width, limit)}
      %low, %high = func.call @find_segment($segments, %{skipped + middle})
          : ($segments_types, index) -> (index, index)
      func.call @merge_piece(%staged, %origins, %{side + start},
          %{side + middle}, %{side + end}, %{side + low - skipped},
          %{side + high - skipped}, %{side + slot},
          %{side + min(slot + piece, end)}) : (!space1, !origins, index, index,
          index, index, index, index, index) -> ()
    }
  }
  gpu.barrier
  scf.for %slot = %t to %{$tile} step %{256} {
    %row = %{first_row + (slot >> levels)}
    scf.if %{row < rows && (slot & mask) < size} {
      %from = %{(levels & 1) * $tile + slot}
      %place = %{row * length + skipped + (slot & mask)}
      %key = func.call @key1(%staged, %from) : (!space1, index) -> !K
      func.call @store_key(%key, %keys, %place) : (!K, !new_keys, index) -> ()
      $if $carries
      %origin = func.call @origin(%origins, %from) : (!origins, index) -> index
      func.call @store_origin(%{skipped + (origin & mask)}, %carried, %place)
          : (index, !new_carried, index) -> ()
      $end
    }
  }
  offload.return
}

// Gives the levels of merging that it has done.
func.func private @start(%keys: !keys, %carried: !carried, $segments_inputs,
    %rows: index, %length: index) -> index {
  %levels = %{width(min(max(length, 1), $tile) - 1)}
  offload.launch @sort_tiles($segments, %rows, %length, %levels, %keys,
      %carried) grid(%{ceil(rows, $tile >> levels) * ceil(length, $tile)})
      : $segments_types, index, index, index, !keys, !carried
  return %levels : index
}

offload.kernel @split_runs(%keys: !keys, $segments_inputs, %length: index,
    %width: index, %splits: !splits) $unscheduled {
  %b = gpu.global_id x
  %parts = %{ceil(length, $tile)}
  %row = %{b / parts}
  %i = %{b % parts * $tile}
  %start, %middle, %end = func.call @find_runs(%row, %i, %length, %width)
      : (index, index, index, index) -> (index, index, index)
  %low, %high = func.call @find_segment($segments, %middle)
      : ($segments_types, index) -> (index, index)
  %taken = func.call @split0(%keys, %start, %middle, %middle, %end, %low, %high,
      %{row * length + i - start})
      : (!keys, index, index, index, index, index, index, index) -> index
  func.call @store_split(%{start + taken}, %splits, %b)
      : (index, !splits, index) -> ()
  offload.return
}

offload.kernel @merge_tiles(%keys: !keys, %carried: !carried,
    %splits: memref<?xindex>, $segments_inputs, %length: index, %width: index,
    %new_keys: !new_keys, %new_carried: !new_carried) block(256)
    workgroup(%staged: !space1, %origins: !origins) unsafe {
  %t = gpu.thread_id x
  %block = gpu.block_id x
  %parts = %{ceil(length, $tile)}
  %row = %{block / parts}
  %i = %{block % parts * $tile}
  %start, %middle, %end = func.call @find_runs(%row, %i, %length, %width)
      : (index, index, index, index) -> (index, index, index)
  %first = %{row * length + i}
  %size = %{min(end - first, $tile)}
  %is_last = %{first + size == end}
  %a = memref.load %splits[%block] : memref<?xindex>
  %next = memref.load %splits[%{is_last ? block : block + 1}] : memref<?xindex>
  %b = %{middle + first - a}
  // The limits matter only if the comparator is not an order.
  %share = %{min(max((is_last ? middle : next) - a, max(size - (end - b), 0)),
      size)}
  %own = memref.alloca() : memref<$items x !K>
  scf.for %k = %{0} to %{$items} step %{1} {
    %slot = %{min(t + k * 256, size - 1)}
    %key = memref.load %keys[%{slot + (slot < share ? a : b - share)}] : !keys
    memref.store %key, %own[%k] : memref<$items x !K>
  } $unrolled
  scf.for %k = %{0} to %{$items} step %{1} {
    %key = memref.load %own[%k] : memref<$items x !K>
    func.call @put(%staged, %origins, %{t + k * 256}, %key, %{t + k * 256})
        : (!space1, !origins, index, !K, index) -> ()
  } $unrolled
  %low, %high = func.call @find_segment($segments, %middle)
      : ($segments_types, index) -> (index, index)
  gpu.barrier
  func.call @merge_piece(%staged, %origins, %{0}, %share, %size, %{low - a},
      %{high - b + share}, %{t * $items}, %{min(t * $items + $items, size)})
      : (!space1, !origins, index, index, index, index, index, index, index)
      -> ()
  gpu.barrier
  $if $carries
  %values = memref.alloca() : memref<$items x !V>
  scf.for %k = %{0} to %{$items} step %{1} {
    %slot = func.call @origin(%origins, %{$tile + min(t + k * 256, size - 1)})
        : (!origins, index) -> index
    %value = memref.load %carried[%{slot + (slot < share ? a : b - share)}]
        : !carried
    memref.store %value, %values[%k] : memref<$items x !V>
  } $unrolled
  $end
  scf.for %k = %{0} to %{$items} step %{1} {
    %slot = %{t + k * 256}
    scf.if %{slot < size} {
      %key = func.call @key1(%staged, %{$tile + slot}) : (!space1, index) -> !K
      func.call @store_key(%key, %new_keys, %{first + slot})
          : (!K, !new_keys, index) -> ()
      $if $carries
      %value = memref.load %values[%k] : memref<$items x !V>
      func.call @store_carried(%value, %new_carried, %{first + slot})
          : (!V, !new_carried, index) -> ()
      $end
    }
  } $unrolled
  offload.return
}

func.func private @pass(%keys: !keys, %carried: !carried, %new_keys: !keys,
    %new_carried: !carried, %splits: memref<?xindex>, $segments_inputs,
    %rows: index, %length: index, %level: index) {
  %tiles = %{rows * ceil(length, $tile)}
  offload.launch @split_runs(%keys, $segments, %length, %{1 << level}, %splits)
      threads(%tiles) : !keys, $segments_types, index, index, memref<?xindex>
  offload.launch @merge_tiles(%keys, %carried, %splits, $segments, %length,
      %{1 << level}, %new_keys, %new_carried) grid(%tiles)
      : !keys, !carried, memref<?xindex>, $segments_types, index, index, !keys,
      !carried
  return
}
