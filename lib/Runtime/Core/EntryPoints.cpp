//===- EntryPoints.cpp - What compiled code calls -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Reclaim.h"
#include "Runtime/Core/Sanitizer.h"
#include "Runtime/Core/Target.h"
#include "Runtime/Core/Tuner.h"

#include <algorithm>
#include <utility>

using namespace offloadrt;

/// How many loops of nothing but launches this thread is in.
static thread_local int batchDepth;

/// Why `offloadRtFindImage` failed, for the next launch. Were that to try again
/// and succeed, it would run one image with the shape of another. It is a plain
/// pointer, since an exit handler may launch.
static thread_local Error *imageFailure;

/// Whether this thread has failed, or its caller now wants it to stop.
static bool hasStopped(const abi::Call &call) {
  if (Scope *scope = Scope::get();
      scope && !hasFailed() && scope->isCancelled())
    report({OffloadErrorInvalid, "the caller stopped the call", {}},
           call.location);
  return hasFailed();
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

/// Waits for this thread's queue on a device, or only if it may have a fault.
static void waitOn(OpenDevice &open, bool always) {
  if (mayHaveCached())
    open.use([&](Device &, Residency &residency) { residency.wait(always); });
  else
    open.useQueue(
        [&](Queue &queue) { always ? queue.wait() : queue.settle(); });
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
  reclaimElsewhere(call, index);
  transfer(call, index, words, Purpose::Other,
           [&](Residency &residency, const Footprint *footprints) {
             if (call->flags & abi::Call::Sanitized)
               sanitizer::beforeTo(residency, *call, footprints);
             residency.to(*call, footprints);
           });
}

void offloadRtFrom(const abi::Call *call, int64_t index, uint64_t *words) {
  reclaimElsewhere(call, index);
  transfer(call, index, words, Purpose::Other,
           [&](Residency &residency, const Footprint *footprints) {
             if (call->flags & abi::Call::Sanitized)
               sanitizer::beforeFrom(residency, *call, footprints);
             residency.from(*call, footprints);
           });
}

void offloadRtUpdate(const abi::Call *call, int64_t index, uint64_t *words) {
  reclaimElsewhere(call, index);
  transfer(call, index, words, Purpose::Other,
           [&](Residency &residency, const Footprint *footprints) {
             residency.update(*call, footprints);
             if (call->flags & abi::Call::Sanitized)
               sanitizer::afterUpdate(*call, footprints);
           });
}

void offloadRtTryReserve(const abi::Call *call, int64_t index,
                         uint64_t *words) {
  bool isReserved = false;
  if (!hasStopped(*call)) {
    reclaimElsewhere(call, index);
    onDevice(call, index, words, Purpose::Other,
             [&](Device &, Residency &residency, const Footprint *footprints) {
               isReserved = residency.tryReserve(*call, footprints);
             });
  }
  words[0] = isReserved;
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
    Constants::Binding constants(open.constants, residency, call,
                                 target.footprints, words);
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
  reclaimElsewhere(call, index);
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
  reclaimElsewhere(call, index);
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
  // If the results stay on the device, so should all that goes into them.
  bool onDevice = Scope::get() && Scope::get()->results, lent = false;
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
