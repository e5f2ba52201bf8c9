// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --offload-plan-launches --split-input-file --verify-diagnostics | FileCheck %s

// An offset needs no check.
// CHECK-LABEL: func.func @offset
// CHECK-NOT: one-owner
// CHECK: offload.launch
!out = !offload.region<?xindex, #offload.disjoint>
offload.kernel @k(%c: index, %y: !out) {
  offload.view %all = %y[%i] : !out as memref<?xindex> {
    %at = arith.addi %i, %c : index
    memref.store %i, %all[%at] : memref<?xindex>
  }
  offload.return
}
func.func @offset(%y: memref<?xindex>, %n: index) {
  offload.launch @k(%n, %y) threads(%n) : index, memref<?xindex>
  return
}

// -----

// The index ignores an axis of the launch.
!out = !offload.region<?xindex, #offload.disjoint>
offload.kernel @k(%y: !out) {
  offload.view %all = %y[%i] : !out as memref<?xindex> {
    // expected-error @below {{another thread may own this element of}}
    memref.store %i, %all[%i] : memref<?xindex>
  }
  offload.return
}
func.func @f(%y: memref<?xindex>, %n: index) {
  offload.launch @k(%y) threads(%n, %n) : memref<?xindex>
  return
}

// -----

// In 32 bits, threads 0 and 4 have one index.
!out = !offload.region<?xindex, #offload.disjoint>
offload.kernel @k(%y: !out) {
  %step = arith.constant 0x40000000 : i32
  offload.view %all = %y[%i] : !out as memref<?xindex> {
    %narrow = arith.index_cast %i : index to i32
    %product = arith.muli %narrow, %step : i32
    %at = arith.index_castui %product : i32 to index
    memref.store %i, %all[%at] : memref<?xindex>
  }
  offload.return
}
// CHECK-LABEL: func.func @narrow
// CHECK: offload.require {{.*}}two threads may reach one element
func.func @narrow(%y: memref<?xindex>) {
  %c5 = arith.constant 5 : index
  offload.launch @k(%y) threads(%c5) : memref<?xindex>
  return
}

// -----

!out = !offload.region<?xindex, #offload.disjoint>
offload.kernel @k(%y: !out) {
  %c2 = arith.constant 2 : index
  offload.view %all = %y[%i] : !out as memref<?xindex> {
    %next = arith.addi %i, %c2 : index
    // expected-error @below {{read it from a copy, or in another kernel [one-owner]}}
    %v = memref.load %all[%next] : memref<?xindex>
    // expected-note @below {{that thread may write it here}}
    memref.store %v, %all[%i] : memref<?xindex>
  }
  offload.return
}
func.func @f(%y: memref<?xindex>, %n: index) {
  offload.launch @k(%y) threads(%n) : memref<?xindex>
  return
}

// -----

!out = !offload.region<?xindex, #offload.disjoint>
offload.kernel @k(%v: vector<2xindex>, %y: !out) {
  offload.view %all = %y[%i] : !out as memref<?xindex> {
    // expected-error @below {{follows only single elements of the view itself}}
    vector.store %v, %all[%i] : memref<?xindex>, vector<2xindex>
  }
  offload.return
}
func.func @f(%v: vector<2xindex>, %y: memref<?xindex>, %n: index) {
  offload.launch @k(%v, %y) threads(%n) : vector<2xindex>, memref<?xindex>
  return
}

// -----

// No thread writes the row or the column that others read.
// CHECK-LABEL: func.func @pivot
!out = !offload.region<?x?xindex, #offload.disjoint>
offload.kernel @k(%k: index, %y: !out) {
  offload.view %all = %y[%i, %j] : !out as memref<?x?xindex> {
    %row = arith.cmpi ne, %i, %k : index
    %column = arith.cmpi ne, %j, %k : index
    %apart = arith.andi %row, %column : i1
    scf.if %apart {
      %a = memref.load %all[%i, %k] : memref<?x?xindex>
      %b = memref.load %all[%k, %j] : memref<?x?xindex>
      %sum = arith.addi %a, %b : index
      memref.store %sum, %all[%i, %j] : memref<?x?xindex>
    }
  }
  offload.return
}
func.func @pivot(%y: memref<?x?xindex>, %k: index, %n: index) {
  offload.launch @k(%k, %y) threads(%n, %n) : index, memref<?x?xindex>
  return
}

// -----

// If either test will do, a thread of that column writes what the others read.
!out = !offload.region<?x?xindex, #offload.disjoint>
offload.kernel @k(%k: index, %y: !out) {
  offload.view %all = %y[%i, %j] : !out as memref<?x?xindex> {
    %row = arith.cmpi ne, %i, %k : index
    %column = arith.cmpi ne, %j, %k : index
    %apart = arith.ori %row, %column : i1
    scf.if %apart {
      // expected-error @below {{another thread may own this element of}}
      %a = memref.load %all[%i, %k] : memref<?x?xindex>
      // expected-note @below {{that thread may write it here}}
      memref.store %a, %all[%i, %j] : memref<?x?xindex>
    }
  }
  offload.return
}
func.func @pivot(%y: memref<?x?xindex>, %k: index, %n: index) {
  offload.launch @k(%k, %y) threads(%n, %n) : index, memref<?x?xindex>
  return
}
