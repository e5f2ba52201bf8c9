// A schedule fits whatever the strides are, and one that is misnamed is pointed out.
// RUN: offload-compile %s -o %t.o --target=sm_90 2>&1 | FileCheck %s --implicit-check-not=error

!in = memref<?xf32, strided<[?]>>
!out = !offload.region<?xf32, #offload.linear>
#early = #offload.schedule<{any = [#offload.load_early]}>

offload.kernel @shift(%x: !in, %y: !out) attributes {offload.schedule = #early} {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %v = offload.neighbor %x[%i] offset [1] clamp : !in
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}

// CHECK: [[@LINE+1]]:1: warning: a schedule has no effect unless it is named 'offload.schedule'
offload.kernel @idle() attributes {schedule = #early} {
  offload.return
}

func.func @run(%x: memref<?xf32, strided<[2]>>, %y: memref<?xf32>) {
  offload.launch @shift(%x, %y) : memref<?xf32, strided<[2]>>, memref<?xf32>
  return
}
