//===- FuseLaunches.cpp - Fuse neighbouring launches ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Overwrites.h"
#include "Dialect/Values.h"
#include "Host/FusedKernel.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::offload {
#define GEN_PASS_DEF_FUSELAUNCHESPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// Past these, a kernel would run short of parameters or of registers.
constexpr int64_t maxWords = 400, maxOps = 1000;
constexpr uint64_t maxShortTrips = 32;

/// The kernel's one view, or why it has no such form.
static std::pair<ViewOp, StringRef> findOnlyView(KernelOp kernel) {
  if (getMark<ScheduleAttr>(kernel))
    return {nullptr, "its kernel has a schedule of its own"};
  if (Progress::get(kernel).stage != Stage::Checked || seesBlock(kernel))
    return {nullptr, "its kernel can see its block"};
  auto acting = llvm::filter_to_vector(
      llvm::make_pointer_range(kernel.front().without_terminator()),
      [](Operation *op) {
        // Such a load, of a number that the device holds, cannot fail.
        auto load = dyn_cast<memref::LoadOp>(op);
        return isa<ViewOp>(op) ||
               !(isPure(op) || (load && load.getIndices().empty()));
      });
  auto view = acting.size() == 1 ? dyn_cast<ViewOp>(acting[0]) : nullptr;
  if (!view || !view.getElseRegion().empty() || contains<gpu::PrintfOp>(view) ||
      int64_t(view.getSources().size()) !=
          llvm::count_if(kernel.getArgumentTypes(), llvm::IsaPred<RegionType>))
    return {nullptr, "its kernel is not one view of all its regions"};
  for (const ViewOp::Binding &binding : view.getBindings())
    if (!isElementwise(binding.region.getType()) ||
        !llvm::all_of(binding.view.getUsers(),
                      llvm::IsaPred<memref::LoadOp, memref::StoreOp>))
      return {nullptr, "a region of its kernel is not 'linear'"};
  return {view, ""};
}

static bool readsOnlyOwnElement(FusionMember member, Value input) {
  auto bindings = member.view.getBindings();
  int64_t rank = bindings[0].region.getType().getRank();
  auto isOwnIndex = [&](unsigned dim, Value index) {
    auto id = index.getDefiningOp<gpu::GlobalIdOp>();
    return (id && unsigned(id.getDimension()) + dim + 1 == rank) ||
           llvm::any_of(bindings, [&](const ViewOp::Binding &binding) {
             return dim < binding.indices.size() &&
                    binding.indices[dim] == index;
           });
  };
  return cast<MemRefType>(input.getType()).getRank() == rank &&
         llvm::all_of(input.getUsers(), [&](Operation *user) {
           if (auto dim = dyn_cast<memref::DimOp>(user))
             return uint64_t(dim.getConstantIndex().value_or(-1)) <
                    uint64_t(rank);
           auto load = dyn_cast<memref::LoadOp>(user);
           return load && llvm::all_of(llvm::enumerate(load.getIndices()),
                                       [&](auto index) {
                                         return isOwnIndex(index.index(),
                                                           index.value());
                                       });
         });
}

/// Why the launches cannot be one; empty if they can.
static std::string findObstacle(ArrayRef<FusionMember> members) {
  auto rankOf = [](FusionMember member) {
    return cast<RegionType>(member.view.getOperand(0).getType()).getRank();
  };
  llvm::MapVector<Value, Type> written;
  DenseSet<Value> args;
  int64_t words = 0, ops = 0, looping = 0;
  for (FusionMember member : members) {
    if (rankOf(member) != rankOf(members[0]) ||
        member.launch.getDevice() != LaunchOp(members[0].launch).getDevice())
      return "they differ in rank or in device";
    ops += countOps(member.kernel);
    bool loops = false;
    member.kernel.walk([&](scf::ForOp loop) {
      loops |= !loop.getStaticTripCount() ||
               loop.getStaticTripCount()->ugt(maxShortTrips);
    });
    if (loops && ++looping > 1)
      return "each has a long loop, which does better with all the registers";
    for (auto [type, arg] :
         llvm::zip(member.kernel.getArgumentTypes(), member.launch.getArgs())) {
      MemRefType buffer = getBufferType(type);
      if (args.insert(arg).second)
        words += buffer ? 1 + 2 * buffer.getRank()
                        : int64_t(llvm::divideCeil(*getPackedBits(type), 64));
      if (isa<RegionType>(type) &&
          written.try_emplace(stripCasts(arg), type).first->second != type)
        return "they give one buffer different region types";
    }
  }
  SmallVector<int64_t> shape(rankOf(members[0]), ShapedType::kDynamic);
  for (auto [buffer, type] : written) {
    Block scratch;
    Emitter emit(buffer.getLoc(), buffer.getContext());
    emit.setInsertionPointToEnd(&scratch);
    for (auto [known, size] : llvm::zip(shape, emit.dims(buffer))) {
      int64_t own = getConstantIntValue(size).value_or(known);
      if (ShapedType::isStatic(known) && own != known)
        return "their regions differ in size";
      known = own;
    }
  }
  if (words > maxWords || ops > maxOps)
    return "the fused kernel would be too large";
  for (FusionMember member : members) {
    for (auto [index, parameter, arg] : llvm::enumerate(
             member.kernel.getParameters(), member.launch.getArgs())) {
      Value buffer = stripCasts(arg);
      if (isa<MemRefType>(buffer.getType()) &&
          llvm::any_of(written, [&](const auto &other) {
            return other.first != buffer && getUnderlyingBuffer(other.first) ==
                                                getUnderlyingBuffer(buffer);
          }))
        return "they use different parts of a buffer that they write";
      if (!written.contains(buffer))
        continue;
      std::string name = "'" + member.kernel.getParameterName(index) + "'";
      if (isa<RegionType>(parameter.getType())) {
        if (llvm::count(llvm::map_range(member.launch.getArgs(), stripCasts),
                        buffer) > 1)
          return "region " + name + " is passed twice";
      } else if (!readsOnlyOwnElement(member, parameter)) {
        return "a thread reads elements of " + name +
               " that other threads write";
      }
    }
  }
  return "";
}

/// Whether the fused launch means the same: the regions have one shape, and
/// buffers that are different values do not overlap.
static Value emitGuard(const FusedKernel &fused, Operation *before) {
  Operation *top = before;
  while (auto loop = dyn_cast<LoopLikeOpInterface>(top->getParentOp())) {
    if (!llvm::all_of(
            llvm::concat<const Value>(fused.written, fused.read),
            [&](Value buffer) { return loop.isDefinedOutsideOfLoop(buffer); }))
      break;
    top = loop;
  }
  Emitter emit(before->getLoc(), top);
  Value guard =
      DisjointOp::create(emit, emit.getI1Type(), fused.written, fused.read);
  SmallVector<Value> shape = emit.dims(fused.written[0]);
  for (Value buffer : ArrayRef(fused.written).drop_front())
    for (auto [size, expected] : llvm::zip(emit.dims(buffer), shape))
      guard = emit.both(guard, emit.eq(size, expected));
  return guard;
}

namespace {

struct FuseLaunches : offload::impl::FuseLaunchesPassBase<FuseLaunches> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    SetVector<Block *> blocks;
    for (auto &[kernel, launches] : collectKernels(getOperation()))
      for (LaunchOp launch : launches)
        blocks.insert(launch->getBlock());
    for (Block *block : blocks)
      fuseIn(*block, symbols);
  }

  void fuseIn(Block &block, SymbolTable &symbols);
  void fuse(ArrayRef<FusionMember> members, SymbolTable &symbols);
};

} // namespace

void FuseLaunches::fuse(ArrayRef<FusionMember> members, SymbolTable &symbols) {
  if (members.size() < 2)
    return;
  FusedKernel fused = buildFusedKernel(members);
  LaunchOp first = members.front().launch, last = members.back().launch;
  std::string names =
      llvm::join(llvm::map_range(members,
                                 [](const FusionMember &member) {
                                   return getSourceName(member.kernel);
                                 }),
                 "+");
  Emitter emit(first.getLoc(), last);
  fused.kernel.setName((first.getKernel() + "_to_" + last.getKernel()).str());
  fused.kernel.setPrivate();
  setSourceName(fused.kernel, names);
  advanceTo(fused.kernel, Stage::Checked);
  symbols.insert(fused.kernel, members[0].kernel->getIterator());

  // If a check between the launches fails, those before it must still run.
  Value guard = emitGuard(fused, last);
  SmallVector<Operation *> inTurn;
  for (Operation &op :
       llvm::make_range(first->getIterator(), std::next(last->getIterator()))) {
    if (auto check = dyn_cast<RequireOp>(op))
      guard = emit.both(guard, check.getCondition());
    if (isa<LaunchOp, RequireOp>(op))
      inTurn.push_back(&op);
  }
  auto branch = scf::IfOp::create(emit, guard, /*withElseRegion=*/true);
  emit.setInsertionPoint(branch.thenYield());
  auto launch = LaunchOp::create(emit, fused.kernel, fused.args);
  if (Value device = first.getDevice())
    launch.getDeviceMutable().assign(device);
  for (Operation *op : inTurn)
    op->moveBefore(branch.elseYield());
  for (FusionMember member : members)
    addRole(member.launch, Role::Unfused);
  numFused += members.size() - 1;
  remarkDone(first.getLoc(), "fusion",
             "fused the launches of " + names +
                 (fused.numDropped
                      ? ", keeping " + std::to_string(fused.numDropped) +
                            " of their buffers in registers alone"
                      : ""));
}

void FuseLaunches::fuseIn(Block &block, SymbolTable &symbols) {
  SmallVector<FusionMember> group;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    auto launch = dyn_cast<LaunchOp>(op);
    // Earlier launches can move past whatever touches no buffer's contents.
    if (!launch && !op.hasTrait<OpTrait::IsTerminator>() &&
        (isPure(&op) ||
         isa<memref::AllocOp, memref::AllocaOp, memref::DimOp, RequireOp>(op)))
      continue;
    std::string obstacle;
    FusionMember member;
    if (launch && !hasRole(launch, Role::Unfused)) {
      auto kernel = symbols.lookup<KernelOp>(launch.getKernel());
      auto [view, why] = findOnlyView(kernel);
      obstacle = why;
      if (!launch.getThreads().empty() || !launch.getGrid().empty() ||
          !launch.getBlock().empty() || launch.getResident() ||
          launch.getSharedBytes())
        obstacle = "it gives its own size, or is 'resident'";
      if (obstacle.empty())
        member = {launch, kernel, view};
    }
    if (member.view && !group.empty()) {
      group.push_back(member);
      obstacle = findObstacle(group);
      if (obstacle.empty())
        continue;
      group.pop_back();
    }
    if (!group.empty() && !obstacle.empty())
      remarkMissed(op.getLoc(), "fusion",
                   "not fused with the launch before: " + obstacle);
    fuse(group, symbols);
    group.clear();
    if (member.view)
      group.push_back(member);
  }
  fuse(group, symbols);
}
