#map = affine_map<() -> (0)>
#map1 = affine_map<() -> (9)>
#map2 = affine_map<() -> (8, 8)>
"builtin.module"() ({
  "offload.kernel"() <{function_type = (memref<9x9xi32>, !offload.region<9x9xi32, #offload.linear>) -> (), sym_name = "square"}> ({
  ^bb0(%arg6: memref<9x9xi32>, %arg7: !offload.region<9x9xi32, #offload.linear>):
    "offload.view"(%arg7) ({
    ^bb0(%arg8: memref<i32>, %arg9: index, %arg10: index):
      "affine.for"() <{lowerBoundMap = #map, operandSegmentSizes = array<i32: 0, 0, 0>, step = 1 : index, upperBoundMap = #map1}> ({
      ^bb0(%arg11: index):
        %16 = "memref.load"(%arg6, %arg9, %arg11) : (memref<9x9xi32>, index, index) -> i32
        %17 = "memref.load"(%arg6, %arg11, %arg10) : (memref<9x9xi32>, index, index) -> i32
        %18 = "memref.load"(%arg8) : (memref<i32>) -> i32
        %19 = "arith.muli"(%16, %17) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
        %20 = "arith.addi"(%18, %19) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
        "memref.store"(%20, %arg8) : (i32, memref<i32>) -> ()
        "affine.yield"() : () -> ()
      }) : () -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<9x9xi32, #offload.linear>) -> ()
    "offload.return"() : () -> ()
  }) {offload.schedule = #offload.schedule<{any = [#offload.promote, #offload.load_early, #offload.coarsen<axis = y, items = 3, apart = 2>, #offload.vectorize<0, 1>, #offload.narrow, #offload.distribute<block = [8, 2], max_blocks = 5>, #offload.stage<input = 0, bytes = 512>, #offload.zigzag], gpu = [#offload.promote, #offload.block_tile<rows = 4, columns = 2>, #offload.occupancy<3>, #offload.early_start]}>} : () -> ()
  "offload.kernel"() <{function_type = (index, !offload.region<i32, #offload.reduce<addi>>) -> (), sym_name = "count"}> ({
  ^bb0(%arg3: index, %arg4: !offload.region<i32, #offload.reduce<addi>>):
    %14 = "offload.cover"(%arg3) <{subject = "'n'"}> : (index) -> i1
    %15 = "arith.extui"(%14) : (i1) -> i32
    "offload.view"(%arg4) ({
    ^bb0(%arg5: memref<i32>):
      "memref.store"(%15, %arg5) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<i32, #offload.reduce<addi>>) -> ()
    "offload.return"() : () -> ()
  }) {offload.schedule = #offload.schedule<{cpu = [#offload.distribute<threads = 64, spread = 4>]}>} : () -> ()
  "offload.kernel"() <{block = array<i64: 32>, function_type = (index, !offload.region<i32, #offload.reduce<addi>>) -> (), sym_name = "count_blocks"}> ({
  ^bb0(%arg0: index, %arg1: !offload.region<i32, #offload.reduce<addi>>):
    %12 = "offload.cover"(%arg0) <{subject = "'n'", whole_blocks}> : (index) -> i1
    %13 = "arith.constant"() <{value = 1 : i32}> : () -> i32
    "offload.view"(%arg1) ({
    ^bb0(%arg2: memref<i32>):
      "memref.store"(%13, %arg2) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<i32, #offload.reduce<addi>>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "memref.global"() <{constant, initial_value = dense<2> : tensor<9x9xi32>, sym_name = "twos", sym_visibility = "private", type = memref<9x9xi32>}> : () -> ()
  "memref.global"() <{initial_value = dense<1> : tensor<9x9xi32>, sym_name = "ones", sym_visibility = "private", type = memref<9x9xi32>}> : () -> ()
  "memref.global"() <{initial_value = dense<0> : tensor<i32>, sym_name = "total", sym_visibility = "private", type = memref<i32>}> : () -> ()
  "func.func"() <{function_type = () -> i32, sym_name = "main"}> ({
    %0 = "memref.get_global"() <{name = @twos}> : () -> memref<9x9xi32>
    %1 = "memref.get_global"() <{name = @ones}> : () -> memref<9x9xi32>
    %2 = "memref.get_global"() <{name = @total}> : () -> memref<i32>
    %3 = "arith.constant"() <{value = 100 : index}> : () -> index
    "offload.launch"(%0, %1) <{kernel = @square, operandSegmentSizes = array<i32: 2, 0, 0, 0, 0, 0>}> : (memref<9x9xi32>, memref<9x9xi32>) -> ()
    "offload.launch"(%3, %2) <{kernel = @count, operandSegmentSizes = array<i32: 2, 0, 0, 0, 0, 0>}> : (index, memref<i32>) -> ()
    "offload.launch"(%3, %2) <{kernel = @count_blocks, operandSegmentSizes = array<i32: 2, 0, 0, 0, 0, 0>}> : (index, memref<i32>) -> ()
    %4 = "affine.load"(%1) <{map = #map2}> : (memref<9x9xi32>) -> i32
    %5 = "memref.load"(%2) : (memref<i32>) -> i32
    %6 = "arith.addi"(%4, %5) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    %7 = "arith.index_cast"(%6) : (i32) -> index
    %8 = "arith.constant"() <{value = 265 : index}> : () -> index
    %9 = "arith.cmpi"(%7, %8) <{predicate = 0 : i64}> : (index, index) -> i1
    "offload.require"(%9, %7, %8) <{message = "found {}, not {}"}> : (i1, index, index) -> ()
    %10 = "offload.has_failed"() : () -> i1
    %11 = "arith.extui"(%10) : (i1) -> i32
    "func.return"(%11) : (i32) -> ()
  }) : () -> ()
}) : () -> ()

