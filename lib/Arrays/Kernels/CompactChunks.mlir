//===- CompactChunks.mlir - Compaction with a thread for each chunk -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

$let chunk = 32768

offload.kernel @count_chunks($mask_inputs, %n: index, %counts: !counts)
    $unscheduled {
  %c = gpu.global_id x
  %total = scf.for %i = %{c * $chunk} to %{min(c * $chunk + $chunk, n)}
      step %{1} iter_args(%sum = %i32{0}) -> i32 {
    %bit = func.call @load_bit($mask, %i) : ($mask_types, index) -> i32
    scf.yield %i32{sum + bit} : i32
  }
  func.call @store_count(%{index(total)}, %counts, %c)
      : (index, !counts, index) -> ()
  offload.return
}

offload.kernel @place_chunks(%counts: memref<?xindex>, %room: index,
    %starts: !counts, $count_regions) $unscheduled {
  %chunks = memref.dim %counts, %{0} : memref<?xindex>
  %total = scf.for %c = %{0} to %chunks step %{1}
      iter_args(%sum = %{0}) -> index {
    func.call @store_count(%sum, %starts, %c) : (index, !counts, index) -> ()
    %next = memref.load %counts[%c] : memref<?xindex>
    scf.yield %{sum + next} : index
  }
  func.call @finish_count(%total, %room, $count)
      : (index, index, $count_region_types) -> ()
  offload.return
}

$if $copies
// A branch on the mask would be mispredicted. So each element is stored, and the
// next one replaces it unless it was selected.
offload.kernel @compact_chunks($mask_inputs, $in_inputs,
    %counts: memref<?xindex>, %starts: memref<?xindex>, %room: index,
    $out_regions, $positions_regions) $unscheduled {
  %c = gpu.global_id x
  %start = memref.load %starts[%c] : memref<?xindex>
  %selected = memref.load %counts[%c] : memref<?xindex>
  %end = %{min(start + selected, room)}
  %last:2 = scf.while (%i = %{c * $chunk}, %place = %start)
      : (index, index) -> (index, index) {
    scf.condition(%{place < end}) %i, %place : index, index
  } do {
  ^next(%i: index, %place: index):
    $if $has_out
    %value = func.call @load_input($in, %i) : ($in_types, index) -> !T
    func.call @store_output(%value, $out, %place)
        : (!T, $out_region_types, index) -> ()
    $end
    $if $has_positions
    func.call @store_position(%i, $positions, %place)
        : (index, $positions_region_types, index) -> ()
    $end
    %bit = func.call @load_bit($mask, %i) : ($mask_types, index) -> i32
    scf.yield %{i + 1}, %{place + index(bit)} : index, index
  }
  offload.return
}
$end

func.func @main($arguments) {
  %chunks = %{ceil(n, $chunk)}
  %counts = memref.alloc(%chunks) : memref<?xindex>
  %starts = memref.alloc(%chunks) : memref<?xindex>
  offload.launch @count_chunks($mask, %n, %counts) threads(%chunks)
      : $mask_types, index, memref<?xindex>
  offload.launch @place_chunks(%counts, %room, %starts, $count) threads(%{1})
      : memref<?xindex>, index, memref<?xindex>, $count_types
  $if $copies
  offload.launch @compact_chunks($mask, $in, %counts, %starts, %room, $out,
      $positions) threads(%chunks)
      : $mask_types, $in_types, memref<?xindex>, memref<?xindex>, index,
      $out_types, $positions_types
  $end
  return
}
