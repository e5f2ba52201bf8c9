// Structs have C's layout in a header, in a buffer and among a launch's words.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s -o module.h
// DEFINE: %{options} =
// DEFINE: %{language} = c -std=c99
// DEFINE: %{run} = offload-compile %s %{options} -o module.so && clang -x %{language} -Wall -Wextra \
// DEFINE:   -Werror -I. %S/Inputs/structs.c -x none %t/module.so -o caller && %discrete %t/caller
// RUN: %{run}
// REDEFINE: %{options} = --sanitize
// RUN: %{run}
// REDEFINE: %{options} = --emulate-gpu
// REDEFINE: %{language} = c++
// RUN: %{run}
// RUN: offload-compile %s --target=sm_90,gfx90a -o module.o

// RUN: sed 's/"Tag", (/"Tag", packed (/' %s | not offload-opt 2>&1 | FileCheck %s
// CHECK: error: elements of type {{.*}} cannot be moved to a device

!tag = !llvm.struct<"Tag", (i8, i32, i16)>
!body = !llvm.struct<"Body", (i8, array<3 x f32>, f64, !tag)>
!bodies = memref<?x!body>
!out = !offload.region<?x!body, #offload.linear>

// Each body takes the tag of %like, and the sum of all the masses, times that of %like.
offload.kernel private @gather(%like: !body, %in: !bodies, %out: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %n = memref.dim %in, %c0 : !bodies
  offload.view %mine = %out[%i] : !out as memref<!body> {
    %sum = scf.parallel (%k) = (%c0) to (%n) step (%c1) init (%zero) -> f64 {
      %other = memref.load %in[%k] : !bodies
      %mass = llvm.extractvalue %other[2] : !body
      scf.reduce(%mass : f64) {
      ^bb0(%a: f64, %b: f64):
        %both = arith.addf %a, %b : f64
        scf.reduce.return %both : f64
      }
    }
    %scale = llvm.extractvalue %like[2] : !body
    %tag = llvm.extractvalue %like[3] : !body
    %total = arith.mulf %sum, %scale : f64
    %old = memref.load %in[%i] : !bodies
    %heavy = llvm.insertvalue %total, %old[2] : !body
    %new = llvm.insertvalue %tag, %heavy[3] : !body
    memref.store %new, %mine[] : memref<!body>
  }
  offload.return
}

offload.kernel private @copy(%in: !bodies, %out: !out) {
  offload.view %mine = %out[%i] : !out as memref<!body> {
    %body = memref.load %in[%i] : !bodies
    memref.store %body, %mine[] : memref<!body>
  }
  offload.return
}

func.func @weigh(%like: !body, %bodies: !bodies, %scratch: !bodies, %which: index) -> !body {
  offload.launch @gather(%like, %bodies, %scratch) : !body, !bodies, !bodies
  offload.launch @copy(%scratch, %bodies) : !bodies, !bodies
  %body = memref.load %bodies[%which] : !bodies
  return %body : !body
}
