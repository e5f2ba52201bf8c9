// Each contraction gets one axis for its rows and one for its columns, and so its product.
// RUN: offload-compile %s --auto --target=sm_90 -o %t.o --remarks 2> %t.remarks
// RUN: grep -F '[matrix-units]' %t.remarks | FileCheck %s
// RUN: grep "offloaded as kernel 'any_batch" %t.remarks | count 1

!image = tensor<1x16x34x34xf64>
!filters = tensor<64x16x3x3xf64>
!maps = tensor<1x64x32x32xf64>

// CHECK: kernel 'batch_of_one_loop{{.*}}' runs a product
func.func @batch_of_one(%x: !image, %w: !filters, %y: !maps) -> !maps {
  %0 = linalg.conv_2d_nchw_fchw ins(%x, %w : !image, !filters) outs(%y : !maps) -> !maps
  return %0 : !maps
}

!packed = tensor<16x16x8x8xf64>

// CHECK: kernel 'in_small_tiles_loop{{.*}}' runs a product
func.func @in_small_tiles(%a: !packed, %b: !packed, %c: !packed) -> !packed {
  %0 = linalg.mmt4d ins(%a, %b : !packed, !packed) outs(%c : !packed) -> !packed
  return %0 : !packed
}

!pixels = memref<2x34x34x16xf64>
!taps = memref<3x3x16x64xf64>
!features = memref<2x32x32x64xf64>

// CHECK: kernel 'on_buffers_loop{{.*}}' runs a product
func.func @on_buffers(%x: !pixels, %w: !taps, %y: !features) {
  linalg.conv_2d_nhwc_hwcf ins(%x, %w : !pixels, !taps) outs(%y : !features)
  return
}

!images = tensor<?x16x34x34xf64>
!results = tensor<?x64x32x32xf64>

// The ops that follow join the product, although the size of the batch is not known.
// CHECK: kernel 'any_batch_loop{{.*}}' runs a product
func.func @any_batch(%x: !images, %w: !filters) -> !results {
  %c0 = arith.constant 0 : index
  %batch = tensor.dim %x, %c0 : !images
  %y = tensor.empty(%batch) : !results
  %zero = arith.constant 0.0 : f64
  %zeros = linalg.fill ins(%zero : f64) outs(%y : !results) -> !results
  %0 = linalg.conv_2d_nchw_fchw ins(%x, %w : !images, !filters) outs(%zeros : !results) -> !results
  %1 = linalg.abs ins(%0 : !results) outs(%y : !results) -> !results
  %2 = linalg.sqrt ins(%1 : !results) outs(%y : !results) -> !results
  return %2 : !results
}
