// A parameter that the body never uses may still size the launch, or be counted by a strategy.
// The kernels are private, which tempts upstream's passes to drop such parameters.
// RUN: %check %s

!listed = !offload.region<?xi32, #offload.indexed<list = 1>>
offload.kernel private @mark(%unused: i32, %list: !ints, %y: !listed) {
  %c100 = arith.constant 100 : i32
  offload.view %mine = %y[%place, %k] : !listed as memref<i32> {
    memref.store %c100, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: list_that_only_the_strategy_reads
func.func @list_that_only_the_strategy_reads() {
  %c3 = arith.constant 3 : index
  %unused = arith.constant 7 : i32
  %list = func.call @iota(%c3) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @mark(%unused, %list, %y) : i32, !ints, !ints
  // CHECK: ( 100, 100, 100, 3, 4, 5, 6, 7 )
  func.call @show8(%y) : (!ints) -> ()
  return
}

!count = !offload.region<i32, #offload.reduce<addi>>
offload.kernel private @count(%sizes: !out, %count: !count) block(4)
    workgroup(%spare: memref<4xi32, #gpu.address_space<workgroup>>) {
  %one = arith.constant 1 : i32
  offload.view %mine = %count[] : !count as memref<i32> {
    memref.store %one, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: region_that_only_gives_the_size
func.func @region_that_only_gives_the_size() {
  %zero = arith.constant 0 : i32
  %y = func.call @iota8() : () -> !ints
  %count = memref.alloca() : memref<i32>
  memref.store %zero, %count[] : memref<i32>
  offload.launch @count(%y, %count) : !ints, memref<i32>
  %threads = memref.load %count[] : memref<i32>
  // CHECK: 8
  vector.print %threads : i32
  return
}

offload.kernel private @pick(%spare: i32, %otherwise: i32, %small: !out, %y: !out) {
  %picked, %ignored = offload.view %mine = %small[%i] : !out as memref<i32> -> (i32, i32) {
    %five = arith.constant 5 : i32
    %twice = arith.addi %spare, %spare : i32
    offload.yield %five, %twice : i32, i32
  } else {
    offload.yield %otherwise, %spare : i32, i32
  }
  offload.view %mine = %y[%i] : !out as memref<i32> {
    memref.store %picked, %mine[] : memref<i32>
  }
  offload.return
}

// CASE: view_that_only_chooses_a_result
func.func @view_that_only_chooses_a_result() {
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %nine = arith.constant 9 : i32
  %small = func.call @iota(%c3) : (index) -> !ints
  %y = func.call @iota8() : () -> !ints
  offload.launch @pick(%nine, %nine, %small, %y) threads(%c8) : i32, i32, !ints, !ints
  // CHECK: ( 5, 5, 5, 9, 9, 9, 9, 9 )
  func.call @show8(%y) : (!ints) -> ()
  return
}
