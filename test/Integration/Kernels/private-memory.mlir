// A thread's own array, indexed at run time so that it cannot stay in registers.
// RUN: %check %s

// Thread i fills its array with 100 * i + k, and reads element 7 * i.
// CASE: array
offload.kernel @pick(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %own = memref.alloca() : memref<200xi32>
    affine.for %k = 0 to 200 {
      %c100 = arith.constant 100 : index
      %base = arith.muli %i, %c100 : index
      %both = arith.addi %base, %k : index
      %v = arith.index_cast %both : index to i32
      memref.store %v, %own[%k] : memref<200xi32>
    }
    %c7_i32 = arith.constant 7 : i32
    %entry = memref.load %x[%i] : !ints
    %scaled = arith.muli %entry, %c7_i32 : i32
    %at = arith.index_cast %scaled : i32 to index
    %v = memref.load %own[%at] : memref<200xi32>
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @array() {
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @pick(%x, %y) : !ints, !ints
  // CHECK: ( 0, 107, 214, 321, 428, 535, 642, 749 )
  call @show8(%y) : (!ints) -> ()
  return
}

// No GPU has atomic instructions for this memory. With m = max(3, i), the element goes from 3 to
// m, 3 * m and 3 * m - m, and each op gives the value before it.
// CASE: atomics
!own = memref<64xf32>
offload.kernel @update(%x: !ints, %y: !out) {
  %three = arith.constant 3.0 : f32
  %hundred = arith.constant 100.0 : f32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %own = memref.alloca() : !own
    affine.for %k = 0 to 64 {
      memref.store %three, %own[%k] : !own
    }
    %entry = memref.load %x[%i] : !ints
    %at = arith.index_cast %entry : i32 to index
    %real = arith.sitofp %entry : i32 to f32
    %first = memref.atomic_rmw maximumf %real, %own[%at] : (f32, !own) -> f32
    %second = memref.atomic_rmw mulf %first, %own[%at] : (f32, !own) -> f32
    %third = memref.generic_atomic_rmw %own[%at] : !own {
    ^bb0(%old: f32):
      %new = arith.subf %old, %second : f32
      memref.atomic_yield %new : f32
    }
    %last = memref.load %own[%at] : !own
    %both = math.fma %third, %hundred, %last : f32
    %v = arith.fptosi %both : f32 to i32
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
func.func @atomics() {
  %x = call @iota8() : () -> !ints
  %y = call @iota8() : () -> !ints
  offload.launch @update(%x, %y) : !ints, !ints
  // CHECK: ( 906, 906, 906, 906, 1208, 1510, 1812, 2114 )
  call @show8(%y) : (!ints) -> ()
  return
}
