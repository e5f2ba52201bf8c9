//===- weigh.c - Where `--auto` runs a function ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

/// Large enough to be launched, yet sooner done by four threads than by a GPU.
enum { Modest = 35000 };

/// Gives the number of launches on a GPU.
static long increment(Ints y) {
  long before = countLaunches();
  EXPECT_RUNS(CALL(NULL, "increment", &y));
  return countLaunches() - before;
}

static long raiseAll(void) {
  long before = countLaunches();
  Ints x = onHost(Size, 0, 1), y = onHost(Size, 0, 0);
  EXPECT_RUNS(CALL(NULL, "raise", &x, &y));
  EXPECT_ALL(NULL, y, Size - 1);
  return countLaunches() - before;
}

static void takesTurns(void) {
  Ints y = onHost(Modest, 0, 1);
  EXPECT_EQ(increment(y), 0);
  EXPECT_EQ(standinCountCalls("cuDeviceGetCount"), 0);
  EXPECT(raiseAll() > 0);
  EXPECT_EQ(increment(y), 0);
  EXPECT(raiseAll() > 0);
  EXPECT_SERIES(NULL, y, 2, 1);
}

static void weighsALoopWhoseDataComesBack(void) {
  Ints y = onHost(Modest, 0, 1);
  long before = countLaunches();
  EXPECT_RUNS(CALL(NULL, "double_and_call", &y));
  EXPECT_EQ(countLaunches(), before);
  EXPECT_RUNS(CALL(NULL, "double_alone", &y));
  EXPECT(countLaunches() > before);
  EXPECT_SERIES(NULL, y, 0, 64);
}

static void countsTheCpusThreads(void) {
  setenv("OMP_NUM_THREADS", "1", 1);
  EXPECT_EQ(increment(onHost(Modest, 0, 1)), 1);
}

static void obeysTheEnvironment(void) {
  setenv("OFFLOAD_DEVICE", KIND, 1);
  EXPECT_EQ(increment(onHost(Modest, 0, 1)), 1);
}

static void obeysTheCall(void) {
  wantedDevice = KIND;
  EXPECT_EQ(increment(onHost(Modest, 0, 1)), 1);
}

static void followsLentArrays(void) {
  useDevice(0);
  Ints y = onDevice(Modest, 0, 1);
  EXPECT_EQ(increment(y), 1);
  EXPECT_SERIES(NULL, y, 1, 1);
}

static void *incrementOnGpu(void *y) {
  EXPECT_EQ(increment(*(Ints *)y), 1);
  return NULL;
}

static void followsWhatAnotherThreadHolds(void) {
  Ints y = onHost(Modest, 0, 1);
  EXPECT_RUNS(CALL(NULL, "hold", &y));
  incrementOnGpu(&y);
  runOnThread(incrementOnGpu, &y);
  EXPECT_RUNS(CALL(NULL, "let_go", &y));
  EXPECT_EQ(increment(y), 0);
  EXPECT_SERIES(NULL, y, 3, 1);
}

static void followsAResidentGlobal(void) {
  Ints y = onHost(Modest, 0, 1);
  EXPECT_RUNS(CALL(NULL, "hold_state", I32(5)));
  EXPECT_RUNS(CALL(NULL, "add_state", &y));
  EXPECT_SERIES(NULL, y, 5, 1);
}

/// The change of device must not make it forget that a temporary is new.
static void copiesNothingAfterTheCpu(void) {
  EXPECT_EQ(increment(onHost(Modest, 0, 1)), 0);
  useDevice(0);
  Ints x = onDevice(Size, 0, 1), y = {0};
  MlirOffloadDeviceMemory owner;
  deviceResults = &owner;
  long uploads = standinCountCalls("cuMemcpyHtoDAsync_v2");
  EXPECT_RUNS(CALL(NULL, "steps", &x, INDEX(2), &y));
  EXPECT_EQ(standinCountCalls("cuMemcpyHtoDAsync_v2"), uploads);
  y.isOnDevice = true;
  EXPECT_SERIES(NULL, y, 2, 1);
}

int main(int count, char **argv) {
  (void)count;
  // The answer depends on the number of the CPU's threads.
  setenv("OMP_NUM_THREADS", "4", 1);
  compileProgram(argv);
  RUN_CASE(takesTurns);
  RUN_CASE(weighsALoopWhoseDataComesBack);
  RUN_CASE(countsTheCpusThreads);
  RUN_CASE(obeysTheEnvironment);
  RUN_CASE(obeysTheCall);
  RUN_CASE(followsLentArrays);
  RUN_CASE(followsWhatAnotherThreadHolds);
  RUN_CASE(followsAResidentGlobal);
  RUN_CASE(copiesNothingAfterTheCpu);
  return numFailedCases;
}
