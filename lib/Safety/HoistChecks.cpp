//===- HoistChecks.cpp - Move bounds checks out of kernels ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Bounds.h"
#include "Analysis/Loops.h"
#include "Safety/Arithmetic.h"
#include "Safety/Guards.h"
#include "Safety/Simplify.h"
#include <map>

namespace mlir::offload {
#define GEN_PASS_DEF_HOISTCHECKSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

namespace {

/// What the proofs say of a kernel's checks.
struct Verdicts {
  SmallVector<InBoundsOp> needless, exact, guarded, staying;
  /// For each exact check, its `Extremes`; then whether the guarded ones pass.
  SmallVector<Value> results;
};

/// A fused launch, and the kernels of its parts but the first.
struct Fusion {
  scf::IfOp guard;
  SmallVector<StringAttr> later;
};

struct HoistChecks : offload::impl::HoistChecksPassBase<HoistChecks> {
  using HoistChecksPassBase::HoistChecksPassBase;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    KernelMap kernels = collectKernels(getOperation());
    fusions.clear();
    failing.clear();
    for (auto &[kernel, launches] : kernels) {
      if (failed(requireStage(kernel, Stage::Lowered)))
        return signalPassFailure();
      if (scf::IfOp guard =
              launches.size() == 1 ? findFusionGuard(launches[0]) : nullptr)
        fusions[kernel] = {
            guard,
            llvm::map_to_vector(
                llvm::drop_begin(guard.elseBlock()->getOps<LaunchOp>()),
                [](LaunchOp part) { return part.getKernelAttr().getAttr(); })};
    }
    // What becomes of a fused kernel depends on its parts.
    for (bool isFused : {false, true})
      for (auto &[kernel, launches] : kernels)
        if (fusions.contains(kernel) == isFused &&
            !hasReached(kernel, Stage::Hoisted))
          hoist(kernel, launches, symbols);
    for (KernelOp kernel : std::exchange(dropped, {}))
      symbols.erase(kernel);
  }

  Verdicts judge(KernelOp kernel, ArrayRef<LaunchOp> launches,
                 LaunchBounds &bounds);
  void hoist(KernelOp kernel, ArrayRef<LaunchOp> launches,
             SymbolTable &symbols);
  void guardFusion(const Fusion &fusion, LaunchOp launch,
                   const Verdicts &verdicts, LaunchBounds &bounds);
  void remove(InBoundsOp check);

  DenseMap<Operation *, Fusion> fusions;
  /// The kernels that may fail as they run, whatever the launch shows.
  DenseSet<StringAttr> failing;
  /// Those that have lost their launches.
  SmallVector<KernelOp> dropped;
};

} // namespace

/// The buffers whose innermost stride the type leaves open.
static SmallVector<unsigned> findOpenStrides(KernelOp kernel) {
  SmallVector<unsigned> open;
  for (auto [index, parameter] : llvm::enumerate(kernel.getParameters())) {
    MemRefType type = getBufferType(parameter.getType());
    if (type && type.getRank() && !parameter.use_empty() &&
        ShapedType::isDynamic(type.getStridesAndOffset().first.back()))
      open.push_back(index);
  }
  return open;
}

/// If each iteration of its loop makes the check, at the next index, makes one
/// before the loop that fails in the same way.
static bool checkBeforeLoop(InBoundsOp check) {
  auto loop = dyn_cast<scf::ForOp>(check->getParentOp());
  if (!loop || getConstantIntValue(loop.getStep()) != 1 ||
      getIntegerWidth(loop.getInductionVar()) > 64 ||
      !loop.isDefinedOutsideOfLoop(check.getSize()) ||
      contains<gpu::PrintfOp>(loop))
    return false;
  auto [factor, rest] = splitIndex(loop, check.getIndex());
  if (factor != 1 || !isKnownBefore(loop, rest))
    return false;
  Emitter emit(check.getLoc(), loop);
  Value trips =
      emit.convert(emit.countTrips(loop.getLowerBound(), loop.getUpperBound(),
                                   loop.getStep(), loop.getUnsignedCmp()),
                   emit.getIndexType(), /*isSigned=*/false);
  Value first = emitFirstIndex(emit, loop, check.getIndex()),
        size = check.getSize();
  Value isInside = emit.both(emit.ge(first, 0), emit.lt(first, size)),
        fits = arith::CmpIOp::create(emit, arith::CmpIPredicate::ule, trips,
                                     emit.sub(size, first));
  emit.ifThen(
      emit.negate(emit.either(emit.both(isInside, fits), emit.eq(trips, 0))),
      [&] {
        InBoundsOp::create(emit, emit.select(isInside, size, first), size,
                           check.getSubjectAttr());
      });
  return true;
}

/// Where many checks of a block differ only by a constant, the two that are
/// furthest apart stand for the rest. This gives those two for each of these.
static DenseMap<InBoundsOp, std::array<InBoundsOp, 2>>
findImplied(KernelOp kernel) {
  // Among fewer, an error names the first access that fails.
  constexpr size_t minChecks = 32;
  using Key = std::tuple<Block *, const void *,
                         std::vector<std::pair<const void *, int64_t>>>;
  std::map<Key, SmallVector<std::pair<int64_t, InBoundsOp>>> runs;
  kernel.walk([&](InBoundsOp check) {
    Linear index = Linear::of(check.getIndex());
    if (index.overflowed || !llvm::isInt<40>(index.constant))
      return;
    Key key{check->getBlock(), check.getSize().getAsOpaquePointer(), {}};
    for (auto [atom, factor] : index.terms)
      std::get<2>(key).emplace_back(atom.getAsOpaquePointer(), factor);
    llvm::sort(std::get<2>(key));
    runs[key].emplace_back(index.constant, check);
  });
  DenseMap<InBoundsOp, std::array<InBoundsOp, 2>> implied;
  for (auto &run : llvm::make_second_range(runs)) {
    auto [low, high] =
        std::minmax_element(run.begin(), run.end(), llvm::less_first());
    for (InBoundsOp check : llvm::make_second_range(run))
      if (run.size() >= minChecks && check != low->second &&
          check != high->second)
        implied[check] = {low->second, high->second};
  }
  return implied;
}

Verdicts HoistChecks::judge(KernelOp kernel, ArrayRef<LaunchOp> launches,
                            LaunchBounds &bounds) {
  bool listsAreWhole = llvm::none_of(
      launches, [](LaunchOp launch) { return launch.getPartial(); });
  Verdicts verdicts;
  Value guard = bounds.getEmitter().boolean(true);
  enum Outcome { Proved, Exact, Guarded, Stays };
  DenseMap<InBoundsOp, Outcome> outcomes;
  auto record = [&](InBoundsOp check, Outcome outcome) {
    const char *const texts[] = {
        "is proved", "is made at the launch",
        "is made at the launch, and in the kernel only if that fails",
        "stays in the kernel: the host cannot bound the index"};
    outcomes[check] = outcome;
    ++(outcome == Proved ? numProved : outcome == Stays ? numLeft : numHoisted);
    (outcome == Stays ? remarkMissed : remarkDone)(
        check.getLoc(), "bounds",
        "the bounds check of " + check.getSubject() + " " + texts[outcome]);
  };
  auto decide = [&](InBoundsOp check) {
    Value passes = bounds.prove(check);
    if (isTrue(passes)) {
      record(check, Proved);
      verdicts.needless.push_back(check);
    } else if (auto extremes = bounds.findExtremes(check, listsAreWhole)) {
      record(check, Exact);
      verdicts.exact.push_back(check);
      verdicts.results.append(
          {extremes->passes, extremes->index, extremes->size});
    } else if (!isFalse(passes)) {
      record(check, Guarded);
      verdicts.guarded.push_back(check);
      guard = bounds.getEmitter().both(guard, passes);
    } else {
      record(check, Stays);
      verdicts.staying.push_back(check);
    }
  };
  auto implied = findImplied(kernel);
  SmallVector<InBoundsOp> rest;
  kernel.walk([&](InBoundsOp check) {
    implied.contains(check) ? rest.push_back(check) : decide(check);
  });
  for (InBoundsOp check : rest) {
    auto [low, high] = implied.at(check);
    Outcome outcome = std::max(outcomes.at(low), outcomes.at(high));
    if (outcome == Stays) {
      decide(check);
      continue;
    }
    record(check, outcome);
    (outcome == Guarded ? verdicts.guarded : verdicts.needless)
        .push_back(check);
  }
  verdicts.results.push_back(guard);
  return verdicts;
}

void HoistChecks::remove(InBoundsOp check) {
  // Some steps fit only a kernel that has no checks.
  if (keepChecks &&
      !getMark<ScheduleAttr>(check->getParentOfType<KernelOp>())) {
    Emitter emit(check);
    Value index = check.getIndex(), size = check.getSize();
    RequireOp::create(
        emit, emit.both(emit.ge(index, 0), emit.lt(index, size)),
        blameCompiler(StringRef(describeFailure(check)).rsplit(" [").first,
                      "in-bounds"),
        ValueRange{index, size});
  }
  check.erase();
}

/// If a later part failed, the fused launch would take the earlier ones with
/// it. So it runs only if the host knows that none will.
void HoistChecks::guardFusion(const Fusion &fusion, LaunchOp launch,
                              const Verdicts &verdicts, LaunchBounds &bounds) {
  scf::IfOp branch = fusion.guard;
  Emitter emit(branch);
  // Planning has put the launch's size inside the branch.
  for (Operation &op : llvm::make_early_inc_range(*branch.thenBlock()))
    if (isPure(&op) && !op.hasTrait<OpTrait::IsTerminator>())
      op.moveBefore(branch);
  SmallVector<Value> passes;
  for (size_t i = 0; i < verdicts.results.size(); i += 3)
    passes.push_back(verdicts.results[i]);
  Value safe = branch.getCondition();
  for (Value condition : bounds.instantiate(passes, launch, emit))
    safe = emit.both(safe, condition);
  branch.getConditionMutable().assign(safe);
}

/// Makes the exact checks, and returns whether the guarded ones pass.
static Value checkAtLaunch(LaunchOp launch, Verdicts &verdicts,
                           LaunchBounds &bounds) {
  Emitter emit(launch);
  Operation *last = emit.boolean(true).getDefiningOp();
  SmallVector<Value> values =
      bounds.instantiate(verdicts.results, launch, emit);
  // Each follows its own values, so that few are live at once.
  SmallVector<Operation *> places;
  for (Value value : ArrayRef(values).drop_back()) {
    Operation *op = value.getDefiningOp();
    if (op && op->getBlock() == last->getBlock() && last->isBeforeInBlock(op))
      last = op;
    places.push_back(last);
  }
  for (Operation *&place : places)
    place = place->getNextNode();
  for (auto [i, check] : llvm::enumerate(verdicts.exact)) {
    emit.setInsertionPoint(places[3 * i + 2]);
    RequireOp::create(emit, CallSiteLoc::get(check.getLoc(), launch.getLoc()),
                      values[3 * i], describeFailure(check),
                      ArrayRef(values).slice(3 * i + 1, 2));
  }
  return values.back();
}

void HoistChecks::hoist(KernelOp kernel, ArrayRef<LaunchOp> launches,
                        SymbolTable &symbols) {
  const auto fusion = fusions.find(kernel);
  bool isFused = fusion != fusions.end();
  if (isFused && llvm::any_of(fusion->second.later, [&](StringAttr part) {
        return failing.contains(part);
      })) {
    remarkMissed(launches[0]->getLoc(), "fusion",
                 "the launches of " + getSourceName(kernel) +
                     " run apart after all: a later one has a check that "
                     "could fail, and the earlier ones must still run");
    keepElse(fusion->second.guard);
    dropped.push_back(kernel);
    return;
  }

  defineConversions(kernel);
  // The sanitizer should meet the launch as it was written.
  if (!keepChecks || getMark<ScheduleAttr>(kernel))
    trimLaunches(kernel, launches);
  LaunchBounds bounds(kernel);
  Verdicts verdicts = judge(kernel, launches, bounds);
  if (isFused && hasRole(kernel, Role::Reshaped) && !verdicts.staying.empty()) {
    remarkMissed(
        launches[0]->getLoc(), "reshaping",
        "kernel '" + getSourceName(kernel) +
            "' stays flat after all: the host cannot bound its indices");
    keepElse(fusion->second.guard);
    dropped.push_back(kernel);
    return;
  }
  if (!verdicts.staying.empty() || contains<RequireOp>(kernel))
    failing.insert(kernel.getNameAttr());
  SmallVector<unsigned> open = findOpenStrides(kernel);
  // A stride that is plainly not 1 must not cost the faster version.
  llvm::erase_if(open, [&](unsigned index) {
    return llvm::all_of(launches, [&](LaunchOp launch) {
      auto type =
          cast<MemRefType>(stripCasts(launch.getArgs()[index]).getType());
      int64_t stride = type.getStridesAndOffset().first.back();
      return ShapedType::isStatic(stride) && stride != 1;
    });
  });
  SmallVector<Value> conditions;
  for (LaunchOp launch : launches) {
    Emitter emit(launch);
    Value condition = emit.boolean(true);
    if (isFused) {
      guardFusion(fusion->second, launch, verdicts, bounds);
    } else {
      condition = checkAtLaunch(launch, verdicts, bounds);
    }
    for (unsigned index : open) {
      Value buffer = launch.getArgs()[index];
      int64_t last = cast<MemRefType>(buffer.getType()).getRank() - 1;
      condition = emit.both(condition, emit.eq(emit.stride(buffer, last), 1));
    }
    conditions.push_back(condition);
  }
  if (isFused)
    verdicts.needless.append(std::exchange(verdicts.guarded, {}));
  for (InBoundsOp check :
       llvm::concat<InBoundsOp>(verdicts.needless, verdicts.exact))
    remove(check);
  for (InBoundsOp check : verdicts.staying)
    if (checkBeforeLoop(check))
      remove(check);
    else if (check->getParentOfType<LoopLikeOpInterface>())
      remarkMissed(check.getLoc(), "bounds",
                   "the check of " + check.getSubject() +
                       " runs in each iteration of a loop; it would go if the "
                       "index were clamped, or under an 'if' that bounds it");
  preventWrapping(kernel);

  advanceTo(kernel, Stage::Hoisted);
  if ((!verdicts.guarded.empty() || !open.empty()) &&
      !llvm::all_of(conditions, isFalse)) {
    IRMapping mapping;
    KernelOp fast = addVersion(kernel, "_fast", symbols, mapping);
    for (InBoundsOp check : verdicts.guarded)
      remove(cast<InBoundsOp>(mapping.lookup(check.getOperation())));
    Progress progress = Progress::get(fast);
    progress.unitStrides.assign(open.begin(), open.end());
    progress.set(fast);
    simplify(fast);
    if (!verdicts.guarded.empty()) {
      addRole(kernel, Role::Fallback);
      removeMark<ScheduleAttr>(kernel);
    }
    for (auto [launch, condition] : llvm::zip(launches, conditions))
      choose(launch, condition, fast);
    if (kernel.isPrivate() && !launches.empty() &&
        llvm::all_of(conditions, isTrue))
      return dropped.push_back(kernel);
  }
  simplify(kernel);
}
