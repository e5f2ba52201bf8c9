// Names that PTX or a linker would misread stay distinct names.
// RUN: offload-compile %s -o %t --target=sm_80,gfx90a,cpu -g
// RUN: %discrete %t | FileCheck %s
// RUN: offload-run %s -O0 | FileCheck %s

// CHECK: 1234

!out = !offload.region<i32, #offload.linear>

func.func private @"append a digit"(%y: !out, %digit: i32) {
  %c10 = arith.constant 10 : i32
  offload.view %mine = %y[] : !out as memref<i32> {
    %0 = memref.load %mine[] : memref<i32>
    %1 = arith.muli %0, %c10 : i32
    %2 = arith.addi %1, %digit : i32
    memref.store %2, %mine[] : memref<i32>
  }
  return
}

offload.kernel @a.b(%y: !out) {
  %c1 = arith.constant 1 : i32
  func.call @"append a digit"(%y, %c1) : (!out, i32) -> ()
  offload.return
}

offload.kernel @a_b(%y: !out) {
  %c2 = arith.constant 2 : i32
  func.call @"append a digit"(%y, %c2) : (!out, i32) -> ()
  offload.return
}

offload.kernel @"é \22;$(x)\0A"(%y: !out) {
  %c3 = arith.constant 3 : i32
  func.call @"append a digit"(%y, %c3) : (!out, i32) -> ()
  offload.return
}

offload.kernel @offload_register(%y: !out) {
  %c4 = arith.constant 4 : i32
  func.call @"append a digit"(%y, %c4) : (!out, i32) -> ()
  offload.return
}

memref.global "private" @"-the total" : memref<i32> = dense<0>

func.func @"--run all"(%y: memref<i32>) {
  offload.launch @a.b(%y) : memref<i32>
  offload.launch @a_b(%y) : memref<i32>
  offload.launch @"é \22;$(x)\0A"(%y) : memref<i32>
  offload.launch @offload_register(%y) : memref<i32>
  return
}

func.func @main() {
  %y = memref.get_global @"-the total" : memref<i32>
  func.call @"--run all"(%y) : (memref<i32>) -> ()
  %0 = memref.load %y[] : memref<i32>
  vector.print %0 : i32
  return
}
