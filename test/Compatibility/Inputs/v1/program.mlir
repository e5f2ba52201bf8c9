// Every public op, attribute and type of version 1 of the dialect.
//
// Bytecode stores an op's properties by position. So that a change of their
// order shows, each one is set somewhere, and any two differ somewhere.

!row = memref<?xi32>
!linear = !offload.region<?xi32, #offload.linear>
!spaced = !offload.region<?xi32, strided<[?], offset: ?>, #offload.linear>
!stride = !offload.region<?xi32, #offload.stride<4>>
!tile = !offload.region<?xi32, #offload.tile<2, pitch = 3>>
!rows = !offload.region<?x?xi32, #offload.tile<1x*>>
!affine = !offload.region<?xi32, #offload.affine<(tx, bx) -> (bx * 4 + 3 - tx)>>
!indexed = !offload.region<?xi32, #offload.indexed<list = 1>>
!sum = !offload.region<i32, #offload.reduce<addi>>
!max = !offload.region<i32, #offload.reduce<maxs>>
!atomic = !offload.region<?xi32, #offload.atomic>
!unsafe = !offload.region<?xi32, #offload.unsafe>
!shared = memref<4xi32, #gpu.address_space<workgroup>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>

offload.kernel @add(%a: i32, %x: !row, %y: !linear) {
  offload.view %mine = %y[%i] : !linear as memref<i32> {
    %xi = memref.load %x[%i] : !row
    %sum = arith.addi %a, %xi : i32
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel private @sizes(%y: !spaced {frozen.note = 1 : i64}) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %static = offload.dim %y, 0 : !spaced
  %dynamic = offload.dim %y, %c0 : !spaced
  %product = arith.muli %static, %dynamic : index
  %square = arith.index_cast %product : index to i32
  %old = offload.view %mine = %y[] : !spaced as memref<i32> -> i32 {
    %value = memref.load %mine[] : memref<i32>
    offload.yield %value : i32
  } else {
    offload.yield %zero : i32
  }
  offload.view %mine = %y[] : !spaced as memref<i32> {
    %sum = arith.addi %old, %square : i32
    memref.store %sum, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @edges(%x: !row, %far: index, %clamped: !linear, %wrapped: !linear,
                      %padded: !linear) {
  %pad = arith.constant -1 : i32
  offload.view %c = %clamped[%i] : !linear as memref<i32>,
               %w = %wrapped[] : !linear as memref<i32>,
               %p = %padded[] : !linear as memref<i32> {
    %0 = offload.neighbor %x[%i] offset [-2] clamp : !row
    %1 = offload.neighbor %x[%i] offset [%far] wrap : !row
    %2 = offload.neighbor %x[%i] offset [1] constant(%pad) : !row
    memref.store %0, %c[] : memref<i32>
    memref.store %1, %w[] : memref<i32>
    memref.store %2, %p[] : memref<i32>
  }
  offload.return
}

// Turns each group of four around, through workgroup memory.
offload.kernel @mirror(%x: !row, %y: !stride) block(4) workgroup(%s: !shared) {
  %c3 = arith.constant 3 : index
  %t = gpu.thread_id x
  %g = gpu.global_id x
  %value = offload.neighbor %x[%g] offset [0] clamp : !row
  memref.store %value, %s[%t] : !shared
  gpu.barrier
  offload.view %mine = %y[] : !stride as memref<i32> {
    %other = arith.subi %c3, %t : index
    %found = memref.load %s[%other] : !shared
    memref.store %found, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @number(%y: !affine) block(4) {
  offload.view %mine = %y[] : !affine as memref<i32> {
    %g = gpu.global_id x
    %value = arith.index_cast %g : index to i32
    memref.store %value, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @origins(%y: !tile) {
  %c0 = arith.constant 0 : index
  offload.view %mine = %y[%origin] : !tile as !row {
    %size = memref.dim %mine, %c0 : !row
    %value = arith.index_cast %origin : index to i32
    affine.for %k = 0 to %size {
      memref.store %value, %mine[%k] : !row
    }
  }
  offload.return
}

offload.kernel @prefix_sums(%y: !rows) {
  %c0 = arith.constant 0 : index
  offload.view %mine = %y[] : !rows as !row {
    %size = memref.dim %mine, %c0 : !row
    affine.for %k = 1 to %size {
      %before = affine.load %mine[%k - 1] : !row
      %here = affine.load %mine[%k] : !row
      %sum = arith.addi %before, %here : i32
      affine.store %sum, %mine[%k] : !row
    }
  }
  offload.return
}

offload.kernel @scatter(%y: !indexed, %places: !row) {
  offload.view %mine = %y[%place, %position] : !indexed as memref<i32> {
    %value = arith.index_cast %position : index to i32
    memref.store %value, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @gather(%x: !row, %places: !row, %y: !linear) {
  offload.view %mine = %y[%i] : !linear as memref<i32> {
    %entry = memref.load %places[%i] : !row
    %place = arith.index_cast %entry : i32 to index
    %value = memref.load %x[%place] : !row
    memref.store %value, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @summarize(%x: !row, %sum: !sum, %max: !max, %bins: !atomic) {
  %c3 = arith.constant 3 : index
  offload.view %s = %sum[%i] : !sum as memref<i32>, %m = %max[] : !max as memref<i32>,
               %all = %bins[] : !atomic as !row {
    %value = memref.load %x[%i] : !row
    memref.store %value, %s[] : memref<i32>
    memref.store %value, %m[] : memref<i32>
    %bin = arith.remui %i, %c3 : index
    %before = memref.atomic_rmw addi %value, %all[%bin] : (i32, !row) -> i32
  }
  offload.return
}

// Each thread stores what its neighbour read.
offload.kernel @swap(%y: !unsafe) unsafe {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %bytes = gpu.dynamic_shared_memory : !bytes
  %s = memref.view %bytes[%c0][] : !bytes to !shared
  offload.view %all = %y[%i] : !unsafe as !row {
    %value = memref.load %all[%i] : !row
    memref.store %value, %s[%t] : !shared
  }
  gpu.barrier
  offload.view %all = %y[%i] : !unsafe as !row {
    %other = arith.xori %t, %c1 : index
    %value = memref.load %s[%other] : !shared
    memref.store %value, %all[%i] : !row
  }
  offload.return
}

// The custom syntax cannot spell `res_attrs`.
"offload.kernel"() <{sym_name = "idle", function_type = () -> (), res_attrs = []}> ({
  offload.return
}) : () -> ()

// Device code of another origin, for a CPU device: y[0] = a * x[0].
func.func private @external(%stream: !llvm.ptr, %a: i32, %x: !llvm.ptr, %y: !llvm.ptr) {
  %value = llvm.load %x : !llvm.ptr -> i32
  %product = arith.muli %a, %value : i32
  llvm.store %product, %y : i32, !llvm.ptr
  return
}

func.func private @show(!row) attributes {llvm.emit_c_interface}

// Each function takes four buffers of eight elements.

func.func @strategies(%x: !row, %a: !row, %b: !row, %c: !row) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  offload.launch @edges(%x, %c3, %a, %b, %c) : !row, index, !row, !row, !row
  func.call @show(%a) : (!row) -> ()
  func.call @show(%b) : (!row) -> ()
  func.call @show(%c) : (!row) -> ()
  offload.launch @mirror(%x, %a) : !row, !row
  offload.launch @number(%b) : !row
  offload.launch @origins(%c) : !row
  func.call @show(%a) : (!row) -> ()
  func.call @show(%b) : (!row) -> ()
  func.call @show(%c) : (!row) -> ()
  offload.launch @scatter(%a, %b) : !row, !row
  %matrix = memref.expand_shape %b [[0, 1]] output_shape [%c2, 4]
      : !row into memref<?x4xi32>
  offload.launch @prefix_sums(%matrix) : memref<?x4xi32>
  offload.launch @swap(%c) grid(%c2) block(%c4) shared_bytes(%c16) : !row
  func.call @show(%a) : (!row) -> ()
  func.call @show(%b) : (!row) -> ()
  func.call @show(%c) : (!row) -> ()
  return
}

func.func @reductions(%x: !row, %a: !row, %b: !row, %c: !row) {
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %sum = memref.alloca() : memref<i32>
  %max = memref.alloca() : memref<i32>
  affine.store %zero, %sum[] : memref<i32>
  affine.store %zero, %max[] : memref<i32>
  offload.launch @summarize(%x, %sum, %max, %a) threads(%c8)
      : !row, memref<i32>, memref<i32>, !row
  %total = affine.load %sum[] : memref<i32>
  %most = affine.load %max[] : memref<i32>
  affine.store %total, %a[6] : !row
  affine.store %most, %a[7] : !row
  func.call @show(%a) : (!row) -> ()
  return
}

func.func @launches(%x: !row, %a: !row, %b: !row, %c: !row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c100 = arith.constant 100 : index
  %ten = arith.constant 10 : i32
  %odd = memref.subview %a[1] [4] [2] : !row to memref<4xi32, strided<[2], offset: 1>>
  offload.launch @idle() threads(%c1)
  offload.launch @add(%ten, %x, %a) threads(%c3) partial : i32, !row, !row
  offload.launch @sizes(%odd) : memref<4xi32, strided<[2], offset: 1>>
  func.call @show(%a) : (!row) -> ()
  scf.for %step = %c0 to %c100 step %c1 {
    offload.launch @add(%ten, %b, %c) : i32, !row, !row
    offload.launch @add(%ten, %c, %b) : i32, !row, !row
  }
  func.call @show(%b) : (!row) -> ()
  return
}

func.func @transfers(%x: !row, %a: !row, %b: !row, %c: !row) {
  %c1 = arith.constant 1 : index
  %ten = arith.constant 10 : i32
  %count = offload.device_count
  %d = arith.subi %count, %c1 : index
  offload.to %x, %c device(%d) : !row, !row
  offload.to uninit %a device(%d) : !row
  affine.store %ten, %x[0] : !row
  offload.update to %x device(%d) : !row
  offload.launch @add(%ten, %x, %a) device(%d) resident : i32, !row, !row
  offload.launch_external @external ins(%ten, %a : i32, !row) outs(%c : !row) device(%d)
  offload.sync device(%d)
  offload.update from %a device(%d) : !row
  func.call @show(%a) : (!row) -> ()
  offload.from discard %a device(%d) : !row
  offload.from %x, %c device(%d) : !row, !row
  func.call @show(%c) : (!row) -> ()

  offload.to %b : !row
  offload.launch_external @external ins(%ten, %c : i32, !row) outs(%b : !row)
  offload.sync
  offload.update from %b : !row
  func.call @show(%b) : (!row) -> ()
  offload.from %b : !row
  return
}

func.func @refused(%x: !row, %a: !row, %b: !row, %c: !row) {
  %c3 = arith.constant 3 : index
  %ten = arith.constant 10 : i32
  offload.launch @add(%ten, %x, %a) threads(%c3) : i32, !row, !row
  return
}

func.func @faulting(%x: !row, %a: !row, %b: !row, %c: !row) {
  offload.launch @gather(%a, %x, %b) : !row, !row, !row
  return
}
