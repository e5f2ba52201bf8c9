//===- rules.c - The stand-in enforces what the other tests rely on -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Cases.h"

static void *a, *b, *memory;

static void start(enum CuStreamFlags flags) {
  useDevice(0);
  a = createStream(flags);
  b = createStream(flags);
  CU(cuMemAlloc_v2(&memory, 16));
}

static void fill(void *stream, int value) {
  CU(cuMemsetD8Async(memory, value, 16, stream));
}

static int peek(void *stream) {
  unsigned char value = 0;
  CU(cuMemcpyDtoHAsync_v2(&value, memory, 1, stream));
  return value;
}

static void *record(void *stream) {
  void *event = NULL;
  CU(cuEventCreate(&event, 0));
  CU(cuEventRecord(event, stream));
  return event;
}

static void runsWorkOnlyWhenItIsAwaited(void) {
  start(CuNonBlocking);
  int block = standinBlock(a);
  fill(a, 1);
  EXPECT_EQ(peek(b), 0xCB);
  EXPECT_EQ(peek(NULL), 0xCB);
  EXPECT_EQ(cuStreamQuery(a), CuNotReady);
  void *event = record(a);
  fill(a, 2);
  CU(cuStreamWaitEvent(b, event, 0));
  EXPECT(!standinWasAwaited(block));
  EXPECT_EQ(peek(b), 1);
  EXPECT(standinWasAwaited(block));
  CU(cuStreamDestroy_v2(a));
  CU(cuCtxSynchronize());
  EXPECT_EQ(peek(b), 2);
}

static void ordersBlockingStreamsWithTheLegacyOne(void) {
  start(CuBlocking);
  fill(a, 1);
  EXPECT_EQ(peek(b), 0xCB);
  EXPECT_EQ(peek(CU_PER_THREAD_STREAM), 0xCB);
  EXPECT_EQ(peek(NULL), 1);
  fill(CU_LEGACY_STREAM, 2);
  EXPECT_EQ(peek(CU_PER_THREAD_STREAM), 2);
}

static void readsPinnedMemoryLate(void) {
  start(CuNonBlocking);
  char pageable = 1, *pinned = NULL;
  CU(cuMemcpyHtoDAsync_v2(memory, &pageable, 1, a));
  pageable = 2;
  EXPECT_EQ(peek(a), 1);
  CU(cuMemHostAlloc((void **)&pinned, 1, 0));
  *pinned = 3;
  CU(cuMemcpyHtoDAsync_v2(memory, pinned, 1, a));
  *pinned = 4;
  EXPECT_EQ(peek(a), 4);
}

static void *allocate(void *result) {
  void *other = NULL;
  EXPECT_EQ(cuMemAlloc_v2(&other, 1), CuInvalidContext);
  useDevice(0);
  *(int *)result = cuMemAlloc_v2(&other, 1);
  return NULL;
}

/// Ends the capture of `a`, which is harmed if a call was refused.
static void expectHarmIf(int result, int refusal) {
  void *graph = NULL;
  EXPECT_EQ(result, refusal);
  EXPECT_EQ(cuStreamEndCapture(a, &graph), refusal ? CuCaptureInvalidated : 0);
}

static void enforcesTheModesOfCapture(void) {
  start(CuBlocking);
  void *other = NULL, *outside = record(b);
  for (int mode = CuGlobal; mode <= CuRelaxed; ++mode) {
    CU(cuStreamBeginCapture_v2(a, mode));
    expectHarmIf(cuMemAlloc_v2(&other, 1),
                 mode == CuRelaxed ? 0 : CuCaptureUnsupported);
    int result = 0;
    CU(cuStreamBeginCapture_v2(a, mode));
    runOnThread(allocate, &result);
    expectHarmIf(result, mode == CuGlobal ? CuCaptureUnsupported : 0);
  }
  CU(cuThreadExchangeStreamCaptureMode(&(int){CuRelaxed}));
  CU(cuStreamBeginCapture_v2(a, CuGlobal));
  expectHarmIf(cuMemAlloc_v2(&other, 1), 0);
  CU(cuStreamBeginCapture_v2(a, CuGlobal));
  expectHarmIf(cuStreamSynchronize(a), CuCaptureUnsupported);
  CU(cuStreamBeginCapture_v2(a, CuGlobal));
  expectHarmIf(cuCtxSynchronize(), CuCaptureUnsupported);
  CU(cuStreamBeginCapture_v2(a, CuGlobal));
  expectHarmIf(cuMemsetD8Async(memory, 0, 1, NULL), CuCaptureImplicit);
  CU(cuStreamBeginCapture_v2(a, CuGlobal));
  expectHarmIf(cuStreamWaitEvent(a, outside, 0), CuCaptureIsolation);
  CU(cuStreamBeginCapture_v2(a, CuGlobal));
  expectHarmIf(cuEventSynchronize(record(a)), CuCapturedEvent);
  CU(cuStreamBeginCapture_v2(a, CuGlobal));
  CU(cuStreamWaitEvent(b, record(a), 0));
  fill(b, 1);
  EXPECT_EQ(cuStreamEndCapture(a, &other), CuCaptureUnjoined);
}

static void setFlag(void *flag) { *(bool *)flag = true; }

static void keepsAUserObjectUntilTheLastLaunchEnds(void) {
  start(CuNonBlocking);
  void *graph = NULL, *object = NULL;
  bool isDestroyed = false;
  CU(cuStreamBeginCapture_v2(a, CuGlobal));
  CU(cuStreamGetCaptureInfo_v2(a, &(int){0}, NULL, &graph, NULL, NULL));
  CU(cuUserObjectCreate(&object, &isDestroyed, setFlag, 1, 1));
  CU(cuGraphRetainUserObject(graph, object, 1, 0));
  CU(cuUserObjectRelease(object, 1));
  void *executable = endCapture(a);
  CU(cuGraphLaunch(executable, a));
  CU(cuGraphExecDestroy(executable));
  standinRunDestructors();
  EXPECT(!isDestroyed);
  CU(cuStreamSynchronize(a));
  standinRunDestructors();
  EXPECT(isDestroyed);
}

static void failsTheChosenCalls(void) {
  start(CuNonBlocking);
  for (int how = StandinOnce; how <= StandinSameFunction; ++how) {
    standinFail(2, how);
    CU(cuStreamSynchronize(a));
    EXPECT_EQ(cuStreamSynchronize(a), CuUnknown);
    EXPECT_EQ(cuCtxSynchronize(), how == StandinOnward ? CuUnknown : 0);
    EXPECT_EQ(cuStreamSynchronize(a), how == StandinOnce ? 0 : CuUnknown);
  }
}

// Each of the rest must end its process.

static void unorderedWrites(void) {
  start(CuNonBlocking);
  fill(a, 1);
  fill(b, 2);
  peek(a);
  peek(b);
}

static void unorderedBranches(void) {
  start(CuNonBlocking);
  CU(cuStreamBeginCapture_v2(a, CuGlobal));
  CU(cuStreamWaitEvent(b, record(a), 0));
  fill(a, 1);
  fill(b, 2);
  CU(cuStreamWaitEvent(a, record(b), 0));
  CU(cuGraphLaunch(endCapture(a), a));
  peek(a);
}

static void replayAfterFree(void) {
  start(CuNonBlocking);
  CU(cuStreamBeginCapture_v2(a, CuGlobal));
  fill(a, 1);
  void *executable = endCapture(a);
  CU(cuMemFree_v2(memory));
  CU(cuGraphLaunch(executable, a));
  CU(cuStreamSynchronize(a));
}

static void deadStream(void) {
  start(CuNonBlocking);
  CU(cuStreamDestroy_v2(a));
  fill(a, 1);
}

static void overrun(void) {
  start(CuNonBlocking);
  CU(cuMemsetD8Async(memory, 0, 17, a));
}

static void otherDevice(void) {
  start(CuNonBlocking);
  useDevice(1);
  fill(NULL, 1);
}

static void hostAccess(void) {
  start(CuNonBlocking);
  *(volatile char *)memory = 1;
}

int main(void) {
  RUN_CASE(runsWorkOnlyWhenItIsAwaited);
  RUN_CASE(ordersBlockingStreamsWithTheLegacyOne);
  RUN_CASE(readsPinnedMemoryLate);
  RUN_CASE(enforcesTheModesOfCapture);
  RUN_CASE(keepsAUserObjectUntilTheLastLaunchEnds);
  RUN_CASE(failsTheChosenCalls);
  int failed = numFailedCases;
  RUN_CASE(unorderedWrites);
  RUN_CASE(unorderedBranches);
  RUN_CASE(replayAfterFree);
  RUN_CASE(deadStream);
  RUN_CASE(overrun);
  RUN_CASE(otherDevice);
  RUN_CASE(hostAccess);
  return failed;
}
