//===- Lists.cpp - Checking the list of an indexed region -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Reclaim.h"
#include "Runtime/Core/Target.h"

using namespace offloadrt;

/// Runs `action(residency, footprint, list)` on the call's list, lent or not.
template <typename Action>
static void onList(const abi::Call *call, int64_t index, uint64_t *words,
                   Action &&action) {
  List list = List::of(words, call->buffers[0].elementBytes);
  reclaimElsewhere(call, index);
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
