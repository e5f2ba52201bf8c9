// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s -o out.o --target=sm_80,sm_90 --save-temps
// RUN: FileCheck %s -DARCH=sm_80 --implicit-check-not=griddepcontrol < ptx.sm_80.ptx
// RUN: FileCheck %s -DARCH=sm_90 < ptx.sm_90.ptx
// RUN: FileCheck %s --check-prefix=EARLY < ptx.sm_90.ptx
// RUN: offload-compile %s -o out.o --target=sm_90 --save-temps \
// RUN:   --disable=early-start,items
// RUN: not grep -E 'griddepcontrol|global.*\.v4' ptx.sm_90.ptx

// CHECK: .target [[ARCH]]

// A kernel that starts early touches no buffer until its predecessor has ended.
// EARLY: .entry kernel_strict
// EARLY-NOT: {{(ld|st)\.global}}
// EARLY: griddepcontrol.wait

!out = !offload.region<?xf32, #offload.linear>

// The rounding mode keeps ptxas from contracting too.
// CHECK-LABEL: .entry kernel_strict
// CHECK-NOT: {{fma|\.local}}
// CHECK: ld.global.nc.v4.b32
// CHECK-NOT: fma
// CHECK: mul.rn.f32
// CHECK-NOT: fma
// CHECK: st.global.v4.b32
// CHECK-NOT: fma
offload.kernel @strict(%a: f32, %x: memref<?xf32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %0 = memref.load %x[%i] : memref<?xf32>
    %1 = arith.mulf %a, %0 : f32
    %2 = arith.addf %1, %a : f32
    memref.store %2, %mine[] : memref<f32>
  }
  offload.return
}

// A region is written, so it must not go through the read-only cache.
// CHECK-LABEL: .entry kernel_contracted
// CHECK-NOT: ld.global.nc
// CHECK: fma.rn.f32
offload.kernel @contracted(%a: f32, %y: !out) {
  offload.view %mine = %y[] : !out as memref<f32> {
    %0 = memref.load %mine[] : memref<f32>
    %1 = arith.mulf %a, %0 fastmath<contract> : f32
    %2 = arith.addf %1, %a fastmath<contract> : f32
    memref.store %2, %mine[] : memref<f32>
  }
  offload.return
}

func.func @first(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  offload.launch @strict(%a, %x, %y) : f32, memref<?xf32>, memref<?xf32>
  return
}

func.func @second(%a: f32, %y: memref<?xf32>) {
  offload.launch @contracted(%a, %y) : f32, memref<?xf32>
  return
}

// Indices of 32 bits must not hide that a thread's loads are neighbours.
// CHECK-LABEL: .entry kernel_transpose
// CHECK: ld.global.nc.v4.b32
!grid = !offload.region<?x?xf32, #offload.linear>
offload.kernel @transpose(%x: memref<?x?xf32>, %y: !grid) {
  offload.view %mine = %y[%i, %j] : !grid as memref<f32> {
    %0 = memref.load %x[%j, %i] : memref<?x?xf32>
    memref.store %0, %mine[] : memref<f32>
  }
  offload.return
}

// The loop that copies a failed check's message stays small.
// CHECK-LABEL: .entry kernel_look_up
// CHECK: st.volatile.global.b8
// CHECK-NOT: st.volatile.global.b8
offload.kernel @look_up(%at: memref<?xindex>, %x: memref<?xf32>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %0 = memref.load %at[%i] : memref<?xindex>
    %1 = memref.load %at[%0] : memref<?xindex>
    %2 = memref.load %x[%1] : memref<?xf32>
    memref.store %2, %mine[] : memref<f32>
  }
  offload.return
}

func.func @more(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %at: memref<?xindex>,
                %x: memref<?xf32>, %y: memref<?xf32>) {
  offload.launch @transpose(%a, %b) : memref<?x?xf32>, memref<?x?xf32>
  offload.launch @look_up(%at, %x, %y) : memref<?xindex>, memref<?xf32>, memref<?xf32>
  return
}
