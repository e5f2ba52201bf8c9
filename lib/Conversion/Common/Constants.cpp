//===- Constants.cpp - Constant data in the LLVM dialect ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/Constants.h"

#include "Conversion/Common/Words.h"

using namespace mlir;
using namespace mlir::offload;

void Constants::insert(Operation *symbol) {
  symbols.insert(symbol, module->getRegion(0).front().begin());
}

LLVM::GlobalOp Constants::addBytes(Location loc, StringRef name,
                                   StringRef bytes) {
  OpBuilder builder(module->getContext());
  auto global = LLVM::GlobalOp::create(
      builder, loc, LLVM::LLVMArrayType::get(builder.getI8Type(), bytes.size()),
      /*isConstant=*/true, LLVM::Linkage::Private,
      ("offload_" + name + "_" + Twine(count++)).str(),
      builder.getStringAttr(bytes));
  insert(global);
  return global;
}

Value Constants::getString(Emitter &emit, StringRef text) {
  LLVM::GlobalOp &global = strings[text];
  if (!global)
    global = addBytes(emit.getLoc(), "text", text.str() + '\0');
  return addressOf(emit, global);
}

LLVM::GlobalOp Constants::add(Location loc, StringRef name, bool isConstant,
                              function_ref<Value(Emitter &)> build) {
  Emitter emit(loc, module->getContext());
  auto *block = new Block();
  emit.setInsertionPointToEnd(block);
  Value value = build(emit);
  LLVM::ReturnOp::create(emit, value);
  emit.clearInsertionPoint();
  auto global = LLVM::GlobalOp::create(
      emit, value.getType(), isConstant, LLVM::Linkage::Private,
      ("offload_" + name + "_" + Twine(count++)).str(), Attribute());
  global.getInitializerRegion().push_back(block);
  insert(global);
  return global;
}

LLVM::LLVMFuncOp Constants::declare(StringRef name, Type result,
                                    ArrayRef<Type> parameters,
                                    bool isVariadic) {
  OpBuilder builder(module->getContext());
  auto type = LLVM::LLVMFunctionType::get(
      result ? result : builder.getType<LLVM::LLVMVoidType>(), parameters,
      isVariadic);
  auto function = symbols.lookup<LLVM::LLVMFuncOp>(name);
  if (function && function.getFunctionType() == type)
    return function;
  function =
      LLVM::LLVMFuncOp::create(builder, builder.getUnknownLoc(), name, type);
  insert(function);
  return function;
}

Value offload::makeInteger(Emitter &emit, unsigned width, uint64_t value) {
  return LLVM::ConstantOp::create(emit, emit.getIntegerType(width),
                                  int64_t(value));
}

static Value makeAggregate(Emitter &emit, Type type, ValueRange parts) {
  Value aggregate = LLVM::PoisonOp::create(emit, type);
  for (auto [index, part] : llvm::enumerate(parts))
    aggregate = LLVM::InsertValueOp::create(emit, aggregate, part,
                                            ArrayRef<int64_t>(int64_t(index)));
  return aggregate;
}

Value offload::makeStruct(Emitter &emit, ValueRange fields) {
  return makeAggregate(
      emit,
      LLVM::LLVMStructType::getLiteral(emit.getContext(),
                                       llvm::to_vector(fields.getTypes())),
      fields);
}

Value offload::makeArray(Emitter &emit, ValueRange elements) {
  return makeAggregate(
      emit, LLVM::LLVMArrayType::get(elements[0].getType(), elements.size()),
      elements);
}

Value offload::addressOf(Emitter &emit, LLVM::GlobalOp global) {
  if (!global)
    return LLVM::ZeroOp::create(emit, getPointerType(emit));
  return LLVM::AddressOfOp::create(emit, global);
}
