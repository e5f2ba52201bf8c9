//===- DeviceModule.cpp - What CPU and GPU code have in common ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/DeviceModule.h"

#include "Conversion/Common/Words.h"
#include "Schedule/Schedule.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::offload;

LogicalResult offload::checkRuntime(ModuleOp host, StringRef name) {
  if (name == "stream" || name == "omptarget")
    return success();
  return emitError(host.getLoc())
         << "unknown runtime '" << name << "'; expected stream or omptarget";
}

DeviceArguments::DeviceArguments(KernelOp kernel, ValueRange values)
    : all(values.take_back(kernel.getParameters().size() + 11)),
      parameters(all.drop_back(11)), threads(all.slice(parameters.size(), 3)),
      grid(all.slice(parameters.size() + 3, 3)),
      block(all.slice(parameters.size() + 6, 3)),
      sharedBytes(all[all.size() - 2]), state(all.back()) {}

SmallVector<Type> DeviceArguments::getTypes(KernelOp kernel) {
  Builder builder(kernel);
  SmallVector<Type> types;
  for (Type type : kernel.getArgumentTypes())
    types.push_back(getBufferType(type) ? getBufferType(type) : type);
  types.append(10, builder.getIndexType());
  types.push_back(getPointerType(builder));
  return types;
}

void offload::describeParameters(KernelOp kernel, FunctionOpInterface function,
                                 unsigned first) {
  UnitAttr unit = UnitAttr::get(kernel.getContext());
  addRole(function, Role::Unpacked);
  if (kernel.getUnsafe())
    addRole(function, Role::MayRace);
  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    if (!getBufferType(type) || hasRole(kernel, Role::MayAlias))
      continue;
    auto region = dyn_cast<RegionType>(type);
    if (region && region.getPartition().kind == Partition::Kind::Unsafe &&
        !hasRole(kernel, Role::ProvedNest))
      addRole(function, Role::MayRace);
    // `noalias` would let accesses move across a barrier, which matters where
    // threads share what they write.
    if (!region ||
        (!Mapping::get(kernel).teams &&
         (region.getPartition().isExclusive() || !seesBlock(kernel))))
      function.setArgAttr(first + index,
                          LLVM::LLVMDialect::getNoAliasAttrName(), unit);
    if (!region)
      function.setArgAttr(first + index,
                          LLVM::LLVMDialect::getReadonlyAttrName(), unit);
  }
}

/// Moves each alloca out of any loop.
static void hoistAllocas(FunctionOpInterface function) {
  function.walk([&](memref::AllocaOp own) {
    if (own->getNumOperands())
      return;
    own->moveBefore(&function.front(), function.front().begin());
    // Bytes may be viewed as anything.
    if (own.getType().getElementType().isInteger(8))
      own.setAlignment(std::max<uint64_t>(own.getAlignment().value_or(0), 16));
  });
}

void offload::replaceKernels(ModuleOp host, const Target &target,
                             OwningOpRef<Operation *> module,
                             function_ref<void(KernelOp)> convert) {
  ModuleOp scheduled = findScheduled(host, target);
  if (!scheduled)
    return;
  Block &body = module.get()->getRegion(0).front();
  for (auto kernel : scheduled.getOps<KernelOp>())
    convert(kernel);
  for (auto function : body.getOps<FunctionOpInterface>())
    hoistAllocas(function);
  for (auto constant :
       llvm::make_early_inc_range(scheduled.getOps<memref::GlobalOp>()))
    constant->moveBefore(&body, body.begin());
  SymbolTable::setSymbolName(*module, *scheduled.getName());
  setMark(*module, getMark<DeviceAttr>(scheduled));
  OpBuilder(scheduled).insert(module.release());
  scheduled.erase();
}
