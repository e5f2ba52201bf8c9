// Host code that chains, fusion and reshaping must not mistake for the usual. The values are -O0's.
// RUN: %check %s
// RUN: %check %s on=emulated --no-bounds-checks

!g = memref<?x?xi32>
!in = memref<?x?xi32, strided<[?, 1], offset: ?>>
!r = !offload.region<?x?xi32, strided<[?, 1], offset: ?>, #offload.linear>
!w = !offload.region<?x?xi32, #offload.linear>
!v = memref<?xi32>
!r2 = !offload.region<?xi32, #offload.linear>
!v2 = memref<?xindex>
!r3 = !offload.region<?xindex, #offload.linear>
!d = !offload.region<?xindex, #offload.disjoint>

// Later rounds read what the last chained one left in a temporary.
// CASE: temporary_read_by_later_rounds
// CHECK: -1044108312
// CHECK: -1430732430
offload.kernel @sten(%x: !g, %y: !r) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k = arith.constant 3 : i32
  offload.view %m = %y[%i, %j] : !r as memref<i32> {
    %i1 = arith.addi %i, %c1 : index
    %i2 = arith.addi %i, %c2 : index
    %j1 = arith.addi %j, %c1 : index
    %j2 = arith.addi %j, %c2 : index
    %a = memref.load %x[%i, %j1] : !g
    %b = memref.load %x[%i2, %j1] : !g
    %c = memref.load %x[%i1, %j] : !g
    %d = memref.load %x[%i1, %j2] : !g
    %0 = arith.muli %a, %k : i32
    %1 = arith.addi %0, %b : i32
    %2 = arith.addi %1, %c : i32
    %3 = arith.addi %2, %d : i32
    memref.store %3, %m[] : memref<i32>
  }
  offload.return
}
offload.kernel @add2(%x: !g, %y: !w, %s: i32) {
  offload.view %m = %y[%i, %j] : !w as memref<i32> {
    %a = memref.load %x[%i, %j] : !g
    %0 = arith.addi %a, %s : i32
    memref.store %0, %m[] : memref<i32>
  }
  offload.return
}
func.func private @make(%n: index, %k: index) -> !g {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = memref.alloc(%n, %n) : !g
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %0 = arith.muli %i, %k : index
      %1 = arith.xori %0, %j : index
      %2 = arith.index_cast %1 : index to i32
      memref.store %2, %x[%i, %j] : !g
    }
  }
  return %x : !g
}
func.func private @digest2(%x: !g) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %p = arith.constant 31 : i32
  %n = memref.dim %x, %c0 : !g
  %m = memref.dim %x, %c1 : !g
  %s = scf.for %i = %c0 to %n step %c1 iter_args(%a = %z) -> i32 {
    %t = scf.for %j = %c0 to %m step %c1 iter_args(%b = %a) -> i32 {
      %v = memref.load %x[%i, %j] : !g
      %0 = arith.muli %b, %p : i32
      %1 = arith.addi %0, %v : i32
      scf.yield %1 : i32
    }
    scf.yield %t : i32
  }
  vector.print %s : i32
  return
}
func.func @temporary_read_by_later_rounds() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %n = arith.constant 20 : index
  %m = arith.constant 18 : index
  %one = arith.constant 1 : i32
  %u = func.call @make(%n, %c7) : (index, index) -> !g
  %v = func.call @make(%n, %c6) : (index, index) -> !g
  %ui = memref.subview %u[1, 1] [%m, %m] [1, 1] : !g to !in
  %vi = memref.subview %v[1, 1] [%m, %m] [1, 1] : !g to !in
  %tmp = memref.alloc(%n, %n) : !g
  scf.for %t = %c0 to %c6 step %c1 {
    %early = arith.cmpi slt, %t, %c4 : index
    scf.if %early {
      offload.launch @add2(%u, %tmp, %one) : !g, !g, i32
      offload.launch @sten(%tmp, %ui) : !g, !in
    } else {
      offload.launch @sten(%tmp, %vi) : !g, !in
    }
  }
  memref.dealloc %tmp : !g
  func.call @digest2(%u) : (!g) -> ()
  func.call @digest2(%v) : (!g) -> ()
  return
}

// Only every other round writes the temporary.
// CASE: temporary_refreshed_sometimes
// CHECK: -820291456
// CHECK: 345553254
func.func @temporary_refreshed_sometimes() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %n = arith.constant 20 : index
  %m = arith.constant 18 : index
  %one = arith.constant 1 : i32
  %u = func.call @make(%n, %c7) : (index, index) -> !g
  %v = func.call @make(%n, %c6) : (index, index) -> !g
  %ui = memref.subview %u[1, 1] [%m, %m] [1, 1] : !g to !in
  %vi = memref.subview %v[1, 1] [%m, %m] [1, 1] : !g to !in
  %tmp = memref.alloc(%n, %n) : !g
  scf.for %t = %c0 to %c2 step %c1 {
    %r = arith.remui %t, %c2 : index
    %even = arith.cmpi eq, %r, %c0 : index
    scf.if %even {
      offload.launch @add2(%u, %tmp, %one) : !g, !g, i32
    }
    offload.launch @sten(%tmp, %vi) : !g, !in
  }
  memref.dealloc %tmp : !g
  func.call @digest2(%u) : (!g) -> ()
  func.call @digest2(%v) : (!g) -> ()
  return
}

// The program's own branch is no guard of a fusion.
// CASE: branch_round_unfused_launches
// CHECK: 0
memref.global constant @lut : memref<32xi32> = dense<[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32]>
offload.kernel @step(%x: !v, %y: !r2, %lut: memref<32xi32>, %columns: index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  offload.view %m = %y[%i] : !r2 as memref<i32> {
    %i1 = arith.addi %i, %c1 : index
    %a = memref.load %x[%i] : !v
    %b = memref.load %x[%i1] : !v
    %ai = arith.index_cast %a : i32 to index
    %bi = arith.index_cast %b : i32 to index
    %p = arith.andi %ai, %c3 : index
    %q = arith.andi %bi, %c7 : index
    %p4 = arith.muli %p, %c4 : index
    %at = arith.addi %p4, %q : index
    %l = memref.load %lut[%at] : memref<32xi32>
    %col = arith.remui %i, %columns : index
    %c = arith.index_cast %col : index to i32
    %0 = arith.addi %a, %l : i32
    %1 = arith.addi %0, %c : i32
    memref.store %1, %m[] : memref<i32>
  }
  offload.return
}
offload.kernel @clear(%y: !r2) {
  %z = arith.constant 0 : i32
  offload.view %m = %y[%i] : !r2 as memref<i32> {
    memref.store %z, %m[] : memref<i32>
  }
  offload.return
}
func.func @branch_round_unfused_launches() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %n = arith.constant 64 : index
  %n1 = arith.constant 65 : index
  %lut = memref.get_global @lut : memref<32xi32>
  %u = memref.alloc(%n1) : !v
  %v = memref.alloc(%n1) : !v
  offload.launch @clear(%u) : !v
  offload.launch @clear(%v) : !v
  %us = memref.subview %u[0] [%n] [1] : !v to memref<?xi32, strided<[1]>>
  %vs = memref.subview %v[0] [%n] [1] : !v to memref<?xi32, strided<[1]>>
  %ui = memref.cast %us : memref<?xi32, strided<[1]>> to !v
  %vi = memref.cast %vs : memref<?xi32, strided<[1]>> to !v
  scf.for %t = %c0 to %c6 step %c1 {
    %last = arith.cmpi eq, %t, %c5 : index
    scf.if %last {
      offload.launch @clear(%u) : !v
    } else {
      offload.launch @step(%u, %vi, %lut, %c8) : !v, !v, memref<32xi32>, index
      offload.launch @step(%v, %ui, %lut, %c8) : !v, !v, memref<32xi32>, index
    }
  }
  %r = memref.load %u[%c5] : !v
  vector.print %r : i32
  return
}

// A division stays behind the check that protects it.
// CASE: division_after_its_check
memref.global @zero : memref<i32> = dense<0>
offload.kernel @stenk(%x: !g, %y: !r, %k: i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  offload.view %m = %y[%i, %j] : !r as memref<i32> {
    %i1 = arith.addi %i, %c1 : index
    %i2 = arith.addi %i, %c2 : index
    %j1 = arith.addi %j, %c1 : index
    %j2 = arith.addi %j, %c2 : index
    %a = memref.load %x[%i, %j1] : !g
    %b = memref.load %x[%i2, %j1] : !g
    %c = memref.load %x[%i1, %j] : !g
    %d = memref.load %x[%i1, %j2] : !g
    %0 = arith.muli %a, %k : i32
    %1 = arith.addi %0, %b : i32
    %2 = arith.addi %1, %c : i32
    %3 = arith.addi %2, %d : i32
    memref.store %3, %m[] : memref<i32>
  }
  offload.return
}
func.func @division_after_its_check() {
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %n = arith.constant 20 : index
  %m = arith.constant 18 : index
  %one = arith.constant 1 : i32
  %u = func.call @make(%n, %c7) : (index, index) -> !g
  %v = func.call @make(%n, %c6) : (index, index) -> !g
  %ui = memref.subview %u[1, 1] [%m, %m] [1, 1] : !g to !in
  %vi = memref.subview %v[1, 1] [%m, %m] [1, 1] : !g to !in
  %gz = memref.get_global @zero : memref<i32>
  %d = memref.load %gz[] : memref<i32>
  %z = arith.constant 0 : i32
  %k = arith.constant 1000 : i32
  %tmp = memref.alloc(%n, %n) : !g
  offload.launch @add2(%u, %tmp, %one) : !g, !g, i32
  %ok = arith.cmpi ne, %d, %z : i32
  // ERROR: the divisor is zero
  offload.require %ok, "the divisor is zero"
  %q = arith.divsi %k, %d : i32
  offload.launch @stenk(%tmp, %vi, %q) : !g, !in, i32
  vector.print %q : i32
  func.call @digest2(%u) : (!g) -> ()
  func.call @digest2(%v) : (!g) -> ()
  return
}

// So does an allocation on the stack.
// CASE: alloca_after_its_check
memref.global @huge : memref<index> = dense<100000000>
func.func @alloca_after_its_check() {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %n = arith.constant 20 : index
  %m = arith.constant 18 : index
  %one = arith.constant 1 : i32
  %u = func.call @make(%n, %c7) : (index, index) -> !g
  %v = func.call @make(%n, %c6) : (index, index) -> !g
  %ui = memref.subview %u[1, 1] [%m, %m] [1, 1] : !g to !in
  %vi = memref.subview %v[1, 1] [%m, %m] [1, 1] : !g to !in
  %gz = memref.get_global @huge : memref<index>
  %d = memref.load %gz[] : memref<index>
  offload.launch @add2(%u, %v, %one) : !g, !g, i32
  %ok = arith.cmpi slt, %d, %n : index
  // ERROR: too large for the stack
  offload.require %ok, "too large for the stack"
  %s = memref.alloca(%d, %c1) : !g
  offload.launch @add2(%v, %u, %one) : !g, !g, i32
  func.call @digest2(%s) : (!g) -> ()
  func.call @digest2(%u) : (!g) -> ()
  func.call @digest2(%v) : (!g) -> ()
  return
}

// The host's vector runs on into the next row.
// CASE: vector_load_across_rows
// CHECK: ( 19, 20, 8, 7 )
// CHECK: -820291456
// CHECK: -1619291776
func.func @vector_load_across_rows() {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %n = arith.constant 20 : index
  %m = arith.constant 18 : index
  %one = arith.constant 1 : i32
  %u = func.call @make(%n, %c7) : (index, index) -> !g
  %v = func.call @make(%n, %c6) : (index, index) -> !g
  %ui = memref.subview %u[1, 1] [%m, %m] [1, 1] : !g to !in
  %vi = memref.subview %v[1, 1] [%m, %m] [1, 1] : !g to !in
  offload.launch @add2(%u, %v, %one) : !g, !g, i32
  %w = vector.load %v[%c0, %m] : !g, vector<4xi32>
  vector.print %w : vector<4xi32>
  func.call @digest2(%u) : (!g) -> ()
  func.call @digest2(%v) : (!g) -> ()
  return
}

// Where strips overlap, an index from a field is junk.
// CASE: lookup_in_the_overlap
// CHECK: 166205568
// CHECK: 461248640
// CHECK: -277065402
offload.kernel @look(%x: !g, %y: !r, %table: !g, %base: i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  offload.view %m = %y[%i, %j] : !r as memref<i32> {
    %i2 = arith.addi %i, %c2 : index
    %j2 = arith.addi %j, %c2 : index
    %a = memref.load %x[%i, %j] : !g
    %b = memref.load %x[%i2, %j2] : !g
    %d = arith.subi %a, %base : i32
    %k = arith.index_cast %d : i32 to index
    %l = memref.load %table[%k, %c0] : !g
    %1 = arith.addi %l, %b : i32
    memref.store %1, %m[] : memref<i32>
  }
  offload.return
}
func.func @lookup_in_the_overlap() {
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %n = arith.constant 100 : index
  %m = arith.constant 98 : index
  %one = arith.constant 1 : i32
  %u = func.call @make(%n, %c7) : (index, index) -> !g
  %v = func.call @make(%n, %c6) : (index, index) -> !g
  %ui = memref.subview %u[1, 1] [%m, %m] [1, 1] : !g to !in
  %vi = memref.subview %v[1, 1] [%m, %m] [1, 1] : !g to !in
  %base = arith.constant 1000000000 : i32
  %big = arith.constant 1100 : index
  %table = func.call @make(%big, %c7) : (index, index) -> !g
  %tmp = memref.alloc(%n, %n) : !g
  %ids = memref.alloc(%n, %n) : !g
  offload.launch @add2(%u, %ids, %base) : !g, !g, i32
  func.call @digest2(%ids) : (!g) -> ()
  offload.launch @add2(%ids, %tmp, %one) : !g, !g, i32
  offload.launch @look(%tmp, %vi, %table, %base) : !g, !in, !g, i32
  func.call @digest2(%u) : (!g) -> ()
  func.call @digest2(%v) : (!g) -> ()
  return
}

// These three are proved of the flat id.
// CASE: flat_with_a_first_thread
// CHECK: 0
offload.kernel @k(%y: !r3, %z: !d, %n: index, %s: index, %total: index) {
  %c0 = arith.constant 0 : index
  offload.view %m = %y[%i] : !r3 as memref<index>, %all = %z : !d as !v2 {
    %row = arith.divui %i, %n : index
    %col = arith.remui %i, %n : index
    memref.store %row, %m[] : memref<index>
    %first = arith.cmpi eq, %i, %c0 : index
    scf.if %first {
      memref.store %col, %all[%s] : !v2
    }
  }
  offload.return
}
func.func @flat_with_a_first_thread() {
  %n = arith.constant 16 : index
  %s = arith.constant 4 : index
  %total = arith.constant 64 : index
  %big = arith.constant 4096 : index
  %y = memref.alloc(%total) : !v2
  %z = memref.alloc(%big) : !v2
  offload.launch @k(%y, %z, %n, %s, %total) : !v2, !v2, index, index, index
  %r = memref.load %z[%s] : !v2
  vector.print %r : index
  return
}

// A periodic shift.
// CASE: flat_with_a_periodic_store
// CHECK: 0
offload.kernel @k2(%y: !r3, %z: !d, %n: index, %s: index, %total: index) {
  offload.view %m = %y[%i] : !r3 as memref<index>, %all = %z : !d as !v2 {
    %row = arith.divui %i, %n : index
    %col = arith.remui %i, %n : index
    memref.store %row, %m[] : memref<index>
    %a = arith.addi %i, %s : index
    %at = arith.remui %a, %total : index
    memref.store %col, %all[%at] : !v2
  }
  offload.return
}
func.func @flat_with_a_periodic_store() {
  %n = arith.constant 16 : index
  %s = arith.constant 4 : index
  %total = arith.constant 64 : index
  %big = arith.constant 4096 : index
  %y = memref.alloc(%total) : !v2
  %z = memref.alloc(%big) : !v2
  offload.launch @k2(%y, %z, %n, %s, %total) : !v2, !v2, index, index, index
  %r = memref.load %z[%s] : !v2
  vector.print %r : index
  return
}

// Every other thread.
// CASE: flat_with_even_threads
// CHECK: 8
offload.kernel @k3(%y: !r3, %z: !d, %n: index, %s: index, %total: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  offload.view %m = %y[%i] : !r3 as memref<index>, %all = %z : !d as !v2 {
    %row = arith.divui %i, %n : index
    %col = arith.remui %i, %n : index
    memref.store %row, %m[] : memref<index>
    %a = arith.remui %i, %c2 : index
    %e = arith.cmpi eq, %a, %c0 : index
    scf.if %e {
      %h = arith.divui %i, %c2 : index
      memref.store %col, %all[%h] : !v2
    }
  }
  offload.return
}
func.func @flat_with_even_threads() {
  %n = arith.constant 16 : index
  %s = arith.constant 4 : index
  %total = arith.constant 64 : index
  %big = arith.constant 4096 : index
  %y = memref.alloc(%total) : !v2
  %z = memref.alloc(%big) : !v2
  offload.launch @k3(%y, %z, %n, %s, %total) : !v2, !v2, index, index, index
  %r = memref.load %z[%s] : !v2
  vector.print %r : index
  return
}
