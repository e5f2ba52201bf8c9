// Loops that look as if a team or a tile could take them.
// RUN: %check %s

!out2 = !offload.region<?xf32, #offload.linear>
!out3 = !offload.region<?x?xi32, #offload.tile<1x*>>
!row = memref<?xi32, strided<[?], offset: ?>>
!out4 = !offload.region<?x?xf32, #offload.linear>

// No thread enters the loop, so its bound does not matter.
// CASE: endless_sum_under_a_guard
// CHECK: 0
offload.kernel @k(%x: memref<?x?xf32>, %limit: index, %y: !out2) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c1 : memref<?x?xf32>
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %y[%i] : !out2 as memref<f32> {
    %fits = arith.cmpi sle, %limit, %n : index
    %r = scf.if %fits -> f32 {
      %s = scf.for %k = %c0 to %limit step %c1 iter_args(%a = %zero) -> f32 {
        %v = memref.load %x[%i, %k] : memref<?x?xf32>
        %b = arith.addf %a, %v : f32
        scf.yield %b : f32
      }
      scf.yield %s : f32
    } else {
      scf.yield %zero : f32
    }
    memref.store %r, %mine[] : memref<f32>
  }
  offload.return
}
func.func @endless_sum_under_a_guard() {
  %rows = arith.constant 4 : index
  %n = arith.constant 1000 : index
  %none = arith.constant 0x7fffffffffffffff : index
  %x = memref.alloc(%rows, %n) : memref<?x?xf32>
  %y = memref.alloc(%rows) : memref<?xf32>
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to 4 {
    affine.for %k = 0 to 1000 {
      memref.store %one, %x[%i, %k] : memref<?x?xf32>
    }
  }
  offload.launch @k(%x, %none, %y) : memref<?x?xf32>, index, memref<?xf32>
  %r = affine.load %y[1] : memref<?xf32>
  vector.print %r : f32
  return
}

// The same, for a loop round a shared one.
// CASE: endless_outer_loop_under_a_guard
// CHECK: 0
offload.kernel @k2(%x: memref<?x?xf32>, %limit: index, %y: !out2) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c1 : memref<?x?xf32>
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %y[%i] : !out2 as memref<f32> {
    %fits = arith.cmpi sle, %limit, %n : index
    %r = scf.if %fits -> f32 {
      %o = scf.for %t = %c0 to %limit step %c1 iter_args(%p = %zero) -> f32 {
        %s = scf.for %k = %c0 to %n step %c1 iter_args(%a = %zero) -> f32 {
          %v = memref.load %x[%i, %k] : memref<?x?xf32>
          %d = arith.subf %v, %p : f32
          %b = arith.addf %a, %d fastmath<reassoc> : f32
          scf.yield %b : f32
        }
        scf.yield %s : f32
      }
      scf.yield %o : f32
    } else {
      scf.yield %zero : f32
    }
    memref.store %r, %mine[] : memref<f32>
  }
  offload.return
}
func.func @endless_outer_loop_under_a_guard() {
  %rows = arith.constant 4 : index
  %n = arith.constant 1000 : index
  %none = arith.constant 0x7fffffffffffffff : index
  %x = memref.alloc(%rows, %n) : memref<?x?xf32>
  %y = memref.alloc(%rows) : memref<?xf32>
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to 4 {
    affine.for %k = 0 to 1000 {
      memref.store %one, %x[%i, %k] : memref<?x?xf32>
    }
  }
  offload.launch @k2(%x, %none, %y) : memref<?x?xf32>, index, memref<?xf32>
  %r = affine.load %y[1] : memref<?xf32>
  vector.print %r : f32
  return
}

// Every iteration updates one element.
// CASE: stride_of_zero
// CHECK: 499500
// CHECK: 0
offload.kernel @k3(%x: memref<?x?xi32>, %p: index, %y: !out3) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c1 : memref<?x?xi32>
  offload.view %mine = %y[%i, %j] : !out3 as !row {
    %v = memref.subview %mine[0] [%n] [%p] : !row to !row
    scf.for %k = %c0 to %n step %c1 {
      %a = memref.load %x[%i, %k] : memref<?x?xi32>
      %old = memref.load %v[%k] : !row
      %new = arith.addi %old, %a : i32
      memref.store %new, %v[%k] : !row
    }
  }
  offload.return
}
func.func @stride_of_zero() {
  %rows = arith.constant 4 : index
  %n = arith.constant 1000 : index
  %p = arith.constant 0 : index
  %x = memref.alloc(%rows, %n) : memref<?x?xi32>
  %y = memref.alloc(%rows, %n) : memref<?x?xi32>
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 4 {
    affine.for %k = 0 to 1000 {
      %v = arith.index_cast %k : index to i32
      memref.store %v, %x[%i, %k] : memref<?x?xi32>
      memref.store %zero, %y[%i, %k] : memref<?x?xi32>
    }
  }
  offload.launch @k3(%x, %p, %y) : memref<?x?xi32>, index, memref<?x?xi32>
  %r = affine.load %y[1, 0] : memref<?x?xi32>
  vector.print %r : i32
  %s = affine.load %y[1, 999] : memref<?x?xi32>
  vector.print %s : i32
  return
}

// The variable becomes an index.
// CASE: branch_writes_a_variable_too
// CHECK: 0
// CHECK: 1998
offload.kernel @k4(%x: memref<?x?xi32>, %p: index, %y: !out3) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c1 : memref<?x?xi32>
  %one = arith.constant 1 : i32
  offload.view %mine = %y[%i, %j] : !out3 as !row {
    scf.for %k = %c0 to %n step %c1 {
      %t = memref.alloca() : memref<index>
      %none = arith.constant -1000000000000 : index
      memref.store %none, %t[] : memref<index>
      %a = memref.load %x[%i, %k] : memref<?x?xi32>
      %c = arith.cmpi sgt, %a, %one : i32
      scf.if %c {
        memref.store %a, %mine[%k] : !row
        memref.store %k, %t[] : memref<index>
      } else {
        memref.store %c0, %t[] : memref<index>
      }
      %at = memref.load %t[] : memref<index>
      %b = memref.load %x[%i, %at] : memref<?x?xi32>
      %old = memref.load %mine[%k] : !row
      %new = arith.addi %old, %b : i32
      memref.store %new, %mine[%k] : !row
    }
  }
  offload.return
}
func.func @branch_writes_a_variable_too() {
  %rows = arith.constant 4 : index
  %n = arith.constant 1000 : index
  %p = arith.constant 0 : index
  %x = memref.alloc(%rows, %n) : memref<?x?xi32>
  %y = memref.alloc(%rows, %n) : memref<?x?xi32>
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 4 {
    affine.for %k = 0 to 1000 {
      %v = arith.index_cast %k : index to i32
      memref.store %v, %x[%i, %k] : memref<?x?xi32>
      memref.store %zero, %y[%i, %k] : memref<?x?xi32>
    }
  }
  offload.launch @k4(%x, %p, %y) : memref<?x?xi32>, index, memref<?x?xi32>
  %r = affine.load %y[1, 0] : memref<?x?xi32>
  vector.print %r : i32
  %s = affine.load %y[1, 999] : memref<?x?xi32>
  vector.print %s : i32
  return
}

// The outer loop makes no trip.
// CASE: inner_bound_is_never_loaded
// CHECK: 0
offload.kernel @k5(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %n: index, %y: !out4, %len: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %y[%i, %j] : !out4 as memref<f32> {
    %outer = memref.dim %len, %c0 : memref<?xindex>
    %r = scf.for %o = %c0 to %outer step %c1 iter_args(%s0 = %zero) -> f32 {
      %l = memref.load %len[%c0] : memref<?xindex>
      %in = scf.for %kk = %c0 to %l step %c1 iter_args(%s = %s0) -> f32 {
        %k = arith.minui %kk, %c1 : index
        %p = memref.load %a[%i, %k] : memref<?x?xf32>
        %q = memref.load %b[%k, %j] : memref<?x?xf32>
        %m = arith.mulf %p, %q : f32
        %t = arith.addf %s, %m fastmath<reassoc> : f32
        scf.yield %t : f32
      }
      scf.yield %in : f32
    }
    memref.store %r, %mine[] : memref<f32>
  }
  offload.return
}
func.func @make(%rows: index, %cols: index) -> memref<?x?xf32> {
  %x = memref.alloc(%rows, %cols) : memref<?x?xf32>
  affine.for %i = 0 to %rows {
    affine.for %k = 0 to %cols {
      %u = affine.apply affine_map<(i, k) -> ((i * 5 + k * 3 + k floordiv 4) mod 7)>(%i, %k)
      %w = arith.index_cast %u : index to i32
      %v = arith.sitofp %w : i32 to f32
      memref.store %v, %x[%i, %k] : memref<?x?xf32>
    }
  }
  return %x : memref<?x?xf32>
}
func.func @inner_bound_is_never_loaded() {
  %c0 = arith.constant 0 : index
  %M = arith.constant 40 : index
  %N = arith.constant 72 : index
  %K = arith.constant 50 : index
  %a = func.call @make(%M, %K) : (index, index) -> memref<?x?xf32>
  %b = func.call @make(%K, %N) : (index, index) -> memref<?x?xf32>
  %len = memref.alloc(%c0) : memref<?xindex>
  %y = memref.alloc(%M, %N) : memref<?x?xf32>
  offload.launch @k5(%a, %b, %K, %y, %len)
      : memref<?x?xf32>, memref<?x?xf32>, index, memref<?x?xf32>, memref<?xindex>
  %zero = arith.constant 0.0 : f64
  %all = affine.for %i = 0 to 2880 iter_args(%s = %zero) -> f64 {
    %v = affine.load %y[%i floordiv 72, %i mod 72] : memref<?x?xf32>
    %w = arith.extf %v : f32 to f64
    %ii = arith.index_cast %i : index to i32
    %f = arith.sitofp %ii : i32 to f64
    %m = arith.mulf %w, %f : f64
    %t = arith.addf %s, %m : f64
    affine.yield %t : f64
  }
  %int = arith.fptosi %all : f64 to i64
  vector.print %int : i64
  return
}
