//===- Profile.cpp - Timing a device's kernels and copies -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Profile.h"

#include "Runtime/Core/Footprint.h"

#include <algorithm>
#include <set>
#include <utility>

using namespace offloadrt;

/// Timers are read in groups, so that most launches do not pay for it.
constexpr size_t timersPerGroup = 256;

/// The bytes of the buffers that have the flag. Those that are the same, or are
/// contiguous and overlap, count once.
static int64_t countBytes(const abi::Call &call, const uint64_t *words,
                          abi::Buffer::Flags flag) {
  std::vector<Footprint> all;
  for (unsigned i = 0; i < call.numBuffers; ++i)
    if (Footprint footprint;
        call.buffers[i].flags & flag &&
        !measure(call.buffers[i], words, footprint) &&
        std::find(all.begin(), all.end(), footprint) == all.end())
      all.push_back(footprint);
  std::sort(all.begin(), all.end(),
            [](const auto &a, const auto &b) { return a.begin < b.begin; });
  int64_t bytes = 0, end = 0;
  for (const Footprint &footprint : all) {
    if (footprint.rank || footprint.empty()) {
      bytes += footprint.bytes();
    } else if (footprint.end() > end) {
      bytes += footprint.end() - std::max(footprint.begin, end);
      end = footprint.end();
    }
  }
  return bytes;
}

Profile::Profile(std::string device, const Backend &backend) {
  measured.device = std::move(device);
  measured.peakBandwidth = backend.getPeakBandwidth();
}

void Profile::launch(Stream &stream, bool captures, const abi::Call &call,
                     uint64_t *words) {
  // A graph runs when its owner pleases, and any number of times.
  if (captures) {
    stream.launch(call, words, /*mayHold=*/false);
    std::lock_guard lock(mutex);
    ++measured.numCaptured;
    return;
  }
  abi::Call alone = call;
  alone.flags &= ~uint32_t(abi::Call::StartsEarly);
  stream.load(call, words);
  time(stream, {call.text, call.location, /*isKernel=*/true},
       countBytes(call, words, abi::Buffer::CopyIn) +
           countBytes(call, words, abi::Buffer::Written),
       [&] { stream.launch(alone, words, /*mayHold=*/false); });
}

void Profile::copy(Stream &stream, const abi::Call &call, bool toDevice,
                   int64_t bytes, const std::function<void()> &copy) {
  time(stream,
       {toDevice ? "copy to the device" : "copy from the device", call.location,
        /*isKernel=*/false},
       bytes, copy);
}

void Profile::time(Stream &stream, Measurements::Site site, int64_t bytes,
                   const std::function<void()> &work) {
  std::unique_lock lock(mutex);
  if (pending.size() >= collectAt) {
    collect(/*waits=*/false);
    collectAt = pending.size() + timersPerGroup;
  }
  lock.unlock();
  std::unique_ptr<Timer> timer = stream.startTimer();
  work();
  timer->stop();
  lock.lock();
  pending.push_back({std::move(site), &stream, bytes, std::move(timer)});
}

void Profile::collect(bool waits) {
  std::set<const Stream *> busy;
  for (auto next = pending.begin(); next != pending.end();) {
    auto run = next++;
    if (!waits && (busy.count(run->stream) || !run->timer->hasFinished())) {
      busy.insert(run->stream);
      continue;
    }
    Interval interval = run->timer->read();
    Track &track =
        tracks.try_emplace(run->stream, Track{tracks.size(), {}}).first->second;
    // The device's clock is matched to the host's only roughly, and a viewer
    // drops spans that overlap.
    interval.start = std::max(interval.start, track.end);
    track.end = interval.start + interval.length;

    auto &[site, total] = *measured.totals.try_emplace(run->site).first;
    ++total.count;
    total.bytes += double(run->bytes);
    total.time += interval.length;
    if (measured.timeline.size() < Measurements::maxSpans)
      measured.timeline.push_back({&site, track.number, run->bytes, interval});
    pending.erase(run);
  }
}

Measurements Profile::finish() {
  std::lock_guard lock(mutex);
  collect(/*waits=*/true);
  measured.numStreams = tracks.size();
  return std::exchange(measured, {});
}
