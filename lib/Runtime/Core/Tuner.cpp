//===- Tuner.cpp - Timing a kernel's schedules ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Tuner.h"

#include "ABI/Tuning.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>

using namespace offloadrt;
namespace fs = std::filesystem;

/// The first of a schedule's runs only loads its code and warms the caches.
constexpr int numRuns = 4;
/// Another schedule must beat the cost model's by more than noise.
constexpr double margin = 0.97;

namespace {

/// The choices so far, which are also kept in a file.
class Record {
public:
  /// It is never destroyed, since an exit handler may launch.
  static Record &get() {
    static auto *record = new Record();
    return *record;
  }

  std::optional<unsigned> find(const abi::Tuning &entry) {
    std::lock_guard lock(mutex);
    auto found = choices.find({entry.key, entry.device, entry.scale});
    return found == choices.end() ? std::nullopt : std::optional(found->second);
  }

  void add(const abi::Tuning &entry, const std::string &comment) {
    std::lock_guard lock(mutex);
    choices[{entry.key, entry.device, entry.scale}] = entry.choice;
    std::error_code ignored;
    if (isCache && fs::create_directories(file.parent_path(), ignored))
      fs::permissions(file.parent_path(), fs::perms::owner_all, ignored);
    // One short write to its end is whole, whoever else is writing.
    if (!(std::ofstream(file, std::ios::app)
          << entry.write(comment) << std::flush))
      std::fprintf(stderr,
                   "offload: warning: cannot write to '%s', so the next "
                   "process will tune again\n",
                   file.c_str());
  }

private:
  Record() {
    auto get = [](const char *name) -> fs::path {
      const char *value = std::getenv(name);
      return value ? value : "";
    };
    fs::path base = get("XDG_CACHE_HOME"), cache = get("OFFLOAD_CACHE_DIR");
    if (cache.empty())
      cache = (base.empty() ? get("HOME") / ".cache" : base) / "mlir-offload";
    isCache = get("OFFLOAD_TUNING").empty();
    file = isCache ? cache / "tuning.txt" : get("OFFLOAD_TUNING");
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);)
      if (abi::Tuning entry; entry.read(line))
        choices[{entry.key, entry.device, entry.scale}] = entry.choice;
  }

  std::mutex mutex;
  fs::path file;
  bool isCache;
  std::map<std::tuple<std::string, std::string, unsigned>, unsigned> choices;
};

/// The trials that one thread is making. It needs no destructor.
struct Trials {
  const abi::Call *call = nullptr;
  unsigned count = 0;
  bool isDue = false;
  /// In microseconds; infinite for one that could not be made.
  double times[abi::maxSchedules] = {};
};
thread_local Trials trials;

} // namespace

tuner::Pick tuner::pick(Device &device, const abi::Call &call, uint64_t threads,
                        bool mayTry) {
  std::string_view text = call.text, subject = text.substr(text.find(' ') + 1);
  abi::Tuning entry{std::string(text.substr(0, text.find(' '))),
                    device.name.substr(0, device.name.find(':')) + "/" +
                        std::to_string(device.backend->getMemorySize() >> 30),
                    unsigned(63 - __builtin_clzll(threads | 1)) / 2};
  std::optional<unsigned> known = Record::get().find(entry);
  if (known || !mayTry || !threads) {
    trials = {};
    return {known < call.kernel ? known.value_or(0) : 0, false};
  }
  if (trials.call != &call)
    trials = {&call};
  auto say = [&](const std::string &progress) {
    std::fprintf(stderr, "%s\n",
                 concat("offload: tuning ", subject, " with ", threads,
                        " threads: ", progress)
                     .c_str());
  };
  if (trials.count) {
    double time = trials.times[trials.count - 1];
    say(concat("schedule ", trials.count, " of ", call.kernel,
               std::isinf(time) ? " could not be timed"
                                : concat(" takes ", time, " us")));
  }
  if (trials.count < call.kernel) {
    trials.times[trials.count] = INFINITY;
    trials.isDue = true;
    return {trials.count++, true};
  }
  double *best = std::min_element(trials.times, trials.times + trials.count);
  entry.choice = *best < margin * trials.times[0] ? best - trials.times : 0;
  say(concat("it takes schedule ", entry.choice + 1));
  Record::get().add(entry, concat(subject, " at ", call.location));
  trials = {};
  return {entry.choice, false};
}

bool tuner::isInTrial() { return trials.isDue; }

namespace {
/// Stands in for a buffer that the launch writes.
struct Double {
  Double(Device &device, const Footprint &original)
      : device(device), original(original),
        block(device.pool.allocate(original.end() - original.begin + 16,
                                   *device.queue)) {}
  Double(const Double &) = delete;
  ~Double() {
    if (block.memory)
      device.pool.release(block);
  }

  /// It keeps the alignment.
  char *getAddress() const { return block.memory + original.begin % 16; }
  void refill() {
    device.markUsed(block);
    // The gaps of a host's buffer may be another thread's.
    if (!device.backend->sharesHostMemory())
      return copy(original.begin, original.end() - original.begin);
    original.forEachPlane(
        [&](int64_t at, int64_t width, int64_t rows, int64_t pitch) {
          for (int64_t row = 0; row < rows; ++row)
            copy(at + row * pitch, width);
        });
  }

  Device &device;
  Footprint original;
  MemoryPool::Block block;

private:
  void copy(int64_t from, int64_t bytes) {
    device.queue->stream->copyWithinDevice(
        getAddress() + (from - original.begin),
        reinterpret_cast<const char *>(from), bytes);
  }
};
} // namespace

void tuner::runTrial(Device &device, const abi::Call &call,
                     const uint64_t *given, uint64_t number) {
  trials.isDue = false;
  std::vector<uint64_t> words(given, given + call.numWords);
  std::list<Double> doubles;
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    const abi::Buffer &buffer = call.buffers[i];
    Footprint footprint;
    if (!(buffer.flags & abi::Buffer::Written))
      continue;
    if (measure(buffer, given, footprint))
      return;
    if (footprint.empty())
      continue;
    if (!doubles.emplace_back(device, footprint).block.memory)
      return;
    words[buffer.word] +=
        uint64_t(doubles.back().getAddress()) - footprint.begin;
  }
  Queue &queue = *device.queue;
  double &best = trials.times[trials.count - 1];
  for (int run = 0; run < numRuns; ++run) {
    for (Double &each : doubles)
      each.refill();
    std::vector<uint64_t> own = words;
    std::unique_ptr<Timer> timer = queue.stream->startTimer();
    queue.launch(call, own.data(), number, /*mayHold=*/false, nullptr, nullptr);
    timer->stop();
    std::chrono::duration<double, std::micro> time = timer->read().length;
    if (run)
      best = std::min(best, time.count());
  }
}
