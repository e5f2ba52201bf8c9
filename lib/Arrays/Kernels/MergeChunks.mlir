//===- MergeChunks.mlir - A merge pass with a thread for each piece -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

offload.kernel @merge_pieces(%keys: !keys, %carried: !carried, $segments_inputs,
    %length: index, %width: index, %piece: index, %new_keys: !new_keys,
    %new_carried: !new_carried) $unscheduled {
  %number = gpu.global_id x
  %row = gpu.global_id y
  %i = %{number * piece}
  %start, %middle, %end = func.call @find_runs(%row, %i, %length, %width)
      : (index, index, index, index) -> (index, index, index)
  %low, %high = func.call @find_segment($segments, %middle)
      : ($segments_types, index) -> (index, index)
  %first = %{row * length + i}
  %taken = func.call @split0(%keys, %start, %middle, %middle, %end, %low, %high,
      %{first - start})
      : (!keys, index, index, index, index, index, index, index) -> index
  %last:2 = scf.for %place = %first to %{min(first + piece, end)} step %{1}
      iter_args(%a = %{start + taken}, %b = %{middle + first - start - taken})
      -> (index, index) {
    %key, %from, %is_second = func.call @take(%keys, %a, %middle, %b, %end,
        %low, %high)
        : (!keys, index, index, index, index, index, index) -> (!K, index, i1)
    func.call @store_key(%key, %new_keys, %place) : (!K, !new_keys, index) -> ()
    $if $carries
    %value = memref.load %carried[%from] : !carried
    func.call @store_carried(%value, %new_carried, %place)
        : (!V, !new_carried, index) -> ()
    $end
    scf.yield %{a + (is_second ? 0 : 1)}, %{b + (is_second ? 1 : 0)}
        : index, index
  }
  offload.return
}

func.func private @pass(%keys: !keys, %carried: !carried, %new_keys: !keys,
    %new_carried: !carried, %splits: memref<?xindex>, $segments_inputs,
    %rows: index, %length: index, %level: index) {
  %piece = %{min(2 << level, $tile)}
  offload.launch @merge_pieces(%keys, %carried, $segments, %length,
      %{1 << level}, %piece, %new_keys, %new_carried)
      threads(%{ceil(length, piece)}, %rows)
      : !keys, !carried, $segments_types, index, index, index, !keys, !carried
  return
}
