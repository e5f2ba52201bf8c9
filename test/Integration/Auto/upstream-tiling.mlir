// What upstream's transformations leave: promoted tiles, masked vectors, and linalg in a launch.
// Each case prints the last of the sums that it makes.
// RUN: %check %s --auto on=discrete,emulated,cuda
// RUN: %check %s --auto --sanitize on=discrete

!square = memref<10x10xf32>
!quarter = memref<5x5xf32, strided<[10, 1], offset: ?>>
!shared = memref<5x5xf32, #gpu.address_space<workgroup>>

func.func private @filled(%value: f32) -> !square {
  %m = memref.alloc() : !square
  linalg.fill ins(%value : f32) outs(%m : !square)
  return %m : !square
}

func.func private @operands() -> (!square, !square) {
  %zero = arith.constant 0.0 : f32
  %two = arith.constant 2.0 : f32
  %x = call @filled(%two) : (f32) -> !square
  %y = call @filled(%zero) : (f32) -> !square
  return %x, %y : !square, !square
}

func.func private @print_last(%y: !square) {
  %0 = affine.load %y[9, 9] : !square
  vector.print %0 : f32
  return
}

// One tile is allocated before the loop, and one in each round.
// CASE: promoted
// CHECK: 8
func.func @promoted() {
  %x, %y = call @operands() : () -> (!square, !square)
  %hoisted = memref.alloc() : !shared
  scf.forall (%i, %j) = (0, 0) to (10, 10) step (5, 5) {
    affine.for %k = 0 to 10 step 5 {
      %local = memref.alloc() : memref<5x5xf32>
      %a = memref.subview %x[%i, %k] [5, 5] [1, 1] : !square to !quarter
      memref.copy %a, %hoisted : !quarter to !shared
      memref.copy %a, %local : !quarter to memref<5x5xf32>
      gpu.barrier
      %c = memref.subview %y[%i, %j] [5, 5] [1, 1] : !square to !quarter
      scf.forall (%r, %s) in (5, 5) {
        %0 = memref.load %hoisted[%s, %r] : !shared
        %1 = memref.load %local[%s, %s] : memref<5x5xf32>
        %2 = memref.load %c[%r, %s] : !quarter
        %3 = arith.mulf %0, %1 : f32
        %4 = arith.addf %2, %3 : f32
        memref.store %4, %c[%r, %s] : !quarter
      } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
      memref.dealloc %local : memref<5x5xf32>
    }
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  memref.dealloc %hoisted : !shared
  call @print_last(%y) : (!square) -> ()
  return
}

// CASE: masked
// CHECK: 2
func.func @masked() {
  %width = arith.constant 10 : index
  %x, %y = call @operands() : () -> (!square, !square)
  call @copy_masked(%x, %y, %width) : (!square, !square, index) -> ()
  call @print_last(%y) : (!square) -> ()
  return
}

// CASE: mask_too_wide
func.func @mask_too_wide() {
  %width = arith.constant 11 : index
  %x, %y = call @operands() : () -> (!square, !square)
  call @copy_masked(%x, %y, %width) : (!square, !square, index) -> ()
  call @print_last(%y) : (!square) -> ()
  return
}

func.func private @copy_masked(%x: !square, %y: !square, %width: index) {
  %zero = arith.constant 0.0 : f32
  scf.forall (%i) in (10) {
    scf.forall (%j) = (0) to (10) step (4) {
      %rest = arith.subi %width, %j : index
      %mask = vector.create_mask %rest : vector<4xi1>
      // ERROR: index 10 is out of bounds for dimension 1 ...
      %0 = vector.transfer_read %x[%i, %j], %zero, %mask {in_bounds = [true]} : !square, vector<4xf32>
      vector.transfer_write %0, %y[%i, %j], %mask {in_bounds = [true]} : vector<4xf32>, !square
    } {mapping = [#gpu.thread<x>]}
  } {mapping = [#gpu.block<x>]}
  return
}

// The mask lists its dimensions in the buffer's order, and omits the broadcast one.
// CASE: masked_and_permuted
// CHECK: 12
func.func @masked_and_permuted() {
  %zero = arith.constant 0.0 : f32
  %ten = arith.constant 10 : index
  %x, %y = call @operands() : () -> (!square, !square)
  scf.forall (%i) = (0) to (10) step (8) {
    scf.forall (%j) = (0) to (10) step (3) {
      %rows = arith.subi %ten, %i : index
      %columns = arith.subi %ten, %j : index
      %mask = vector.create_mask %rows, %columns : vector<8x3xi1>
      %0 = vector.transfer_read %x[%i, %j], %zero, %mask
          {in_bounds = [true, true, true], permutation_map = affine_map<(i, j) -> (0, j, i)>}
          : !square, vector<3x3x8xf32>
      %1 = vector.multi_reduction <add>, %0, %zero [0, 1, 2] : vector<3x3x8xf32> to f32
      %end = affine.min affine_map<(i) -> (i + 7, 9)>(%i)
      memref.store %1, %y[%end, %j] : !square
    } {mapping = [#gpu.thread<x>]}
  } {mapping = [#gpu.block<x>]}
  call @print_last(%y) : (!square) -> ()
  return
}

// CASE: product_in_a_launch
// CHECK: 20
func.func @product_in_a_launch() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %x, %y = call @operands() : () -> (!square, !square)
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %i = arith.muli %bx, %c5 : index
    %j = arith.muli %tx, %c5 : index
    %a = memref.subview %x[%i, %j] [5, 5] [1, 1] : !square to !quarter
    %c = memref.subview %y[%i, %j] [5, 5] [1, 1] : !square to !quarter
    linalg.matmul ins(%a, %a : !quarter, !quarter) outs(%c : !quarter)
    gpu.terminator
  }
  call @print_last(%y) : (!square) -> ()
  return
}
