//===- results.c - Results that stay on a GPU -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

typedef struct {
  Ints ints;
  MlirOffloadDeviceMemory owner;
} Result;

static Result run(void *stream, const char *name, Ints x, void *scalar) {
  Result result = {0};
  deviceResults = &result.owner;
  EXPECT_RUNS(CALL(stream, name, &x, scalar, &result.ints));
  deviceResults = NULL;
  result.ints.isOnDevice = true;
  return result;
}

static Result step(void *stream, Ints x, int64_t count) {
  return run(stream, "steps", x, &count);
}

static void release(Result result) {
  mlirOffloadDeviceMemoryRelease(result.owner, /*isInStreamOrder=*/true);
}

/// Gives a stream, on a device that has loaded the program.
static void *start(void) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking);
  Result first = run(stream, "add_sum", onDevice(Size, 0, 0), I32(0));
  EXPECT_ALL(stream, first.ints, 0);
  return stream;
}

static long countCopies(void) {
  return standinCountCalls("cuMemcpyHtoDAsync_v2") +
         standinCountCalls("cuMemcpyDtoHAsync_v2") +
         standinCountCalls("cuMemcpyDtoDAsync_v2");
}

static void neitherWaitsNorCopies(void) {
  void *stream = start();
  Ints x = onDevice(Size, 0, 1), small = onDevice(4, 3, 0);
  int block = standinBlock(stream);
  long copies = countCopies();
  Result y = step(stream, x, 5), z = step(stream, y.ints, 2);
  release(y);
  Result last = run(stream, "outlast", small, INDEX(100));
  EXPECT(!standinWasAwaited(block));
  EXPECT_EQ(countCopies(), copies);
  EXPECT_SERIES(stream, z.ints, 7, 1);
  EXPECT_ALL(stream, last.ints, 115);
  EXPECT_SERIES(stream, x, 0, 1);
}

static void givesBackAnArgument(void) {
  void *stream = start();
  Ints x = onDevice(Size, 0, 1);
  Result y = run(stream, "same", x, INDEX(0));
  EXPECT(!y.owner.ptr && y.ints.aligned == x.aligned);
  release(y);
  EXPECT_ERROR(CALL(stream, "same", &x, INDEX(0), &y.ints), OffloadErrorInvalid,
               "host code may use");
}

static void usesTheSameMemoryAgain(void) {
  void *stream = start();
  Ints x = onDevice(Size, 0, 1);
  release(step(stream, x, 3));
  int block = standinBlock(stream);
  long allocations = standinCountCalls("cuMemAlloc_v2");
  for (int i = 0; i < 50; ++i)
    release(step(stream, x, 3));
  EXPECT_EQ(standinCountCalls("cuMemAlloc_v2"), allocations);
  EXPECT(!standinWasAwaited(block));
}

static void makeOnNewStream(void) {
  static Ints x;
  if (!x.size)
    x = onDevice(Size, 0, 1);
  void *stream = createStream(CuNonBlocking);
  release(step(stream, x, 1));
  CU(cuStreamDestroy_v2(stream));
}

static void outlivesItsStream(void) {
  start();
  // The runtime drops a stream some time after its work has ended.
  for (int round = 0; round < 4; ++round) {
    for (int i = 0; i < 70; ++i)
      makeOnNewStream();
    EXPECT_RUNS(waitForAll());
  }
  long bytes = standinCountLive().bytes;
  for (int i = 0; i < 70; ++i)
    makeOnNewStream();
  EXPECT_RUNS(waitForAll());
  EXPECT_EQ(standinCountLive().bytes, bytes);
}

/// Queues a copy of a result on `reader`, gives the result back, and has a call
/// on `writer` look for memory.
static void expectCopyIsSafe(void *maker, void *reader, void *writer) {
  Ints x = onDevice(Size, 0, 1), copy = onDevice(Size, 0, 0);
  Result y = step(maker, x, 1);
  // The runtime sees its own work end.
  Ints host = onHost(Size, 0, 0);
  EXPECT_RUNS(CALL(maker, "raise", &x, &host));
  CU(cuMemcpyDtoDAsync_v2(copy.aligned, y.ints.aligned, Size * sizeof(int32_t),
                          reader));
  mlirOffloadDeviceMemoryRelease(y.owner, maker == reader);
  for (int i = 0; i < 3; ++i)
    EXPECT_SERIES(writer, step(writer, x, 2).ints, 2, 1);
  EXPECT_SERIES(reader, copy, 1, 1);
}

static void followsTheCallersWork(void) {
  void *one = start(), *other = createStream(CuNonBlocking);
  expectCopyIsSafe(one, one, one);
  expectCopyIsSafe(one, one, other);
  expectCopyIsSafe(one, other, one);
}

static void outlivesTheProgram(void) {
  void *stream = start();
  Result y = step(stream, onDevice(Size, 0, 1), 4);
  mlirOffloadProgramDestroy(program);
  EXPECT_SERIES(stream, y.ints, 4, 1);
  release(y);
}

static void staysOnItsDevice(void) {
  start();
  useDevice(1);
  deviceName = KIND ":1";
  void *stream = createStream(CuNonBlocking);
  EXPECT_SERIES(stream, step(stream, onDevice(Size, 0, 1), 4).ints, 4, 1);
}

static void isCaptured(void) {
  void *stream = start();
  Ints x = onDevice(Size, 1, 0);
  CU(cuStreamBeginCapture_v2(stream, CuGlobal));
  Result y = step(stream, x, 3), z = run(stream, "add_sum", y.ints, I32(10));
  release(y);
  Result last = run(stream, "add_sum", z.ints, I32(20));
  release(z);
  void *graph = endCapture(stream);
  // Other calls, whose results stay alive, must get none of the graph's memory.
  EXPECT_RUNS(waitForAll());
  Result others[4];
  for (int i = 0; i < 4; ++i)
    others[i] = run(stream, "add_sum", x, I32(i));
  for (int32_t start = 1; start >= 0; --start) {
    CU(cuGraphLaunch(graph, stream));
    uint32_t middle = (start + 3) * (Size + 1) + 10;
    EXPECT_ALL(stream, last.ints, (int32_t)(middle * (Size + 1) + 20));
    fillWithZeros(stream, x);
  }
  for (int i = 0; i < 4; ++i)
    EXPECT_ALL(stream, others[i].ints, 1 + Size + i);
}

static void *oneStream;

static void captureAndDestroy(void) {
  static Ints x;
  if (!x.size)
    x = onDevice(Size, 0, 1);
  CU(cuStreamBeginCapture_v2(oneStream, CuGlobal));
  Result y = run(oneStream, "add_sum", x, I32(1));
  void *graph = endCapture(oneStream);
  CU(cuGraphLaunch(graph, oneStream));
  release(y);
  CU(cuStreamSynchronize(oneStream));
  CU(cuGraphExecDestroy(graph));
  standinRunDestructors();
}

static void takesBackAGraphsMemory(void) {
  oneStream = start();
  // What the graphs have had comes back at a wait.
  for (int i = 0; i < 10; ++i)
    captureAndDestroy();
  EXPECT_RUNS(waitForAll());
  long bytes = standinCountLive().bytes;
  for (int i = 0; i < 100; ++i) {
    captureAndDestroy();
    EXPECT_RUNS(waitForAll());
  }
  EXPECT_EQ(standinCountLive().bytes, bytes);
}

static void survivesEachFailure(void) {
  void *stream = start();
  Ints x = onDevice(Size, 1, 0);
  for (long nth = 1;; ++nth) {
    Result y = {0};
    deviceResults = &y.owner;
    expectsErrors = true;
    standinFail(nth, StandinOnce);
    int kind = CALL(stream, "add_sum", &x, I32(5), &y.ints);
    bool hasFailed = standinGetFailed();
    standinFail(0, StandinOnce);
    EXPECT_EQ(y.owner.ptr == NULL, kind != 0);
    free(y.ints.allocated);
    release(y);
    EXPECT_ALL(stream, run(stream, "add_sum", x, I32(5)).ints, Size + 6);
    if (!hasFailed)
      return EXPECT(nth > 5);
  }
}

int main(int count, char **argv) {
  (void)count;
  compileProgram(argv);
  RUN_CASE(neitherWaitsNorCopies);
  RUN_CASE(givesBackAnArgument);
  RUN_CASE(usesTheSameMemoryAgain);
  RUN_CASE(outlivesItsStream);
  RUN_CASE(followsTheCallersWork);
  RUN_CASE(outlivesTheProgram);
  RUN_CASE(staysOnItsDevice);
  RUN_CASE(isCaptured);
  RUN_CASE(takesBackAGraphsMemory);
  RUN_CASE(survivesEachFailure);
  return numFailedCases;
}
