//===- ProfileReport.h - A profile's table and timeline ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_PROFILEREPORT_H
#define OFFLOAD_LIB_RUNTIME_CORE_PROFILEREPORT_H

#include "Runtime/Core/Profile.h"

#include <cstdio>
#include <string_view>

namespace offloadrt {

class ProfileReport {
public:
  /// Takes a value of `OFFLOAD_PROFILE` that asks for a profile. It opens the
  /// file at once, so that a long run does not end with nowhere to write.
  explicit ProfileReport(std::string_view request);

  /// Prints a table for each device, and writes the timeline. Call it once.
  void write(const std::vector<Measurements> &devices);

private:
  [[noreturn]] void failToWrite() const;

  std::string path;
  std::FILE *file;
  Clock::time_point origin = Clock::now();
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_PROFILEREPORT_H
