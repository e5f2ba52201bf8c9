//===- Wavefront.cpp - How far each sweep trails the last -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Host/Stencils/Wavefront.h"

#include "Analysis/Kernels.h"
#include "Dialect/Threads.h"
#include "Dialect/Values.h"

#include "Safety/AllowList.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::offload;

/// With more, too few subgroups would share a multiprocessor to hide latency.
constexpr int64_t maxDataRegisters = 104;
/// The time that LLVM and ptxas take grows faster than a kernel does.
constexpr int64_t maxCopiedOps = 2400, maxStages = 16;
/// The ops that a large GPU's lanes issue while it moves one byte.
constexpr double opsPerByte = 7.4;

int64_t Wavefront::getTileColumns() const {
  return shuffleLanes * shape.columns - margins[Column].getWidth();
}

int64_t Wavefront::getTileRows() const {
  return hasRows ? subgroups * shape.rows - margins[Row].getWidth() : 1;
}

/// Visits the versions that a stage reads, each with its offsets. That includes
/// the old value of what it writes, for the threads that write nothing.
static void
forEachInput(const Chain &chain, const Wavefront::Stage &stage,
             function_ref<void(unsigned, Heading, int64_t, int64_t)> visit) {
  for (const Reach &reach : chain.sweeps[stage.sweep].reaches.values())
    for (Heading heading : {Walk, Row, Column})
      visit(stage.before[reach.field], heading,
            *llvm::min_element(reach.along[heading].choices),
            *llvm::max_element(reach.along[heading].choices));
}

static void addStages(Wavefront &front, const Chain &chain) {
  SmallVector<unsigned> latest;
  for (unsigned field = 0; field < chain.fields.size(); ++field) {
    latest.push_back(field);
    front.versions.push_back({field, /*lag=*/INT32_MAX});
  }
  for (unsigned round = 0; round < front.shape.rounds; ++round) {
    for (auto [index, sweep] : llvm::enumerate(chain.sweeps)) {
      Wavefront::Stage stage{unsigned(index), round, 0, latest, {}};
      forEachInput(chain, stage,
                   [&](unsigned version, Heading heading, int64_t, int64_t to) {
                     if (heading == Walk && version >= chain.fields.size())
                       stage.lag = std::max(stage.lag,
                                            front.versions[version].lag + to);
                   });
      // What comes from memory arrives as late as it can.
      forEachInput(chain, stage,
                   [&](unsigned version, Heading heading, int64_t, int64_t to) {
                     int64_t &lag = front.versions[version].lag;
                     if (heading == Walk && version < chain.fields.size())
                       lag = std::min(lag, stage.lag - to);
                   });
      for (unsigned field : sweep.outputs) {
        latest[field] = front.versions.size();
        front.versions.push_back({field, stage.lag});
      }
      stage.after = latest;
      front.stages.push_back(stage);
    }
  }
  for (auto [index, field] : llvm::enumerate(chain.fields))
    if (Wavefront::Version &last = front.versions[latest[index]];
        latest[index] != index)
      last.isNeeded = last.isStored = !field.isTemporary;
}

/// Works back from what is stored, and drops the stages that it does not need.
static void findMargins(Wavefront &front, const Chain &chain) {
  for (size_t i = front.stages.size(); i-- > 0;) {
    Wavefront::Stage &stage = front.stages[i];
    PerHeading<Wavefront::Margin> own;
    bool isNeeded = false;
    for (unsigned field : chain.sweeps[stage.sweep].outputs) {
      const Wavefront::Version &made = front.versions[stage.after[field]];
      isNeeded |= made.isNeeded;
      for (auto [margin, needed] : llvm::zip(own, made.margins))
        margin.cover(needed.low, needed.high);
    }
    if (!isNeeded) {
      front.stages.erase(front.stages.begin() + ptrdiff_t(i));
      continue;
    }
    forEachInput(
        chain, stage,
        [&](unsigned index, Heading heading, int64_t from, int64_t to) {
          Wavefront::Version &version = front.versions[index];
          version.isNeeded = true;
          version.margins[heading].cover(own[heading].low + from,
                                         own[heading].high + to);
          if (heading == Walk)
            version.depth =
                std::max(version.depth, stage.lag - from - version.lag);
          else if (heading == Row)
            version.rows.cover(from, to);
        });
  }
}

/// The wide margins of several rounds need a taller tile, if workgroup memory
/// has room for the rows that its subgroups hand each other.
static int64_t countSubgroups(const Wavefront &front, const Chain &chain) {
  constexpr int64_t usual = 8;
  DenseSet<std::pair<int64_t, Type>> edges;
  for (const Wavefront::Version &version : front.versions)
    edges.insert({version.rows.getWidth(),
                  chain.fields[version.field].getElementType()});
  int64_t bytes = 0;
  for (auto [rows, type] : edges)
    bytes +=
        2 * rows * front.shape.columns * shuffleLanes * getElementBytes(type);
  return front.shape.rounds > 1 && 2 * usual * bytes < maxWorkgroupBytes
             ? 2 * usual
             : usual;
}

std::optional<Wavefront> Wavefront::plan(const Chain &chain, Shape shape,
                                         bool hasShadows) {
  Wavefront front;
  front.hasRows = chain.rank == 3;
  front.shape = {shape.rounds, shape.columns, front.hasRows ? shape.rows : 1};
  front.hasShadows = hasShadows;
  front.prefetch = front.hasRows ? 1 : chain.rank == 2 ? 2 : 0;
  addStages(front, chain);
  findMargins(front, chain);
  front.subgroups = front.hasRows     ? countSubgroups(front, chain)
                    : chain.rank == 2 ? 2
                                      : 4;

  front.steps = {INT32_MAX, INT32_MIN};
  for (auto [index, version] : llvm::enumerate(front.versions)) {
    if (!version.isNeeded)
      continue;
    const Field &field = chain.fields[version.field];
    version.isLoaded = index < chain.fields.size() &&
                       (field.isRead || field.kind == Field::Carried);
    // Blocks would load what their neighbours store.
    if (version.isLoaded && field.kind == Field::Carried && !hasShadows &&
        llvm::any_of(version.margins, std::mem_fn(&Margin::getWidth)))
      return std::nullopt;
    if (std::max(-version.rows.low, version.rows.high) > front.shape.rows)
      return std::nullopt;
    // A thread loads all of its columns, or none.
    Margin &columns = version.margins[Column];
    columns = {-int64_t(llvm::alignTo(-columns.low, shape.columns)),
               int64_t(llvm::alignTo(columns.high, shape.columns))};
    for (auto [all, own] : llvm::zip(front.margins, version.margins))
      all.cover(own.low, own.high);
    front.steps.cover(version.lag + version.margins[Walk].low,
                      version.lag + version.margins[Walk].high);
  }
  if (front.stages.empty() || front.getTileColumns() < shape.columns ||
      front.getTileRows() < 1)
    return std::nullopt;
  return front;
}

static int64_t countWords(Type type) {
  return int64_t(llvm::divideCeil(getElementBytes(type), 4));
}

int64_t Wavefront::countRegisters(const Chain &chain) const {
  // Each buffer takes an address, a stride and masks.
  constexpr int64_t perBuffer = 4;
  int64_t words = 0, widest = 0, buffers = 0;
  for (const Version &version : versions) {
    const Field &field = chain.fields[version.field];
    int64_t ahead = !version.isLoaded                ? 0
                    : field.kind == Field::Transient ? 1
                                                     : prefetch + 1;
    words += (version.depth + ahead) * countWords(field.getElementType());
    widest = std::max(widest, countWords(field.getElementType()));
    buffers += version.isLoaded + version.isStored;
  }
  return (words + 2 * widest) * shape.columns * shape.rows +
         buffers * perBuffer;
}

/// The instructions of one thread, apart from those for its fields' addresses.
static double countWork(const Sweep &sweep, const Hardware &hardware) {
  double work = 0;
  sweep.body->get().walk([&](Operation *op) {
    if (!op->getNumResults() || !op->getNumOperands() ||
        sweep.reaches.contains(op) ||
        !sweep.body->findSources(op->getResult(0)).readsMemory)
      return;
    double cost = isa<arith::DivFOp, math::SqrtOp, arith::DivSIOp,
                      arith::RemSIOp, arith::DivUIOp, arith::RemUIOp>(op)
                      ? 12
                  : isa<math::AbsFOp, math::FmaOp>(op)       ? 1
                  : isa<math::MathDialect>(op->getDialect()) ? 24
                  : isa<memref::LoadOp>(op)                  ? 4
                                                             : 1;
    work +=
        cost *
        double(op->getResult(0).getType().isF64() ? hardware.doubleCost : 1);
  });
  return work;
}

double Wavefront::estimate(const Chain &chain, const Hardware &hardware) const {
  auto getBytes = [&](unsigned field) {
    return double(getElementBytes(chain.fields[field].getElementType()));
  };
  double apart = 0, work = 0, moved = 0;
  for (const Sweep &sweep : chain.sweeps) {
    DenseSet<unsigned> loaded;
    double bytes = 0, own = countWork(sweep, hardware);
    for (const auto &[op, reach] : sweep.reaches)
      if (isa<memref::LoadOp>(op) && loaded.insert(reach.field).second)
        bytes += getBytes(reach.field);
    // A move for each word written, and the shuffles at a thread's sides.
    double extra = 4.0 / double(shape.columns * shape.rows);
    for (unsigned field : sweep.outputs) {
      bytes += getBytes(field);
      extra += getBytes(field) / 4 * (1 + 2.0 / double(shape.columns));
    }
    // A sweep of an edge costs next to nothing.
    if (sweep.isEdge)
      continue;
    work += (own + extra) * double(shape.rounds);
    apart += std::max(bytes * opsPerByte, own + 12) * double(shape.rounds);
  }
  for (const Version &version : versions) {
    bool isTransient = chain.fields[version.field].kind == Field::Transient;
    moved += getBytes(version.field) *
             ((version.isLoaded && !isTransient) +
              (version.isStored && !(isTransient && hasShadows)));
  }
  constexpr double typicalPlanes = 96;
  double repeated = double(shuffleLanes * shape.columns) /
                    double(getTileColumns()) *
                    (1 + double(getExtraPlanes()) / typicalPlanes);
  if (hasRows)
    repeated *= double(subgroups * shape.rows) / double(getTileRows());
  // The cache serves most of what neighbouring blocks both load.
  double memory = moved * opsPerByte * (0.8 + 0.3 * repeated),
         compute = (work + moved) * repeated;
  return (std::max(memory, compute) + std::min(memory, compute) / 4) / apart;
}

std::optional<Wavefront> Wavefront::choose(const Chain &chain, bool hasShadows,
                                           const Hardware &hardware) {
  int64_t ops = 0, widest = 1;
  for (const Sweep &sweep : chain.sweeps)
    ops += countOps(sweep.body->get()) - int64_t(sweep.reaches.size());
  for (const Field &field : chain.fields)
    widest = std::max(widest, getElementBytes(field.getElementType()));
  int64_t mostRounds =
      hasShadows ? maxStages / int64_t(chain.sweeps.size()) : 1;
  std::optional<Wavefront> best;
  for (int64_t rounds = 1; rounds <= mostRounds; ++rounds) {
    for (int64_t columns : {1, 2, 4}) {
      for (int64_t rows : {1, 2, 3, 4}) {
        std::optional<Wavefront> front =
            plan(chain, {rounds, columns, rows}, hasShadows);
        if (!front || front->shape.rows != rows ||
            columns * widest >
                hardware.vectorBytes * (chain.rank == 1 ? 2 : 1) ||
            ops * rounds * columns * rows > maxCopiedOps ||
            front->countRegisters(chain) > maxDataRegisters)
          continue;
        front->ratio = front->estimate(chain, hardware);
        // A larger kernel must be clearly faster.
        if (!best || front->ratio < 0.95 * best->ratio)
          best = front;
      }
    }
  }
  return best;
}
