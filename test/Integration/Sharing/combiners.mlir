// Regions that a function of the program combines. The results come from NumPy.
// RUN: %check %s

// CASE: argmin
// A NaN wins, and so does the first of ties.
func.func private @least(%a: f32, %i: index, %b: f32, %j: index) -> (f32, index) {
  %a_is_nan = arith.cmpf uno, %a, %a : f32
  %b_is_nan = arith.cmpf uno, %b, %b : f32
  %nans = arith.andi %a_is_nan, %b_is_nan : i1
  %equal = arith.cmpf oeq, %a, %b : f32
  %tie = arith.ori %equal, %nans : i1
  %less = arith.cmpf olt, %a, %b : f32
  %wins = arith.ori %less, %a_is_nan : i1
  %earlier = arith.cmpi ult, %i, %j : index
  %left = arith.select %tie, %earlier, %wins : i1
  %value = arith.select %left, %a, %b : f32
  %place = arith.select %left, %i, %j : index
  return %value, %place : f32, index
}
!value = !offload.region<f32, #offload.combine<@least, identity = 0x7F800000 : f32, commutative>>
!place = !offload.region<index, #offload.combine<@least, identity = -1 : index, commutative>>
// An element that equals `hole` stands for NaN.
offload.kernel @find(%x: !ints, %hole: i32, %value: !value, %place: !place) {
  %nan = arith.constant 0x7FC00000 : f32
  offload.view %v = %value[%i] : !value as memref<f32>, %p = %place[] : !place as memref<index> {
    %whole = memref.load %x[%i] : !ints
    %real = arith.sitofp %whole : i32 to f32
    %is_hole = arith.cmpi eq, %whole, %hole : i32
    %term = arith.select %is_hole, %nan, %real : f32
    memref.store %term, %v[] : memref<f32>
    memref.store %i, %p[] : memref<index>
  }
  offload.return
}
func.func private @show_least(%hole: i32) {
  %n = arith.constant 100003 : index
  %start = arith.constant 50.0 : f32
  %x = call @noise(%n) : (index) -> !ints
  %value = memref.alloca() : memref<f32>
  %place = memref.alloca() : memref<index>
  memref.store %start, %value[] : memref<f32>
  memref.store %n, %place[] : memref<index>
  offload.launch @find(%x, %hole, %value, %place) threads(%n)
      : !ints, i32, memref<f32>, memref<index>
  %at = memref.load %place[] : memref<index>
  vector.print %at : index
  return
}
func.func @argmin() {
  %none = arith.constant -1 : i32
  %some = arith.constant 99 : i32
  // CHECK: 27
  call @show_least(%none) : (i32) -> ()
  // CHECK: 87
  call @show_least(%some) : (i32) -> ()
  return
}

// CASE: composition_in_the_order_of_threads
// The pair (a, b) is the function t -> a t + b.
!pair = vector<2xi32>
func.func private @then(%f: !pair, %g: !pair) -> !pair {
  %a, %b = vector.to_elements %f : !pair
  %c, %d = vector.to_elements %g : !pair
  %slope = arith.muli %a, %c : i32
  %scaled = arith.muli %b, %c : i32
  %shift = arith.addi %scaled, %d : i32
  %both = vector.from_elements %slope, %shift : !pair
  return %both : !pair
}
!composed = !offload.region<!pair, #offload.combine<@then, identity = dense<[1, 0]> : !pair>>
offload.kernel @compose(%x: !ints, %width: index, %f: !composed) {
  %one = arith.constant 1 : i32
  offload.view %mine = %f[%i, %j] : !composed as memref<!pair> {
    %first = arith.muli %i, %width : index
    %at = arith.addi %first, %j : index
    %v = memref.load %x[%at] : !ints
    %even = arith.addi %v, %v : i32
    %odd = arith.addi %even, %one : i32
    %term = vector.from_elements %odd, %v : !pair
    memref.store %term, %mine[] : memref<!pair>
  }
  offload.return
}
func.func private @show_composed(%width: index, %height: index) {
  %start = arith.constant dense<[3, 5]> : !pair
  %n = arith.muli %width, %height : index
  %x = call @noise(%n) : (index) -> !ints
  %f = memref.alloca() : memref<!pair>
  memref.store %start, %f[] : memref<!pair>
  offload.launch @compose(%x, %width, %f) threads(%width, %height) : !ints, index, memref<!pair>
  %result = memref.load %f[] : memref<!pair>
  vector.print %result : !pair
  return
}
func.func @composition_in_the_order_of_threads() {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %long = arith.constant 150001 : index
  // CHECK: ( 3, 5 )
  call @show_composed(%c0, %c7) : (index, index) -> ()
  // CHECK: ( 31901943, 58486895 )
  call @show_composed(%long, %c7) : (index, index) -> ()
  // CHECK: ( 31901943, 58486895 )
  call @show_composed(%c7, %long) : (index, index) -> ()
  return
}

// CASE: complex_sums_by_key
!z = complex<f64>
func.func private @plus(%a: !z, %b: !z) -> !z {
  %sum = complex.add %a, %b : !z
  return %sum : !z
}
!sums = !offload.region<?x!z, #offload.combine<@plus, identity = [0.0, 0.0], commutative>>
offload.kernel @add_up(%x: !ints, %y: !sums) {
  %one = arith.constant 1.0 : f64
  offload.view %mine = %y[%i] : !sums as memref<?x!z> {
    %key = memref.load %x[%i] : !ints
    %at = arith.index_cast %key : i32 to index
    %thread = arith.index_cast %i : index to i32
    %real = arith.sitofp %thread : i32 to f64
    %term = complex.create %real, %one : !z
    %old = memref.load %mine[%at] : memref<?x!z>
    %new = complex.add %old, %term : !z
    memref.store %new, %mine[%at] : memref<?x!z>
  }
  offload.return
}
func.func @complex_sums_by_key() {
  %n = arith.constant 100003 : index
  %c101 = arith.constant 101 : index
  %zero = complex.constant [0.0, 0.0] : !z
  %bins = call @opaque(%c101) : (index) -> index
  %x = call @noise(%n) : (index) -> !ints
  %y = memref.alloc(%bins) : memref<?x!z>
  affine.for %k = 0 to 101 {
    affine.store %zero, %y[%k] : memref<?x!z>
  }
  offload.launch @add_up(%x, %y) threads(%n) : !ints, memref<?x!z>
  %sum = affine.load %y[100] : memref<?x!z>
  %re = complex.re %sum : !z
  %im = complex.im %sum : !z
  %parts = vector.from_elements %re, %im : vector<2xf64>
  %whole = arith.fptosi %parts : vector<2xf64> to vector<2xi64>
  // CHECK: ( 49501485, 990 )
  vector.print %whole : vector<2xi64>
  return
}
