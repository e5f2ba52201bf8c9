//===- FuseLaunches.cpp - Fuse neighbouring launches ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Overwrites.h"
#include "Dialect/Values.h"
#include "Host/FusedKernel.h"

#include "Analysis/Combiners.h"
#include "Dialect/Copier.h"
#include "Dialect/Divisions.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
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

/// If one cover guards all that the kernel does, leaves it out.
static void uncover(FusionMember &member) {
  auto covers = member.kernel.getOps<CoverOp>();
  if (!llvm::hasSingleElement(covers) || (*covers.begin()).getWholeBlocks())
    return;
  member.uncovered =
      std::make_shared<OwningOpRef<KernelOp>>(member.kernel.clone());
  member.kernel = **member.uncovered;
  CoverOp cover = *member.kernel.getOps<CoverOp>().begin();
  auto branch =
      cover->hasOneUse() ? dyn_cast<scf::IfOp>(*cover->user_begin()) : nullptr;
  if (!branch || branch.elseBlock() || branch->getBlock() != cover->getBlock())
    return;
  member.extents = cover.getExtents();
  branch.thenYield().erase();
  IRRewriter(branch).inlineBlockBefore(branch.thenBlock(), branch);
  branch.erase();
  cover.erase();
}

/// Finds the kernel's one view, or says why it has no such form.
static StringRef findOnlyView(FusionMember &member) {
  if (getMark<ScheduleAttr>(member.kernel))
    return "its kernel has a schedule of its own";
  if (Progress::get(member.kernel).stage != Stage::Checked ||
      seesBlock(member.kernel))
    return "its kernel can see its block";
  if (llvm::any_of(member.kernel.getArgumentTypes(), isTotal))
    uncover(member);
  KernelOp kernel = member.kernel;
  auto acting = llvm::filter_to_vector(
      llvm::make_pointer_range(kernel.front().without_terminator()),
      [](Operation *op) {
        // Such a load, of a number that the device holds, cannot fail.
        auto load = dyn_cast<memref::LoadOp>(op);
        return isa<ViewOp>(op) ||
               !(isPure(op) || (load && load.getIndices().empty()));
      });
  auto view = acting.size() == 1 ? dyn_cast<ViewOp>(acting[0]) : nullptr;
  if (!view || !view.getElseRegion().empty() ||
      contains<gpu::PrintfOp, CoverOp>(view) ||
      int64_t(view.getSources().size()) !=
          llvm::count_if(kernel.getArgumentTypes(), llvm::IsaPred<RegionType>))
    return "its kernel is not one view of all its regions";
  member.rank = member.extents.size();
  if (!member.launch.getThreads().empty())
    member.rank = member.launch.getThreads().size();
  for (const ViewOp::Binding &binding : view.getBindings()) {
    RegionType type = binding.region.getType();
    if (isTotal(type) && !type.getRank() && !hasOrderedReduction(kernel))
      continue;
    if (!isElementwise(type) ||
        !llvm::all_of(binding.view.getUsers(),
                      llvm::IsaPred<memref::LoadOp, memref::StoreOp>))
      return "a region of its kernel is neither 'linear' nor one total";
    member.rank = type.getRank();
  }
  if (llvm::any_of(view.getBindings(), [&](const ViewOp::Binding &binding) {
        return binding.indices.size() > member.rank;
      }))
    return "its kernel takes ids along axes that its launch lacks";
  member.view = view;
  return "";
}

static bool reduces(FusionMember member) {
  return llvm::any_of(member.kernel.getArgumentTypes(), isTotal);
}

static bool readsOnlyOwnElement(FusionMember member, Value input) {
  auto bindings = member.view.getBindings();
  int64_t rank = member.rank;
  auto isOwnIndex = [&](unsigned dim, Value index) {
    auto id = index.getDefiningOp<gpu::GlobalIdOp>();
    return (id && unsigned(id.getDimension()) + dim + 1 == rank) ||
           llvm::any_of(bindings, [&](const ViewOp::Binding &binding) {
             // A total's view may leave out the first ids.
             size_t first = isTotal(binding.region.getType())
                                ? rank - binding.indices.size()
                                : 0;
             return dim - first < binding.indices.size() &&
                    binding.indices[dim - first] == index;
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

/// Whether a total is also another argument, or two members have one combiner.
static bool sharesTotal(ArrayRef<FusionMember> members) {
  DenseMap<Value, int> uses;
  SmallVector<Value> totals;
  DenseMap<Attribute, Operation *> combiners;
  for (FusionMember member : members)
    for (auto [type, arg] :
         llvm::zip(member.kernel.getArgumentTypes(), member.launch.getArgs())) {
      ++uses[stripCasts(arg)];
      if (!isTotal(type))
        continue;
      totals.push_back(stripCasts(arg));
      auto combine =
          dyn_cast<CombineAttr>(cast<RegionType>(type).getStrategy());
      if (combine && combiners.try_emplace(combine.getFunction(), member.launch)
                             .first->second != member.launch)
        return true;
    }
  return llvm::any_of(totals, [&](Value total) { return uses[total] > 1; });
}

/// Why the launches cannot be one; empty if they can.
static std::string findObstacle(ArrayRef<FusionMember> members) {
  if (sharesTotal(members))
    return "one of them needs the total that another reduces into";
  llvm::MapVector<Value, Type> written;
  DenseSet<Value> args;
  int64_t words = 0, ops = 0, looping = 0;
  for (FusionMember member : members) {
    if (member.rank != members[0].rank ||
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
    if (looping && llvm::any_of(members, reduces))
      return "a long loop does better without a reduction beside it";
    for (auto [type, arg] :
         llvm::zip(member.kernel.getArgumentTypes(), member.launch.getArgs())) {
      MemRefType buffer = getBufferType(type);
      if (args.insert(arg).second)
        words += buffer ? 1 + 2 * buffer.getRank()
                        : int64_t(llvm::divideCeil(*getPackedBits(type), 64));
      if (isa<RegionType>(type) && !isTotal(type) &&
          written.try_emplace(stripCasts(arg), type).first->second != type)
        return "they give one buffer different region types";
    }
  }
  SmallVector<int64_t> shape(members[0].rank, ShapedType::kDynamic);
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
static Value emitGuard(const FusedKernel &fused, ArrayRef<FusionMember> members,
                       Operation *before) {
  SmallVector<Value> written = fused.written;
  written.append(fused.totals);
  Operation *top = before;
  while (auto loop = dyn_cast<LoopLikeOpInterface>(top->getParentOp())) {
    if (!llvm::all_of(
            llvm::concat<const Value>(written, fused.read),
            [&](Value buffer) { return loop.isDefinedOutsideOfLoop(buffer); }))
      break;
    top = loop;
  }
  Emitter emit(before->getLoc(), top);
  Value guard = DisjointOp::create(emit, emit.getI1Type(), written, fused.read);
  SmallVector<Value> shape = emit.dims(fused.written[0]);
  for (Value buffer : ArrayRef(fused.written).drop_front())
    for (auto [size, expected] : llvm::zip(emit.dims(buffer), shape))
      guard = emit.both(guard, emit.eq(size, expected));
  emit.setInsertionPoint(before);
  auto requireShape = [&](ValueRange extents) {
    for (auto [axis, extent] : llvm::enumerate(extents))
      guard =
          emit.both(guard, !extent ? emit.boolean(false)
                           : axis < shape.size()
                               ? emit.eq(extent, shape[shape.size() - 1 - axis])
                               : emit.eq(extent, 1));
    for (size_t dim = 0;
         !extents.empty() && dim + extents.size() < shape.size(); ++dim)
      guard = emit.both(guard, emit.eq(shape[dim], 1));
  };
  for (FusionMember member : members) {
    requireShape(member.launch.getThreads());
    if (member.extents.empty())
      continue;
    Copier copier(emit, member.kernel, member.launch.getArgs(), {});
    requireShape(llvm::map_to_vector(
        member.extents, [&](Value extent) { return copier.copy(extent); }));
  }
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
  symbols.insert(fused.kernel,
                 symbols.lookup(first.getKernel())->getIterator());

  // If a check between the launches fails, those before it must still run.
  Value guard = emitGuard(fused, members, last);
  SmallVector<Operation *> inTurn;
  for (Operation &op :
       llvm::make_range(first->getIterator(), std::next(last->getIterator()))) {
    if (auto check = dyn_cast<RequireOp>(op))
      guard = emit.both(guard, check.getCondition());
    if (isa<LaunchOp, RequireOp>(op))
      inTurn.push_back(&op);
  }
  auto branch = scf::IfOp::create(emit, guard, /*withElseRegion=*/true);
  addRole(branch, Role::Unfused);
  emit.setInsertionPoint(branch.thenYield());
  // The launches between the members give totals their first values.
  for (Operation *op : inTurn)
    if (isa<LaunchOp>(op) &&
        llvm::none_of(members, [&](const FusionMember &member) {
          return member.launch == op;
        }))
      emit.clone(*op);
  auto launch = LaunchOp::create(emit, fused.kernel, fused.args);
  if (Value device = first.getDevice())
    launch.getDeviceMutable().assign(device);
  for (Operation *op : inTurn) {
    op->moveBefore(branch.elseYield());
    if (isa<LaunchOp>(op))
      addRole(op, Role::Unfused);
  }
  numFused += members.size() - 1;
  remarkDone(first.getLoc(), "fusion",
             "fused the launches of " + names +
                 (fused.numDropped
                      ? ", keeping " + std::to_string(fused.numDropped) +
                            " of their buffers in registers alone"
                      : ""));
}

/// The member has no view if the launch cannot be one, and then `why` says so.
static FusionMember makeMember(LaunchOp launch, SymbolTable &symbols,
                               std::string &why) {
  FusionMember member{launch, symbols.lookup<KernelOp>(launch.getKernel()), {}};
  if ((!launch.getThreads().empty() &&
       (!reduces(member) || launch.getPartial())) ||
      !launch.getGrid().empty() || !launch.getBlock().empty() ||
      launch.getResident() || launch.getSharedBytes())
    why = "it gives its own size, or is 'resident'";
  else
    why = findOnlyView(member);
  return member;
}

/// Whether the member only sets single values, from scalars, without a check.
static bool isFill(FusionMember member) {
  return !member.rank && !reduces(member) &&
         llvm::none_of(member.kernel.getArgumentTypes(),
                       llvm::IsaPred<MemRefType>) &&
         countOps(member.kernel) < 16 &&
         !contains<RequireOp, cf::AssertOp>(member.kernel);
}

/// Whether the fills only start the totals of `member`, and so may run early.
static bool startsTotals(ArrayRef<FusionMember> fills, FusionMember member) {
  DenseSet<Value> totals;
  for (auto [type, arg] :
       llvm::zip(member.kernel.getArgumentTypes(), member.launch.getArgs()))
    if (isTotal(type))
      totals.insert(stripCasts(arg));
  return llvm::all_of(fills, [&](FusionMember fill) {
    return fill.launch.getDevice() == member.launch.getDevice() &&
           llvm::all_of(fill.launch.getArgs(), [&](Value arg) {
             return !isa<MemRefType>(arg.getType()) ||
                    totals.contains(stripCasts(arg));
           });
  });
}

void FuseLaunches::fuseIn(Block &block, SymbolTable &symbols) {
  // The fills have come since the group's last member.
  SmallVector<FusionMember, 0> group, fills;
  std::function<void(Operation *, FusionMember, std::string)> add =
      [&](Operation *op, FusionMember member, std::string obstacle) {
        if (member.view && !group.empty()) {
          group.push_back(member);
          obstacle = startsTotals(fills, member)
                         ? findObstacle(group)
                         : "a launch of another rank comes between them";
          if (obstacle.empty())
            return fills.clear();
          group.pop_back();
        }
        if (!group.empty() && !obstacle.empty())
          remarkMissed(op->getLoc(), "fusion",
                       "not fused with the launch before: " + obstacle);
        fuse(group, symbols);
        group.clear();
        if (!fills.empty()) {
          for (const FusionMember &fill : std::exchange(fills, {}))
            add(fill.launch, fill, "");
          return add(op, member, "");
        }
        // The first member's regions give the fused launch its shape.
        if (member.view &&
            !llvm::all_of(member.view.getSources().getTypes(), isTotal))
          group.push_back(member);
      };
  for (Operation &op : llvm::make_early_inc_range(block)) {
    auto launch = dyn_cast<LaunchOp>(op);
    // Earlier launches can move past whatever touches no buffer's contents.
    // So do the checks among them, which must stay ahead of what could crash.
    if (!launch && !op.hasTrait<OpTrait::IsTerminator>() &&
        (canSpeculate(&op) ||
         (isa<memref::AllocaOp>(op) && !op.getNumOperands()) ||
         isa<memref::AllocOp, memref::DimOp, RequireOp>(op)))
      continue;
    std::string obstacle;
    FusionMember member;
    if (launch && !hasRole(launch, Role::Unfused))
      member = makeMember(launch, symbols, obstacle);
    if (member.view && !group.empty() && group[0].rank && isFill(member))
      fills.push_back(member);
    else
      add(&op, member, obstacle);
  }
  add(&block.back(), {}, "");
}
