//===- ScanChunks.mlir - A scan with a thread for each chunk --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This is for CPUs, and for `columns`: rows whose elements lie far apart, with
// those of the next row beside them. A row is cut into chunks only if there are
// too few rows to keep the device busy.

$let enough_threads = $gpu ? 131072 : $columns ? 2048 : 64
// The loads that a thread starts before it stores.
$let ahead = $gpu ? 8 : 1

!sums = !offload.region<?x!T, #offload.unsafe>
!cuts = !offload.region<?xi1, #offload.unsafe>

func.func private @store_sum(!T, !sums, index)
func.func private @store_cut(i1, !cuts, index)
func.func private @load_input($in_types, index, index) -> !T
func.func private @load_source($source_used_types, index, index) -> !T
func.func private @store_output(!T, $out_region_types, index, index)

func.func private @is_head(%heads: memref<?xi32>, %at: index) -> i1 {
  $if $has_segments
  %word = memref.load %heads[%{at >> 5}] : memref<?xi32>
  return %i32{(word >> i32(at & 31) & 1) != 0} : i1
  $else
  %false = arith.constant false
  return %false : i1
  $end
}

func.func private @find_chunk($segments_inputs, %length: index, %size: index)
    -> (index, index) {
  %chunk = gpu.global_id y
  %from, %to = func.call @covered($segments, %length)
      : ($segments_types, index) -> (index, index)
  return %{max(chunk * size, from)}, %{min(chunk * size + size, to)}
      : index, index
}

offload.kernel @sum_chunks($in_inputs, $segments_inputs, %heads: memref<?xi32>,
    %rows: index, %length: index, %size: index, %sums: !sums, %cuts: !cuts) {
  %row = gpu.global_id x
  %chunk = gpu.global_id y
  %first, %end = func.call @find_chunk($segments, %length, %size)
      : ($segments_types, index, index) -> (index, index)
  %identity = func.call @identity() : () -> !T
  %false = arith.constant false
  %total, %cut = scf.for %i = %first to %end step %{1}
      iter_args(%sum = %identity, %sum_cut = %false) -> (!T, i1) {
    %value = func.call @load_input($in, %row, %i)
        : ($in_types, index, index) -> !T
    %head = func.call @is_head(%heads, %i) : (memref<?xi32>, index) -> i1
    %new = func.call @extend(%sum, %value, %head) : (!T, !T, i1) -> !T
    scf.yield %new, %{sum_cut || head} : !T, i1
  }
  func.call @store_sum(%total, %sums, %{chunk * rows + row})
      : (!T, !sums, index) -> ()
  $if $has_segments
  func.call @store_cut(%cut, %cuts, %chunk) : (i1, !cuts, index) -> ()
  $end
  offload.return
}

offload.kernel @scan_sums(%sums: memref<?x!T>, %cuts: memref<?xi1>,
    %rows: index, %count: index, %carries: !sums)
    $unscheduled {
  %row = gpu.global_id x
  %identity = func.call @identity() : () -> !T
  %total = scf.for %chunk = %{0} to %count step %{1}
      iter_args(%sum = %identity) -> !T {
    %at = %{chunk * rows + row}
    %run = memref.load %sums[%at] : memref<?x!T>
    $if $has_segments
    %cut = memref.load %cuts[%chunk] : memref<?xi1>
    $else
    %cut = arith.constant false
    $end
    %new = func.call @extend(%sum, %run, %cut) : (!T, !T, i1) -> !T
    func.call @store_sum(%new, %carries, %at) : (!T, !sums, index) -> ()
    scf.yield %new : !T
  }
  offload.return
}

offload.kernel @scan_chunks($apart_inputs, $segments_inputs,
    %heads: memref<?xi32>, %carries: memref<?x!T>, %rows: index, %length: index,
    %size: index, $out_regions) {
  %row = gpu.global_id x
  %chunk = gpu.global_id y
  %first, %end = func.call @find_chunk($segments, %length, %size)
      : ($segments_types, index, index) -> (index, index)
  %start = scf.if %{chunk > 0} -> !T {
    %carry = memref.load %carries[%{(chunk - 1) * rows + row}] : memref<?x!T>
    scf.yield %carry : !T
  } else {
    %identity = func.call @identity() : () -> !T
    scf.yield %identity : !T
  }
  %total = scf.for %i = %first to %end step %{$ahead}
      iter_args(%sum0 = %start) -> !T {
    $for $ahead
    %at$j = %{$j ? min(i + $j, end - 1) : i + 0}
    %value$j = func.call @load_source($source, %row, %at$j)
        : ($source_used_types, index, index) -> !T
    $end
    $for $ahead
    $let next = $j + 1
    %head$j = func.call @is_head(%heads, %at$j) : (memref<?xi32>, index) -> i1
    %sum$next, %output$j = func.call @advance(%sum$j, %value$j, %head$j)
        : (!T, !T, i1) -> (!T, !T)
    scf.if %{$j == 0 || i + $j < end} {
      func.call @store_output(%output$j, $out, %row, %at$j)
          : (!T, $out_region_types, index, index) -> ()
    }
    $end
    scf.yield %sum$ahead : !T
  }
  offload.return
}

func.func @main($arguments) {
  %heads = func.call @read_segments($segments, %length)
      : ($segments_types, index) -> memref<?xi32>
  %wanted = %{ceil($enough_threads, max(rows, 1))}
  $if $gpu
  // One thread scans a row's sums, so they should be about as few as a chunk.
  %most = %{min(length / 32, 1 << (width(length) + 1) / 2)}
  $else
  %most = %{min(rows * length / 32768, length / 32)}
  $end
  %size = %{max(ceil(length, max(min(wanted, most), 1)), 1)}
  %chunks = %{ceil(length, size)}
  %count = %{max(chunks - 1, 0)}
  %sums = memref.alloc(%{count * rows}) : memref<?x!T>
  %carries = memref.alloc(%{count * rows}) : memref<?x!T>
  %cuts = memref.alloc(%{$has_segments ? count : 0}) : memref<?xi1>
  offload.launch @sum_chunks($in, $segments, %heads, %rows, %length, %size,
      %sums, %cuts) threads(%rows, %count)
      : $in_types, $segments_types, memref<?xi32>, index, index, index,
      memref<?x!T>, memref<?xi1>
  offload.launch @scan_sums(%sums, %cuts, %rows, %count, %carries)
      threads(%{count > 0 ? rows : 0})
      : memref<?x!T>, memref<?xi1>, index, index, memref<?x!T>
  offload.launch @scan_chunks($apart, $segments, %heads, %carries, %rows,
      %length, %size, $out) threads(%rows, %chunks)
      : $apart_types, $segments_types, memref<?xi32>, memref<?x!T>, index,
      index, index, $out_types
  return
}
