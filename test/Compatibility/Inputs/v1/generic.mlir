#map = affine_map<() -> (0)>
#map1 = affine_map<()[s0] -> (s0)>
#map2 = affine_map<(d0) -> (d0 - 1)>
#map3 = affine_map<(d0) -> (d0)>
#map4 = affine_map<() -> (1)>
#map5 = affine_map<() -> ()>
#map6 = affine_map<() -> (6)>
#map7 = affine_map<() -> (7)>
"builtin.module"() ({
  "offload.kernel"() <{function_type = (i32, memref<?xi32>, !offload.region<?xi32, #offload.linear>) -> (), sym_name = "add"}> ({
  ^bb0(%arg77: i32, %arg78: memref<?xi32>, %arg79: !offload.region<?xi32, #offload.linear>):
    "offload.view"(%arg79) ({
    ^bb0(%arg80: memref<i32>, %arg81: index):
      %70 = "memref.load"(%arg78, %arg81) : (memref<?xi32>, index) -> i32
      %71 = "arith.addi"(%arg77, %70) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
      "memref.store"(%71, %arg80) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xi32, #offload.linear>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{arg_attrs = [{frozen.note = 1 : i64}], function_type = (!offload.region<?xi32, strided<[?], offset: ?>, #offload.linear>) -> (), sym_name = "sizes", sym_visibility = "private"}> ({
  ^bb0(%arg74: !offload.region<?xi32, strided<[?], offset: ?>, #offload.linear>):
    %61 = "arith.constant"() <{value = 0 : index}> : () -> index
    %62 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %63 = "offload.dim"(%arg74) <{staticIndex = 0 : i64}> : (!offload.region<?xi32, strided<[?], offset: ?>, #offload.linear>) -> index
    %64 = "offload.dim"(%arg74, %61) : (!offload.region<?xi32, strided<[?], offset: ?>, #offload.linear>, index) -> index
    %65 = "arith.muli"(%63, %64) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %66 = "arith.index_cast"(%65) : (index) -> i32
    %67 = "offload.view"(%arg74) ({
    ^bb0(%arg76: memref<i32>):
      %69 = "memref.load"(%arg76) : (memref<i32>) -> i32
      "offload.yield"(%69) : (i32) -> ()
    }, {
      "offload.yield"(%62) : (i32) -> ()
    }) : (!offload.region<?xi32, strided<[?], offset: ?>, #offload.linear>) -> i32
    "offload.view"(%arg74) ({
    ^bb0(%arg75: memref<i32>):
      %68 = "arith.addi"(%67, %66) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
      "memref.store"(%68, %arg75) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xi32, strided<[?], offset: ?>, #offload.linear>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{function_type = (memref<?xi32>, index, !offload.region<?xi32, #offload.linear>, !offload.region<?xi32, #offload.linear>, !offload.region<?xi32, #offload.linear>) -> (), sym_name = "edges"}> ({
  ^bb0(%arg65: memref<?xi32>, %arg66: index, %arg67: !offload.region<?xi32, #offload.linear>, %arg68: !offload.region<?xi32, #offload.linear>, %arg69: !offload.region<?xi32, #offload.linear>):
    %57 = "arith.constant"() <{value = -1 : i32}> : () -> i32
    "offload.view"(%arg67, %arg68, %arg69) ({
    ^bb0(%arg70: memref<i32>, %arg71: index, %arg72: memref<i32>, %arg73: memref<i32>):
      %58 = "offload.neighbor"(%arg65, %arg71) <{boundary = 0 : i32, operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: -2>}> : (memref<?xi32>, index) -> i32
      %59 = "offload.neighbor"(%arg65, %arg71, %arg66) <{boundary = 1 : i32, operandSegmentSizes = array<i32: 1, 1, 1, 0>, static_offsets = array<i64: -9223372036854775808>}> : (memref<?xi32>, index, index) -> i32
      %60 = "offload.neighbor"(%arg65, %arg71, %57) <{boundary = 2 : i32, operandSegmentSizes = array<i32: 1, 1, 0, 1>, static_offsets = array<i64: 1>}> : (memref<?xi32>, index, i32) -> i32
      "memref.store"(%58, %arg70) : (i32, memref<i32>) -> ()
      "memref.store"(%59, %arg72) : (i32, memref<i32>) -> ()
      "memref.store"(%60, %arg73) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xi32, #offload.linear>, !offload.region<?xi32, #offload.linear>, !offload.region<?xi32, #offload.linear>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{block = array<i64: 4>, function_type = (memref<?xi32>, !offload.region<?xi32, #offload.stride<4>>) -> (), sym_name = "mirror"}> ({
  ^bb0(%arg61: memref<?xi32>, %arg62: !offload.region<?xi32, #offload.stride<4>>, %arg63: memref<4xi32, #gpu.address_space<workgroup>>):
    %51 = "arith.constant"() <{value = 3 : index}> : () -> index
    %52 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
    %53 = "gpu.global_id"() <{dimension = #gpu<dim x>}> : () -> index
    %54 = "offload.neighbor"(%arg61, %53) <{boundary = 0 : i32, operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: 0>}> : (memref<?xi32>, index) -> i32
    "memref.store"(%54, %arg63, %52) : (i32, memref<4xi32, #gpu.address_space<workgroup>>, index) -> ()
    "gpu.barrier"() : () -> ()
    "offload.view"(%arg62) ({
    ^bb0(%arg64: memref<i32>):
      %55 = "arith.subi"(%51, %52) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
      %56 = "memref.load"(%arg63, %55) : (memref<4xi32, #gpu.address_space<workgroup>>, index) -> i32
      "memref.store"(%56, %arg64) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xi32, #offload.stride<4>>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{block = array<i64: 4>, function_type = (!offload.region<?xi32, #offload.affine<(d0, d1) -> (d1 * 4 - d0 + 3)>>) -> (), sym_name = "number"}> ({
  ^bb0(%arg59: !offload.region<?xi32, #offload.affine<(d0, d1) -> (d1 * 4 - d0 + 3)>>):
    "offload.view"(%arg59) ({
    ^bb0(%arg60: memref<i32>):
      %49 = "gpu.global_id"() <{dimension = #gpu<dim x>}> : () -> index
      %50 = "arith.index_cast"(%49) : (index) -> i32
      "memref.store"(%50, %arg60) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xi32, #offload.affine<(d0, d1) -> (d1 * 4 - d0 + 3)>>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{function_type = (!offload.region<?xi32, #offload.tile<2, pitch = 3>>) -> (), sym_name = "origins"}> ({
  ^bb0(%arg55: !offload.region<?xi32, #offload.tile<2, pitch = 3>>):
    %46 = "arith.constant"() <{value = 0 : index}> : () -> index
    "offload.view"(%arg55) ({
    ^bb0(%arg56: memref<?xi32>, %arg57: index):
      %47 = "memref.dim"(%arg56, %46) : (memref<?xi32>, index) -> index
      %48 = "arith.index_cast"(%arg57) : (index) -> i32
      "affine.for"(%47) <{lowerBoundMap = #map, operandSegmentSizes = array<i32: 0, 1, 0>, step = 1 : index, upperBoundMap = #map1}> ({
      ^bb0(%arg58: index):
        "memref.store"(%48, %arg56, %arg58) : (i32, memref<?xi32>, index) -> ()
        "affine.yield"() : () -> ()
      }) : (index) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xi32, #offload.tile<2, pitch = 3>>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{function_type = (!offload.region<?x?xi32, #offload.tile<1x*>>) -> (), sym_name = "prefix_sums"}> ({
  ^bb0(%arg52: !offload.region<?x?xi32, #offload.tile<1x*>>):
    %41 = "arith.constant"() <{value = 0 : index}> : () -> index
    "offload.view"(%arg52) ({
    ^bb0(%arg53: memref<?xi32>):
      %42 = "memref.dim"(%arg53, %41) : (memref<?xi32>, index) -> index
      "affine.for"(%42) <{lowerBoundMap = #map4, operandSegmentSizes = array<i32: 0, 1, 0>, step = 1 : index, upperBoundMap = #map1}> ({
      ^bb0(%arg54: index):
        %43 = "affine.load"(%arg53, %arg54) <{map = #map2}> : (memref<?xi32>, index) -> i32
        %44 = "affine.load"(%arg53, %arg54) <{map = #map3}> : (memref<?xi32>, index) -> i32
        %45 = "arith.addi"(%43, %44) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
        "affine.store"(%45, %arg53, %arg54) <{map = #map3}> : (i32, memref<?xi32>, index) -> ()
        "affine.yield"() : () -> ()
      }) : (index) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?x?xi32, #offload.tile<1x*>>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{function_type = (!offload.region<?xi32, #offload.indexed<list = 1>>, memref<?xi32>) -> (), sym_name = "scatter"}> ({
  ^bb0(%arg47: !offload.region<?xi32, #offload.indexed<list = 1>>, %arg48: memref<?xi32>):
    "offload.view"(%arg47) ({
    ^bb0(%arg49: memref<i32>, %arg50: index, %arg51: index):
      %40 = "arith.index_cast"(%arg51) : (index) -> i32
      "memref.store"(%40, %arg49) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xi32, #offload.indexed<list = 1>>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{function_type = (memref<?xi32>, memref<?xi32>, !offload.region<?xi32, #offload.linear>) -> (), sym_name = "gather"}> ({
  ^bb0(%arg42: memref<?xi32>, %arg43: memref<?xi32>, %arg44: !offload.region<?xi32, #offload.linear>):
    "offload.view"(%arg44) ({
    ^bb0(%arg45: memref<i32>, %arg46: index):
      %37 = "memref.load"(%arg43, %arg46) : (memref<?xi32>, index) -> i32
      %38 = "arith.index_cast"(%37) : (i32) -> index
      %39 = "memref.load"(%arg42, %38) : (memref<?xi32>, index) -> i32
      "memref.store"(%39, %arg45) : (i32, memref<i32>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xi32, #offload.linear>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{function_type = (memref<?xi32>, !offload.region<i32, #offload.reduce<addi>>, !offload.region<i32, #offload.reduce<maxs>>, !offload.region<?xi32, #offload.atomic>) -> (), sym_name = "summarize"}> ({
  ^bb0(%arg34: memref<?xi32>, %arg35: !offload.region<i32, #offload.reduce<addi>>, %arg36: !offload.region<i32, #offload.reduce<maxs>>, %arg37: !offload.region<?xi32, #offload.atomic>):
    %33 = "arith.constant"() <{value = 3 : index}> : () -> index
    "offload.view"(%arg35, %arg36, %arg37) ({
    ^bb0(%arg38: memref<i32>, %arg39: index, %arg40: memref<i32>, %arg41: memref<?xi32>):
      %34 = "memref.load"(%arg34, %arg39) : (memref<?xi32>, index) -> i32
      "memref.store"(%34, %arg38) : (i32, memref<i32>) -> ()
      "memref.store"(%34, %arg40) : (i32, memref<i32>) -> ()
      %35 = "arith.remui"(%arg39, %33) : (index, index) -> index
      %36 = "memref.atomic_rmw"(%34, %arg41, %35) <{kind = 1 : i64}> : (i32, memref<?xi32>, index) -> i32
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<i32, #offload.reduce<addi>>, !offload.region<i32, #offload.reduce<maxs>>, !offload.region<?xi32, #offload.atomic>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{function_type = (!offload.region<?xi32, #offload.unsafe>) -> (), sym_name = "swap", unsafe}> ({
  ^bb0(%arg29: !offload.region<?xi32, #offload.unsafe>):
    %25 = "arith.constant"() <{value = 0 : index}> : () -> index
    %26 = "arith.constant"() <{value = 1 : index}> : () -> index
    %27 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
    %28 = "gpu.dynamic_shared_memory"() : () -> memref<?xi8, #gpu.address_space<workgroup>>
    %29 = "memref.view"(%28, %25) : (memref<?xi8, #gpu.address_space<workgroup>>, index) -> memref<4xi32, #gpu.address_space<workgroup>>
    "offload.view"(%arg29) ({
    ^bb0(%arg32: memref<?xi32>, %arg33: index):
      %32 = "memref.load"(%arg32, %arg33) : (memref<?xi32>, index) -> i32
      "memref.store"(%32, %29, %27) : (i32, memref<4xi32, #gpu.address_space<workgroup>>, index) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xi32, #offload.unsafe>) -> ()
    "gpu.barrier"() : () -> ()
    "offload.view"(%arg29) ({
    ^bb0(%arg30: memref<?xi32>, %arg31: index):
      %30 = "arith.xori"(%27, %26) : (index, index) -> index
      %31 = "memref.load"(%29, %30) : (memref<4xi32, #gpu.address_space<workgroup>>, index) -> i32
      "memref.store"(%31, %arg30, %arg31) : (i32, memref<?xi32>, index) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xi32, #offload.unsafe>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{function_type = () -> (), res_attrs = [], sym_name = "idle"}> ({
    "offload.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr) -> (), sym_name = "external", sym_visibility = "private"}> ({
  ^bb0(%arg25: !llvm.ptr, %arg26: i32, %arg27: !llvm.ptr, %arg28: !llvm.ptr):
    %23 = "llvm.load"(%arg27) <{ordering = 0 : i64}> : (!llvm.ptr) -> i32
    %24 = "arith.muli"(%arg26, %23) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    "llvm.store"(%24, %arg28) <{ordering = 0 : i64}> : (i32, !llvm.ptr) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?xi32>) -> (), sym_name = "show", sym_visibility = "private"}> ({
  }) {llvm.emit_c_interface} : () -> ()
  "func.func"() <{function_type = (memref<?xi32>, memref<?xi32>, memref<?xi32>, memref<?xi32>) -> (), sym_name = "strategies"}> ({
  ^bb0(%arg21: memref<?xi32>, %arg22: memref<?xi32>, %arg23: memref<?xi32>, %arg24: memref<?xi32>):
    %18 = "arith.constant"() <{value = 2 : index}> : () -> index
    %19 = "arith.constant"() <{value = 3 : index}> : () -> index
    %20 = "arith.constant"() <{value = 4 : index}> : () -> index
    %21 = "arith.constant"() <{value = 16 : index}> : () -> index
    "offload.launch"(%arg21, %19, %arg22, %arg23, %arg24) <{kernel = @edges, operandSegmentSizes = array<i32: 5, 0, 0, 0, 0, 0>}> : (memref<?xi32>, index, memref<?xi32>, memref<?xi32>, memref<?xi32>) -> ()
    "func.call"(%arg22) <{callee = @show}> : (memref<?xi32>) -> ()
    "func.call"(%arg23) <{callee = @show}> : (memref<?xi32>) -> ()
    "func.call"(%arg24) <{callee = @show}> : (memref<?xi32>) -> ()
    "offload.launch"(%arg21, %arg22) <{kernel = @mirror, operandSegmentSizes = array<i32: 2, 0, 0, 0, 0, 0>}> : (memref<?xi32>, memref<?xi32>) -> ()
    "offload.launch"(%arg23) <{kernel = @number, operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0>}> : (memref<?xi32>) -> ()
    "offload.launch"(%arg24) <{kernel = @origins, operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0>}> : (memref<?xi32>) -> ()
    "func.call"(%arg22) <{callee = @show}> : (memref<?xi32>) -> ()
    "func.call"(%arg23) <{callee = @show}> : (memref<?xi32>) -> ()
    "func.call"(%arg24) <{callee = @show}> : (memref<?xi32>) -> ()
    "offload.launch"(%arg22, %arg23) <{kernel = @scatter, operandSegmentSizes = array<i32: 2, 0, 0, 0, 0, 0>}> : (memref<?xi32>, memref<?xi32>) -> ()
    %22 = "memref.expand_shape"(%arg23, %18) <{reassociation = [[0, 1]], static_output_shape = array<i64: -9223372036854775808, 4>}> : (memref<?xi32>, index) -> memref<?x4xi32>
    "offload.launch"(%22) <{kernel = @prefix_sums, operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0>}> : (memref<?x4xi32>) -> ()
    "offload.launch"(%arg24, %18, %20, %21) <{kernel = @swap, operandSegmentSizes = array<i32: 1, 0, 1, 1, 1, 0>}> : (memref<?xi32>, index, index, index) -> ()
    "func.call"(%arg22) <{callee = @show}> : (memref<?xi32>) -> ()
    "func.call"(%arg23) <{callee = @show}> : (memref<?xi32>) -> ()
    "func.call"(%arg24) <{callee = @show}> : (memref<?xi32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?xi32>, memref<?xi32>, memref<?xi32>, memref<?xi32>) -> (), sym_name = "reductions"}> ({
  ^bb0(%arg17: memref<?xi32>, %arg18: memref<?xi32>, %arg19: memref<?xi32>, %arg20: memref<?xi32>):
    %12 = "arith.constant"() <{value = 8 : index}> : () -> index
    %13 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %14 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    %15 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    "affine.store"(%13, %14) <{map = #map5}> : (i32, memref<i32>) -> ()
    "affine.store"(%13, %15) <{map = #map5}> : (i32, memref<i32>) -> ()
    "offload.launch"(%arg17, %14, %15, %arg18, %12) <{kernel = @summarize, operandSegmentSizes = array<i32: 4, 1, 0, 0, 0, 0>}> : (memref<?xi32>, memref<i32>, memref<i32>, memref<?xi32>, index) -> ()
    %16 = "affine.load"(%14) <{map = #map5}> : (memref<i32>) -> i32
    %17 = "affine.load"(%15) <{map = #map5}> : (memref<i32>) -> i32
    "affine.store"(%16, %arg18) <{map = #map6}> : (i32, memref<?xi32>) -> ()
    "affine.store"(%17, %arg18) <{map = #map7}> : (i32, memref<?xi32>) -> ()
    "func.call"(%arg18) <{callee = @show}> : (memref<?xi32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?xi32>, memref<?xi32>, memref<?xi32>, memref<?xi32>) -> (), sym_name = "launches"}> ({
  ^bb0(%arg12: memref<?xi32>, %arg13: memref<?xi32>, %arg14: memref<?xi32>, %arg15: memref<?xi32>):
    %6 = "arith.constant"() <{value = 0 : index}> : () -> index
    %7 = "arith.constant"() <{value = 1 : index}> : () -> index
    %8 = "arith.constant"() <{value = 3 : index}> : () -> index
    %9 = "arith.constant"() <{value = 100 : index}> : () -> index
    %10 = "arith.constant"() <{value = 10 : i32}> : () -> i32
    %11 = "memref.subview"(%arg13) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 1>, static_sizes = array<i64: 4>, static_strides = array<i64: 2>}> : (memref<?xi32>) -> memref<4xi32, strided<[2], offset: 1>>
    "offload.launch"(%7) <{kernel = @idle, operandSegmentSizes = array<i32: 0, 1, 0, 0, 0, 0>}> : (index) -> ()
    "offload.launch"(%10, %arg12, %arg13, %8) <{kernel = @add, operandSegmentSizes = array<i32: 3, 1, 0, 0, 0, 0>, partial}> : (i32, memref<?xi32>, memref<?xi32>, index) -> ()
    "offload.launch"(%11) <{kernel = @sizes, operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0>}> : (memref<4xi32, strided<[2], offset: 1>>) -> ()
    "func.call"(%arg13) <{callee = @show}> : (memref<?xi32>) -> ()
    "scf.for"(%6, %9, %7) ({
    ^bb0(%arg16: index):
      "offload.launch"(%10, %arg14, %arg15) <{kernel = @add, operandSegmentSizes = array<i32: 3, 0, 0, 0, 0, 0>}> : (i32, memref<?xi32>, memref<?xi32>) -> ()
      "offload.launch"(%10, %arg15, %arg14) <{kernel = @add, operandSegmentSizes = array<i32: 3, 0, 0, 0, 0, 0>}> : (i32, memref<?xi32>, memref<?xi32>) -> ()
      "scf.yield"() : () -> ()
    }) : (index, index, index) -> ()
    "func.call"(%arg14) <{callee = @show}> : (memref<?xi32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?xi32>, memref<?xi32>, memref<?xi32>, memref<?xi32>) -> (), sym_name = "transfers"}> ({
  ^bb0(%arg8: memref<?xi32>, %arg9: memref<?xi32>, %arg10: memref<?xi32>, %arg11: memref<?xi32>):
    %2 = "arith.constant"() <{value = 1 : index}> : () -> index
    %3 = "arith.constant"() <{value = 10 : i32}> : () -> i32
    %4 = "offload.device_count"() : () -> index
    %5 = "arith.subi"(%4, %2) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    "offload.to"(%arg8, %arg11, %5) <{operandSegmentSizes = array<i32: 2, 1>}> : (memref<?xi32>, memref<?xi32>, index) -> ()
    "offload.to"(%arg9, %5) <{operandSegmentSizes = array<i32: 1, 1>, uninit}> : (memref<?xi32>, index) -> ()
    "affine.store"(%3, %arg8) <{map = #map}> : (i32, memref<?xi32>) -> ()
    "offload.update"(%arg8, %5) <{direction = 0 : i32, operandSegmentSizes = array<i32: 1, 1>}> : (memref<?xi32>, index) -> ()
    "offload.launch"(%3, %arg8, %arg9, %5) <{kernel = @add, operandSegmentSizes = array<i32: 3, 0, 0, 0, 0, 1>, resident}> : (i32, memref<?xi32>, memref<?xi32>, index) -> ()
    "offload.launch_external"(%3, %arg9, %arg11, %5) <{callee = @external, operandSegmentSizes = array<i32: 2, 1, 1>}> : (i32, memref<?xi32>, memref<?xi32>, index) -> ()
    "offload.sync"(%5) : (index) -> ()
    "offload.update"(%arg9, %5) <{direction = 1 : i32, operandSegmentSizes = array<i32: 1, 1>}> : (memref<?xi32>, index) -> ()
    "func.call"(%arg9) <{callee = @show}> : (memref<?xi32>) -> ()
    "offload.from"(%arg9, %5) <{discard, operandSegmentSizes = array<i32: 1, 1>}> : (memref<?xi32>, index) -> ()
    "offload.from"(%arg8, %arg11, %5) <{operandSegmentSizes = array<i32: 2, 1>}> : (memref<?xi32>, memref<?xi32>, index) -> ()
    "func.call"(%arg11) <{callee = @show}> : (memref<?xi32>) -> ()
    "offload.to"(%arg10) <{operandSegmentSizes = array<i32: 1, 0>}> : (memref<?xi32>) -> ()
    "offload.launch_external"(%3, %arg11, %arg10) <{callee = @external, operandSegmentSizes = array<i32: 2, 1, 0>}> : (i32, memref<?xi32>, memref<?xi32>) -> ()
    "offload.sync"() : () -> ()
    "offload.update"(%arg10) <{direction = 1 : i32, operandSegmentSizes = array<i32: 1, 0>}> : (memref<?xi32>) -> ()
    "func.call"(%arg10) <{callee = @show}> : (memref<?xi32>) -> ()
    "offload.from"(%arg10) <{operandSegmentSizes = array<i32: 1, 0>}> : (memref<?xi32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?xi32>, memref<?xi32>, memref<?xi32>, memref<?xi32>) -> (), sym_name = "refused"}> ({
  ^bb0(%arg4: memref<?xi32>, %arg5: memref<?xi32>, %arg6: memref<?xi32>, %arg7: memref<?xi32>):
    %0 = "arith.constant"() <{value = 3 : index}> : () -> index
    %1 = "arith.constant"() <{value = 10 : i32}> : () -> i32
    "offload.launch"(%1, %arg4, %arg5, %0) <{kernel = @add, operandSegmentSizes = array<i32: 3, 1, 0, 0, 0, 0>}> : (i32, memref<?xi32>, memref<?xi32>, index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<?xi32>, memref<?xi32>, memref<?xi32>, memref<?xi32>) -> (), sym_name = "faulting"}> ({
  ^bb0(%arg0: memref<?xi32>, %arg1: memref<?xi32>, %arg2: memref<?xi32>, %arg3: memref<?xi32>):
    "offload.launch"(%arg1, %arg0, %arg2) <{kernel = @gather, operandSegmentSizes = array<i32: 3, 0, 0, 0, 0, 0>}> : (memref<?xi32>, memref<?xi32>, memref<?xi32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

