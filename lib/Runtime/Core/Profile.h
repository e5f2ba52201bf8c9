//===- Profile.h - Timing a device's kernels and copies ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_PROFILE_H
#define OFFLOAD_LIB_RUNTIME_CORE_PROFILE_H

#include "Runtime/Core/Backend.h"

#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <vector>

namespace offloadrt {

/// What `OFFLOAD_PROFILE` has measured on one device.
struct Measurements {
  /// A launch or a copy in the source. It outlives the program that has it.
  struct Site {
    std::string name, location;
    bool isKernel;

    bool operator<(const Site &other) const {
      return std::tie(name, location, isKernel) <
             std::tie(other.name, other.location, other.isKernel);
    }
  };
  struct Total {
    uint64_t count = 0;
    double bytes = 0;
    Clock::duration time{};
  };
  /// One run of a site.
  struct Span {
    const Site *site;
    size_t stream;
    int64_t bytes;
    Interval interval;
  };
  /// The totals go on counting when the timeline is this long.
  static constexpr size_t maxSpans = 1000000;

  std::string device;
  double peakBandwidth = 0;
  std::map<Site, Total> totals;
  std::vector<Span> timeline;
  size_t numStreams = 0;
  /// The launches that went into the caller's graphs.
  uint64_t numCaptured = 0;
};

/// Takes them, and waits for the device only in `finish`. Any thread may use
/// it, within a `Backend::Use`.
class Profile {
public:
  Profile(std::string device, const Backend &backend);

  /// Launches the kernel alone: in no graph of ours, and with no early start.
  void launch(Stream &stream, bool captures, const abi::Call &call,
              uint64_t *words);
  /// Times what `copy` queues on the stream.
  void copy(Stream &stream, const abi::Call &call, bool toDevice, int64_t bytes,
            const std::function<void()> &copy);

  /// Waits for all that it has timed, and hands over the measurements.
  Measurements finish();

private:
  struct Pending {
    Measurements::Site site;
    const Stream *stream;
    int64_t bytes;
    std::unique_ptr<Timer> timer;
  };
  struct Track {
    size_t number;
    Clock::time_point end;
  };

  void time(Stream &stream, Measurements::Site site, int64_t bytes,
            const std::function<void()> &work);
  void collect(bool waits);

  std::mutex mutex;
  Measurements measured;
  std::list<Pending> pending;
  size_t collectAt = 0;
  std::map<const Stream *, Track> tracks;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_PROFILE_H
