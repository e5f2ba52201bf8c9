#map = affine_map<() -> (0)>
#map1 = affine_map<() -> (3)>
#map2 = affine_map<(d0) -> (d0)>
#map3 = affine_map<()[s0] -> (s0)>
#map4 = affine_map<() -> (1)>
"builtin.module"() ({
  "func.func"() <{function_type = (i32, i32) -> i32, sym_name = "later", sym_visibility = "private"}> ({
  ^bb0(%arg23: i32, %arg24: i32):
    %51 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %52 = "arith.cmpi"(%arg24, %51) <{predicate = 0 : i64}> : (i32, i32) -> i1
    %53 = "arith.select"(%52, %arg23, %arg24) : (i1, i32, i32) -> i32
    "func.return"(%53) : (i32) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i32, i32) -> i32, sym_name = "larger", sym_visibility = "private"}> ({
  ^bb0(%arg21: i32, %arg22: i32):
    %50 = "arith.maxsi"(%arg21, %arg22) : (i32, i32) -> i32
    "func.return"(%50) : (i32) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i32, i32) -> i1, sym_name = "is_greater", sym_visibility = "private"}> ({
  ^bb0(%arg19: i32, %arg20: i32):
    %49 = "arith.cmpi"(%arg19, %arg20) <{predicate = 4 : i64}> : (i32, i32) -> i1
    "func.return"(%49) : (i1) -> ()
  }) : () -> ()
  "offload.kernel"() <{function_type = (memref<2x3xi32>, !offload.region<2xi32, #offload.linear>) -> (), sym_name = "rows"}> ({
  ^bb0(%arg13: memref<2x3xi32>, %arg14: !offload.region<2xi32, #offload.linear>):
    %45 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    "offload.view"(%arg14) ({
    ^bb0(%arg15: memref<i32>, %arg16: index):
      %46 = "affine.for"(%45) <{lowerBoundMap = #map, operandSegmentSizes = array<i32: 0, 0, 1>, step = 1 : index, upperBoundMap = #map1}> ({
      ^bb0(%arg17: index, %arg18: i32):
        %47 = "memref.load"(%arg13, %arg16, %arg17) : (memref<2x3xi32>, index, index) -> i32
        %48 = "arith.addi"(%arg18, %47) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
        "affine.yield"(%48) : (i32) -> ()
      }) : (i32) -> i32
      "memref.store"(%46, %arg15) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<2xi32, #offload.linear>) -> ()
    "offload.return"() : () -> ()
  }) {offload.schedule = #offload.schedule<{any = [#offload.team<layout = rows, items = 2, width = 4, threads = 64, lanes = 8, blocks = 3>], gpu = [#offload.team<layout = columns>]}>} : () -> ()
  "offload.kernel"() <{function_type = (memref<6xi32>, !offload.region<6xi32, #offload.atomic>) -> (), sym_name = "tally"}> ({
  ^bb0(%arg9: memref<6xi32>, %arg10: !offload.region<6xi32, #offload.atomic>):
    %41 = "arith.constant"() <{value = 1 : i32}> : () -> i32
    "offload.view"(%arg10) ({
    ^bb0(%arg11: memref<6xi32>, %arg12: index):
      %42 = "memref.load"(%arg9, %arg12) : (memref<6xi32>, index) -> i32
      %43 = "arith.index_cast"(%42) : (i32) -> index
      %44 = "memref.atomic_rmw"(%41, %arg11, %43) <{kind = 1 : i64}> : (i32, memref<6xi32>, index) -> i32
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<6xi32, #offload.atomic>) -> ()
    "offload.return"() : () -> ()
  }) {offload.schedule = #offload.schedule<{any = [#offload.privatize<1>]}>} : () -> ()
  "offload.kernel"() <{block = array<i64: 6>, function_type = (memref<6xi32>, !offload.region<i32, #offload.combine<@later, identity = 0 : i32>>, !offload.region<i32, #offload.combine<@larger, identity = 0 : i32, commutative>>) -> (), sym_name = "fold"}> ({
  ^bb0(%arg4: memref<6xi32>, %arg5: !offload.region<i32, #offload.combine<@later, identity = 0 : i32>>, %arg6: !offload.region<i32, #offload.combine<@larger, identity = 0 : i32, commutative>>):
    %37 = "gpu.global_id"() <{dimension = #gpu<dim x>}> : () -> index
    %38 = "memref.load"(%arg4, %37) : (memref<6xi32>, index) -> i32
    %39 = "arith.trunci"(%38) <{overflowFlags = #arith.overflow<none>}> : (i32) -> i1
    %40 = "offload.ballot"(%39) : (i1) -> i32
    "offload.view"(%arg5) ({
    ^bb0(%arg8: memref<i32>):
      "memref.store"(%38, %arg8) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<i32, #offload.combine<@later, identity = 0 : i32>>) -> ()
    "offload.view"(%arg6) ({
    ^bb0(%arg7: memref<i32>):
      "memref.store"(%40, %arg7) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<i32, #offload.combine<@larger, identity = 0 : i32, commutative>>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "memref.global"() <{constant, initial_value = dense<[5, 0, 3, 4, 0, 1]> : tensor<6xi32>, sym_name = "numbers", sym_visibility = "private", type = memref<6xi32>}> : () -> ()
  "memref.global"() <{constant, initial_value = dense<[[3, 1, 2], [-1, 7, 4]]> : tensor<2x3xi32>, sym_name = "matrix", sym_visibility = "private", type = memref<2x3xi32>}> : () -> ()
  "memref.global"() <{constant, initial_value = dense<[0, 2, 6]> : tensor<3xindex>, sym_name = "segments", sym_visibility = "private", type = memref<3xindex>}> : () -> ()
  "func.func"() <{function_type = (memref<?xi32>, index) -> (), sym_name = "expect", sym_visibility = "private"}> ({
  ^bb0(%arg0: memref<?xi32>, %arg1: index):
    %28 = "arith.constant"() <{value = 0 : index}> : () -> index
    %29 = "arith.constant"() <{value = 16 : index}> : () -> index
    %30 = "memref.dim"(%arg0, %28) : (memref<?xi32>, index) -> index
    %31 = "affine.for"(%30, %28) <{lowerBoundMap = #map, operandSegmentSizes = array<i32: 0, 1, 1>, step = 1 : index, upperBoundMap = #map3}> ({
    ^bb0(%arg2: index, %arg3: index):
      %33 = "affine.load"(%arg0, %arg2) <{map = #map2}> : (memref<?xi32>, index) -> i32
      %34 = "arith.index_cast"(%33) : (i32) -> index
      %35 = "arith.muli"(%arg3, %29) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
      %36 = "arith.addi"(%35, %34) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
      "affine.yield"(%36) : (index) -> ()
    }) : (index, index) -> index
    %32 = "arith.cmpi"(%31, %arg1) <{predicate = 0 : i64}> : (index, index) -> i1
    "offload.require"(%32, %31, %arg1) <{message = "found {}, not {}"}> : (i1, index, index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = () -> i32, sym_name = "main"}> ({
    %0 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %1 = "arith.constant"() <{value = 6 : index}> : () -> index
    %2 = "memref.get_global"() <{name = @numbers}> : () -> memref<6xi32>
    %3 = "memref.get_global"() <{name = @matrix}> : () -> memref<2x3xi32>
    %4 = "memref.get_global"() <{name = @segments}> : () -> memref<3xindex>
    %5 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<6xi32>
    %6 = "memref.cast"(%5) : (memref<6xi32>) -> memref<?xi32>
    %7 = "memref.reinterpret_cast"(%5) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 2, 3>, static_strides = array<i64: 3, 1>}> : (memref<6xi32>) -> memref<2x3xi32>
    %8 = "memref.reinterpret_cast"(%5) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 2>, static_strides = array<i64: 1>}> : (memref<6xi32>) -> memref<2xi32>
    %9 = "memref.cast"(%8) : (memref<2xi32>) -> memref<?xi32>
    %10 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<6xindex>
    %11 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<index>
    "offload.launch"(%3, %8) <{kernel = @rows, operandSegmentSizes = array<i32: 2, 0, 0, 0, 0, 0>}> : (memref<2x3xi32>, memref<2xi32>) -> ()
    %12 = "arith.constant"() <{value = 106 : index}> : () -> index
    "func.call"(%9, %12) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    "offload.bincount"(%2, %5) <{is_unsigned, operandSegmentSizes = array<i32: 1, 0, 1, 0>}> : (memref<6xi32>, memref<6xi32>) -> ()
    "offload.launch"(%2, %5, %1) <{kernel = @tally, operandSegmentSizes = array<i32: 2, 1, 0, 0, 0, 0>}> : (memref<6xi32>, memref<6xi32>, index) -> ()
    %13 = "arith.constant"() <{value = 4325922 : index}> : () -> index
    "func.call"(%6, %13) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    %14 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    %15 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    "memref.store"(%0, %14) : (i32, memref<i32>) -> ()
    "memref.store"(%0, %15) : (i32, memref<i32>) -> ()
    "offload.launch"(%2, %14, %15, %1) <{kernel = @fold, operandSegmentSizes = array<i32: 3, 1, 0, 0, 0, 0>}> : (memref<6xi32>, memref<i32>, memref<i32>, index) -> ()
    %16 = "memref.load"(%14) : (memref<i32>) -> i32
    %17 = "memref.load"(%15) : (memref<i32>) -> i32
    "affine.store"(%16, %5) <{map = #map}> : (i32, memref<6xi32>) -> ()
    "affine.store"(%17, %5) <{map = #map4}> : (i32, memref<6xi32>) -> ()
    %18 = "arith.constant"() <{value = 53 : index}> : () -> index
    "func.call"(%9, %18) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    "offload.scan"(%2, %5, %4) <{combiners = [#offload.reduce<addi>], exclusive, operandSegmentSizes = array<i32: 1, 1, 1, 0>}> : (memref<6xi32>, memref<6xi32>, memref<3xindex>) -> ()
    %19 = "arith.constant"() <{value = 328567 : index}> : () -> index
    "func.call"(%6, %19) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    "offload.scan"(%3, %7) <{axis = 1 : i64, combiners = [#offload.combine<@larger, identity = 0 : i32>], is_unsigned, operandSegmentSizes = array<i32: 1, 1, 0, 0>}> : (memref<2x3xi32>, memref<2x3xi32>) -> ()
    %20 = "arith.constant"() <{value = 51 : index}> : () -> index
    "func.call"(%9, %20) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    "offload.sort"(%3, %7) <{axis = 1 : i64, is_unsigned, operandSegmentSizes = array<i32: 1, 1, 0, 0, 0>}> : (memref<2x3xi32>, memref<2x3xi32>) -> ()
    %21 = "arith.constant"() <{value = 1193071 : index}> : () -> index
    "func.call"(%6, %21) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    "offload.sort"(%2, %5, %4) <{comparator = @is_greater, operandSegmentSizes = array<i32: 1, 1, 0, 1, 0>}> : (memref<6xi32>, memref<6xi32>, memref<3xindex>) -> ()
    %22 = "arith.constant"() <{value = 5260048 : index}> : () -> index
    "func.call"(%6, %22) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    "offload.sort"(%2, %5, %10) <{descending, operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}> : (memref<6xi32>, memref<6xi32>, memref<6xindex>) -> ()
    %23 = "arith.constant"() <{value = 5517568 : index}> : () -> index
    "func.call"(%6, %23) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    "offload.compact"(%2, %11, %2, %5) <{operandSegmentSizes = array<i32: 1, 1, 1, 1, 0, 0>}> : (memref<6xi32>, memref<index>, memref<6xi32>, memref<6xi32>) -> ()
    %24 = "arith.constant"() <{value = 83 : index}> : () -> index
    "func.call"(%9, %24) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    %25 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<6xi32>
    "offload.sort"(%2, %25) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0>}> : (memref<6xi32>, memref<6xi32>) -> ()
    "offload.search_sorted"(%25, %2, %5) <{right}> : (memref<6xi32>, memref<6xi32>, memref<6xi32>) -> ()
    %26 = "arith.constant"() <{value = 6440227 : index}> : () -> index
    "func.call"(%6, %26) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    "offload.search_sorted"(%25, %2, %5) <{is_unsigned}> : (memref<6xi32>, memref<6xi32>, memref<6xi32>) -> ()
    %27 = "arith.constant"() <{value = 5256194 : index}> : () -> index
    "func.call"(%6, %27) <{callee = @expect}> : (memref<?xi32>, index) -> ()
    "func.return"(%0) : (i32) -> ()
  }) : () -> ()
}) : () -> ()

