//===- Client.h - Compiling and running as a client does --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TEST_UNIT_CLIENT_H
#define OFFLOAD_TEST_UNIT_CLIENT_H

#include "Driver/JIT.h"
#include "offload/Dialect/Offload.h"

#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

namespace mlir::offload {

struct ClientTest : testing::Test {
  ClientTest() {
    setenv("OFFLOAD_DEVICE", "discrete", /*replace=*/1);
    registerOffloadDialects(registry);
  }
  ~ClientTest() override { stop(); }

  /// Compiles the program, in place of any earlier one.
  bool load(const Twine &program, const PipelineOptions &options = {}) {
    stop();
    MLIRContext context(registry);
    ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
      messages += diagnostic.str();
      for (Diagnostic &note : diagnostic.getNotes())
        messages += "; " + note.str();
    });
    auto module = parseSourceString<ModuleOp>(program.str(), &context);
    if (!module)
      return false;
    FailureOr<Program> compiled = compileProgram(*module, options);
    if (failed(compiled))
      return false;
    jit = llvm::cantFail(JIT::load(*compiled));
    jit->start();
    return true;
  }

  /// Calls a function whose first parameter is a `memref<?xindex>`.
  template <typename... Rest>
  void call(StringRef name, std::vector<int64_t> &buffer, Rest... rest) {
    int64_t memref[] = {0, int64_t(buffer.data()), 0, int64_t(buffer.size()),
                        1};
    reinterpret_cast<void (*)(int64_t *, Rest...)>(
        jit->lookup(("_mlir_ciface_" + name).str()))(memref, rest...);
  }

  bool said(StringRef text) const { return StringRef(messages).contains(text); }

  DialectRegistry registry;
  std::string messages;

private:
  void stop() {
    if (jit)
      jit->stop();
    jit.reset();
  }

  std::unique_ptr<JIT> jit;
};

} // namespace mlir::offload

#endif // OFFLOAD_TEST_UNIT_CLIENT_H
