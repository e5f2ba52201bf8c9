// Says which kind of processor ran a kernel, for the choices of image in utils/gpu_tests.py.
// RUN: %check %s on=host
// An Arm processor's NaN is as a GPU's.
// UNSUPPORTED: qemu

!out = !offload.region<?xf32, #offload.linear>

offload.kernel @divide(%y: !out) {
  offload.view %mine = %y[] : !out as memref<f32> {
    %zero = memref.load %mine[] : memref<f32>
    %nan = arith.divf %zero, %zero : f32
    memref.store %nan, %mine[] : memref<f32>
  }
  offload.return
}

memref.global "private" @y : memref<1xf32> = dense<0.0>

// 0 / 0 is a NaN whose sign bit is set on x86, and clear on an NVIDIA GPU.
func.func @main() {
  %c0_i32 = arith.constant 0 : i32
  %y = memref.get_global @y : memref<1xf32>
  offload.launch @divide(%y) : memref<1xf32>
  %nan = affine.load %y[0] : memref<1xf32>
  %bits = arith.bitcast %nan : f32 to i32
  %negative = arith.cmpi slt, %bits, %c0_i32 : i32
  %positive = arith.cmpi sgt, %bits, %c0_i32 : i32
  scf.if %negative {
    // CHECK: cpu
    vector.print str "cpu\n"
  }
  scf.if %positive {
    vector.print str "gpu\n"
  }
  return
}
