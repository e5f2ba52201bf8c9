//===- capture.c - Calls on a stream that the caller captures -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

static void *stream;

static void start(void) {
  useDevice(0);
  stream = createStream(CuNonBlocking);
}

/// In the strictest mode, which is also PyTorch's.
static void beginCapture(void) {
  CU(cuStreamBeginCapture_v2(stream, CuGlobal));
}

/// The captured calls are the first that the runtime sees, unless it is warm.
static void replayEverything(int mode) {
  Ints at = onDevice(Size, Size - 1, -1), x = onDevice(Size, 0, 0),
       y = onDevice(Size, 0, 0), other = onDevice(Size, 0, 0),
       total = onDevice(1, 0, 0), bins = onDevice(16, 0, 0), some = x;
  some.size = 16 * 100;
  CU(cuStreamBeginCapture_v2(stream, mode));
  EXPECT_RUNS(CALL(stream, "add", I32(1), &x));
  EXPECT_RUNS(CALL(stream, "sum", &x, &total));
  EXPECT_RUNS(CALL(stream, "bins", &some, &bins));
  EXPECT_RUNS(CALL(stream, "gather", &at, &at, &y));
  // Outside a capture, a loop this long would become a graph of its own.
  EXPECT_RUNS(CALL(stream, "bounce", INDEX(130), &y, &other));
  EXPECT_RUNS(CALL(stream, "bounceOffTemporary", INDEX(3), &y));
  void *graph = endCapture(stream);
  EXPECT_ALL(stream, x, 0);
  for (int i = 0; i < 3; ++i)
    CU(cuGraphLaunch(graph, stream));
  EXPECT_ALL(stream, x, 3);
  EXPECT_ALL(stream, total, 6 * Size);
  EXPECT_ALL(stream, bins, 600);
  EXPECT_SERIES(stream, y, 266, 1);
  EXPECT_RUNS(waitForAll());

  int threadMode = CuGlobal;
  CU(cuThreadExchangeStreamCaptureMode(&threadMode));
  EXPECT_EQ(threadMode, CuGlobal);
}

static void replaysInEveryMode(void) {
  start();
  for (int mode = CuGlobal; mode <= CuRelaxed; ++mode)
    replayEverything(mode);
}

/// Any use of the legacy stream would then harm the capture.
static void replaysFromABlockingStream(void) {
  useDevice(0);
  stream = createStream(CuBlocking);
  replayEverything(CuGlobal);
  stream = CU_PER_THREAD_STREAM;
  replayEverything(CuGlobal);
}

/// Outside a capture, the oldest would go back to the host.
static void keepsManySmallTemporaries(void) {
  start();
  Ints x = onDevice(16, 0, 1);
  beginCapture();
  EXPECT_RUNS(CALL(stream, "bounceOffMany", INDEX(50), &x));
  CU(cuGraphLaunch(endCapture(stream), stream));
  EXPECT_SERIES(stream, x, 2, 1);
}

static long countEarlyStarts(const char *version) {
  setenv("STANDIN_VERSION", version, 1);
  start();
  Ints x = onDevice(64, 0, 1), y = onDevice(64, 0, 0);
  EXPECT_RUNS(CALL(stream, "bounce", INDEX(200), &x, &y));
  EXPECT(standinCountCalls("cuGraphLaunch") > 0);
  EXPECT_SERIES(stream, x, 400, 1);
  replayEverything(CuGlobal);
  return standinCountEarlyStartsInGraphs();
}

static void startsEarlyInGraphs(void) { EXPECT(countEarlyStarts("12030") > 0); }

static void startsLateWithAnOldDriver(void) {
  EXPECT_EQ(countEarlyStarts("12020"), 0);
}

static void leavesFaultsForTheWait(void) {
  start();
  Ints at = onDevice(Size, 0, 1), x = onDevice(Size, 1, 0),
       total = onDevice(1, 0, 0);
  beginCapture();
  fillWithZeros(stream, total);
  EXPECT_RUNS(CALL(stream, "sumAt", &at, &x, &total));
  void *graph = endCapture(stream);
  // The runtime does not see a replay, so an earlier wait must not satisfy it.
  for (int i = 0; i < 2; ++i) {
    EXPECT_RUNS(waitForAll());
    EXPECT_RUNS(CALL(stream, "add", I32(-1), &at));
    CU(cuGraphLaunch(graph, stream));
    EXPECT_ERROR(waitForAll(), OffloadErrorFault, "index -1 is out of bounds");
    EXPECT_RUNS(CALL(stream, "add", I32(1), &at));
    CU(cuGraphLaunch(graph, stream));
    EXPECT_ALL(stream, total, Size);
  }
  // Nor does the fault go with the graph.
  EXPECT_RUNS(CALL(stream, "add", I32(-1), &at));
  CU(cuGraphLaunch(graph, stream));
  CU(cuGraphExecDestroy(graph));
  CU(cuStreamSynchronize(stream));
  standinRunDestructors();
  EXPECT_ERROR(waitForAll(), OffloadErrorFault, "index -1 is out of bounds");
}

static void sharesNoMemoryBetweenGraphs(void) {
  start();
  void *graphs[2], *streams[3];
  Ints x[3], totals[3];
  for (int i = 0; i < 3; ++i) {
    x[i] = onDevice(Size, 10 * i, 0);
    totals[i] = onDevice(1, 0, 0);
    streams[i] = i < 2 ? createStream(CuNonBlocking) : stream;
  }
  for (int i = 0; i < 3; ++i) {
    if (i < 2)
      beginCapture();
    EXPECT_RUNS(CALL(stream, "bounceOffTemporary", INDEX(1), &x[i]));
    EXPECT_RUNS(CALL(stream, "sum", &x[i], &totals[i]));
    if (i < 2)
      graphs[i] = endCapture(stream);
  }
  // Nothing orders the three, so the stand-in objects to any common write.
  for (int i = 0; i < 2; ++i)
    CU(cuGraphLaunch(graphs[i], streams[i]));
  for (int i = 0; i < 3; ++i)
    EXPECT_ALL(streams[i], totals[i], (10 * i + 2) * Size);
}

static void sharesNoMemoryBetweenBranches(void) {
  start();
  void *side = createStream(CuNonBlocking), *event = NULL;
  CU(cuEventCreate(&event, 0));
  Ints x = onDevice(Size, 1, 0), y = onDevice(Size, 2, 0),
       first = onDevice(1, 0, 0), second = onDevice(1, 0, 0);
  beginCapture();
  CU(cuEventRecord(event, stream));
  CU(cuStreamWaitEvent(side, event, 0));
  EXPECT_RUNS(CALL(stream, "bounceOffTemporary", INDEX(1), &x));
  EXPECT_RUNS(CALL(side, "bounceOffTemporary", INDEX(1), &y));
  EXPECT_RUNS(CALL(stream, "sum", &x, &first));
  EXPECT_RUNS(CALL(side, "sum", &y, &second));
  CU(cuEventRecord(event, side));
  CU(cuStreamWaitEvent(stream, event, 0));
  CU(cuGraphLaunch(endCapture(stream), stream));
  EXPECT_ALL(stream, first, 3 * Size);
  EXPECT_ALL(stream, second, 4 * Size);
}

static void reduceTwiceIntoOneTotal(void) {
  start();
  Ints x = onDevice(Size, 1, 0), total = onDevice(1, 0, 0);
  beginCapture();
  EXPECT_RUNS(CALL(stream, "sum", &x, &total));
  CU(cuGraphLaunch(endCapture(stream), stream));
  EXPECT_RUNS(CALL(NULL, "sum", &x, &total));
  CU(cuCtxSynchronize());
}

/// The two cases above rely on this.
static void standinSeesKernelsShareMemory(void) {
  EXPECT_EQ(runInChild(reduceTwiceIntoOneTotal), 70);
}

static void givesNoArrayAGraphsMemory(void) {
  start();
  Ints x = onDevice(Size, 1, 0), total = onDevice(1, 0, 0),
       bins = onDevice(16, 0, 0);
  EXPECT_RUNS(CALL(stream, "sum", &x, &total));
  beginCapture();
  EXPECT_RUNS(CALL(stream, "bounceOffTemporary", INDEX(1), &x));
  EXPECT_RUNS(CALL(stream, "sum", &x, &total));
  void *graph = endCapture(stream);
  EXPECT_RUNS(CALL(stream, "bins", &x, &bins));
  EXPECT_RUNS(waitForAll());
  // One of these fits whatever block went back to the pool.
  Ints bystanders[48];
  for (int i = 0, size = 60; i < 48; ++i, size += size / 6) {
    bystanders[i] = onHost(size, 7, 0);
    EXPECT_RUNS(CALL(NULL, "keep", &bystanders[i]));
    EXPECT_RUNS(CALL(NULL, "add", I32(1), &bystanders[i]));
  }
  EXPECT_RUNS(waitForAll());
  CU(cuGraphLaunch(graph, stream));
  EXPECT_ALL(stream, total, 4 * Size);
  for (int i = 0; i < 48; ++i) {
    EXPECT_RUNS(CALL(NULL, "fetch", &bystanders[i]));
    EXPECT_ALL(NULL, bystanders[i], 8);
  }
}

static void outlivesItsProgram(void) {
  start();
  Ints at = onDevice(Size, 0, 1), x = onDevice(Size, 1, 0),
       total = onDevice(1, 0, 0);
  beginCapture();
  EXPECT_RUNS(CALL(stream, "bounceOffTemporary", INDEX(1), &x));
  EXPECT_RUNS(CALL(stream, "sumAt", &at, &x, &total));
  void *graph = endCapture(stream);
  mlirOffloadProgramDestroy(program);
  standinRunDestructors();
  EXPECT_RUNS(waitForAll());
  CU(cuGraphLaunch(graph, stream));
  EXPECT_ALL(stream, total, 3 * Size);

  CU(cuMemsetD8Async(at.aligned, 0xFF, sizeof(int32_t), stream));
  CU(cuGraphLaunch(graph, stream));
  EXPECT_ERROR(waitForAll(), OffloadErrorFault, "index -1 is out of bounds");

  CU(cuGraphExecDestroy(graph));
  standinRunDestructors();
  EXPECT_RUNS(waitForAll());
  // HIP does not say when a graph is gone.
  EXPECT_EQ(standinCountLive().modules, IsHip);
}

/// A garbage collector picks its own moment.
static void survivesTheEndOfAnotherProgram(void) {
  start();
  Ints x = onDevice(Size, 0, 1);
  EXPECT_RUNS(CALL(stream, "add", I32(1), &x));
  MlirOffloadProgram earlier = program;
  loadProgram();
  beginCapture();
  EXPECT_RUNS(CALL(stream, "add", I32(10), &x));
  mlirOffloadProgramDestroy(earlier);
  CU(cuGraphLaunch(endCapture(stream), stream));
  EXPECT_SERIES(stream, x, 11, 1);
}

static Ints ones, sums;

static void *callOutsideTheCapture(void *other) {
  Ints small = onHost(64, 0, 1), large = onHost(1 << 20, 0, 1);
  EXPECT_RUNS(CALL(other, "sumAt", &small, &ones, &sums));
  EXPECT_RUNS(CALL(NULL, "add", I32(1), &large));
  EXPECT_SERIES(NULL, large, 1, 1);
  return NULL;
}

/// They allocate, copy and wait, all of which the capture's mode forbids.
static void survivesCallsOutsideIt(void) {
  useDevice(0);
  stream = createStream(CuBlocking);
  void *other = createStream(CuNonBlocking);
  Ints x = onDevice(Size, 0, 1);
  ones = onDevice(64, 1, 0);
  sums = onDevice(1, 0, 0);
  beginCapture();
  runOnThread(callOutsideTheCapture, other);
  EXPECT_RUNS(CALL(stream, "add", I32(1), &x));
  callOutsideTheCapture(other);
  CU(cuGraphLaunch(endCapture(stream), stream));
  EXPECT_SERIES(stream, x, 1, 1);
  EXPECT_ALL(other, sums, 2 * 64);
}

static void useAShortLivedGraph(void) {
  beginCapture();
  fillWithZeros(stream, sums);
  EXPECT_RUNS(CALL(stream, "sum", &ones, &sums));
  EXPECT_RUNS(CALL(stream, "bounceOffTemporary", INDEX(2), &sums));
  void *graph = endCapture(stream);
  CU(cuGraphLaunch(graph, stream));
  CU(cuGraphExecDestroy(graph));
  EXPECT_ALL(stream, sums, 68);
  standinRunDestructors();
}

static void reclaimsWhatDeadGraphsHeld(void) {
  start();
  ones = onDevice(64, 1, 0);
  sums = onDevice(1, 0, 0);
  expectNoGrowth(useAShortLivedGraph, 20);
}

static void refusesWithoutHarm(void) {
  start();
  Ints at = onDevice(Size, 0, 1), x = onDevice(Size, 0, 1),
       y = onDevice(Size, 0, 0), host = onHost(Size, 0, 1),
       resident = onHost(Size, 0, 1);
  EXPECT_RUNS(CALL(NULL, "keep", &resident));
  beginCapture();
  EXPECT_RUNS(CALL(stream, "add", I32(1), &x));
  EXPECT_ERROR(CALL(stream, "mirror", &host, &y), OffloadErrorInvalid,
               "captur");
  EXPECT_ERROR(CALL(stream, "mirror", &x, &host), OffloadErrorInvalid,
               "captur");
  EXPECT_ERROR(CALL(stream, "mirror", &resident, &y), OffloadErrorInvalid,
               "captur");
  EXPECT_ERROR(CALL(stream, "scatter", &at, &x, &y), OffloadErrorInvalid,
               "captur");
  EXPECT_RUNS(CALL(stream, "add", I32(10), &x));
  CU(cuGraphLaunch(endCapture(stream), stream));
  EXPECT_SERIES(stream, x, 11, 1);
  EXPECT_ALL(stream, y, 0);
  EXPECT_SERIES(NULL, host, 0, 1);
  EXPECT_RUNS(CALL(stream, "mirror", &host, &y));
  EXPECT_SERIES(stream, y, Size, -1);
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 3);
  compileProgram(argv);
  RUN_CASE(replaysInEveryMode);
  RUN_CASE(replaysFromABlockingStream);
  RUN_CASE(keepsManySmallTemporaries);
  RUN_CASE(leavesFaultsForTheWait);
  RUN_CASE(sharesNoMemoryBetweenGraphs);
  RUN_CASE(sharesNoMemoryBetweenBranches);
  RUN_CASE(standinSeesKernelsShareMemory);
  RUN_CASE(givesNoArrayAGraphsMemory);
  RUN_CASE(outlivesItsProgram);
  RUN_CASE(survivesTheEndOfAnotherProgram);
  RUN_CASE(survivesCallsOutsideIt);
  RUN_CASE(refusesWithoutHarm);
  if (!IsHip) {
    RUN_CASE(startsEarlyInGraphs);
    RUN_CASE(startsLateWithAnOldDriver);
    RUN_CASE(reclaimsWhatDeadGraphsHeld);
  }
  return numFailedCases;
}
