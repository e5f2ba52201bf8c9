//===- Autotune.cpp - Several schedules, for the runtime to time ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/Autotune.h"

#include "ABI/ABI.h"
#include "ABI/Tuning.h"
#include "Dialect/Flow.h"
#include "Safety/AllowList.h"
#include "Safety/Simplify.h"
#include "Schedule/Step.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::offload;
namespace abi = offloadrt::abi;

/// What may stand in a step's place, whatever the other steps are. Null stands
/// for no step.
static SmallVector<Attribute> findNeighbors(Attribute step, bool mayGrow) {
  SmallVector<Attribute> others;
  // A size that the verifier forbids would give code that computes nothing.
  auto add = [&](auto like, auto... parameters) {
    using Step = decltype(like);
    bool isLegal = true;
    auto refuse = [&] {
      isLegal = false;
      return InFlightDiagnostic();
    };
    if (succeeded(Step::verify(refuse, parameters...)) && isLegal)
      others.push_back(Step::get(step.getContext(), parameters...));
  };
  if (auto coarsen = dyn_cast<CoarsenAttr>(step)) {
    int64_t items = coarsen.getItems();
    if (items < 4)
      others.push_back(nullptr);
    else
      add(coarsen, coarsen.getAxis(), items / 2, coarsen.getApart());
    if (mayGrow && items <= 4)
      add(coarsen, coarsen.getAxis(), items * 2, coarsen.getApart());
  }
  if (auto team = dyn_cast<TeamAttr>(step); team && team.getItems() > 1)
    add(team, team.getLayout(), team.getItems() / 2, team.getWidth(),
        team.getThreads(), team.getLanes(), team.getBlocks());
  if (auto tile = dyn_cast<BlockTileAttr>(step)) {
    add(tile, tile.getRows() / 2, tile.getColumns());
    add(tile, tile.getRows(), tile.getColumns() / 2);
  }
  if (auto product = dyn_cast<ProductAttr>(step)) {
    auto with = [&](int64_t columns, int64_t warps, int64_t stages) {
      add(product, product.getUnit(), product.getRows(), columns, warps, stages,
          product.getSplits());
    };
    int64_t columns = product.getColumns(), warps = product.getWarps(),
            stages = product.getStages();
    if (stages > 3)
      with(columns, warps, stages - 1);
    if (columns > 64)
      with(columns / 2, warps, stages);
    if (columns > 64 && product.getUnit() != ProductUnit::Wgmma && warps < 8)
      with(columns, warps * 2, stages);
  }
  if (isa<OccupancyAttr, ZigzagAttr, StageAttr, PrivatizeAttr>(step))
    others.push_back(nullptr);
  return others;
}

SmallVector<ArrayAttr> offload::findRivals(KernelOp kernel, ArrayAttr chosen,
                                           const Hardware &hardware) {
  constexpr int64_t fewOps = 100;
  MLIRContext *context = kernel.getContext();
  SetVector<ArrayAttr> rivals;
  rivals.insert(chosen);
  // A trial would print too.
  if (contains<gpu::PrintfOp>(kernel))
    return {chosen};
  auto add = [&](SmallVector<Attribute> steps) {
    llvm::erase(steps, nullptr);
    if (rivals.size() < abi::maxSchedules)
      rivals.insert(ArrayAttr::get(context, steps));
  };
  bool mayGrow = countOps(kernel) <= fewOps &&
                 countPrivateBytes(kernel) <= 64 &&
                 llvm::none_of(chosen, llvm::IsaPred<LoadEarlyAttr>);
  for (auto [index, step] : llvm::enumerate(chosen))
    for (Attribute neighbor : findNeighbors(step, mayGrow)) {
      SmallVector<Attribute> steps(chosen.getValue());
      steps[index] = neighbor;
      add(steps);
    }
  if (hardware.runsBlocks && !needsFlatBlocks(kernel) &&
      llvm::none_of(chosen,
                    llvm::IsaPred<DistributeAttr, BlockTileAttr, ProductAttr,
                                  TeamAttr, StageAttr, PrivatizeAttr>)) {
    for (int64_t threads :
         {hardware.blockThreads / 2, hardware.blockThreads * 2}) {
      SmallVector<Attribute> steps(chosen.getValue());
      llvm::erase_if(steps, llvm::IsaPred<OccupancyAttr>);
      int64_t most =
          contains<ContributeOp>(kernel)
              ? hardware.summingBlocks * hardware.blockThreads / threads
              : 0;
      steps.insert(llvm::find_if(steps, llvm::IsaPred<EarlyStartAttr>),
                   DistributeAttr::get(context, nullptr, threads, 0, most));
      add(steps);
    }
  }
  return SmallVector<ArrayAttr>(rivals.getArrayRef());
}

std::string offload::getTuningKey(KernelOp kernel, ArrayRef<ArrayAttr> rivals) {
  // Other targets and other kernels' names have no bearing on it.
  OwningOpRef<KernelOp> copy = kernel.clone();
  removeMark<ScheduleAttr>(*copy);
  copy->setName("kernel");
  std::string text;
  llvm::raw_string_ostream stream(text);
  copy->print(stream, OpPrintingFlags().printGenericOpForm().assumeVerified());
  for (ArrayAttr steps : rivals)
    stream << steps;
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true, 16);
}

FailureOr<llvm::StringMap<unsigned>> offload::readChoices(StringRef file,
                                                          Location loc) {
  auto text = llvm::MemoryBuffer::getFile(file);
  if (!text)
    return emitError(loc) << "cannot read '" << file
                          << "': " << text.getError().message();
  llvm::StringMap<unsigned> choices, scales;
  unsigned number = 0;
  for (StringRef line : llvm::split((*text)->getBuffer(), '\n')) {
    ++number;
    abi::Tuning entry;
    if (line.trim().empty() || line.starts_with("#"))
      continue;
    if (!entry.read(line.str()) || entry.choice >= abi::maxSchedules)
      return emitError(FileLineColLoc::get(loc.getContext(), file, number, 1),
                       "this is not a line that autotuning wrote");
    if (entry.scale >= scales[entry.key]) {
      scales[entry.key] = entry.scale;
      choices[entry.key] = entry.choice;
    }
  }
  return choices;
}

void offload::pickAmong(LaunchOp launch, ArrayRef<KernelOp> versions,
                        StringRef key, bool forGpu) {
  Emitter emit(launch);
  ValueRange size = launch.getThreads();
  Value threads = emit.mul(emit.mul(size[0], size[1]), size[2]),
        device = launch.getDevice();
  if (forGpu)
    threads = emit.select(OnGpuOp::create(emit, emit.getI1Type(), device),
                          threads, 0);
  emitRepeated(emit, {}, [&](ValueRange) -> std::pair<Value, Values> {
    auto pick = PickOp::create(emit, emit.getIndexType(), emit.getI1Type(),
                               threads, device, versions.size(), key,
                               "'" + getSourceName(versions[0]).str() + "'");
    launch->moveAfter(pick);
    for (auto [index, version] : llvm::drop_begin(llvm::enumerate(versions)))
      launch =
          choose(launch, Emitter(launch).eq(pick.getChoice(), int64_t(index)),
                 version);
    return {pick.getTrial(), {}};
  });
}
