"builtin.module"() ({
  "offload.kernel"() <{function_type = (!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, !offload.region<?x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, #offload.linear>) -> (), sym_name = "number"}> ({
  ^bb0(%arg7: !llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, %arg8: !offload.region<?x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, #offload.linear>):
    "offload.view"(%arg8) ({
    ^bb0(%arg9: memref<!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>>, %arg10: index):
      %18 = "arith.index_cast"(%arg10) : (index) -> i16
      %19 = "llvm.insertvalue"(%arg7, %18) <{position = array<i64: 2, 1>}> : (!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, i16) -> !llvm.struct<"Pair", (i8, f64, array<2 x i16>)>
      "memref.store"(%19, %arg9) : (!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, memref<!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>>) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, #offload.linear>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "offload.kernel"() <{function_type = (memref<4x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, strided<[-1], offset: 3>>, index, !offload.region<?xf64, #offload.disjoint>) -> (), sym_name = "spread"}> ({
  ^bb0(%arg2: memref<4x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, strided<[-1], offset: 3>>, %arg3: index, %arg4: !offload.region<?xf64, #offload.disjoint>):
    "offload.view"(%arg4) ({
    ^bb0(%arg5: memref<?xf64>, %arg6: index):
      %12 = "memref.load"(%arg2, %arg6) : (memref<4x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, strided<[-1], offset: 3>>, index) -> !llvm.struct<"Pair", (i8, f64, array<2 x i16>)>
      %13 = "llvm.extractvalue"(%12) <{position = array<i64: 1>}> : (!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>) -> f64
      %14 = "llvm.extractvalue"(%12) <{position = array<i64: 2, 1>}> : (!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>) -> i16
      %15 = "arith.sitofp"(%14) : (i16) -> f64
      %16 = "arith.addf"(%13, %15) <{fastmath = #arith.fastmath<none>}> : (f64, f64) -> f64
      %17 = "arith.muli"(%arg6, %arg3) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
      "memref.store"(%16, %arg5, %17) : (f64, memref<?xf64>, index) -> ()
      "offload.yield"() : () -> ()
    }, {
    }) : (!offload.region<?xf64, #offload.disjoint>) -> ()
    "offload.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, index) -> (), sym_name = "show"}> ({
  ^bb0(%arg0: !llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, %arg1: index):
    %5 = "arith.constant"() <{value = 0 : index}> : () -> index
    %6 = "arith.constant"() <{value = 4 : index}> : () -> index
    %7 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<4x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>>
    %8 = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<7xf64>
    %9 = "memref.subview"(%7) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 3>, static_sizes = array<i64: 4>, static_strides = array<i64: -1>}> : (memref<4x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>>) -> memref<4x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, strided<[-1], offset: 3>>
    "offload.launch"(%arg0, %7) <{kernel = @number, operandSegmentSizes = array<i32: 2, 0, 0, 0, 0, 0>}> : (!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, memref<4x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>>) -> ()
    "offload.launch"(%9, %arg1, %8, %6) <{kernel = @spread, operandSegmentSizes = array<i32: 3, 1, 0, 0, 0, 0>}> : (memref<4x!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, strided<[-1], offset: 3>>, index, memref<7xf64>, index) -> ()
    %10 = "memref.load"(%8, %5) : (memref<7xf64>, index) -> f64
    %11 = "memref.load"(%8, %6) : (memref<7xf64>, index) -> f64
    "gpu.printf"(%10, %11) <{format = "%.1f %.1f\0A"}> : (f64, f64) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = () -> i32, sym_name = "main"}> ({
    %0 = "arith.constant"() <{value = 0 : i32}> : () -> i32
    %1 = "arith.constant"() <{value = 2 : index}> : () -> index
    %2 = "arith.constant"() <{value = 5.000000e-01 : f64}> : () -> f64
    %3 = "llvm.mlir.zero"() : () -> !llvm.struct<"Pair", (i8, f64, array<2 x i16>)>
    %4 = "llvm.insertvalue"(%3, %2) <{position = array<i64: 1>}> : (!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, f64) -> !llvm.struct<"Pair", (i8, f64, array<2 x i16>)>
    "func.call"(%4, %1) <{callee = @show}> : (!llvm.struct<"Pair", (i8, f64, array<2 x i16>)>, index) -> ()
    "func.return"(%0) : (i32) -> ()
  }) : () -> ()
}) : () -> ()

