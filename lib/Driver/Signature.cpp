//===- Signature.cpp - What a caller must know of a function --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver/Signature.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::offload;
namespace json = llvm::json;

/// Follows a memref parameter into views and callees.
static void findUses(Value parameter, SymbolTable &symbols,
                     SignatureValue &value) {
  SetVector<Value> roots;
  roots.insert(parameter);
  bool isReturned = false;
  auto visit = [&](OpOperand &use) {
    Operation *op = use.getOwner();
    unsigned position = use.getOperandNumber();
    auto call = dyn_cast<func::CallOp>(op);
    auto callee =
        call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
    auto effects = dyn_cast<MemoryEffectOpInterface>(op);
    if (auto launch = dyn_cast<LaunchOp>(op)) {
      value.isWritten |=
          isa<RegionType>(symbols.lookup<KernelOp>(launch.getKernel())
                              .getArgumentTypes()[position]);
    } else if (auto external = dyn_cast<LaunchExternalOp>(op)) {
      value.isWritten |= position >= external.getInputs().size();
    } else if (callee && !callee.isExternal()) {
      roots.insert(callee.getArgument(position));
    } else if (isa<func::ReturnOp>(op)) {
      isReturned |= op->getParentRegion() == parameter.getParentRegion();
    } else if (isa_and_nonnull<OffloadDialect>(op->getDialect()) ||
               isa<RegionBranchOpInterface, memref::DimOp, memref::RankOp>(
                   op) ||
               op->hasTrait<OpTrait::IsTerminator>() ||
               (isMemoryEffectFree(op) &&
                llvm::any_of(op->getResultTypes(),
                             llvm::IsaPred<BaseMemRefType>))) {
      return;
    } else {
      bool isSpared = false;
      for (Operation *at = op; at; at = at->getParentOp())
        isSpared |= hasRole(at, Role::SparesLent);
      value.isUsedByHost |= !isSpared;
      value.isWritten |=
          !effects ||
          !effects.getEffectOnValue<MemoryEffects::Read>(use.get()) ||
          effects.getEffectOnValue<MemoryEffects::Write>(use.get());
    }
  };
  for (size_t i = 0; i < roots.size(); ++i)
    forEachUseOfViews(roots[i], visit);
  // By default, the caller takes a result for host memory.
  value.isOnlyReturned = isReturned && !value.isUsedByHost;
  value.isUsedByHost |= isReturned;
}

static SignatureValue describe(Type type, std::string name) {
  SignatureValue value;
  value.name = std::move(name);
  auto memref = dyn_cast<MemRefType>(type);
  if (memref && isTransferable(memref)) {
    value.rank = memref.getRank();
    value.sizes = memref.getShape();
    auto [strides, offset] = memref.getStridesAndOffset();
    value.strides.assign(strides.begin(), strides.end());
    value.offset = offset;
    value.isDense = memref.getLayout().isIdentity();
    type = memref.getElementType();
  }
  llvm::raw_string_ostream(value.elementType) << type;
  if (isa<LLVM::LLVMPointerType>(type))
    value.elementBytes = sizeof(void *);
  else if (getPackedBits(type))
    value.elementBytes = getElementBytes(type);
  return value;
}

bool Signature::isCallable() const {
  return llvm::all_of(llvm::concat<const SignatureValue>(parameters, results),
                      std::mem_fn(&SignatureValue::elementBytes));
}

std::vector<Signature> offload::getSignatures(ModuleOp module) {
  SymbolTable symbols(module);
  std::vector<Signature> signatures;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.isPublic() || function.isExternal())
      continue;
    Signature &signature = signatures.emplace_back();
    signature.name = function.getName();
    signature.location = describeLocation(function.getLoc());
    for (BlockArgument argument : function.getArguments()) {
      auto named = dyn_cast<NameLoc>(argument.getLoc());
      signature.parameters.push_back(
          describe(argument.getType(),
                   named ? named.getName().str()
                         : "arg" + std::to_string(argument.getArgNumber())));
      if (isa<MemRefType>(argument.getType()))
        findUses(argument, symbols, signature.parameters.back());
    }
    for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
      signature.results.push_back(
          describe(type, "result" + std::to_string(index)));
  }
  return signatures;
}

/// Calls `visit(key, field)` for each field.
template <typename SignatureValueRef, typename Visit>
static bool forEachField(SignatureValueRef &value, Visit visit) {
  return visit("name", value.name) && visit("type", value.elementType) &&
         visit("bytes", value.elementBytes) && visit("rank", value.rank) &&
         visit("offset", value.offset) && visit("sizes", value.sizes) &&
         visit("strides", value.strides) && visit("dense", value.isDense) &&
         visit("written", value.isWritten) && visit("host", value.isUsedByHost);
}

namespace mlir::offload {

static json::Value toJSON(const SignatureValue &value) {
  json::Object object{{"returned", value.isOnlyReturned}};
  forEachField(value, [&](StringRef key, const auto &field) {
    return object.try_emplace(key, field).second;
  });
  return object;
}

static bool fromJSON(const json::Value &json, SignatureValue &value,
                     json::Path path) {
  json::ObjectMapper mapper(json, path);
  return mapper && mapper.mapOptional("returned", value.isOnlyReturned) &&
         forEachField(value, [&](StringLiteral key, auto &field) {
           return mapper.map(key, field);
         });
}

} // namespace mlir::offload

json::Value offload::toJSON(const Signature &signature) {
  return json::Object{{"name", signature.name},
                      {"location", signature.location},
                      {"parameters", signature.parameters},
                      {"results", signature.results}};
}

bool offload::fromJSON(const json::Value &json, Signature &signature,
                       json::Path path) {
  json::ObjectMapper mapper(json, path);
  return mapper && mapper.map("name", signature.name) &&
         mapper.map("location", signature.location) &&
         mapper.map("parameters", signature.parameters) &&
         mapper.map("results", signature.results);
}
