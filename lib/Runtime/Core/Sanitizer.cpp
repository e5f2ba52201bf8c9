//===- Sanitizer.cpp - Finding what the proofs leave open -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Sanitizer.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

using namespace offloadrt;
using abi::Event;

namespace {

/// Runs of addresses, each with the location that put it there.
class Runs {
public:
  const char *find(int64_t begin, int64_t end) const {
    auto it = runs.upper_bound(begin);
    return it != runs.end() && it->second.first < end ? it->second.second
                                                      : nullptr;
  }
  void remove(int64_t begin, int64_t end) {
    for (auto it = runs.upper_bound(begin);
         it != runs.end() && it->second.first < end;) {
      auto [last, run] = *it;
      it = runs.erase(it);
      if (run.first < begin)
        runs[begin] = run;
      if (last > end)
        runs[last] = {end, run.second};
    }
  }
  void add(int64_t begin, int64_t end, const char *location) {
    remove(begin, end);
    if (begin < end)
      runs[end] = {begin, location};
  }
  /// Adds the bytes, or with no location removes them.
  void set(const Footprint &footprint, const char *location) {
    footprint.forEachPlane(
        [&](int64_t at, int64_t width, int64_t rows, int64_t pitch) {
          for (int64_t row = 0; row < rows; ++row, at += pitch)
            location ? add(at, at + width, location) : remove(at, at + width);
        });
  }
  const char *find(const Footprint &footprint) const {
    const char *found = nullptr;
    if (find(footprint.begin, footprint.end()))
      footprint.forEachPlane(
          [&](int64_t at, int64_t width, int64_t rows, int64_t pitch) {
            for (int64_t row = 0; row < rows && !found; ++row, at += pitch)
              found = find(at, at + width);
          });
    return found;
  }

private:
  /// By their ends.
  std::map<int64_t, std::pair<int64_t, const char *>> runs;
};

/// What is known of host addresses between launches.
struct Shadow {
  std::mutex mutex;
  Runs undefinedOnDevice, undefinedOnHost, newerOnHost;
};
Shadow &shadow = *new Shadow();

struct Touch {
  const char *site = nullptr;
  int64_t block = 0, thread = 0, epoch = 0;
  Event event = Event::Read;
  /// What the event came with.
  int64_t number = 0;
};

/// The last write; the first read, and two threads' latest reads.
struct History {
  Touch write, reads[3];
};

class Watcher {
public:
  Watcher(const abi::Call &call, const Footprint *footprints, uint64_t *words)
      : call(call), footprints(footprints), geometry(getGeometry(call, words)) {
    for (unsigned i = 0; i < call.numBuffers; ++i) {
      Footprint onDevice;
      measure(call.buffers[i], words, onDevice);
      begins.push_back(onDevice.begin);
    }
  }

  void handle(Event event, int64_t address, int64_t bytes, int64_t number,
              const char *site);
  std::optional<Error> fault;

private:
  void access(int64_t address, int64_t bytes);
  void checkRace(History &history, const char *rule);
  void checkPlace(int64_t address, int64_t bytes);
  void checkContents(int64_t address, int64_t bytes);
  void endRound();
  std::string describeThread(const Touch &touch) const;
  static const char *verb(const Touch &touch) {
    return touch.event == Event::Read    ? "reads"
           : touch.event == Event::Write ? "writes"
                                         : "atomically updates";
  }
  static const char *subject(const Touch &touch) {
    return touch.site + std::strlen(touch.site) + 1;
  }
  template <typename... Parts>
  void report(const Touch &touch, const Parts &...parts) {
    if (!fault)
      fault = Error{OffloadErrorFault,
                    concat("thread ", describeThread(touch), " ", parts...),
                    touch.site};
  }

  const abi::Call &call;
  const Footprint *footprints;
  /// Where each footprint begins on the device.
  std::vector<int64_t> begins;
  const abi::Geometry &geometry;
  Touch now, undefinedRead;
  int64_t sharedBegin = 0, sharedEnd = 0;
  std::unordered_map<int64_t, History> global, shared;
  Runs own, ownUndefined;
  /// Where each thread of the block waits in this round.
  std::vector<Touch> waiting;
  /// A shuffle takes two rounds, through which a barrier holds its threads.
  bool isShuffling = false;
  bool followsEarlierBlocks = false;
};

} // namespace

std::string Watcher::describeThread(const Touch &touch) const {
  uint64_t block = touch.block, thread = touch.thread;
  std::string text;
  for (int axis = 0; axis < 3; ++axis) {
    text += concat(axis ? ", " : "(",
                   block % geometry.grid[axis] * geometry.block[axis] +
                       thread % geometry.block[axis]);
    block /= geometry.grid[axis];
    thread /= geometry.block[axis];
  }
  return text + ")";
}

void Watcher::checkRace(History &history, const char *rule) {
  auto check = [&](const Touch &other) {
    bool ordered = other.block != now.block
                       ? followsEarlierBlocks
                       : other.thread == now.thread || other.epoch != now.epoch;
    if (other.site && !ordered &&
        (other.event != now.event || now.event == Event::Write))
      report(now, verb(now), " an element of ", subject(now), " that thread ",
             describeThread(other), " ", verb(other), " at ", other.site,
             ", with nothing to order them",
             now.number & other.number & abi::RaceFree ? abi::blameCompiler
                                                       : "",
             " [", rule, "]");
  };
  check(history.write);
  if (now.event != Event::Read) {
    for (const Touch &read : history.reads)
      check(read);
    // Of two atomics, the earlier is the one that more accesses can race with.
    if (now.event == Event::Write || !history.write.site ||
        history.write.event == Event::Write ||
        (history.write.block == now.block && history.write.epoch != now.epoch))
      history.write = now;
    return;
  }
  if (!history.reads[0].site)
    history.reads[0] = now;
  if (history.reads[1].thread != now.thread ||
      history.reads[1].block != now.block)
    history.reads[2] = history.reads[1];
  history.reads[1] = now;
}

/// Judges by the address alone, in case a check of an index is wrong.
void Watcher::checkPlace(int64_t address, int64_t bytes) {
  bool isInput = false;
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    int64_t host = footprints[i].begin + address - begins[i];
    auto holds = [&](int64_t byte) {
      return overlap(footprints[i], Footprint::contiguous(byte, byte + 1));
    };
    if (!holds(host) || !holds(host + bytes - 1))
      continue;
    if (now.event == Event::Read ||
        call.buffers[i].flags & abi::Buffer::Written)
      return;
    isInput = true;
  }
  report(now, verb(now), isInput ? " an input" : " outside every argument",
         " through ", subject(now), abi::blameCompiler,
         isInput ? " [no-escape]" : " [in-bounds]");
}

void Watcher::checkContents(int64_t address, int64_t bytes) {
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    int64_t offset = address - begins[i];
    int64_t host = footprints[i].begin + offset;
    if (offset < 0 || host >= footprints[i].end())
      continue;
    if (now.event == Event::Write) {
      shadow.undefinedOnDevice.remove(host, host + bytes);
      shadow.undefinedOnHost.remove(host, host + bytes);
      shadow.newerOnHost.remove(host, host + bytes);
    } else if (const char *where =
                   shadow.newerOnHost.find(host, host + bytes)) {
      report(now, "reads a stale element of ", subject(now),
             ": the host wrote it at ", where,
             " and made no 'update to' [residency]");
    } else if (const char *where =
                   shadow.undefinedOnDevice.find(host, host + bytes)) {
      report(now, "reads an element of ", subject(now), " that ", where,
             " left undefined [undefined]");
    }
    return;
  }
}

void Watcher::access(int64_t address, int64_t bytes) {
  bool reads = now.event != Event::Write;
  if (own.find(address, address + bytes)) {
    if (reads && ownUndefined.find(address, address + bytes))
      report(now, "reads an element of its own memory that it has not written "
                  "[undefined]");
    ownUndefined.remove(address, address + bytes);
  } else if (address >= sharedBegin && address < sharedEnd) {
    // Views of dynamic shared memory may have elements of different sizes.
    for (int64_t byte = address; byte < address + bytes; ++byte) {
      History &history = shared[byte];
      if (reads && !history.write.site && !undefinedRead.site)
        undefinedRead = now;
      checkRace(history, "workgroup");
    }
  } else {
    if (now.number & abi::StaysInside)
      checkPlace(address, bytes);
    checkRace(global[address], "one-owner");
    checkContents(address, bytes);
  }
}

void Watcher::endRound() {
  // A later thread's write would have made this a race, which says more.
  if (undefinedRead.site)
    report(undefinedRead, "reads an element of ", subject(undefinedRead),
           " that no thread has written [undefined]");
  auto find = [&](Event event) {
    return std::find_if(
        waiting.begin(), waiting.end(),
        [&](const Touch &touch) { return touch.site && touch.event == event; });
  };
  for (const Touch &reader : waiting) {
    int64_t source = reader.number - 1;
    if (reader.site && reader.event == Event::Shuffle &&
        size_t(source) < waiting.size() && waiting[source].site != reader.site)
      report(reader, "shuffles from thread ",
             describeThread({nullptr, now.block, source}),
             ", which does not reach this shuffle [workgroup]");
  }
  bool wasShuffling =
      std::exchange(isShuffling, find(Event::Shuffle) != waiting.end());
  if (wasShuffling || isShuffling) {
    for (Touch &touch : waiting)
      if (touch.event == Event::Shuffle)
        touch = {};
    return;
  }
  auto first = find(Event::Barrier);
  for (size_t i = 0; first != waiting.end() && i < waiting.size(); ++i)
    if (waiting[i].site != first->site)
      report(*first, "waits at this barrier, but thread ",
             describeThread({nullptr, now.block, int64_t(i)}),
             waiting[i].site ? concat(" waits at ", waiting[i].site)
                             : " has ended",
             " [workgroup]");
  now.epoch += first != waiting.end();
  waiting.assign(geometry.block[0] * geometry.block[1] * geometry.block[2], {});
}

void Watcher::handle(Event event, int64_t address, int64_t bytes,
                     int64_t number, const char *site) {
  now.site = site;
  now.event = event;
  now.number = number;
  switch (event) {
  case Event::BeginBlock:
    waiting.clear();
    isShuffling = followsEarlierBlocks = false;
    endRound();
    now.block = number;
    sharedBegin = address;
    sharedEnd = address + bytes;
    shared.clear();
    own = ownUndefined = {};
    return;
  case Event::Switch:
    now.thread = number;
    return;
  case Event::Acquire:
    followsEarlierBlocks = true;
    return;
  case Event::EndRound:
    return endRound();
  case Event::Barrier:
  case Event::Shuffle:
    waiting[now.thread] = now;
    return;
  case Event::Private:
    own.add(address, address + bytes, site);
    return ownUndefined.set(Footprint::contiguous(address, address + bytes),
                            number ? nullptr : site);
  default:
    return access(address, bytes);
  }
}

static Watcher *watcher;

static void hook(uint64_t event, const char *address, int64_t bytes,
                 int64_t number, const char *site) {
  if (!watcher->fault)
    watcher->handle(Event(event), int64_t(address), bytes, number, site);
}

void sanitizer::launch(Device &device, const abi::Call &call,
                       const Footprint *footprints, uint64_t *words,
                       uint64_t number) {
  std::lock_guard lock(shadow.mutex);
  Watcher current(call, footprints, words);
  watcher = &current;
  device.launch(*device.queue, call, words, number, /*mayHold=*/false, hook);
  // A thread that fails a check ends early, and that is the first cause.
  device.queue->wait();
  hook(uint64_t(Event::EndRound), nullptr, 0, 0, nullptr);
  if (current.fault)
    throw Error(*current.fault);
}

void sanitizer::beforeTo(Residency &residency, const abi::Call &call,
                         const Footprint *footprints) {
  std::lock_guard lock(shadow.mutex);
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    if (footprints[i].empty() || residency.countHolds(footprints[i]))
      continue;
    bool copies = call.buffers[i].flags & abi::Buffer::CopyIn;
    shadow.newerOnHost.set(footprints[i], nullptr);
    // What `from discard` left undefined stays so until something writes it.
    if (!copies || !shadow.undefinedOnHost.find(footprints[i]))
      shadow.undefinedOnDevice.set(footprints[i],
                                   copies ? nullptr : call.location);
  }
}

void sanitizer::beforeFrom(Residency &residency, const abi::Call &call,
                           const Footprint *footprints) {
  std::lock_guard lock(shadow.mutex);
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    if (call.flags & abi::Call::Implicit ||
        call.buffers[i].flags & abi::Buffer::CopyOut ||
        residency.countHolds(footprints[i]) != 1 ||
        !residency.isStaleOnHost(footprints[i]))
      continue;
    shadow.undefinedOnHost.set(footprints[i], call.location);
    shadow.undefinedOnDevice.set(footprints[i], call.location);
  }
}

void sanitizer::afterUpdate(const abi::Call &call,
                            const Footprint *footprints) {
  std::lock_guard lock(shadow.mutex);
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    shadow.newerOnHost.set(footprints[i], nullptr);
    if (call.buffers[i].flags & abi::Buffer::CopyIn)
      shadow.undefinedOnDevice.set(footprints[i], nullptr);
  }
}

void sanitizer::checkHostAccess(Device &device, Residency &residency,
                                const abi::Call &call,
                                const Footprint &footprint) {
  std::lock_guard lock(shadow.mutex);
  auto event = Event(call.kernel);
  if (event == Event::Free && residency.countHolds(footprint))
    fail(OffloadErrorInvalid, "the host frees a buffer that is resident on ",
         device.name, " [residency]");
  if (event != Event::Write && event != Event::Free) {
    if (const char *where = shadow.undefinedOnHost.find(footprint))
      fail(OffloadErrorInvalid, "the host reads an element that ", where,
           " left undefined [undefined]");
    if (residency.isStaleOnHost(footprint) &&
        !shadow.newerOnHost.find(footprint))
      fail(OffloadErrorInvalid,
           "the host reads a stale element: the launch at ",
           residency.getLastWriter(footprint), " wrote it on ", device.name,
           ", and no 'update from' followed [residency]");
  }
  if (event == Event::Read)
    return;
  shadow.undefinedOnHost.set(footprint, nullptr);
  if (residency.countHolds(footprint))
    shadow.newerOnHost.set(footprint, call.location);
  else
    shadow.undefinedOnDevice.set(footprint, nullptr);
}
