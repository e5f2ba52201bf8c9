//===- Results.cpp - Leaving a function's results on the device -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Reclaim.h"
#include "Runtime/Core/Target.h"

#include <algorithm>
#include <utility>

using namespace offloadrt;

namespace {

/// A block that the caller has. Results that overlap share one.
struct Gift {
  Gift(MemoryPool &pool, Mapping memory)
      : pool(pool), memory(std::move(memory)) {}
  Gift(const Gift &) = delete;
  ~Gift() {
    std::vector<std::shared_ptr<Queue>> captures;
    if (memory.block.queue && memory.block.queue->captures)
      captures.push_back(memory.block.queue);
    if (!isInStreamOrder)
      memory.block.queue = nullptr;
    pool.setAside(memory.block, std::move(captures));
  }

  MemoryPool &pool;
  Mapping memory;
  std::atomic<bool> isInStreamOrder = true;
};

/// The start of a memref's descriptor. Its sizes and strides follow.
struct Descriptor {
  void *allocated;
  int64_t aligned, offset;
};

/// A result that is not in lent memory.
struct Leaver {
  DeviceResult &result;
  Footprint footprint;
  /// Whether its mirror on the device can become the caller's.
  bool isMoved = false;
};

} // namespace

struct offloadrt::Claim {
  std::shared_ptr<Gift> gift;
};

/// What MLIR puts in the allocated pointer of a global.
constexpr uintptr_t globalMarker = 0xdeadbeef;

static Footprint measureResult(const DeviceResult &result,
                               const Descriptor &memref) {
  const int64_t *shape = &memref.offset + 1;
  std::vector<uint64_t> words(shape - 1, shape + 2 * result.rank);
  words[0] = memref.aligned + memref.offset * result.elementBytes;
  Footprint footprint;
  if (const char *problem = measure(
          {"", 0, uint32_t(result.rank), uint32_t(result.elementBytes), 0},
          words.data(), footprint))
    fail(OffloadErrorInvalid, "a result ", problem);
  return footprint;
}

static abi::Call describe(const abi::Buffer *buffer) {
  return {nullptr,          "offload", "", buffer,
          buffer ? 1U : 0U, 0,         0,  abi::Call::Cached};
}

/// For what is not the function's to give away, and for an empty result, which
/// still needs an address.
static std::shared_ptr<Gift> copy(Device &device, Residency &residency,
                                  const Footprint &footprint) {
  abi::Buffer buffer{"a result", 0, 0, 0, abi::Buffer::CopyOut};
  int64_t begin = footprint.begin, bytes = 1;
  if (!footprint.empty()) {
    residency.reclaim(describe(&buffer), &footprint);
    bytes = footprint.end() - begin;
  }
  int64_t skew = footprint.empty() ? 0 : begin % Device::alignment;
  MemoryPool::Block block = device.pool.allocate(skew + bytes, *device.queue);
  if (!block.memory)
    device.failToAllocate(bytes);
  auto gift = std::make_shared<Gift>(
      device.pool, Mapping{begin, begin + bytes, block,
                           int64_t(block.memory) + skew - begin});
  Mapping &memory = gift->memory;
  device.markUsed(memory.block);
  if (!footprint.empty())
    device.copyIn(ByteSet(footprint), memory.block, memory.shift,
                  describe(&buffer));
  return gift;
}

static void handOver(Device &device, Residency &residency,
                     std::vector<Leaver> &leavers) {
  if (device.backend->sharesHostMemory())
    fail(OffloadErrorInvalid, "results cannot stay on ", device.name,
         ", which has no memory of its own");
  // This fetches what the host wrote, and joins the results that overlap.
  abi::Buffer buffer{"a result", 0, 0, 0, abi::Buffer::CopyIn};
  std::vector<Footprint> footprints;
  for (Leaver &leaver : leavers) {
    leaver.isMoved = leaver.result.isAllocated && !leaver.footprint.empty() &&
                     !residency.isNearHold(leaver.footprint);
    if (leaver.isMoved)
      footprints.push_back(leaver.footprint);
  }
  // In separate calls, a later result could push out an earlier one.
  std::vector<abi::Buffer> buffers(footprints.size(), buffer);
  abi::Call call = describe(buffers.data());
  call.numBuffers = uint32_t(buffers.size());
  residency.cache(call, footprints.data());
  std::vector<std::shared_ptr<Gift>> moved;
  for (auto &[result, footprint, isMoved] : leavers) {
    std::shared_ptr<Gift> gift;
    for (const std::shared_ptr<Gift> &each : moved)
      if (isMoved && each->memory.begin <= footprint.begin &&
          footprint.begin < each->memory.end)
        gift = each;
    if (!isMoved)
      gift = copy(device, residency, footprint);
    else if (!gift)
      gift = moved.emplace_back(
          std::make_shared<Gift>(device.pool, residency.surrender(footprint)));
    result.shift = gift->memory.shift;
    result.isUntouched = gift->memory.isUntouched;
    result.claim = new Claim{gift};
  }
}

static bool isAllocated(const Scope &scope, void *allocated) {
  return allocated && uintptr_t(allocated) != globalMarker &&
         !std::count(scope.borrowed, scope.borrowed + scope.numBorrowed,
                     allocated);
}

void offloadRtReturn(void *const *results) {
  Scope *scope = Scope::get();
  if (!scope || !scope->results || hasFailed() ||
      std::exchange(scope->hasHandedOver, true))
    return;
  abi::Call call = describe(nullptr);
  reclaimElsewhere(&call, abi::selectedDevice);
  guard(call.location, [&] {
    std::vector<Leaver> leavers;
    for (size_t i = 0; i < scope->numResults; ++i) {
      DeviceResult &result = scope->results[i];
      if (result.rank < 0)
        continue;
      const auto &memref = *static_cast<const Descriptor *>(results[i]);
      Footprint footprint = measureResult(result, memref);
      result.isAllocated = isAllocated(*scope, memref.allocated);
      if (footprint.empty() || !scope->isLent(footprint.begin))
        leavers.push_back({result, footprint});
    }
    if (leavers.empty())
      return;
    if (!scope->lender)
      joinCaller(*scope, Platform::get().open(nullptr, abi::selectedDevice));
    scope->usesHostMemory = true;
    scope->lender->use([&](Device &device, Residency &residency) {
      handOver(device, residency, leavers);
    });
  });
  // The function may have made its last reclaim already.
  if (hasFailed())
    offloadRtReclaim(&call, abi::selectedDevice, nullptr);
}

void offloadRtRelease(Claim *claim, bool isInStreamOrder) {
  if (claim && !isInStreamOrder)
    claim->gift->isInStreamOrder = false;
  delete claim;
}
