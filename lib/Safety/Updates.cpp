//===- Updates.cpp - Updates of keyed reductions --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Updates.h"
#include "Safety/Simplify.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Analysis/Loops.h"
#include "Dialect/Marks.h"
#include "Safety/AllowList.h"
#include "Safety/Arithmetic.h"
#include "Safety/Inliner.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OperationSupport.h"

using namespace mlir;
using namespace mlir::offload;

/// A thread keeps no more accumulators than this in its registers.
constexpr int64_t fewKeys = 32;

static LogicalResult checkSignature(KernelOp kernel, const Reduction &reduction,
                                    func::FuncOp function) {
  CombineAttr combine = reduction.getFunctionAttr();
  auto refuse = [&] {
    return emitError(reduction.getRegions()[0].getLoc())
           << "the combiner " << combine.getFunction();
  };
  if (!function || function.isExternal())
    return refuse() << " must be a func.func with a body";
  SmallVector<Type> results = reduction.getElementTypes(), inputs = results;
  llvm::append_range(inputs, results);
  Type expected = FunctionType::get(kernel.getContext(), inputs, results);
  if (function.getFunctionType() != expected)
    return refuse() << " has the type " << function.getFunctionType()
                    << ", but the regions of kernel '" << getSourceName(kernel)
                    << "' that name it need " << expected;
  for (Value region : reduction.getRegions()) {
    auto type = cast<RegionType>(region.getType());
    if (type.getBuffer().getShape() !=
            reduction.getType().getBuffer().getShape() ||
        cast<CombineAttr>(type.getStrategy()).getCommutative() !=
            combine.getCommutative())
      return refuse() << " has regions that differ in their shapes, or in "
                         "being 'commutative'";
  }
  return success();
}

LogicalResult offload::preparePure(func::FuncOp function, StringRef role,
                                   Inliner &inliner, SymbolTable &symbols) {
  if (failed(inliner.run(function)))
    return failure();
  defineArithmetic(function);
  WalkResult result = function.getBody().walk([&](Operation *op) -> WalkResult {
    if (isa<func::ReturnOp>(op))
      return success();
    if (!isMemoryEffectFree(op) ||
        isa<gpu::GPUDialect, memref::MemRefDialect, OffloadDialect>(
            op->getDialect()))
      return emitError(op->getLoc())
             << "the " << role << " @" << function.getName() << " cannot use '"
             << op->getName()
             << "': it runs in any grouping and on any thread, so it may "
                "only compute with its arguments [no-escape]";
    return checkAllowed(op, symbols);
  });
  return failure(result.wasInterrupted());
}

LogicalResult offload::prepareCombiners(KernelOp kernel, Inliner &inliner,
                                        SymbolTable &symbols) {
  for (const Reduction &reduction : Reduction::findAll(kernel)) {
    CombineAttr combine = reduction.getFunctionAttr();
    if (!combine)
      continue;
    auto function =
        symbols.lookup<func::FuncOp>(combine.getFunction().getAttr());
    if (failed(checkSignature(kernel, reduction, function)) ||
        failed(preparePure(function, "combiner", inliner, symbols)))
      return failure();
  }
  return success();
}

namespace {

/// Ops that combine some values into one key.
struct Update {
  /// Its last store, or its atomic op.
  Access place;
  /// One for each region; null for the identity.
  Values terms;
  /// The accesses that it replaces.
  SmallVector<Operation *> writes = {}, loads = {};
};

/// Finds what a kernel does with the accumulators of one reduction.
class UpdateFinder {
public:
  explicit UpdateFinder(const Reduction &reduction);

  /// An access that is no part of an update; null if there is none.
  Operation *findObstacle();
  /// Whether accumulators would be too many for registers, or chosen by data.
  bool hasKeys() const;

  std::vector<Update> updates;

private:
  bool matchTerms(Update &update);
  bool unify(Value pattern, Value value);
  bool isOnlyVisit() const;

  const Reduction &reduction;
  /// Each access, and the position of its region.
  llvm::MapVector<Operation *, unsigned> accesses;
  Operation *obstacle = nullptr;
  /// The combiner's ops, and their counterparts in the kernel.
  Block combiner;
  Values combined;
  DenseMap<Value, Value> bound;
  unsigned steps = 0;
};

} // namespace

UpdateFinder::UpdateFinder(const Reduction &reduction) : reduction(reduction) {
  Value first = reduction.getRegions()[0];
  DenseMap<Operation *, unsigned> found;
  for (auto [index, region] : llvm::enumerate(reduction.getRegions()))
    for (auto view :
         llvm::make_filter_range(region.getUsers(), llvm::IsaPred<ViewOp>))
      for (const ViewOp::Binding &binding : cast<ViewOp>(view).getBindings())
        if (binding.region == region)
          forEachUseOfViews(binding.view, [&, index = index](OpOperand &use) {
            std::optional<Access> access = getAccess(use.getOwner());
            if (access && getWholeBuffer(access->memref) != binding.view)
              obstacle = access->op;
            if (access)
              found[access->op] = index;
          });
  first.getParentRegion()->walk([&](Operation *op) {
    if (found.contains(op))
      accesses[op] = found[op];
  });

  Emitter emit(first.getLoc(), first.getContext());
  emit.setInsertionPointToEnd(&combiner);
  for (int side = 0; side < 2; ++side)
    for (Type type : reduction.getElementTypes())
      combiner.addArgument(type, emit.getLoc());
  size_t count = reduction.getRegions().size();
  CombineAttr attribute = reduction.getFunctionAttr();
  if (!attribute) {
    combined = reduction.emitCombine(emit, combiner.getArgument(0),
                                     combiner.getArgument(count));
    return;
  }
  // A plain copy, as the inliner makes.
  Block &body =
      SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
          first.getParentRegion()->getParentOp(), attribute.getFunction())
          .front();
  IRMapping mapping;
  mapping.map(body.getArguments(), combiner.getArguments());
  for (Operation &op : body.without_terminator())
    emit.clone(op, mapping);
  for (Value result : body.getTerminator()->getOperands())
    combined.push_back(mapping.lookup(result));
}

/// Whether the kernel computes `value` as the combiner computes `pattern`.
bool UpdateFinder::unify(Value pattern, Value value) {
  if (Value known = bound.lookup(pattern))
    return known == value;
  Operation *model = pattern.getDefiningOp(), *op = value.getDefiningOp();
  if (Attribute constant; matchPattern(pattern, m_Constant(&constant))) {
    Attribute other;
    return matchPattern(value, m_Constant(&other)) && other == constant;
  }
  if (!model) {
    bound[pattern] = value;
    return true;
  }
  if (!op || ++steps > 100'000 ||
      cast<OpResult>(pattern).getResultNumber() !=
          cast<OpResult>(value).getResultNumber())
    return false;
  DenseMap<Value, Value> before = bound;
  // Flags do not matter here, and neither does the order of such operands.
  if (getKind(model) && getKind(model) == getKind(op)) {
    for (unsigned left : {0, 1}) {
      if (unify(model->getOperand(0), op->getOperand(left)) &&
          unify(model->getOperand(1), op->getOperand(1 - left))) {
        bound[pattern] = value;
        return true;
      }
      bound = before;
    }
    return false;
  }
  return OperationEquivalence::isEquivalentTo(
      model, op, [&](Value a, Value b) { return success(unify(a, b)); },
      [&](Value a, Value b) { bound[a] = b; },
      OperationEquivalence::IgnoreLocations);
}

bool UpdateFinder::matchTerms(Update &update) {
  size_t count = update.writes.size();
  for (size_t side : {size_t(0), count}) {
    if (side && !reduction.commutes())
      break;
    bound.clear();
    for (auto [index, load] : llvm::enumerate(update.loads))
      bound[combiner.getArgument(side + index)] =
          load ? load->getResult(0) : Value();
    if (!llvm::all_of_zip(combined, update.writes,
                          [&](Value pattern, Operation *store) {
                            return unify(pattern, store->getOperand(0));
                          }))
      continue;
    // A region that is not loaded must play no part.
    if (!llvm::all_of(llvm::seq(count), [&](size_t index) {
          return update.loads[index] ||
                 !bound.lookup(combiner.getArgument(side + index));
        }))
      continue;
    update.terms.clear();
    for (size_t index = 0; index < count; ++index)
      update.terms.push_back(
          bound.lookup(combiner.getArgument(count - side + index)));
    // A loop of the combiner's may have matched one whose counter is the term.
    return llvm::all_of(update.terms, [&](Value term) {
      return !term || term.getParentRegion()->isAncestor(
                          update.writes[0]->getParentRegion());
    });
  }
  return false;
}

/// The same element of each region's view is taken for one key.
static bool isSameKey(const Access &a, const Access &b) {
  auto isSame = [](Value x, Value y) {
    return x == y || (getConstantIntValue(x) &&
                      getConstantIntValue(x) == getConstantIntValue(y));
  };
  return (a.memref == b.memref ||
          (isa<BlockArgument>(a.memref) && isa<BlockArgument>(b.memref))) &&
         llvm::equal(a.indices, b.indices, isSame);
}

/// Whether what the loads give reaches nothing but the stores.
static bool staysInside(const Update &update) {
  SetVector<Operation *> reached;
  for (Operation *load : update.loads)
    if (load)
      reached.insert(load);
  Block *block = update.place.op->getBlock();
  for (size_t i = 0; i < reached.size(); ++i) {
    for (OpOperand &use : reached[i]->getUses()) {
      Operation *user = block->findAncestorOpInBlock(*use.getOwner());
      if (llvm::is_contained(update.writes, user) &&
          use.getOperandNumber() == 0)
        continue;
      if (!user || !isMemoryEffectFree(user) ||
          user->hasTrait<OpTrait::IsTerminator>())
        return false;
      reached.insert(user);
    }
  }
  return llvm::none_of(update.terms, [&](Value term) {
    return term && reached.contains(term.getDefiningOp());
  });
}

bool UpdateFinder::isOnlyVisit() const {
  return llvm::all_of(accesses.keys(),
                      [&](Operation *op) {
                        return op->getBlock() ==
                                   accesses.front().first->getBlock() &&
                               !op->getParentOfType<LoopLikeOpInterface>();
                      }) &&
         llvm::count_if(accesses.keys(), [](Operation *op) {
           return getAccess(op)->writes;
         }) == int64_t(reduction.getRegions().size());
}

Operation *UpdateFinder::findObstacle() {
  size_t count = reduction.getRegions().size();
  Update update;
  Operation *first = nullptr;
  for (auto [op, index] : accesses) {
    Access access = *getAccess(op);
    auto atomic = dyn_cast<memref::AtomicRMWOp>(op);
    if (atomic && !first && atomic.use_empty() &&
        atomic.getKind() == reduction.getKind()) {
      updates.push_back({access, {atomic.getValue()}, {op}});
      continue;
    }
    if (!first) {
      first = op;
      update = {access,
                {},
                SmallVector<Operation *>(count),
                SmallVector<Operation *>(count)};
    }
    Operation *&slot = (access.writes ? update.writes : update.loads)[index];
    if (!isa<memref::LoadOp, memref::StoreOp>(op) || slot ||
        update.writes[index] || op->getBlock() != first->getBlock() ||
        !isSameKey(access, update.place))
      return first;
    slot = op;
    update.place = access;
    if (llvm::is_contained(update.writes, nullptr))
      continue;
    if (!matchTerms(update) || !staysInside(update)) {
      // The accumulator then holds the identity until its one store.
      if (!isOnlyVisit())
        return op;
      update.terms = llvm::map_to_vector(
          update.writes, [](Operation *store) { return store->getOperand(0); });
    }
    updates.push_back(update);
    first = nullptr;
  }
  return first ? first : obstacle;
}

bool UpdateFinder::hasKeys() const {
  return reduction.getType().getBuffer().getNumElements() > fewKeys ||
         llvm::any_of(updates, [](const Update &update) {
           return llvm::any_of(update.place.indices, [](Value index) {
             return !getConstantIntValue(index) && !getCountedLoop(index);
           });
         });
}

LogicalResult offload::checkUpdates(KernelOp kernel) {
  for (const Reduction &reduction : Reduction::findAll(kernel)) {
    if (!isLarge(reduction.getType()))
      continue;
    std::string name = describeBuffer(reduction.getRegions()[0]);
    UpdateFinder finder(reduction);
    if (Operation *op = finder.findObstacle()) {
      InFlightDiagnostic error = emitError(op->getLoc())
                                 << name << " may have more than " << maxOwnKeys
                                 << " elements, so a thread can only combine "
                                    "values into it [no-escape]";
      error.attachNote(op->getLoc())
          << "load one element"
          << (reduction.getRegions().size() > 1 ? " of each region" : "")
          << ", apply the region's combiner, store the result there, and use "
             "the old value for nothing else";
      return error;
    }
    if (seesBlock(kernel) && !reduction.isAtomic() && !finder.updates.empty())
      return emitError(finder.updates[0].place.op->getLoc())
             << name << " may have more than " << maxOwnKeys
             << " elements, and the kernel can see its block, so its combiner "
                "must be 'commutative' "
                "and have one result of at most 64 bits";
  }
  return success();
}

static void lower(const Reduction &reduction, const Update &update,
                  KernelOp kernel) {
  Emitter emit(update.place.op);
  Values identity = reduction.emitIdentity(emit), terms;
  for (auto [term, neutral] : llvm::zip(update.terms, identity))
    terms.push_back(term ? term : neutral);
  Values key =
      emitWholeIndices(emit, update.place.memref, update.place.indices);
  bool isExact = reduction.getKind() && !rounds(*reduction.getKind());
  if (reduction.isAtomic() && (isExact || seesBlock(kernel)))
    reduction.emitAtomic(
        emit, terms[0], BufferOp::create(emit, reduction.getRegions()[0]), key);
  else
    AccumulateOp::create(emit, terms, reduction.getRegions(), key, nullptr);
  for (Operation *write : update.writes)
    write->erase();
}

/// The host cannot know a key, so each region of a reduction needs them all.
static void requireOneShape(const Reduction &reduction, KernelOp kernel) {
  Emitter emit(reduction.getRegions()[0].getLoc(), &kernel.front().front());
  auto getSizes = [&](Value region) {
    return emit.dims(BufferOp::create(emit, region));
  };
  for (Value region : reduction.getRegions().drop_front())
    for (auto [size, first] :
         llvm::zip(getSizes(region), getSizes(reduction.getRegions()[0])))
      RequireOp::create(emit, emit.eq(size, first),
                        describeBuffer(region) + " has the size {}, but " +
                            describeBuffer(reduction.getRegions()[0]) +
                            ", which has the same combiner, has {} [in-bounds]",
                        ValueRange{size, first});
}

DenseSet<Value> offload::lowerUpdates(KernelOp kernel) {
  DenseSet<Value> lowered;
  for (const Reduction &reduction : Reduction::findAll(kernel)) {
    UpdateFinder finder(reduction);
    bool isExact = reduction.getKind() && !rounds(*reduction.getKind()) &&
                   reduction.isAtomic();
    // Tables would decide its blocks.
    bool hasLayout = seesBlock(kernel) || getMark<ScheduleAttr>(kernel);
    if (finder.findObstacle() ||
        (!isLarge(reduction.getType()) &&
         (!finder.hasKeys() || (hasLayout && !isExact))))
      continue;
    requireOneShape(reduction, kernel);
    for (const Update &update : finder.updates)
      lower(reduction, update, kernel);
    for (const Update &update : finder.updates) {
      for (auto [index, load] : llvm::enumerate(update.loads)) {
        if (!load)
          continue;
        Emitter emit(load);
        IRRewriter(load).replaceOp(load, reduction.emitIdentity(emit)[index]);
      }
    }
    lowered.insert_range(reduction.getRegions());
  }
  return lowered;
}

void offload::addAtomicVersions(ModuleOp module) {
  SymbolTable symbols(module);
  for (auto &[kernel, launches] : collectKernels(module)) {
    SmallVector<AccumulateOp> updates;
    SetVector<unsigned> regions;
    kernel.walk([&](AccumulateOp op) {
      Reduction reduction = Reduction::of(op.getTargets()[0]);
      if (!reduction.isAtomic() || !isLarge(reduction.getType()))
        return;
      updates.push_back(op);
      regions.insert(cast<BlockArgument>(op.getTargets()[0]).getArgNumber());
    });
    SmallVector<Value> conditions;
    for (LaunchOp launch : updates.empty() ? ArrayRef<LaunchOp>() : launches) {
      Emitter emit(launch);
      Value &areMany = conditions.emplace_back(emit.boolean(true));
      for (unsigned region : regions)
        areMany = emit.both(
            areMany,
            emit.gt(countKeys(emit, launch.getArgs()[region]), maxOwnKeys));
    }
    if (llvm::all_of(conditions, isFalse))
      continue;
    IRMapping mapping;
    if (!llvm::all_of(conditions, isTrue)) {
      KernelOp version = addVersion(kernel, "_atomic", symbols, mapping);
      for (auto [launch, condition] : llvm::zip(launches, conditions))
        choose(launch, condition, version);
    }
    for (Operation *original : updates) {
      auto op = cast<AccumulateOp>(mapping.lookupOrDefault(original));
      Emitter emit(op);
      Value region = op.getTargets()[0];
      Reduction::of(region).emitAtomic(emit, op.getValues()[0],
                                       BufferOp::create(emit, region),
                                       op.getIndices());
      op.erase();
    }
  }
}
