// The block streams the factors through workgroup memory, and then runs the rest for each sum.
// RUN: %lowered --offload-product --offload-check-schedule --mlir-print-local-scope %s | FileCheck %s

// DEFINE: %{edit} =
// DEFINE: %{target} = sm_90
// DEFINE: %{refused} = sed '%{edit}' %s | not offload-compile - --target=%{target} -o %t.o 2>&1 \
// DEFINE:   | FileCheck %s --check-prefix
// REDEFINE: %{edit} = s/ fastmath<reassoc>//
// RUN: %{refused}=ORDER
// ORDER: error: {{.*}} does not fit kernel 'square': its sum must keep its order
// REDEFINE: %{edit} = s/x\[%%k, %%j\]/x[%%i, %%j]/
// RUN: %{refused}=SHAPE
// SHAPE: error: {{.*}} does not fit kernel 'square': it needs loops, outside any branch
// REDEFINE: %{edit} = s/unit = mma/unit = wgmma/
// RUN: %{refused}=GROUP
// GROUP: error: {{.*}} target 'sm_90' has no such unit; it needs sm_90a
// REDEFINE: %{edit} = s/stages = 3/stages = 8/
// RUN: %{refused}=ROOM
// ROOM: error: {{.*}} its workgroup buffers would take 131072 bytes, and may take 101376
// REDEFINE: %{edit} = s/warps = 4/warps = 3/
// RUN: %{refused}=WARPS
// WARPS: error: 'warps' must be a power of two from 1 to 16, but is 3
// REDEFINE: %{edit} =
// REDEFINE: %{target} = gfx90a
// RUN: %{refused}=AMD
// AMD: error: {{.*}} target 'gfx90a' has no such unit

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s --target=sm_80 --save-temps -o out.o
// RUN: FileCheck %s --check-prefix=MMA < product.sm_80.ptx
// MMA-DAG: cp.async.cg.shared.global
// MMA-DAG: ldmatrix.sync.aligned.m8n8.x4.trans
// MMA-DAG: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
// RUN: sed 's/unit = mma/unit = wgmma/' %s | offload-compile - --target=sm_90a --save-temps -o out.o
// RUN: FileCheck %s --check-prefix=WGMMA < stdin.sm_90a.ptx
// WGMMA: .extern .shared .align 1024
// WGMMA: wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {{.*}}, 1, 1, 1, 0, 1;
// RUN: sed 's/unit = mma/unit = lanes/' %s | offload-compile - --target=gfx90a,sm_70 -o out.o

!halves = memref<?x?xf16>
!out = !offload.region<?x?xf32, #offload.linear>

// CHECK-LABEL: offload.kernel @square
// CHECK-SAME: workgroup(%[[FACTORS:[a-z0-9_]+]]{{ ?}}: memref<3x128x64xf16,
// CHECK-SAME: blocks = <block = [128]>
// CHECK: %[[SUMS:.*]] = offload.recycle %[[FACTORS]]
// CHECK: offload.copy_ahead
// CHECK: :33 = scf.for
// CHECK: offload.await_copies 1
// CHECK-NEXT: gpu.barrier
// CHECK: offload.copy_ahead
// CHECK: offload.end_copies
// CHECK: offload.deal transposed
// CHECK-COUNT-4: :32 = offload.multiply
// CHECK: gpu.barrier
// CHECK: vector.store %{{.*}}, %[[SUMS]][
// CHECK: gpu.barrier
// CHECK-COUNT-8: math.absf
offload.kernel @square(%x: !halves, %y: !out, %n: index)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.product<unit = mma, rows = 64, columns = 64, warps = 4, stages = 3>]}>} {
  %zero = arith.constant 0.0 : f32
  offload.view %mine = %y[%i, %j] : !out as memref<f32> {
    %total = affine.for %k = 0 to %n iter_args(%sum = %zero) -> f32 {
      %a = memref.load %x[%i, %k] : !halves
      %b = memref.load %x[%k, %j] : !halves
      %left = arith.extf %a : f16 to f32
      %right = arith.extf %b : f16 to f32
      %product = arith.mulf %left, %right : f32
      %next = arith.addf %sum, %product fastmath<reassoc> : f32
      affine.yield %next : f32
    }
    %size = math.absf %total : f32
    memref.store %size, %mine[] : memref<f32>
  }
  offload.return
}

func.func @run(%x: !halves, %y: memref<?x?xf32>, %n: index) {
  offload.launch @square(%x, %y, %n) : !halves, memref<?x?xf32>, index
  return
}
