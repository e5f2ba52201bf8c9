// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels --split-input-file --verify-diagnostics

offload.kernel @address(%n: index) {
  // expected-error @below {{a kernel cannot print with '%s'}}
  gpu.printf "%s\n", %n : index
  offload.return
}

// -----

offload.kernel @store(%n: index) {
  // expected-error @below {{a kernel cannot print with '%n'}}
  gpu.printf "%n", %n : index
  offload.return
}

// -----

offload.kernel @too_few(%n: i32) {
  // expected-error @below {{the format prints 2 values, but is given 1}}
  gpu.printf "%d %d\n", %n : i32
  offload.return
}

// -----

offload.kernel @wrong_kind(%n: i32) {
  // expected-error @below {{the format prints value 1 as a float, but it has type 'i32'}}
  gpu.printf "%f\n", %n : i32
  offload.return
}
