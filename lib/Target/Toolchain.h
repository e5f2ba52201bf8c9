//===- Toolchain.h - Finding and running other programs ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_TOOLCHAIN_H
#define OFFLOAD_LIB_TARGET_TOOLCHAIN_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <string>

namespace mlir::offload {

inline llvm::Error makeError(const llvm::Twine &message) {
  return llvm::createStringError(message);
}

/// These give an empty path if the file is not found.
std::string ifExists(const Twine &file);
/// What a standalone build brings in place of a toolchain's file.
std::string findShipped(StringRef name);
/// A program of the LLVM whose shared libraries we use.
std::string findLLVMProgram(StringRef name);
/// It prefers either of those to one on the `PATH`.
std::string findProgram(StringRef name);
/// The file that holds this library or, if `llvm`, LLVM's.
std::string findOwnFile(bool llvm);
/// A library of LLVM's, or of ours.
std::string findLibrary(StringRef name);

/// Runs `command` with a file that holds `input` in place of "{in}", and
/// returns the file that it writes in place of "{out}".
llvm::Expected<std::string> runOnBytes(std::vector<std::string> command,
                                       StringRef input, StringRef suffix,
                                       std::string *said = nullptr);

/// Replaces the file whole or not at all.
llvm::Error writeFile(StringRef path, StringRef bytes, bool executable = false);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_TOOLCHAIN_H
