//===- Kernels.cpp - Facts about kernels and their launches ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"

#include "ABI/ABI.h"
#include "Dialect/Threads.h"
#include "Dialect/Values.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::offload;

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
  if (hasReached(kernel, Stage::Planned))
    return getMark<ReachedAttr>(kernel).getSeesBlock();
  for (Type type : kernel.getArgumentTypes())
    if (auto region = dyn_cast<RegionType>(type))
      if (region.getPartition().seesBlock())
        return true;
  return !kernel.getWorkgroupBuffers().empty() ||
         hasRole(kernel, Role::MayAlias) ||
         contains<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::BlockDimOp,
                  gpu::GridDimOp, gpu::BarrierOp, gpu::ShuffleOp, gpu::LaneIdOp,
                  gpu::SubgroupIdOp, gpu::NumSubgroupsOp, gpu::SubgroupReduceOp,
                  gpu::SubgroupBroadcastOp, BallotOp, MultiplyOp,
                  gpu::DynamicSharedMemoryOp>(kernel);
}

bool offload::hasBlocks(KernelOp kernel) {
  return seesBlock(kernel) || Mapping::get(kernel).blocks;
}

int64_t offload::getBlockThreads(KernelOp kernel) {
  DistributeAttr blocks = Mapping::get(kernel).blocks;
  if (blocks ? blocks.getSpread() || Mapping::get(kernel).teams
             : !kernel.getBlock())
    return 0;
  return getMaxBlockThreads(kernel);
}

int64_t offload::getMaxBlockThreads(KernelOp kernel) {
  DistributeAttr blocks = Mapping::get(kernel).blocks;
  if (blocks && blocks.getThreads())
    return blocks.getThreads();
  DenseI64ArrayAttr block = blocks ? blocks.getBlock() : kernel.getBlockAttr();
  return block ? llvm::product_of(block.asArrayRef())
               : offloadrt::abi::maxBlockThreads;
}

int64_t offload::countWorkgroupBytes(KernelOp kernel) {
  // The wait for the previous kernel reads a word of its own.
  int64_t bytes = Mapping::get(kernel).startsEarly ? 16 : 0;
  for (Value buffer : kernel.getWorkgroupBuffers())
    bytes += int64_t(
        llvm::alignTo(getBufferBytes(cast<MemRefType>(buffer.getType())), 16));
  return bytes;
}

bool offload::hasWholeSubgroups(KernelOp kernel) {
  DistributeAttr blocks = Mapping::get(kernel).blocks;
  int64_t threads = getBlockThreads(kernel);
  return (blocks && blocks.getThreads()) ||
         (threads && threads % shuffleLanes == 0);
}

bool offload::isSubgroupOp(Operation *op) {
  return isa<gpu::ShuffleOp, gpu::SubgroupReduceOp, gpu::SubgroupBroadcastOp,
             BallotOp, DealOp, MultiplyOp, GroupMultiplyOp, GroupAwaitOp>(op);
}

int64_t offload::countOps(Operation *root) {
  int64_t count = 0;
  root->walk([&](Operation *) { ++count; });
  return count;
}

SmallVector<int64_t> offload::getStatedBlock(KernelOp kernel) {
  SmallVector<int64_t> block(kernel.getBlock().value_or(ArrayRef<int64_t>()));
  if (!block.empty())
    block.resize(3, 1);
  return block;
}

unsigned offload::getNumAxes(KernelOp kernel) {
  auto reached = getMark<ReachedAttr>(kernel);
  return reached ? reached.getAxes() : 3;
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
    else if (isa<memref::TransposeOp>(op))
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
  auto source = getMark<SourceAttr>(kernel);
  return source ? source.getText().getValue() : kernel.getName();
}

void offload::setSourceName(KernelOp kernel, const Twine &name) {
  MLIRContext *context = kernel.getContext();
  setMark(kernel, SourceAttr::get(context, StringAttr::get(context, name)));
}

std::string offload::getSymbolName(KernelOp kernel) {
  auto twin = getMark<TwinAttr>(kernel);
  StringRef name = twin ? twin.getKernel().getValue() : kernel.getName();
  if (llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return ("kernel_" + name).str();
  return "kernelx_" + llvm::toHex(name);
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
