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

/// How the functions of a program are called.
struct CallOptions {
  /// A function that only moves data may be given read-only arrays.
  bool onlyMoves;
  bool defersFaults, hasDeviceResults;
  /// Where a call on host arrays runs; empty for the process's default.
  std::string wantedDevice;
};

class Function {
public:
  Function(std::shared_ptr<Program> program,
           const MlirOffloadFunction &signature, CallOptions options);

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
  /// Nothing if the results are to be NumPy's.
  std::optional<Importer> chooseImporter(Arguments &arguments) const;
  /// An owner for each allocation that the results lie in, which frees it.
  std::map<void *, nb::object> adoptResults(void *const *results) const;
  nb::object convertResults(Arguments &arguments, void *const *results) const;
  /// Takes over the `owners`, even if it throws.
  nb::object convertDeviceResults(Arguments &arguments, void *const *results,
                                  MlirOffloadDeviceMemory *owners,
                                  const Importer &importer) const;

  std::shared_ptr<Program> program;
  CallOptions options;
  /// Of the parameters, and then of the results.
  std::vector<ElementType> types;
  /// Why it can never be called, if that is so.
  std::string obstacle;
  /// The same, for calls whose results are NumPy's.
  std::string numPyObstacle;
};

/// Whether a result that lies in an argument is all of it.
bool isWhole(Descriptor &result, int64_t rank, DType dtype,
             const Argument &argument);

} // namespace offloadpy

#endif // OFFLOAD_PYTHON_FUNCTION_H
