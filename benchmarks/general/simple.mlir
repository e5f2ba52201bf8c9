// A sum, a matrix-vector product, a transpose, and a launch with next to no work.

!total = !offload.region<f32, #offload.reduce<addf>>
!vector = !offload.region<?xf32, #offload.linear>
!matrix = !offload.region<?x?xf32, #offload.linear>

offload.kernel private @sum_kernel(
    %a: memref<?xf32>, %sum: !total) {
  offload.view %mine = %sum[%i] : !total as memref<f32> {
    %0 = memref.load %a[%i] : memref<?xf32>
    memref.store %0, %mine[] : memref<f32>
  }
  offload.return
}

func.func @sum(
    %reps: index, %scalars: memref<?xf64>, %sizes: memref<?xindex>,
    %a: memref<?xf32>, %sum: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @sum_kernel(%a, %sum) threads(%n)
        : memref<?xf32>, memref<f32>
  }
  return
}

offload.kernel private @matvec_kernel(
    %a: memref<?x?xf32>, %x: memref<?xf32>, %y: !vector) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f0 = arith.constant 0.0 : f32
  offload.view %mine = %y[%i] : !vector as memref<f32> {
    %n = memref.dim %x, %c0 : memref<?xf32>
    %sum = scf.for %j = %c0 to %n step %c1 iter_args(%so_far = %f0) -> f32 {
      %0 = memref.load %a[%i, %j] : memref<?x?xf32>
      %1 = memref.load %x[%j] : memref<?xf32>
      %2 = arith.mulf %0, %1 fastmath<contract> : f32
      %next = arith.addf %so_far, %2 fastmath<contract> : f32
      scf.yield %next : f32
    }
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

func.func @matvec(
    %reps: index, %scalars: memref<?xf64>, %sizes: memref<?xindex>,
    %a: memref<?x?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @matvec_kernel(%a, %x, %y)
        : memref<?x?xf32>, memref<?xf32>, memref<?xf32>
  }
  return
}

offload.kernel private @transpose_kernel(
    %a: memref<?x?xf32>, %b: !matrix) {
  offload.view %mine = %b[%i, %j] : !matrix as memref<f32> {
    %0 = memref.load %a[%j, %i] : memref<?x?xf32>
    memref.store %0, %mine[] : memref<f32>
  }
  offload.return
}

func.func @transpose(
    %reps: index, %scalars: memref<?xf64>, %sizes: memref<?xindex>,
    %a: memref<?x?xf32>, %b: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @transpose_kernel(%a, %b)
        : memref<?x?xf32>, memref<?x?xf32>
  }
  return
}

offload.kernel private @tiny_kernel(
    %a: !vector) {
  %f1 = arith.constant 1.0 : f32
  offload.view %mine = %a[%i] : !vector as memref<f32> {
    %0 = memref.load %mine[] : memref<f32>
    %1 = arith.addf %0, %f1 fastmath<contract> : f32
    memref.store %1, %mine[] : memref<f32>
  }
  offload.return
}

func.func @tiny(
    %reps: index, %scalars: memref<?xf64>, %sizes: memref<?xindex>,
    %a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %rep = %c0 to %reps step %c1 {
    offload.launch @tiny_kernel(%a)
        : memref<?xf32>
  }
  return
}
