//===- offload-lsp-server.cpp - MLIR's language server, with our dialect --===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver/Source.h"
#include "offload/Pipelines/Pipelines.h"

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  offload::registerOffloadDialects(registry);
  LogicalResult status = failure();
  offload::runOnLargeStack(
      [&] { status = MlirLspServerMain(argc, argv, registry); });
  return failed(status);
}
