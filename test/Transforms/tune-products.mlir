// The cost model gives a product the best unit that its source and its target allow.
// DEFINE: %{edit} =
// DEFINE: %{flags} = --target=sm_90
// DEFINE: %{remarks} = sed '%{edit}' %s | offload-compile - --auto %{flags} -o %t.o --remarks 2>&1
// DEFINE: %{check} = %{remarks} | FileCheck %s --check-prefix

// RUN: %{check}=WGMMA
// WGMMA: wide launches take [#offload.product<unit = wgmma
// REDEFINE: %{flags} = --target=sm_90a
// RUN: %{check}=WGMMA
// REDEFINE: %{flags} = --target=sm_80
// RUN: %{check}=MMA
// MMA: large launches take [#offload.product<unit = mma, rows = 128, columns = 128
// REDEFINE: %{flags} = --target=sm_90 --disable=matrix-units
// RUN: %{check}=LANES
// LANES: large launches take [#offload.product<unit = lanes
// REDEFINE: %{flags} = --target=sm_75
// RUN: %{check}=TILE
// TILE: tiled launches take [#offload.promote, #offload.block_tile
// REDEFINE: %{flags} = --target=sm_90 --disable=tiling
// RUN: %{remarks} | not grep offload.product

// REDEFINE: %{flags} = --target=sm_90
// REDEFINE: %{edit} = s/2048x1024x/8x1024x/; s/2048x2048x/8x2048x/
// RUN: %{check}=FLAT
// FLAT: flat launches take [#offload.product<unit = mma, rows = 16, {{.*}} splits = 16>
// Autotuning tries no tile that the verifier forbids.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: sed '%{edit}; s/f16/f32/' %s | offload-compile - --auto %{flags} --autotune --save-temps -o out.o
// RUN: offload-opt stdin.3-tuned.mlir | FileCheck %s --check-prefix=RIVALS
// RIVALS: _flat_rival
// REDEFINE: %{edit} = s/f16/f32/
// RUN: %{check}=SINGLE
// RUN: %{remarks} | not grep sm_90a
// SINGLE: no matrix unit runs: its factors are f32, and tf32 is off
// SINGLE: large launches take [#offload.product<unit = lanes
// REDEFINE: %{flags} = --target=sm_90 --tf32
// RUN: %{check}=MMA
// RUN: rm -rf %t && mkdir %t && cd %t
// REDEFINE: %{flags} = --target=sm_90 --save-temps
// RUN: %{remarks} && not grep -q fma.rn stdin.sm_90.ptx
// REDEFINE: %{flags} = --target=sm_90 --save-temps --contract
// RUN: %{remarks} && grep -q fma.rn stdin.sm_90.ptx

!rows = memref<2048x1024xf16>
!columns = memref<1024x2048xf16>
!sums = memref<2048x2048xf32>

func.func @product(%a: !rows, %b: !columns, %c: !sums) {
  linalg.matmul ins(%a, %b : !rows, !columns) outs(%c : !sums)
  return
}
