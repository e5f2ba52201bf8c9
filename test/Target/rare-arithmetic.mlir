// Operations that have no instruction and no function in a device library.
// RUN: offload-compile %s -o %t.o --target=cpu
// RUN: not offload-compile %s -o %t.o --target=sm_80 2>&1 | FileCheck %s
// RUN: sed s/i128/i64/g %s | offload-compile - -o %t.o --target=sm_80
// RUN: offload-compile %s -o %t.o --target=gfx90a

!out = !offload.region<f32, #offload.linear>

offload.kernel @wide_integer(%n: i128, %y: !out) {
  offload.view %mine = %y[] : !out as memref<f32> {
    // CHECK: :[[@LINE+1]]:10: error: target 'sm_80' has no 'arith.sitofp' on 'i128'
    %0 = arith.sitofp %n : i128 to f32
    memref.store %0, %mine[] : memref<f32>
  }
  offload.return
}

offload.kernel @integer_power(%base: i32, %exponent: i32, %y: !out) {
  offload.view %mine = %y[] : !out as memref<f32> {
    %0 = math.ipowi %base, %exponent : i32
    %1 = arith.sitofp %0 : i32 to f32
    memref.store %1, %mine[] : memref<f32>
  }
  offload.return
}

offload.kernel @clamp(%f: f32, %low: f32, %high: f32, %y: !out) {
  offload.view %mine = %y[] : !out as memref<f32> {
    %0 = math.clampf %f to [%low, %high] : f32
    %normal = math.isnormal %f : f32
    %1 = arith.select %normal, %0, %low : f32
    memref.store %1, %mine[] : memref<f32>
  }
  offload.return
}

!shared = !offload.region<f32, #offload.atomic>

offload.kernel @atomic_product(%f: f32, %y: !shared) {
  offload.view %all = %y[] : !shared as memref<f32> {
    %0 = memref.atomic_rmw mulf %f, %all[] : (f32, memref<f32>) -> f32
  }
  offload.return
}
