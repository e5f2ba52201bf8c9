// Ops that upstream does not lower, or that look like others.
// RUN: %check %s

!out2 = !offload.region<2x4xi32, #offload.tile<2x4>>
!cube = memref<4x4x3xi32>
!out3 = !offload.region<4xi32, #offload.combine<@f, identity = 0 : i32, commutative>>

// It reads two columns as rows, and past the edge.
// CASE: transfer_skips_a_dimension
// CHECK: ( 111, 211, 311, -1 )
// CHECK: ( 112, 212, 312, -1 )
offload.kernel @columns(%x: !cube, %from: index, %out: !out2) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -1 : i32
  offload.view %mine = %out[] : !out2 as memref<2x4xi32> {
    %v = vector.transfer_read %x[%c1, %c1, %from], %pad
        {permutation_map = affine_map<(a, b, c) -> (c, a)>} : !cube, vector<2x4xi32>
    vector.transfer_write %v, %mine[%c0, %c0] : vector<2x4xi32>, memref<2x4xi32>
  }
  offload.return
}
func.func @transfer_skips_a_dimension() {
  %x = memref.alloca() : !cube
  affine.for %a = 0 to 4 {
    affine.for %b = 0 to 4 {
      affine.for %c = 0 to 3 {
        %0 = affine.apply affine_map<(a, b, c) -> (100 * a + 10 * b + c)>(%a, %b, %c)
        %1 = arith.index_cast %0 : index to i32
        memref.store %1, %x[%a, %b, %c] : !cube
      }
    }
  }
  %c1 = arith.constant 1 : index
  %out = memref.alloca() : memref<2x4xi32>
  offload.launch @columns(%x, %c1, %out) : !cube, index, memref<2x4xi32>
  affine.for %row = 0 to 2 {
    %v = affine.vector_load %out[%row, 0] : memref<2x4xi32>, vector<4xi32>
    vector.print %v : vector<4xi32>
  }
  return
}

// The kernel's loop looks like the combiner's, but adds its counter.
// CASE: term_is_a_loop_counter
// CHECK: ( 5, 5, 5, 5 )
func.func private @f(%a: i32, %b: i32) -> i32 {
  %z = arith.constant 0 : i32
  %o = arith.constant 1 : i32
  %new = scf.for %j = %z to %o step %o iter_args(%s = %a) -> i32 : i32 {
    %n = arith.addi %s, %b : i32
    scf.yield %n : i32
  }
  return %new : i32
}
offload.kernel @k(%x: memref<4xi32>, %out: !out3) {
  %c1 = arith.constant 1 : index
  offload.view %mine = %out[%i] : !out3 as memref<4xi32> {
    %t = memref.load %x[%i] : memref<4xi32>
    %key = arith.andi %i, %c1 : index
    %z = arith.constant 0 : i32
    %o = arith.constant 1 : i32
    %old = memref.load %mine[%key] : memref<4xi32>
    %new = scf.for %j = %z to %o step %o iter_args(%s = %old) -> i32 : i32 {
      %n = arith.addi %s, %j : i32
      scf.yield %n : i32
    }
    memref.store %new, %mine[%key] : memref<4xi32>
  }
  offload.return
}
memref.global "private" @x : memref<4xi32> = dense<[1, 2, 3, 4]>
memref.global "private" @out : memref<4xi32> = dense<5>
func.func @term_is_a_loop_counter() {
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xi32>
  %out = memref.get_global @out : memref<4xi32>
  offload.launch @k(%x, %out) threads(%c4) : memref<4xi32>, memref<4xi32>
  %v = affine.vector_load %out[0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
