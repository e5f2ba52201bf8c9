//===- Function.h - A loaded program, and its functions ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_PYTHON_FUNCTION_H
#define OFFLOAD_PYTHON_FUNCTION_H

#include "Arguments.h"

#include <map>
#include <memory>

namespace offloadpy {

/// Loaded code. The GIL must be held to destroy it.
class Program {
public:
  explicit Program(MlirOffloadProgram program) : program(program) {}
  Program(const Program &) = delete;
  ~Program();

  const MlirOffloadProgram program;
};

class Function {
public:
  /// A function that `onlyMoves` data may be given read-only arrays.
  Function(std::shared_ptr<Program> program,
           const MlirOffloadFunction &signature, bool onlyMoves,
           bool defersFaults, std::string wantedDevice);

  nb::object call(Arguments &arguments) const;
  /// Throws unless it takes `count` arguments, of types that Python can pass.
  void checkCallable(size_t count) const;
  /// The options that it was loaded with. They last as long as it does.
  MlirOffloadCallOptions getOptions() const;
  /// Such as "f() argument 'x'".
  std::string getSubject(size_t position) const;

  const MlirOffloadFunction &signature;

private:
  void *prepare(Arguments &arguments, size_t position) const;
  /// An owner for each allocation that the results lie in, which frees it.
  std::map<void *, nb::object> adoptResults(void *const *results) const;
  nb::object convertResults(Arguments &arguments, void *const *results) const;

  std::shared_ptr<Program> program;
  bool onlyMoves, defersFaults;
  /// Where a call on host arrays runs; empty for the process's default.
  std::string wantedDevice;
  /// Of the parameters, and then of the results.
  std::vector<ElementType> types;
  /// Why it can never be called, if that is so.
  std::string obstacle;
};

} // namespace offloadpy

#endif // OFFLOAD_PYTHON_FUNCTION_H
