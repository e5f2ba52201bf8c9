//===- EntryPoints.cpp - What compiled code calls -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Fresh.h"
#include "Runtime/Core/Platform.h"
#include "Runtime/Core/Sanitizer.h"

#include "Runtime/Core/Tuner.h"
#include "Runtime/Core/Weigh.h"
#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

using namespace offloadrt;

/// How many loops of nothing but launches this thread is in.
static thread_local int batchDepth;

/// Why `offloadRtFindImage` failed, for the next launch. Were that to try again
/// and succeed, it would run one image with the shape of another. It is a plain
/// pointer, since an exit handler may launch.
static thread_local Error *imageFailure;

/// The result lasts until this thread's next call.
static Footprint *measureAll(const abi::Call &call, const uint64_t *words) {
  // An exit handler may call after this thread's destructors have run.
  static thread_local std::vector<Footprint> *storage;
  if (!storage) {
    static thread_local struct Owner {
      ~Owner() { delete std::exchange(storage, nullptr); }
    } owner;
    storage = new std::vector<Footprint>();
  }
  std::vector<Footprint> &footprints = *storage;
  if (footprints.size() < call.numBuffers)
    footprints.resize(call.numBuffers);
  for (unsigned i = 0; i < call.numBuffers; ++i)
    if (const char *problem = measure(call.buffers[i], words, footprints[i]))
      fail(OffloadErrorInvalid, call.buffers[i].name, " ", problem);
  return footprints.data();
}

/// From here on, the call works on the caller's stream.
static void joinCaller(Scope &scope, OpenDevice &open) {
  Backend::Use use(*open.device.backend);
  scope.queue = open.device.findQueue(scope.stream);
  scope.lender = &open;
  if (scope.queue->captures && scope.hasHostArrays)
    fail(OffloadErrorInvalid,
         "a call that takes or returns a host array cannot be captured; pass "
         "arrays that are on the device");
}

/// Lent memory needs no transfer, so residency takes it for empty.
static void hideLent(Scope &scope, OpenDevice &open, const abi::Call &call,
                     Footprint *footprints) {
  if (!scope.lender &&
      &open == &Platform::get().open(call.module, abi::selectedDevice))
    joinCaller(scope, open);
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    if (footprints[i].empty() || !scope.isLent(footprints[i].begin))
      continue;
    if (&open != scope.lender || call.flags & abi::Call::Sanitized)
      fail(OffloadErrorInvalid, call.buffers[i].name, " is in the memory of ",
           scope.device, ", which ",
           &open != scope.lender ? "another device" : "the sanitizer",
           " cannot use");
    if (call.buffers[i].flags & abi::Buffer::Written)
      scope.verdicts.forget(footprints[i]);
    footprints[i].width = 0;
  }
}

/// Whether this thread has failed, or its caller now wants it to stop.
static bool hasStopped(const abi::Call &call) {
  if (Scope *scope = Scope::get();
      scope && !hasFailed() && scope->isCancelled())
    report({OffloadErrorInvalid, "the caller stopped the call", {}},
           call.location);
  return hasFailed();
}

enum class Purpose : uint8_t { Launch, Other };

namespace {
/// A call's device, and its buffers less those that are lent.
struct Target {
  OpenDevice &open;
  Footprint *footprints;
  /// Whether residency has nothing to do with the call.
  bool isAllLent;
};
} // namespace

static Target findTarget(const abi::Call &call, int64_t index, uint64_t *words,
                         Purpose purpose) {
  Footprint *footprints = measureAll(call, words);
  unsigned first = 0, second = 0;
  if (purpose == Purpose::Launch && findAlias(call, footprints, first, second))
    fail(OffloadErrorInvalid, call.buffers[first].name,
         " shares elements with ", call.buffers[second].name, " [no-alias]");
  OpenDevice &open = Platform::get().open(call.module, index);
  Scope *scope = Scope::get();
  if (!scope || !scope->device)
    return {open, footprints, false};
  hideLent(*scope, open, call, footprints);
  bool isAllLent = std::all_of(footprints, footprints + call.numBuffers,
                               std::mem_fn(&Footprint::empty));
  scope->usesHostMemory |= !isAllLent;
  return {open, footprints, isAllLent};
}

/// Runs `action(residency, footprints)`, unless every buffer is lent.
template <typename Action>
static void transfer(const abi::Call *call, int64_t index, uint64_t *words,
                     Purpose purpose, Action &&action) {
  guard(call->location, [&] {
    Target target = findTarget(*call, index, words, purpose);
    if (!target.isAllLent)
      target.open.use([&](Device &, Residency &residency) {
        action(residency, target.footprints);
      });
  });
}

/// Runs `action(device, residency, footprints)` under the device's lock.
template <typename Action>
static void onDevice(const abi::Call *call, int64_t index, uint64_t *words,
                     Purpose purpose, Action &&action) {
  guard(call->location, [&] {
    Target target = findTarget(*call, index, words, purpose);
    target.open.use([&](Device &device, Residency &residency) {
      action(device, residency, target.footprints);
    });
  });
}

/// Whether this thread can have left anything cached.
static bool mayHaveCached() {
  const Scope *scope = Scope::get();
  return !scope || !scope->device || scope->usesHostMemory;
}

/// Waits for this thread's queue on a device, or only if it may have a fault.
static void waitOn(OpenDevice &open, bool always) {
  if (mayHaveCached())
    open.use([&](Device &, Residency &residency) { residency.wait(always); });
  else
    open.useQueue(
        [&](Queue &queue) { always ? queue.wait() : queue.settle(); });
}

/// Elements that a launch left cached belong to one device at a time, so the
/// others give them up first.
static void reclaimElsewhere(const abi::Call *call, int64_t index,
                             uint64_t *words) {
  static thread_local int64_t previous = abi::selectedDevice;
  if (std::exchange(previous, index) == index)
    return;
  abi::Call all{call->module, call->location, "", nullptr, 0, 0, 0, 0};
  offloadRtReclaim(&all, index, words);
}

static uint64_t bindForLaunch(const abi::Call &call, Residency &residency,
                              const Footprint *footprints, uint64_t *words) {
  if (call.flags & abi::Call::Cached) {
    try {
      residency.cache(call, footprints);
    } catch (const Error &error) {
      if (error.kind != OffloadErrorMemory)
        throw;
      // Make room by giving up what earlier launches left.
      abi::Call all = call;
      all.numBuffers = 0;
      residency.reclaim(all, nullptr);
      residency.cache(call, footprints);
    }
  }
  return residency.bind(call, footprints, words);
}

void offloadRtRegister(abi::Module *module) {
  guard("offload", [&] { Platform::get().add(*module); });
}

void offloadRtUnregister(abi::Module *module) {
  guard("offload", [&] { Platform::get().remove(*module); });
}

void offloadRtTo(const abi::Call *call, int64_t index, uint64_t *words) {
  reclaimElsewhere(call, index, words);
  transfer(call, index, words, Purpose::Other,
           [&](Residency &residency, const Footprint *footprints) {
             if (call->flags & abi::Call::Sanitized)
               sanitizer::beforeTo(residency, *call, footprints);
             residency.to(*call, footprints);
           });
}

void offloadRtFrom(const abi::Call *call, int64_t index, uint64_t *words) {
  reclaimElsewhere(call, index, words);
  transfer(call, index, words, Purpose::Other,
           [&](Residency &residency, const Footprint *footprints) {
             if (call->flags & abi::Call::Sanitized)
               sanitizer::beforeFrom(residency, *call, footprints);
             residency.from(*call, footprints);
           });
}

void offloadRtUpdate(const abi::Call *call, int64_t index, uint64_t *words) {
  reclaimElsewhere(call, index, words);
  transfer(call, index, words, Purpose::Other,
           [&](Residency &residency, const Footprint *footprints) {
             residency.update(*call, footprints);
             if (call->flags & abi::Call::Sanitized)
               sanitizer::afterUpdate(*call, footprints);
           });
}

void offloadRtFresh(const abi::Call *call, int64_t, uint64_t *words) {
  if (Footprint footprint; !measure(call->buffers[0], words, footprint))
    FreshSpans::get().add(footprint.begin, footprint.end());
}

void offloadRtTryReserve(const abi::Call *call, int64_t index,
                         uint64_t *words) {
  bool isReserved = false;
  if (!hasStopped(*call)) {
    reclaimElsewhere(call, index, words);
    onDevice(call, index, words, Purpose::Other,
             [&](Device &, Residency &residency, const Footprint *footprints) {
               isReserved = residency.tryReserve(*call, footprints);
             });
  }
  words[0] = isReserved;
}

/// Forgets what is known of the bytes that the host is about to write or free.
static void expectHostWrites(const abi::Call &call, const uint64_t *words) {
  FreshSpans &fresh = FreshSpans::get();
  Scope *scope = Scope::get();
  if (fresh.empty() && (!scope || scope->verdicts.empty()))
    return;
  bool mayBeAny = call.numBuffers == 0;
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    if (call.buffers[i].flags == abi::Buffer::CopyOut)
      continue;
    Footprint footprint;
    mayBeAny = measure(call.buffers[i], words, footprint);
    if (mayBeAny)
      break;
    fresh.take(footprint.begin, footprint.end());
    if (scope)
      scope->verdicts.forget(footprint);
  }
  if (mayBeAny)
    fresh.clear();
  if (mayBeAny && scope)
    scope->verdicts.clear();
}

void offloadRtReclaim(const abi::Call *call, int64_t, uint64_t *words) {
  expectHostWrites(*call, words);
  if (!mayHaveCached())
    return;
  auto reclaim = [&] {
    const Footprint *footprints = measureAll(*call, words);
    Platform::get().forEachUsed([&](OpenDevice &open) {
      open.use([&](Device &, Residency &residency) {
        residency.reclaim(*call, footprints);
      });
    });
  };
  // A failure cuts an attempt short, but nothing may stay cached.
  bool isDone = false;
  for (int attempt = 0; attempt < 2 && !isDone; ++attempt)
    guard(call->location, [&] {
      reclaim();
      isDone = true;
    });
  if (!isDone)
    Platform::get().forEachUsed(std::mem_fn(&OpenDevice::abandonCached));
}

static void launch(const abi::Call &call, const Target &target,
                   uint64_t *words) {
  OpenDevice &open = target.open;
  auto watch = [&](Queue &queue) {
    Scope *scope = Scope::get();
    // An earlier call may have left the queue unsettled on purpose.
    bool mayFault =
        call.flags & abi::Call::MayFault || open.device.backend->isHost();
    if (mayFault && scope && !scope->defersFaults && queue.isUnsettled() &&
        !std::count(scope->unsettled.begin(), scope->unsettled.end(), &open))
      scope->unsettled.push_back(&open);
  };
  bool isSanitized = call.flags & abi::Call::Sanitized;
  bool isTrial = tuner::isInTrial();
  if (target.isAllLent && !isSanitized && !isTrial)
    return open.useQueue([&](Queue &queue) {
      open.device.launch(queue, call, words, open.device.numBound + 1,
                         batchDepth > 0);
      watch(queue);
    });
  open.use([&](Device &device, Residency &residency) {
    Constants::Binding constants(open.constants, call, target.footprints,
                                 words);
    uint64_t number = bindForLaunch(call, residency, target.footprints, words);
    constants.bind();
    try {
      if (isSanitized)
        sanitizer::launch(device, call, target.footprints, words, number);
      else if (isTrial)
        tuner::runTrial(device, call, words, number);
      else
        device.launch(*device.queue, call, words, number, batchDepth > 0);
    } catch (const Error &error) {
      // Its outputs count as written, but may hold anything.
      if (error.kind != OffloadErrorFault)
        residency.dropSuspect(number);
      throw;
    }
    watch(*device.queue);
  });
}

void offloadRtLaunch(const abi::Call *call, int64_t index, uint64_t *words) {
  const abi::Geometry &geometry = getGeometry(*call, words);
  std::unique_ptr<Error> failure(std::exchange(imageFailure, nullptr));
  if (hasStopped(*call) || !geometry.threads[0] || !geometry.threads[1] ||
      !geometry.threads[2])
    return;
  if (failure)
    return report(*failure, call->location);
  reclaimElsewhere(call, index, words);
  guard(call->location, [&] {
    launch(*call, findTarget(*call, index, words, Purpose::Launch), words);
  });
}

void offloadRtPick(const abi::Call *call, int64_t index, uint64_t *words) {
  tuner::Pick picked = {0, false};
  guard(call->location, [&] {
    OpenDevice &open = findTarget(*call, index, words, Purpose::Other).open;
    open.useQueue([&](Queue &queue) {
      picked = tuner::pick(open.device, *call, words[0],
                           !queue.captures && !hasFailed());
    });
  });
  words[0] = picked.choice;
  words[1] = picked.isTrial;
}

void offloadRtTranslate(const abi::Call *call, int64_t index, uint64_t *words) {
  uint64_t &stream = words[call->numWords - 2],
           &ready = words[call->numWords - 1];
  ready = false;
  if (hasFailed())
    return;
  reclaimElsewhere(call, index, words);
  onDevice(
      call, index, words, Purpose::Launch,
      [&](Device &device, Residency &residency, const Footprint *footprints) {
        bindForLaunch(*call, residency, footprints, words);
        stream = uint64_t(device.queue->stream->share());
        ready = true;
      });
}

void offloadRtBatch(const abi::Call *call, int64_t, uint64_t *) {
  batchDepth += call->flags & abi::Call::End ? -1 : 1;
  if (batchDepth == 0)
    guard(call->location, [] {
      Platform::get().forEachUsed([](OpenDevice &open) {
        open.useQueue([](Queue &queue) { queue.stream->flush(); });
      });
    });
}

void offloadRtSync(const abi::Call *call, int64_t index, uint64_t *words) {
  guard(call->location, [&] {
    waitOn(findTarget(*call, index, words, Purpose::Other).open,
           /*always=*/true);
  });
}

void offloadRtDeviceCount(const abi::Call *call, int64_t, uint64_t *words) {
  words[0] = 0;
  guard(call->location,
        [&] { words[0] = Platform::get().count(call->module); });
}

void offloadRtFindImage(const abi::Call *call, int64_t index, uint64_t *words) {
  words[0] = 0;
  delete std::exchange(imageFailure, nullptr);
  if (hasFailed() || !call->module->numImages)
    return;
  guard(call->location, [&] {
    try {
      OpenDevice &open = Platform::get().open(call->module, index);
      words[0] = open.device.backend->findImage(*call->module);
    } catch (const Error &error) {
      imageFailure = new Error(error);
    }
  });
}

/// Runs `action(residency, footprint, list)` on the call's list, lent or not.
template <typename Action>
static void onList(const abi::Call *call, int64_t index, uint64_t *words,
                   Action &&action) {
  List list = List::of(words, call->buffers[0].elementBytes);
  reclaimElsewhere(call, index, words);
  if (hasFailed() || !list.count)
    return;
  onDevice(call, index, words, Purpose::Other,
           [&](Device &, Residency &residency, const Footprint *footprints) {
             // The launch is about to fetch the list, and then a verdict can be
             // kept.
             if (call->flags & abi::Call::Cached)
               residency.cache(*call, footprints);
             action(residency, *measureAll(*call, words), list);
           });
}

static void scan(const abi::Call *call, int64_t index, uint64_t *words,
                 bool mayDefer) {
  std::optional<ListRange> range = ListRange();
  onList(call, index, words,
         [&](Residency &residency, const Footprint &footprint, List list) {
           range = residency.scan(*call, footprint, list, int64_t(words[4]),
                                  mayDefer);
         });
  words[0] = range.value_or(ListRange()).least;
  words[1] = range.value_or(ListRange()).greatest;
  words[2] = !range;
}

void offloadRtScanList(const abi::Call *call, int64_t index, uint64_t *words) {
  scan(call, index, words, /*mayDefer=*/false);
}

void offloadRtTryScanList(const abi::Call *call, int64_t index,
                          uint64_t *words) {
  scan(call, index, words, /*mayDefer=*/true);
}

void offloadRtKeepScan(const abi::Call *call, int64_t index, uint64_t *words) {
  onList(call, index, words,
         [&](Residency &residency, const Footprint &footprint, List list) {
           if (Verdicts *verdicts = residency.findVerdicts(*call, footprint))
             verdicts->add(footprint, list,
                           {int64_t(words[4]), int64_t(words[5])});
         });
}

void offloadRtDisjoint(const abi::Call *call, int64_t, uint64_t *words) {
  unsigned first = 0, second = 0;
  try {
    words[0] = !findAlias(*call, measureAll(*call, words), first, second);
  } catch (const Error &) {
    // The launch that this guards will report it.
    words[0] = false;
  }
}

void offloadRtLocate(const abi::Call *call, int64_t, uint64_t *words) {
  bool onDevice = false, lent = false;
  for (unsigned i = 0; i < call->numBuffers && !lent; ++i) {
    Footprint footprint;
    bool valid = !measure(call->buffers[i], words, footprint);
    lent = Scope::get() && Scope::get()->isLent(footprint.begin);
    if (valid && !onDevice && !lent)
      guard(call->location, [&] {
        Platform::get().forEachUsed([&](OpenDevice &open) {
          open.use([&](Device &, Residency &residency) {
            onDevice |= residency.hasAny(footprint);
          });
        });
      });
  }
  words[0] = onDevice || lent;
  words[1] = lent;
}

void offloadRtWeigh(const abi::Call *call, int64_t index, uint64_t *words) {
  Load load = {words[0], words[1], words[2]};
  offloadRtLocate(call, index, words);
  bool isOnDevice = words[0];
  words[0] = uint64_t(abi::selectedDevice);
  if (!isOnDevice && !hasFailed() && isSoonerOnCpu(load) &&
      Platform::get().mayLeaveGpu(*call->module))
    words[0] = uint64_t(abi::hostDevice);
}

void offloadRtHasFailed(const abi::Call *call, int64_t, uint64_t *words) {
  words[0] = hasStopped(*call);
}

void offloadRtHostAccess(const abi::Call *call, int64_t, uint64_t *words) {
  guard(call->location, [&] {
    Footprint footprint;
    if (measure(call->buffers[0], words, footprint) || footprint.empty())
      return;
    Platform::get().forEachOpen([&](OpenDevice &open) {
      open.use([&](Device &device, Residency &residency) {
        sanitizer::checkHostAccess(device, residency, *call, footprint);
      });
    });
  });
}

void offloadRtFail(const abi::Call *call, int64_t, uint64_t *words) {
  // The fault of an earlier launch comes first.
  guard(call->location, [] {
    Platform::get().forEachUsed(
        [](OpenDevice &open) { waitOn(open, /*always=*/false); });
  });
  report({OffloadErrorInvalid,
          substitute(call->text, reinterpret_cast<int64_t *>(words)),
          {}},
         call->location);
}

void offloadSynchronize() {
  guard("offloadSynchronize", [] { Platform::get().waitForAll(); });
}

static std::mutex pinnedMutex;
static auto *pinnedBlocks = new std::unordered_map<void *, OpenDevice *>();

void *offloadAllocPinned(size_t bytes) {
  char *memory = nullptr;
  guard("offloadAllocPinned", [&] {
    if (!Platform::get().pinsMemory()) {
      if (bytes < SIZE_MAX - 256)
        memory = static_cast<char *>(
            std::aligned_alloc(256, (bytes / 256 + 1) * 256));
      return;
    }
    OpenDevice &open = Platform::get().open(nullptr, abi::selectedDevice);
    open.use([&](Device &device, Residency &) {
      memory = device.backend->allocatePinned(bytes ? bytes : 1);
      if (!memory)
        return;
      std::lock_guard lock(pinnedMutex);
      pinnedBlocks->emplace(memory, &open);
    });
  });
  return memory;
}

void offloadFreePinned(void *memory) {
  std::unique_lock lock(pinnedMutex);
  auto block = pinnedBlocks->extract(memory);
  if (!block)
    return std::free(memory);
  lock.unlock();
  guard("offloadFreePinned", [&] {
    block.mapped()->use([&](Device &device, Residency &) {
      device.backend->deallocatePinned(memory);
    });
  });
}
