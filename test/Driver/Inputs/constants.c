//===- constants.c - A module's constants on a GPU ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It takes a module, its options, and the same module with weights that add up
// to 200 rather than 100.

#include "Client.h"

static MlirStringRef otherBytes;

static long countUploads(void) {
  return standinCountCalls("cuMemcpyHtoDAsync_v2");
}

/// Gives the number of copies to the device.
static long addWeights(void *stream, Ints y) {
  long before = countUploads();
  EXPECT_RUNS(CALL(stream, "add_weights", &y));
  return countUploads() - before;
}

static void loadTheOther(void) {
  mlirOffloadProgramDestroy(program);
  MlirStringRef bytes = programBytes;
  programBytes = otherBytes;
  otherBytes = bytes;
  loadProgram();
}

static void crossOnceToEachDevice(void) {
  for (int device = 0; device < 2; ++device) {
    useDevice(device);
    deviceName = device ? KIND ":1" : KIND ":0";
    Ints y = onDevice(Size, 0, 1), z = onDevice(Size, 0, 1);
    void *one = createStream(CuNonBlocking),
         *other = createStream(CuNonBlocking);
    EXPECT_EQ(addWeights(one, y), 1);
    int32_t weight = 0;
    EXPECT_RUNS(CALL(NULL, "get_weight", INDEX(7), &weight));
    EXPECT_EQ(weight, 72);
    EXPECT_EQ(addWeights(other, z), 0);
    EXPECT_EQ(addWeights(one, y), 0);
    EXPECT_SERIES(other, z, 100, 1);
    EXPECT_SERIES(one, y, 200, 1);
  }
}

static void *addOnOwnStream(void *y) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking);
  for (int i = 0; i < 20; ++i)
    addWeights(stream, *(Ints *)y);
  EXPECT_SERIES(stream, *(Ints *)y, 2000, 1);
  return NULL;
}

static void areSharedByThreads(void) {
  useDevice(0);
  Ints y[3] = {onDevice(Size, 0, 1), onDevice(Size, 0, 1),
               onDevice(Size, 0, 1)};
  long before = countUploads();
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i)
    pthread_create(&threads[i], NULL, addOnOwnStream, &y[i]);
  for (int i = 0; i < 3; ++i)
    pthread_join(threads[i], NULL);
  EXPECT_EQ(countUploads() - before, 1);
}

static void areFirstMetInACapture(void) {
  useDevice(0);
  Ints y = onDevice(Size, 0, 1);
  void *stream = createStream(CuBlocking);
  CU(cuStreamBeginCapture_v2(stream, CuGlobal));
  addWeights(stream, y);
  void *graph = endCapture(stream);
  EXPECT_EQ(addWeights(stream, y), 0);
  // The graph still reads them when another program has come.
  loadTheOther();
  EXPECT_RUNS(waitForAll());
  addWeights(stream, y);
  CU(cuGraphLaunch(graph, stream));
  EXPECT_SERIES(stream, y, 400, 1);
}

static void leaveWithoutAWait(void) {
  useDevice(0);
  Ints y = onDevice(Size, 0, 1), z = onDevice(Size, 0, 1);
  void *one = createStream(CuNonBlocking), *other = createStream(CuNonBlocking);
  addWeights(one, y);
  int block = standinBlock(one);
  addWeights(one, y);
  loadTheOther();
  EXPECT(!standinWasAwaited(block));
  addWeights(other, z);
  EXPECT_SERIES(other, z, 200, 1);
  EXPECT_SERIES(one, y, 200, 1);
}

static void leaveDuringACapture(void) {
  useDevice(0);
  Ints y = onDevice(Size, 0, 1);
  void *stream = createStream(CuNonBlocking);
  addWeights(stream, y);
  CU(cuStreamBeginCapture_v2(stream, CuGlobal));
  mlirOffloadProgramDestroy(program);
  fillWithZeros(stream, y);
  CU(cuGraphLaunch(endCapture(stream), stream));
  EXPECT_ALL(stream, y, 0);
}

static void useBoth(void) {
  static Ints y;
  if (!y.size)
    y = onDevice(Size, 0, 1);
  fillWithZeros(NULL, y);
  for (int i = 0; i < 2; ++i) {
    addWeights(NULL, y);
    loadTheOther();
  }
  EXPECT_ALL(NULL, y, 300);
}

static void leaveThoughAGraphLives(void) {
  useDevice(0);
  Ints y = onDevice(Size, 0, 1);
  void *stream = createStream(CuNonBlocking);
  CU(cuStreamBeginCapture_v2(stream, CuGlobal));
  EXPECT_RUNS(CALL(stream, "increment", &y));
  endCapture(stream);
  expectNoGrowth(useBoth, 1);
}

static void leaveThoughTheDriverFails(void) {
  useDevice(0);
  Ints y = onDevice(Size, 0, 1);
  for (int i = 0; i < 4; ++i) {
    addWeights(NULL, y);
    CU(cuCtxSynchronize());
    standinFail(1, StandinOnward);
    loadTheOther();
    standinFail(0, StandinOnce);
  }
  EXPECT_SERIES(NULL, y, 600, 1);
}

static void giveWayToOtherBuffers(void) {
  useDevice(0);
  Ints y = onDevice(Size, 0, 1), small = onHost(8, 0, 1);
  addWeights(NULL, y);
  void *filler = NULL;
  size_t deviceBytes = 0;
  CU(cuDeviceTotalMem_v2(&deviceBytes, 0));
  CU(cuMemAlloc_v2(&filler, deviceBytes - standinCountLive().bytes));
  EXPECT_RUNS(CALL(NULL, "hold", &small));
  EXPECT_RUNS(CALL(NULL, "let_go", &small));
  EXPECT_EQ(addWeights(NULL, y), 1);
  EXPECT_SERIES(NULL, y, 200, 1);
}

int main(int count, char **argv) {
  (void)count;
  compileProgram((char *[]){NULL, argv[3], argv[2]});
  mlirOffloadProgramDestroy(program);
  otherBytes = programBytes;
  compileProgram(argv);
  RUN_CASE(crossOnceToEachDevice);
  RUN_CASE(areSharedByThreads);
  RUN_CASE(areFirstMetInACapture);
  RUN_CASE(leaveWithoutAWait);
  RUN_CASE(leaveDuringACapture);
  RUN_CASE(leaveThoughAGraphLives);
  RUN_CASE(leaveThoughTheDriverFails);
  RUN_CASE(giveWayToOtherBuffers);
  return numFailedCases;
}
