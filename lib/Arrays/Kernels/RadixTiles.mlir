//===- RadixTiles.mlir - A radix pass with a block for each tile ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The tiles form at most 1024 groups. `counts` has, for each digit and group,
// how many keys have that digit; then how many have a lower one; and then, for
// each tile and digit, how many there are earlier in the tile's group. `starts`
// has the place of the first key of each group and digit. A block has a thread
// for each digit.

$include BlockSums

$let widest = max($key_bytes, $carries * $carried_bytes)
$let items = min(144 / $widest, $carries ? 18 : 32)
$let occupancy = $carries ? 2 : 3
$let tile = 256 * $items
$let tile_bytes = $tile * $widest
$let table = 256 * 1024

!counts = !offload.region<?xi32, #offload.unsafe>
!starts = !offload.region<?xindex, #offload.unsafe>
!own_keys = memref<$items x !K>
!own_carried = memref<$items x !V>
!histogram = memref<256 x i32, #gpu.address_space<workgroup>>
!warp_counts = memref<8 x 256 x i32, #gpu.address_space<workgroup>>
!places = memref<256 x index, #gpu.address_space<workgroup>>
!tile_keys = memref<$tile x !K, #gpu.address_space<workgroup>>
!tile_carried = memref<$tile x !V, #gpu.address_space<workgroup>>
!tile_bytes = memref<$tile_bytes x i8, #gpu.address_space<workgroup>>
!own_numbers = memref<$items x i32>

// A key that no other follows, in any digit.
func.func private @last_key() -> !K
func.func private @store_count(i32, !counts, index)
func.func private @store_start(index, !starts, index)

func.func private @count_key(%key: !K, %shift: i32, %histogram: !histogram) {
  %digit = func.call @digit(%key, %shift) : (!K, i32) -> i32
  %old = memref.atomic_rmw addi %i32{1}, %histogram[%{index(digit)}]
      : (i32, !histogram) -> i32
  return
}

offload.kernel @count_digits(%keys: !keys, %n: index, %span: index, %shift: i32,
    %counts: !counts) block(256)
    workgroup(%histogram: !histogram, %sums: !block_sums)
    unsafe {
  %t = gpu.thread_id x
  %g = gpu.block_id x
  %own = memref.alloca() : !own_keys
  memref.store %i32{0}, %histogram[%t] : !histogram
  %count = scf.for %tile = %{g * span} to %{min(g * span + span, ceil(n, $tile))}
      step %{1} iter_args(%earlier = %i32{0}) -> i32 {
    func.call @store_count(%earlier, %counts, %{2 * $table + tile * 256 + t})
        : (i32, !counts, index) -> ()
    %base = %{tile * $tile}
    gpu.barrier
    scf.if %{base + $tile <= n} {
      scf.for %k = %{0} to %{$items} step %{1} {
        %key = memref.load %keys[%{base + t + k * 256}] : !keys
        memref.store %key, %own[%k] : !own_keys
      } $unrolled
      scf.for %k = %{0} to %{$items} step %{1} {
        %key = memref.load %own[%k] : !own_keys
        func.call @count_key(%key, %shift, %histogram)
            : (!K, i32, !histogram) -> ()
      } $unrolled
    } else {
      scf.for %i = %{base + t} to %n step %{256} {
        %key = memref.load %keys[%i] : !keys
        func.call @count_key(%key, %shift, %histogram)
            : (!K, i32, !histogram) -> ()
      } $rolled
    }
    gpu.barrier
    %now = memref.load %histogram[%t] : !histogram
    scf.yield %now : i32
  }
  %lower, %all = func.call @sum_block(%{index(count)}, %sums)
      : (index, !block_sums) -> (index, index)
  func.call @store_count(%count, %counts, %{t * 1024 + g})
      : (i32, !counts, index) -> ()
  func.call @store_count(%i32{i32(lower)}, %counts, %{$table + t * 1024 + g})
      : (i32, !counts, index) -> ()
  offload.return
}

// A block has one digit here, and a thread has four groups.
offload.kernel @place_digits(%counts: memref<?xi32>, %groups: index,
    %starts: !starts) block(256)
    workgroup(%own_sums: !block_sums, %lower_sums: !block_sums)
    unsafe {
  %t = gpu.thread_id x
  %d = gpu.block_id x
  $for 4
  %at$j = %{d * 1024 + min(t * 4 + $j, groups - 1)}
  %any_own$j = memref.load %counts[%at$j] : memref<?xi32>
  %any_lower$j = memref.load %counts[%{$table + at$j}] : memref<?xi32>
  %own$j = %{t * 4 + $j < groups ? index(any_own$j) : 0}
  %lower$j = %{t * 4 + $j < groups ? index(any_lower$j) : 0}
  $end
  %before, %own = func.call @sum_block(%{own0 + own1 + own2 + own3}, %own_sums)
      : (index, !block_sums) -> (index, index)
  %unused, %lower = func.call @sum_block(%{lower0 + lower1 + lower2 + lower3},
      %lower_sums) : (index, !block_sums) -> (index, index)
  %start0 = %{lower + before}
  $for 4
  $let next = $j + 1
  scf.if %{t * 4 + $j < groups} {
    func.call @store_start(%start$j, %starts, %{(t * 4 + $j) * 256 + d})
        : (index, !starts, index) -> ()
  }
  %start$next = %{start$j + own$j}
  $end
  offload.return
}

// The lanes that have the same digit as this one. Lane k works out which have k
// in their low five bits, since that takes fewer instructions.
func.func private @find_peers(%digit: i32, %one: i32) -> i32 {
  %t = gpu.thread_id x
  %lane = %i32{i32(t & 31)}
  $for 8
  %has$j = %i32{(digit & one * (1 << $j)) != 0}
  %set$j = offload.ballot %has$j
  $end
  %like0 = %i32{-1}
  $for 5
  $let next = $j + 1
  %like$next = %i32{like$j & (set$j ^ (lane >> $j & 1) - 1)}
  $end
  %peers5, %valid = gpu.shuffle idx %like5, %i32{digit & 31}, %i32{32} : i32
  $for 3
  $let bit = $j + 5
  $let next = $j + 6
  %peers$next = %i32{peers$bit & (has$bit ? set$bit : ~set$bit)}
  $end
  return %peers8 : i32
}

// Sorts a tile in workgroup memory, so that neighbouring threads then store to
// neighbouring places. It is `unsafe` because the slots there follow from keys.
// The keys and what they carry take turns there, which allows a longer tile.
// LLVM must not know that `one` is 1. It would keep each key's digit in registers
// that cannot be spared, and test a bit by two instructions.
offload.kernel @move_digits(%keys: !keys, %carried: !carried,
    %counts: memref<?xi32>, %starts: memref<?xindex>, %n: index, %span: index,
    %shift: i32, %one: i32, %new_keys: !new_keys, %new_carried: !new_carried)
    block(256)
    workgroup(%bytes: !tile_bytes, %warp_counts: !warp_counts, %places: !places,
    %sums: !block_sums) unsafe
    attributes {offload.schedule =
    #offload.schedule<{gpu = [#offload.occupancy<$occupancy>]}>} {
  %t = gpu.thread_id x
  %b = gpu.block_id x
  %warp = %{t >> 5}
  %lane = %i32{i32(t & 31)}
  %size = %i32{i32(min(n - b * $tile, $tile))}
  %offset = %{warp * 32 * $items + (t & 31)}
  %first = %{b * $tile + offset}
  %left = %i32{size - i32(offset)}
  %own = memref.alloca() : !own_keys
  %last_key = func.call @last_key() : () -> !K
  scf.for %k = %{0} to %{$items} step %{1} {
    %key = scf.if %i32{i32(k * 32) < left} -> !K {
      %loaded = memref.load %keys[%{first + k * 32}] : !keys
      scf.yield %loaded : !K
    } else {
      scf.yield %last_key : !K
    }
    memref.store %key, %own[%k] : !own_keys
  } $unrolled
  %group_start = memref.load %starts[%{b / span * 256 + t}] : memref<?xindex>
  %in_group = memref.load %counts[%{2 * $table + b * 256 + t}] : memref<?xi32>
  scf.for %w = %{0} to %{8} step %{1} {
    memref.store %i32{0}, %warp_counts[%w, %t] : !warp_counts
  } $unrolled
  gpu.barrier

  scf.for %k = %{0} to %{$items} step %{1} {
    %key = memref.load %own[%k] : !own_keys
    %digit = func.call @digit(%key, %shift) : (!K, i32) -> i32
    %old = memref.atomic_rmw addi %i32{1}, %warp_counts[%warp, %{index(digit)}]
        : (i32, !warp_counts) -> i32
  } $unrolled
  gpu.barrier

  // The counts become the slot before each warp's first key with each digit.
  %count = scf.for %w = %{0} to %{8} step %{1}
      iter_args(%sum = %i32{0}) -> i32 {
    %next = memref.load %warp_counts[%w, %t] : !warp_counts
    scf.yield %i32{sum + next} : i32
  } $unrolled
  %lower, %all = func.call @sum_block(%{index(count)}, %sums)
      : (index, !block_sums) -> (index, index)
  memref.store %{group_start + index(in_group) - lower}, %places[%t] : !places
  %end = scf.for %w = %{0} to %{8} step %{1}
      iter_args(%sum = %i32{i32(lower) - 1}) -> i32 {
    %next = memref.load %warp_counts[%w, %t] : !warp_counts
    memref.store %sum, %warp_counts[%w, %t] : !warp_counts
    scf.yield %i32{sum + next} : i32
  } $unrolled
  gpu.barrier

  // The last lane with each digit takes slots for all of them.
  %tile_keys = memref.view %bytes[%{0}][] : !tile_bytes to !tile_keys
  %slots = memref.alloca() : !own_numbers
  scf.for %k = %{0} to %{$items} step %{1} {
    %key = memref.load %own[%k] : !own_keys
    %digit = func.call @digit(%key, %i32{shift * one}) : (!K, i32) -> i32
    %peers = func.call @find_peers(%digit, %one) : (i32, i32) -> i32
    %upto = %i32{popcount(peers & ((2 << lane) - 1))}
    %leader = %i32{width(peers | 1) - 1}
    %taken = scf.if %i32{lane == leader} -> i32 {
      %old = memref.atomic_rmw addi %upto, %warp_counts[%warp, %{index(digit)}]
          : (i32, !warp_counts) -> i32
      scf.yield %old : i32
    } else {
      scf.yield %upto : i32
    }
    %before, %valid = gpu.shuffle idx %taken, %leader, %i32{32} : i32
    %slot = %i32{before + upto}
    memref.store %key, %tile_keys[%{index(slot)}] : !tile_keys
    memref.store %slot, %slots[%k] : !own_numbers
  } $unrolled
  $if $carries
  %values = memref.alloca() : !own_carried
  scf.for %k = %{0} to %{$items} step %{1} {
    %value = memref.load %carried[%{min(first + k * 32, n - 1)}] : !carried
    memref.store %value, %values[%k] : !own_carried
  } $unrolled
  $end
  gpu.barrier

  %digits = memref.alloca() : !own_numbers
  scf.for %k = %{0} to %{$items} step %{1} {
    %slot = %{t + k * 256}
    %key = memref.load %tile_keys[%slot] : !tile_keys
    %digit = func.call @digit(%key, %shift) : (!K, i32) -> i32
    memref.store %digit, %digits[%k] : !own_numbers
    %start = memref.load %places[%{index(digit)}] : !places
    scf.if %i32{i32(slot) < size} {
      func.call @store_key(%key, %new_keys, %{start + slot})
          : (!K, !new_keys, index) -> ()
    }
  } $unrolled
  $if $carries
  gpu.barrier
  %tile_carried = memref.view %bytes[%{0}][] : !tile_bytes to !tile_carried
  scf.for %k = %{0} to %{$items} step %{1} {
    %slot = memref.load %slots[%k] : !own_numbers
    %value = memref.load %values[%k] : !own_carried
    memref.store %value, %tile_carried[%{index(slot)}] : !tile_carried
  } $unrolled
  gpu.barrier
  scf.for %k = %{0} to %{$items} step %{1} {
    %slot = %{t + k * 256}
    %value = memref.load %tile_carried[%slot] : !tile_carried
    %digit = memref.load %digits[%k] : !own_numbers
    %start = memref.load %places[%{index(digit)}] : !places
    scf.if %i32{i32(slot) < size} {
      func.call @store_carried(%value, %new_carried, %{start + slot})
          : (!V, !new_carried, index) -> ()
    }
  } $unrolled
  $end
  offload.return
}

func.func private @make_tables(%n: index) -> (memref<?xi32>, memref<?xindex>) {
  %tiles = %{ceil(n, $tile)}
  %counts = memref.alloc(%{2 * $table + tiles * 256}) : memref<?xi32>
  %starts = memref.alloc(%{min(tiles, 1024) * 256}) : memref<?xindex>
  return %counts, %starts : memref<?xi32>, memref<?xindex>
}

func.func private @pass(%keys: !keys, %carried: !carried, %new_keys: !keys,
    %new_carried: !carried, %counts: memref<?xi32>, %starts: memref<?xindex>,
    %n: index, %shift: i32) {
  %tiles = %{ceil(n, $tile)}
  %span = %{max(ceil(tiles, 1024), 1)}
  %groups = %{ceil(tiles, span)}
  offload.launch @count_digits(%keys, %n, %span, %shift, %counts) grid(%groups)
      : !keys, index, index, i32, memref<?xi32>
  offload.launch @place_digits(%counts, %groups, %starts)
      grid(%{n > 0 ? 256 : 0}) : memref<?xi32>, index, memref<?xindex>
  offload.launch @move_digits(%keys, %carried, %counts, %starts, %n, %span,
      %shift, %i32{1}, %new_keys, %new_carried) grid(%tiles)
      : !keys, !carried, memref<?xi32>, memref<?xindex>, index, index, i32,
      i32, !keys, !carried
  return
}
