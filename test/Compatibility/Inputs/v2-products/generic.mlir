#map = affine_map<() -> (0)>
#map1 = affine_map<() -> (2)>
#map2 = affine_map<() -> (1, 1)>
"builtin.module"() ({
  "memref.global"() <{constant, initial_value = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>, sym_name = "numbers", sym_visibility = "private", type = memref<2x2xi32>}> : () -> ()
  "offload.kernel"() <{function_type = (memref<2x2xi32>, !offload.region<2x2xi32, #offload.linear>) -> (), sym_name = "square"}> ({
  ^bb0(%arg0: memref<2x2xi32>, %arg1: !offload.region<2x2xi32, #offload.linear>):
    %6 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    "offload.view"(%arg1) ({
    ^bb0(%arg2: memref<i32>, %arg3: index, %arg4: index):
      %7 = "affine.for"(%6) <{lowerBoundMap = #map, operandSegmentSizes = array<i32: 0, 0, 1>, step = 1 : index, upperBoundMap = #map1}> ({
      ^bb0(%arg5: index, %arg6: i32):
        %8 = "memref.load"(%arg0, %arg3, %arg5) : (memref<2x2xi32>, index, index) -> i32
        %9 = "memref.load"(%arg0, %arg5, %arg4) : (memref<2x2xi32>, index, index) -> i32
        %10 = "arith.muli"(%8, %9) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
        %11 = "arith.addi"(%arg6, %10) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
        "affine.yield"(%11) : (i32) -> ()
      }) : (i32) -> i32
      "memref.store"(%7, %arg2) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<2x2xi32, #offload.linear>) -> ()
    "offload.return"() : () -> ()
  }) {offload.schedule = #offload.schedule<{any = [#offload.product<unit = lanes, rows = 8, columns = 32, warps = 1, stages = 2, splits = 2>], sm_80 = [#offload.product<unit = mma, rows = 16, columns = 16, warps = 1, stages = 2>], sm_90a = [#offload.product<unit = wgmma, rows = 64, columns = 64, warps = 4, stages = 3>]}>} : () -> ()
  "func.func"() <{function_type = () -> (), sym_name = "main"}> ({
    %0 = "memref.get_global"() <{name = @numbers}> : () -> memref<2x2xi32>
    %1 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<2x2xi32>
    "offload.launch"(%0, %1) <{kernel = @square, operandSegmentSizes = array<i32: 2, 0, 0, 0, 0, 0>}> : (memref<2x2xi32>, memref<2x2xi32>) -> ()
    %2 = "affine.load"(%1) <{map = #map2}> : (memref<2x2xi32>) -> i32
    %3 = "arith.index_cast"(%2) : (i32) -> index
    %4 = "arith.constant"() <{value = 22 : index}> : () -> index
    %5 = "arith.cmpi"(%3, %4) <{predicate = 0 : i64}> : (index, index) -> i1
    "offload.require"(%5, %3, %4) <{message = "found {}, not {}"}> : (i1, index, index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

