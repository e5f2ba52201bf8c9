//===- kinds.c - The CPU and a GPU in one process -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

// An AMD GPU is not preferred to the CPU.
#ifdef HIP
enum { GpuByDefault = 0 };
#else
enum { GpuByDefault = 1 };
#endif

/// Adds to a host array, and gives the number of launches on a GPU.
static long addOn(const char *device) {
  long before = countLaunches();
  Ints y = onHost(Size, 0, 1);
  wantedDevice = device;
  EXPECT_RUNS(CALL(NULL, "add", I32(2), &y));
  EXPECT_SERIES(NULL, y, 2, 1);
  return countLaunches() - before;
}

static void startsNoDriverForTheCpu(void) {
  EXPECT_EQ(addOn("cpu"), 0);
  EXPECT_EQ(addOn("discrete:3"), 0);
  EXPECT_EQ(standinCountCalls("cuDeviceGetCount"), 0);
  // Nor has it changed the default.
  EXPECT_EQ(addOn(NULL), GpuByDefault);
  EXPECT_EQ(addOn("cpu"), 0);
}

static void replacesTheEnvironment(void) {
  setenv("OFFLOAD_DEVICE", "cpu", 1);
  EXPECT_EQ(addOn(NULL), 0);
  EXPECT_EQ(addOn(KIND ":1"), 1);
  EXPECT_EQ(addOn(NULL), 0);
}

static void takesTheEnvironmentsIndex(void) {
  setenv("OFFLOAD_DEVICE", KIND ":7", 1);
  wantedDevice = KIND;
  Ints y = onHost(Size, 0, 1);
  EXPECT_ERROR(CALL(NULL, "add", I32(2), &y), OffloadErrorDevice, KIND ":7");
}

static void followsTheArrays(void) {
  EXPECT_EQ(addOn("cpu"), 0);
  useDevice(0);
  Ints y = onDevice(Size, 0, 1);
  EXPECT_RUNS(CALL(NULL, "add", I32(2), &y));
  EXPECT_SERIES(NULL, y, 2, 1);
  EXPECT_EQ(countLaunches(), 1);
}

static void followsThemFromAnotherDefault(void) {
  EXPECT_EQ(addOn(NULL), GpuByDefault);
  Ints y = onHost(Size, 0, 1);
  y.isOnDevice = true;
  deviceName = "discrete:2";
  EXPECT_RUNS(CALL(NULL, "add", I32(2), &y));
  y.isOnDevice = false;
  EXPECT_SERIES(NULL, y, 2, 1);
  EXPECT_EQ(countLaunches(), GpuByDefault);
}

static void keepsToTheEnvironmentUnlessAsked(void) {
  setenv("OFFLOAD_DEVICE", "cpu", 1);
  useDevice(0);
  Ints y = onDevice(Size, 0, 1);
  EXPECT_ERROR(CALL(NULL, "add", I32(2), &y), OffloadErrorDevice,
               "this process runs on 'cpu' devices");
  wantedDevice = "cpu";
  EXPECT_RUNS(CALL(NULL, "add", I32(2), &y));
  EXPECT_SERIES(NULL, y, 2, 1);
}

static void keepsEachDevicesCopy(void) {
  Ints y = onHost(Size, 0, 1);
  const char *devices[] = {KIND, "discrete"};
  for (int i = 0; i < 2; ++i) {
    wantedDevice = devices[i];
    EXPECT_RUNS(CALL(NULL, "keep", &y));
    EXPECT_RUNS(CALL(NULL, "add", I32(10 + i), &y));
  }
  EXPECT_SERIES(NULL, y, 0, 1);
  for (int i = 0; i < 2; ++i) {
    wantedDevice = devices[i];
    EXPECT_RUNS(CALL(NULL, "fetch", &y));
    EXPECT_SERIES(NULL, y, 10 + i, 1);
  }
}

static void refusesWhatIsNotThere(void) {
  const char *cases[][2] = {
      {"tpu", "is 'tpu'; expected cuda[:N], cpu, hip[:N] "},
      {"cpu:x", "is 'cpu:x'; expected"},
      {"", "is ''; expected"},
      {KIND ":2", "the last such device is 1"}};
  Ints y = onHost(Size, 0, 1);
  for (int i = 0; i < 4; ++i) {
    wantedDevice = cases[i][0];
    EXPECT_ERROR(CALL(NULL, "add", I32(2), &y), OffloadErrorDevice,
                 cases[i][1]);
  }
  EXPECT_EQ(addOn(KIND), 1);
}

static void *addManyTimes(void *device) {
  for (int i = 0; i < 20; ++i)
    addOn(device);
  return NULL;
}

static void servesThreadsAtOnce(void) {
  char *devices[] = {"cpu", KIND ":1", "discrete", NULL};
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i)
    EXPECT_EQ(pthread_create(&threads[i], NULL, addManyTimes, devices[i]), 0);
  for (int i = 0; i < 4; ++i)
    pthread_join(threads[i], NULL);
  EXPECT_EQ(countLaunches(), GpuByDefault ? 40 : 20);
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 3);
  compileProgram(argv);
  RUN_CASE(startsNoDriverForTheCpu);
  RUN_CASE(replacesTheEnvironment);
  RUN_CASE(takesTheEnvironmentsIndex);
  RUN_CASE(followsTheArrays);
  RUN_CASE(followsThemFromAnotherDefault);
  RUN_CASE(keepsToTheEnvironmentUnlessAsked);
  RUN_CASE(keepsEachDevicesCopy);
  RUN_CASE(refusesWhatIsNotThere);
  RUN_CASE(servesThreadsAtOnce);
  return numFailedCases;
}
