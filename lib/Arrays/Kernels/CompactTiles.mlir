//===- CompactTiles.mlir - Compaction with a block for each tile ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread has 32 elements, 32 apart, and keeps a bit of the mask for each in one
// word. So the mask is read only once.

$include BlockSums

// The loads that a thread starts before it stores.
$let ahead = $bytes <= 4 ? 16 : $bytes <= 8 ? 8 : $bytes <= 32 ? 4 : 1

!words = !offload.region<?xi32, #offload.unsafe>

func.func private @store_word(i32, !words, index)

offload.kernel @count_tiles($mask_inputs, %n: index, %words: !words,
    %counts: !counts) block(256) workgroup(%sums: !block_sums)
    unsafe {
  %t = gpu.thread_id x
  %b = gpu.block_id x
  %first = %{b * 8192 + (t >> 5) * 1024 + (t & 31)}
  %word = scf.if %{b * 8192 + 8192 <= n} -> i32 {
    %all = scf.for %k = %{0} to %{32} step %{1}
        iter_args(%bits = %i32{0}) -> i32 {
      %bit = func.call @load_bit($mask, %{first + k * 32})
          : ($mask_types, index) -> i32
      scf.yield %i32{bits | bit << i32(k)} : i32
    } $unrolled
    scf.yield %all : i32
  } else {
    %some = scf.for %k = %{0} to %{ceil(max(min(n - first, 1024), 0), 32)}
        step %{1} iter_args(%bits = %i32{0}) -> i32 {
      %bit = func.call @load_bit($mask, %{first + k * 32})
          : ($mask_types, index) -> i32
      scf.yield %i32{bits | bit << i32(k)} : i32
    } $rolled
    scf.yield %some : i32
  }
  $if $copies
  func.call @store_word(%word, %words, %{b * 256 + t})
      : (i32, !words, index) -> ()
  $end
  %before, %total = func.call @sum_block(%{index(popcount(word))}, %sums)
      : (index, !block_sums) -> (index, index)
  scf.if %{t == 0} {
    func.call @store_count(%total, %counts, %b) : (index, !counts, index) -> ()
  }
  offload.return
}

offload.kernel @place_tiles(%counts: memref<?xindex>, %room: index,
    %starts: !counts, $count_regions) block(256) workgroup(%sums: !block_sums)
    unsafe {
  %t = gpu.thread_id x
  %tiles = memref.dim %counts, %{0} : memref<?xindex>
  %loaded = memref.alloca() : memref<16 x index>
  %total = scf.for %base = %{0} to %tiles step %{4096}
      iter_args(%carry = %{0}) -> index {
    %first = %{base + t * 16}
    %share = scf.for %k = %{0} to %{16} step %{1}
        iter_args(%sum = %{0}) -> index {
      %any = memref.load %counts[%{min(first + k, tiles - 1)}] : memref<?xindex>
      memref.store %sum, %loaded[%k] : memref<16 x index>
      scf.yield %{first + k < tiles ? sum + any : sum} : index
    } $unrolled
    %before, %all = func.call @sum_block(%share, %sums)
        : (index, !block_sums) -> (index, index)
    $if $copies
    scf.for %k = %{0} to %{16} step %{1} {
      %own = memref.load %loaded[%k] : memref<16 x index>
      scf.if %{first + k < tiles} {
        func.call @store_count(%{carry + before + own}, %starts, %{first + k})
            : (index, !counts, index) -> ()
      }
    } $unrolled
    $end
    gpu.barrier
    scf.yield %{carry + all} : index
  }
  scf.if %{t == 0} {
    func.call @finish_count(%total, %room, $count)
        : (index, index, $count_region_types) -> ()
  }
  offload.return
}

$if $copies
offload.kernel @compact_tiles($in_inputs, %words: memref<?xi32>,
    %starts: memref<?xindex>, %n: index, %room: index, $out_regions,
    $positions_regions) block(256) workgroup(%sums: !block_sums)
    unsafe {
  %t = gpu.thread_id x
  %b = gpu.block_id x
  %lane = %i32{i32(t & 31)}
  %word = memref.load %words[%{b * 256 + t}] : memref<?xi32>
  %start = memref.load %starts[%b] : memref<?xindex>
  %before, %total = func.call @sum_block(%{index(popcount(word))}, %sums)
      : (index, !block_sums) -> (index, index)
  %first = %{b * 8192 + (t >> 5) * 1024 + (t & 31)}
  $if $has_out
  %loaded = memref.alloca() : memref<$ahead x !T>
  %blank = ub.poison : !T
  $end
  %own_start, %valid = gpu.shuffle idx %i32{i32(before)}, %i32{0}, %i32{32} : i32
  // If the outputs are too short, an error is on its way.
  scf.if %{start + total <= room} {
    %last = scf.for %group = %{0} to %{32} step %{$ahead}
        iter_args(%placed = %own_start) -> i32 {
      %rest = %i32{word >> i32(group)}
      $if $has_out
      scf.for %k = %{0} to %{$ahead} step %{1} {
        %value = scf.if %i32{(rest & 1 << i32(k)) != 0} -> !T {
          %any = func.call @load_input($in, %{first + (group + k) * 32})
              : ($in_types, index) -> !T
          scf.yield %any : !T
        } else {
          scf.yield %blank : !T
        }
        memref.store %value, %loaded[%k] : memref<$ahead x !T>
      } $unrolled
      $end
      %end = scf.for %k = %{0} to %{$ahead} step %{1}
          iter_args(%next = %placed) -> i32 {
        %is_set = %i32{(rest & 1 << i32(k)) != 0}
        %bits = offload.ballot %is_set
        %place = %{start + index(next + popcount(bits & ((1 << lane) - 1)))}
        scf.if %is_set {
          $if $has_out
          %value = memref.load %loaded[%k] : memref<$ahead x !T>
          func.call @store_output(%value, $out, %place)
              : (!T, $out_region_types, index) -> ()
          $end
          $if $has_positions
          func.call @store_position(%{first + (group + k) * 32}, $positions,
              %place) : (index, $positions_region_types, index) -> ()
          $end
        }
        scf.yield %i32{next + popcount(bits)} : i32
      } $unrolled
      scf.yield %end : i32
    } $rolled
  }
  offload.return
}
$end

func.func @main($arguments) {
  %tiles = %{ceil(n, 8192)}
  %words = memref.alloc(%{$copies ? tiles * 256 : 0}) : memref<?xi32>
  %counts = memref.alloc(%tiles) : memref<?xindex>
  %starts = memref.alloc(%{$copies ? tiles : 0}) : memref<?xindex>
  offload.launch @count_tiles($mask, %n, %words, %counts) grid(%tiles)
      : $mask_types, index, memref<?xi32>, memref<?xindex>
  offload.launch @place_tiles(%counts, %room, %starts, $count) grid(%{1})
      : memref<?xindex>, index, memref<?xindex>, $count_types
  $if $copies
  offload.launch @compact_tiles($in, %words, %starts, %n, %room, $out,
      $positions) grid(%tiles)
      : $in_types, memref<?xi32>, memref<?xindex>, index, index, $out_types,
      $positions_types
  $end
  return
}
