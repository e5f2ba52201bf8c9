// Arrays that a chain cannot load leave the loop as it is.
// DEFINE: %{remarks} = offload-compile - --target=sm_90 --remarks -o %t.o 2>&1
// RUN: %{remarks} < %s | FileCheck %s --check-prefix=DENSE
// DENSE: one launch does the work of
// RUN: sed 's/?, 1\]/?, 2]/' %s | %{remarks} | FileCheck %s
// RUN: sed 's/f32/ui8/' %s | %{remarks} | FileCheck %s
// CHECK: each round of the loop runs by itself

!g = memref<?x?xf32, strided<[?, 1], offset: ?>>
!in = memref<?x?xf32, strided<[?, 1], offset: ?>>
!r = !offload.region<?x?xf32, strided<[?, 1], offset: ?>, #offload.linear>
offload.kernel @sh(%x: !g, %y: !r) {
  offload.view %m = %y[%i, %j] : !r as memref<f32> {
    %a = memref.load %x[%i, %j] : !g
    memref.store %a, %m[] : memref<f32>
  }
  offload.return
}
func.func @f(%u: !g, %v: !g, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ui = memref.subview %u[1, 1] [%m, %m] [1, 1] : !g to !in
  %vi = memref.subview %v[1, 1] [%m, %m] [1, 1] : !g to !in
  scf.for %t = %c0 to %n step %c1 {
    offload.launch @sh(%u, %vi) : !g, !in
    offload.launch @sh(%v, %ui) : !g, !in
  }
  return
}
