// RUN: offload-opt %s --offload-pipeline=O=0 \
// RUN:   | FileCheck %s --implicit-check-not=__tgt_
// RUN: offload-opt %s --offload-pipeline=runtime=omptarget \
// RUN:   | mlir-translate --mlir-to-llvmir > %t.ll
// RUN: FileCheck %s --check-prefix=OMP < %t.ll
// RUN: not grep 'declare.*@offloadRt' %t.ll

// OMP-DAG: call void @__tgt_register_lib
// OMP-DAG: call void @__tgt_unregister_lib
// OMP-DAG: call void @__tgt_target_data_begin_mapper
// OMP-DAG: call {{.*}}@__tgt_target_kernel
// OMP-DAG: call void @__tgt_target_data_end_mapper

!in = memref<?xf32>
!out = !offload.region<?xf32, #offload.linear>

offload.kernel @negate(%x: !in, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<f32> {
    %0 = memref.load %x[%i] : !in
    %1 = arith.negf %0 : f32
    memref.store %1, %mine[] : memref<f32>
  }
  offload.return
}

// CHECK-DAG: offload-to-llvm.mlir:[[@LINE+12]]:3\00"
// CHECK-DAG: section = ".llvm.offloading"
// CHECK-DAG: llvm.call @offloadRtRegister
// CHECK-LABEL: llvm.func @host(
// CHECK: llvm.call @offloadRtTo(
// CHECK: llvm.call @offloadRtLaunch(
// CHECK: llvm.call @offloadRtUpdate
// CHECK: llvm.call @offloadRtSync(
// CHECK: llvm.call @offloadRtFrom(
// CHECK: llvm.mlir.global_ctors ctors = [@offload_register]
func.func @host(%x: !in, %y: !in) {
  offload.to %x, %y : !in, !in
  offload.launch @negate(%x, %y) resident : !in, !in
  offload.update from %y : !in
  offload.sync
  offload.from %x, %y : !in, !in
  return
}

// UNSUPPORTED: standalone
