// Time loops and flat launches give what their launches would, one by one. The digests are -O0's.
// RUN: %check %s

!inside = memref<?x?xi32, strided<[?, 1], offset: ?>>
!inner = !offload.region<?x?xi32, strided<[?, 1], offset: ?>, #offload.linear>
!total = !offload.region<i32, #offload.reduce<addi>>

offload.kernel @spread(%x: !grid, %y: !inner, %step: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %three = arith.constant 3 : i32
  %when = arith.index_cast %step : index to i32
  offload.view %mine = %y[%i, %j] : !inner as memref<i32> {
    %i1 = arith.addi %i, %c1 : index
    %i2 = arith.addi %i, %c2 : index
    %j1 = arith.addi %j, %c1 : index
    %j2 = arith.addi %j, %c2 : index
    %up = memref.load %x[%i, %j1] : !grid
    %down = memref.load %x[%i2, %j1] : !grid
    %left = memref.load %x[%i1, %j] : !grid
    %right = memref.load %x[%i1, %j2] : !grid
    %0 = arith.muli %up, %three : i32
    %1 = arith.subi %0, %down : i32
    %2 = arith.xori %1, %left : i32
    %3 = arith.addi %2, %right : i32
    %4 = arith.addi %3, %when : i32
    memref.store %4, %mine[] : memref<i32>
  }
  offload.return
}

func.func private @as_grid(%x: !ints, %rows: index, %columns: index) -> !grid {
  %grid = memref.reinterpret_cast %x to offset: [0], sizes: [%rows, %columns], strides: [%columns, 1]
      : !ints to !grid
  return %grid : !grid
}

func.func private @steps(%x: !ints, %y: !ints, %rows: index, %columns: index, %rounds: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = func.call @as_grid(%x, %rows, %columns) : (!ints, index, index) -> !grid
  %b = func.call @as_grid(%y, %rows, %columns) : (!ints, index, index) -> !grid
  %m = arith.subi %rows, %c2 : index
  %n = arith.subi %columns, %c2 : index
  scf.for %t = %c0 to %rounds step %c1 {
    %to_a = memref.subview %a[1, 1] [%m, %n] [1, 1] : !grid to !inside
    %to_b = memref.subview %b[1, 1] [%m, %n] [1, 1] : !grid to !inside
    offload.launch @spread(%a, %to_b, %t) : !grid, !inside, index
    offload.launch @spread(%b, %to_a, %t) : !grid, !inside, index
  }
  return
}

func.func private @run_steps(%rows: index, %columns: index, %rounds: index) {
  %size = arith.muli %rows, %columns : index
  %x = func.call @noise(%size) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  func.call @steps(%x, %y, %rows, %columns, %rounds) : (!ints, !ints, index, index, index) -> ()
  func.call @show_digest(%x) : (!ints) -> ()
  func.call @show_digest(%y) : (!ints) -> ()
  return
}

// It is large enough for a GPU to chain, and for some blocks to meet no edge.
// CASE: large
func.func @large() {
  %rows = arith.constant 200 : index
  %columns = arith.constant 772 : index
  %rounds = arith.constant 11 : index
  // CHECK: -362738260
  // CHECK: -1359744246
  func.call @run_steps(%rows, %columns, %rounds) : (index, index, index) -> ()
  return
}

// CASE: more_rounds_than_one_batch
func.func @more_rounds_than_one_batch() {
  %rows = arith.constant 4 : index
  %columns = arith.constant 7 : index
  %rounds = arith.constant 2103 : index
  // CHECK: 1752027923
  // CHECK: -56319948
  func.call @run_steps(%rows, %columns, %rounds) : (index, index, index) -> ()
  return
}

// A chain must not hand back the border, which only the host has written.
// CASE: border_written_while_resident on=stream
func.func @border_written_while_resident() {
  %c0 = arith.constant 0 : index
  %side = arith.constant 6 : index
  %size = arith.constant 36 : index
  %x = func.call @iota(%size) : (index) -> !ints
  %y = func.call @iota(%size) : (index) -> !ints
  offload.to %x, %y : !ints, !ints
  func.call @steps(%x, %y, %side, %side, %side) : (!ints, !ints, index, index, index) -> ()
  %mark = arith.constant 99 : i32
  memref.store %mark, %x[%c0] : !ints
  offload.from %x, %y : !ints, !ints
  // CHECK: ( 99, 1, 2, 3, 4, 5, 6, 418805 )
  func.call @show8(%x) : (!ints) -> ()
  return
}

offload.kernel @next_in_line(%x: !ints, %y: !out, %columns: index, %by: index) {
  offload.view %mine = %y[%at] : !out as memref<i32> {
    %row = arith.divsi %at, %columns : index
    %column = arith.remsi %at, %columns : index
    %start = arith.muli %row, %columns : index
    %own = arith.addi %start, %column : index
    %from = arith.addi %own, %by : index
    %v = memref.load %x[%from] : !ints
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}

// A flat index may run over into the next row, and the length need not be whole rows.
// CASE: flat_indices_leave_their_row
func.func @flat_indices_leave_their_row() {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %c16 = arith.constant 16 : index
  %c24 = arith.constant 24 : index
  %x = func.call @iota(%c24) : (index) -> !ints
  %y = func.call @iota(%c16) : (index) -> !ints
  offload.launch @next_in_line(%x, %y, %c8, %c5) : !ints, !ints, index, index
  // CHECK: ( 5, 6, 7, 8, 9, 10, 11, 12 )
  func.call @show8(%y) : (!ints) -> ()
  offload.launch @next_in_line(%x, %y, %c9, %c0) : !ints, !ints, index, index
  // CHECK: 120
  func.call @show_sum(%y) : (!ints) -> ()
  return
}

offload.kernel @clear(%y: !offload.region<i32, #offload.linear>, %to: i32) {
  offload.view %mine = %y[] : !offload.region<i32, #offload.linear> as memref<i32> {
    memref.store %to, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @add_up(%x: !ints, %total: !total, %count: index) {
  %inside = offload.cover(%count) "the count"
  scf.if %inside {
    offload.view %sum = %total[%i] : !total as memref<i32> {
      %v = memref.load %x[%i] : !ints
      memref.store %v, %sum[] : memref<i32>
    }
  }
  offload.return
}

func.func private @bump_and_add(%count: index) {
  %seven = arith.constant 7 : i32
  %x = func.call @iota8() : () -> !ints
  %total = memref.alloca() : memref<i32>
  offload.launch @bump(%x) : !ints
  offload.launch @clear(%total, %seven) : memref<i32>, i32
  offload.launch @add_up(%x, %total, %count) : !ints, memref<i32>, index
  %sum = memref.load %total[] : memref<i32>
  vector.print %sum : i32
  return
}

// CASE: producer_joins_a_reduction
// STATS: launches=2
func.func @producer_joins_a_reduction() {
  %c8 = arith.constant 8 : index
  // CHECK: 835
  func.call @bump_and_add(%c8) : (index) -> ()
  return
}

// CASE: reduction_of_a_part
// STATS: launches=3
func.func @reduction_of_a_part() {
  %c3 = arith.constant 3 : index
  // CHECK: 310
  func.call @bump_and_add(%c3) : (index) -> ()
  return
}
