// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s --auto -o module.h
// RUN: offload-compile %s --auto -o module.so
// RUN: not grep hidden module.h
// DEFINE: %{flags} = -Wall -Wextra -Werror -I. %S/Inputs/caller.c -x none %t/module.so
// RUN: clang -x c -std=c99 %{flags} -o from-c && %t/from-c | FileCheck %s
// RUN: clang -x c++ %{flags} -o from-cxx && %t/from-cxx | FileCheck %s

// CHECK:      1 20 3 40 5
// CHECK-NEXT: 0.5 -7
// CHECK-NEXT: 0 1 -3
// CHECK-NEXT: 2: 1 400

!any = memref<?xf32, strided<[?], offset: ?>>
!out = !offload.region<?xf32, strided<[?], offset: ?>, #offload.linear>

offload.kernel private @hidden(%a: f32, %y: !out) {
  offload.view %mine = %y[] : !out as memref<f32> {
    %0 = memref.load %mine[] : memref<f32>
    %1 = arith.mulf %a, %0 : f32
    memref.store %1, %mine[] : memref<f32>
  }
  offload.return
}

func.func @scale(%a: f32, %y: !any) {
  offload.launch @hidden(%a, %y) : f32, !any
  return
}

func.func @pair(%a: i32, %b: f64) -> (f64, i32) {
  return %b, %a : f64, i32
}

func.func @squares(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.mulf %x, %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// C reads a whole byte of a bool.
func.func @"a.b c"(%a: i1) -> i1 {
  %true = arith.constant true
  %0 = arith.addi %a, %true : i1
  return %0 : i1
}

// Names that C, C++ or the header's own includes have taken.
func.func @delete(%a: i8) -> i8 { return %a : i8 }
func.func @nullptr() { return }
func.func @int64_t() { return }
func.func @"1*/"(%a: f16) { return }
func.func private @hidden_too() { return }
