//===- DeviceModule.cpp - What CPU and GPU code have in common ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/Common/DeviceModule.h"

#include "Conversion/Common/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::offload;

std::optional<Vendor> offload::getVendor(StringRef arch) {
  if (arch == "cpu" ||
      llvm::is_contained({"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"},
                         arch))
    return Vendor::Cpu;
  if (llvm::is_contained({"sm_70", "sm_72", "sm_75", "sm_80", "sm_86", "sm_87",
                          "sm_89", "sm_90", "sm_90a", "sm_100", "sm_100a",
                          "sm_103", "sm_110", "sm_120", "sm_120a", "sm_121"},
                         arch))
    return Vendor::Nvidia;
  if (arch.starts_with("gfx") && !arch.contains('-') &&
      llvm::AMDGPU::getIsaVersion(arch).Major >= 9)
    return Vendor::Amd;
  return std::nullopt;
}

SmallVector<Operation *> offload::getDeviceModules(ModuleOp host) {
  SmallVector<Operation *> modules;
  for (Operation &op : host.getOps())
    if (isa<ModuleOp, gpu::GPUModuleOp>(op) && getVendor(getArch(&op)))
      modules.push_back(&op);
  return modules;
}

StringRef offload::getArch(Operation *deviceModule) {
  auto arch = deviceModule->getAttrOfType<StringAttr>(mark::arch);
  return arch ? arch.getValue() : "";
}

bool offload::isConverted(ModuleOp host, StringRef arch) {
  return llvm::any_of(host.getOps(), [&](Operation &op) {
    auto image = dyn_cast<ImageOp>(op);
    return (image ? image.getArch() : getArch(&op)) == arch;
  });
}

void offload::setDataLayout(Operation *module, StringRef triple) {
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  StringAttr::get(module->getContext(),
                                  llvm::Triple(triple).computeDataLayout()));
}

LogicalResult offload::checkRuntime(ModuleOp host, StringRef name) {
  if (name == "stream" || name == "omptarget")
    return success();
  return emitError(host.getLoc())
         << "unknown runtime '" << name << "'; expected stream or omptarget";
}

std::string offload::getSymbolName(KernelOp kernel) {
  StringRef name = kernel.getName();
  if (llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return ("kernel_" + name).str();
  return "kernelx_" + llvm::toHex(name);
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
  function->setAttr(mark::unpacked, unit);
  if (kernel.getUnsafe())
    function->setAttr(mark::mayRace, unit);
  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    if (kernel.getArgAttr(index, mark::unitStride))
      function.setArgAttr(first + index, mark::unitStride, unit);
    if (!getBufferType(type) || kernel->hasAttr(mark::mayAlias))
      continue;
    auto region = dyn_cast<RegionType>(type);
    if (region && region.getPartition().kind == Partition::Kind::Unsafe &&
        !kernel->hasAttr(mark::provedNest))
      function->setAttr(mark::mayRace, unit);
    // `noalias` would let accesses move across a barrier, which matters where
    // threads share what they write.
    if (!region || region.getPartition().isExclusive() || !seesBlock(kernel))
      function.setArgAttr(first + index,
                          LLVM::LLVMDialect::getNoAliasAttrName(), unit);
    if (!region)
      function.setArgAttr(first + index,
                          LLVM::LLVMDialect::getReadonlyAttrName(), unit);
  }
}

void offload::finishDeviceModule(ModuleOp host, Operation *deviceModule) {
  SymbolTable hostSymbols(host);
  Block &body = deviceModule->getRegion(0).front();
  DenseMap<StringAttr, StringAttr> copies;
  for (auto function : body.getOps<FunctionOpInterface>()) {
    function.walk([&](Operation *op) {
      if (auto own = dyn_cast<memref::AllocaOp>(op);
          own && op->getNumOperands() == 0) {
        op->moveBefore(&function.front(), function.front().begin());
        // Bytes may be viewed as anything.
        if (own.getType().getElementType().isInteger(8))
          own.setAlignment(
              std::max<uint64_t>(own.getAlignment().value_or(0), 16));
      }
      auto get = dyn_cast<memref::GetGlobalOp>(op);
      if (!get || get.getType().getMemorySpace())
        return;
      StringAttr &name = copies[get.getNameAttr().getAttr()];
      if (!name) {
        name = StringAttr::get(host.getContext(),
                               "constant_" + Twine(copies.size()));
        auto copy =
            cast<memref::GlobalOp>(hostSymbols.lookup(get.getName())->clone());
        copy.setName(name);
        copy.setPrivate();
        copy.setAlignment(
            std::max<uint64_t>(copy.getAlignment().value_or(0), 16));
        body.push_front(copy);
      }
      get.setNameAttr(FlatSymbolRefAttr::get(name));
    });
  }
}
