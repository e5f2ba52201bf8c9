//===- Team.cpp - The threads that run CPU kernels ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Host/Team.h"

#include "Runtime/Host/Signals.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fpu_control.h>
#include <linux/futex.h>
#include <strings.h>
#include <sys/syscall.h>
#include <system_error>
#include <thread>
#include <unistd.h>
#include <vector>

using namespace offloadrt;

constexpr int maxThreads = 1024;

// A thread's rounding, and its treatment of subnormals. <fenv.h> would make
// programs link libm.
#if defined(__x86_64__)
static unsigned getFloatMode() { return __builtin_ia32_stmxcsr(); }
static void setFloatMode(unsigned mode) { __builtin_ia32_ldmxcsr(mode); }
#else
static unsigned getFloatMode() {
  fpu_control_t mode;
  _FPU_GETCW(mode);
  return mode;
}
static void setFloatMode(fpu_control_t mode) { _FPU_SETCW(mode); }
#endif

namespace {

/// A number that a thread waits on: awake for a while, and then asleep.
class alignas(128) Signal {
public:
  template <typename Test>
  void waitUntil(Test test, std::chrono::microseconds awake) {
    auto until = std::chrono::steady_clock::time_point::max();
    for (int spins = 1; !test(value.load(std::memory_order_acquire)); ++spins) {
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
      if (spins % 64)
        continue;
      auto now = std::chrono::steady_clock::now();
      until = std::min(until, now + awake);
      if (now < until)
        continue;
      isAsleep = true;
      if (int seen = value; !test(seen))
        syscall(SYS_futex, &value, FUTEX_WAIT_PRIVATE, seen, nullptr);
      isAsleep = false;
    }
  }

  /// Follows a change of the value.
  void wake() {
    if (isAsleep)
      syscall(SYS_futex, &value, FUTEX_WAKE_PRIVATE, 1);
  }

  std::atomic<int> value = 0;

private:
  std::atomic<bool> isAsleep = false;
};

struct Job {
  abi::Task *task;
  void *data;
  int64_t count, numShares;
  bool backwards;
  unsigned floatMode;
};

class Team {
public:
  Team();

  /// Returns the signal that a task met, or 0.
  int run(abi::Task *task, void *data, int64_t count, bool zigzags);

  std::atomic<bool> isBusy = false;

private:
  void serve(int member);
  void runShare(int64_t share);

  /// One for each member, of whom the caller is the first: whether its share
  /// awaits a taker.
  std::vector<Signal> offers;
  int size = 1;
  std::chrono::microseconds awake{1000};
  Job job = {};
  bool turn = false;
  Signal unfinished;
  std::atomic<int> signal = 0;
};

} // namespace

int offloadrt::countTeamThreads() {
  const char *asked = std::getenv("OMP_NUM_THREADS");
  long count = asked ? std::strtol(asked, nullptr, 10) : 0;
  if (cpu_set_t cpus; count < 1 && !sched_getaffinity(0, sizeof cpus, &cpus))
    count = CPU_COUNT(&cpus);
  return int(std::clamp<long>(count, 1, maxThreads));
}

Team::Team() : offers(countTeamThreads()) {
  if (const char *policy = std::getenv("OMP_WAIT_POLICY");
      policy && !strcasecmp(policy, "passive"))
    awake = {};
  // A signal that is sent to the process is for one of its own threads.
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  try {
    for (; size < int(offers.size()); ++size)
      std::thread(&Team::serve, this, size).detach();
  } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch)
    // A smaller team gives the same results.
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

/// A member has the same share in each launch, and so finds it in its cache.
void Team::runShare(int64_t share) {
  struct Share {
    const Job &job;
    int64_t first, end;
  } ranges{job, share * job.count / job.numShares,
           (share + 1) * job.count / job.numShares};
  if (int met = catchSignals(
          [](void *data) {
            auto [job, first, end] = *static_cast<Share *>(data);
            for (int64_t i = first; i < end; ++i)
              job.task(job.data, job.backwards ? first + end - 1 - i : i);
          },
          &ranges))
    signal = met;
  if (--unfinished.value == 0)
    unfinished.wake();
}

void Team::serve(int member) {
  while (true) {
    offers[member].waitUntil([](int offered) { return offered; }, awake);
    if (!offers[member].value.exchange(0))
      continue;
    setFloatMode(job.floatMode);
    runShare(member);
  }
}

int Team::run(abi::Task *task, void *data, int64_t count, bool zigzags) {
  turn ^= zigzags;
  job = {task,
         data,
         count,
         std::min<int64_t>(size, count),
         zigzags && turn,
         getFloatMode()};
  unfinished.value = int(job.numShares);
  for (int64_t share = 1; share < job.numShares; ++share) {
    offers[share].value = 1;
    offers[share].wake();
  }
  runShare(0);
  // On a busy machine a member may be long in coming.
  for (int64_t share = job.numShares - 1; share > 0; --share)
    if (offers[share].value && offers[share].value.exchange(0))
      runShare(share);
  unfinished.waitUntil([](int left) { return !left; }, awake);
  return signal.exchange(0);
}

/// It is never destroyed. A forked child has none of its threads, and makes
/// another.
static std::atomic<Team *> team;
static std::atomic<bool> isStarting;

static Team *claimTeam() {
  if (!team && !isStarting.exchange(true)) {
    static int registered = pthread_atfork(nullptr, nullptr, [] {
      team = nullptr;
      isStarting = false;
    });
    (void)registered;
    team = new Team();
  }
  Team *found = team;
  return found && !found->isBusy.exchange(true) ? found : nullptr;
}

void offloadrt::runOnTeam(abi::Task *task, void *data, int64_t count,
                          int64_t zigzags) {
  Team *claimed = claimTeam();
  if (!claimed) {
    for (int64_t range = 0; range < count; ++range)
      task(data, range);
    return;
  }
  int signal = claimed->run(task, data, count, zigzags);
  claimed->isBusy = false;
  if (signal)
    passSignalOn(signal);
}
