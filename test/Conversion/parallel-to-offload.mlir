// DEFINE: %{all} = --convert-parallel-to-offload=threshold=0
// RUN: offload-opt %s %{all} -o %t.once
// RUN: FileCheck %s < %t.once
// RUN: offload-opt %s --convert-parallel-to-offload | FileCheck %s --check-prefix=DEFAULT
// RUN: offload-compile %s -o %t.o --auto --remarks 2>&1 | FileCheck %s --check-prefix=REMARK

// A second run leaves the loops beside the launches alone.
// RUN: offload-opt %s %{all} %{all} | diff %t.once -

!ints = memref<?xi32>
!grid = memref<?x?xi32>

// Two arguments may overlap, and a size may be too small, so the loop stays beside the launch.
// CHECK-LABEL: offload.kernel private @copy_loop(
// CHECK-SAME:    memref<?xi32>, %{{.*}}: !offload.region<?xi32, {{.*}}#offload.linear>)
// CHECK:       func.func @copy(%[[X:.*]]: memref<?xi32>, %[[Y:.*]]: memref<?xi32>, %{{.*}}: index)
// CHECK:         offload.disjoint written(%[[Y]] : memref<?xi32>) read(%[[X]] : memref<?xi32>)
// CHECK:         offload.launch @copy_loop
// CHECK:       } else {
// CHECK:         offload.update from %[[Y]], %[[X]]
// CHECK:         affine.for
// CHECK:         } {offload.role = #offload.role<fallback>}
// CHECK:         offload.update to %[[Y]] :
// DEFAULT-LABEL: func.func @copy(
// DEFAULT:         %[[LEAST:.*]] = arith.constant 32768 : index
// DEFAULT:         arith.cmpi sge, %{{.*}}, %[[LEAST]]
// DEFAULT:         %[[THERE:.*]], %{{.*}} = offload.locate
// DEFAULT:         arith.ori %{{.*}}, %[[THERE]]
// DEFAULT:         offload.launch @copy_loop
func.func @copy(%x: !ints, %y: !ints, %n: index) {
  // REMARK: :[[@LINE+1]]:3: remark: offloaded as kernel 'copy_loop' when it is large enough, or its data is on a device, with 1 parallel loop; 'y' is #offload.linear [auto]
  affine.for %i = 0 to %n {
    %0 = affine.load %x[%i] : !ints
    affine.store %0, %y[%i] : !ints
  }
  return
}

// A new buffer overlaps no argument, and static sizes need no test.
// CHECK-LABEL: offload.kernel private @unguarded_loop(
// CHECK:       func.func @unguarded(
// CHECK-NOT:     {{scf.if|offload.disjoint}}
// CHECK:         offload.launch @unguarded_loop
// CHECK-NOT:     linalg.transpose
// CHECK:         return
func.func @unguarded(%x: memref<512x256xi32>) -> memref<256x512xi32> {
  %y = memref.alloc() : memref<256x512xi32>
  // REMARK: :[[@LINE+1]]:3: remark: offloaded as kernel 'unguarded_loop', with 2 parallel loops; {{.*}} is #offload.linear [auto]
  linalg.transpose ins(%x : memref<512x256xi32>) outs(%y : memref<256x512xi32>) permutation = [1, 0]
  return %y : memref<256x512xi32>
}

// The inner loop becomes the threads, and each keeps the outer one for its column.
// CHECK-LABEL: offload.kernel private @columns_loop(
// CHECK-SAME:    #offload.tile<
// CHECK:         scf.for
// CHECK-NOT:     scf.for
// CHECK:       func.func @columns(
func.func @columns(%m: !grid, %n: index) {
  // REMARK: :[[@LINE+1]]:3: remark: offloaded {{.*}} with 1 parallel loop; 'm' is #offload.tile<
  affine.for %i = 1 to %n {
    affine.for %j = 0 to %n {
      %above = affine.load %m[%i - 1, %j] : !grid
      affine.store %above, %m[%i, %j] : !grid
    }
  }
  return
}

// CHECK-LABEL: offload.kernel private @largest_loop(
// CHECK-SAME:    !offload.region<i32, #offload.reduce<maxs>>
// CHECK:       func.func @largest(
// CHECK:         memref.store %{{.*}}, %[[CELL:.*]][] : memref<i32>
// CHECK:         offload.launch @largest_loop(%[[CELL]], %{{.*}}) threads(
// CHECK:         memref.load %[[CELL]][]
// CHECK:         memref.dealloc %[[CELL]]
func.func @largest(%x: !ints, %n: index, %start: i32) -> i32 {
  // REMARK: :[[@LINE+1]]:{{.*}} offloaded {{.*}} 'iter_args' is #offload.reduce<maxs> [auto]
  %result = affine.for %i = 0 to %n iter_args(%so_far = %start) -> i32 {
    %0 = affine.load %x[%i] : !ints
    %1 = arith.maxsi %so_far, %0 : i32
    affine.yield %1 : i32
  }
  return %result : i32
}

// CHECK-LABEL: offload.kernel private @histogram_loop(
// CHECK-SAME:    !offload.region<?xi32, #offload.atomic>
func.func @histogram(%keys: memref<?xindex>, %bins: !ints, %n: index) {
  %one = arith.constant 1 : i32
  // REMARK: :[[@LINE+1]]:3: remark: offloaded {{.*}} 'bins' is #offload.atomic [auto]
  affine.for %i = 0 to %n {
    %key = affine.load %keys[%i] : memref<?xindex>
    %0 = memref.atomic_rmw addi %one, %bins[%key] : (i32, !ints) -> i32
  }
  return
}

// No strategy fits, so the proof stands in for one.
// CHECK-LABEL: offload.kernel private @pairs_loop(
// CHECK-SAME:    #offload.unsafe>
func.func @pairs(%y: !ints, %n: index, %value: i32) {
  // REMARK: :[[@LINE+1]]:3: remark: offloaded {{.*}} 'y' is #offload.unsafe [auto]
  affine.for %i = 0 to %n {
    affine.store %value, %y[2 * %i] : !ints
    affine.store %value, %y[2 * %i + 1] : !ints
  }
  return
}

// CHECK-LABEL: offload.kernel private @small_loop(
// DEFAULT-LABEL: func.func @small(
// DEFAULT-NEXT:    memref.alloc
// DEFAULT-NEXT:    linalg.fill
func.func @small(%value: i32) -> i32 {
  %y = memref.alloc() : memref<100xi32>
  // REMARK-DAG: :[[@LINE+1]]:3: remark: stays on the host: it does too little work to pay for a launch [auto]
  linalg.fill ins(%value : i32) outs(%y : memref<100xi32>)
  %first = affine.load %y[0] : memref<100xi32>
  return %first : i32
}

func.func private @external()

// A loop that is refused leaves nothing else behind.
// CHECK-LABEL: func.func @refused(
// CHECK-NEXT:    affine.for
// CHECK-NOT:     {{offload\.|scf\.}}
// CHECK:         return
func.func @refused(%x: !ints, %f: memref<?xf32>, %n: index, %start: f32) -> f32 {
  // REMARK-DAG: :[[@LINE+1]]:3: remark: stays on the host: its iterations may depend on each other through 'x' [auto]
  affine.for %i = 1 to %n {
    %0 = affine.load %x[%i - 1] : !ints
    affine.store %0, %x[%i] : !ints
  }
  // REMARK-DAG: :[[@LINE+1]]:3: remark: stays on the host: a kernel cannot call @external, which has no body [auto]
  affine.for %i = 0 to %n {
    func.call @external() : () -> ()
  }
  // REMARK-DAG: :[[@LINE+1]]:{{.*}} stays on the host: its iterations may depend on each other through 'iter_args' [auto]
  %sum = affine.for %i = 0 to %n iter_args(%so_far = %start) -> f32 {
    %0 = affine.load %f[%i] : memref<?xf32>
    %1 = arith.addf %so_far, %0 : f32
    affine.yield %1 : f32
  }
  return %sum : f32
}

// A launch would copy back the parts of the buffer that other threads write.
// CHECK-LABEL: func.func @concurrent(
// CHECK-NOT:     offload.
// CHECK:         return
func.func @concurrent(%y: !ints, %n: index, %value: i32) {
  omp.parallel {
    // REMARK-DAG: :[[@LINE+1]]:5: remark: stays on the host: other threads of the host may use parts of its buffers [auto]
    affine.for %i = 0 to %n {
      affine.store %value, %y[%i] : !ints
    }
    omp.terminator
  }
  return
}

// The temporary is freed, the result is not, and the argument is left as it was.
// CHECK-LABEL: func.func @tensors(%{{.*}}: memref<64xi32>{{.*}}) -> memref<64xi32>
// CHECK:         %[[SUM:.*]] = memref.alloc
// CHECK:         offload.launch @tensors_loop
// CHECK:         %[[RESULT:.*]] = memref.alloc
// CHECK:         offload.launch @tensors_loop
// CHECK-NEXT:    memref.dealloc %[[SUM]] :
// CHECK-NOT:     memref.dealloc
// CHECK:         return %[[RESULT]] :
func.func @tensors(%x: tensor<64xi32>) -> tensor<64xi32> {
  %sum = arith.addi %x, %x : tensor<64xi32>
  %empty = tensor.empty() : tensor<64xi32>
  %result = linalg.mul ins(%sum, %x : tensor<64xi32>, tensor<64xi32>)
      outs(%empty : tensor<64xi32>) -> tensor<64xi32>
  return %result : tensor<64xi32>
}
