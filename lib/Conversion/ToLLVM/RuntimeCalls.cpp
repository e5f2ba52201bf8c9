//===- RuntimeCalls.cpp - Calls that follow the runtime's ABI -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/ToLLVM/RuntimeCalls.h"

#include "Analysis/Kernels.h"
#include "Conversion/Common/Words.h"
#include "Dialect/ConversionPass.h"
#include "Dialect/Values.h"

using namespace mlir;
using namespace mlir::offload;
namespace abi = offloadrt::abi;

void RuntimeCall::addScalar(Value value) { pack(emit, value, words); }

void RuntimeCall::addBuffer(Value memref, const Twine &name, uint32_t flags) {
  buffers.push_back({name.str(), unsigned(words.size()),
                     cast<MemRefType>(memref.getType()), flags});
  pack(emit, memref, words);
}

Value RuntimeCall::getResult(unsigned word, Type type) {
  Value address = advance(emit, storage, 8 * int64_t(word));
  if (isa<LLVM::LLVMPointerType>(type))
    return LLVM::LoadOp::create(emit, type, address);
  return emit.convert(LLVM::LoadOp::create(emit, emit.getI64Type(), address),
                      type);
}

RuntimeCalls::RuntimeCalls(ModuleOp module, ArrayRef<ImageOp> images,
                           ArrayRef<std::string> kernelSymbols)
    : module(module), constants(module) {
  Location loc = module.getLoc();
  auto addTable = [&](StringRef name, auto range, auto build) {
    if (range.empty())
      return LLVM::GlobalOp();
    return constants.add(loc, name, /*isConstant=*/true, [&](Emitter &emit) {
      SmallVector<Value> elements;
      for (auto &item : range)
        elements.push_back(build(emit, item));
      return makeArray(emit, elements);
    });
  };
  LLVM::GlobalOp imageTable =
      addTable("images", images, [&](Emitter &emit, ImageOp image) {
        LLVM::GlobalOp bytes =
            constants.addBytes(loc, "image", image.getBytes());
        // Where LLVM's tools look for images. Clang's linker wrapper looks too,
        // and would link ours into those of the OpenMP code that shares their
        // data.
        if (image.getRuntime() == "stream")
          bytes.setSection(".llvm.offloading");
        bytes.setAlignment(8);
        return makeStruct(emit,
                          {addressOf(emit, bytes),
                           makeInteger(emit, 64, image.getBytes().size())});
      });
  LLVM::GlobalOp symbolTable =
      addTable("kernels", kernelSymbols, [&](Emitter &emit, StringRef name) {
        return constants.getString(emit, name);
      });
  bool linked = llvm::any_of(
      images, [](ImageOp image) { return image.getRelocatable(); });
  LLVM::GlobalOp linkedTable =
      addTable("linked", linked ? kernelSymbols : ArrayRef<std::string>(),
               [&](Emitter &emit, StringRef name) -> Value {
                 return LLVM::AddressOfOp::create(
                     emit, constants.declare(name, {}, getPointerType(emit)));
               });
  descriptor =
      constants.add(loc, "module", /*isConstant=*/false, [&](Emitter &emit) {
        return makeStruct(
            emit, {makeInteger(emit, 32, abi::version),
                   makeInteger(emit, 32, images.size()),
                   makeInteger(emit, 32, kernelSymbols.size()),
                   makeInteger(emit, 32, 0), addressOf(emit, imageTable),
                   addressOf(emit, symbolTable), addressOf(emit, linkedTable),
                   addressOf(emit, {})});
      });
  addRegistration("offloadRtRegister", /*atStart=*/true);
  addRegistration("offloadRtUnregister", /*atStart=*/false);
}

void RuntimeCalls::addRegistration(StringRef function, bool atStart) {
  Emitter emit(module.getLoc(), module.getContext());
  auto hook = LLVM::LLVMFuncOp::create(
      emit, atStart ? "offload_register" : "offload_unregister",
      LLVM::LLVMFunctionType::get(emit.getType<LLVM::LLVMVoidType>(), {}),
      LLVM::Linkage::Internal);
  constants.insert(hook);
  emit.setInsertionPointToEnd(hook.addEntryBlock(emit));
  LLVM::CallOp::create(emit,
                       constants.declare(function, {}, getPointerType(emit)),
                       addressOf(emit, descriptor));
  LLVM::ReturnOp::create(emit, ValueRange());

  // Before the program's own constructors, which may launch kernels.
  constexpr int32_t priority = 101;
  emit.setInsertionPointToEnd(module.getBody());
  ArrayAttr hooks = emit.getArrayAttr(FlatSymbolRefAttr::get(hook));
  ArrayAttr priorities = emit.getI32ArrayAttr(priority);
  ArrayAttr data = emit.getArrayAttr(emit.getAttr<LLVM::ZeroAttr>());
  if (atStart)
    LLVM::GlobalCtorsOp::create(emit, hooks, priorities, data);
  else
    LLVM::GlobalDtorsOp::create(emit, hooks, priorities, data);
}

Value RuntimeCalls::getStorage(Operation *op, size_t numWords) {
  // Threads of the host program must not share it.
  Region *region = op->getParentRegion();
  while (!region->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         !isa<omp::OutlineableOpenMPOpInterface>(region->getParentOp()))
    region = region->getParentRegion();
  Emitter emit(op->getLoc(), op->getContext());
  LLVM::AllocaOp &words = storage[region->getParentOp()];
  auto type = LLVM::LLVMArrayType::get(emit.getI64Type(),
                                       std::max<size_t>(numWords, 4));
  if (!words) {
    emit.setInsertionPointToStart(&region->front());
    words = LLVM::AllocaOp::create(emit, getPointerType(emit), type,
                                   makeInteger(emit, 64, 1));
  }
  if (cast<LLVM::LLVMArrayType>(words.getElemType()).getNumElements() <
      numWords)
    words.setElemType(type);
  return words;
}

void RuntimeCalls::emit(StringRef function, RuntimeCall &call) {
  Location loc = call.op->getLoc();
  std::string key;
  for (const RuntimeCall::Buffer &buffer : call.buffers)
    llvm::raw_string_ostream(key)
        << buffer.name << '\0' << buffer.word << ' ' << buffer.flags << ' '
        << buffer.type.getRank() << ' '
        << getElementBytes(buffer.type.getElementType()) << '\0';
  LLVM::GlobalOp &buffers = bufferTables[key];
  if (!buffers && !call.buffers.empty())
    buffers =
        constants.add(loc, "buffers", /*isConstant=*/true, [&](Emitter &emit) {
          SmallVector<Value> elements;
          for (const RuntimeCall::Buffer &buffer : call.buffers)
            elements.push_back(makeStruct(
                emit,
                {constants.getString(emit, buffer.name),
                 makeInteger(emit, 32, buffer.word),
                 makeInteger(emit, 32, buffer.type.getRank()),
                 makeInteger(emit, 32,
                             getElementBytes(buffer.type.getElementType())),
                 makeInteger(emit, 32, buffer.flags)}));
          return makeArray(emit, elements);
        });
  LLVM::GlobalOp site =
      constants.add(loc, "call", /*isConstant=*/true, [&](Emitter &emit) {
        return makeStruct(emit,
                          {addressOf(emit, descriptor),
                           constants.getString(emit, describeLocation(loc)),
                           constants.getString(emit, call.text),
                           addressOf(emit, buffers),
                           makeInteger(emit, 32, call.buffers.size()),
                           makeInteger(emit, 32, call.words.size()),
                           makeInteger(emit, 32, call.kernel),
                           makeInteger(emit, 32, call.flags)});
      });

  Emitter &emit = call.emit;
  Type pointer = getPointerType(emit), i64 = emit.getI64Type();
  call.storage = getStorage(call.op, call.words.size());
  // LLVM would compare each store with every other, in the hope of merging.
  for (auto [index, word] : llvm::enumerate(call.words))
    LLVM::StoreOp::create(emit, word,
                          advance(emit, call.storage, 8 * int64_t(index)),
                          /*alignment=*/0, /*isVolatile=*/true);
  // No index may be mistaken for the request for the selected device.
  Value device = call.device ? emit.max(emit.convert(call.device, i64),
                                        abi::selectedDevice + 1)
                             : emit.constant(i64, abi::selectedDevice);
  LLVM::CallOp::create(emit,
                       constants.declare(function, {}, {pointer, i64, pointer}),
                       ValueRange{addressOf(emit, site), device, call.storage});
}
