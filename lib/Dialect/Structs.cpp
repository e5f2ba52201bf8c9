//===- Structs.cpp - Structs with the layout of C -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Structs.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::offload;

constexpr int64_t maxBytes = 4096;
/// A named struct can hold itself.
constexpr unsigned maxDepth = 16;

bool offload::isAggregate(Type type) {
  return isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(type);
}

static std::optional<StructLayout> layOut(Type type, unsigned depth) {
  if (type.isIntOrFloat()) {
    int64_t bits = type.getIntOrFloatBitWidth();
    if (!llvm::is_contained({8, 16, 32, 64}, bits) ||
        !LLVM::isCompatibleType(type))
      return std::nullopt;
    return StructLayout{{{type, 0, {}}}, bits / 8, bits / 8};
  }
  SmallVector<Type> fields;
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type);
      array && array.getNumElements() <= maxBytes)
    fields.assign(array.getNumElements(), array.getElementType());
  else if (auto record = dyn_cast<LLVM::LLVMStructType>(type);
           record && !record.isOpaque() && !record.isPacked())
    llvm::append_range(fields, record.getBody());
  if (fields.empty() || depth == maxDepth)
    return std::nullopt;
  StructLayout layout;
  for (auto [at, field] : llvm::enumerate(fields)) {
    std::optional<StructLayout> inner = layOut(field, depth + 1);
    if (!inner)
      return std::nullopt;
    auto start = int64_t(llvm::alignTo(layout.bytes, inner->alignment));
    for (StructLayout::Number &number : inner->numbers) {
      number.offset += start;
      number.position.insert(number.position.begin(), int64_t(at));
      layout.numbers.push_back(std::move(number));
    }
    layout.bytes = start + inner->bytes;
    layout.alignment = std::max(layout.alignment, inner->alignment);
    if (layout.bytes > maxBytes)
      return std::nullopt;
  }
  layout.bytes = int64_t(llvm::alignTo(layout.bytes, layout.alignment));
  return layout;
}

std::optional<StructLayout> offload::getStructLayout(Type type) {
  return isAggregate(type) ? layOut(type, 0) : std::nullopt;
}

namespace {
struct StructElement
    : MemRefElementTypeInterface::ExternalModel<StructElement,
                                                LLVM::LLVMStructType> {};
} // namespace

void offload::allowStructElements(MLIRContext *context) {
  context->getOrLoadDialect<LLVM::LLVMDialect>();
  LLVM::LLVMStructType::attachInterface<StructElement>(*context);
}
