// Ops that would give a thread more than its view, or a heap, are refused.
// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --split-input-file --verify-diagnostics

!out = !offload.region<?xf32, #offload.linear>
!bins = !offload.region<?xi32, #offload.atomic>

offload.kernel @reinterpret(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {
    // expected-error @below {{'memref.reinterpret_cast' is not allowed in a kernel [no-escape]}}
    %0 = memref.reinterpret_cast %v to offset: [0], sizes: [8], strides: [1]
        : memref<f32> to memref<8xf32>
  }
  offload.return
}

offload.kernel @metadata(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {
    // expected-error @below {{'memref.extract_strided_metadata' is not allowed in a kernel [no-escape]}}
    %0:2 = memref.extract_strided_metadata %v : memref<f32> -> memref<f32>, index
  }
  offload.return
}

offload.kernel @address(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {
    // expected-error @below {{'memref.extract_aligned_pointer_as_index' is not allowed in a kernel [no-escape]}}
    %0 = memref.extract_aligned_pointer_as_index %v : memref<f32> -> index
  }
  offload.return
}

offload.kernel @unrealized(%y: !out) {
  // expected-error @below {{'builtin.unrealized_conversion_cast' is not allowed in a kernel [no-escape]}}
  %0 = builtin.unrealized_conversion_cast %y : !out to memref<?xf32>
  offload.return
}

offload.kernel @pointer(%address: i64) {
  // expected-error @below {{'llvm.inttoptr' is not allowed in a kernel [no-escape]}}
  %0 = llvm.inttoptr %address : i64 to !llvm.ptr
  offload.return
}

offload.kernel @internal_op(%y: !out) {
  // expected-error @below {{'offload.buffer' is not allowed in a kernel [no-escape]}}
  %0 = offload.buffer %y : !out
  offload.return
}

offload.kernel @transfer(%x: memref<f32>) {
  // expected-error @below {{'offload.to' is not allowed in a kernel [no-escape]}}
  offload.to %x : memref<f32>
  offload.return
}

offload.kernel @unranked(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {
    // expected-error @below {{a kernel cannot make a value of type 'memref<*xf32>' [no-escape]}}
    %0 = memref.cast %v : memref<f32> to memref<*xf32>
  }
  offload.return
}

offload.kernel @stash(%y: !out) {
  // expected-error @below {{a kernel cannot make a value of type}}
  %0 = memref.alloca() : memref<memref<f32>>
  offload.return
}

offload.kernel @select_region(%y: !out, %z: !out, %c: i1) {
  // expected-error @below {{[no-escape]}}
  %0 = arith.select %c, %y, %z : !out
  offload.return
}

offload.kernel @poison(%f: f32) {
  // expected-error @below {{a kernel cannot use a poison buffer [no-escape]}}
  %0 = ub.poison : memref<f32>
  memref.store %f, %0[] : memref<f32>
  offload.return
}

offload.kernel @nested(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {
    // expected-error @below {{two views of 'y' are open at once [no-escape]}}
    offload.view %w = %y[] : !out as memref<f32> {}
  }
  offload.return
}

offload.kernel @twice(%y: !out) {
  // expected-error @below {{two views of 'y' are open at once [no-escape]}}
  offload.view %v = %y[] : !out as memref<f32>, %w = %y[] : !out as memref<f32> {}
  offload.return
}

func.func private @opens(%y: !out) {
  // expected-error @below {{are open at once [no-escape]}}
  offload.view %v = %y[] : !out as memref<f32> {}
  return
}

offload.kernel @nested_in_callee(%y: !out) {
  offload.view %v = %y[] : !out as memref<f32> {
    func.call @opens(%y) : (!out) -> ()
  }
  offload.return
}

offload.kernel @wide_load_of_atomic(%y: !bins) {
  offload.view %v = %y[%i] : !bins as memref<?xi32> {
    // expected-error @below {{only atomic ops may touch it, and loads and stores of one number}}
    %0 = vector.load %v[%i] : memref<?xi32>, vector<2xi32>
  }
  offload.return
}

offload.kernel @heap() {
  // expected-error @below {{a kernel has no heap; use memref.alloca [no-escape]}}
  %0 = memref.alloc() : memref<f32>
  offload.return
}

offload.kernel @free_input(%x: memref<f32>) {
  // expected-error @below {{a kernel has no heap}}
  memref.dealloc %x : memref<f32>
  offload.return
}

func.func private @allocates() {
  // expected-error @below {{a kernel has no heap}}
  %0 = memref.alloc() : memref<f32>
  return
}

offload.kernel @heap_in_callee() {
  func.call @allocates() : () -> ()
  offload.return
}

offload.kernel @inner() { offload.return }
func.func private @launches(%n: index) {
  // expected-error @below {{a kernel cannot launch another [no-escape]}}
  offload.launch @inner() threads(%n)
  return
}

offload.kernel @launch_in_callee(%n: index) {
  func.call @launches(%n) : (index) -> ()
  offload.return
}

offload.kernel @dangling_alloca(%x: memref<f32>, %c: i1) {
  %0 = scf.if %c -> memref<f32> {
    // expected-error @below {{this memref.alloca outlives the region that holds it [no-escape]}}
    %1 = memref.alloca() : memref<f32>
    scf.yield %1 : memref<f32>
  } else {
    scf.yield %x : memref<f32>
  }
  offload.return
}

memref.global "private" @variable : memref<f32> = dense<0.0>
memref.global "private" constant @table : memref<f32> = dense<0.0>

offload.kernel @mutable_global() {
  // expected-error @below {{pass @variable as an argument [no-escape]}}
  %0 = memref.get_global @variable : memref<f32>
  offload.return
}

offload.kernel @write_constant(%f: f32) {
  %0 = memref.get_global @table : memref<f32>
  // expected-error @below {{is a constant [no-escape]}}
  memref.store %f, %0[] : memref<f32>
  offload.return
}

// -----

func.func private @opaque(memref<f32>)
offload.kernel @external_callee(%x: memref<f32>) {
  // expected-error @below {{cannot call @opaque, which has no body [no-escape]}}
  func.call @opaque(%x) : (memref<f32>) -> ()
  offload.return
}

// -----

!out = !offload.region<4xi32, #offload.linear>
offload.kernel @masked_store_of_rank_0(%mask: vector<4xi1>, %v: vector<4xi32>, %y: !out) {
  offload.view %mine = %y[] : !out as memref<i32> {
    // expected-error @below {{'vector.maskedstore' is not allowed in a kernel [no-escape]}}
    vector.maskedstore %mine[], %mask, %v : memref<i32>, vector<4xi1>, vector<4xi32>
  }
  offload.return
}

// -----

!out = !offload.region<4xi32, #offload.linear>
offload.kernel @scatter_of_rank_0(%at: vector<1xi64>, %mask: vector<1xi1>, %v: vector<1xi32>,
                                  %y: !out) {
  offload.view %mine = %y[] : !out as memref<i32> {
    // expected-error @below {{'vector.scatter' is not allowed in a kernel [no-escape]}}
    vector.scatter %mine[][%at], %mask, %v : memref<i32>, vector<1xi64>, vector<1xi1>, vector<1xi32>
  }
  offload.return
}

// -----

!even = memref<2xi32, strided<[2]>>
offload.kernel @masked_load_with_gaps(%x: !even, %i: index, %mask: vector<2xi1>,
                                      %v: vector<2xi32>) {
  // expected-error @below {{'vector.maskedload' is not allowed in a kernel [no-escape]}}
  %0 = vector.maskedload %x[%i], %mask, %v : !even, vector<2xi1>, vector<2xi32> into vector<2xi32>
  %1 = vector.extract %0[1] : i32 from vector<2xi32>
  gpu.printf "%d", %1 : i32
  offload.return
}

// -----

offload.kernel @reduction_of_buffers(%x: memref<f32>, %f: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%x) -> memref<f32> {
    // expected-error @below {{'scf.reduce' is not allowed in a kernel [no-escape]}}
    scf.reduce(%x : memref<f32>) {
    ^bb0(%a: memref<f32>, %b: memref<f32>):
      memref.store %f, %b[] : memref<f32>
      scf.reduce.return %a : memref<f32>
    }
  }
  offload.return
}
