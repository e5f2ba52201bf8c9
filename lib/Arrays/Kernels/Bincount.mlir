//===- Bincount.mlir - A keyed sum ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It takes `keys` and `weights`, of %n elements, and `counts`, whose elements
// are !T. The schedule of a `reduce` region decides where the sums are kept.

!bins = !offload.region<?x!T, $layout, #offload.linear>
$if $is_float
!sums = !offload.region<?x!T, $layout, #offload.reduce<addf>>
$else
!sums = !offload.region<?x!T, $layout, #offload.reduce<addi>>
$end

func.func private @convert(i32) -> !T
func.func private @load_key($keys_types, index) -> index
$if $has_weights
func.func private @load_weight($weights_types, index) -> !T
$end

offload.kernel @clear_bins(%counts: !bins) {
  %zero = func.call @convert(%i32{0}) : (i32) -> !T
  offload.view %mine = %counts : !bins as memref<!T> {
    memref.store %zero, %mine[] : memref<!T>
  }
  offload.return
}

offload.kernel @bincount($keys_inputs, $weights_inputs, %counts: !sums) {
  offload.view %bins = %counts[%i] : !sums as memref<?x!T, $layout> {
    %key = func.call @load_key($keys, %i) : ($keys_types, index) -> index
    $if $has_weights
    %weight = func.call @load_weight($weights, %i)
        : ($weights_types, index) -> !T
    $else
    %weight = func.call @convert(%i32{1}) : (i32) -> !T
    $end
    %old = memref.load %bins[%key] : memref<?x!T, $layout>
    $if $is_float
    %new = arith.addf %old, %weight : !T
    $else
    %new = arith.addi %old, %weight : !T
    $end
    memref.store %new, %bins[%key] : memref<?x!T, $layout>
  }
  offload.return
}

func.func @main($arguments) {
  offload.launch @clear_bins($counts) : $counts_types
  offload.launch @bincount($keys, $weights, $counts) threads(%n)
      : $keys_types, $weights_types, $counts_types
  return
}
