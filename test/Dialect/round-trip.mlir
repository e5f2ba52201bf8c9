// Every public op, type and strategy survives each of the three formats.
// RUN: offload-opt %s | offload-opt | FileCheck %s
// RUN: offload-opt %s --mlir-print-op-generic | offload-opt | FileCheck %s
// RUN: offload-opt %s --emit-bytecode | offload-opt | FileCheck %s

!out = !offload.region<?xf32, #offload.linear>

// CHECK-LABEL: offload.kernel @strategies(
// CHECK-SAME: !offload.region<f32, #offload.linear>
// CHECK-SAME: !offload.region<4x?xf64, strided<[?, 1], offset: ?>, #offload.linear>
// CHECK-SAME: #offload.stride<8, 32>>
// CHECK-SAME: #offload.tile<4>>
// CHECK-SAME: #offload.tile<2x2, pitch = 4x4>>
// CHECK-SAME: #offload.tile<1x*x*x1>>
// CHECK-SAME: #offload.affine<(d0, d1) -> (d0 * 2 + d1 * 64)>>
// CHECK-SAME: #offload.indexed<list = 0>>
// CHECK-SAME: !offload.region<3xi32, #offload.reduce<maxs>>
// CHECK-SAME: #offload.atomic>
// CHECK-SAME: !offload.region<?xcomplex<f32>, #offload.unsafe>
offload.kernel @strategies(
    %list: memref<?xindex>,
    %a: !offload.region<f32, #offload.linear>,
    %b: !offload.region<4x?xf64, strided<[?, 1], offset: ?>, #offload.linear>,
    %c: !offload.region<?x?xf32, #offload.stride<8, 32>>,
    %d: !offload.region<?xf32, #offload.tile<4, pitch = 4>>,
    %e: !offload.region<?x?xf32, #offload.tile<2x2, pitch = 4x4>>,
    %f: !offload.region<?x?x?x?xf32, #offload.tile<1x*x*x1>>,
    %g: !offload.region<?xf32, #offload.affine<(tx, bx) -> (tx * 2 + bx * 64)>>,
    %h: !offload.region<?xf32, #offload.indexed<list = 0>>,
    %i: !offload.region<3xi32, #offload.reduce<maxs>>,
    %j: !offload.region<?xi32, #offload.atomic>,
    %k: !offload.region<?xcomplex<f32>, #offload.unsafe>) {
  offload.return
}

// CHECK-LABEL: offload.kernel private @clauses(
// CHECK-SAME: i24, {{.*}}: f8E5M2, {{.*}}: vector<2x3xi8> {test.note})
// CHECK-SAME: block(16, 4)
// CHECK-SAME: workgroup(%{{.*}}: memref<4xf32, #gpu.address_space<workgroup>>)
// CHECK-SAME: unsafe attributes {test.tag}
offload.kernel private @clauses(%a: i24, %b: f8E5M2, %c: vector<2x3xi8> {test.note})
    block(16, 4) workgroup(%t: memref<4xf32, #gpu.address_space<workgroup>>)
    unsafe attributes {test.tag} {
  offload.return
}

// CHECK-LABEL: offload.kernel @body(
// CHECK-SAME: %[[X:[a-z0-9_]+]]: memref<?xf32>, %[[Y:[a-z0-9_]+]]: !{{.*}}, %[[Z:[a-z0-9_]+]]: !
offload.kernel @body(%x: memref<?xf32>, %y: !out, %z: !out) {
  %c0 = arith.constant 0 : index
  %f0 = arith.constant 0.0 : f32
  // CHECK: %[[N:[a-z0-9_]+]] = offload.dim %[[Y]], 0 :
  // CHECK: offload.dim %[[Y]], %c0 :
  %n = offload.dim %y, 0 : !out
  %m = offload.dim %y, %c0 : !out
  // CHECK: offload.view %{{[a-z0-9_]+}} = %[[Y]][%[[I:[a-z0-9_]+]]] : {{.*}} as memref<f32>,
  // CHECK: %{{[a-z0-9_]+}} = %[[Z]][] : {{.*}} as memref<f32> {
  offload.view %a = %y[%i] : !out as memref<f32>,
               %b = %z[] : !out as memref<f32> {
    // CHECK: offload.neighbor %[[X]][%[[I]]] offset [-1] clamp :
    // CHECK: offload.neighbor %[[X]][%[[I]]] offset [%[[N]]] wrap :
    // CHECK: offload.neighbor %[[X]][%[[I]]] offset [2] constant(%cst) :
    %0 = offload.neighbor %x[%i] offset [-1] clamp : memref<?xf32>
    %1 = offload.neighbor %x[%i] offset [%n] wrap : memref<?xf32>
    %2 = offload.neighbor %x[%i] offset [2] constant(%f0) : memref<?xf32>
  }
  // CHECK:      = offload.view {{.*}} -> {{\(?}}f32, index{{\)?}} {
  // CHECK:        offload.yield %{{.*}} : f32, index
  // CHECK-NEXT: } else {
  // CHECK-NEXT:   offload.yield %cst, %c0 : f32, index
  %old:2 = offload.view %a = %y[%i] : !out as memref<f32> -> (f32, index) {
    %0 = memref.load %a[] : memref<f32>
    offload.yield %0, %i : f32, index
  } else {
    offload.yield %f0, %c0 : f32, index
  }
  offload.return
}

offload.kernel @empty() { offload.return }
offload.kernel @one(%y: !out) { offload.return }
func.func private @library(!llvm.ptr, index, !llvm.ptr)

// CHECK-LABEL: func.func @host(
// CHECK-NEXT: %[[D:.*]] = offload.device_count
// CHECK-NEXT: offload.launch @empty() threads(%arg1, %arg1, %arg1){{$}}
// CHECK-NEXT: offload.launch @one(%arg0) : memref<8xf32>
// CHECK-NEXT: offload.launch @one(%arg0) grid(%arg1) block(%arg1) shared_bytes(%arg1) device(%[[D]]) partial resident :
// CHECK-NEXT: offload.launch_external @library ins(%arg1 : index) outs(%arg0 : memref<8xf32>) device(%[[D]])
// CHECK-NEXT: offload.to %arg0, %arg0 :
// CHECK-NEXT: offload.to uninit %arg0 device(%[[D]]) :
// CHECK-NEXT: offload.update to %arg0 :
// CHECK-NEXT: offload.update from %arg0 device(%[[D]]) :
// CHECK-NEXT: offload.from %arg0, %arg0 :
// CHECK-NEXT: offload.from discard %arg0 device(%[[D]]) :
// CHECK-NEXT: offload.sync{{$}}
// CHECK-NEXT: offload.sync device(%[[D]])
func.func @host(%y: memref<8xf32>, %n: index) {
  %d = offload.device_count
  offload.launch @empty() threads(%n, %n, %n)
  offload.launch @one(%y) : memref<8xf32>
  offload.launch @one(%y) resident partial device(%d) shared_bytes(%n) block(%n)
      grid(%n) : memref<8xf32>
  offload.launch_external @library ins(%n : index) outs(%y : memref<8xf32>) device(%d)
  offload.to %y, %y : memref<8xf32>, memref<8xf32>
  offload.to uninit %y device(%d) : memref<8xf32>
  offload.update to %y : memref<8xf32>
  offload.update from %y device(%d) : memref<8xf32>
  offload.from %y, %y : memref<8xf32>, memref<8xf32>
  offload.from discard %y device(%d) : memref<8xf32>
  offload.sync
  offload.sync device(%d)
  return
}
