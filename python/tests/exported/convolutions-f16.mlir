#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0) -> (d0)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d1, 0, 0)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1, 0, 0)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @forward(%arg0: tensor<2x3x32x32xf16>, %arg1: tensor<32x3x7x7xf16>, %arg2: tensor<32xf16>, %arg3: tensor<32xf16>, %arg4: tensor<32xf16>, %arg5: tensor<32xf16>, %arg6: tensor<32x32x3x3xf16>, %arg7: tensor<32xf16>, %arg8: tensor<32xf16>, %arg9: tensor<32xf16>, %arg10: tensor<32xf16>, %arg11: tensor<32x32x3x3xf16>, %arg12: tensor<32xf16>, %arg13: tensor<32xf16>, %arg14: tensor<32xf16>, %arg15: tensor<32xf16>, %arg16: tensor<64x32x3x3xf16>, %arg17: tensor<64xf16>, %arg18: tensor<64xf16>, %arg19: tensor<64xf16>, %arg20: tensor<64xf16>, %arg21: tensor<64x64x3x3xf16>, %arg22: tensor<64xf16>, %arg23: tensor<64xf16>, %arg24: tensor<64xf16>, %arg25: tensor<64xf16>, %arg26: tensor<64x32x1x1xf16>, %arg27: tensor<64xf16>, %arg28: tensor<64xf16>, %arg29: tensor<64xf16>, %arg30: tensor<64xf16>, %arg31: tensor<40x64xf16>, %arg32: tensor<40xf16>) -> tensor<2x40xf16> {
    %cst = arith.constant 0.000000e+00 : f16
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 1.000000e+00 : f32
    %cst_2 = arith.constant 0xFC00 : f16
    %cst_3 = arith.constant 1.000000e-05 : f64
    %cst_4 = arith.constant 1.600000e+01 : f16
    %padded = tensor.pad %arg0 low[0, 0, 3, 3] high[0, 0, 3, 3] {
    ^bb0(%arg33: index, %arg34: index, %arg35: index, %arg36: index):
      tensor.yield %cst : f16
    } : tensor<2x3x32x32xf16> to tensor<2x3x38x38xf16>
    %0 = tensor.empty() : tensor<2x32x16x16xf32>
    %1 = linalg.fill ins(%cst_0 : f32) outs(%0 : tensor<2x32x16x16xf32>) -> tensor<2x32x16x16xf32>
    %2 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%padded, %arg1 : tensor<2x3x38x38xf16>, tensor<32x3x7x7xf16>) outs(%1 : tensor<2x32x16x16xf32>) -> tensor<2x32x16x16xf32>
    %3 = tensor.empty() : tensor<2x32x16x16xf16>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%2 : tensor<2x32x16x16xf32>) outs(%3 : tensor<2x32x16x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x32x16x16xf16>
    %5 = tensor.empty() : tensor<32xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg4 : tensor<32xf16>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<32xf32>
    %7 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg5 : tensor<32xf16>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<32xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%7 : tensor<32xf32>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.truncf %cst_3 : f64 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<32xf32>
    %9 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%8 : tensor<32xf32>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = math.sqrt %in : f32
      linalg.yield %110 : f32
    } -> tensor<32xf32>
    %10 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%9 : tensor<32xf32>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.cmpf one, %in, %cst_0 : f32
      cf.assert %110, "unimplemented: tensor with zero element"
      %111 = arith.divf %cst_1, %in : f32
      linalg.yield %111 : f32
    } -> tensor<32xf32>
    %expanded = tensor.expand_shape %6 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf32> into tensor<32x1x1xf32>
    %expanded_5 = tensor.expand_shape %10 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf32> into tensor<32x1x1xf32>
    %11 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%4, %expanded : tensor<2x32x16x16xf16>, tensor<32x1x1xf32>) outs(%0 : tensor<2x32x16x16xf32>) {
    ^bb0(%in: f16, %in_33: f32, %out: f32):
      %110 = arith.extf %in : f16 to f32
      %111 = arith.subf %110, %in_33 : f32
      linalg.yield %111 : f32
    } -> tensor<2x32x16x16xf32>
    %12 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%11, %expanded_5 : tensor<2x32x16x16xf32>, tensor<32x1x1xf32>) outs(%0 : tensor<2x32x16x16xf32>) {
    ^bb0(%in: f32, %in_33: f32, %out: f32):
      %110 = arith.mulf %in, %in_33 : f32
      linalg.yield %110 : f32
    } -> tensor<2x32x16x16xf32>
    %expanded_6 = tensor.expand_shape %arg2 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf16> into tensor<32x1x1xf16>
    %13 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%12, %expanded_6 : tensor<2x32x16x16xf32>, tensor<32x1x1xf16>) outs(%0 : tensor<2x32x16x16xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.mulf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x32x16x16xf32>
    %expanded_7 = tensor.expand_shape %arg3 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf16> into tensor<32x1x1xf16>
    %14 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%13, %expanded_7 : tensor<2x32x16x16xf32>, tensor<32x1x1xf16>) outs(%0 : tensor<2x32x16x16xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x32x16x16xf32>
    %15 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14 : tensor<2x32x16x16xf32>) outs(%3 : tensor<2x32x16x16xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x32x16x16xf16>
    %16 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15 : tensor<2x32x16x16xf16>) outs(%3 : tensor<2x32x16x16xf16>) {
    ^bb0(%in: f16, %out: f16):
      %110 = arith.cmpf ugt, %in, %cst : f16
      %111 = arith.select %110, %in, %cst : f16
      linalg.yield %111 : f16
    } -> tensor<2x32x16x16xf16>
    %padded_8 = tensor.pad %16 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg33: index, %arg34: index, %arg35: index, %arg36: index):
      tensor.yield %cst_2 : f16
    } : tensor<2x32x16x16xf16> to tensor<2x32x18x18xf16>
    %17 = tensor.empty() : tensor<2x32x8x8xf16>
    %18 = linalg.fill ins(%cst_2 : f16) outs(%17 : tensor<2x32x8x8xf16>) -> tensor<2x32x8x8xf16>
    %19 = tensor.empty() : tensor<3x3xf16>
    %20 = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%padded_8, %19 : tensor<2x32x18x18xf16>, tensor<3x3xf16>) outs(%18 : tensor<2x32x8x8xf16>) -> tensor<2x32x8x8xf16>
    %padded_9 = tensor.pad %20 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg33: index, %arg34: index, %arg35: index, %arg36: index):
      tensor.yield %cst : f16
    } : tensor<2x32x8x8xf16> to tensor<2x32x10x10xf16>
    %21 = tensor.empty() : tensor<2x32x8x8xf32>
    %22 = linalg.fill ins(%cst_0 : f32) outs(%21 : tensor<2x32x8x8xf32>) -> tensor<2x32x8x8xf32>
    %23 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded_9, %arg6 : tensor<2x32x10x10xf16>, tensor<32x32x3x3xf16>) outs(%22 : tensor<2x32x8x8xf32>) -> tensor<2x32x8x8xf32>
    %24 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%23 : tensor<2x32x8x8xf32>) outs(%17 : tensor<2x32x8x8xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x32x8x8xf16>
    %25 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg9 : tensor<32xf16>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<32xf32>
    %26 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg10 : tensor<32xf16>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<32xf32>
    %27 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%26 : tensor<32xf32>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.truncf %cst_3 : f64 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<32xf32>
    %28 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%27 : tensor<32xf32>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = math.sqrt %in : f32
      linalg.yield %110 : f32
    } -> tensor<32xf32>
    %29 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%28 : tensor<32xf32>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.cmpf one, %in, %cst_0 : f32
      cf.assert %110, "unimplemented: tensor with zero element"
      %111 = arith.divf %cst_1, %in : f32
      linalg.yield %111 : f32
    } -> tensor<32xf32>
    %expanded_10 = tensor.expand_shape %25 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf32> into tensor<32x1x1xf32>
    %expanded_11 = tensor.expand_shape %29 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf32> into tensor<32x1x1xf32>
    %30 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%24, %expanded_10 : tensor<2x32x8x8xf16>, tensor<32x1x1xf32>) outs(%21 : tensor<2x32x8x8xf32>) {
    ^bb0(%in: f16, %in_33: f32, %out: f32):
      %110 = arith.extf %in : f16 to f32
      %111 = arith.subf %110, %in_33 : f32
      linalg.yield %111 : f32
    } -> tensor<2x32x8x8xf32>
    %31 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%30, %expanded_11 : tensor<2x32x8x8xf32>, tensor<32x1x1xf32>) outs(%21 : tensor<2x32x8x8xf32>) {
    ^bb0(%in: f32, %in_33: f32, %out: f32):
      %110 = arith.mulf %in, %in_33 : f32
      linalg.yield %110 : f32
    } -> tensor<2x32x8x8xf32>
    %expanded_12 = tensor.expand_shape %arg7 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf16> into tensor<32x1x1xf16>
    %32 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%31, %expanded_12 : tensor<2x32x8x8xf32>, tensor<32x1x1xf16>) outs(%21 : tensor<2x32x8x8xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.mulf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x32x8x8xf32>
    %expanded_13 = tensor.expand_shape %arg8 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf16> into tensor<32x1x1xf16>
    %33 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%32, %expanded_13 : tensor<2x32x8x8xf32>, tensor<32x1x1xf16>) outs(%21 : tensor<2x32x8x8xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x32x8x8xf32>
    %34 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%33 : tensor<2x32x8x8xf32>) outs(%17 : tensor<2x32x8x8xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x32x8x8xf16>
    %35 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%34 : tensor<2x32x8x8xf16>) outs(%17 : tensor<2x32x8x8xf16>) {
    ^bb0(%in: f16, %out: f16):
      %110 = arith.cmpf ugt, %in, %cst : f16
      %111 = arith.select %110, %in, %cst : f16
      linalg.yield %111 : f16
    } -> tensor<2x32x8x8xf16>
    %padded_14 = tensor.pad %35 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg33: index, %arg34: index, %arg35: index, %arg36: index):
      tensor.yield %cst : f16
    } : tensor<2x32x8x8xf16> to tensor<2x32x10x10xf16>
    %36 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded_14, %arg11 : tensor<2x32x10x10xf16>, tensor<32x32x3x3xf16>) outs(%22 : tensor<2x32x8x8xf32>) -> tensor<2x32x8x8xf32>
    %37 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%36 : tensor<2x32x8x8xf32>) outs(%17 : tensor<2x32x8x8xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x32x8x8xf16>
    %38 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg14 : tensor<32xf16>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<32xf32>
    %39 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg15 : tensor<32xf16>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<32xf32>
    %40 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%39 : tensor<32xf32>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.truncf %cst_3 : f64 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<32xf32>
    %41 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%40 : tensor<32xf32>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = math.sqrt %in : f32
      linalg.yield %110 : f32
    } -> tensor<32xf32>
    %42 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%41 : tensor<32xf32>) outs(%5 : tensor<32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.cmpf one, %in, %cst_0 : f32
      cf.assert %110, "unimplemented: tensor with zero element"
      %111 = arith.divf %cst_1, %in : f32
      linalg.yield %111 : f32
    } -> tensor<32xf32>
    %expanded_15 = tensor.expand_shape %38 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf32> into tensor<32x1x1xf32>
    %expanded_16 = tensor.expand_shape %42 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf32> into tensor<32x1x1xf32>
    %43 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%37, %expanded_15 : tensor<2x32x8x8xf16>, tensor<32x1x1xf32>) outs(%21 : tensor<2x32x8x8xf32>) {
    ^bb0(%in: f16, %in_33: f32, %out: f32):
      %110 = arith.extf %in : f16 to f32
      %111 = arith.subf %110, %in_33 : f32
      linalg.yield %111 : f32
    } -> tensor<2x32x8x8xf32>
    %44 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%43, %expanded_16 : tensor<2x32x8x8xf32>, tensor<32x1x1xf32>) outs(%21 : tensor<2x32x8x8xf32>) {
    ^bb0(%in: f32, %in_33: f32, %out: f32):
      %110 = arith.mulf %in, %in_33 : f32
      linalg.yield %110 : f32
    } -> tensor<2x32x8x8xf32>
    %expanded_17 = tensor.expand_shape %arg12 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf16> into tensor<32x1x1xf16>
    %45 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%44, %expanded_17 : tensor<2x32x8x8xf32>, tensor<32x1x1xf16>) outs(%21 : tensor<2x32x8x8xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.mulf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x32x8x8xf32>
    %expanded_18 = tensor.expand_shape %arg13 [[0, 1, 2]] output_shape [32, 1, 1] : tensor<32xf16> into tensor<32x1x1xf16>
    %46 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%45, %expanded_18 : tensor<2x32x8x8xf32>, tensor<32x1x1xf16>) outs(%21 : tensor<2x32x8x8xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x32x8x8xf32>
    %47 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46 : tensor<2x32x8x8xf32>) outs(%17 : tensor<2x32x8x8xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x32x8x8xf16>
    %48 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%47, %20 : tensor<2x32x8x8xf16>, tensor<2x32x8x8xf16>) outs(%17 : tensor<2x32x8x8xf16>) {
    ^bb0(%in: f16, %in_33: f16, %out: f16):
      %110 = arith.addf %in, %in_33 : f16
      linalg.yield %110 : f16
    } -> tensor<2x32x8x8xf16>
    %49 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%48 : tensor<2x32x8x8xf16>) outs(%17 : tensor<2x32x8x8xf16>) {
    ^bb0(%in: f16, %out: f16):
      %110 = arith.cmpf ugt, %in, %cst : f16
      %111 = arith.select %110, %in, %cst : f16
      linalg.yield %111 : f16
    } -> tensor<2x32x8x8xf16>
    %padded_19 = tensor.pad %49 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg33: index, %arg34: index, %arg35: index, %arg36: index):
      tensor.yield %cst : f16
    } : tensor<2x32x8x8xf16> to tensor<2x32x10x10xf16>
    %50 = tensor.empty() : tensor<2x64x4x4xf32>
    %51 = linalg.fill ins(%cst_0 : f32) outs(%50 : tensor<2x64x4x4xf32>) -> tensor<2x64x4x4xf32>
    %52 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%padded_19, %arg16 : tensor<2x32x10x10xf16>, tensor<64x32x3x3xf16>) outs(%51 : tensor<2x64x4x4xf32>) -> tensor<2x64x4x4xf32>
    %53 = tensor.empty() : tensor<2x64x4x4xf16>
    %54 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%52 : tensor<2x64x4x4xf32>) outs(%53 : tensor<2x64x4x4xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x64x4x4xf16>
    %55 = tensor.empty() : tensor<64xf32>
    %56 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg19 : tensor<64xf16>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<64xf32>
    %57 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg20 : tensor<64xf16>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<64xf32>
    %58 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%57 : tensor<64xf32>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.truncf %cst_3 : f64 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<64xf32>
    %59 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%58 : tensor<64xf32>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = math.sqrt %in : f32
      linalg.yield %110 : f32
    } -> tensor<64xf32>
    %60 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%59 : tensor<64xf32>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.cmpf one, %in, %cst_0 : f32
      cf.assert %110, "unimplemented: tensor with zero element"
      %111 = arith.divf %cst_1, %in : f32
      linalg.yield %111 : f32
    } -> tensor<64xf32>
    %expanded_20 = tensor.expand_shape %56 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf32> into tensor<64x1x1xf32>
    %expanded_21 = tensor.expand_shape %60 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf32> into tensor<64x1x1xf32>
    %61 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%54, %expanded_20 : tensor<2x64x4x4xf16>, tensor<64x1x1xf32>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f16, %in_33: f32, %out: f32):
      %110 = arith.extf %in : f16 to f32
      %111 = arith.subf %110, %in_33 : f32
      linalg.yield %111 : f32
    } -> tensor<2x64x4x4xf32>
    %62 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%61, %expanded_21 : tensor<2x64x4x4xf32>, tensor<64x1x1xf32>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f32, %in_33: f32, %out: f32):
      %110 = arith.mulf %in, %in_33 : f32
      linalg.yield %110 : f32
    } -> tensor<2x64x4x4xf32>
    %expanded_22 = tensor.expand_shape %arg17 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf16> into tensor<64x1x1xf16>
    %63 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%62, %expanded_22 : tensor<2x64x4x4xf32>, tensor<64x1x1xf16>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.mulf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x64x4x4xf32>
    %expanded_23 = tensor.expand_shape %arg18 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf16> into tensor<64x1x1xf16>
    %64 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%63, %expanded_23 : tensor<2x64x4x4xf32>, tensor<64x1x1xf16>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x64x4x4xf32>
    %65 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%64 : tensor<2x64x4x4xf32>) outs(%53 : tensor<2x64x4x4xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x64x4x4xf16>
    %66 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%65 : tensor<2x64x4x4xf16>) outs(%53 : tensor<2x64x4x4xf16>) {
    ^bb0(%in: f16, %out: f16):
      %110 = arith.cmpf ugt, %in, %cst : f16
      %111 = arith.select %110, %in, %cst : f16
      linalg.yield %111 : f16
    } -> tensor<2x64x4x4xf16>
    %padded_24 = tensor.pad %66 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg33: index, %arg34: index, %arg35: index, %arg36: index):
      tensor.yield %cst : f16
    } : tensor<2x64x4x4xf16> to tensor<2x64x6x6xf16>
    %67 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded_24, %arg21 : tensor<2x64x6x6xf16>, tensor<64x64x3x3xf16>) outs(%51 : tensor<2x64x4x4xf32>) -> tensor<2x64x4x4xf32>
    %68 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%67 : tensor<2x64x4x4xf32>) outs(%53 : tensor<2x64x4x4xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x64x4x4xf16>
    %69 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg24 : tensor<64xf16>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<64xf32>
    %70 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg25 : tensor<64xf16>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<64xf32>
    %71 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%70 : tensor<64xf32>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.truncf %cst_3 : f64 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<64xf32>
    %72 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%71 : tensor<64xf32>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = math.sqrt %in : f32
      linalg.yield %110 : f32
    } -> tensor<64xf32>
    %73 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%72 : tensor<64xf32>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.cmpf one, %in, %cst_0 : f32
      cf.assert %110, "unimplemented: tensor with zero element"
      %111 = arith.divf %cst_1, %in : f32
      linalg.yield %111 : f32
    } -> tensor<64xf32>
    %expanded_25 = tensor.expand_shape %69 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf32> into tensor<64x1x1xf32>
    %expanded_26 = tensor.expand_shape %73 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf32> into tensor<64x1x1xf32>
    %74 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%68, %expanded_25 : tensor<2x64x4x4xf16>, tensor<64x1x1xf32>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f16, %in_33: f32, %out: f32):
      %110 = arith.extf %in : f16 to f32
      %111 = arith.subf %110, %in_33 : f32
      linalg.yield %111 : f32
    } -> tensor<2x64x4x4xf32>
    %75 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%74, %expanded_26 : tensor<2x64x4x4xf32>, tensor<64x1x1xf32>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f32, %in_33: f32, %out: f32):
      %110 = arith.mulf %in, %in_33 : f32
      linalg.yield %110 : f32
    } -> tensor<2x64x4x4xf32>
    %expanded_27 = tensor.expand_shape %arg22 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf16> into tensor<64x1x1xf16>
    %76 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%75, %expanded_27 : tensor<2x64x4x4xf32>, tensor<64x1x1xf16>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.mulf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x64x4x4xf32>
    %expanded_28 = tensor.expand_shape %arg23 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf16> into tensor<64x1x1xf16>
    %77 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%76, %expanded_28 : tensor<2x64x4x4xf32>, tensor<64x1x1xf16>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x64x4x4xf32>
    %78 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%77 : tensor<2x64x4x4xf32>) outs(%53 : tensor<2x64x4x4xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x64x4x4xf16>
    %79 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%49, %arg26 : tensor<2x32x8x8xf16>, tensor<64x32x1x1xf16>) outs(%51 : tensor<2x64x4x4xf32>) -> tensor<2x64x4x4xf32>
    %80 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%79 : tensor<2x64x4x4xf32>) outs(%53 : tensor<2x64x4x4xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x64x4x4xf16>
    %81 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg29 : tensor<64xf16>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<64xf32>
    %82 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg30 : tensor<64xf16>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<64xf32>
    %83 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%82 : tensor<64xf32>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.truncf %cst_3 : f64 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<64xf32>
    %84 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%83 : tensor<64xf32>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = math.sqrt %in : f32
      linalg.yield %110 : f32
    } -> tensor<64xf32>
    %85 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%84 : tensor<64xf32>) outs(%55 : tensor<64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %110 = arith.cmpf one, %in, %cst_0 : f32
      cf.assert %110, "unimplemented: tensor with zero element"
      %111 = arith.divf %cst_1, %in : f32
      linalg.yield %111 : f32
    } -> tensor<64xf32>
    %expanded_29 = tensor.expand_shape %81 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf32> into tensor<64x1x1xf32>
    %expanded_30 = tensor.expand_shape %85 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf32> into tensor<64x1x1xf32>
    %86 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%80, %expanded_29 : tensor<2x64x4x4xf16>, tensor<64x1x1xf32>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f16, %in_33: f32, %out: f32):
      %110 = arith.extf %in : f16 to f32
      %111 = arith.subf %110, %in_33 : f32
      linalg.yield %111 : f32
    } -> tensor<2x64x4x4xf32>
    %87 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%86, %expanded_30 : tensor<2x64x4x4xf32>, tensor<64x1x1xf32>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f32, %in_33: f32, %out: f32):
      %110 = arith.mulf %in, %in_33 : f32
      linalg.yield %110 : f32
    } -> tensor<2x64x4x4xf32>
    %expanded_31 = tensor.expand_shape %arg27 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf16> into tensor<64x1x1xf16>
    %88 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%87, %expanded_31 : tensor<2x64x4x4xf32>, tensor<64x1x1xf16>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.mulf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x64x4x4xf32>
    %expanded_32 = tensor.expand_shape %arg28 [[0, 1, 2]] output_shape [64, 1, 1] : tensor<64xf16> into tensor<64x1x1xf16>
    %89 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%88, %expanded_32 : tensor<2x64x4x4xf32>, tensor<64x1x1xf16>) outs(%50 : tensor<2x64x4x4xf32>) {
    ^bb0(%in: f32, %in_33: f16, %out: f32):
      %110 = arith.extf %in_33 : f16 to f32
      %111 = arith.addf %in, %110 : f32
      linalg.yield %111 : f32
    } -> tensor<2x64x4x4xf32>
    %90 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%89 : tensor<2x64x4x4xf32>) outs(%53 : tensor<2x64x4x4xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x64x4x4xf16>
    %91 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%78, %90 : tensor<2x64x4x4xf16>, tensor<2x64x4x4xf16>) outs(%53 : tensor<2x64x4x4xf16>) {
    ^bb0(%in: f16, %in_33: f16, %out: f16):
      %110 = arith.addf %in, %in_33 : f16
      linalg.yield %110 : f16
    } -> tensor<2x64x4x4xf16>
    %92 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%91 : tensor<2x64x4x4xf16>) outs(%53 : tensor<2x64x4x4xf16>) {
    ^bb0(%in: f16, %out: f16):
      %110 = arith.cmpf ugt, %in, %cst : f16
      %111 = arith.select %110, %in, %cst : f16
      linalg.yield %111 : f16
    } -> tensor<2x64x4x4xf16>
    %93 = tensor.empty() : tensor<2x64x1x1xf16>
    %94 = linalg.fill ins(%cst : f16) outs(%93 : tensor<2x64x1x1xf16>) -> tensor<2x64x1x1xf16>
    %95 = linalg.generic {indexing_maps = [#map, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%92 : tensor<2x64x4x4xf16>) outs(%94 : tensor<2x64x1x1xf16>) {
    ^bb0(%in: f16, %out: f16):
      %110 = arith.addf %in, %out : f16
      linalg.yield %110 : f16
    } -> tensor<2x64x1x1xf16>
    %96 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%95 : tensor<2x64x1x1xf16>) outs(%93 : tensor<2x64x1x1xf16>) {
    ^bb0(%in: f16, %out: f16):
      %110 = arith.divf %in, %cst_4 : f16
      linalg.yield %110 : f16
    } -> tensor<2x64x1x1xf16>
    %collapsed = tensor.collapse_shape %96 [[0], [1, 2, 3]] : tensor<2x64x1x1xf16> into tensor<2x64xf16>
    %97 = tensor.empty() : tensor<64x40xf16>
    %transposed = linalg.transpose ins(%arg31 : tensor<40x64xf16>) outs(%97 : tensor<64x40xf16>) permutation = [1, 0] 
    %98 = tensor.empty() : tensor<40xf32>
    %99 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel"]} ins(%arg32 : tensor<40xf16>) outs(%98 : tensor<40xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<40xf32>
    %100 = tensor.empty() : tensor<2x64xf32>
    %101 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%collapsed : tensor<2x64xf16>) outs(%100 : tensor<2x64xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<2x64xf32>
    %102 = tensor.empty() : tensor<64x40xf32>
    %103 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%transposed : tensor<64x40xf16>) outs(%102 : tensor<64x40xf32>) {
    ^bb0(%in: f16, %out: f32):
      %110 = arith.extf %in : f16 to f32
      linalg.yield %110 : f32
    } -> tensor<64x40xf32>
    %104 = tensor.empty() : tensor<2x40xf32>
    %105 = linalg.fill ins(%cst_0 : f32) outs(%104 : tensor<2x40xf32>) -> tensor<2x40xf32>
    %106 = linalg.matmul ins(%101, %103 : tensor<2x64xf32>, tensor<64x40xf32>) outs(%105 : tensor<2x40xf32>) -> tensor<2x40xf32>
    %107 = linalg.generic {indexing_maps = [#map4, #map5, #map4], iterator_types = ["parallel", "parallel"]} ins(%106, %99 : tensor<2x40xf32>, tensor<40xf32>) outs(%104 : tensor<2x40xf32>) {
    ^bb0(%in: f32, %in_33: f32, %out: f32):
      %110 = arith.addf %in, %in_33 : f32
      linalg.yield %110 : f32
    } -> tensor<2x40xf32>
    %108 = tensor.empty() : tensor<2x40xf16>
    %109 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%107 : tensor<2x40xf32>) outs(%108 : tensor<2x40xf16>) {
    ^bb0(%in: f32, %out: f16):
      %110 = arith.truncf %in : f32 to f16
      linalg.yield %110 : f16
    } -> tensor<2x40xf16>
    return %109 : tensor<2x40xf16>
  }
}
