// What cannot be lowered is an error at its own line.
// RUN: offload-opt %s --offload-pipeline --split-input-file --verify-diagnostics

func.func @no_lowering() {
  // expected-error @below {{cannot lower 'gpu.barrier'}}
  gpu.barrier
  return
}

// -----

func.func @id_on_the_host() -> index {
  // expected-error @below {{'gpu.thread_id'}}
  %0 = gpu.thread_id x
  return %0 : index
}

// -----

func.func @tensors(%n: index) -> f32 {
  // expected-error @below {{tensors need the 'auto' option}}
  %0 = tensor.empty(%n) : tensor<?xf32>
  %1 = tensor.extract %0[%n] : tensor<?xf32>
  return %1 : f32
}

// -----

// expected-error @below {{'offload.sync' must be inside a function}}
offload.sync
