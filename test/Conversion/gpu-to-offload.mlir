// DEFINE: %{import} = offload-opt %s --split-input-file --verify-diagnostics --convert-gpu-to-offload
// RUN: %{import} -o %t.once
// RUN: FileCheck %s --implicit-check-not=gpu.module --implicit-check-not=gpu.launch < %t.once
// RUN: %{import} --convert-gpu-to-offload | diff %t.once -

// What a kernel writes becomes a region. Copies stay on the host, and tokens say nothing.
// CHECK-LABEL: func.func @round_trip(
// CHECK-SAME:    %[[HOST:.*]]: memref<64xf32>,
// CHECK:         %[[DEVICE:.*]] = memref.alloc()
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[DEVICE]] :
// CHECK-NEXT:    offload.launch @[[KERNEL:.*]](%[[HOST]], %[[DEVICE]]) grid(%c2, %c1, %c1) block(%c32, %c1, %c1)
// CHECK-NEXT:    memref.copy %[[DEVICE]], %[[HOST]]
// CHECK-NEXT:    memref.dealloc %[[DEVICE]]
// CHECK:         offload.sync
// CHECK:       offload.kernel private @[[KERNEL]](%{{.*}}: memref<64xf32>, %{{.*}}: !offload.region<64xf32, #offload.unsafe>)
// CHECK-SAME:    block(32, 1, 1) unsafe attributes {offload.role = #offload.role<may_alias>}
func.func @round_trip(%host: memref<64xf32>, %zero: f32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %device = gpu.alloc() : memref<64xf32>
  gpu.memset %device, %zero : memref<64xf32>, f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %0 = memref.load %host[%i] : memref<64xf32>
    memref.store %0, %device[%i] : memref<64xf32>
    gpu.terminator
  }
  gpu.memcpy %host, %device : memref<64xf32>, memref<64xf32>
  %freed = gpu.dealloc async %device : memref<64xf32>
  gpu.wait [%freed]
  return
}

// -----

// Numbered memory spaces get their names, and launches that differ leave the block open.
// CHECK-LABEL: offload.kernel private @total(
// CHECK-SAME:    !offload.region<i32, #offload.unsafe>) workgroup(
// CHECK-SAME:    memref<8xi32, #gpu.address_space<workgroup>>
// CHECK-SAME:    memref<1024xi32, #gpu.address_space<workgroup>>
// CHECK:         memref.alloca() : memref<2xi32>
// CHECK-NOT:     gpu.all_reduce
// CHECK:         gpu.barrier
// CHECK-NOT:     gpu.all_reduce
// CHECK:       func.func @two_blocks(%{{.*}}: memref<i32>)
// CHECK-COUNT-2: offload.launch @total
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @total(%out: memref<i32, 1>) workgroup(%shared: memref<8xi32, 3>)
        private(%own: memref<2xi32, 5>) kernel {
      %i = gpu.thread_id x
      %a = memref.load %shared[%i] : memref<8xi32, 3>
      memref.store %a, %own[%i] : memref<2xi32, 5>
      %sum = gpu.all_reduce add %a uniform {} : (i32) -> i32
      memref.store %sum, %out[] : memref<i32, 1>
      gpu.return
    }
  }
  func.func @two_blocks(%out: memref<i32, 1>) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @kernels::@total blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%out : memref<i32, 1>)
    gpu.launch_func @kernels::@total blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%out : memref<i32, 1>)
    return
  }
}

// -----

func.func @clusters(%n: index) {
  // expected-error @+1 {{cannot import a launch with clusters}}
  gpu.launch clusters(%cx, %cy, %cz) in (%lx = %n, %ly = %n, %lz = %n)
      blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    gpu.terminator
  }
  return
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{cannot import a function with attributions that is not a kernel}}
  gpu.func @helper() private(%own: memref<2xi32, 5>) {
    gpu.return
  }
}

// -----

func.func @another_device(%number: i32) {
  // expected-error @+1 {{cannot import 'gpu.set_default_device'}}
  gpu.set_default_device %number
  return
}
