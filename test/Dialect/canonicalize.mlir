// RUN: offload-opt %s --canonicalize | FileCheck %s

!out = !offload.region<4x?xindex, #offload.linear>

// CHECK-LABEL: @dims_and_offsets
// CHECK: %[[FOUR:.*]] = arith.constant 4 : index
// CHECK: %[[DYNAMIC:.*]] = offload.dim %{{.*}}, 1
// CHECK: offload.neighbor %{{.*}}[%[[FOUR]], %[[DYNAMIC]]] offset [4, %[[DYNAMIC]]]
offload.kernel @dims_and_offsets(%x: memref<?x?xindex>, %y: !out) {
  %rows = offload.dim %y, 0 : !out
  %columns = offload.dim %y, 1 : !out
  offload.view %mine = %y[] : !out as memref<index> {
    %0 = offload.neighbor %x[%rows, %columns] offset [%rows, %columns] wrap
        : memref<?x?xindex>
    memref.store %0, %mine[] : memref<index>
  }
  offload.return
}

// The store stays, the result goes, and so does the view that only reads.
// CHECK-LABEL: @unused_results
// CHECK-NEXT: {{^ *}}offload.view {{.*}} as memref<index> {
// CHECK-NEXT: memref.store
// CHECK-NOT: offload.view
// CHECK: offload.return
offload.kernel @unused_results(%n: index, %y: !out) {
  %0 = offload.view %mine = %y[%i] : !out as memref<index> -> index {
    memref.store %i, %mine[] : memref<index>
    offload.yield %i : index
  } else {
    offload.yield %n : index
  }
  offload.view %mine = %y[] : !out as memref<index> {
    %1 = memref.load %mine[] : memref<index>
  }
  offload.return
}

offload.kernel @reads(%x: memref<?xf32>) { offload.return }

// CHECK-LABEL: @zero_threads
// CHECK-NEXT: offload.launch @reads(%arg0) threads(%arg1)
// CHECK-NEXT: return
func.func @zero_threads(%x: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  offload.launch @reads(%x) threads(%n, %c0) : memref<?xf32>
  offload.launch @reads(%x) grid(%c0) : memref<?xf32>
  offload.launch @reads(%x) threads(%n) : memref<?xf32>
  return
}

// A cast that forgets is folded. One that promises something is kept.
// CHECK-LABEL: @casts
// CHECK-NEXT: %[[KEPT:.*]] = memref.cast %arg1
// CHECK-NEXT: offload.to %arg0 : memref<8xf32>
// CHECK-NEXT: offload.launch @reads(%arg0)
// CHECK-NEXT: offload.launch @reads(%[[KEPT]])
// CHECK-NEXT: offload.update to %arg0 :
// CHECK-NEXT: offload.from %arg0 :
func.func @casts(%x: memref<8xf32>, %y: memref<?xf32, strided<[?]>>, %n: index) {
  %0 = memref.cast %x : memref<8xf32> to memref<?xf32>
  %1 = memref.cast %y : memref<?xf32, strided<[?]>> to memref<?xf32>
  offload.to %0 : memref<?xf32>
  offload.launch @reads(%0) threads(%n) : memref<?xf32>
  offload.launch @reads(%1) threads(%n) : memref<?xf32>
  offload.update to %0 : memref<?xf32>
  offload.from %0 : memref<?xf32>
  return
}

// CHECK-LABEL: @repeated_sync
// CHECK-NEXT: offload.sync{{$}}
// CHECK-NEXT: offload.sync device
// CHECK-NEXT: return
func.func @repeated_sync(%d: index) {
  offload.sync
  offload.sync
  offload.sync device(%d)
  offload.sync device(%d)
  return
}
