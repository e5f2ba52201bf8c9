// An i64 or an index is as aligned as an f64, so it takes one access.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s -o out.o --target=sm_90,gfx90a,cpu --no-bounds-checks --disable=items \
// RUN:   --save-temps
// RUN: FileCheck %s --implicit-check-not='{{global.*[bsu]32}}' < wide-accesses.sm_90.ptx
// RUN: cat wide-accesses.sm_90.ll wide-accesses.gfx90a.ll wide-accesses.cpu.ll \
// RUN:   | FileCheck %s --check-prefix=LLVM --implicit-check-not='{{(load|store) i64.*align 4}}'

// CHECK-COUNT-2: ld.global.nc.b64
// CHECK: st.global.b64
// LLVM: load i64, {{.*}} align 8

!out = !offload.region<?xi64, #offload.linear>

offload.kernel @gather(%list: memref<?xindex>, %x: memref<?xi64>, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i64> {
    %at = memref.load %list[%i] : memref<?xindex>
    %v = memref.load %x[%at] : memref<?xi64>
    memref.store %v, %mine[] : memref<i64>
  }
  offload.return
}
