//===- LookBack.mlir - The sum of the tiles before a block's --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Blocks hand each other sums through a board in memory, so a scan reads its
// input only once. The board has the sum of each tile, of each group of 32
// tiles, and of everything up to each 1024th tile. A block needs at most 31, 31
// and 1 of those, and always waits for the same ones. So its result does not
// depend on which blocks were faster.
//
// A block waits only for earlier tiles. Tiles are taken in turn, by a ticket in
// the board's first word, so the blocks that have those are already running.
//
// Each word of an entry has 32 bits of the sum, then a bit that says that it has
// been written, then whether the sum is cut. No fence is needed to read one.

!board = !offload.region<?xi64, #offload.atomic>
!earlier_sums = memref<4 x !T, #gpu.address_space<workgroup>>
!earlier_cuts = memref<4 x i1, #gpu.address_space<workgroup>>
!ticket = memref<1 x index, #gpu.address_space<workgroup>>
!words = vector<$words x i32>

func.func private @to_words(!T) -> !words
func.func private @from_words(!words) -> !T

offload.kernel @clear_board(%board: !offload.region<?xi64, #offload.linear>)
    $unscheduled {
  %zero = arith.constant 0 : i64
  offload.view %mine = %board
      : !offload.region<?xi64, #offload.linear> as memref<i64> {
    memref.store %zero, %mine[] : memref<i64>
  }
  offload.return
}

func.func private @make_board(%tiles: index) -> memref<?xi64> {
  %entries = %{tiles + ceil(tiles, 32) + ceil(tiles, 1024)}
  %board = memref.alloc(%{tiles > 1 ? 16 + entries * $words : 0}) : memref<?xi64>
  offload.launch @clear_board(%board) : memref<?xi64>
  return %board : memref<?xi64>
}

// The block's first thread gets the number of a tile. A launch of one tile has no
// board, and gets `otherwise`.
func.func private @draw_ticket(%board: !board, %tiles: index, %otherwise: index)
    -> index {
  %t = gpu.thread_id x
  %tile = scf.if %{t == 0 && tiles > 1} -> index {
    %drawn = offload.view %all = %board : !board as memref<?xi64> -> index {
      %one = arith.constant 1 : i64
      %taken = memref.atomic_rmw addi %one, %all[%{0}]
          : (i64, memref<?xi64>) -> i64
      %number = arith.index_cast %taken : i64 to index
      offload.yield %number : index
    } else {
      offload.yield %tiles : index
    }
    scf.yield %drawn : index
  } else {
    scf.yield %otherwise : index
  }
  return %tile : index
}

func.func private @share_ticket(%drawn: index, %ticket: !ticket) -> index {
  %t = gpu.thread_id x
  scf.if %{t == 0} {
    memref.store %drawn, %ticket[%{0}] : !ticket
  }
  gpu.barrier
  %tile = memref.load %ticket[%{0}] : !ticket
  return %tile : index
}

func.func private @post(%board: !board, %entry: index, %sum: !T, %cut: i1) {
  %words = func.call @to_words(%sum) : (!T) -> !words
  offload.view %all = %board : !board as memref<?xi64> {
    $for $words
    %part$j = vector.extract %words[$j] : i32 from !words
    %word$j = arith.index_cast %{index(part$j) | (cut ? 3 : 1) << 32}
        : index to i64
    memref.store %word$j, %all[%{16 + entry * $words + $j}] : memref<?xi64>
    $end
  }
  return
}

func.func private @await(%board: !board, %entry: index) -> (!T, i1) {
  %got0 = arith.constant dense<0> : !words
  %words, %flags = offload.view %all = %board : !board as memref<?xi64>
      -> (!words, index) {
    %posted:2 = scf.while : () -> (!words, index) {
      %common0 = %{3}
      $for $words
      $let next = $j + 1
      %word$j = memref.load %all[%{16 + entry * $words + $j}] : memref<?xi64>
      %bits$j = arith.index_cast %word$j : i64 to index
      %got$next = vector.insert %i32{i32(bits$j)}, %got$j [$j] : i32 into !words
      %common$next = %{common$j & bits$j >> 32}
      $end
      scf.condition(%{common$words == 0}) %got$words, %common$words
          : !words, index
    } do {
    ^again(%unused: !words, %clear: index):
      scf.yield
    }
    offload.yield %posted#0, %posted#1 : !words, index
  } else {
    offload.yield %got0, %{0} : !words, index
  }
  %sum = func.call @from_words(%words) : (!words) -> !T
  return %sum, %{$has_heads && flags == 3} : !T, i1
}

// Posts the sum of this tile, and gives that of all the tiles before.
func.func private @look_back(%board: !board, %tile: index, %tiles: index,
    %own: !T, %own_cut: i1, %sums: !earlier_sums, %cuts: !earlier_cuts) -> !T {
  %t = gpu.thread_id x
  %lane = %{t & 31}
  %groups = %{tiles + ceil(tiles, 32)}
  %identity = func.call @identity() : () -> !T
  %false = arith.constant false
  scf.if %{t == 0 && tile + 1 < tiles} {
    func.call @post(%board, %tile, %own, %own_cut)
        : (!board, index, !T, i1) -> ()
  }
  // Every other subgroup takes a level, since AMD runs two in lockstep.
  %level = %{t >> 6}
  scf.if %{level < 3 && (t & 32) == 0} {
    %number = %{tile >> 5 * level}
    %count = %{level == 2 ? min(number, 1) : number & 31}
    %end = %{number + (level == 0 ? 0 : level == 1 ? tiles : groups)}
    %run, %cut = scf.if %{lane < count} -> (!T, i1) {
      %found:2 = func.call @await(%board, %{end - count + lane})
          : (!board, index) -> (!T, i1)
      scf.yield %found#0, %found#1 : !T, i1
    } else {
      scf.yield %identity, %false : !T, i1
    }
    %sum, %heads = func.call @scan_lanes(%run, %cut) : (!T, i1) -> (!T, i32)
    %is_cut = %i32{heads != 0}
    scf.if %{lane == 31} {
      memref.store %sum, %sums[%level] : !earlier_sums
      memref.store %is_cut, %cuts[%level] : !earlier_cuts
      scf.if %{level == 0 && count == 31} {
        %group = func.call @extend(%sum, %own, %own_cut) : (!T, !T, i1) -> !T
        func.call @post(%board, %{tiles + (tile >> 5)}, %group,
            %{is_cut || own_cut}) : (!board, index, !T, i1) -> ()
      }
    }
  }
  gpu.barrier
  %before2 = memref.load %sums[%{2}] : !earlier_sums
  $for 2
  $let level = 1 - $j
  $let above = 2 - $j
  %sum$level = memref.load %sums[%{$level}] : !earlier_sums
  %cut$level = memref.load %cuts[%{$level}] : !earlier_cuts
  %before$level = func.call @extend(%before$above, %sum$level,
      %{$has_heads && cut$level}) : (!T, !T, i1) -> !T
  $end
  scf.if %{t == 0 && (tile & 1023) == 1023} {
    %all = func.call @extend(%before0, %own, %own_cut) : (!T, !T, i1) -> !T
    func.call @post(%board, %{groups + (tile >> 10)}, %all, %false)
        : (!board, index, !T, i1) -> ()
  }
  return %before0 : !T
}
