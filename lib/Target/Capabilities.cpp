//===- Capabilities.cpp - What each target can do -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Capabilities.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::offload;

/// Whether the device can compute with the type, as opposed to moving it.
static bool hasArithmetic(Type type, const Hardware &hardware) {
  type = getElementTypeOrSelf(type);
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  if (isa<Float80Type, Float128Type>(type))
    return hardware.hasLongFloats;
  return !isa<FloatType>(type) || type.isF16() || type.isBF16() ||
         type.isF32() || type.isF64();
}

static Type getInnermost(Type type) {
  while (isa<ShapedType, ComplexType>(type))
    type = isa<ComplexType>(type) ? cast<ComplexType>(type).getElementType()
                                  : cast<ShapedType>(type).getElementType();
  return type;
}

/// Whether the op is beyond the little that LLVM does with f80 and f128.
static bool isTooWideFor(Operation *op, Value value, const Hardware &hardware) {
  Type type = getInnermost(value.getType());
  if (!isa<Float80Type, Float128Type>(type))
    return false;
  StringRef dialect = op->getName().getDialectNamespace();
  if (!hardware.hasLongFloats)
    return isa<memref::GetGlobalOp>(op) ||
           (type.isF80() && !op->hasTrait<OpTrait::ConstantLike>() &&
            (dialect == "vector" || matchPattern(value, m_Constant())));
  auto isOrdered = [](vector::CombiningKind kind) {
    return kind == vector::CombiningKind::MINIMUMF ||
           kind == vector::CombiningKind::MAXIMUMF;
  };
  if (auto reduction = dyn_cast<vector::ReductionOp>(op))
    return isOrdered(reduction.getKind());
  if (auto reduction = dyn_cast<vector::MultiDimReductionOp>(op))
    return isOrdered(reduction.getKind());
  if (auto product = dyn_cast<vector::OuterProductOp>(op))
    return isOrdered(product.getKind());
  if (auto product = dyn_cast<vector::ContractionOp>(op))
    return isOrdered(product.getKind());
  if (isa<arith::TruncFOp>(op))
    return getElementTypeOrSelf(op->getResult(0)).isBF16();
  return dialect == "math" ||
         (dialect == "complex" &&
          !isa<complex::AddOp, complex::SubOp, complex::MulOp, complex::NegOp,
               complex::ConjOp, complex::EqualOp, complex::NotEqualOp,
               complex::CreateOp, complex::ReOp, complex::ImOp,
               complex::ConstantOp, complex::BitcastOp>(op));
}

LogicalResult offload::checkArithmetic(Operation *op, const Target &target) {
  StringRef arch = target.getArch();
  const Hardware &hardware = target.getHardware();
  for (Value value : llvm::concat<Value>(llvm::to_vector(op->getOperands()),
                                         SmallVector<Value>(op->getResults())))
    if (isTooWideFor(op, value, hardware))
      return emitError(op->getLoc())
             << "target '" << arch << "' has no '" << op->getName() << "' on "
             << value.getType();
  if (!llvm::is_contained({"arith", "math", "complex"},
                          op->getName().getDialectNamespace()) &&
      !isa<vector::FMAOp, vector::ReductionOp, vector::MultiDimReductionOp,
           vector::ContractionOp, vector::OuterProductOp, vector::ScanOp,
           memref::AtomicRMWOp, memref::GenericAtomicRMWOp, gpu::PrintfOp,
           gpu::SubgroupReduceOp>(op))
    return success();
  if (isa<arith::ConstantOp, arith::BitcastOp, arith::SelectOp,
          complex::ConstantOp, complex::BitcastOp, complex::CreateOp,
          complex::ReOp, complex::ImOp>(op))
    return success();
  auto narrowing = dyn_cast<arith::TruncFOp>(op);
  if (isa<arith::ScalingExtFOp, arith::ScalingTruncFOp>(op) ||
      (narrowing && narrowing.getRoundingmode().value_or(
                        arith::RoundingMode::to_nearest_even) !=
                        arith::RoundingMode::to_nearest_even))
    return emitError(op->getLoc())
           << "target '" << arch << "' has no '" << op->getName() << "'"
           << (narrowing ? " that rounds other than to nearest even" : "");
  std::optional<Access> access = getAccess(op);
  for (Type type : llvm::concat<Type>(llvm::to_vector(op->getOperandTypes()),
                                      llvm::to_vector(op->getResultTypes()))) {
    bool fitsAtomic =
        !access || type != op->getResult(0).getType() || type.isIndex() ||
        (type.isIntOrFloat() &&
         llvm::is_contained({8u, 16u, 32u, 64u}, type.getIntOrFloatBitWidth()));
    bool needsLibrary =
        !hardware.convertsLongIntegers &&
        getElementTypeOrSelf(type).isInteger() &&
        getElementTypeOrSelf(type).getIntOrFloatBitWidth() > 64 &&
        isa<arith::SIToFPOp, arith::UIToFPOp, arith::FPToSIOp, arith::FPToUIOp>(
            op);
    if (!hasArithmetic(type, hardware) || !fitsAtomic || needsLibrary)
      return emitError(op->getLoc()) << "target '" << arch << "' has no '"
                                     << op->getName() << "' on " << type;
  }
  return success();
}

/// What a GPU cannot do, though a CPU can.
static LogicalResult checkForGpu(KernelOp kernel, StringRef arch) {
  LogicalResult result = success();
  kernel.walk([&](memref::AllocaOp own) {
    forEachUseOfViews(own, [&](OpOperand &use) {
      if (std::optional<Access> access = getAccess(use.getOwner());
          access && access->isAtomic())
        result = emitError(access->op->getLoc())
                 << "target '" << arch
                 << "' cannot choose at run time between a thread's own memory "
                    "and a region for an atomic op; give each its own op";
    });
  });
  if (countWorkgroupBytes(kernel) > maxWorkgroupBytes)
    return emitError(kernel.getLoc())
           << "on '" << arch << "' each workgroup buffer takes a multiple of "
           << "16 bytes, and all may take " << maxWorkgroupBytes;
  return result;
}

LogicalResult offload::checkConvertible(ModuleOp host, const Target &target) {
  StringRef arch = target.getArch();
  const Hardware &hardware = target.getHardware();
  bool valid = true;
  for (auto kernel : host.getOps<KernelOp>()) {
    if (failed(requireStage(kernel, Stage::Lowered)))
      return failure();
    if (getMark<TwinAttr>(kernel))
      continue;
    // Each version of a kernel would repeat its errors.
    if (!valid && hasRole(kernel, Role::Fallback))
      continue;
    kernel.walk([&](Operation *op) {
      if (isa<gpu::PrintfOp>(op) && !hardware.hasPrintf) {
        emitError(op->getLoc())
            << "target '" << arch
            << "' has no gpu.printf; to print, run the kernel on the CPU";
        valid = false;
      } else if (isa<MultiplyOp>(op) && hardware.isGpu &&
                 !target.getMatrixUnits()) {
        emitError(op->getLoc())
            << "target '" << arch << "' has no matrix units that we can use";
        valid = false;
      } else {
        valid &= succeeded(checkArithmetic(op, target));
      }
    });
    if (hardware.isGpu)
      valid &= succeeded(checkForGpu(kernel, arch));
  }
  return success(valid);
}
