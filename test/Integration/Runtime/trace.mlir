// The trace gives each transfer and launch its source line, and the statistics add them up.
// RUN: %discrete OFFLOAD_TRACE=1 OFFLOAD_STATS=1 offload-run %s 2>&1 | FileCheck %s
// RUN: %if omptarget %{ %discrete OFFLOAD_TRACE=1 OFFLOAD_STATS=1 \
// RUN:   offload-run --runtime=omptarget %s 2>&1 | FileCheck %s %}

!out = !offload.region<?xi32, #offload.linear>
offload.kernel @clear(%y: !out) {
  %c0_i32 = arith.constant 0 : i32
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %c0_i32, %mine[] : memref<i32>
  }
  offload.return
}

memref.global @y : memref<5xi32> = dense<1>

func.func @main() {
  %y = memref.get_global @y : memref<5xi32>
  // CHECK: offload: {{.*}}trace.mlir:[[@LINE+1]]:3: copy 20 bytes to [[DEVICE:[a-z]+]]:0
  offload.to %y : memref<5xi32>
  // CHECK-NEXT: trace.mlir:[[@LINE+1]]:3: launch clear on [[DEVICE]]:0 with threads (5, 1, 1)
  offload.launch @clear(%y) : memref<5xi32>
  // CHECK-NEXT: trace.mlir:[[@LINE+1]]:3: copy 20 bytes from [[DEVICE]]:0
  offload.from %y : memref<5xi32>
  // CHECK-NEXT: offload: device=[[DEVICE]] launches=1 to_device_bytes=20 from_device_bytes=20
  return
}
