//===- ChainKernel.cpp - One kernel for a chain of stencils ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/ChainKernel.h"

#include "Dialect/Threads.h"
#include "Dialect/Values.h"
#include "Host/Stencils/Neighbors.h"
#include "Host/Stencils/Point.h"
#include "Safety/Simplify.h"

#include "Host/Stencils/Core.h"
#include <deque>

using namespace mlir;
using namespace mlir::offload;

using Version = Wavefront::Version;

/// The steps in the body of the walk's loop. With two, a plane seldom has to
/// move from register to register.
constexpr int64_t unrolledSteps = 2;

MemRefType offload::getOpenType(const Field &field) {
  SmallVector<int64_t> open(cast<MemRefType>(field.buffer.getType()).getRank(),
                            ShapedType::kDynamic),
      strides = open;
  strides.back() = 1;
  return MemRefType::get(open, field.getElementType(),
                         StridedLayoutAttr::get(field.buffer.getContext(),
                                                ShapedType::kDynamic, strides));
}

namespace {

/// A buffer of the kernel.
struct Port {
  Value memref, isAligned;
  /// The position of its first element, and its sizes, in 32 bits.
  PerHeading<Value> origin, sizes;
};

class Walker {
public:
  Walker(Trace &trace, const Chain &chain, const Wavefront &front, bool checks)
      : chain(chain), front(front), shape(front.shape), checks(checks),
        emit(chain.sweeps[0].launch->getLoc(),
             chain.sweeps[0].launch->getContext()),
        extras(trace, made), core(trace, chain) {}

  ChainKernel run();

private:
  /// A place in the thread's part of a plane.
  struct Spot {
    Value plane;
    int64_t row, column;
  };

  Value narrow(Value value) { return emit.convert(value, emit.getI32Type()); }
  Value number(int64_t value) {
    return emit.constant(emit.getI32Type(), value);
  }
  Value getExtent(Heading heading) {
    return extras.getNarrow(chain.extents[heading]);
  }
  Plane getZeros(unsigned field);
  int64_t getPrefetch(unsigned field) const {
    return chain.fields[field].kind == Field::Transient
               ? std::min<int64_t>(front.prefetch, 1)
               : front.prefetch;
  }

  void declare();
  Port openPort(Value memref, ValueRange origin);
  /// Gives whether all that the block computes is in the core.
  Value placeTile();
  const DenseMap<Operation *, bool> *getOutcomes(const Sweep &sweep) const {
    return inCore ? &core.outcomes[&sweep - chain.sweeps.data()] : nullptr;
  }
  Value locate(Spot spot, Heading heading, int64_t offset = 0);
  Value emitIsWithin(Spot spot, const PerHeading<Wavefront::Margin> &margins);
  Value emitIsWritten(unsigned field, Spot spot);
  Value emitIsIn(const Port &port, Spot spot, Heading heading) {
    return emitIsAmong(emit, locate(spot, heading), port.origin[heading],
                       port.sizes[heading]);
  }
  Values emitMasks(const Port &port, Spot spot, Value isWanted, bool isWhole);
  Value emitIsVector(const Port &port, ValueRange masks);
  Values emitIndices(const Port &port, Spot spot, int64_t count);
  Plane emitLoad(unsigned field, Value step);
  void emitStore(const Version &version, const Plane &plane, Value step);
  void emitStage(const Wavefront::Stage &stage, Value step,
                 Neighbors &neighbors);
  void emitStep(Value step, Neighbors &neighbors);
  SmallVector<Value *> getCarried();
  void emitWalk();

  const Chain &chain;
  const Wavefront &front;
  Wavefront::Shape shape;
  bool checks;
  Emitter emit;
  ChainKernel made;
  Extras extras;
  Core core;
  /// Whether the walk that is being made is that of the blocks in the core.
  bool inCore = false;
  DenseMap<unsigned, Port> sources, targets;
  Values controls;
  Neighbors::Buffers buffers;
  /// The positions that the tile stores, and the thread's first row and column.
  /// These may lie past an edge, where `locate` may wrap them.
  PerHeading<Value> first, end, own;
  /// For each version, its latest planes, the newest first; and for each field,
  /// those that are on their way from memory.
  std::vector<std::deque<Plane>> windows, ahead;
};

} // namespace

Plane Walker::getZeros(unsigned field) {
  Value zero = arith::ConstantOp::create(
      emit, emit.getZeroAttr(chain.fields[field].getElementType()));
  return Plane(shape.rows * shape.columns, zero);
}

Port Walker::openPort(Value memref, ValueRange origin) {
  Port port{memref, {}, {}, {}};
  Values back;
  for (auto [heading, start, size] :
       llvm::zip(chain.getHeadings(), origin, emit.dims(memref))) {
    port.origin[heading] = narrow(start);
    port.sizes[heading] = narrow(size);
    back.push_back(emit.sub(emit.index(0), start));
  }
  // A thread's columns are aligned in the whole field, if anywhere.
  Value whole =
      SliceOp::create(emit, memref.getType(), memref, back, emit.dims(memref),
                      llvm::to_vector(llvm::seq<int32_t>(int32_t(chain.rank))));
  port.isAligned = HasLayoutOp::create(emit, BufferLayout::Aligned, whole);
  return port;
}

void Walker::declare() {
  SmallVector<Type> types;
  for (const Version &version : front.versions) {
    if (version.isStored)
      made.stored.push_back(version.field);
    if (version.isLoaded)
      made.loaded.push_back(version.field);
  }
  for (unsigned field : made.stored)
    types.push_back(RegionType::get(getOpenType(chain.fields[field]),
                                    emit.getAttr<UnsafeAttr>()));
  for (unsigned field : made.loaded)
    types.push_back(getOpenType(chain.fields[field]));
  types.append(made.stored.size() * chain.rank + ChainKernel::NumControls,
               emit.getIndexType());
  KernelOp kernel = *(made.kernel = KernelOp::create(emit, "chain", types));
  kernel.setBlock(ArrayRef{shuffleLanes, front.subgroups});
  addRole(kernel, Role::MayAlias);
  // Left alone, ptxas spends registers on the masks of the edges.
  constexpr int64_t residentSubgroups = 16;
  setMark(kernel,
          emit.getAttr<ScheduleAttr>(emit.getDictionaryAttr(NamedAttribute(
              "gpu", emit.getArrayAttr(emit.getAttr<OccupancyAttr>(
                         residentSubgroups / front.subgroups))))));
  Progress{Stage::Hoisted, 2, /*seesBlock=*/true, /*total=*/true, {}}.set(
      kernel);
  emit.setInsertionPointToEnd(&kernel.front());
  emit.setInsertionPoint(ReturnOp::create(emit));

  Values all(kernel.getArguments());
  ArrayRef<Value> fields = all, scalars = fields.drop_front(made.stored.size() +
                                                            made.loaded.size());
  auto take = [&](unsigned field) {
    Value parameter = fields.consume_front();
    parameter.setLoc(NameLoc::get(emit.getStringAttr(chain.fields[field].name),
                                  kernel.getLoc()));
    return parameter;
  };
  for (unsigned field : made.stored) {
    targets[field] = openPort(BufferOp::create(emit, take(field)),
                              scalars.take_front(chain.rank));
    scalars = scalars.drop_front(chain.rank);
  }
  for (unsigned field : made.loaded)
    sources[field] = openPort(take(field), Values(chain.rank, emit.index(0)));
  controls =
      llvm::map_to_vector(scalars, [&](Value value) { return narrow(value); });
}

Value Walker::placeTile() {
  Value block = narrow(emit.id<gpu::BlockIdOp>(0)),
        subgroup = narrow(emit.id<gpu::ThreadIdOp>(1)),
        inPlane = emit.rem(block, controls[ChainKernel::BlocksInPlane]),
        across = emit.rem(inPlane, controls[ChainKernel::BlocksAcross]);
  int64_t abreast = chain.rank < 3 ? front.subgroups : 1;
  across = emit.mul(across, abreast);
  PerHeading<Value> tiles = {
      emit.div(block, controls[ChainKernel::BlocksInPlane]),
      emit.div(inPlane, controls[ChainKernel::BlocksAcross]), across};
  PerHeading<Value> sizes = {controls[ChainKernel::Planes],
                             number(front.getTileRows()),
                             number(front.getTileColumns())};
  // The walk also works on planes that nothing needs, as it starts and ends.
  PerHeading<Wavefront::Margin> reached = front.margins;
  for (const Version &version : front.versions)
    if (version.isNeeded)
      reached[Walk].cover(front.steps.low - version.lag,
                          front.steps.high - version.lag + unrolledSteps);
  Value isInCore = emit.eq(controls[ChainKernel::Rounds], shape.rounds);
  for (Heading heading : chain.getHeadings()) {
    first[heading] = emit.mul(tiles[heading], sizes[heading]);
    Value last =
        emit.add(first[heading],
                 emit.mul(sizes[heading], heading == Column ? abreast : 1));
    isInCore = emit.both(
        isInCore,
        emit.both(emit.ge(emit.add(first[heading], reached[heading].low),
                          extras.getNarrow(core.first[heading])),
                  emit.le(emit.add(last, reached[heading].high),
                          extras.getNarrow(core.end[heading]))));
    if (heading == Column && abreast > 1)
      first[heading] =
          emit.add(first[heading], emit.mul(subgroup, sizes[heading]));
    end[heading] =
        emit.min(emit.add(first[heading], sizes[heading]), getExtent(heading));
    if (heading == Walk)
      continue;
    own[heading] =
        emit.add(emit.add(first[heading], front.margins[heading].low),
                 heading == Row ? emit.mul(subgroup, shape.rows)
                                : emit.mul(narrow(emit.id<gpu::ThreadIdOp>(0)),
                                           shape.columns));
  }
  return isInCore;
}

Value Walker::locate(Spot spot, Heading heading, int64_t offset) {
  Value at = heading == Walk
                 ? emit.add(spot.plane, offset)
                 : emit.add(own[heading],
                            offset + (heading == Row ? spot.row : spot.column));
  if (!chain.wraps[heading] || inCore)
    return at;
  // The host has tested that no margin is longer than the field.
  Value extent = getExtent(heading);
  return emit.select(
      emit.lt(at, 0), emit.add(at, extent),
      emit.select(emit.lt(at, extent), at, emit.sub(at, extent)));
}

/// Whether the spot is in what the tile stores, or in these margins round it.
Value Walker::emitIsWithin(Spot spot,
                           const PerHeading<Wavefront::Margin> &margins) {
  Value isWithin = emit.boolean(true);
  for (Heading heading : chain.getHeadings()) {
    Value at =
        heading == Walk
            ? spot.plane
            : emit.add(own[heading], heading == Row ? spot.row : spot.column);
    isWithin = emit.both(
        isWithin,
        emit.both(emit.ge(at, emit.add(first[heading], margins[heading].low)),
                  emit.lt(at, emit.add(end[heading], margins[heading].high))));
  }
  return isWithin;
}

Value Walker::emitIsWritten(unsigned field, Spot spot) {
  auto locateFromSpot = [&](Heading heading, int64_t offset) {
    return locate(spot, heading, offset);
  };
  Value isWritten = emit.boolean(false);
  for (const Sweep &sweep : chain.sweeps)
    if (sweep.outputs.contains(field))
      isWritten = emit.either(
          isWritten,
          emitPoint(emit, extras, sweep, 0, emit.boolean(true),
                    {nullptr, locateFromSpot, getOutcomes(sweep)})[field]
              .isWritten);
  return isWritten;
}

/// For each of the thread's columns in a row, whether the port has it. In the
/// core it has, if it is a whole field.
Values Walker::emitMasks(const Port &port, Spot spot, Value isWanted,
                         bool isWhole) {
  if (inCore && isWhole)
    return Values(shape.columns, isWanted);
  for (Heading heading : chain.getHeadings().drop_back())
    isWanted = emit.both(isWanted, emitIsIn(port, spot, heading));
  Values masks;
  for (; spot.column < shape.columns; ++spot.column)
    masks.push_back(emit.both(isWanted, emitIsIn(port, spot, Column)));
  return masks;
}

Value Walker::emitIsVector(const Port &port, ValueRange masks) {
  Value isVector = port.isAligned;
  if (chain.wraps[Column] && !inCore)
    isVector = emit.both(
        isVector, emit.eq(emit.rem(getExtent(Column), shape.columns), 0));
  for (Value mask : masks)
    isVector = emit.both(isVector, mask);
  return isVector;
}

Values Walker::emitIndices(const Port &port, Spot spot, int64_t count) {
  Values indices;
  for (auto [dim, heading] : llvm::enumerate(chain.getHeadings())) {
    Value index =
        emit.convert(emit.sub(locate(spot, heading), port.origin[heading]),
                     emit.getIndexType(), /*isSigned=*/false);
    indices.push_back(index);
    if (!checks)
      continue;
    Value size = emit.dim(port.memref, int64_t(dim));
    RequireOp::create(
        emit, emit.le(emit.add(index, heading == Column ? count : 1), size),
        blameCompiler("a chain of stencils uses index {} of {}", "in-bounds"),
        ValueRange{index, size});
  }
  return indices;
}

/// The alignment of a thread's columns, in a row that is aligned.
static llvm::Align getAlignment(VectorType type) {
  return llvm::Align(std::min<int64_t>(
      16, type.getNumElements() * getElementBytes(type.getElementType())));
}

/// The plane of a field that this step of the walk starts from.
Plane Walker::emitLoad(unsigned field, Value step) {
  const Version &version = front.versions[field];
  const Port &port = sources.at(field);
  bool isTransient = chain.fields[field].kind == Field::Transient;
  auto type =
      VectorType::get(shape.columns, chain.fields[field].getElementType());
  Value zero = getZeros(field).front();
  Plane plane;
  for (Spot start{emit.sub(step, version.lag), 0, 0}; start.row < shape.rows;
       ++start.row) {
    Values masks = emitMasks(port, start, emitIsWithin(start, version.margins),
                             /*isWhole=*/true);
    auto emitEach = [&] {
      Values row;
      for (Spot spot = start; spot.column < shape.columns; ++spot.column) {
        Value mask = masks[spot.column];
        // A round makes the other elements anew.
        if (isTransient)
          mask = emit.both(mask, emit.negate(emitIsWritten(field, spot)));
        row.append(emitChoice(
            emit, mask,
            [&]() -> Values {
              return {emit.load(port.memref, emitIndices(port, spot, 1))};
            },
            zero));
      }
      return row;
    };
    auto emitVector = [&] {
      Value vector = vector::LoadOp::create(
          emit, type, port.memref, emitIndices(port, start, shape.columns),
          /*nontemporal=*/false, getAlignment(type));
      return Values(vector::ToElementsOp::create(emit, vector).getResults());
    };
    plane.append(isTransient || shape.columns == 1
                     ? emitEach()
                     : emitChoice(emit, emitIsVector(port, masks), emitVector,
                                  emitEach));
  }
  return plane;
}

void Walker::emitStore(const Version &version, const Plane &plane, Value step) {
  const Port &port = targets.at(version.field);
  bool isTransient = chain.fields[version.field].kind == Field::Transient;
  auto type = VectorType::get(shape.columns, plane[0].getType());
  auto emitRow = [&](Spot start) {
    Values masks =
        emitMasks(port, start, emit.boolean(true), /*isWhole=*/false);
    for (Spot spot = start; spot.column < shape.columns; ++spot.column) {
      Value &mask = masks[spot.column];
      if (isTransient)
        mask = emit.both(mask, emitIsWritten(version.field, spot));
      if (chain.wraps[Column])
        mask = emit.both(
            mask, emit.lt(emit.add(own[Column], spot.column), end[Column]));
    }
    auto row = ArrayRef(plane).slice(start.row * shape.columns, shape.columns);
    auto emitEach = [&] {
      for (Spot spot = start; spot.column < shape.columns; ++spot.column)
        emit.ifThen(masks[spot.column], [&] {
          emit.store(row[spot.column], port.memref, emitIndices(port, spot, 1));
        });
    };
    auto emitVector = [&] {
      vector::StoreOp::create(
          emit, vector::FromElementsOp::create(emit, type, row), port.memref,
          emitIndices(port, start, shape.columns), /*nontemporal=*/false,
          getAlignment(type));
    };
    if (shape.columns == 1)
      emitEach();
    else
      emit.ifElse(emitIsVector(port, masks), emitVector, emitEach);
  };
  Value isWanted = isTransient && front.hasShadows
                       ? emit.gt(controls[ChainKernel::StoresAll], 0)
                       : emit.boolean(true);
  for (Spot start{emit.sub(step, version.lag), 0, 0}; start.row < shape.rows;
       ++start.row)
    emit.ifThen(emit.both(isWanted, emitIsWithin(start, {})),
                [&] { emitRow(start); });
}

void Walker::emitStage(const Wavefront::Stage &stage, Value step,
                       Neighbors &neighbors) {
  const Sweep &sweep = chain.sweeps[stage.sweep];
  Value isActive =
      stage.round ? emit.gt(controls[ChainKernel::Rounds], int64_t(stage.round))
                  : emit.boolean(true);
  Spot spot{emit.sub(step, stage.lag), 0, 0};
  auto read = [&](unsigned field, PerHeading<int64_t> offsets) {
    const Version &version = front.versions[stage.before[field]];
    return neighbors.get(
        windows[stage.before[field]][stage.lag - offsets[Walk] - version.lag],
        version.rows, spot.row + offsets[Row], spot.column + offsets[Column]);
  };
  auto locateFromSpot = [&](Heading heading, int64_t offset) {
    return locate(spot, heading, offset);
  };
  for (unsigned field : sweep.outputs)
    windows[stage.after[field]].emplace_front();
  for (; spot.row < shape.rows; ++spot.row)
    for (spot.column = 0; spot.column < shape.columns; ++spot.column)
      for (auto [field, outcome] :
           emitPoint(emit, extras, sweep, stage.round, isActive,
                     {read, locateFromSpot, getOutcomes(sweep)}))
        windows[stage.after[field]].front().push_back(outcome.value);
}

void Walker::emitStep(Value step, Neighbors &neighbors) {
  for (unsigned field = 0; field < chain.fields.size(); ++field) {
    if (!front.versions[field].isLoaded) {
      windows[field].push_front(getZeros(field));
      continue;
    }
    ahead[field].push_back(emitLoad(field, emit.add(step, getPrefetch(field))));
    windows[field].push_front(ahead[field].front());
    ahead[field].pop_front();
  }
  for (const Wavefront::Stage &stage : front.stages)
    emitStage(stage, step, neighbors);
  for (auto [version, window] : llvm::zip(front.versions, windows)) {
    if (version.isStored)
      emitStore(version, window.front(), step);
    window.resize(version.depth);
  }
}

SmallVector<Value *> Walker::getCarried() {
  SmallVector<Value *> carried;
  for (std::deque<Plane> &planes :
       llvm::concat<std::deque<Plane>>(windows, ahead))
    for (Plane &plane : planes)
      llvm::append_range(carried, llvm::make_pointer_range(plane));
  return carried;
}

void Walker::emitWalk() {
  Neighbors neighbors(emit, *made.kernel, front, buffers);
  windows.assign(front.versions.size(), {});
  ahead.assign(chain.fields.size(), {});
  if (chain.rank == 1)
    return emitStep(number(0), neighbors);
  Value start = emit.add(first[Walk], front.steps.low);
  for (auto [version, window] : llvm::zip(front.versions, windows))
    window.assign(version.depth, getZeros(version.field));
  for (unsigned field : made.loaded)
    for (int64_t step = 0; step < getPrefetch(field); ++step)
      ahead[field].push_back(emitLoad(field, emit.add(start, step)));
  auto getValues = [&] {
    return llvm::map_to_vector(getCarried(),
                               [](Value *value) { return *value; });
  };
  auto loop =
      scf::ForOp::create(emit, start, emit.add(end[Walk], front.steps.high),
                         number(unrolledSteps), getValues());
  loop.getBody()->clear();
  emit.setInsertionPointToEnd(loop.getBody());
  for (auto [carried, value] :
       llvm::zip(getCarried(), loop.getRegionIterArgs()))
    *carried = value;
  for (int64_t step = 0; step < unrolledSteps; ++step)
    emitStep(emit.add(loop.getInductionVar(), step), neighbors);
  neighbors.finish();
  scf::YieldOp::create(emit, getValues());
  emit.setInsertionPointAfter(loop);
}

ChainKernel Walker::run() {
  declare();
  emit.ifElse(
      placeTile(),
      [&] {
        inCore = true;
        emitWalk();
      },
      [&] {
        inCore = false;
        emitWalk();
      });
  simplify(*made.kernel);
  return std::move(made);
}

ChainKernel ChainKernel::build(Trace &trace, const Chain &chain,
                               const Wavefront &front, bool checks) {
  return Walker(trace, chain, front, checks).run();
}
