//===- Sources.cpp - The embedded files of Kernels/ -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arrays/Template.h"

#include "llvm/ADT/Twine.h"

using namespace mlir;

static const char sources[] = {
#include "ArrayKernels.inc"
};

StringRef offload::getTemplate(StringRef name) {
  // The files lie end to end, and the first line of each names it.
  StringRef all(sources, sizeof(sources));
  return all.split(("//===- " + name + ".mlir ").str())
      .second.split('\n')
      .second.split("//===- ")
      .first;
}
