//===- Tuning.h - The record of what autotuning chose -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ABI_TUNING_H
#define OFFLOAD_ABI_TUNING_H

#include <sstream>
#include <string>

namespace offloadrt::abi {

/// One line of the record, which is text. A later line outranks an earlier one.
struct Tuning {
  /// False for a line that is no such entry.
  bool read(const std::string &line) {
    return bool(std::istringstream(line) >> key >> device >> scale >> choice);
  }
  std::string write(const std::string &comment) const {
    std::ostringstream line;
    line << key << ' ' << device << ' ' << scale << ' ' << choice << " # "
         << comment << '\n';
    return line.str();
  }

  /// It changes with the kernel, and with the schedules that it may take.
  std::string key;
  /// The kind of device and its memory, which tell most cards apart.
  std::string device;
  /// The launch had from 4^scale threads to four times as many.
  unsigned scale = 0;
  unsigned choice = 0;
};

} // namespace offloadrt::abi

#endif // OFFLOAD_ABI_TUNING_H
