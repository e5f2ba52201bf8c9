// Loops inside an owner's work, which a team of lanes may share. Each runs on rows that are empty,
// short, odd, and too long for one block. The digests come from NumPy.
// RUN: %check %s

!shapes = memref<7x2xindex>
memref.global "private" constant @shapes : !shapes =
    dense<[[5, 0], [0, 5], [1000, 3], [67, 129], [9, 4096], [3, 100003], [100003, 3]]>

// Element k, in row-major order, is (37 k + 11) mod 101.
func.func private @matrix(%rows: index, %columns: index) -> (!grid, !ints) {
  %size = arith.muli %rows, %columns : index
  %flat = call @noise(%size) : (index) -> !ints
  %x = memref.reinterpret_cast %flat to offset: [0], sizes: [%rows, %columns],
      strides: [%columns, 1] : !ints to !grid
  return %x, %flat : !grid, !ints
}

// CASE: row_sums
offload.kernel @by_rows(%x: !grid, %y: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %columns = memref.dim %x, %c1 : !grid
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %sum = scf.parallel (%j) = (%c0) to (%columns) step (%c1) init (%seven) -> i32 {
      %term = memref.load %x[%i, %j] : !grid
      scf.reduce(%term : i32) {
      ^bb0(%a: i32, %b: i32):
        %both = arith.addi %a, %b : i32
        scf.reduce.return %both : i32
      }
    }
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}
func.func @row_sums() {
  // CHECK: 6680135
  // CHECK: 0
  // CHECK: 1479392687
  // CHECK: -2072571245
  // CHECK: -77496034
  // CHECK: 670146754
  // CHECK: 1848106556
  %shapes = memref.get_global @shapes : !shapes
  affine.for %k = 0 to 7 {
    %rows = affine.load %shapes[%k, 0] : !shapes
    %columns = affine.load %shapes[%k, 1] : !shapes
    %x, %flat = func.call @matrix(%rows, %columns) : (index, index) -> (!grid, !ints)
    %y = func.call @iota(%rows) : (index) -> !ints
    offload.launch @by_rows(%x, %y) : !grid, !ints
    func.call @show_digest(%y) : (!ints) -> ()
  }
  return
}

// CASE: column_sums_that_may_be_reordered
offload.kernel @by_columns(%x: !grid, %y: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = memref.dim %x, %c0 : !grid
  offload.view %mine = %y[%j] : !out as memref<i32> {
    %sum = scf.for %i = %c0 to %rows step %c1 iter_args(%so_far = %zero) -> f32 {
      %whole = memref.load %x[%i, %j] : !grid
      %term = arith.sitofp %whole : i32 to f32
      %next = arith.addf %so_far, %term fastmath<reassoc> : f32
      scf.yield %next : f32
    }
    %result = arith.fptosi %sum : f32 to i32
    memref.store %result, %mine[] : memref<i32>
  }
  offload.return
}
func.func @column_sums_that_may_be_reordered() {
  // CHECK: 0
  // CHECK: 0
  // CHECK: 49678673
  // CHECK: 1298021558
  // CHECK: 550419813
  // CHECK: 2041368021
  // CHECK: 670057243
  %shapes = memref.get_global @shapes : !shapes
  affine.for %k = 0 to 7 {
    %rows = affine.load %shapes[%k, 0] : !shapes
    %columns = affine.load %shapes[%k, 1] : !shapes
    %x, %flat = func.call @matrix(%rows, %columns) : (index, index) -> (!grid, !ints)
    %y = func.call @iota(%columns) : (index) -> !ints
    offload.launch @by_columns(%x, %y) : !grid, !ints
    func.call @show_digest(%y) : (!ints) -> ()
  }
  return
}

// CASE: rows_rewritten_in_place
// Like a softmax: each element becomes (x - the row's maximum) * the row's sum.
!rows = !offload.region<?x?xi32, #offload.tile<1x*>>
offload.kernel @rescale(%x: !rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  offload.view %row = %x[] : !rows as !ints {
    %n = memref.dim %row, %c0 : !ints
    %top, %sum = scf.for %j = %c0 to %n step %c1 iter_args(%a = %zero, %b = %zero) -> (i32, i32) {
      %v = memref.load %row[%j] : !ints
      %larger = arith.maxsi %a, %v : i32
      %added = arith.addi %b, %v : i32
      scf.yield %larger, %added : i32, i32
    }
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %row[%j] : !ints
      %below = arith.subi %v, %top : i32
      %scaled = arith.muli %below, %sum : i32
      memref.store %scaled, %row[%j] : !ints
    }
  }
  offload.return
}
func.func @rows_rewritten_in_place() {
  // CHECK: 0
  // CHECK: 0
  // CHECK: -1065197949
  // CHECK: 96308524
  // CHECK: -1007260309
  // CHECK: 1729432097
  // CHECK: -490534265
  %shapes = memref.get_global @shapes : !shapes
  affine.for %k = 0 to 7 {
    %rows = affine.load %shapes[%k, 0] : !shapes
    %columns = affine.load %shapes[%k, 1] : !shapes
    %x, %flat = func.call @matrix(%rows, %columns) : (index, index) -> (!grid, !ints)
    offload.launch @rescale(%x) : !grid
    func.call @show_digest(%flat) : (!ints) -> ()
  }
  return
}

// CASE: running_sums_keep_their_order
offload.kernel @running(%x: !rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  offload.view %row = %x[] : !rows as !ints {
    %n = memref.dim %row, %c0 : !ints
    scf.for %j = %c1 to %n step %c1 {
      %before = arith.subi %j, %c1 : index
      %a = memref.load %row[%before] : !ints
      %b = memref.load %row[%j] : !ints
      %both = arith.addi %a, %b : i32
      memref.store %both, %row[%j] : !ints
    }
  }
  offload.return
}
func.func @running_sums_keep_their_order() {
  // CHECK: 0
  // CHECK: 0
  // CHECK: 1643913633
  // CHECK: -885313578
  // CHECK: 1300681654
  // CHECK: -290291903
  // CHECK: 883253870
  %shapes = memref.get_global @shapes : !shapes
  affine.for %k = 0 to 7 {
    %rows = affine.load %shapes[%k, 0] : !shapes
    %columns = affine.load %shapes[%k, 1] : !shapes
    %x, %flat = func.call @matrix(%rows, %columns) : (index, index) -> (!grid, !ints)
    offload.launch @running(%x) : !grid
    func.call @show_digest(%flat) : (!ints) -> ()
  }
  return
}

// CASE: first_least_of_each_row
!pair = vector<2xi32>
offload.kernel @argmin(%x: !grid, %y: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant dense<[999, -1]> : !pair
  %columns = memref.dim %x, %c1 : !grid
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %best = scf.parallel (%j) = (%c0) to (%columns) step (%c1) init (%none) -> !pair {
      %v = memref.load %x[%i, %j] : !grid
      %at = arith.index_cast %j : index to i32
      %term = vector.from_elements %v, %at : !pair
      scf.reduce(%term : !pair) {
      ^bb0(%a: !pair, %b: !pair):
        %u, %p = vector.to_elements %a : !pair
        %w, %q = vector.to_elements %b : !pair
        %less = arith.cmpi slt, %u, %w : i32
        %tie = arith.cmpi eq, %u, %w : i32
        %earlier = arith.cmpi slt, %p, %q : i32
        %left = arith.select %tie, %earlier, %less : i1
        %both = arith.select %left, %a, %b : !pair
        scf.reduce.return %both : !pair
      }
    }
    %place = vector.extract %best[1] : i32 from !pair
    memref.store %place, %mine[] : memref<i32>
  }
  offload.return
}
func.func @first_least_of_each_row() {
  // CHECK: -954305
  // CHECK: 0
  // CHECK: 79001249
  // CHECK: -1140938063
  // CHECK: -1855570043
  // CHECK: 26382
  // CHECK: 261747843
  %shapes = memref.get_global @shapes : !shapes
  affine.for %k = 0 to 7 {
    %rows = affine.load %shapes[%k, 0] : !shapes
    %columns = affine.load %shapes[%k, 1] : !shapes
    %x, %flat = func.call @matrix(%rows, %columns) : (index, index) -> (!grid, !ints)
    %y = func.call @iota(%rows) : (index) -> !ints
    offload.launch @argmin(%x, %y) : !grid, !ints
    func.call @show_digest(%y) : (!ints) -> ()
  }
  return
}

// CASE: a_plain_float_loop_keeps_its_order
// Each term is too small to change 2^24, but any two together would.
offload.kernel @absorbed(%x: !ints, %y: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %large = arith.constant 16777216.0 : f32
  %small = arith.constant 0.0078125 : f32
  %n = memref.dim %x, %c0 : !ints
  offload.view %mine = %y[] : !out as memref<i32> {
    %sum = scf.for %j = %c0 to %n step %c1 iter_args(%so_far = %large) -> f32 {
      %whole = memref.load %x[%j] : !ints
      %real = arith.sitofp %whole : i32 to f32
      %term = arith.mulf %real, %small : f32
      %next = arith.addf %so_far, %term : f32
      scf.yield %next : f32
    }
    %result = arith.fptosi %sum : f32 to i32
    memref.store %result, %mine[] : memref<i32>
  }
  offload.return
}
func.func @a_plain_float_loop_keeps_its_order() {
  %c1 = arith.constant 1 : index
  %n = arith.constant 50000 : index
  %x = call @noise(%n) : (index) -> !ints
  %y = call @iota(%c1) : (index) -> !ints
  offload.launch @absorbed(%x, %y) : !ints, !ints
  // CHECK: 16777216
  call @show_sum(%y) : (!ints) -> ()
  return
}

// CASE: float_sums_repeat
// Adds the bits of a sum that rounds to each owner's element.
offload.kernel @rounded(%x: !grid, %sign: i32, %y: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %third = arith.constant 0.333 : f32
  %columns = memref.dim %x, %c1 : !grid
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %sum = scf.parallel (%j) = (%c0) to (%columns) step (%c1) init (%zero) -> f32 {
      %whole = memref.load %x[%i, %j] : !grid
      %real = arith.sitofp %whole : i32 to f32
      %term = arith.mulf %real, %third : f32
      scf.reduce(%term : f32) {
      ^bb0(%a: f32, %b: f32):
        %both = arith.addf %a, %b : f32
        scf.reduce.return %both : f32
      }
    }
    %bits = arith.bitcast %sum : f32 to i32
    %signed = arith.muli %bits, %sign : i32
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %signed : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}
func.func @float_sums_repeat() {
  %c3 = arith.constant 3 : index
  %columns = arith.constant 400000 : index
  %plus = arith.constant 1 : i32
  %minus = arith.constant -1 : i32
  %x, %flat = call @matrix(%c3, %columns) : (index, index) -> (!grid, !ints)
  %y = call @iota(%c3) : (index) -> !ints
  affine.for %turn = 0 to 5 {
    offload.launch @rounded(%x, %plus, %y) : !grid, i32, !ints
    offload.launch @rounded(%x, %minus, %y) : !grid, i32, !ints
  }
  // CHECK: 33
  call @show_digest(%y) : (!ints) -> ()
  return
}

// CASE: a_loop_past_32_bits on=gpu
!wide = !offload.region<i64, #offload.linear>
offload.kernel @high_bits(%n: index, %y: !wide) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c30 = arith.constant 30 : index
  %zero = arith.constant 0 : i64
  offload.view %mine = %y[] : !wide as memref<i64> {
    %sum = scf.parallel (%j) = (%c0) to (%n) step (%c1) init (%zero) -> i64 {
      %high = arith.shrui %j, %c30 : index
      %term = arith.index_cast %high : index to i64
      scf.reduce(%term : i64) {
      ^bb0(%a: i64, %b: i64):
        %both = arith.addi %a, %b : i64
        scf.reduce.return %both : i64
      }
    }
    memref.store %sum, %mine[] : memref<i64>
  }
  offload.return
}
func.func @a_loop_past_32_bits() {
  %size = arith.constant 4294967301 : index
  %n = call @opaque(%size) : (index) -> index
  %y = memref.alloca() : memref<i64>
  offload.launch @high_bits(%n, %y) : index, memref<i64>
  %sum = memref.load %y[] : memref<i64>
  // CHECK: 6442450964
  vector.print %sum : i64
  return
}
