#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map2 = affine_map<(d0, d1, d2) -> (d2)>
#map3 = affine_map<(d0) -> (d0)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1) -> (d1)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @forward(%arg0: tensor<2x6x32xf16>, %arg1: tensor<32xf16>, %arg2: tensor<32xf16>, %arg3: tensor<32xf16>, %arg4: tensor<32xf16>, %arg5: tensor<96x32xf16>, %arg6: tensor<96xf16>, %arg7: tensor<32x32xf16>, %arg8: tensor<32xf16>, %arg9: tensor<128x32xf16>, %arg10: tensor<128xf16>, %arg11: tensor<32x128xf16>, %arg12: tensor<32xf16>) -> tensor<2x6x32xf16> {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFF800000 : f32
    %cst_2 = arith.constant 1.000000e+00 : f16
    %cst_3 = arith.constant 2.000000e+00 : f16
    %cst_4 = arith.constant 5.000000e-01 : f16
    %cst_5 = arith.constant 1.000000e-05 : f64
    %cst_6 = arith.constant 3.200000e+01 : f64
    %cst_7 = arith.constant 3.200000e+01 : f32
    %cst_8 = arith.constant 2.500000e-01 : f16
    %0 = tensor.empty() : tensor<2x6x32xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x6x32xf16>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<2x6x32xf32>
    %2 = tensor.empty() : tensor<2x6x32xf64>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1 : tensor<2x6x32xf32>) outs(%2 : tensor<2x6x32xf64>) {
    ^bb0(%in: f32, %out: f64):
      %120 = arith.extf %in : f32 to f64
      linalg.yield %120 : f64
    } -> tensor<2x6x32xf64>
    %4 = tensor.empty() : tensor<2x6x1xf64>
    %5 = linalg.fill ins(%cst : f64) outs(%4 : tensor<2x6x1xf64>) -> tensor<2x6x1xf64>
    %6 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%3 : tensor<2x6x32xf64>) outs(%5 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %120 = arith.addf %in, %out : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x1xf64>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6 : tensor<2x6x1xf64>) outs(%4 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %120 = arith.divf %in, %cst_6 : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x1xf64>
    %8 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%3, %7 : tensor<2x6x32xf64>, tensor<2x6x1xf64>) outs(%2 : tensor<2x6x32xf64>) {
    ^bb0(%in: f64, %in_34: f64, %out: f64):
      %120 = arith.subf %in, %in_34 : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x32xf64>
    %9 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8, %8 : tensor<2x6x32xf64>, tensor<2x6x32xf64>) outs(%2 : tensor<2x6x32xf64>) {
    ^bb0(%in: f64, %in_34: f64, %out: f64):
      %120 = arith.mulf %in, %in_34 : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x32xf64>
    %10 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%9 : tensor<2x6x32xf64>) outs(%5 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %120 = arith.addf %in, %out : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x1xf64>
    %11 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10 : tensor<2x6x1xf64>) outs(%4 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %120 = arith.divf %in, %cst_6 : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x1xf64>
    %12 = tensor.empty() : tensor<2x6x1xf32>
    %13 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11 : tensor<2x6x1xf64>) outs(%12 : tensor<2x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %120 = arith.truncf %in : f64 to f32
      linalg.yield %120 : f32
    } -> tensor<2x6x1xf32>
    %14 = linalg.fill ins(%cst_0 : f32) outs(%12 : tensor<2x6x1xf32>) -> tensor<2x6x1xf32>
    %15 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1 : tensor<2x6x32xf32>) outs(%14 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %120 = arith.addf %in, %out : f32
      linalg.yield %120 : f32
    } -> tensor<2x6x1xf32>
    %16 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%15 : tensor<2x6x1xf32>) outs(%12 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %120 = arith.divf %in, %cst_7 : f32
      linalg.yield %120 : f32
    } -> tensor<2x6x1xf32>
    %17 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%13 : tensor<2x6x1xf32>) outs(%12 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %120 = arith.truncf %cst_5 : f64 to f32
      %121 = arith.addf %in, %120 : f32
      linalg.yield %121 : f32
    } -> tensor<2x6x1xf32>
    %18 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%17 : tensor<2x6x1xf32>) outs(%12 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %120 = math.rsqrt %in : f32
      linalg.yield %120 : f32
    } -> tensor<2x6x1xf32>
    %19 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %16 : tensor<2x6x32xf32>, tensor<2x6x1xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_34: f32, %out: f32):
      %120 = arith.subf %in, %in_34 : f32
      linalg.yield %120 : f32
    } -> tensor<2x6x32xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19, %18 : tensor<2x6x32xf32>, tensor<2x6x1xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_34: f32, %out: f32):
      %120 = arith.mulf %in, %in_34 : f32
      linalg.yield %120 : f32
    } -> tensor<2x6x32xf32>
    %21 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%20, %arg1 : tensor<2x6x32xf32>, tensor<32xf16>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_34: f16, %out: f32):
      %120 = arith.extf %in_34 : f16 to f32
      %121 = arith.mulf %in, %120 : f32
      linalg.yield %121 : f32
    } -> tensor<2x6x32xf32>
    %22 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%21, %arg2 : tensor<2x6x32xf32>, tensor<32xf16>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_34: f16, %out: f32):
      %120 = arith.extf %in_34 : f16 to f32
      %121 = arith.addf %in, %120 : f32
      linalg.yield %121 : f32
    } -> tensor<2x6x32xf32>
    %23 = tensor.empty() : tensor<2x6x32xf16>
    %24 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%22 : tensor<2x6x32xf32>) outs(%23 : tensor<2x6x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %120 = arith.truncf %in : f32 to f16
      linalg.yield %120 : f16
    } -> tensor<2x6x32xf16>
    %collapsed = tensor.collapse_shape %24 [[0, 1], [2]] : tensor<2x6x32xf16> into tensor<12x32xf16>
    %25 = tensor.empty() : tensor<32x96xf16>
    %transposed = linalg.transpose ins(%arg5 : tensor<96x32xf16>) outs(%25 : tensor<32x96xf16>) permutation = [1, 0] 
    %26 = tensor.empty() : tensor<96xf32>
    %27 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel"]} ins(%arg6 : tensor<96xf16>) outs(%26 : tensor<96xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<96xf32>
    %28 = tensor.empty() : tensor<12x32xf32>
    %29 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%collapsed : tensor<12x32xf16>) outs(%28 : tensor<12x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<12x32xf32>
    %30 = tensor.empty() : tensor<32x96xf32>
    %31 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%transposed : tensor<32x96xf16>) outs(%30 : tensor<32x96xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<32x96xf32>
    %32 = tensor.empty() : tensor<12x96xf32>
    %33 = linalg.fill ins(%cst_0 : f32) outs(%32 : tensor<12x96xf32>) -> tensor<12x96xf32>
    %34 = linalg.matmul ins(%29, %31 : tensor<12x32xf32>, tensor<32x96xf32>) outs(%33 : tensor<12x96xf32>) -> tensor<12x96xf32>
    %35 = linalg.generic {indexing_maps = [#map4, #map5, #map4], iterator_types = ["parallel", "parallel"]} ins(%34, %27 : tensor<12x96xf32>, tensor<96xf32>) outs(%32 : tensor<12x96xf32>) {
    ^bb0(%in: f32, %in_34: f32, %out: f32):
      %120 = arith.addf %in, %in_34 : f32
      linalg.yield %120 : f32
    } -> tensor<12x96xf32>
    %36 = tensor.empty() : tensor<12x96xf16>
    %37 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%35 : tensor<12x96xf32>) outs(%36 : tensor<12x96xf16>) {
    ^bb0(%in: f32, %out: f16):
      %120 = arith.truncf %in : f32 to f16
      linalg.yield %120 : f16
    } -> tensor<12x96xf16>
    %expanded = tensor.expand_shape %37 [[0, 1], [2]] output_shape [2, 6, 96] : tensor<12x96xf16> into tensor<2x6x96xf16>
    %extracted_slice = tensor.extract_slice %expanded[0, 0, 0] [2, 6, 32] [1, 1, 1] : tensor<2x6x96xf16> to tensor<2x6x32xf16>
    %extracted_slice_9 = tensor.extract_slice %expanded[0, 0, 32] [2, 6, 32] [1, 1, 1] : tensor<2x6x96xf16> to tensor<2x6x32xf16>
    %extracted_slice_10 = tensor.extract_slice %expanded[0, 0, 64] [2, 6, 32] [1, 1, 1] : tensor<2x6x96xf16> to tensor<2x6x32xf16>
    %expanded_11 = tensor.expand_shape %extracted_slice [[0], [1], [2, 3]] output_shape [2, 6, 2, 16] : tensor<2x6x32xf16> into tensor<2x6x2x16xf16>
    %38 = tensor.empty() : tensor<2x2x6x16xf16>
    %transposed_12 = linalg.transpose ins(%expanded_11 : tensor<2x6x2x16xf16>) outs(%38 : tensor<2x2x6x16xf16>) permutation = [0, 2, 1, 3] 
    %expanded_13 = tensor.expand_shape %extracted_slice_9 [[0], [1], [2, 3]] output_shape [2, 6, 2, 16] : tensor<2x6x32xf16> into tensor<2x6x2x16xf16>
    %expanded_14 = tensor.expand_shape %extracted_slice_10 [[0], [1], [2, 3]] output_shape [2, 6, 2, 16] : tensor<2x6x32xf16> into tensor<2x6x2x16xf16>
    %transposed_15 = linalg.transpose ins(%expanded_14 : tensor<2x6x2x16xf16>) outs(%38 : tensor<2x2x6x16xf16>) permutation = [0, 2, 1, 3] 
    %39 = tensor.empty() : tensor<2x2x16x6xf16>
    %transposed_16 = linalg.transpose ins(%expanded_13 : tensor<2x6x2x16xf16>) outs(%39 : tensor<2x2x16x6xf16>) permutation = [0, 2, 3, 1] 
    %collapsed_17 = tensor.collapse_shape %transposed_12 [[0, 1], [2], [3]] : tensor<2x2x6x16xf16> into tensor<4x6x16xf16>
    %collapsed_18 = tensor.collapse_shape %transposed_16 [[0, 1], [2], [3]] : tensor<2x2x16x6xf16> into tensor<4x16x6xf16>
    %40 = tensor.empty() : tensor<4x6x6xf32>
    %41 = linalg.fill ins(%cst_0 : f32) outs(%40 : tensor<4x6x6xf32>) -> tensor<4x6x6xf32>
    %42 = linalg.batch_matmul ins(%collapsed_17, %collapsed_18 : tensor<4x6x16xf16>, tensor<4x16x6xf16>) outs(%41 : tensor<4x6x6xf32>) -> tensor<4x6x6xf32>
    %43 = tensor.empty() : tensor<4x6x6xf16>
    %44 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%42 : tensor<4x6x6xf32>) outs(%43 : tensor<4x6x6xf16>) {
    ^bb0(%in: f32, %out: f16):
      %120 = arith.truncf %in : f32 to f16
      linalg.yield %120 : f16
    } -> tensor<4x6x6xf16>
    %expanded_19 = tensor.expand_shape %44 [[0, 1], [2], [3]] output_shape [2, 2, 6, 6] : tensor<4x6x6xf16> into tensor<2x2x6x6xf16>
    %45 = tensor.empty() : tensor<2x2x6x6xf16>
    %46 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_19 : tensor<2x2x6x6xf16>) outs(%45 : tensor<2x2x6x6xf16>) {
    ^bb0(%in: f16, %out: f16):
      %120 = arith.mulf %in, %cst_8 : f16
      linalg.yield %120 : f16
    } -> tensor<2x2x6x6xf16>
    %47 = tensor.empty() : tensor<2x2x6x6xf32>
    %48 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46 : tensor<2x2x6x6xf16>) outs(%47 : tensor<2x2x6x6xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<2x2x6x6xf32>
    %49 = tensor.empty() : tensor<2x2x6xi64>
    %50 = linalg.fill ins(%c0_i64 : i64) outs(%49 : tensor<2x2x6xi64>) -> tensor<2x2x6xi64>
    %51 = tensor.empty() : tensor<2x2x6xf32>
    %52 = linalg.fill ins(%cst_1 : f32) outs(%51 : tensor<2x2x6xf32>) -> tensor<2x2x6xf32>
    %53:2 = linalg.generic {indexing_maps = [#map6, #map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%48 : tensor<2x2x6x6xf32>) outs(%52, %50 : tensor<2x2x6xf32>, tensor<2x2x6xi64>) {
    ^bb0(%in: f32, %out: f32, %out_34: i64):
      %120 = linalg.index 3 : index
      %121 = arith.index_cast %120 : index to i64
      %122 = arith.maximumf %in, %out : f32
      %123 = arith.cmpf ogt, %in, %out : f32
      %124 = arith.select %123, %121, %out_34 : i64
      linalg.yield %122, %124 : f32, i64
    } -> (tensor<2x2x6xf32>, tensor<2x2x6xi64>)
    %expanded_20 = tensor.expand_shape %53#0 [[0], [1], [2, 3]] output_shape [2, 2, 6, 1] : tensor<2x2x6xf32> into tensor<2x2x6x1xf32>
    %54 = linalg.generic {indexing_maps = [#map6, #map8, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%48, %expanded_20 : tensor<2x2x6x6xf32>, tensor<2x2x6x1xf32>) outs(%47 : tensor<2x2x6x6xf32>) {
    ^bb0(%in: f32, %in_34: f32, %out: f32):
      %120 = arith.subf %in, %in_34 : f32
      linalg.yield %120 : f32
    } -> tensor<2x2x6x6xf32>
    %55 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%54 : tensor<2x2x6x6xf32>) outs(%47 : tensor<2x2x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %120 = math.exp %in : f32
      linalg.yield %120 : f32
    } -> tensor<2x2x6x6xf32>
    %56 = tensor.empty() : tensor<2x2x6x1xf32>
    %57 = linalg.fill ins(%cst_0 : f32) outs(%56 : tensor<2x2x6x1xf32>) -> tensor<2x2x6x1xf32>
    %58 = linalg.generic {indexing_maps = [#map6, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%55 : tensor<2x2x6x6xf32>) outs(%57 : tensor<2x2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %120 = arith.addf %in, %out : f32
      linalg.yield %120 : f32
    } -> tensor<2x2x6x1xf32>
    %59 = linalg.generic {indexing_maps = [#map6, #map8, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%55, %58 : tensor<2x2x6x6xf32>, tensor<2x2x6x1xf32>) outs(%47 : tensor<2x2x6x6xf32>) {
    ^bb0(%in: f32, %in_34: f32, %out: f32):
      %120 = arith.divf %in, %in_34 : f32
      linalg.yield %120 : f32
    } -> tensor<2x2x6x6xf32>
    %60 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%59 : tensor<2x2x6x6xf32>) outs(%45 : tensor<2x2x6x6xf16>) {
    ^bb0(%in: f32, %out: f16):
      %120 = arith.truncf %in : f32 to f16
      linalg.yield %120 : f16
    } -> tensor<2x2x6x6xf16>
    %collapsed_21 = tensor.collapse_shape %60 [[0, 1], [2], [3]] : tensor<2x2x6x6xf16> into tensor<4x6x6xf16>
    %collapsed_22 = tensor.collapse_shape %transposed_15 [[0, 1], [2], [3]] : tensor<2x2x6x16xf16> into tensor<4x6x16xf16>
    %61 = tensor.empty() : tensor<4x6x16xf32>
    %62 = linalg.fill ins(%cst_0 : f32) outs(%61 : tensor<4x6x16xf32>) -> tensor<4x6x16xf32>
    %63 = linalg.batch_matmul ins(%collapsed_21, %collapsed_22 : tensor<4x6x6xf16>, tensor<4x6x16xf16>) outs(%62 : tensor<4x6x16xf32>) -> tensor<4x6x16xf32>
    %64 = tensor.empty() : tensor<4x6x16xf16>
    %65 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%63 : tensor<4x6x16xf32>) outs(%64 : tensor<4x6x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %120 = arith.truncf %in : f32 to f16
      linalg.yield %120 : f16
    } -> tensor<4x6x16xf16>
    %expanded_23 = tensor.expand_shape %65 [[0, 1], [2], [3]] output_shape [2, 2, 6, 16] : tensor<4x6x16xf16> into tensor<2x2x6x16xf16>
    %66 = tensor.empty() : tensor<2x6x2x16xf16>
    %transposed_24 = linalg.transpose ins(%expanded_23 : tensor<2x2x6x16xf16>) outs(%66 : tensor<2x6x2x16xf16>) permutation = [0, 2, 1, 3] 
    %collapsed_25 = tensor.collapse_shape %transposed_24 [[0, 1], [2, 3]] : tensor<2x6x2x16xf16> into tensor<12x32xf16>
    %67 = tensor.empty() : tensor<32x32xf16>
    %transposed_26 = linalg.transpose ins(%arg7 : tensor<32x32xf16>) outs(%67 : tensor<32x32xf16>) permutation = [1, 0] 
    %68 = tensor.empty() : tensor<32xf32>
    %69 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel"]} ins(%arg8 : tensor<32xf16>) outs(%68 : tensor<32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<32xf32>
    %70 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%collapsed_25 : tensor<12x32xf16>) outs(%28 : tensor<12x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<12x32xf32>
    %71 = tensor.empty() : tensor<32x32xf32>
    %72 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%transposed_26 : tensor<32x32xf16>) outs(%71 : tensor<32x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<32x32xf32>
    %73 = linalg.fill ins(%cst_0 : f32) outs(%28 : tensor<12x32xf32>) -> tensor<12x32xf32>
    %74 = linalg.matmul ins(%70, %72 : tensor<12x32xf32>, tensor<32x32xf32>) outs(%73 : tensor<12x32xf32>) -> tensor<12x32xf32>
    %75 = linalg.generic {indexing_maps = [#map4, #map5, #map4], iterator_types = ["parallel", "parallel"]} ins(%74, %69 : tensor<12x32xf32>, tensor<32xf32>) outs(%28 : tensor<12x32xf32>) {
    ^bb0(%in: f32, %in_34: f32, %out: f32):
      %120 = arith.addf %in, %in_34 : f32
      linalg.yield %120 : f32
    } -> tensor<12x32xf32>
    %76 = tensor.empty() : tensor<12x32xf16>
    %77 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%75 : tensor<12x32xf32>) outs(%76 : tensor<12x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %120 = arith.truncf %in : f32 to f16
      linalg.yield %120 : f16
    } -> tensor<12x32xf16>
    %expanded_27 = tensor.expand_shape %77 [[0, 1], [2]] output_shape [2, 6, 32] : tensor<12x32xf16> into tensor<2x6x32xf16>
    %78 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %expanded_27 : tensor<2x6x32xf16>, tensor<2x6x32xf16>) outs(%23 : tensor<2x6x32xf16>) {
    ^bb0(%in: f16, %in_34: f16, %out: f16):
      %120 = arith.addf %in, %in_34 : f16
      linalg.yield %120 : f16
    } -> tensor<2x6x32xf16>
    %79 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%78 : tensor<2x6x32xf16>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<2x6x32xf32>
    %80 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%79 : tensor<2x6x32xf32>) outs(%2 : tensor<2x6x32xf64>) {
    ^bb0(%in: f32, %out: f64):
      %120 = arith.extf %in : f32 to f64
      linalg.yield %120 : f64
    } -> tensor<2x6x32xf64>
    %81 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%80 : tensor<2x6x32xf64>) outs(%5 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %120 = arith.addf %in, %out : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x1xf64>
    %82 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%81 : tensor<2x6x1xf64>) outs(%4 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %120 = arith.divf %in, %cst_6 : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x1xf64>
    %83 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%80, %82 : tensor<2x6x32xf64>, tensor<2x6x1xf64>) outs(%2 : tensor<2x6x32xf64>) {
    ^bb0(%in: f64, %in_34: f64, %out: f64):
      %120 = arith.subf %in, %in_34 : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x32xf64>
    %84 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%83, %83 : tensor<2x6x32xf64>, tensor<2x6x32xf64>) outs(%2 : tensor<2x6x32xf64>) {
    ^bb0(%in: f64, %in_34: f64, %out: f64):
      %120 = arith.mulf %in, %in_34 : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x32xf64>
    %85 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%84 : tensor<2x6x32xf64>) outs(%5 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %120 = arith.addf %in, %out : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x1xf64>
    %86 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%85 : tensor<2x6x1xf64>) outs(%4 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %120 = arith.divf %in, %cst_6 : f64
      linalg.yield %120 : f64
    } -> tensor<2x6x1xf64>
    %87 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%86 : tensor<2x6x1xf64>) outs(%12 : tensor<2x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %120 = arith.truncf %in : f64 to f32
      linalg.yield %120 : f32
    } -> tensor<2x6x1xf32>
    %88 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%79 : tensor<2x6x32xf32>) outs(%14 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %120 = arith.addf %in, %out : f32
      linalg.yield %120 : f32
    } -> tensor<2x6x1xf32>
    %89 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%88 : tensor<2x6x1xf32>) outs(%12 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %120 = arith.divf %in, %cst_7 : f32
      linalg.yield %120 : f32
    } -> tensor<2x6x1xf32>
    %90 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87 : tensor<2x6x1xf32>) outs(%12 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %120 = arith.truncf %cst_5 : f64 to f32
      %121 = arith.addf %in, %120 : f32
      linalg.yield %121 : f32
    } -> tensor<2x6x1xf32>
    %91 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%90 : tensor<2x6x1xf32>) outs(%12 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %120 = math.rsqrt %in : f32
      linalg.yield %120 : f32
    } -> tensor<2x6x1xf32>
    %92 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%79, %89 : tensor<2x6x32xf32>, tensor<2x6x1xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_34: f32, %out: f32):
      %120 = arith.subf %in, %in_34 : f32
      linalg.yield %120 : f32
    } -> tensor<2x6x32xf32>
    %93 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%92, %91 : tensor<2x6x32xf32>, tensor<2x6x1xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_34: f32, %out: f32):
      %120 = arith.mulf %in, %in_34 : f32
      linalg.yield %120 : f32
    } -> tensor<2x6x32xf32>
    %94 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%93, %arg3 : tensor<2x6x32xf32>, tensor<32xf16>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_34: f16, %out: f32):
      %120 = arith.extf %in_34 : f16 to f32
      %121 = arith.mulf %in, %120 : f32
      linalg.yield %121 : f32
    } -> tensor<2x6x32xf32>
    %95 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%94, %arg4 : tensor<2x6x32xf32>, tensor<32xf16>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_34: f16, %out: f32):
      %120 = arith.extf %in_34 : f16 to f32
      %121 = arith.addf %in, %120 : f32
      linalg.yield %121 : f32
    } -> tensor<2x6x32xf32>
    %96 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%95 : tensor<2x6x32xf32>) outs(%23 : tensor<2x6x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %120 = arith.truncf %in : f32 to f16
      linalg.yield %120 : f16
    } -> tensor<2x6x32xf16>
    %collapsed_28 = tensor.collapse_shape %96 [[0, 1], [2]] : tensor<2x6x32xf16> into tensor<12x32xf16>
    %97 = tensor.empty() : tensor<32x128xf16>
    %transposed_29 = linalg.transpose ins(%arg9 : tensor<128x32xf16>) outs(%97 : tensor<32x128xf16>) permutation = [1, 0] 
    %98 = tensor.empty() : tensor<128xf32>
    %99 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel"]} ins(%arg10 : tensor<128xf16>) outs(%98 : tensor<128xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<128xf32>
    %100 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%collapsed_28 : tensor<12x32xf16>) outs(%28 : tensor<12x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<12x32xf32>
    %101 = tensor.empty() : tensor<32x128xf32>
    %102 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%transposed_29 : tensor<32x128xf16>) outs(%101 : tensor<32x128xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<32x128xf32>
    %103 = tensor.empty() : tensor<12x128xf32>
    %104 = linalg.fill ins(%cst_0 : f32) outs(%103 : tensor<12x128xf32>) -> tensor<12x128xf32>
    %105 = linalg.matmul ins(%100, %102 : tensor<12x32xf32>, tensor<32x128xf32>) outs(%104 : tensor<12x128xf32>) -> tensor<12x128xf32>
    %106 = linalg.generic {indexing_maps = [#map4, #map5, #map4], iterator_types = ["parallel", "parallel"]} ins(%105, %99 : tensor<12x128xf32>, tensor<128xf32>) outs(%103 : tensor<12x128xf32>) {
    ^bb0(%in: f32, %in_34: f32, %out: f32):
      %120 = arith.addf %in, %in_34 : f32
      linalg.yield %120 : f32
    } -> tensor<12x128xf32>
    %107 = tensor.empty() : tensor<12x128xf16>
    %108 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%106 : tensor<12x128xf32>) outs(%107 : tensor<12x128xf16>) {
    ^bb0(%in: f32, %out: f16):
      %120 = arith.truncf %in : f32 to f16
      linalg.yield %120 : f16
    } -> tensor<12x128xf16>
    %expanded_30 = tensor.expand_shape %108 [[0, 1], [2]] output_shape [2, 6, 128] : tensor<12x128xf16> into tensor<2x6x128xf16>
    %109 = tensor.empty() : tensor<2x6x128xf16>
    %110 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_30 : tensor<2x6x128xf16>) outs(%109 : tensor<2x6x128xf16>) {
    ^bb0(%in: f16, %out: f16):
      %120 = math.sqrt %cst_3 : f16
      %121 = arith.divf %in, %120 : f16
      %122 = math.erf %121 : f16
      %123 = arith.addf %122, %cst_2 : f16
      %124 = arith.mulf %123, %cst_4 : f16
      %125 = arith.mulf %in, %124 : f16
      linalg.yield %125 : f16
    } -> tensor<2x6x128xf16>
    %collapsed_31 = tensor.collapse_shape %110 [[0, 1], [2]] : tensor<2x6x128xf16> into tensor<12x128xf16>
    %111 = tensor.empty() : tensor<128x32xf16>
    %transposed_32 = linalg.transpose ins(%arg11 : tensor<32x128xf16>) outs(%111 : tensor<128x32xf16>) permutation = [1, 0] 
    %112 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel"]} ins(%arg12 : tensor<32xf16>) outs(%68 : tensor<32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<32xf32>
    %113 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%collapsed_31 : tensor<12x128xf16>) outs(%103 : tensor<12x128xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<12x128xf32>
    %114 = tensor.empty() : tensor<128x32xf32>
    %115 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%transposed_32 : tensor<128x32xf16>) outs(%114 : tensor<128x32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %120 = arith.extf %in : f16 to f32
      linalg.yield %120 : f32
    } -> tensor<128x32xf32>
    %116 = linalg.matmul ins(%113, %115 : tensor<12x128xf32>, tensor<128x32xf32>) outs(%73 : tensor<12x32xf32>) -> tensor<12x32xf32>
    %117 = linalg.generic {indexing_maps = [#map4, #map5, #map4], iterator_types = ["parallel", "parallel"]} ins(%116, %112 : tensor<12x32xf32>, tensor<32xf32>) outs(%28 : tensor<12x32xf32>) {
    ^bb0(%in: f32, %in_34: f32, %out: f32):
      %120 = arith.addf %in, %in_34 : f32
      linalg.yield %120 : f32
    } -> tensor<12x32xf32>
    %118 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%117 : tensor<12x32xf32>) outs(%76 : tensor<12x32xf16>) {
    ^bb0(%in: f32, %out: f16):
      %120 = arith.truncf %in : f32 to f16
      linalg.yield %120 : f16
    } -> tensor<12x32xf16>
    %expanded_33 = tensor.expand_shape %118 [[0, 1], [2]] output_shape [2, 6, 32] : tensor<12x32xf16> into tensor<2x6x32xf16>
    %119 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%78, %expanded_33 : tensor<2x6x32xf16>, tensor<2x6x32xf16>) outs(%23 : tensor<2x6x32xf16>) {
    ^bb0(%in: f16, %in_34: f16, %out: f16):
      %120 = arith.addf %in, %in_34 : f16
      linalg.yield %120 : f16
    } -> tensor<2x6x32xf16>
    return %119 : tensor<2x6x32xf16>
  }
}
