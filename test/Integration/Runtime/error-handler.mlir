// A C program installs a handler, survives two errors, and restores the default.
// RUN: rm -rf %t && mkdir %t
// RUN: offload-compile %s -o %t/module.h
// RUN: offload-compile %s --target=cpu -o %t/module.so
// RUN: clang %S/../Inputs/handler.c -I%t -I%root/include %t/module.so \
// RUN:   %build/lib/liboffload_runtime.so -Wl,-rpath,%build/lib -o %t/program
// RUN: %discrete not %t/program 2>&1 | FileCheck %s
// RUN: env OFFLOAD_DEVICE=cpu not %t/program 2>&1 | FileCheck %s

!ints = memref<?xi32>
!out = !offload.region<?xi32, #offload.linear>

func.func @gather(%x: !ints, %y: !ints) {
  // CHECK:      handler: kind 3 at {{.*}}.mlir:[[@LINE+4]]:3: {{.*}} [no-alias]
  // CHECK-NEXT: skipped: 7 7
  // CHECK-NEXT: cleared 3
  // CHECK-NEXT: cleared 0
  offload.launch @twice(%x, %y) : !ints, !ints
  return
}

offload.kernel private @twice(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %entry = memref.load %x[%i] : !ints
    %place = arith.index_cast %entry : i32 to index
    // CHECK-NEXT: handler: kind 4 at {{.*}}.mlir:[[@LINE+2]]:10: index 9 {{.*}} [in-bounds]
    // CHECK-NEXT: cleared 4
    %v = memref.load %x[%place] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// CHECK-NEXT: recovered: 0 1
// CHECK-NEXT: error: {{.*}} [no-alias]
// CHECK-NOT:  not reached
