// A loop frees what its callee makes in each of these ways, or the program would pass its limit.
// RUN: offload-compile %s --auto --target=cpu --emit=exe -o %t
// qemu itself needs more memory than that, so there only the values are checked.
// RUN: %discrete env OMP_NUM_THREADS=1 %if !qemu %{ prlimit --data=64000000 %} %t | FileCheck %s

!t = tensor<1048576xf32>

// One branch gives a new tensor and a constant.
// CHECK: 1
func.func private @turn(%x: !t) -> !t {
  %e = tensor.empty() : !t
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (1048575 - i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%x : !t) outs(%e : !t) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> !t
  return %y : !t
}
func.func private @step(%x: !t, %c: i1) -> (!t, tensor<2xf32>) {
  %small = arith.constant dense<0.0> : tensor<2xf32>
  %r:2 = scf.if %c -> (!t, tensor<2xf32>) {
    %z = func.call @turn(%x) : (!t) -> !t
    scf.yield %z, %small : !t, tensor<2xf32>
  } else {
    %z = func.call @turn(%x) : (!t) -> !t
    scf.yield %z, %small : !t, tensor<2xf32>
  }
  return %r#0, %r#1 : !t, tensor<2xf32>
}
func.func @beside_a_constant() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = arith.constant 100 : index
  %first = arith.constant dense<1.0> : !t
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %first) -> !t {
    %k = arith.remui %i, %c2 : index
    %even = arith.cmpi eq, %k, %c0 : index
    %y, %s = func.call @step(%x, %even) : (!t, i1) -> (!t, tensor<2xf32>)
    scf.yield %y : !t
  }
  %r = tensor.extract %last[%c0] : !t
  vector.print %r : f32
  return
}

// It is reshaped by a tensor of sizes.
// CHECK: 1
func.func private @step2(%x: !t) -> !t {
  %square = arith.constant dense<1024> : tensor<2xi64>
  %flat = arith.constant dense<1048576> : tensor<1xi64>
  %m = tensor.reshape %x(%square) : (!t, tensor<2xi64>) -> tensor<1024x1024xf32>
  %e = tensor.empty() : tensor<1024x1024xf32>
  %t = linalg.transpose ins(%m : tensor<1024x1024xf32>) outs(%e : tensor<1024x1024xf32>) permutation = [1, 0]
  %y = tensor.reshape %t(%flat) : (tensor<1024x1024xf32>, tensor<1xi64>) -> !t
  return %y : !t
}
func.func @reshaped() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = arith.constant 100 : index
  %first = arith.constant dense<1.0> : !t
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %first) -> !t {
    %k = arith.remui %i, %c2 : index
    %even = arith.cmpi eq, %k, %c0 : index
    %y = func.call @step2(%x) : (!t) -> !t
    scf.yield %y : !t
  }
  %r = tensor.extract %last[%c0] : !t
  vector.print %r : f32
  return
}

// It comes from a switch.
// CHECK: 1
func.func @switched() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = arith.constant 100 : index
  %first = arith.constant dense<1.0> : !t
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %first) -> !t {
    %k = arith.remui %i, %c2 : index
    %even = arith.cmpi eq, %k, %c0 : index
    %y = scf.index_switch %k -> !t
    case 0 {
      %z = func.call @turn(%x) : (!t) -> !t
      scf.yield %z : !t
    }
    default {
      %z = func.call @turn(%x) : (!t) -> !t
      %w = func.call @turn(%z) : (!t) -> !t
      scf.yield %w : !t
    }
    scf.yield %y : !t
  }
  %r = tensor.extract %last[%c0] : !t
  vector.print %r : f32
  return
}

// It comes from a region.
// CHECK: 1
func.func @from_a_region() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = arith.constant 100 : index
  %first = arith.constant dense<1.0> : !t
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %first) -> !t {
    %k = arith.remui %i, %c2 : index
    %even = arith.cmpi eq, %k, %c0 : index
    %y = scf.execute_region -> !t {
      %z = func.call @turn(%x) : (!t) -> !t
      scf.yield %z : !t
    }
    scf.yield %y : !t
  }
  %r = tensor.extract %last[%c0] : !t
  vector.print %r : f32
  return
}

func.func @main() {
  call @beside_a_constant() : () -> ()
  call @reshaped() : () -> ()
  call @switched() : () -> ()
  call @from_a_region() : () -> ()
  return
}
