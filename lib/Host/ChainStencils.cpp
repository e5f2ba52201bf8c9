//===- ChainStencils.cpp - Several stencil launches as one ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/Divisions.h"
#include "Dialect/Values.h"
#include "Host/HostEffects.h"
#include "Host/Stencils/ChainLaunch.h"
#include "Host/Stencils/Temporaries.h"
#include "Safety/Inliner.h"
#include "Safety/Simplify.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace mlir::offload {
#define GEN_PASS_DEF_CHAINSTENCILSPASS
#include "offload/Transforms/Passes.h.inc"
} // namespace mlir::offload

using namespace mlir;
using namespace mlir::offload;

/// The most launches in a chain outside a loop.
constexpr size_t maxRun = 8;
/// The cost model is rough, so a chain must promise this much.
constexpr double maxRatio = 0.75;
/// They leave room for the launch's geometry.
constexpr int64_t maxWords = 400;

namespace {

struct Candidate {
  std::unique_ptr<Trace> trace;
  Chain chain;
  Wavefront front;
};

struct ChainStencils : offload::impl::ChainStencilsPassBase<ChainStencils> {
  using ChainStencilsPassBase::ChainStencilsPassBase;

  void runOnOperation() override;
  LogicalResult findHardware();

  const Hardware *hardware = nullptr;
};

class Chainer {
public:
  Chainer(ModuleOp module, const Hardware &hardware,
          std::optional<Wavefront::Shape> shape, bool isTest)
      : symbols(module), hardware(hardware), shape(shape), isTest(isTest) {}

  bool chainRounds(Operation *loop);
  void chainRuns(Block &block);

  unsigned numChains = 0;

private:
  std::optional<Chain> findChain(Trace &trace, std::string &why);
  std::optional<Wavefront> plan(const Chain &chain, bool hasShadows);
  bool commit(Candidate &candidate, Operation *before,
              function_ref<void(ChainLauncher &)> launch);
  size_t chainRun(ArrayRef<Operation *> ops);

  SymbolTable symbols;
  const Hardware &hardware;
  std::optional<Wavefront::Shape> shape;
  bool isTest;
  DenseMap<Attribute, std::unique_ptr<StencilBody>> bodies;
};

} // namespace

std::optional<Chain> Chainer::findChain(Trace &trace, std::string &why) {
  auto findBody = [&](LaunchOp launch) {
    auto [entry, isNew] = bodies.try_emplace(launch.getKernelAttr());
    if (isNew)
      entry->second =
          StencilBody::of(symbols.lookup<KernelOp>(launch.getKernel()));
    return entry->second.get();
  };
  return Chain::of(trace, findBody, why);
}

std::optional<Wavefront> Chainer::plan(const Chain &chain, bool hasShadows) {
  if (shape)
    return Wavefront::plan(
        chain, {hasShadows ? shape->rounds : 1, shape->columns, shape->rows},
        hasShadows);
  std::optional<Wavefront> best =
      Wavefront::choose(chain, hasShadows, hardware);
  return best && (isTest || best->ratio < maxRatio) ? best : std::nullopt;
}

static std::string describe(const Chain &chain) {
  SetVector<StringRef> names;
  for (const Sweep &sweep : chain.sweeps)
    names.insert(getSourceName(sweep.body->get()));
  return llvm::join(names, "+");
}

bool Chainer::commit(Candidate &candidate, Operation *before,
                     function_ref<void(ChainLauncher &)> launch) {
  auto &[trace, chain, front] = candidate;
  ChainKernel made = ChainKernel::build(*trace, chain, front, isTest);
  int64_t words = 0;
  for (Type type : made.kernel->getArgumentTypes())
    words += getBufferType(type)
                 ? 1 + 2 * getBufferType(type).getRank()
                 : int64_t(llvm::divideCeil(*getPackedBits(type), 64));
  if (words > maxWords || countWorkgroupBytes(*made.kernel) > maxWorkgroupBytes)
    return false;
  KernelOp kernel = made.kernel.release();
  StringRef first = trace->launches[0].getKernel();
  kernel.setName((first + "_chain").str());
  kernel.setPrivate();
  setSourceName(kernel, describe(chain) + " (chained)");
  symbols.insert(kernel, symbols.lookup(first)->getIterator());
  ChainLauncher launcher(*trace, chain, front, made, kernel, hardware, before,
                         isTest);
  launch(launcher);
  ++numChains;
  return true;
}

bool Chainer::chainRounds(Operation *loop) {
  HoistedBuffers hoisted(loop);
  auto leave = [&](const Twine &why) {
    remarkMissed(loop->getLoc(), "time-blocking",
                 "each round of the loop runs by itself: " + why);
    return false;
  };
  std::unique_ptr<Trace> trace;
  std::optional<Chain> chain;
  std::string why;
  auto findSteps = [&](bool takesTurns) {
    trace = Trace::ofLoop(loop, takesTurns);
    if (!trace || trace->launches.empty())
      return false;
    chain = findChain(*trace, why);
    // Rounds that do not build on each other's neighbours are no time steps.
    return chain && chain->isStencil() &&
           llvm::any_of(chain->fields, [](const Field &field) {
             return field.kind == Field::Carried;
           });
  };
  if (!findSteps(/*takesTurns=*/false) && !findSteps(/*takesTurns=*/true))
    return !why.empty() && leave(why);
  hoisted.markTemporaries(*chain);
  std::optional<Wavefront> front = plan(*chain, /*hasShadows=*/true);
  if (!front)
    return leave("several would need too many registers, or repeat more "
                 "arithmetic than the saved memory traffic is worth");
  Candidate candidate{std::move(trace), *chain, *front};
  if (!commit(candidate, loop, std::mem_fn(&ChainLauncher::runRounds)))
    return leave("several would need too many parameters, or too much "
                 "workgroup memory");
  hoisted.keep();
  remarkDone(loop->getLoc(), "time-blocking",
             "one launch does the work of " + Twine(front->stages.size()) +
                 " of " + describe(*chain) + ", on large arrays");
  return true;
}

/// The ops that must make way for a chain; the others stay before it. Empty if
/// later code needs one of the first kind.
static SmallVector<Operation *> findReplaced(ArrayRef<Operation *> ops) {
  SetVector<Operation *> replaced;
  for (Operation *op : ops)
    if (op->getNumRegions() ||
        !(canSpeculate(op) || isa<memref::AllocOp, memref::DimOp>(op)) ||
        llvm::any_of(op->getOperands(), [&](Value operand) {
          return replaced.contains(operand.getDefiningOp());
        }))
      replaced.insert(op);
  Block *block = ops.front()->getBlock();
  for (Operation *op : replaced)
    for (Operation *user : op->getUsers())
      if (!replaced.contains(block->findAncestorOpInBlock(*user)))
        return {};
  return SmallVector<Operation *>(replaced.getArrayRef());
}

/// Makes the best chain that starts with the first op, which launches. Gives
/// how many of the ops are done with.
size_t Chainer::chainRun(ArrayRef<Operation *> ops) {
  std::optional<Candidate> best;
  SmallVector<Operation *> bestRun;
  size_t done = 1, launches = 1;
  for (size_t end = 2; end <= ops.size() && launches < maxRun; ++end) {
    if (!contains<LaunchOp>(ops[end - 1]))
      continue;
    ++launches;
    SmallVector<Operation *> run = findReplaced(ops.take_front(end));
    std::unique_ptr<Trace> trace = run.empty() ? nullptr : Trace::ofRun(run);
    std::string why;
    std::optional<Chain> chain = trace ? findChain(*trace, why) : std::nullopt;
    if (!chain)
      break;
    if (!chain->isStencil()) {
      // The last launch may yet start a chain.
      done = end - 1;
      continue;
    }
    if (done > 1 && !best)
      break;
    markTemporaries(*chain, run);
    std::optional<Wavefront> front = plan(*chain, /*hasShadows=*/false);
    if (!front) {
      if (!Wavefront::plan(*chain, {1, 1, 4}, /*hasShadows=*/false))
        break;
      continue;
    }
    if (best && front->ratio > best->front.ratio)
      break;
    best.emplace(Candidate{std::move(trace), *chain, *front});
    bestRun = run;
    done = end;
  }
  if (!best)
    return done;
  Location loc = ops.front()->getLoc();
  if (commit(*best, bestRun.back(),
             [&](ChainLauncher &launcher) { launcher.runInstead(bestRun); }))
    remarkDone(loc, "fusion",
               "fused the stencils " + describe(best->chain) +
                   ", on large arrays");
  return done;
}

void Chainer::chainRuns(Block &block) {
  SmallVector<Operation *> ops(llvm::make_pointer_range(block));
  for (ArrayRef<Operation *> rest = ops; !rest.empty();)
    rest = rest.drop_front(contains<LaunchOp>(rest[0]) ? chainRun(rest) : 1);
}

LogicalResult ChainStencils::findHardware() {
  hardware = emulateGPU || targets.empty()
                 ? &Target::find("sm_90")->getHardware()
                 : nullptr;
  for (StringRef arch : targets) {
    const Target *target = findTarget(arch, getOperation().getLoc());
    if (!target)
      return failure();
    const Hardware &own = target->getHardware();
    if (own.isGpu && (!hardware || own.doubleCost > hardware->doubleCost))
      hardware = &own;
  }
  return success();
}

void ChainStencils::runOnOperation() {
  std::optional<Wavefront::Shape> given;
  if (!shape.empty()) {
    if (shape.size() != 3 || !llvm::isPowerOf2_64(shape[1]) ||
        llvm::any_of(shape, [](int64_t n) { return n < 1 || n > 16; })) {
      emitError(getOperation().getLoc(),
                "a shape has rounds, columns and rows, each from 1 to 16, and "
                "its columns are a power of two");
      return signalPassFailure();
    }
    given = {shape[0], shape[1], shape[2]};
  }
  if (failed(findHardware()))
    return signalPassFailure();
  if (!hardware)
    return;

  // A loop must be able to go on from any round, which an affine one cannot.
  WalkResult expanded =
      getOperation().walk([&](affine::AffineForOp loop) -> WalkResult {
        return time && contains<LaunchOp>(loop) ? expandAffine(loop)
                                                : success();
      });
  if (expanded.wasInterrupted())
    return signalPassFailure();

  // Launches in a branch of the compiler's own are found from the block round
  // it, and those of its last resort are left alone.
  SetVector<Block *> blocks;
  for (auto &[kernel, launches] : collectKernels(getOperation()))
    for (LaunchOp launch : launches)
      for (Operation *op = launch;
           isa<LaunchOp, scf::IfOp>(op) && !hasRole(launch, Role::Unfused);
           op = op->getParentOp())
        blocks.insert(op->getBlock());
  Chainer chainer(getOperation(), *hardware, given, emulateGPU);
  blocks.remove_if([](Block *block) {
    return !HostAnalysis::runsInSequence(&block->front());
  });
  DenseSet<Operation *> chained;
  for (Block *block : blocks)
    if (Operation *loop = block->getParentOp();
        time && isa<scf::ForOp, scf::WhileOp>(loop) &&
        !chained.contains(loop) && chainer.chainRounds(loop))
      chained.insert(loop);
  for (Block *block : blocks)
    if (fusion && llvm::none_of(chained, [&](Operation *loop) {
          return loop->isAncestor(block->getParentOp());
        }))
      chainer.chainRuns(*block);
  numChains += chainer.numChains;
}
