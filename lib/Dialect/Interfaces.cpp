//===- Interfaces.cpp - Bytecode versioning and inlining ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload/Dialect/Offload.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::offload;

namespace {

/// Raise this when stored IR changes meaning or form, and teach
/// `upgradeFromVersion` the older one.
constexpr uint64_t currentVersion = 1;

struct Version : DialectVersion {
  explicit Version(uint64_t number) : number(number) {}
  uint64_t number;
};

struct Bytecode : BytecodeDialectInterface {
  explicit Bytecode(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const override {
    writer.writeVarInt(currentVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const override {
    uint64_t number = 0;
    if (failed(reader.readVarInt(number)))
      return nullptr;
    if (number > currentVersion) {
      reader.emitError() << "this file has version " << number
                         << " of the offload dialect, but this build reads up "
                            "to version "
                         << currentVersion;
      return nullptr;
    }
    return std::make_unique<Version>(number);
  }
};

struct Inliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool,
                       IRMapping &) const override {
    return true;
  }
  bool isLegalToInline(Region *, Region *source, bool,
                       IRMapping &) const override {
    return source->hasOneBlock();
  }
};

} // namespace

void OffloadDialect::registerInterfaces() {
  addInterfaces<Bytecode, Inliner>();
}
