//===- Launcher.cpp - A program whose code is in libOffloadCAPI -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

int OFFLOAD_ENTRY(int argc, char **argv);

int main(int argc, char **argv) { return OFFLOAD_ENTRY(argc, argv); }
