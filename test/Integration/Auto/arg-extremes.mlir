// An op that carries its best element and that one's index gives what it would in order.
// RUN: %compare %s on=discrete,emulated,gpu

!long = tensor<5000xf32>
#each = affine_map<(i) -> (i)>
#all = affine_map<(i) -> ()>

// The greatest number is there many times. A NaN stands at `%spoiled`, if that is in range.
func.func private @search(%spoiled: index, %first: f32) {
  %count = arith.constant 5000 : index
  %nan = arith.constant 0x7FC00000 : f32
  %none = arith.constant -1 : i64
  %m = call @floats(%count) : (index) -> !floats
  %isInside = arith.cmpi ult, %spoiled, %count : index
  scf.if %isInside {
    memref.store %nan, %m[%spoiled] : !floats
  }
  %any = bufferization.to_tensor %m restrict : !floats to tensor<?xf32>
  %x = tensor.cast %any : tensor<?xf32> to !long
  %best = tensor.from_elements %first : tensor<f32>
  %place = tensor.from_elements %none : tensor<i64>
  %found:2 = linalg.generic {indexing_maps = [#each, #all, #all], iterator_types = ["reduction"]}
      ins(%x : !long) outs(%best, %place : tensor<f32>, tensor<i64>) {
  ^bb0(%a: f32, %top: f32, %at: i64):
    %i = linalg.index 0 : index
    %here = arith.index_cast %i : index to i64
    %higher = arith.maximumf %a, %top : f32
    %isBetter = arith.cmpf ogt, %a, %top : f32
    %next = arith.select %isBetter, %here, %at : i64
    linalg.yield %higher, %next : f32, i64
  } -> (tensor<f32>, tensor<i64>)
  %value = tensor.extract %found#0[] : tensor<f32>
  %isHigher = arith.cmpf ogt, %value, %first : f32
  %index = tensor.extract %found#1[] : tensor<i64>
  vector.print %isHigher : i1
  vector.print %index : i64
  return
}

// CASE: ties_and_nans launches=+
func.func @ties_and_nans() {
  %low = arith.constant 0xFF800000 : f32
  %high = arith.constant 7.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 14 : index
  scf.for %k = %c0 to %end step %c1 {
    %spoiled = affine.apply affine_map<(k) -> (k + (k floordiv 12) * 3000 + (k floordiv 13) * 3000)>(%k)
    func.call @search(%spoiled, %low) : (index, f32) -> ()
    func.call @search(%spoiled, %high) : (index, f32) -> ()
  }
  return
}
