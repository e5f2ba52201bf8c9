//===- Support.h - What the extension's files share -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_PYTHON_SUPPORT_H
#define OFFLOAD_PYTHON_SUPPORT_H

#include "Threads.h"

#include "offload-c/Program.h"

#include <string>
#include <string_view>

namespace offloadpy {

namespace nb = nanobind;

/// What is wrong with one argument. Whoever knows its name catches this.
struct BadArgument {
  enum Kind { Type, Value } kind;
  /// Follows the argument's name, as in "is read-only".
  std::string problem;

  /// Raises the Python exception. `subject` is "f() argument 'x'".
  [[noreturn]] void raise(const std::string &subject) const;
};

/// Keeps the runtime's first error. It needs no GIL until `raise`.
class Failure {
public:
  /// An `OffloadErrorHandler`, whose user data is a `Failure`.
  static void record(OffloadErrorKind kind, const char *location,
                     const char *message, void *self);
  /// Runs Python's signal handlers, and keeps what they raise. It takes the
  /// GIL to do so.
  static bool isInterrupted(void *self);
  [[noreturn]] void raise() const;

private:
  std::exception_ptr interruption;
  int kind = 0;
  std::string location, message;
};

/// Paths and quoted source need not be UTF-8.
nb::str decode(std::string_view text);

/// An interned string that is never freed, for a fast attribute lookup.
inline nb::handle intern(const char *name) {
  return PyUnicode_InternFromString(name);
}

/// Takes the result of a call to Python's C API, which is null on an error.
inline nb::object checked(PyObject *result) {
  if (!result)
    throw nb::python_error();
  return nb::steal(result);
}

inline MlirStringRef toRef(std::string_view text) {
  return mlirStringRefCreate(text.data(), text.size());
}

inline MlirStringRef toRef(const nb::bytes &bytes) {
  return mlirStringRefCreate(bytes.c_str(), bytes.size());
}

/// Runs the body of a type's slot, which must let no C++ exception out.
template <typename Body>
PyObject *guardSlot(Body &&body) noexcept {
  try {
    return sleepIfEnded(body).release().ptr();
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::bad_alloc &) {
    PyErr_NoMemory();
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
  return nullptr;
}

void bindArguments(nb::module_ &module);
void bindCompiler(nb::module_ &module);
void bindDispatcher(nb::module_ &module);
void bindFunction(nb::module_ &module);
void bindProgram(nb::module_ &module);
void bindXla(nb::module_ &module);

} // namespace offloadpy

#endif // OFFLOAD_PYTHON_SUPPORT_H
