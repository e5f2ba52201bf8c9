//===- DeviceModule.cpp - What CPU and GPU code have in common ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conversion/DeviceModule.h"

#include "Analysis/Accesses.h"
#include "Analysis/TiledLoop.h"
#include "Analysis/Tuning.h"
#include "Conversion/Words.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/TargetParser.h"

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
  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    if (kernel.getArgAttr(index, mark::unitStride))
      function.setArgAttr(first + index, mark::unitStride, unit);
    if (!getBufferType(type) || kernel->hasAttr(mark::mayAlias))
      continue;
    auto region = dyn_cast<RegionType>(type);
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

/// Whether the device can compute with the type, as opposed to moving it.
static bool hasArithmetic(Type type, Vendor vendor) {
  type = getElementTypeOrSelf(type);
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  if (isa<Float80Type, Float128Type>(type))
    return vendor == Vendor::Cpu;
  return !isa<FloatType>(type) || type.isF16() || type.isBF16() ||
         type.isF32() || type.isF64();
}

LogicalResult offload::checkArithmetic(Operation *op, StringRef arch) {
  if (!llvm::is_contained({"arith", "math", "complex"},
                          op->getName().getDialectNamespace()) &&
      !isa<vector::FMAOp, vector::ReductionOp, vector::MultiDimReductionOp,
           vector::ContractionOp, vector::OuterProductOp, vector::ScanOp,
           memref::AtomicRMWOp, memref::GenericAtomicRMWOp, gpu::PrintfOp>(op))
    return success();
  if (isa<arith::ConstantOp, arith::BitcastOp, arith::SelectOp,
          complex::CreateOp, complex::ReOp, complex::ImOp>(op))
    return success();
  std::optional<Access> access = getAccess(op);
  for (Type type : llvm::concat<Type>(llvm::to_vector(op->getOperandTypes()),
                                      llvm::to_vector(op->getResultTypes()))) {
    bool fitsAtomic =
        !access || type != op->getResult(0).getType() || type.isIndex() ||
        (type.isIntOrFloat() &&
         llvm::is_contained({8u, 16u, 32u, 64u}, type.getIntOrFloatBitWidth()));
    // NVIDIA's back end would call a library that it does not have.
    bool needsLibrary =
        getVendor(arch) == Vendor::Nvidia &&
        getElementTypeOrSelf(type).isInteger() &&
        getElementTypeOrSelf(type).getIntOrFloatBitWidth() > 64 &&
        isa<arith::SIToFPOp, arith::UIToFPOp, arith::FPToSIOp, arith::FPToUIOp>(
            op);
    if (!hasArithmetic(type, *getVendor(arch)) || !fitsAtomic || needsLibrary)
      return emitError(op->getLoc()) << "target '" << arch << "' has no '"
                                     << op->getName() << "' on " << type;
  }
  return success();
}

LogicalResult offload::checkConvertible(ModuleOp host, StringRef arch) {
  for (auto kernel : host.getOps<KernelOp>()) {
    if (failed(requireMark(kernel, mark::lowered, "offload-lower-views")))
      return failure();
    WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
      if (isa<gpu::PrintfOp>(op) && getVendor(arch) == Vendor::Amd)
        return emitError(op->getLoc())
               << "target '" << arch
               << "' has no gpu.printf, which needs HIP's runtime";
      if (isa<ViewOp>(op) || !kernel.getBody().hasOneBlock())
        return emitError(op->getLoc())
               << "the kernel is marked as lowered, but is not";
      return checkArithmetic(op, arch);
    });
    if (result.wasInterrupted())
      return failure();
    if (Tuning::get(kernel).columns > 1 && !TiledLoop::find(kernel))
      return emitError(kernel.getLoc())
             << "the kernel is marked as tiled, but has no loop to tile";
  }
  return success();
}

void offload::finishDeviceModule(ModuleOp host, Operation *deviceModule) {
  SymbolTable hostSymbols(host);
  Block &body = deviceModule->getRegion(0).front();
  DenseMap<StringAttr, StringAttr> copies;
  for (auto function : body.getOps<FunctionOpInterface>()) {
    function.walk([&](Operation *op) {
      if (isa<memref::AllocaOp>(op) && op->getNumOperands() == 0)
        op->moveBefore(&function.front(), function.front().begin());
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
        body.push_front(copy);
      }
      get.setNameAttr(FlatSymbolRefAttr::get(name));
    });
  }
}
