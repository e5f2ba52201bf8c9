//===- Chain.cpp - Launches as sweeps over shared arrays ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/Chain.h"

#include "Analysis/Accesses.h"
#include "Analysis/Kernels.h"
#include "Analysis/Linear.h"
#include "Host/Stencils/Guess.h"
#include "Host/Stencils/Views.h"

#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace mlir::offload;

/// The furthest that a neighbour may be.
constexpr int64_t maxOffset = 4;
/// Positions have 32 bits.
constexpr int64_t maxPosition = int64_t(1) << 30;
/// The test that boxes fill their hull grows with the cube of their number.
constexpr size_t maxBoxes = 8;

ArrayRef<Heading> Chain::getHeadings() const {
  static constexpr Heading plane[] = {Walk, Column},
                           cube[] = {Walk, Row, Column};
  return rank == 3 ? ArrayRef(cube) : ArrayRef(plane).take_back(rank);
}

bool Chain::isStencil() const {
  return llvm::any_of(sweeps, [&](const Sweep &sweep) {
    return llvm::any_of(sweep.reaches.values(), [&](const Reach &reach) {
      return fields[reach.field].kind != Field::Input && !reach.isOwn();
    });
  });
}

namespace {

/// In which threads a kernel stores to a field.
enum class Writers : uint8_t { None, All, SameEachRound, Unknown };

class Finder {
public:
  Finder(Trace &trace, std::string &why)
      : trace(trace), emit(trace.getEmitter()), why(why) {}

  LogicalResult run(Chain::FindBody findBody);

  Chain chain;

private:
  LogicalResult refuse(const Sweep &sweep, const Twine &problem) {
    why =
        ("kernel '" + getSourceName(sweep.body->get()) + "' " + problem).str();
    return failure();
  }
  std::optional<ArrayView> findView(Value memref);
  std::optional<ArrayView> findView(Sweep &sweep, Operation *access);
  void trimArrays();
  Field *findField(Value array);
  bool isSteady(Sweep &sweep, Value value);

  LogicalResult addOutputs(Sweep &sweep);
  LogicalResult place(Sweep &sweep, memref::StoreOp store);
  LogicalResult findOffsets(Sweep &sweep, Heading heading, Value size,
                            Reach::Offsets &offsets);
  LogicalResult addReach(Sweep &sweep, Operation *op, const ArrayView &view);
  LogicalResult addReaches(Sweep &sweep);
  Writers findWriters(Sweep &sweep, Block *block, unsigned field);
  void classify(unsigned field);
  void requireLayout();

  Trace &trace;
  Emitter &emit;
  std::string &why;
  Guess guess;
  ArrayView::Planes planes;
  DenseMap<Value, std::optional<ArrayView>> views;
  /// For each field that is written, the regions that are part of it.
  std::vector<SmallVector<Box>> boxes;
  /// The other buffers that are read.
  SetVector<Value> others;
};

} // namespace

static bool mayBeDense(Value array) {
  int64_t stride =
      cast<MemRefType>(array.getType()).getStridesAndOffset().first.back();
  return stride == 1 || ShapedType::isDynamic(stride);
}

std::optional<ArrayView> Finder::findView(Value memref) {
  if (auto known = views.find(memref); known != views.end())
    return known->second;
  std::optional<ArrayView> view =
      ArrayView::of(emit, memref, chain.rank, planes);
  Type element = getElementTypeOrSelf(memref);
  if (!trace.isSteady(memref) || !element.isSignlessIntOrFloat() ||
      (view && !mayBeDense(view->array)) ||
      !llvm::is_contained({8u, 16u, 32u, 64u}, element.getIntOrFloatBitWidth()))
    view.reset();
  return views[memref] = view;
}

std::optional<ArrayView> Finder::findView(Sweep &sweep, Operation *access) {
  BlockArgument parameter =
      StencilBody::findParameter(getAccess(access)->memref);
  if (!parameter)
    return std::nullopt;
  return findView(sweep.launch.getArgs()[parameter.getArgNumber()]);
}

/// The rest of an array may be another thread's, so a chain must not fetch it.
void Finder::trimArrays() {
  llvm::MapVector<Value, SetVector<Value>> parts;
  for (LaunchOp launch : trace.launches)
    for (Value arg : launch.getArgs())
      if (auto view =
              isa<MemRefType>(arg.getType()) ? findView(arg) : std::nullopt)
        parts[view->array].insert(arg);
  for (auto &[array, args] : parts)
    if (!llvm::is_contained(llvm::map_range(args, stripCasts), array))
      trimArray(emit, llvm::map_to_vector(
                          args, [&](Value arg) { return &*views[arg]; }));
}

Field *Finder::findField(Value array) {
  auto found = llvm::find_if(
      chain.fields, [&](const Field &field) { return field.buffer == array; });
  return found == chain.fields.end() ? nullptr : &*found;
}

/// Whether a thread computes the same value in every round.
bool Finder::isSteady(Sweep &sweep, Value value) {
  StencilBody::Sources sources = sweep.body->findSources(value);
  return !sources.readsMemory &&
         llvm::all_of(sources.parameters.set_bits(), [&](unsigned index) {
           return trace.isSteady(sweep.launch.getArgs()[index]);
         });
}

LogicalResult Finder::addOutputs(Sweep &sweep) {
  KernelOp kernel = sweep.body->get();
  SmallVector<Value> written, read;
  for (auto [index, type, arg] :
       llvm::enumerate(kernel.getArgumentTypes(), sweep.launch.getArgs())) {
    if (isa<MemRefType>(type))
      read.push_back(arg);
    if (!isa<RegionType>(type))
      continue;
    written.push_back(arg);
    std::string name = kernel.getParameterName(index);
    std::optional<ArrayView> view = findView(arg);
    if (!view)
      return refuse(sweep, "writes '" + name +
                               "', which is not the same part of an array of "
                               "numbers in each round");
    Field *field = findField(view->array);
    if (!field) {
      field =
          &chain.fields.emplace_back(Field{view->array, name, Field::Carried});
      field->isOverwritten = llvm::is_contained(
          getMark<PlanAttr>(sweep.launch).getOverwrites().asArrayRef(),
          int32_t(index));
      boxes.emplace_back();
    }
    SmallVector<Box> &own = boxes[field - chain.fields.data()];
    if (!llvm::is_contained(own, Box(*view)))
      own.push_back(*view);
    if (own.size() > maxBoxes)
      return refuse(sweep, "is one of too many that write '" + name + "'");
  }
  // The launch itself would have refused arguments that overlap.
  trace.require(DisjointOp::create(emit, emit.getI1Type(), written, read));
  return success();
}

/// Whether the index is the id along `axis`, if there is one, plus what all the
/// threads share.
static bool risesWith(StencilBody &body, Value index, int axis) {
  Linear sum = Linear::of(index);
  int64_t slope = 0;
  for (auto [atom, factor] : sum.terms) {
    auto id = atom.getDefiningOp<gpu::GlobalIdOp>();
    if (id && int(id.getDimension()) == axis)
      slope += factor;
    else if (body.findSources(atom).axes)
      return false;
  }
  return slope == (axis >= 0);
}

/// Takes the positions of the sweep's threads from one of its stores.
LogicalResult Finder::place(Sweep &sweep, memref::StoreOp store) {
  ArrayView view = *findView(sweep, store);
  ValueRange threads = sweep.launch.getThreads();
  unsigned used = 0;
  for (auto [heading, dim, shift] :
       llvm::zip(chain.getHeadings(), view.dims, view.origin)) {
    sweep.origin[heading] = shift;
    sweep.counts[heading] = emit.index(1);
    if (dim < 0)
      continue;
    Value index = store.getIndices()[dim];
    unsigned axes = sweep.body->findSources(index).axes;
    int axis = axes ? int(llvm::Log2_32(axes)) : -1;
    if (!isSteady(sweep, index) || (axes & used) ||
        !risesWith(*sweep.body, index, axis))
      return failure();
    used |= axes;
    sweep.axes[heading] = axis;
    Value first = sweep.origin[heading] = emit.add(
        sweep.body->emitOnHost(emit, sweep.launch, index, emit.index(0)),
        shift);
    trace.require(
        emit.both(emit.gt(first, -maxPosition), emit.lt(first, maxPosition)));
    if (axes)
      sweep.counts[heading] = threads[axis];
  }
  sweep.isEdge = unsigned(llvm::popcount(used)) < chain.rank;
  for (auto [axis, count] : llvm::enumerate(threads)) {
    if (!trace.isSteady(count))
      return failure();
    trace.require(emit.both(
        emit.gt(count, 0), emit.le(count, used >> axis & 1 ? maxPosition : 1)));
  }
  return success();
}

/// Guesses the offsets from threads in the middle and near the edges, and has
/// the host test them: once if the index is a sum, and else for each id.
LogicalResult Finder::findOffsets(Sweep &sweep, Heading heading, Value size,
                                  Reach::Offsets &offsets) {
  StencilBody &body = *sweep.body;
  int axis = sweep.axes[heading];
  bool isSum = !offsets.index || risesWith(body, offsets.index, axis);
  if (offsets.index &&
      (!isSteady(sweep, offsets.index) ||
       (!isSum && (axis < 0 || chain.rank == 1 ||
                   (body.findSources(offsets.index).axes & ~(1U << axis))))))
    return failure();
  auto emitDistance = [&](Value id) {
    Value index = offsets.index
                      ? body.emitOnHost(emit, sweep.launch, offsets.index, id)
                      : emit.index(0);
    return emit.sub(emit.add(index, offsets.shift),
                    emit.add(sweep.origin[heading], id));
  };

  int64_t count = guess.of(sweep.counts[heading]), period = guess.of(size);
  SetVector<int64_t> ids, choices;
  ids.insert(isSum ? 0 : count / 2);
  for (int64_t k = 0; !isSum && k < std::min(maxOffset, count); ++k)
    ids.insert_range(ArrayRef{k, count - 1 - k});
  bool wraps = false;
  for (int64_t id : ids) {
    int64_t distance = guess.of(emitDistance(emit.index(id)));
    auto isNear = [](int64_t offset) {
      return offset >= -maxOffset && offset <= maxOffset;
    };
    if (!isNear(distance)) {
      wraps = true;
      distance += distance < 0 ? period : -period;
    }
    if (!isNear(distance))
      return failure();
    choices.insert(distance);
  }
  offsets.choices.assign(choices.begin(), choices.end());
  chain.wraps[heading] |= wraps;

  auto emitMatches = [&](Value id) {
    Value distance = emitDistance(id), matches = emit.boolean(false);
    for (int64_t offset : choices) {
      matches = emit.either(matches, emit.eq(distance, offset));
      if (wraps)
        matches =
            emit.either(matches, emit.eq(offset < 0 ? emit.sub(distance, size)
                                                    : emit.add(distance, size),
                                         offset));
    }
    return matches;
  };
  if (isSum) {
    trace.require(emitMatches(emit.index(0)));
    return success();
  }
  auto loop = scf::ForOp::create(emit, emit.index(0),
                                 emit.min(sweep.counts[heading], maxPosition),
                                 emit.index(1), ValueRange(emit.boolean(true)));
  trace.require(loop.getResult(0));
  OpBuilder::InsertionGuard guard(emit);
  emit.setInsertionPointToEnd(loop.getBody());
  scf::YieldOp::create(emit, emit.both(loop.getRegionIterArg(0),
                                       emitMatches(loop.getInductionVar())));
  return success();
}

LogicalResult Finder::addReach(Sweep &sweep, Operation *op,
                               const ArrayView &view) {
  Access access = *getAccess(op);
  Reach reach;
  for (auto [outer, heading, dim, shift] :
       llvm::enumerate(chain.getHeadings(), view.dims, view.origin)) {
    Reach::Offsets &offsets = reach.along[heading];
    offsets.index = dim < 0 ? nullptr : access.indices[dim];
    offsets.shift = shift;
    if (failed(findOffsets(sweep, heading, emit.dim(view.array, int64_t(outer)),
                           offsets)))
      return failure();
  }
  if (access.writes && !reach.isOwn())
    return failure();
  Field *field = findField(view.array);
  if (!field)
    field = &chain.fields.emplace_back(
        Field{view.array,
              sweep.body->get().getParameterName(
                  StencilBody::findParameter(access.memref).getArgNumber())});
  reach.field = field - chain.fields.data();
  if (access.writes)
    sweep.outputs.insert(reach.field);
  sweep.reaches.insert({op, reach});
  return success();
}

/// Whether the access leaves a sweep that is one element thick.
static bool leavesEdge(const Sweep &sweep, const Reach &reach) {
  return llvm::any_of(llvm::seq(3), [&](int heading) {
    return sweep.axes[heading] < 0 && reach.along[heading].choices[0];
  });
}

LogicalResult Finder::addReaches(Sweep &sweep) {
  SmallVector<Operation *> accesses;
  memref::StoreOp first;
  sweep.body->get().walk([&](Operation *op) {
    if (!isa<memref::LoadOp, memref::StoreOp>(op) ||
        !StencilBody::findParameter(getAccess(op)->memref))
      return;
    accesses.push_back(op);
    first = first ? first : dyn_cast<memref::StoreOp>(op);
  });
  if (!first || failed(place(sweep, first)))
    return refuse(sweep, "does not write the elements at its ids");
  for (Operation *op : accesses) {
    unsigned index =
        StencilBody::findParameter(getAccess(op)->memref).getArgNumber();
    std::optional<ArrayView> view = findView(sweep, op);
    size_t numConditions = trace.conditions.size();
    PerHeading<bool> wraps = chain.wraps;
    if (view && succeeded(addReach(sweep, op, *view)))
      continue;
    while (trace.conditions.size() > numConditions)
      trace.conditions.pop_back();
    chain.wraps = wraps;
    Value arg = sweep.launch.getArgs()[index];
    if (llvm::any_of(chain.fields, [&](const Field &field) {
          return field.kind != Field::Input &&
                 getUnderlyingBuffer(field.buffer) == getUnderlyingBuffer(arg);
        }))
      return refuse(sweep, "accesses '" +
                               sweep.body->get().getParameterName(index) +
                               "' more than " + Twine(maxOffset) +
                               " elements from a thread's own");
    others.insert(arg);
  }
  for (const Reach &reach : sweep.reaches.values())
    if (sweep.outputs.contains(reach.field) && !reach.isOwn() &&
        !leavesEdge(sweep, reach))
      return refuse(sweep, "reads neighbours that it also writes");
  return success();
}

Writers Finder::findWriters(Sweep &sweep, Block *block, unsigned field) {
  Writers all = Writers::None;
  if (!block)
    return all;
  for (Operation &op : *block) {
    auto *reach = sweep.reaches.find(&op);
    if (isa<memref::StoreOp>(op) && reach != sweep.reaches.end() &&
        reach->second.field == field)
      return Writers::All;
    auto branch = dyn_cast<scf::IfOp>(op);
    if (!branch)
      continue;
    Writers yes = findWriters(sweep, branch.thenBlock(), field),
            no = findWriters(sweep, branch.elseBlock(), field);
    if (yes == Writers::All && no == Writers::All)
      return Writers::All;
    if (yes != Writers::None || no != Writers::None)
      all = std::max({all, yes, no,
                      isSteady(sweep, branch.getCondition())
                          ? Writers::SameEachRound
                          : Writers::Unknown});
  }
  return all;
}

void Finder::classify(unsigned index) {
  Field &field = chain.fields[index];
  bool isTransient = true;
  for (Sweep &sweep : chain.sweeps) {
    DominanceInfo dominance;
    SmallVector<Operation *> stores;
    for (auto &[op, reach] : sweep.reaches) {
      if (reach.field != index)
        continue;
      if (isa<memref::StoreOp>(op))
        stores.push_back(op);
      else
        field.isRead |= !reach.isOwn() ||
                        llvm::none_of(stores, [&, load = op](Operation *store) {
                          return dominance.properlyDominates(store, load);
                        });
    }
    isTransient &=
        stores.empty() ||
        (!field.isRead && findWriters(sweep, &sweep.body->get().front(),
                                      index) != Writers::Unknown);
  }
  if (field.kind == Field::Input)
    return;
  field.kind = isTransient ? Field::Transient : Field::Carried;
  field.isOverwritten &= isTransient && boxes[index].size() == 1;
  // The runtime takes all of a region for written, so it must be no larger.
  auto [hull, isFull] = emitHull(emit, boxes[index]);
  trace.require(isFull);
  field.origin = hull.origin;
  field.sizes = hull.sizes;
}

void Finder::requireLayout() {
  SmallVector<Value> written;
  for (const Field &field : chain.fields) {
    if (field.kind == Field::Input)
      others.insert(field.buffer);
    else
      written.push_back(field.buffer);
    trace.require(emit.eq(emit.stride(field.buffer, chain.rank - 1), 1));
    for (auto [heading, size] :
         llvm::zip(chain.getHeadings(), emit.dims(field.buffer))) {
      Value &extent = chain.extents[heading];
      trace.require(emit.lt(size, maxPosition));
      if (extent && chain.wraps[heading])
        trace.require(emit.eq(size, extent));
      if (field.kind != Field::Input)
        extent = extent ? emit.max(extent, size) : size;
    }
  }
  trace.require(DisjointOp::create(emit, emit.getI1Type(), written,
                                   others.getArrayRef()));
}

LogicalResult Finder::run(Chain::FindBody findBody) {
  for (LaunchOp launch : trace.launches) {
    StencilBody *body = findBody(launch);
    Value device = launch.getDevice();
    if (!body || launch.getResident() ||
        device != trace.launches[0].getDevice() ||
        (device && !trace.isSteady(device)))
      return failure();
    chain.sweeps.push_back({launch, body});
    for (Type type : body->get().getArgumentTypes())
      if (auto region = dyn_cast<RegionType>(type))
        chain.rank = std::max<unsigned>(chain.rank, region.getRank());
  }
  if (chain.rank < 1 || chain.rank > 3)
    return failure();
  trimArrays();
  for (Sweep &sweep : chain.sweeps)
    if (failed(addOutputs(sweep)))
      return failure();
  for (Sweep &sweep : chain.sweeps)
    if (failed(addReaches(sweep)))
      return failure();
  for (unsigned index = 0; index < chain.fields.size(); ++index)
    classify(index);
  requireLayout();
  return success();
}

std::optional<Chain> Chain::of(Trace &trace, FindBody findBody,
                               std::string &why) {
  Finder finder(trace, why);
  if (failed(finder.run(findBody)))
    return std::nullopt;
  return std::move(finder.chain);
}
