// What the clients call. Integers make every result exact.

!ints = memref<?xi32>
!rows = memref<?x?xi32, strided<[?, 1]>>
!sum = memref<i32>
!out = !offload.region<?xi32, #offload.linear>
!plane = !offload.region<?x?xi32, strided<[?, 1]>, #offload.linear>
!listed = !offload.region<?xi32, #offload.indexed<list = 0>>
!total = !offload.region<i32, #offload.reduce<addi>>
!totals = !offload.region<16xi32, #offload.reduce<addi>>

offload.kernel @addKernel(%by: i32, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %by : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @addRowsKernel(%by: i32, %y: !plane) {
  offload.view %mine = %y[%i, %j] : !plane as memref<i32> {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %by : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

// y[i] = x[n - 1 - i] + 1, so that two in a row cannot be fused.
offload.kernel @mirrorKernel(%x: !ints, %y: !out) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %size = memref.dim %x, %c0 : !ints
  %last = arith.subi %size, %c1 : index
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %k = arith.subi %last, %i : index
    %old = memref.load %x[%k] : !ints
    %new = arith.addi %old, %one : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

// Only a launch whose `x` is shorter than its `y` needs the check of `x`.
offload.kernel @copyIfKernel(%flags: !ints, %x: !ints, %y: !out) {
  %zero = arith.constant 0 : i32
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %flag = memref.load %flags[%i] : !ints
    %isSet = arith.cmpi ne, %flag, %zero : i32
    scf.if %isSet {
      %value = memref.load %x[%i] : !ints
      memref.store %value, %mine[] : memref<i32>
    }
  }
  offload.return
}

offload.kernel @gatherKernel(%at: !ints, %x: !ints, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %entry = memref.load %at[%i] : !ints
    %k = arith.index_cast %entry : i32 to index
    %value = memref.load %x[%k] : !ints
    memref.store %value, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @scatterKernel(%at: !ints, %x: !ints, %y: !listed) {
  offload.view %mine = %y[%k, %i] : !listed as memref<i32> {
    %value = memref.load %x[%i] : !ints
    memref.store %value, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @sumKernel(%x: !ints, %total: !total) {
  offload.view %mine = %total[%i] : !total as !sum {
    %value = memref.load %x[%i] : !ints
    memref.store %value, %mine[] : !sum
  }
  offload.return
}

offload.kernel @sumAtKernel(%at: !ints, %x: !ints, %total: !total) {
  offload.view %mine = %total[%i] : !total as !sum {
    %entry = memref.load %at[%i] : !ints
    %k = arith.index_cast %entry : i32 to index
    %value = memref.load %x[%k] : !ints
    memref.store %value, %mine[] : !sum
  }
  offload.return
}

offload.kernel @binsKernel(%x: !ints, %totals: !totals) {
  %c16 = arith.constant 16 : index
  offload.view %mine = %totals[%i] : !totals as memref<16xi32> {
    %value = memref.load %x[%i] : !ints
    %bin = arith.remui %i, %c16 : index
    memref.store %value, %mine[%bin] : memref<16xi32>
  }
  offload.return
}

func.func @add(%by: i32, %y: !ints) {
  offload.launch @addKernel(%by, %y) : i32, !ints
  return
}

func.func @addRows(%by: i32, %y: !rows) {
  offload.launch @addRowsKernel(%by, %y) : i32, !rows
  return
}

func.func @mirror(%x: !ints, %y: !ints) {
  offload.launch @mirrorKernel(%x, %y) : !ints, !ints
  return
}

func.func @copyIf(%flags: !ints, %x: !ints, %y: !ints) {
  offload.launch @copyIfKernel(%flags, %x, %y) : !ints, !ints, !ints
  return
}

func.func @gather(%at: !ints, %x: !ints, %y: !ints) {
  offload.launch @gatherKernel(%at, %x, %y) : !ints, !ints, !ints
  return
}

func.func @scatter(%at: !ints, %x: !ints, %y: !ints) {
  offload.launch @scatterKernel(%at, %x, %y) : !ints, !ints, !ints
  return
}

func.func @sum(%x: !ints, %total: !sum) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %x, %c0 : !ints
  offload.launch @sumKernel(%x, %total) threads(%size) : !ints, !sum
  return
}

func.func @sumAt(%at: !ints, %x: !ints, %total: !sum) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %at, %c0 : !ints
  offload.launch @sumAtKernel(%at, %x, %total) threads(%size)
      : !ints, !ints, !sum
  return
}

func.func @bins(%x: !ints, %totals: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %x, %c0 : !ints
  offload.launch @binsKernel(%x, %totals) threads(%size)
      : !ints, memref<16xi32>
  return
}

// Adds 2 to `x` in each step.
func.func @bounce(%steps: index, %x: !ints, %other: !ints) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %step = %c0 to %steps step %c1 {
    offload.launch @mirrorKernel(%x, %other) : !ints, !ints
    offload.launch @mirrorKernel(%other, %x) : !ints, !ints
  }
  return
}

func.func @bounceOffTemporary(%steps: index, %x: !ints) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %x, %c0 : !ints
  %other = memref.alloc(%size) : !ints
  scf.for %step = %c0 to %steps step %c1 {
    offload.launch @mirrorKernel(%x, %other) : !ints, !ints
    offload.launch @mirrorKernel(%other, %x) : !ints, !ints
  }
  memref.dealloc %other : !ints
  return
}

// Fills many small temporaries, and only then reads them.
func.func @bounceOffMany(%count: index, %x: !ints) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %size = memref.dim %x, %c0 : !ints
  %pitch = arith.muli %size, %c8 : index
  %bytes = arith.muli %pitch, %count : index
  %all = memref.alloc(%bytes) : memref<?xi8>
  scf.for %at = %c0 to %bytes step %pitch {
    %part = memref.view %all[%at][%size] : memref<?xi8> to !ints
    offload.launch @mirrorKernel(%x, %part) : !ints, !ints
  }
  scf.for %at = %c0 to %bytes step %pitch {
    %part = memref.view %all[%at][%size] : memref<?xi8> to !ints
    offload.launch @mirrorKernel(%part, %x) : !ints, !ints
  }
  memref.dealloc %all : memref<?xi8>
  return
}

func.func @keep(%x: !ints) {
  offload.to %x : !ints
  return
}

func.func @fetch(%x: !ints) {
  offload.from %x : !ints
  return
}
