//===- Error.h - Reporting a failure ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_ERROR_H
#define OFFLOAD_LIB_RUNTIME_CORE_ERROR_H

#include "offload/Runtime/Runtime.h"

#include <cstdint>
#include <sstream>
#include <string>

namespace offloadrt {

/// Thrown inside the runtime and caught at its entry points.
struct Error {
  OffloadErrorKind kind;
  std::string message;
  /// Empty if the failure is that of the current call.
  std::string location;
  /// For a kernel's fault: the device's launches before this one did not fail.
  uint64_t firstSuspect = 0;
};

template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <typename... Parts>
[[noreturn]] void fail(OffloadErrorKind kind, const Parts &...parts) {
  throw Error{kind, concat(parts...), {}};
}

/// Puts up to four values in place of each `{}`.
std::string substitute(std::string_view message, const int64_t *values);

/// Calls the handler, or prints the error and exits.
void report(const Error &error, const char *callLocation);

/// Prints the error and exits, whether or not there is a handler.
[[noreturn]] void die(const char *location, const char *message);

/// Whether this thread has an error that the program has not cleared.
bool hasFailed();
/// Replaces the kind of that error, and returns the old one; 0 for none.
int exchangeError(int kind);

/// Reports what `action` throws.
template <typename Action>
void guard(const char *location, Action &&action) {
  try {
    action();
  } catch (const Error &error) {
    report(error, location);
  } catch (const std::exception &error) {
    report(
        {OffloadErrorMemory, concat("the runtime failed: ", error.what()), {}},
        location);
  }
}

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_ERROR_H
