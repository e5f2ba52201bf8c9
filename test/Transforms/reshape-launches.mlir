// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-reshape-launches | FileCheck %s
// RUN: offload-compile %s -o %t.o --remarks --disable=fusion 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: offload-compile %s -o %t.o --remarks --disable=reshaping 2>&1 | not grep -F '[reshaping]'

!in = memref<?xf32>
!out = !offload.region<?xf32, #offload.linear>

// CHECK-LABEL: offload.kernel private @transpose_reshaped
// CHECK-SAME: memref<?x?xf32, {{.*}}>, %{{.*}}: !offload.region<?x?xf32,
// CHECK-DAG: %[[X:.*]] = gpu.global_id x
// CHECK-DAG: %[[Y:.*]] = gpu.global_id y
// CHECK-NOT: {{arith.div|arith.rem}}
// CHECK: memref.load %{{.*}}[%[[X]], %[[Y]]]
offload.kernel @transpose(%x: !in, %y: !out, %rows: index, %columns: index) {
  offload.view %mine = %y[%at] : !out as memref<f32> {
    %row = arith.divsi %at, %columns : index
    %column = arith.remsi %at, %columns : index
    %start = arith.muli %column, %rows : index
    %from = arith.addi %start, %row : index
    %v = memref.load %x[%from] : !in
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}

// The row comes from memory, so a failed check would not be the program's.
offload.kernel @gather(%x: !in, %rows: memref<?xindex>, %y: !out, %columns: index) {
  offload.view %mine = %y[%at] : !out as memref<f32> {
    %place = arith.divui %at, %columns : index
    %column = arith.remui %at, %columns : index
    %row = memref.load %rows[%place] : memref<?xindex>
    %start = arith.muli %row, %columns : index
    %from = arith.addi %start, %column : index
    %v = memref.load %x[%from] : !in
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}

// CHECK-NOT: @pairs_reshaped
offload.kernel @pairs(%x: !in, %y: !out) {
  %two = arith.constant 2 : index
  offload.view %mine = %y[%at] : !out as memref<f32> {
    %half = arith.divui %at, %two : index
    %v = memref.load %x[%half] : !in
    memref.store %v, %mine[] : memref<f32>
  }
  offload.return
}

// CHECK-LABEL: func.func @main
// CHECK: scf.if
// CHECK-NEXT: offload.launch @transpose_reshaped(
// CHECK-NEXT: } else {
// CHECK-NEXT: offload.launch @transpose(
func.func @main(%x: !in, %y: !in, %list: memref<?xindex>, %m: index, %n: index) {
  // REMARK-DAG: :[[@LINE+1]]:3: remark: kernel 'transpose' runs in the rows and columns
  offload.launch @transpose(%x, %y, %m, %n) : !in, !in, index, index
  // REMARK-DAG: :[[@LINE+1]]:3: remark: kernel 'gather' stays flat after all
  offload.launch @gather(%x, %list, %y, %n) : !in, memref<?xindex>, !in, index
  offload.launch @pairs(%x, %y) : !in, !in
  return
}
