//===- Steps.cpp - What a schedule may ask of any kernel ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ABI/ABI.h"
#include "Dialect/Values.h"
#include "offload/Dialect/Offload.h"

using namespace mlir;
using namespace mlir::offload;
namespace abi = offloadrt::abi;

using EmitError = function_ref<InFlightDiagnostic()>;

/// Each step may copy the kernel's body.
constexpr size_t maxSteps = 32;

static LogicalResult verifyRange(EmitError emitError, StringRef name,
                                 int64_t value, int64_t least, int64_t most) {
  if (least <= value && value <= most)
    return success();
  return emitError() << "'" << name << "' must be from " << least << " to "
                     << most << ", but is " << value;
}

static LogicalResult verifyPowerOfTwo(EmitError emitError, StringRef name,
                                      int64_t value, int64_t least,
                                      int64_t most) {
  if (least <= value && value <= most && llvm::isPowerOf2_64(value))
    return success();
  if (least == most)
    return emitError() << "'" << name << "' must be " << least << ", but is "
                       << value;
  return emitError() << "'" << name << "' must be a power of two from " << least
                     << " to " << most << ", but is " << value;
}

LogicalResult ScheduleAttr::verify(EmitError emitError,
                                   DictionaryAttr targets) {
  for (NamedAttribute target : targets) {
    auto steps = dyn_cast<ArrayAttr>(target.getValue());
    if (!steps || steps.size() > maxSteps)
      return emitError() << "expected a list of at most " << maxSteps
                         << " steps for " << target.getName();
    for (Attribute step : steps)
      if (!step.hasPromiseOrImplementsInterface<StepAttrInterface>())
        return emitError() << step << " is not a step of a schedule";
  }
  return success();
}

LogicalResult InteriorAttr::verify(EmitError emitError, int64_t run) {
  return verifyRange(emitError, "run", run, 0, 1 << 16);
}

LogicalResult CoarsenAttr::verify(EmitError emitError, LaunchAxis,
                                  int64_t items, int64_t apart) {
  return failure(failed(verifyRange(emitError, "items", items, 2, 64)) ||
                 failed(verifyRange(emitError, "apart", apart, 1, 4096)));
}

LogicalResult DistributeAttr::verify(EmitError emitError,
                                     DenseI64ArrayAttr block, int64_t threads,
                                     int64_t spread, int64_t maxBlocks) {
  if (bool(block) == bool(threads))
    return emitError() << "expected either 'block' or 'threads'";
  if (failed(
          verifyRange(emitError, "max_blocks", maxBlocks, 0, abi::maxGridYZ)) ||
      failed(verifyRange(emitError, "spread", spread, 0, abi::maxGridYZ)))
    return failure();
  if (threads)
    return verifyPowerOfTwo(emitError, "threads", threads, 32,
                            abi::maxBlockThreads);
  if (spread)
    return emitError()
           << "'spread' changes the block, so it goes with 'threads'";
  int64_t size = block.empty() || block.size() > 3 ? 0 : 1;
  for (int64_t extent : block.asArrayRef().take_front(3))
    size *= std::clamp<int64_t>(extent, 0, abi::maxBlockThreads + 1);
  if (size < 1 || size > abi::maxBlockThreads ||
      (block.size() == 3 && block[2] > abi::maxBlockZ))
    return emitError() << "a block has one to three extents, from 1 to "
                       << abi::maxBlockThreads << " threads, and at most "
                       << abi::maxBlockZ << " along z";
  return success();
}

LogicalResult BlockTileAttr::verify(EmitError emitError, int64_t rows,
                                    int64_t columns) {
  return failure(failed(verifyPowerOfTwo(emitError, "rows", rows, 2, 16)) ||
                 failed(verifyPowerOfTwo(emitError, "columns", columns, 1, 8)));
}

LogicalResult ProductAttr::verify(EmitError emitError, ProductUnit unit,
                                  int64_t rows, int64_t columns, int64_t warps,
                                  int64_t stages, int64_t splits) {
  bool isGroup = unit == ProductUnit::Wgmma,
       isLanes = unit == ProductUnit::Lanes;
  if (failed(verifyPowerOfTwo(emitError, "rows", rows,
                              isGroup   ? 64
                              : isLanes ? 8
                                        : 16,
                              256)) ||
      failed(verifyPowerOfTwo(emitError, "columns", columns,
                              isGroup   ? 64
                              : isLanes ? 32
                                        : 16,
                              256)) ||
      failed(verifyRange(emitError, "stages", stages, isGroup ? 3 : 2, 8)) ||
      failed(verifyRange(emitError, "splits", splits, 1, 128)))
    return failure();
  // A lane has from 8 to 128 sums.
  int64_t most =
              isGroup ? rows / 16 : std::min<int64_t>(rows * columns / 256, 16),
          least = isGroup ? most : std::max<int64_t>(rows * columns / 4096, 1);
  return verifyPowerOfTwo(emitError, "warps", warps, least, most);
}

LogicalResult TeamAttr::verify(EmitError emitError, TeamLayout, int64_t items,
                               int64_t width, int64_t threads, int64_t lanes,
                               int64_t blocks) {
  return failure(failed(verifyRange(emitError, "items", items, 1, 16)) ||
                 failed(verifyPowerOfTwo(emitError, "width", width, 1, 16)) ||
                 failed(verifyPowerOfTwo(emitError, "threads", threads, 32,
                                         abi::maxBlockThreads)) ||
                 (lanes && failed(verifyPowerOfTwo(emitError, "lanes", lanes, 1,
                                                   threads))) ||
                 failed(verifyRange(emitError, "blocks", blocks, 0, 1024)));
}

LogicalResult StageAttr::verify(EmitError emitError, unsigned, int64_t bytes) {
  return verifyRange(emitError, "bytes", bytes, 16, maxWorkgroupBytes);
}

LogicalResult OccupancyAttr::verify(EmitError emitError, int64_t blocks) {
  return verifyRange(emitError, "occupancy", blocks, 1, 32);
}
