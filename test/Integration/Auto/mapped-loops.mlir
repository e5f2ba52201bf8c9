// Loops that name their blocks and threads run as they say.
// RUN: %compare %s
// RUN: %compare %s on=discrete --remarks --sanitize 2> %t.remarks
// RUN: grep -F '[auto]' %t.remarks | FileCheck %s

!tile = memref<?x?xf32, strided<[?, 1], offset: ?>>
#rest = affine_map<(i)[n] -> (16, n - i)>

// A block turns a tile in memory that it shares. The last tiles are partial.
// CASE: through_a_shared_tile launches=1
func.func @through_a_shared_tile() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 37 : index
  %columns = arith.constant 50 : index
  %in = call @matrix(%rows, %columns) : (index, index) -> !matrix
  %out = call @matrix(%columns, %rows) : (index, index) -> !matrix
  %m = memref.dim %in, %c0 : !matrix
  %n = memref.dim %in, %c1 : !matrix
  // CHECK: :[[@LINE+1]]:{{.*}} launched as it is mapped, in blocks of 256 threads
  scf.forall (%i, %j) = (0, 0) to (%m, %n) step (16, 16) {
    %height = affine.min #rest(%i)[%m]
    %width = affine.min #rest(%j)[%n]
    %shared = memref.alloc() : memref<16x16xf32>
    %from = memref.subview %in[%i, %j] [%height, %width] [1, 1] : !matrix to !tile
    %part = memref.subview %shared[0, 0] [%height, %width] [1, 1]
        : memref<16x16xf32> to memref<?x?xf32, strided<[16, 1]>>
    memref.copy %from, %part : !tile to memref<?x?xf32, strided<[16, 1]>>
    %to = memref.subview %out[%j, %i] [%width, %height] [1, 1] : !matrix to !tile
    scf.forall (%y, %x) in (%width, %height) {
      %0 = memref.load %shared[%x, %y] : memref<16x16xf32>
      memref.store %0, %to[%y, %x] : !tile
    } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
    memref.dealloc %shared : memref<16x16xf32>
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  call @show_matrix(%out) : (!matrix) -> ()
  return
}

// Each thread has a tile of 4 by 4 in registers.
// CASE: contraction_on_tensors launches=+
func.func @contraction_on_tensors() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %size = arith.constant 32 : index
  %zero = arith.constant 0.0 : f32
  %m = call @matrix(%size, %size) : (index, index) -> !matrix
  %out = call @matrix(%size, %size) : (index, index) -> !matrix
  %a = bufferization.to_tensor %m restrict : !matrix to tensor<?x?xf32>
  %c = bufferization.to_tensor %out restrict writable : !matrix to tensor<?x?xf32>
  // CHECK: :[[@LINE+1]]:{{.*}} launched as it is mapped, in blocks of 16 threads
  %all = scf.forall (%i, %j) = (0, 0) to (32, 32) step (16, 16) shared_outs(%o = %c) -> tensor<?x?xf32> {
    %own = tensor.extract_slice %o[%i, %j] [16, 16] [1, 1] : tensor<?x?xf32> to tensor<16x16xf32>
    %done = scf.forall (%y, %x) = (0, 0) to (16, 16) step (4, 4) shared_outs(%t = %own) -> tensor<16x16xf32> {
      %mine = tensor.extract_slice %t[%y, %x] [4, 4] [1, 1] : tensor<16x16xf32> to tensor<4x4xf32>
      %first = vector.transfer_read %mine[%c0, %c0], %zero {in_bounds = [true, true]}
          : tensor<4x4xf32>, vector<4x4xf32>
      %row = arith.addi %i, %y : index
      %column = arith.addi %j, %x : index
      %sums = scf.for %k = %c0 to %size step %c4 iter_args(%so_far = %first) -> vector<4x4xf32> {
        %left = vector.transfer_read %a[%row, %k], %zero {in_bounds = [true, true]}
            : tensor<?x?xf32>, vector<4x4xf32>
        %right = vector.transfer_read %a[%k, %column], %zero {in_bounds = [true, true]}
            : tensor<?x?xf32>, vector<4x4xf32>
        %more = vector.contract {
            indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                             affine_map<(i, j, k) -> (i, j)>],
            iterator_types = ["parallel", "parallel", "reduction"]}
            %left, %right, %so_far : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
        scf.yield %more : vector<4x4xf32>
      }
      %written = vector.transfer_write %sums, %mine[%c0, %c0] {in_bounds = [true, true]}
          : vector<4x4xf32>, tensor<4x4xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %written into %t[%y, %x] [4, 4] [1, 1]
            : tensor<4x4xf32> into tensor<16x16xf32>
      }
    } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %done into %o[%i, %j] [16, 16] [1, 1]
          : tensor<16x16xf32> into tensor<?x?xf32>
    }
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  bufferization.materialize_in_destination %all in writable %out : (tensor<?x?xf32>, !matrix) -> ()
  call @show_matrix(%out) : (!matrix) -> ()
  return
}

// What a block does outside its threads' loops happens once.
// CASE: once_for_a_block launches=1
func.func @once_for_a_block() {
  %c0 = arith.constant 0 : index
  %size = arith.constant 2000 : index
  %three = arith.constant 3 : index
  %m = call @matrix(%three, %size) : (index, index) -> !matrix
  // CHECK: :[[@LINE+1]]:{{.*}} launched as it is mapped, in blocks of 1024 threads
  scf.forall (%i) in (3) {
    %aligned = memref.assume_alignment %m, 4 : !matrix
    %old = memref.load %aligned[%i, %c0] : !matrix
    scf.forall (%j) in (2000) {
      %0 = memref.load %aligned[%i, %j] : !matrix
      %1 = arith.addf %0, %old : f32
      memref.store %1, %aligned[%i, %j] : !matrix
    } {mapping = [#gpu.thread<linear_dim_0>]}
    %new = memref.load %aligned[%i, %c0] : !matrix
    %sum = arith.addf %new, %old : f32
    memref.store %sum, %aligned[%i, %c0] : !matrix
  } {mapping = [#gpu.block<z>]}
  call @show_matrix(%m) : (!matrix) -> ()
  return
}

// CASE: set_aside launches=1
func.func @set_aside() {
  %size = arith.constant 40 : index
  %x = call @floats(%size) : (index) -> !floats
  // CHECK: :[[@LINE+1]]:{{.*}} its mapping is set aside: no loop in it is mapped to threads
  scf.forall (%i) in (40) {
    %0 = memref.load %x[%i] : !floats
    %1 = arith.addf %0, %0 : f32
    memref.store %1, %x[%i] : !floats
  } {mapping = [#gpu.block<x>]}
  call @show_floats(%x) : (!floats) -> ()
  return
}

// Each round reads the buffer of the round before, so one for the block will not do.
// CASE: buffer_for_each_round launches=?
func.func @buffer_for_each_round() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %size = arith.constant 8 : index
  %any = call @floats(%size) : (index) -> !floats
  %x = memref.cast %any : !floats to memref<8xf32>
  // CHECK: :[[@LINE+1]]:{{.*}} its mapping is set aside: a block's buffer goes through a loop
  scf.forall (%block) in (1) {
    %last = scf.for %round = %c0 to %c7 step %c1 iter_args(%old = %x) -> memref<8xf32> {
      %new = memref.alloc() : memref<8xf32>
      scf.forall (%i) in (8) {
        %mirror = arith.subi %c7, %i : index
        %0 = memref.load %old[%mirror] : memref<8xf32>
        memref.store %0, %new[%i] : memref<8xf32>
      } {mapping = [#gpu.thread<x>]}
      scf.yield %new : memref<8xf32>
    }
    memref.copy %last, %x : memref<8xf32> to memref<8xf32>
  } {mapping = [#gpu.block<x>]}
  call @show_floats(%any) : (!floats) -> ()
  return
}
