// Dynamic shared memory is declared without a size, so it lies after all other workgroup memory.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s -o out.o --target=sm_90,gfx90a --save-temps
// RUN: FileCheck %s --check-prefix=PTX < dynamic-shared-memory.sm_90.ptx
// RUN: FileCheck %s --check-prefix=AMD < dynamic-shared-memory.gfx90a.ll

// PTX: .extern .shared .align 16 .b8 {{.*}}[];
// AMD: = external {{.*}}addrspace(3) global [0 x i8], align 16

!out = !offload.region<?xi32, #offload.linear>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!words = memref<64xi32, #gpu.address_space<workgroup>>

// The load must follow both stores, since the places may be the same.
// PTX-COUNT-2: st.shared
// PTX: ld.shared
offload.kernel @twice(%p: index, %q: index, %y: !out) block(1) {
  %c0 = arith.constant 0 : index
  %c1_i32 = arith.constant 1 : i32
  %c2_i32 = arith.constant 2 : i32
  %bytes = gpu.dynamic_shared_memory : !bytes
  %dynamic = memref.view %bytes[%c0] [] : !bytes to !words
  memref.store %c1_i32, %dynamic[%p] : !words
  memref.store %c2_i32, %dynamic[%q] : !words
  %v = memref.load %dynamic[%p] : !words
  offload.view %mine = %y[] : !out as memref<i32> {
    memref.store %v, %mine[] : memref<i32>
  }
  offload.return
}
