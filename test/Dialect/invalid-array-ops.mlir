// RUN: offload-opt %s --split-input-file --verify-diagnostics --offload-expand-array-ops

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{needs a combiner and an output for each input, but has 1 combiners, 2 inputs and 1 outputs}}
  offload.scan [#offload.reduce<addf>] ins(%x, %x : memref<4xf32>, memref<4xf32>) outs(%x : memref<4xf32>)
  return
}

// -----

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{needs #offload.reduce or #offload.combine, but has #offload.linear}}
  offload.scan [#offload.linear] ins(%x : memref<4xf32>) outs(%x : memref<4xf32>)
  return
}

// -----

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{cannot reduce elements of type 'f32' with 'addi'}}
  offload.scan [#offload.reduce<addi>] ins(%x : memref<4xf32>) outs(%x : memref<4xf32>)
  return
}

// -----

func.func @f(%x: memref<4xf32>, %y: memref<4xi32>) {
  // expected-error @below {{cannot convert elements of type 'f32' to 'i32'}}
  offload.scan [#offload.reduce<addi>] ins(%x : memref<4xf32>) outs(%y : memref<4xi32>)
  return
}

// -----

func.func @f(%x: memref<4xf32>, %y: memref<5xf32>) {
  // expected-error @below {{needs buffers with equally many elements}}
  offload.scan [#offload.reduce<addf>] ins(%x : memref<4xf32>) outs(%y : memref<5xf32>)
  return
}

// -----

func.func @f(%x: memref<4x5xf32>, %y: memref<5x4xf32>) {
  // expected-error @below {{needs buffers of one shape}}
  offload.scan [#offload.reduce<addf>] ins(%x : memref<4x5xf32>) outs(%y : memref<5x4xf32>) axis(0)
  return
}

// -----

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{has the axis -1, but 'memref<4xf32>' has rank 1}}
  offload.sort ins(%x : memref<4xf32>) outs(%x : memref<4xf32>) axis(-1)
  return
}

// -----

func.func @f(%x: memref<4xf32>, %cuts: memref<2xi32>) {
  // expected-error @below {{takes 'segments' or 'axis', not both}}
  offload.sort ins(%x : memref<4xf32>) outs(%x : memref<4xf32>) segments(%cuts : memref<2xi32>) axis(0)
  return
}

// -----

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{needs 'segments' to hold indices or signless integers of up to 64 bits}}
  offload.sort ins(%x : memref<4xf32>) outs(%x : memref<4xf32>) segments(%x : memref<4xf32>)
  return
}

// -----

#first = #offload.combine<@first, identity = 0 : i32>
// expected-note @below {{the combiner is here}}
func.func private @first(%a: i32) -> i32 { return %a : i32 }
func.func @f(%x: memref<4xi32>, %y: memref<4xi32>) {
  // expected-error @below {{needs a combiner of type '(i32, i32) -> i32', but @first has the type '(i32) -> i32'}}
  offload.scan [#first] ins(%x : memref<4xi32>) outs(%y : memref<4xi32>)
  return
}

// -----

#noisy = #offload.combine<@noisy, identity = 0 : i32>
func.func private @say(%a: i32) {
  // expected-error @below {{the combiner @noisy cannot use 'vector.print'}}
  vector.print %a : i32
  return
}
func.func private @noisy(%a: i32, %b: i32) -> i32 {
  call @say(%a) : (i32) -> ()
  return %b : i32
}
func.func @f(%x: memref<4xi32>, %y: memref<4xi32>) {
  offload.scan [#noisy] ins(%x : memref<4xi32>) outs(%y : memref<4xi32>)
  return
}

// -----

memref.global "private" @flag : memref<i1>
func.func private @fickle(%a: i32, %b: i32) -> i1 {
  // expected-error @below {{the comparator @fickle cannot use 'memref.get_global'}}
  %flag = memref.get_global @flag : memref<i1>
  %less = memref.load %flag[] : memref<i1>
  return %less : i1
}
func.func @f(%x: memref<4xi32>) {
  offload.sort ins(%x : memref<4xi32>) outs(%x : memref<4xi32>) by(@fickle)
  return
}

// -----

func.func private @less(i32, i32) -> i1
func.func @f(%x: memref<4xi32>) {
  // expected-error @below {{needs its comparator @less to be a func.func with a body}}
  offload.sort ins(%x : memref<4xi32>) outs(%x : memref<4xi32>) by(@less)
  return
}

// -----

func.func @f(%x: memref<4xcomplex<f32>>) {
  // expected-error @below {{give a comparator with by(@less)}}
  offload.sort ins(%x : memref<4xcomplex<f32>>) outs(%x : memref<4xcomplex<f32>>)
  return
}

// -----

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{needs 'outs' or 'positions'}}
  offload.sort ins(%x : memref<4xf32>)
  return
}

// -----

func.func @f(%x: memref<4xf32>, %y: memref<4xf64>) {
  // expected-error @below {{cannot copy elements of type 'f32' to an output of 'f64'}}
  offload.sort ins(%x : memref<4xf32>) outs(%y : memref<4xf64>)
  return
}

// -----

func.func @f(%x: memref<4xf32, 1>) {
  // expected-error @below {{must be in the default memory space}}
  offload.sort ins(%x : memref<4xf32, 1>) outs(%x : memref<4xf32, 1>)
  return
}

// -----

func.func @f(%m: memref<4xi1>, %n: memref<1xindex>) {
  // expected-error @below {{needs 'count' to have rank 0, but it is 'memref<1xindex>'}}
  offload.compact mask(%m : memref<4xi1>) count(%n : memref<1xindex>)
  return
}

// -----

func.func @f(%m: memref<4xi1>, %n: memref<index>) {
  // expected-error @below {{has 1 inputs but 0 outputs}}
  offload.compact mask(%m : memref<4xi1>) count(%n : memref<index>) ins(%m : memref<4xi1>)
  return
}

// -----

func.func @f(%k: memref<4xi32>, %counts: memref<4xi1>) {
  // expected-error @below {{cannot add up in elements of type 'i1'}}
  offload.bincount keys(%k : memref<4xi32>) outs(%counts : memref<4xi1>)
  return
}

// -----

func.func @f(%k: memref<4xf32>, %x: memref<4xi32>) {
  // expected-error @below {{cannot look for values of type 'i32' among keys of type 'f32'}}
  offload.search_sorted sorted(%k : memref<4xf32>) ins(%x : memref<4xi32>) outs(%x : memref<4xi32>)
  return
}

// -----

!wide = memref<4xvector<65xf64>>
func.func @f(%m: memref<4xi1>, %n: memref<index>, %x: !wide, %y: !wide) {
  // expected-error @below {{moves 4160 bits at once, but the limit is 4096; ask for 'positions', and gather in a kernel}}
  offload.compact mask(%m : memref<4xi1>) count(%n : memref<index>) ins(%x : !wide) outs(%y : !wide)
  return
}
