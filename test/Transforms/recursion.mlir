// Calls are inlined, so a cycle of them is refused.
// RUN: not offload-opt %s --offload-prepare-kernels --split-input-file 2>&1 \
// RUN:   | FileCheck %s

func.func private @again() {
  // CHECK: error: a kernel cannot call @again recursively
  func.call @again() : () -> ()
  return
}
offload.kernel @direct() {
  func.call @again() : () -> ()
  offload.return
}

// -----

// CHECK: error: a kernel cannot call @{{ping|pong}} recursively
func.func private @ping() {
  func.call @pong() : () -> ()
  return
}
func.func private @pong() {
  func.call @ping() : () -> ()
  return
}
offload.kernel @mutual() {
  func.call @ping() : () -> ()
  offload.return
}
