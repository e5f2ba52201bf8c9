// The marks that passes leave waive nothing when they come from the input.
// RUN: split-file %s %t
// RUN: not offload-compile %t/escape.mlir -o %t/out.o 2>&1 | FileCheck %s --check-prefix=ESCAPE
// RUN: not offload-opt %t/escape.mlir --offload-pipeline 2>&1 | FileCheck %s --check-prefix=ESCAPE
// RUN: not offload-compile %t/race.mlir -o %t/out.o 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: not %discrete offload-run %t/bounds.mlir 2>&1 | FileCheck %s --check-prefix=BOUNDS

// ESCAPE: escape.mlir:3:3: error: 'x' is an input
// RACE: race.mlir:5:3: error: two threads may touch the same element
// BOUNDS: bounds.mlir:5:10: error: index 3 is out of bounds for 'x', which has size 2

//--- escape.mlir
offload.kernel @write(%v: f32, %x: memref<2xf32>)
    attributes {offload.prepared, offload.checked, offload.lowered} {
  affine.store %v, %x[0] : memref<2xf32>
  offload.return
}

//--- race.mlir
!shared = memref<1xindex, #gpu.address_space<workgroup>>
offload.kernel @race() block(32) workgroup(%one: !shared)
    attributes {offload.prepared, offload.checked} {
  %t = gpu.thread_id x
  affine.store %t, %one[0] : !shared
  offload.return
}

//--- bounds.mlir
!out = !offload.region<4xf32, #offload.linear>
offload.kernel @copy(%x: memref<2xf32>, %y: !out)
    attributes {offload.checked, offload.planned, offload.lowered, offload.versioned} {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %v = memref.load %x[%i] : memref<2xf32>
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}
func.func @main() {
  %x = memref.alloca() : memref<2xf32>
  %y = memref.alloca() : memref<4xf32>
  offload.launch @copy(%x, %y) {offload.planned} : memref<2xf32>, memref<4xf32>
  return
}
