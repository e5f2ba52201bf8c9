//===- JIT.h - Loading a program into this process --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DRIVER_JIT_H
#define OFFLOAD_LIB_DRIVER_JIT_H

#include "Driver/Program.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::offload {

/// A program whose code is loaded. It can call the C library, MLIR's runner
/// utilities, and `libraries`.
class JIT {
public:
  static llvm::Expected<std::unique_ptr<JIT>>
  load(const Program &program, ArrayRef<std::string> libraries = {});
  JIT(const JIT &) = delete;
  ~JIT();

  /// Run the program's constructors, and its destructors.
  void start();
  void stop();

  /// Null if there is no such function.
  void *lookup(StringRef name);

private:
  explicit JIT(std::unique_ptr<llvm::orc::LLJIT> engine);
  std::unique_ptr<llvm::orc::LLJIT> engine;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_DRIVER_JIT_H
