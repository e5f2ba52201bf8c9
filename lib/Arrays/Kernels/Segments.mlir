//===- Segments.mlir - The offsets of segments ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

$if $has_segments
func.func private @load_offset($segments_types, index) -> index

// Later kernels run even if this one fails, so they trust no offset. With
// `marks`, it sets a bit in `heads` for each element that starts a segment.
offload.kernel @check_segments($segments_inputs, %n: index,
    %heads: !offload.region<?xi32, #offload.atomic>) {
  %s = gpu.global_id x
  %offset = func.call @load_offset($segments, %s)
      : ($segments_types, index) -> index
  %before = func.call @load_offset($segments, %{max(s - 1, 0)})
      : ($segments_types, index) -> index
  offload.require %{offset >= 0 && offset <= n},
      "segment offset {} is {}, but there are {} elements [in-bounds]"
      (%s, %offset, %n)
  offload.require %{offset >= before || before > n},
      "segment offset {} is {}, which is less than the {} before it [in-bounds]"
      (%s, %offset, %before)
  $if $marks
  scf.if %{offset < n && (s == 0 || offset > before)} {
    offload.view %all = %heads
        : !offload.region<?xi32, #offload.atomic> as memref<?xi32> {
      %old = memref.atomic_rmw ori %i32{1 << i32(offset & 31)},
          %all[%{offset >> 5}] : (i32, memref<?xi32>) -> i32
    }
  }
  $end
  offload.return
}

$if $marks
offload.kernel @clear_heads(%heads: !offload.region<?xi32, #offload.linear>) {
  offload.view %mine = %heads
      : !offload.region<?xi32, #offload.linear> as memref<i32> {
    memref.store %i32{0}, %mine[] : memref<i32>
  }
  offload.return
}
$end
$end

func.func private @read_segments($segments_inputs, %n: index)
    -> memref<?xi32> {
  %heads = memref.alloc(%{$has_segments && $marks ? ceil(n, 32) : 0})
      : memref<?xi32>
  $if $has_segments
  $if $marks
  offload.launch @clear_heads(%heads) : memref<?xi32>
  $end
  %count = memref.dim $segments, %{0} : $segments_types
  offload.launch @check_segments($segments, %n, %heads) threads(%count)
      : $segments_types, index, memref<?xi32>
  $end
  return %heads : memref<?xi32>
}

// The range of the n elements that belong to some segment.
func.func private @covered($segments_inputs, %n: index) -> (index, index) {
  $if $has_segments
  %count = memref.dim $segments, %{0} : $segments_types
  %first = func.call @load_offset($segments, %{0})
      : ($segments_types, index) -> index
  %end = func.call @load_offset($segments, %{count - 1})
      : ($segments_types, index) -> index
  return %{min(max(first, 0), n)}, %{min(max(end, 0), n)} : index, index
  $else
  return %{0}, %n : index, index
  $end
}
