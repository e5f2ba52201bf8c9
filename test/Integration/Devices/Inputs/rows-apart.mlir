!g = memref<?x?xi32>
!in = memref<?x?xi32, strided<[?, 1], offset: ?>>
!r = !offload.region<?x?xi32, strided<[?, 1], offset: ?>, #offload.linear>
!w = !offload.region<?x?xi32, #offload.linear>
// y[i, j] = 3 * x[i, j + 1] + x[i + 2, j + 1] + x[i + 1, j] + x[i + 1, j + 2]
offload.kernel @sten(%x: !g, %y: !r) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k = arith.constant 3 : i32
  offload.view %m = %y[%i, %j] : !r as memref<i32> {
    %i1 = arith.addi %i, %c1 : index
    %i2 = arith.addi %i, %c2 : index
    %j1 = arith.addi %j, %c1 : index
    %j2 = arith.addi %j, %c2 : index
    %a = memref.load %x[%i, %j1] : !g
    %b = memref.load %x[%i2, %j1] : !g
    %c = memref.load %x[%i1, %j] : !g
    %d = memref.load %x[%i1, %j2] : !g
    %0 = arith.muli %a, %k : i32
    %1 = arith.addi %0, %b : i32
    %2 = arith.addi %1, %c : i32
    %3 = arith.addi %2, %d : i32
    memref.store %3, %m[] : memref<i32>
  }
  offload.return
}
// y = x + s
offload.kernel @add(%x: !g, %y: !w, %s: i32) {
  offload.view %m = %y[%i, %j] : !w as memref<i32> {
    %a = memref.load %x[%i, %j] : !g
    %0 = arith.addi %a, %s : i32
    memref.store %0, %m[] : memref<i32>
  }
  offload.return
}
// Thread A: a time loop on rows 0 to 19 alone, and then host work that lasts until flag[0] is 2.
func.func @top(%u: !g, %v: !g, %flag: memref<1xi32>) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %n = arith.constant 20 : index
  %m = arith.constant 18 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %ut = memref.subview %u[0, 0] [%n, %n] [1, 1] : !g to memref<?x?xi32, strided<[?, 1]>>
  %vt = memref.subview %v[0, 0] [%n, %n] [1, 1] : !g to memref<?x?xi32, strided<[?, 1]>>
  %a = memref.cast %ut : memref<?x?xi32, strided<[?, 1]>> to !g
  %b = memref.cast %vt : memref<?x?xi32, strided<[?, 1]>> to !g
  %ui = memref.subview %u[1, 1] [%m, %m] [1, 1] : !g to !in
  %vi = memref.subview %v[1, 1] [%m, %m] [1, 1] : !g to !in
  scf.for %t = %c0 to %c8 step %c1 {
    offload.launch @sten(%a, %vi) : !g, !in
    offload.launch @sten(%b, %ui) : !g, !in
  }
  %old = memref.atomic_rmw assign %one, %flag[%c0] : (i32, memref<1xi32>) -> i32
  scf.while : () -> () {
    %f = memref.atomic_rmw addi %zero, %flag[%c0] : (i32, memref<1xi32>) -> i32
    %waits = arith.cmpi ne, %f, %two : i32
    scf.condition(%waits)
  } do {
    scf.yield
  }
  return
}
// Thread B.
func.func @bottom(%x: !g, %y: !g) attributes {llvm.emit_c_interface} {
  %one = arith.constant 1 : i32
  offload.launch @add(%x, %y, %one) : !g, !g, i32
  return
}
