// A loop on tensors, and a chain of temporaries, take a few buffers of 4 MiB. Had each of them one of
// its own, the program would need more than its limit.
// RUN: offload-compile %s --auto --target=cpu --emit=exe -o %t
// qemu itself needs more memory than that, so there only the values are checked.
// RUN: %discrete env OMP_NUM_THREADS=1 %if !qemu %{ prlimit --data=48000000 %} %t | FileCheck %s
// CHECK: 408

!field = tensor<1024x1024xf32>

func.func private @step(%u: !field) -> !field {
  %empty = tensor.empty() : !field
  %ones = arith.constant dense<1.0> : !field
  %turned = linalg.transpose ins(%u : !field) outs(%empty : !field) permutation = [1, 0]
  %next = arith.addf %turned, %ones : !field
  return %next : !field
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 200 : index
  %0 = arith.constant dense<0.0> : !field
  %1 = call @step(%0) : (!field) -> !field
  %2 = call @step(%1) : (!field) -> !field
  %3 = call @step(%2) : (!field) -> !field
  %4 = call @step(%3) : (!field) -> !field
  %5 = call @step(%4) : (!field) -> !field
  %6 = call @step(%5) : (!field) -> !field
  %7 = call @step(%6) : (!field) -> !field
  %8 = call @step(%7) : (!field) -> !field
  %last = scf.for %i = %c0 to %steps step %c1 iter_args(%u = %8) -> !field {
    // A branch may hand on a buffer that is new, or one that is not.
    %never = arith.cmpi sgt, %i, %steps : index
    %v = scf.if %never -> !field {
      scf.yield %u : !field
    } else {
      %stepped = func.call @step(%u) : (!field) -> !field
      scf.yield %stepped : !field
    }
    %empty = tensor.empty() : !field
    %ones = arith.constant dense<1.0> : !field
    %turned = linalg.transpose ins(%v : !field) outs(%empty : !field) permutation = [1, 0]
    %next = arith.addf %turned, %ones : !field
    scf.yield %next : !field
  }
  %corner = tensor.extract %last[%c0, %c0] : !field
  vector.print %corner : f32
  return
}
