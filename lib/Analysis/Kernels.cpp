//===- Kernels.cpp - Facts about kernels and their launches ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"

#include "ABI/ABI.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::offload;

LogicalResult offload::requireMark(Operation *op, StringRef name,
                                   StringRef pass) {
  if (op->hasAttr(name))
    return success();
  return emitError(op->getLoc())
         << "'" << op->getName() << "' must go through --" << pass << " first";
}

/// Whether no proof relies on the mark being true.
static bool isHarmless(Operation *op, StringRef name) {
  if (name != mark::mayAlias)
    return llvm::is_contained(
        {mark::sourceName, mark::fallback, mark::sparesLent, mark::provedNest},
        name);
  auto kernel = dyn_cast<KernelOp>(op);
  return kernel && kernel.getUnsafe() &&
         llvm::all_of(kernel.getArgumentTypes(), [](Type type) {
           auto region = dyn_cast<RegionType>(type);
           return !region || isa<UnsafeAttr>(region.getStrategy());
         });
}

void offload::dropMarks(ModuleOp module) {
  module.walk([](Operation *op) {
    auto findMarks = [&](ArrayRef<NamedAttribute> attributes) {
      return llvm::filter_to_vector(attributes, [&](NamedAttribute attribute) {
        return attribute.getName().strref().starts_with("offload.") &&
               !isHarmless(op, attribute.getName());
      });
    };
    for (NamedAttribute mark :
         findMarks(op->getDiscardableAttrDictionary().getValue()))
      op->removeDiscardableAttr(mark.getName());
    auto kernel = dyn_cast<KernelOp>(op);
    for (unsigned i = 0; kernel && i < kernel.getParameters().size(); ++i)
      for (NamedAttribute mark :
           findMarks(function_interface_impl::getArgAttrs(kernel, i)))
        kernel.removeArgAttr(i, mark.getName());
  });
}

KernelMap offload::collectKernels(ModuleOp module) {
  KernelMap kernels;
  DenseMap<StringAttr, KernelOp> byName;
  for (auto kernel : module.getOps<KernelOp>()) {
    kernels[kernel];
    byName[kernel.getNameAttr()] = kernel;
  }
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != module && op->hasTrait<OpTrait::SymbolTable>())
      return WalkResult::skip();
    if (auto launch = dyn_cast<LaunchOp>(op))
      if (KernelOp kernel = byName.lookup(launch.getKernelAttr().getAttr()))
        kernels[kernel].push_back(launch);
    return WalkResult::advance();
  });
  return kernels;
}

bool offload::seesBlock(KernelOp kernel) {
  if (kernel->hasAttr(mark::planned))
    return kernel->hasAttr(mark::seesBlock);
  for (Type type : kernel.getArgumentTypes())
    if (auto region = dyn_cast<RegionType>(type))
      if (region.getPartition().seesBlock())
        return true;
  return !kernel.getWorkgroupBuffers().empty() ||
         kernel->hasAttr(mark::mayAlias) ||
         contains<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::BlockDimOp,
                  gpu::GridDimOp, gpu::BarrierOp, gpu::ShuffleOp, gpu::LaneIdOp,
                  gpu::DynamicSharedMemoryOp>(kernel);
}

SmallVector<int64_t> offload::getStatedBlock(KernelOp kernel) {
  SmallVector<int64_t> block(kernel.getBlock().value_or(ArrayRef<int64_t>()));
  if (!block.empty())
    block.resize(3, 1);
  return block;
}

unsigned offload::getNumAxes(KernelOp kernel) {
  auto axes = kernel->getAttrOfType<IntegerAttr>(mark::planned);
  return axes ? std::clamp<int64_t>(axes.getValue().getLimitedValue(3), 1, 3)
              : 3;
}

MemRefType offload::getBufferType(Type parameter) {
  if (auto region = dyn_cast<RegionType>(parameter))
    return region.getBuffer();
  return dyn_cast<MemRefType>(parameter);
}

Value offload::stripCasts(Value value) {
  while (auto castOp = value.getDefiningOp<memref::CastOp>()) {
    if (!isa<MemRefType>(castOp.getSource().getType()))
      break;
    value = castOp.getSource();
  }
  return value;
}

Value offload::getUnderlyingBuffer(Value memref) {
  while (Operation *op = memref.getDefiningOp()) {
    if (auto view = dyn_cast<ViewLikeOpInterface>(op))
      memref = view.getViewSource();
    else if (isa<SliceOp, BufferOp, memref::TransposeOp>(op))
      memref = op->getOperand(0);
    else
      break;
  }
  return memref;
}

std::string offload::describeBuffer(Value buffer) {
  Value root = getUnderlyingBuffer(buffer);
  StringRef name;
  if (auto global = root.getDefiningOp<memref::GetGlobalOp>())
    name = global.getName();
  else if (auto loc = dyn_cast<NameLoc>(root.getLoc()))
    name = loc.getName();
  if (name.empty())
    return "a buffer";
  return ((root == buffer ? "'" : "a part of '") + name + "'").str();
}

std::string offload::describeFailure(InBoundsOp check) {
  return ("index {} is out of bounds for " + check.getSubject() +
          ", which has size {} [in-bounds]")
      .str();
}

std::string offload::blameCompiler(const Twine &problem, StringRef rule) {
  return (problem + offloadrt::abi::blameCompiler + " [" + rule + "]").str();
}

StringRef offload::getSourceName(KernelOp kernel) {
  auto name = kernel->getAttrOfType<StringAttr>(mark::sourceName);
  return name ? name.getValue() : kernel.getName();
}

Value offload::emitIdentity(ImplicitLocOpBuilder &builder, RegionType region) {
  Type element = region.getBuffer().getElementType();
  arith::AtomicRMWKind kind = region.getPartition().combiner;
  // Adding +0.0 would turn -0.0 into +0.0, so it could not be folded away.
  if (kind == arith::AtomicRMWKind::addf)
    return arith::ConstantOp::create(builder,
                                     builder.getFloatAttr(element, -0.0));
  if (!element.isIndex())
    return arith::getIdentityValue(kind, element, builder, builder.getLoc());
  return arith::IndexCastOp::create(
      builder, element,
      arith::getIdentityValue(kind, builder.getI64Type(), builder,
                              builder.getLoc()));
}

Value offload::emitCombine(ImplicitLocOpBuilder &builder, RegionType region,
                           Value a, Value b) {
  return arith::getReductionOp(region.getPartition().combiner, builder,
                               builder.getLoc(), a, b);
}

std::string offload::describeLocation(Location loc) {
  auto place = loc->findInstanceOf<FileLineColRange>();
  if (!place)
    return "<unknown>";
  return (place.getFilename().getValue() + ":" + Twine(place.getStartLine()) +
          ":" + Twine(place.getStartColumn()))
      .str();
}

static remark::RemarkOpts named(StringRef name) {
  return remark::RemarkOpts::name(name).category("offload");
}

void offload::remarkDone(Location loc, StringRef name, const Twine &text) {
  remark::passed(loc, named(name)) << text.str();
}

void offload::remarkMissed(Location loc, StringRef name, const Twine &text) {
  remark::missed(loc, named(name)) << text.str();
}
