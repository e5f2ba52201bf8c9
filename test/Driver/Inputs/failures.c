//===- failures.c - Failing each call of the driver in turn ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#define _GNU_SOURCE
#include "Client.h"

#include <sched.h>
#include <sys/mman.h>

/// Calls fail only inside the runtime, and not in what a case does itself.
#define TRY(...) (standinPause(false), resume(CALL(__VA_ARGS__)))
static bool resume(int outcome) {
  standinPause(true);
  EXPECT(outcome == 0 || standinGetFailed());
  return outcome == 0;
}

static void *stream;

// Each scenario checks its results unless a call fails, and says if none did.

/// The array keeps its address and gets new values, so a stale copy shows.
static bool addOnHost(int32_t size) {
  static int32_t *data, round;
  data = data ? data : malloc(size * sizeof *data);
  round += 10;
  for (int32_t i = 0; i < size; ++i)
    data[i] = round + i;
  Ints y = {data, data, 0, size, 1, false};
  if (!TRY(NULL, "add", I32(3), &y))
    return false;
  EXPECT_SERIES(NULL, y, round + 3, 1);
  return true;
}

static bool smallTransfer(void) { return addOnHost(100); }

/// Large enough to be staged in several pieces.
static bool largeTransfer(void) { return addOnHost((1 << 20) + 5); }

static bool stridedTransfer(void) {
  int32_t data[8][50] = {{0}};
  struct {
    int32_t *allocated, *aligned;
    int64_t offset, sizes[2], strides[2];
  } rows = {data[0], data[0], 0, {8, 20}, {50, 1}};
  if (!TRY(NULL, "addRows", I32(3), &rows))
    return false;
  for (int i = 0; i < 8 * 50; ++i)
    EXPECT_EQ(data[i / 50][i % 50], i % 50 < 20 ? 3 : 0);
  return true;
}

static bool loopOnHost(void) {
  static int32_t data[2][64];
  memset(data, 0, sizeof data);
  Ints x = {data[0], data[0], 0, 64, 1, false},
       y = {data[1], data[1], 0, 64, 1, false};
  if (!TRY(NULL, "bounce", INDEX(2), &x, &y))
    return false;
  EXPECT_ALL(NULL, x, 4);
  return true;
}

static Ints at, bad, x, y, total;

static void prepareDevice(void) {
  if (stream) {
    // Launches of a failed call may still be queued, on whatever stream.
    CU(cuCtxSynchronize());
  } else {
    useDevice(0);
    stream = createStream(CuNonBlocking);
    at = onDevice(64, 0, 1);
    bad = onDevice(64, -1, 1);
    x = onDevice(64, 0, 0);
    y = onDevice(64, 0, 0);
    total = onDevice(1, 0, 0);
  }
  fillWithZeros(stream, x);
  fillWithZeros(stream, total);
}

static bool reduction(void) {
  prepareDevice();
  int32_t ones[64];
  for (int i = 0; i < 64; ++i)
    ones[i] = 1;
  Ints host = {ones, ones, 0, 64, 1, false};
  if (!TRY(stream, "add", I32(2), &x) || !TRY(stream, "sum", &x, &total) ||
      !TRY(stream, "sumAt", &at, &host, &total))
    return false;
  EXPECT_ALL(stream, total, 3 * 64);
  return true;
}

/// A fault that could not be read must not spoil the next reduction.
static bool fault(void) {
  prepareDevice();
  standinPause(false);
  int outcome = CALL(stream, "sumAt", &bad, &x, &total);
  standinPause(true);
  EXPECT(outcome != 0);
  fillWithZeros(stream, total);
  if (!TRY(stream, "add", I32(2), &x) || !TRY(stream, "sumAt", &at, &x, &total))
    return false;
  EXPECT_ALL(stream, total, 2 * 64);
  return outcome == OffloadErrorFault;
}

static bool loop(void) {
  prepareDevice();
  long graphs = standinCountCalls("cuGraphLaunch");
  for (int i = 0; i < 4; ++i)
    if (!TRY(stream, "bounce", INDEX(2), &x, &y))
      return false;
  EXPECT_ALL(stream, x, 16);
  EXPECT(IsHip || standinGetFailed() ||
         standinCountCalls("cuGraphLaunch") > graphs);
  return true;
}

static bool capture(void) {
  prepareDevice();
  CU(cuStreamBeginCapture_v2(stream, CuGlobal));
  bool ran = TRY(stream, "bounceOffTemporary", INDEX(1), &x) &&
             TRY(stream, "sumAt", &at, &x, &total);
  void *graph = endCapture(stream);
  // Even part of a call must be safe to replay.
  CU(cuGraphLaunch(graph, stream));
  if (ran)
    EXPECT_ALL(stream, total, 2 * 64);
  CU(cuStreamSynchronize(stream));
  CU(cuGraphExecDestroy(graph));
  standinRunDestructors();
  standinPause(false);
  return resume(waitForAll()) && ran;
}

/// Every scenario starts with these, so one has them fail.
#define STARTING                                                               \
  "cuInit cuDriverGetVersion cuDeviceGetCount cuDeviceGetAttribute "           \
  "cuDevicePrimaryCtxRetain cuDeviceTotalMem_v2 "
/// These come before and after each step.
#define ENTERING                                                               \
  "cuCtxGetCurrent cuCtxSetCurrent cuThreadExchangeStreamCaptureMode"

typedef struct {
  const char *name;
  bool (*run)(void);
  const char *spared;
  /// How often it runs while calls fail. The first round is cold.
  int rounds;
  /// Whether it is cheap enough to look for leaks after every failure.
  bool isCheap;
} Scenario;

static const Scenario scenarios[] = {
    {"smallTransfer", smallTransfer, "", 2, true},
    {"largeTransfer", largeTransfer, STARTING ENTERING, 1, false},
    {"stridedTransfer", stridedTransfer, STARTING ENTERING, 2, true},
    {"loopOnHost", loopOnHost, STARTING, 1, true},
    {"reduction", reduction, STARTING, 1, true},
    {"fault", fault, STARTING ENTERING, 2, true},
    {"loop", loop, STARTING, 1, true},
    {"capture", capture, STARTING, 1, true},
};

/// What a child is to do, and which call it saw fail.
static struct Trial {
  Scenario scenario;
  long nth;
  enum StandinFailure how;
  char failed[64];
} *trial;

static const char *runFailing(void) {
  standinFail(trial->nth, trial->how);
  for (int i = 0; i < trial->scenario.rounds; ++i) {
    trial->scenario.run();
    if (standinGetFailed() && !trial->failed[0])
      snprintf(trial->failed, sizeof trial->failed, "%s", standinGetFailed());
  }
  return standinGetFailed();
}

static void recover(void) {
  standinFail(0, StandinOnce);
  expectsErrors = trial->scenario.run == fault;
  EXPECT(trial->scenario.run());
  expectsErrors = true;
}

/// What the driver would not take back stays alive, by no fault of ours.
static bool releases(const char *function) {
  return function && (strstr(function, "Destroy") || strstr(function, "Free") ||
                      strstr(function, "Release"));
}

static void runTrial(void) {
  expectsErrors = true;
  standinPause(true);
  standinSpare(trial->scenario.spared);
  const char *failed = runFailing();
  // A driver that has failed to start stays that way.
  if (!failed || !strcmp(failed, IsHip ? "cuDeviceGetCount" : "cuInit"))
    return;

  // A leak adds at least one object in each repeat.
  enum { Repeats = 4 };
  bool excused = releases(failed) || trial->how == StandinOnward;
  if (trial->how == StandinSameFunction) {
    long before = standinCountLive().objects;
    for (int i = 0; i < Repeats; ++i)
      trial->scenario.run();
    EXPECT(excused || standinCountLive().objects < before + Repeats);
  }
  recover();
  if (trial->how == StandinOnce && trial->scenario.isCheap) {
    long before = standinCountLive().objects;
    for (int i = 0; i < Repeats; ++i) {
      excused |= releases(runFailing());
      recover();
    }
    EXPECT(excused || standinCountLive().objects < before + Repeats);
  }
  expectsErrors = false;
  EXPECT_RUNS(waitForAll());
  EXPECT(excused || standinCountLive().graphs == 0);
  // Exit handlers would take as long as the trial.
  _exit(0);
}

/// Says whether the scenario made as many as `nth` calls.
static bool tryFailing(Scenario scenario, long nth, enum StandinFailure how) {
  static const char *const ways[] = {"once", "onward", "always"};
  *trial = (struct Trial){scenario, nth, how, ""};
  int status = runInChild(runTrial);
  numFailedCases += status != 0;
  if (status)
    printf("%s: status %d when call %ld (%s) fails %s\n", scenario.name, status,
           nth, trial->failed, ways[how]);
  return (status || trial->failed[0]) && numFailedCases < 20;
}

/// Prints the functions that had their turn.
static void sweep(Scenario scenario) {
  char seen[4096] = " ", word[80];
  for (long nth = 1; tryFailing(scenario, nth, StandinOnce); ++nth) {
    snprintf(word, sizeof word, " %s ", trial->failed);
    tryFailing(scenario, nth, StandinOnward);
    if (strstr(seen, word))
      continue;
    strncat(seen, word + 1, sizeof seen - strlen(seen) - 1);
    tryFailing(scenario, nth, StandinSameFunction);
  }
  printf("%s: tried%s\n", scenario.name, seen);
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 3);
  // With one CPU, no thread helps with copies, and the calls keep their order.
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(sched_getcpu(), &cpus);
  EXPECT_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);

  compileProgram(argv);
  trial = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE,
               MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; ++i)
    // With HIP, each capture keeps its memory.
    if (isChosen(scenarios[i].name) && !(IsHip && scenarios[i].run == capture))
      sweep(scenarios[i]);
  printf("%d trials went wrong\n", numFailedCases);
  return 0;
}
