//===- SearchSorted.mlir - A binary search for each value -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It takes `sorted`, and `in` and `out` of %n elements. !K is a key.

func.func private @less(!K, !K) -> i1
func.func private @load_sorted($sorted_types, index) -> !K
func.func private @load_input($in_types, index) -> !K
func.func private @store_output(index, $out_region_types, index)

// Whether the value's place is after the key at `at`.
func.func private @goes_after($sorted_inputs, %at: index, %value: !K) -> i1 {
  %key = func.call @load_sorted($sorted, %at) : ($sorted_types, index) -> !K
  $if $right
  %before = func.call @less(%value, %key) : (!K, !K) -> i1
  return %{!before} : i1
  $else
  %after = func.call @less(%key, %value) : (!K, !K) -> i1
  return %after : i1
  $end
}

// Every thread takes the same steps, so that a CPU can interleave several.
offload.kernel @search_sorted($sorted_inputs, $in_inputs, %steps: index,
    $out_regions) {
  %i = gpu.global_id x
  %value = func.call @load_input($in, %i) : ($in_types, index) -> !K
  %count = memref.dim $sorted, %{0} : $sorted_types
  %place = scf.for %step = %{0} to %steps step %{1}
      iter_args(%passed = %{0}) -> index {
    %further = %{min(passed + (1 << steps - 1 - step), count)}
    %after = func.call @goes_after($sorted, %{further - 1}, %value)
        : ($sorted_types, index, !K) -> i1
    scf.yield %{after ? further : passed} : index
  }
  func.call @store_output(%place, $out, %i)
      : (index, $out_region_types, index) -> ()
  offload.return
}

func.func @main($arguments) {
  %count = memref.dim $sorted, %{0} : $sorted_types
  offload.launch @search_sorted($sorted, $in, %{width(count)}, $out) threads(%n)
      : $sorted_types, $in_types, index, $out_types
  return
}
