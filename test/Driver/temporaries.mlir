// A loop's temporary gets the same memory in every round, so that one graph serves them all.
// RUN: %standin
// RUN: %twin %s --disable=fusion
// RUN: offload-compile %s --target=sm_80 --disable=fusion -o loop
// RUN: env LD_LIBRARY_PATH=%t STANDIN_TWIN=%t/temporaries.cpu.so STANDIN_LOG=1 ./loop > log 2>&1
// RUN: FileCheck %s < log
// RUN: grep -c cuGraphInstantiate log | FileCheck %s --check-prefix=GRAPHS
// CHECK: {{^}}607{{$}}
// GRAPHS: {{^}}1{{$}}

!ints = memref<64xi32>
!out = !offload.region<64xi32, #offload.linear>

offload.kernel private @set(%y: !out) {
  %one = arith.constant 1 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    memref.store %one, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel private @add(%x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %term = memref.load %x[%i] : !ints
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %term : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

// Leaves that many spare blocks of one size.
func.func private @nest(%depth: index, %sums: !ints) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %more = arith.cmpi sgt, %depth, %c0 : index
  scf.if %more {
    %temporary = memref.alloc() {alignment = 256} : !ints
    offload.launch @set(%temporary) : !ints
    %less = arith.subi %depth, %c1 : index
    func.call @nest(%less, %sums) : (index, !ints) -> ()
    offload.launch @add(%temporary, %sums) : !ints, !ints
    memref.dealloc %temporary : !ints
  }
  return
}

memref.global "private" @sums : !ints = dense<0>

func.func @main() {
  %sums = memref.get_global @sums : !ints
  %depth = arith.constant 7 : index
  func.call @nest(%depth, %sums) : (index, !ints) -> ()
  affine.for %round = 0 to 600 {
    %temporary = memref.alloc() {alignment = 256} : !ints
    offload.launch @set(%temporary) : !ints
    offload.launch @add(%temporary, %sums) : !ints, !ints
    memref.dealloc %temporary : !ints
  }
  %sum = affine.load %sums[63] : !ints
  vector.print %sum : i32
  return
}
