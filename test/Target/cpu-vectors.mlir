// On a CPU, a costly arm is skipped if no lane takes it, and a loop of gathers stays scalar.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s -o out.o --target=x86-64-v3 --disable=fusion --save-temps
// RUN: FileCheck %s --check-prefix=COSTLY < cpu-vectors.x86-64-v3.ll
// RUN: FileCheck %s --check-prefix=CHEAP < cpu-vectors.x86-64-v3.ll
// RUN: FileCheck %s --check-prefix=GATHER < cpu-vectors.x86-64-v3.ll

!in = memref<?xf32>
!out = !offload.region<?xf32, #offload.linear>

// COSTLY-LABEL: define {{.*}}@task_worker_kernel_costly{{(_fast)?}}(
// COSTLY: [[ANY:%[0-9]+]] = {{.*}}@llvm.vector.reduce.or
// COSTLY-NEXT: br i1 [[ANY]]
// COSTLY: fdiv <8 x float>
// COSTLY: phi <8 x float>
// COSTLY: {{^}$}}
offload.kernel @costly(%x: !in, %y: !out) {
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %old = memref.load %mine[] : memref<f32>
    %taken = arith.cmpf ogt, %old, %zero : f32
    %new = scf.if %taken -> f32 {
      %a = memref.load %x[%i] : !in
      %root = math.sqrt %a : f32
      %ratio = arith.divf %root, %old : f32
      scf.yield %ratio : f32
    } else {
      scf.yield %zero : f32
    }
    memref.store %new, %mine[] : memref<f32>
  }
  offload.return
}

// CHEAP-LABEL: define {{.*}}@task_worker_kernel_cheap{{(_fast)?}}(
// CHEAP-NOT: reduce.or
// CHEAP: select <8 x i1>
// CHEAP-NOT: reduce.or
// CHEAP: {{^}$}}
offload.kernel @cheap(%x: !in, %y: !out) {
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %a = memref.load %x[%i] : !in
    %taken = arith.cmpf ogt, %a, %zero : f32
    %square = arith.mulf %a, %a : f32
    %new = arith.select %taken, %square, %zero : f32
    memref.store %new, %mine[] : memref<f32>
  }
  offload.return
}

// GATHER-LABEL: define {{.*}}@task_worker_kernel_gather{{(_fast)?}}(
// GATHER-NOT: x float>
// GATHER: {{^}$}}
offload.kernel @gather(%at: memref<?xi8>, %x: memref<512xf32>, %y: !out) {
  %c16 = arith.constant 16 : index
  %c128 = arith.constant 128 : index
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %byte = memref.load %at[%i] : memref<?xi8>
    %first = arith.index_castui %byte : i8 to index
    %c0 = arith.constant 0 : index
    %sum = scf.for %k = %c0 to %c128 step %c16 iter_args(%total = %zero) -> f32 {
      %place = arith.addi %first, %k : index
      %term = memref.load %x[%place] : memref<512xf32>
      %next = arith.addf %total, %term : f32
      scf.yield %next : f32
    }
    memref.store %sum, %mine[] : memref<f32>
  }
  offload.return
}

func.func @run(%at: memref<?xi8>, %table: memref<512xf32>, %x: !in, %y: !in) {
  offload.launch @costly(%x, %y) : !in, !in
  offload.launch @cheap(%x, %y) : !in, !in
  offload.launch @gather(%at, %table, %y) : memref<?xi8>, memref<512xf32>, !in
  return
}
