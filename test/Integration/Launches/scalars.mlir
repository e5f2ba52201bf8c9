// Scalars arrive bit-exact. Each kernel stores the bits of its arguments, which the host reads
// from mutable globals so that nothing is folded. Wide values are shown low word first.
// RUN: %check %s

// Minus one, and the sign bit with the lowest bit.
// CASE: integers
!integers_bits = !offload.region<9xi64, #offload.tile<9>>
offload.kernel @store_integers(%y: !integers_bits,
    %a0: i1, %a1: i8, %a2: i16, %a3: i24, %a4: i32, %a5: i64, %a6: i128, %a7: index) {
  offload.view %words = %y[] : !integers_bits as memref<9xi64> {
    %w0 = arith.extui %a0 : i1 to i64
    affine.store %w0, %words[0] : memref<9xi64>
    %w1 = arith.extui %a1 : i8 to i64
    affine.store %w1, %words[1] : memref<9xi64>
    %w2 = arith.extui %a2 : i16 to i64
    affine.store %w2, %words[2] : memref<9xi64>
    %w3 = arith.extui %a3 : i24 to i64
    affine.store %w3, %words[3] : memref<9xi64>
    %w4 = arith.extui %a4 : i32 to i64
    affine.store %w4, %words[4] : memref<9xi64>
    affine.store %a5, %words[5] : memref<9xi64>
    %low = arith.trunci %a6 : i128 to i64
    %by = arith.constant 64 : i128
    %shifted = arith.shrui %a6, %by : i128
    %high = arith.trunci %shifted : i128 to i64
    affine.store %low, %words[6] : memref<9xi64>
    affine.store %high, %words[7] : memref<9xi64>
    %b7 = arith.index_cast %a7 : index to i64
    affine.store %b7, %words[8] : memref<9xi64>
  }
  offload.return
}
memref.global @i1s : memref<2xi1> = dense<[1, 0]>
memref.global @i8s : memref<2xi8> = dense<[-1, -127]>
memref.global @i16s : memref<2xi16> = dense<[-1, -32767]>
memref.global @i24s : memref<2xi24> = dense<[-1, -8388607]>
memref.global @i32s : memref<2xi32> = dense<[-1, -2147483647]>
memref.global @i64s : memref<2xi64> = dense<[-1, -9223372036854775807]>
memref.global @i128s : memref<2xi128> = dense<[-1, -170141183460469231731687303715884105727]>
memref.global @indexs : memref<2xindex> = dense<[-1, -9223372036854775807]>
func.func @integers() {
  %c0 = arith.constant 0 : index
  %y = memref.alloca() : memref<9xi64>
  affine.for %row = 0 to 2 {
    %g0 = memref.get_global @i1s : memref<2xi1>
    %a0 = memref.load %g0[%row] : memref<2xi1>
    %g1 = memref.get_global @i8s : memref<2xi8>
    %a1 = memref.load %g1[%row] : memref<2xi8>
    %g2 = memref.get_global @i16s : memref<2xi16>
    %a2 = memref.load %g2[%row] : memref<2xi16>
    %g3 = memref.get_global @i24s : memref<2xi24>
    %a3 = memref.load %g3[%row] : memref<2xi24>
    %g4 = memref.get_global @i32s : memref<2xi32>
    %a4 = memref.load %g4[%row] : memref<2xi32>
    %g5 = memref.get_global @i64s : memref<2xi64>
    %a5 = memref.load %g5[%row] : memref<2xi64>
    %g6 = memref.get_global @i128s : memref<2xi128>
    %a6 = memref.load %g6[%row] : memref<2xi128>
    %g7 = memref.get_global @indexs : memref<2xindex>
    %a7 = memref.load %g7[%row] : memref<2xindex>
    offload.launch @store_integers(%y, %a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7)
        : memref<9xi64>, i1, i8, i16, i24, i32, i64, i128, index
    %bits = vector.load %y[%c0] : memref<9xi64>, vector<9xi64>
    // CHECK: ( 1, 255, 65535, 16777215, 4294967295, -1, -1, -1, -1 )
    // CHECK: ( 0, 129, 32769, 8388609, 2147483649, -9223372036854775807, 1, -9223372036854775808, -9223372036854775807 )
    vector.print %bits : vector<9xi64>
  }
  return
}

// -0.0, the least denormal, and a signalling NaN with a payload.
// CASE: floats
!floats_bits = !offload.region<8xi64, #offload.tile<8>>
offload.kernel @store_floats(%y: !floats_bits,
    %a0: f8E4M3FN, %a1: f8E5M2, %a2: f16, %a3: bf16,
    %a4: f32, %a5: f64, %a6: f128) {
  offload.view %words = %y[] : !floats_bits as memref<8xi64> {
    %b0 = arith.bitcast %a0 : f8E4M3FN to i8
    %w0 = arith.extui %b0 : i8 to i64
    affine.store %w0, %words[0] : memref<8xi64>
    %b1 = arith.bitcast %a1 : f8E5M2 to i8
    %w1 = arith.extui %b1 : i8 to i64
    affine.store %w1, %words[1] : memref<8xi64>
    %b2 = arith.bitcast %a2 : f16 to i16
    %w2 = arith.extui %b2 : i16 to i64
    affine.store %w2, %words[2] : memref<8xi64>
    %b3 = arith.bitcast %a3 : bf16 to i16
    %w3 = arith.extui %b3 : i16 to i64
    affine.store %w3, %words[3] : memref<8xi64>
    %b4 = arith.bitcast %a4 : f32 to i32
    %w4 = arith.extui %b4 : i32 to i64
    affine.store %w4, %words[4] : memref<8xi64>
    %b5 = arith.bitcast %a5 : f64 to i64
    affine.store %b5, %words[5] : memref<8xi64>
    %b6 = arith.bitcast %a6 : f128 to i128
    %low = arith.trunci %b6 : i128 to i64
    %by = arith.constant 64 : i128
    %shifted = arith.shrui %b6, %by : i128
    %high = arith.trunci %shifted : i128 to i64
    affine.store %low, %words[6] : memref<8xi64>
    affine.store %high, %words[7] : memref<8xi64>
  }
  offload.return
}
memref.global @f8E4M3FNs : memref<3xi8> = dense<[0x80, 0x1, 0x7F]>
memref.global @f8E5M2s : memref<3xi8> = dense<[0x80, 0x1, 0x7D]>
memref.global @f16s : memref<3xi16> = dense<[0x8000, 0x1, 0x7C01]>
memref.global @bf16s : memref<3xi16> = dense<[0x8000, 0x1, 0x7F81]>
memref.global @f32s : memref<3xi32> = dense<[0x80000000, 0x1, 0x7F800001]>
memref.global @f64s : memref<3xi64> = dense<[0x8000000000000000, 0x1, 0x7FF0000000000001]>
memref.global @f128s : memref<3xi128> = dense<[
    0x80000000000000000000000000000000,
    0x1,
    0x7FFF0000000000000000000000000001]>
func.func @floats() {
  %c0 = arith.constant 0 : index
  %y = memref.alloca() : memref<8xi64>
  affine.for %row = 0 to 3 {
    %g0 = memref.get_global @f8E4M3FNs : memref<3xi8>
    %b0 = memref.load %g0[%row] : memref<3xi8>
    %a0 = arith.bitcast %b0 : i8 to f8E4M3FN
    %g1 = memref.get_global @f8E5M2s : memref<3xi8>
    %b1 = memref.load %g1[%row] : memref<3xi8>
    %a1 = arith.bitcast %b1 : i8 to f8E5M2
    %g2 = memref.get_global @f16s : memref<3xi16>
    %b2 = memref.load %g2[%row] : memref<3xi16>
    %a2 = arith.bitcast %b2 : i16 to f16
    %g3 = memref.get_global @bf16s : memref<3xi16>
    %b3 = memref.load %g3[%row] : memref<3xi16>
    %a3 = arith.bitcast %b3 : i16 to bf16
    %g4 = memref.get_global @f32s : memref<3xi32>
    %b4 = memref.load %g4[%row] : memref<3xi32>
    %a4 = arith.bitcast %b4 : i32 to f32
    %g5 = memref.get_global @f64s : memref<3xi64>
    %b5 = memref.load %g5[%row] : memref<3xi64>
    %a5 = arith.bitcast %b5 : i64 to f64
    %g6 = memref.get_global @f128s : memref<3xi128>
    %b6 = memref.load %g6[%row] : memref<3xi128>
    %a6 = arith.bitcast %b6 : i128 to f128
    offload.launch @store_floats(%y, %a0, %a1, %a2, %a3, %a4, %a5, %a6)
        : memref<8xi64>, f8E4M3FN, f8E5M2, f16, bf16, f32, f64, f128
    %bits = vector.load %y[%c0] : memref<8xi64>, vector<8xi64>
    // CHECK: ( 128, 128, 32768, 32768, 2147483648, -9223372036854775808, 0, -9223372036854775808 )
    // CHECK: ( 1, 1, 1, 1, 1, 1, 1, 0 )
    // CHECK: ( 127, 125, 31745, 32641, 2139095041, 9218868437227405313, 1, 9223090561878065152 )
    vector.print %bits : vector<8xi64>
  }
  return
}

// CASE: complex_and_vectors
!words = !offload.region<8xi32, #offload.tile<8>>
offload.kernel @store_parts(%v: vector<3xi8>, %z: complex<f32>, %w: vector<3xf32>, %y: !words) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  offload.view %words = %y[] : !words as memref<8xi32> {
    %wide = arith.extsi %v : vector<3xi8> to vector<3xi32>
    vector.store %wide, %words[%c0] : memref<8xi32>, vector<3xi32>
    %re = complex.re %z : complex<f32>
    %im = complex.im %z : complex<f32>
    %pair = vector.from_elements %re, %im : vector<2xf32>
    %pair_bits = arith.bitcast %pair : vector<2xf32> to vector<2xi32>
    vector.store %pair_bits, %words[%c3] : memref<8xi32>, vector<2xi32>
    %bits = arith.bitcast %w : vector<3xf32> to vector<3xi32>
    vector.store %bits, %words[%c5] : memref<8xi32>, vector<3xi32>
  }
  offload.return
}
memref.global @bytes : memref<3xi8> = dense<[-128, 1, -1]>
memref.global @reals : memref<3xf32> = dense<[0x80000000, 0x00000001, 0x7F800001]>
func.func @complex_and_vectors() {
  %c0 = arith.constant 0 : index
  %bytes = memref.get_global @bytes : memref<3xi8>
  %reals = memref.get_global @reals : memref<3xf32>
  %v = vector.load %bytes[%c0] : memref<3xi8>, vector<3xi8>
  %w = vector.load %reals[%c0] : memref<3xf32>, vector<3xf32>
  %re = vector.extract %w[2] : f32 from vector<3xf32>
  %im = vector.extract %w[0] : f32 from vector<3xf32>
  %z = complex.create %re, %im : complex<f32>
  %y = func.call @iota8() : () -> !ints
  %fixed = memref.cast %y : !ints to memref<8xi32>
  offload.launch @store_parts(%v, %z, %w, %fixed)
      : vector<3xi8>, complex<f32>, vector<3xf32>, memref<8xi32>
  // CHECK: ( -128, 1, -1, 2139095041, -2147483648, -2147483648, 1, 2139095041 )
  func.call @show8(%y) : (!ints) -> ()
  return
}
