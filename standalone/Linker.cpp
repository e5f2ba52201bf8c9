//===- Linker.cpp - lld, for ELF alone ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It runs as a process of its own, since lld keeps its state in globals and
// resets LLVM's options.

#include "lld/Common/Driver.h"

LLD_HAS_DRIVER(elf)

int main(int argc, char **argv) {
  return !lld::elf::link({argv, argv + argc}, llvm::outs(), llvm::errs(),
                         /*exitEarly=*/true, /*disableOutput=*/false);
}
