//===- Extension.cpp - The module mlir_offload._native --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Support.h"

#include <sys/syscall.h>

using namespace offloadpy;

nb::str offloadpy::decode(std::string_view text) {
  return nb::borrow<nb::str>(checked(PyUnicode_DecodeUTF8(
      text.data(), Py_ssize_t(text.size()), "backslashreplace")));
}

static nb::object getFromErrors(const char *name) {
  return nb::module_::import_("mlir_offload._errors").attr(name);
}

[[noreturn]] static void raiseObject(const nb::object &exception) {
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

void BadArgument::raise(const std::string &subject) const {
  raiseObject(
      getFromErrors(kind == Type ? "ArgumentTypeError" : "ArgumentError")(
          decode(subject + " " + problem)));
}

void Failure::record(OffloadErrorKind kind, const char *location,
                     const char *message, void *self) {
  auto &failure = *static_cast<Failure *>(self);
  if (failure.kind)
    return;
  failure.kind = kind;
  failure.location = location;
  failure.message = message;
}

bool Failure::isInterrupted(void *self) {
  // Only the main thread runs handlers, and another must not wait for the GIL.
  if (syscall(SYS_gettid) != getpid())
    return false;
  nb::gil_scoped_acquire holding;
  if (PyErr_CheckSignals() == 0)
    return false;
  static_cast<Failure *>(self)->interruption =
      std::make_exception_ptr(nb::python_error());
  return true;
}

void Failure::raise() const {
  if (interruption)
    std::rethrow_exception(interruption);
  raiseObject(
      getFromErrors("from_runtime")(kind, decode(location), decode(message)));
}

NB_MODULE(_native, module) {
  bindArguments(module);
  bindCompiler(module);
  bindFunction(module);
  bindProgram(module);
  bindDispatcher(module);
  bindXla(module);
  watchExitAndFork();
  // Kernels often live as long as the interpreter.
  nb::set_leak_warnings(false);
}
