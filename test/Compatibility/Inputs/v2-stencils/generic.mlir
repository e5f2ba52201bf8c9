#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<() -> (0)>
#map2 = affine_map<() -> (6)>
"builtin.module"() ({
  "memref.global"() <{constant, initial_value = dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>, sym_name = "numbers", sym_visibility = "private", type = memref<6xi32>}> : () -> ()
  "offload.kernel"() <{function_type = (memref<6xi32>, !offload.region<6xi32, #offload.linear>) -> (), sym_name = "rotate"}> ({
  ^bb0(%arg2: memref<6xi32>, %arg3: !offload.region<6xi32, #offload.linear>):
    "offload.view"(%arg3) ({
    ^bb0(%arg4: memref<i32>, %arg5: index):
      %11 = "offload.neighbor"(%arg2, %arg5) <{boundary = 1 : i32, operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: -1>}> : (memref<6xi32>, index) -> i32
      "memref.store"(%11, %arg4) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<6xi32, #offload.linear>) -> ()
    "offload.return"() : () -> ()
  }) {offload.schedule = #offload.schedule<{cpu = [#offload.interior<run = 4>], gpu = [#offload.interior<>]}>} : () -> ()
  "func.func"() <{function_type = () -> (), sym_name = "main"}> ({
    %0 = "memref.get_global"() <{name = @numbers}> : () -> memref<6xi32>
    %1 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<6xi32>
    "offload.launch"(%0, %1) <{kernel = @rotate, operandSegmentSizes = array<i32: 2, 0, 0, 0, 0, 0>}> : (memref<6xi32>, memref<6xi32>) -> ()
    %2 = "arith.constant"() <{value = 10 : index}> : () -> index
    %3 = "arith.constant"() <{value = 0 : index}> : () -> index
    %4 = "affine.for"(%3) <{lowerBoundMap = #map1, operandSegmentSizes = array<i32: 0, 0, 1>, step = 1 : index, upperBoundMap = #map2}> ({
    ^bb0(%arg0: index, %arg1: index):
      %7 = "affine.load"(%1, %arg0) <{map = #map}> : (memref<6xi32>, index) -> i32
      %8 = "arith.index_cast"(%7) : (i32) -> index
      %9 = "arith.muli"(%arg1, %2) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
      %10 = "arith.addi"(%9, %8) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
      "affine.yield"(%10) : (index) -> ()
    }) : (index) -> index
    %5 = "arith.constant"() <{value = 612345 : index}> : () -> index
    %6 = "arith.cmpi"(%4, %5) <{predicate = 0 : i64}> : (index, index) -> i1
    "offload.require"(%6, %4, %5) <{message = "found {}, not {}"}> : (i1, index, index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

