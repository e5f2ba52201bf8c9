// REQUIRES: ptxas
// RUN: offload-compile %s -o %t.o --remarks --target=sm_90 2>&1 | FileCheck %s
// RUN: sed 's/, #offload.occupancy<8>//' %s \
// RUN:   | offload-compile - -o %t.o --remarks --target=sm_90 2>&1 | not grep -F '[spills]'

!out = !offload.region<?xf64, #offload.linear>

// CHECK: :[[@LINE+1]]:1: remark: on sm_90, kernel_powers spills {{[0-9]+}} bytes of registers
offload.kernel @powers(%y: !out, %rounds: index) attributes {offload.schedule = #offload.schedule<{
    gpu = [#offload.coarsen<axis = x, items = 32>, #offload.occupancy<8>]}>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  offload.view %mine = %y[] : !out as memref<f64> {
    %first = memref.load %mine[] : memref<f64>
    %last = scf.for %k = %c0 to %rounds step %c1 iter_args(%so_far = %first) -> f64 {
      %square = arith.mulf %so_far, %so_far : f64
      scf.yield %square : f64
    }
    memref.store %last, %mine[] : memref<f64>
  }
  offload.return
}

func.func @main(%y: memref<?xf64>, %rounds: index) {
  offload.launch @powers(%y, %rounds) : memref<?xf64>, index
  return
}
