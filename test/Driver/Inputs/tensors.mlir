// Functions for `--auto`, on one-dimensional arrays of i32.

#each = affine_map<(i) -> (i)>
#all = affine_map<(i) -> ()>
#rows = affine_map<(i, j) -> (i)>
#columns = affine_map<(i, j) -> (j)>

func.func @same(%x: tensor<?xi32>, %unused: index) -> tensor<?xi32> {
  return %x : tensor<?xi32>
}

// Adds 1 in each of `n` steps, which each make a new tensor.
func.func @steps(%x: tensor<?xi32>, %n: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %size = tensor.dim %x, %c0 : tensor<?xi32>
  %ones = tensor.splat %one[%size] : tensor<?xi32>
  %first = arith.addi %x, %ones : tensor<?xi32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> tensor<?xi32> {
    %empty = tensor.empty(%size) : tensor<?xi32>
    %new = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
        ins(%old : tensor<?xi32>) outs(%empty : tensor<?xi32>) {
    ^bb0(%a: i32, %unused: i32):
      %b = arith.addi %a, %one : i32
      linalg.yield %b : i32
    } -> tensor<?xi32>
    scf.yield %new : tensor<?xi32>
  }
  %room = tensor.empty(%size) : tensor<?xi32>
  %y = linalg.sub ins(%last, %ones : tensor<?xi32>, tensor<?xi32>) outs(%room : tensor<?xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}

// Adds `first` and the sum of `x`. The host writes the start of the sum.
func.func @add_sum(%x: tensor<?xi32>, %first: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %start = tensor.from_elements %first : tensor<i32>
  %sum = linalg.reduce {arith.addi} ins(%x : tensor<?xi32>) outs(%start : tensor<i32>) dimensions = [0]
  %size = tensor.dim %x, %c0 : tensor<?xi32>
  %empty = tensor.empty(%size) : tensor<?xi32>
  %y = linalg.generic {indexing_maps = [#each, #all, #each], iterator_types = ["parallel"]}
      ins(%x, %sum : tensor<?xi32>, tensor<i32>) outs(%empty : tensor<?xi32>) {
  ^bb0(%a: i32, %s: i32, %unused: i32):
    %b = arith.addi %a, %s : i32
    linalg.yield %b : i32
  } -> tensor<?xi32>
  return %y : tensor<?xi32>
}

// Gives 2x + n + x * x. The square waits while `n` other buffers come and go.
func.func @outlast(%x: memref<?xi32>, %n: index) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %square = memref.alloc(%size) : memref<?xi32>
  %y = memref.alloc(%size) : memref<?xi32>
  linalg.mul ins(%x, %x : memref<?xi32>, memref<?xi32>) outs(%square : memref<?xi32>)
  linalg.add ins(%x, %x : memref<?xi32>, memref<?xi32>) outs(%y : memref<?xi32>)
  scf.for %i = %c0 to %n step %c1 {
    %ones = memref.alloc(%size) : memref<?xi32>
    linalg.fill ins(%one : i32) outs(%ones : memref<?xi32>)
    linalg.add ins(%y, %ones : memref<?xi32>, memref<?xi32>) outs(%y : memref<?xi32>)
    memref.dealloc %ones : memref<?xi32>
  }
  linalg.add ins(%y, %square : memref<?xi32>, memref<?xi32>) outs(%y : memref<?xi32>)
  memref.dealloc %square : memref<?xi32>
  return %y : memref<?xi32>
}

memref.global "private" constant @weights : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 72]>

// Adds the sum of the weights.
func.func @add_weights(%y: memref<?xi32>) {
  %w = memref.get_global @weights : memref<8xi32>
  linalg.generic {indexing_maps = [#columns, #rows], iterator_types = ["parallel", "reduction"]}
      ins(%w : memref<8xi32>) outs(%y : memref<?xi32>) {
  ^bb0(%a: i32, %old: i32):
    %b = arith.addi %a, %old : i32
    linalg.yield %b : i32
  }
  return
}

func.func @get_weight(%i: index) -> i32 {
  %w = memref.get_global @weights : memref<8xi32>
  %one = memref.load %w[%i] : memref<8xi32>
  return %one : i32
}

// One addition for every eight bytes that would cross to a GPU and back.
func.func @increment(%y: memref<?xi32>) {
  %one = arith.constant 1 : i32
  linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%y : memref<?xi32>) {
  ^bb0(%a: i32):
    %b = arith.addi %a, %one : i32
    linalg.yield %b : i32
  }
  return
}

func.func private @getpid() -> i32

func.func private @double(%y: memref<?xi32>) {
  linalg.add ins(%y, %y : memref<?xi32>, memref<?xi32>) outs(%y : memref<?xi32>)
  return
}

// The call brings `y` back in every round.
func.func @double_and_call(%y: memref<?xi32>) {
  affine.for %round = 0 to 3 {
    func.call @double(%y) : (memref<?xi32>) -> ()
    %unused = func.call @getpid() : () -> i32
  }
  return
}

func.func private @double_again(%y: memref<?xi32>) {
  linalg.add ins(%y, %y : memref<?xi32>, memref<?xi32>) outs(%y : memref<?xi32>)
  return
}

func.func @double_alone(%y: memref<?xi32>) {
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  scf.while (%round = %one) : (i32) -> i32 {
    func.call @double_again(%y) : (memref<?xi32>) -> ()
    %more = arith.cmpi slt, %round, %three : i32
    scf.condition(%more) %round : i32
  } do {
  ^bb0(%round: i32):
    %next = arith.addi %round, %one : i32
    scf.yield %next : i32
  }
  return
}

// Raises each element to the greatest of `x`, which is much work for few bytes.
func.func @raise(%x: memref<?xi32>, %y: memref<?xi32>) {
  linalg.generic {indexing_maps = [#columns, #rows], iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<?xi32>) outs(%y : memref<?xi32>) {
  ^bb0(%a: i32, %old: i32):
    %b = arith.maxsi %a, %old : i32
    linalg.yield %b : i32
  }
  return
}

memref.global "private" @state : memref<35000xi32> = dense<0>

func.func @add_state(%y: memref<35000xi32>) {
  %state = memref.get_global @state : memref<35000xi32>
  linalg.add ins(%y, %state : memref<35000xi32>, memref<35000xi32>) outs(%y : memref<35000xi32>)
  return
}

// Leaves the state resident, with values that the host lacks.
func.func @hold_state(%value: i32) {
  %state = memref.get_global @state : memref<35000xi32>
  offload.to %state : memref<35000xi32>
  linalg.fill ins(%value : i32) outs(%state : memref<35000xi32>)
  return
}

func.func @hold(%y: memref<?xi32>) {
  offload.to %y : memref<?xi32>
  return
}

func.func @let_go(%y: memref<?xi32>) {
  offload.from %y : memref<?xi32>
  return
}
