//===- All.cpp - The stand-in as one file, which compiles faster ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Calls.cpp"
#include "Capture.cpp"
#include "Contexts.cpp"
#include "Kernels.cpp"
#include "Memory.cpp"
#include "Streams.cpp"
#include "Tasks.cpp"
