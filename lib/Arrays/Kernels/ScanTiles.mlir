//===- ScanTiles.mlir - A scan with a block for each tile -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rows are taken as one sequence of tiles.

$let items = min(1 << width(128 / $bytes) - 1, 32)
$let tile = 256 * $items
// A gap after each 128 bytes puts the runs of threads in different banks.
$let gaps = $bytes > 4 ? 4 : 5
$let padded = $tile + ($tile >> $gaps)
$let pitch = 256 + (256 >> $gaps)
$let has_heads = $has_rows || $has_segments
$let occupancy = $bytes > 8 ? 1 : $has_heads ? 4 : $bytes > 4 ? 5 : 6
// As many as the largest devices run at once.
$let blocks = 132 * max($occupancy, 4)

!tile = memref<$padded x !T, #gpu.address_space<workgroup>>
!warp_sums = memref<8 x !T, #gpu.address_space<workgroup>>
!warp_cuts = memref<8 x i1, #gpu.address_space<workgroup>>

func.func private @load_source($source_used_types, index) -> !T
func.func private @store_output(!T, $out_region_types, index)

// Gives the sum of the runs of a subgroup's threads up to this one, and a bit
// for each run that is cut.
func.func private @scan_lanes(%run: !T, %cut: i1) -> (!T, i32) {
  %t = gpu.thread_id x
  %lane = %i32{i32(t & 31)}
  $if $has_heads
  %heads = offload.ballot %cut
  $else
  %heads = %i32{0}
  $end
  %reach = %i32{lane + 1 - width(heads & ((2 << lane) - 1) | 1)}
  %upto = scf.for %step = %i32{0} to %i32{5} step %i32{1}
      iter_args(%sum = %run) -> !T : i32 {
    %other, %valid = gpu.shuffle up %sum, %i32{1 << step}, %i32{32} : !T
    %both = func.call @combine(%other, %sum) : (!T, !T) -> !T
    %new = arith.select %i32{1 << step <= reach}, %both, %sum : !T
    scf.yield %new : !T
  } $unrolled
  return %upto, %heads : !T, i32
}

$include LookBack

// Gives the sum of the runs of the threads before this one and whether it is
// cut, and then the same for the whole block.
func.func private @scan_block(%run: !T, %cut: i1, %sums: !warp_sums,
    %cuts: !warp_cuts) -> (!T, i1, !T, i1) {
  %t = gpu.thread_id x
  %lane = %i32{i32(t & 31)}
  %identity = func.call @identity() : () -> !T
  %false = arith.constant false
  %upto, %heads = func.call @scan_lanes(%run, %cut) : (!T, i1) -> (!T, i32)
  scf.if %{(t & 31) == 31} {
    memref.store %upto, %sums[%{t >> 5}] : !warp_sums
    $if $has_heads
    memref.store %i32{heads != 0}, %cuts[%{t >> 5}] : !warp_cuts
    $end
  }
  %previous, %exists = gpu.shuffle up %upto, %i32{1}, %i32{32} : !T
  %lanes = arith.select %i32{lane > 0}, %previous, %identity : !T
  %lanes_cut = %i32{(heads & ((1 << lane) - 1)) != 0}
  gpu.barrier
  %warps, %warps_cut, %total, %total_cut = scf.for %w = %{0} to %{8} step %{1}
      iter_args(%before = %identity, %before_cut = %false, %sum = %identity,
      %sum_cut = %false) -> (!T, i1, !T, i1) {
    %next = memref.load %sums[%w] : !warp_sums
    $if $has_heads
    %next_cut = memref.load %cuts[%w] : !warp_cuts
    $else
    %next_cut = arith.constant false
    $end
    %new = func.call @extend(%sum, %next, %next_cut) : (!T, !T, i1) -> !T
    %is_mine = %{w == t >> 5}
    %kept = arith.select %is_mine, %sum, %before : !T
    %kept_cut = arith.select %is_mine, %sum_cut, %before_cut : i1
    scf.yield %kept, %kept_cut, %new, %{sum_cut || next_cut} : !T, i1, !T, i1
  } $unrolled
  %before = func.call @extend(%warps, %lanes, %lanes_cut) : (!T, !T, i1) -> !T
  return %before, %{warps_cut || lanes_cut}, %total, %total_cut : !T, i1, !T, i1
}

// A bit for each head among a thread's items, the first of which is at `at`.
func.func private @find_heads(%heads: memref<?xi32>, %at: index, %n: index,
    %length: index) -> i32 {
  $if $has_segments
  %word = memref.load %heads[%{min(at, n - 1) >> 5}] : memref<?xi32>
  return %i32{word >> i32(at & 31) & ((1 << $items) - 1)} : i32
  $else
  $if $has_rows
  %first = %{length - 1 - (at + length - 1) % length}
  %bits = scf.for %k = %{min(first, $items)} to %{$items}
      step %{max(min(length, $items), 1)} iter_args(%found = %i32{0}) -> i32 {
    scf.yield %i32{found | 1 << i32(k)} : i32
  }
  return %bits : i32
  $else
  return %i32{0} : i32
  $end
  $end
}

// Gives the ticket for the block's next tile, which it draws early so as not to
// wait for it.
func.func private @scan_tile($apart_inputs, $segments_inputs,
    %heads: memref<?xi32>, %n: index, %length: index, %board: !board,
    $out_regions, %tile: index, %staged: !tile, %own_sums: !warp_sums,
    %own_cuts: !warp_cuts, %earlier_sums: !earlier_sums,
    %earlier_cuts: !earlier_cuts) -> index {
  %t = gpu.thread_id x
  %tiles = %{ceil(n, $tile)}
  %base = %{tile * $tile}
  %identity = func.call @identity() : () -> !T
  %from, %to = func.call @covered($segments, %n)
      : ($segments_types, index) -> (index, index)
  %is_whole = %{base >= from && base + $tile <= to}
  %striped = %{t + (t >> $gaps)}
  %blocked = %{t * $items + (t * $items >> $gaps)}

  // Neighbouring threads load neighbouring elements, and then each takes a run.
  scf.if %is_whole {
    scf.for %k = %{0} to %{$items} step %{1} {
      %value = func.call @load_source($source, %{base + t + k * 256})
          : ($source_used_types, index) -> !T
      memref.store %value, %staged[%{striped + k * $pitch}] : !tile
    } $unrolled
  } else {
    scf.for %k = %{0} to %{$items} step %{1} {
      %at = %{base + t + k * 256}
      %value = scf.if %{at >= from && at < to} -> !T {
        %loaded = func.call @load_source($source, %at)
            : ($source_used_types, index) -> !T
        scf.yield %loaded : !T
      } else {
        scf.yield %identity : !T
      }
      memref.store %value, %staged[%{striped + k * $pitch}] : !tile
    } $rolled
  }
  %bits = func.call @find_heads(%heads, %{base + t * $items}, %n, %length)
      : (memref<?xi32>, index, index, index) -> i32
  gpu.barrier
  %run = scf.for %k = %{0} to %{$items} step %{1}
      iter_args(%sum = %identity) -> !T {
    %value = memref.load %staged[%{blocked + k}] : !tile
    %new = func.call @extend(%sum, %value, %i32{(bits >> i32(k) & 1) != 0})
        : (!T, !T, i1) -> !T
    scf.yield %new : !T
  } $unrolled
  %before, %before_cut, %total, %total_cut = func.call @scan_block(%run,
      %i32{bits != 0}, %own_sums, %own_cuts)
      : (!T, i1, !warp_sums, !warp_cuts) -> (!T, i1, !T, i1)

  %earlier = func.call @look_back(%board, %tile, %tiles, %total, %total_cut,
      %earlier_sums, %earlier_cuts)
      : (!board, index, index, !T, i1, !earlier_sums, !earlier_cuts) -> !T
  %drawn = func.call @draw_ticket(%board, %tiles, %tiles)
      : (!board, index, index) -> index
  %start = func.call @extend(%earlier, %before, %before_cut)
      : (!T, !T, i1) -> !T
  %end = scf.for %k = %{0} to %{$items} step %{1}
      iter_args(%sum = %start) -> !T {
    %value = memref.load %staged[%{blocked + k}] : !tile
    %new, %output = func.call @advance(%sum, %value,
        %i32{(bits >> i32(k) & 1) != 0}) : (!T, !T, i1) -> (!T, !T)
    memref.store %output, %staged[%{blocked + k}] : !tile
    scf.yield %new : !T
  } $unrolled
  gpu.barrier
  scf.if %is_whole {
    scf.for %k = %{0} to %{$items} step %{1} {
      %value = memref.load %staged[%{striped + k * $pitch}] : !tile
      func.call @store_output(%value, $out, %{base + t + k * 256})
          : (!T, $out_region_types, index) -> ()
    } $unrolled
  } else {
    scf.for %k = %{0} to %{$items} step %{1} {
      %at = %{base + t + k * 256}
      scf.if %{at >= from && at < to} {
        %value = memref.load %staged[%{striped + k * $pitch}] : !tile
        func.call @store_output(%value, $out, %at)
            : (!T, $out_region_types, index) -> ()
      }
    } $rolled
  }
  return %drawn : index
}

offload.kernel @scan_tiles($apart_inputs, $segments_inputs,
    %heads: memref<?xi32>, %n: index, %length: index, %board: !board,
    $out_regions) block(256)
    workgroup(%staged: !tile, %own_sums: !warp_sums, %own_cuts: !warp_cuts,
    %earlier_sums: !earlier_sums, %earlier_cuts: !earlier_cuts,
    %ticket: !ticket) unsafe attributes {offload.schedule =
    #offload.schedule<{gpu = [#offload.occupancy<$occupancy>]}>} {
  %tiles = %{ceil(n, $tile)}
  %first = func.call @draw_ticket(%board, %tiles, %{0})
      : (!board, index, index) -> index
  %last = scf.while (%drawn = %first) : (index) -> index {
    %tile = func.call @share_ticket(%drawn, %ticket) : (index, !ticket) -> index
    scf.condition(%{tile < tiles}) %tile : index
  } do {
  ^next(%tile: index):
    %drawn = func.call @scan_tile($apart, $segments, %heads, %n, %length,
        %board, $out, %tile, %staged, %own_sums, %own_cuts, %earlier_sums,
        %earlier_cuts) : ($apart_types, $segments_types, memref<?xi32>, index,
        index, !board, $out_region_types, index, !tile, !warp_sums, !warp_cuts,
        !earlier_sums, !earlier_cuts) -> index
    scf.yield %drawn : index
  }
  offload.return
}

func.func @main($arguments) {
  %n = %{rows * length}
  %heads = func.call @read_segments($segments, %n)
      : ($segments_types, index) -> memref<?xi32>
  %tiles = %{ceil(n, $tile)}
  %board = func.call @make_board(%tiles) : (index) -> memref<?xi64>
  offload.launch @scan_tiles($apart, $segments, %heads, %n, %length, %board,
      $out) grid(%{min(tiles, $blocks)}) : $apart_types, $segments_types,
      memref<?xi32>, index, index, memref<?xi64>, $out_types
  return
}
