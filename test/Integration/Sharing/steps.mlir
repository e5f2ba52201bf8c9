// Steps that move accesses past each other. The digests come from plain Python.
// RUN: %check %s
// RUN: %check %s on=discrete --sanitize

func.func private @as_matrix(%flat: !ints, %rows: index, %columns: index) -> !grid {
  %x = memref.reinterpret_cast %flat to offset: [0], sizes: [%rows, %columns],
      strides: [%columns, 1] : !ints to !grid
  return %x : !grid
}

// CASE: items_behind_a_guard
offload.kernel @guarded(%x: !ints, %n: index, %y: !out) attributes {
    offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = x, items = 4>, #offload.vectorize<0, 2>]}>} {
  %c2 = arith.constant 2 : index
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %is_inside = arith.cmpi slt, %i, %n : index
    scf.if %is_inside {
      %further = arith.addi %i, %c2 : index
      %a = memref.load %x[%i] : !ints
      %b = memref.load %x[%further] : !ints
      %sum = arith.addi %a, %b : i32
      memref.store %sum, %mine[] : memref<i32>
    }
  }
  offload.return
}
func.func @items_behind_a_guard() {
  %c998 = arith.constant 998 : index
  %c1001 = arith.constant 1001 : index
  %c1003 = arith.constant 1003 : index
  %x = call @noise(%c1003) : (index) -> !ints
  %y = call @iota(%c1001) : (index) -> !ints
  offload.launch @guarded(%x, %c998, %y) : !ints, index, !ints
  // CHECK: 307186506
  call @show_digest(%y) : (!ints) -> ()
  return
}

// CASE: loads_before_stores
!columns = !offload.region<?x?xi32, #offload.tile<* x 1>>
!column = memref<?x1xi32, strided<[?, 1], offset: ?>>
offload.kernel @differences(%y: !columns) attributes {
    offload.schedule = #offload.schedule<{any = [#offload.load_early]}>} {
  %seven = arith.constant 7 : i32
  offload.view %mine = %y[%i, %j] : !columns as !column {
    %last = affine.for %row = 1 to 5 iter_args(%carried = %seven) -> i32 {
      %old = affine.load %mine[%row, 0] : !column
      affine.store %carried, %mine[%row, 0] : !column
      %next = arith.subi %carried, %old : i32
      affine.yield %next : i32
    }
    // This load must stay after the store to its element.
    %first = affine.load %mine[1, 0] : !column
    %sum = arith.addi %last, %first : i32
    affine.store %sum, %mine[5, 0] : !column
  }
  offload.return
}
func.func @loads_before_stores() {
  %c6 = arith.constant 6 : index
  %c33 = arith.constant 33 : index
  %c198 = arith.constant 198 : index
  %flat = call @noise(%c198) : (index) -> !ints
  %y = call @as_matrix(%flat, %c6, %c33) : (!ints, index, index) -> !grid
  offload.launch @differences(%y) : !grid
  // CHECK: 387912129
  call @show_digest(%flat) : (!ints) -> ()
  return
}

// CASE: tiles_with_a_branch
!product = !offload.region<?x?xi32, #offload.linear>
offload.kernel @odd_products(%a: !grid, %c: !product) attributes {
    offload.schedule = #offload.schedule<{any = [#offload.block_tile<rows = 2, columns = 2>]}>} {
  %zero = arith.constant 0 : i32
  offload.view %mine = %c[%i, %j] : !product as memref<i32> {
    %sum = affine.for %k = 0 to 19 iter_args(%so_far = %zero) -> i32 {
      %left = memref.load %a[%i, %k] : !grid
      %right = memref.load %a[%k, %j] : !grid
      %term = arith.muli %left, %right : i32
      %next = arith.addi %so_far, %term : i32
      affine.yield %next : i32
    }
    %is_odd = arith.trunci %sum : i32 to i1
    scf.if %is_odd {
      memref.store %sum, %mine[] : memref<i32>
    }
  }
  offload.return
}
func.func @tiles_with_a_branch() {
  %c19 = arith.constant 19 : index
  %c361 = arith.constant 361 : index
  %x = call @noise(%c361) : (index) -> !ints
  %y = call @iota(%c361) : (index) -> !ints
  %a = call @as_matrix(%x, %c19, %c19) : (!ints, index, index) -> !grid
  %c = call @as_matrix(%y, %c19, %c19) : (!ints, index, index) -> !grid
  offload.launch @odd_products(%a, %c) : !grid, !grid
  // CHECK: 225410040
  call @show_digest(%y) : (!ints) -> ()
  return
}

// CASE: a_chain_between_wide_loops
!rows = !offload.region<?x?xi32, #offload.tile<1 x *>>
!row = memref<1x?xi32, strided<[?, 1], offset: ?>>
offload.kernel @hash_rows(%y: !rows) attributes {offload.schedule = #offload.schedule<{
    any = [#offload.team<layout = rows, items = 2, width = 4, threads = 128>]}>} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  offload.view %mine = %y[%i, %j] : !rows as !row {
    affine.for %k = 0 to 200 {
      %old = affine.load %mine[0, %k] : !row
      %new = arith.addi %old, %one : i32
      affine.store %new, %mine[0, %k] : !row
    }
    %hash = affine.for %k = 0 to 200 iter_args(%so_far = %zero) -> i32 {
      %term = affine.load %mine[0, %k] : !row
      %scaled = arith.muli %so_far, %three : i32
      %next = arith.addi %scaled, %term : i32
      affine.yield %next : i32
    }
    affine.for %k = 0 to 200 {
      %old = affine.load %mine[0, %k] : !row
      %new = arith.xori %old, %hash : i32
      affine.store %new, %mine[0, %k] : !row
    }
  }
  offload.return
}
func.func @a_chain_between_wide_loops() {
  %c3 = arith.constant 3 : index
  %c200 = arith.constant 200 : index
  %c600 = arith.constant 600 : index
  %flat = call @noise(%c600) : (index) -> !ints
  %y = call @as_matrix(%flat, %c3, %c200) : (!ints, index, index) -> !grid
  offload.launch @hash_rows(%y) : !grid
  // CHECK: 567171957
  call @show_digest(%flat) : (!ints) -> ()
  return
}
