// The workgroup memory that reductions need does not count against the kernel's 48 KiB.
// RUN: %check %s

!sum = !offload.region<i64, #offload.reduce<addi>>

func.func private @contribute(%v: index, %total: !sum) {
  %wide = arith.index_cast %v : index to i64
  offload.view %mine = %total[] : !sum as memref<i64> {
    memref.store %wide, %mine[] : memref<i64>
  }
  return
}

func.func private @zero() -> memref<i64> {
  %c0_i64 = arith.constant 0 : i64
  %total = memref.alloc() : memref<i64>
  memref.store %c0_i64, %total[] : memref<i64>
  return %total : memref<i64>
}

func.func private @show(%total: memref<i64>) {
  %v = memref.load %total[] : memref<i64>
  vector.print %v : i64
  return
}

// Each of two blocks sums 0 to 255 from the start of its buffer, and 12032 to 12287 from the end.
// CASE: full_budget
!full = memref<12288xi32, #gpu.address_space<workgroup>>
offload.kernel @full(%total: !sum) block(256) workgroup(%s: !full) {
  %c255 = arith.constant 255 : index
  %c12287 = arith.constant 12287 : index
  %t = gpu.thread_id x
  affine.for %k = 0 to 48 {
    %at = affine.apply affine_map<(k)[t] -> (256 * k + t)>(%k)[%t]
    %v = arith.index_cast %at : index to i32
    memref.store %v, %s[%at] : !full
  }
  gpu.barrier
  %near = arith.subi %c255, %t : index
  %far = arith.subi %c12287, %t : index
  %a = memref.load %s[%near] : !full
  %b = memref.load %s[%far] : !full
  %both = arith.addi %a, %b : i32
  %v = arith.index_cast %both : i32 to index
  func.call @contribute(%v, %total) : (index, !sum) -> ()
  offload.return
}
func.func @full_budget() {
  %c512 = arith.constant 512 : index
  %total = call @zero() : () -> memref<i64>
  offload.launch @full(%total) threads(%c512) : memref<i64>
  // CHECK: 6290944
  call @show(%total) : (memref<i64>) -> ()
  return
}

// The sums of the first four powers of 0 to 999.
// CASE: many_sums_in_a_large_block
offload.kernel @moments(%a: !sum, %b: !sum, %c: !sum, %d: !sum) block(1000) {
  %t = gpu.thread_id x
  %square = arith.muli %t, %t : index
  %cube = arith.muli %square, %t : index
  %fourth = arith.muli %cube, %t : index
  func.call @contribute(%t, %a) : (index, !sum) -> ()
  func.call @contribute(%square, %b) : (index, !sum) -> ()
  func.call @contribute(%cube, %c) : (index, !sum) -> ()
  func.call @contribute(%fourth, %d) : (index, !sum) -> ()
  offload.return
}
func.func @many_sums_in_a_large_block() {
  %c1000 = arith.constant 1000 : index
  %a = call @zero() : () -> memref<i64>
  %b = call @zero() : () -> memref<i64>
  %c = call @zero() : () -> memref<i64>
  %d = call @zero() : () -> memref<i64>
  offload.launch @moments(%a, %b, %c, %d) threads(%c1000)
      : memref<i64>, memref<i64>, memref<i64>, memref<i64>
  // CHECK: 499500
  call @show(%a) : (memref<i64>) -> ()
  // CHECK: 332833500
  call @show(%b) : (memref<i64>) -> ()
  // CHECK: 249500250000
  call @show(%c) : (memref<i64>) -> ()
  // CHECK: 199500333333300
  call @show(%d) : (memref<i64>) -> ()
  return
}
