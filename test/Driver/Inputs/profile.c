//===- profile.c - Calls on the caller's streams, under a profile ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

static void *stream;

static void start(void) {
  useDevice(0);
  stream = createStream(CuNonBlocking);
}

static void bounce(void) {
  start();
  Ints x = onDevice(64, 0, 1), y = onDevice(64, 0, 0);
  EXPECT_RUNS(CALL(stream, "bounce", INDEX(200), &x, &y));
  EXPECT_SERIES(stream, x, 400, 1);
}

static void costsNothingWhenOff(void) {
  unsetenv("OFFLOAD_PROFILE");
  bounce();
  EXPECT(standinCountCalls("cuGraphLaunch") > 0);
  EXPECT(standinCountEarlyStarts() > 0);
  EXPECT(standinCountCalls("cuEventRecord") < 4);
}

static void launchesEachKernelAlone(void) {
  bounce();
  EXPECT_EQ(standinCountCalls("cuGraphLaunch"), 0);
  EXPECT_EQ(standinCountEarlyStarts(), 0);
}

static void leavesACaptureAlone(void) {
  start();
  Ints x = onDevice(64, 0, 0);
  CU(cuStreamBeginCapture_v2(stream, CuGlobal));
  EXPECT_RUNS(CALL(stream, "add", I32(1), &x));
  // The first timer of all starts in the middle of the capture.
  EXPECT_RUNS(CALL(createStream(CuNonBlocking), "add", I32(10), &x));
  EXPECT_RUNS(CALL(stream, "add", I32(100), &x));
  void *graph = endCapture(stream);
  EXPECT_RUNS(waitForAll());
  CU(cuGraphLaunch(graph, stream));
  EXPECT_ALL(stream, x, 111);
}

/// Nor does a stream that is stuck keep the others' events alive.
static void waitsForNoStream(void) {
  start();
  Ints x = onDevice(64, 0, 0), y = onDevice(64, 0, 0);
  void *stuck = createStream(CuNonBlocking);
  int block = standinBlock(stuck);
  EXPECT_RUNS(CALL(stuck, "add", I32(1), &y));
  for (int i = 0; i < 2000; ++i) {
    EXPECT_RUNS(CALL(stream, "add", I32(1), &x));
    CU(cuStreamSynchronize(stream));
  }
  EXPECT(!standinWasAwaited(block));
  EXPECT(standinCountLive().events < 1000);
  EXPECT_ALL(stream, x, 2000);
}

static void outlivesStreamsAndPrograms(void) {
  start();
  Ints x = onDevice(64, 0, 0), y = onDevice(64, 0, 0);
  EXPECT_RUNS(CALL(stream, "add", I32(1), &x));
  CU(cuStreamSynchronize(stream));
  CU(cuStreamDestroy_v2(stream));
  EXPECT_RUNS(CALL(createStream(CuNonBlocking), "add", I32(1), &y));
  mlirOffloadProgramDestroy(program);
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 3);
  compileProgram(argv);
  RUN_CASE(costsNothingWhenOff);
  RUN_CASE(launchesEachKernelAlone);
  RUN_CASE(leavesACaptureAlone);
  RUN_CASE(waitsForNoStream);
  RUN_CASE(outlivesStreamsAndPrograms);
  return numFailedCases;
}
