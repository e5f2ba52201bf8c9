//===- OffloadPlugin.cpp - The dialect and passes, for a stock mlir-opt ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload/Pipelines/Pipelines.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "offload", OFFLOAD_VERSION,
          [](DialectRegistry *registry) {
            offload::registerOffloadDialects(*registry);
            // The passes are of no use without the dialect, and the reverse is
            // rare, so this one flag gives both.
            offload::registerOffloadPasses();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "offload", OFFLOAD_VERSION,
          offload::registerOffloadPasses};
}
