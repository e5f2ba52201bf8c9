// A reduction whose order the source leaves open is one that lanes may share.
// RUN: offload-compile --auto --target=sm_80 --remarks --emit=llvm %s -o %t.ll 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='[teams]'

!matrix = memref<?x?xf32>
!vector = memref<?xf32>

// CHECK-DAG: kernel 'rows_loop' shares its loops among neighbouring lanes [teams]
func.func @rows(%a: !matrix, %x: !vector, %y: !vector) {
  linalg.matvec ins(%a, %x : !matrix, !vector) outs(%y : !vector)
  return
}

// CHECK-DAG: kernel 'columns_loop' shares its loops among lanes, in launches of {{.*}} [teams]
func.func @columns(%a: !matrix, %y: !vector) {
  linalg.reduce { arith.addf } ins(%a : !matrix) outs(%y : !vector) dimensions = [0]
  return
}

// Lanes load this one's terms, and one of them adds.
// CHECK-DAG: kernel 'in_order_loop' shares its loops among lanes, in launches of {{.*}} [teams]
func.func @in_order(%a: !matrix, %y: !vector, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %k = 0 to %n {
      %term = affine.load %a[%i, %k] : !matrix
      %old = affine.load %y[%i] : !vector
      %new = arith.addf %old, %term : f32
      affine.store %new, %y[%i] : !vector
    }
  }
  return
}
