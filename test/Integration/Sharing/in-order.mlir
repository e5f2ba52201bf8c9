// A loop whose order matters gives a team's lanes its loads, and still gives the bits of one thread.
// Each case prints how many results differ from those of the same loop on the host.
// RUN: %check %s
// RUN: %check %s on=discrete --sanitize

!reals = memref<?xf32>
!results = !offload.region<?xf32, #offload.linear>

// Rounds differently in any other order, and carries two values that depend on each other.
func.func private @follow(%x: !ints, %first: index, %apart: index, %count: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %third = arith.constant 0.333 : f32
  %whole_start = arith.index_cast %first : index to i32
  %start = arith.sitofp %whole_start : i32 to f32
  %sum, %most = scf.for %k = %c0 to %count step %c1
      iter_args(%so_far = %start, %highest = %third) -> (f32, f32) {
    %offset = arith.muli %k, %apart : index
    %at = arith.addi %first, %offset : index
    %whole = memref.load %x[%at] : !ints
    %real = arith.sitofp %whole : i32 to f32
    %faded = arith.mulf %so_far, %third : f32
    %next = arith.subf %real, %faded : f32
    %grown = arith.addf %highest, %next : f32
    scf.yield %next, %grown : f32, f32
  }
  %result = arith.addf %sum, %most : f32
  return %result : f32
}

offload.kernel @rows(%x: !ints, %length: index, %y: !results) {
  %c1 = arith.constant 1 : index
  offload.view %mine = %y[%i] : !results as memref<f32> {
    %first = arith.muli %i, %length : index
    %result = func.call @follow(%x, %first, %c1, %length) : (!ints, index, index, index) -> f32
    memref.store %result, %mine[] : memref<f32>
  }
  offload.return
}

offload.kernel @odd_rows(%x: !ints, %length: index, %y: !results) attributes {
    offload.schedule = #offload.schedule<{
      any = [#offload.team<layout = columns, items = 3, threads = 64, lanes = 4>]}>} {
  %c1 = arith.constant 1 : index
  offload.view %mine = %y[%i] : !results as memref<f32> {
    %first = arith.muli %i, %length : index
    %whole = arith.index_cast %i : index to i32
    %is_odd = arith.trunci %whole : i32 to i1
    scf.if %is_odd {
      %result = func.call @follow(%x, %first, %c1, %length) : (!ints, index, index, index) -> f32
      memref.store %result, %mine[] : memref<f32>
    }
  }
  offload.return
}

// Spoils the odd results, which the second kernel must restore.
func.func private @compare(%rows: index, %length: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %spoiled = arith.constant -1.0e9 : f32
  %size = arith.muli %rows, %length : index
  %x = call @noise(%size) : (index) -> !ints
  %y = memref.alloc(%rows) : !reals
  offload.launch @rows(%x, %length, %y) : !ints, index, !reals
  affine.for %turn = 0 to 2 {
    %wrong = scf.for %i = %c0 to %rows step %c1 iter_args(%so_far = %zero) -> i32 {
      %first = arith.muli %i, %length : index
      %wanted = func.call @follow(%x, %first, %c1, %length) : (!ints, index, index, index) -> f32
      %found = memref.load %y[%i] : !reals
      %differs = arith.cmpf une, %found, %wanted : f32
      %one = arith.extui %differs : i1 to i32
      %next = arith.addi %so_far, %one : i32
      scf.yield %next : i32
    }
    vector.print %wrong : i32
    scf.for %i = %c1 to %rows step %c2 {
      memref.store %spoiled, %y[%i] : !reals
    }
    offload.launch @odd_rows(%x, %length, %y) : !ints, index, !reals
  }
  return
}

// CASE: long_rows
func.func @long_rows() {
  %rows = arith.constant 37 : index
  %length = arith.constant 1001 : index
  // CHECK: 0
  // CHECK: 0
  call @compare(%rows, %length) : (index, index) -> ()
  return
}

// CASE: empty_rows
func.func @empty_rows() {
  %rows = arith.constant 5 : index
  %length = arith.constant 0 : index
  // CHECK: 0
  // CHECK: 0
  call @compare(%rows, %length) : (index, index) -> ()
  return
}

// CASE: uneven_rows
offload.kernel @triangle(%x: !ints, %y: !results) {
  %c1 = arith.constant 1 : index
  offload.view %mine = %y[%i] : !results as memref<f32> {
    %whole = memref.load %x[%i] : !ints
    %apart = arith.index_cast %whole : i32 to index
    %result = func.call @follow(%x, %c1, %apart, %i) : (!ints, index, index, index) -> f32
    memref.store %result, %mine[] : memref<f32>
  }
  offload.return
}
func.func @uneven_rows() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 300 : index
  %size = arith.constant 30001 : index
  %zero = arith.constant 0 : i32
  %x = call @noise(%size) : (index) -> !ints
  %y = memref.alloc(%rows) : !reals
  offload.launch @triangle(%x, %y) : !ints, !reals
  %wrong = scf.for %i = %c0 to %rows step %c1 iter_args(%so_far = %zero) -> i32 {
    %whole = memref.load %x[%i] : !ints
    %apart = arith.index_cast %whole : i32 to index
    %wanted = func.call @follow(%x, %c1, %apart, %i) : (!ints, index, index, index) -> f32
    %found = memref.load %y[%i] : !reals
    %differs = arith.cmpf une, %found, %wanted : f32
    %one = arith.extui %differs : i1 to i32
    %next = arith.addi %so_far, %one : i32
    scf.yield %next : i32
  }
  // CHECK: 0
  vector.print %wrong : i32
  return
}
