//===- streams.c - Calls on the caller's streams and devices --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

static void keepsTheOrderOfEveryKindOfStream(void) {
  useDevice(0);
  void *streams[] = {NULL, CU_LEGACY_STREAM, CU_PER_THREAD_STREAM,
                     createStream(CuBlocking), createStream(CuNonBlocking)};
  for (int i = 0; i < 5; ++i) {
    Ints y = onDevice(Size, 9, 9), total = onDevice(1, 0, 0);
    fillWithZeros(streams[i], y);
    EXPECT_RUNS(CALL(streams[i], "add", I32(2), &y));
    EXPECT_RUNS(CALL(streams[i], "sum", &y, &total));
    fillWithZeros(streams[i], y);
    EXPECT_ALL(streams[i], total, 2 * Size);
    EXPECT_ALL(streams[i], y, 0);
  }
}

static void takesNullForTheLegacyStream(void) {
  useDevice(0);
  void *before = createStream(CuBlocking), *after = createStream(CuBlocking);
  Ints y = onDevice(Size, 9, 9);
  fillWithZeros(before, y);
  EXPECT_RUNS(CALL(NULL, "add", I32(2), &y));
  EXPECT_ALL(after, y, 2);
}

static void needsNoEventToJoinTheStream(void) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking);
  Ints y = onDevice(Size, 0, 1);
  EXPECT_RUNS(CALL(stream, "add", I32(1), &y));
  long waits = standinCountCalls("cuStreamWaitEvent");
  EXPECT_RUNS(CALL(stream, "add", I32(1), &y));
  EXPECT_EQ(standinCountCalls("cuStreamWaitEvent"), waits);
  EXPECT_SERIES(stream, y, 2, 1);
}

/// Launches of every kind, with scratch memory that grows and a temporary.
static void runEverything(void *stream) {
  Ints at = onDevice(Size, Size - 1, -1), x = onDevice(Size, 0, 0),
       y = onDevice(Size, 0, 0), total = onDevice(1, 0, 0),
       bins = onDevice(16, 0, 0), host = onHost(Size, 0, 1);
  EXPECT_RUNS(CALL(stream, "add", I32(1), &x));
  EXPECT_RUNS(CALL(stream, "sum", &x, &total));
  x.size = 16 * 100;
  EXPECT_RUNS(CALL(stream, "bins", &x, &bins));
  EXPECT_RUNS(CALL(stream, "gather", &at, &host, &y));
  EXPECT_RUNS(CALL(stream, "bounceOffTemporary", INDEX(3), &y));
  EXPECT_ALL(stream, total, Size);
  EXPECT_ALL(stream, bins, 100);
  EXPECT_SERIES(stream, y, Size + 5, -1);
}

static void waitsForNoOtherStream(void) {
  useDevice(0);
  void *busy = createStream(CuNonBlocking);
  Ints x = onDevice(Size, 1, 0), total = onDevice(1, 0, 0);
  int block = standinBlock(busy);
  EXPECT_RUNS(CALL(busy, "sum", &x, &total));
  runEverything(NULL);
  EXPECT(!standinWasAwaited(block));
  int legacyBlock = standinBlock(NULL);
  EXPECT_RUNS(CALL(NULL, "add", I32(0), &total));
  runEverything(createStream(CuNonBlocking));
  EXPECT(!standinWasAwaited(block));
  EXPECT(!standinWasAwaited(legacyBlock));
}

static void waitsForNoOtherStreamAmongMany(void) {
  useDevice(0);
  void *busy = createStream(CuNonBlocking);
  Ints x = onDevice(64, 1, 0), total = onDevice(1, 0, 0),
       other = onDevice(1, 0, 0);
  int block = standinBlock(busy);
  EXPECT_RUNS(CALL(busy, "sum", &x, &other));
  for (int i = 1; i <= 200; ++i) {
    void *stream = createStream(CuNonBlocking);
    EXPECT_RUNS(CALL(stream, "sum", &x, &total));
    EXPECT_ALL(stream, total, 64 * i);
  }
  EXPECT(!standinWasAwaited(block));
  EXPECT_ALL(busy, other, 64);
}

static void waitsOnlyForACheck(void) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking);
  Ints at = onDevice(Size, 0, 1), x = onDevice(Size, 1, 0),
       y = onDevice(Size, 0, 0), total = onDevice(1, 0, 0),
       bins = onDevice(16, 0, 0);
  int block = standinBlock(stream);
  EXPECT_RUNS(CALL(stream, "add", I32(1), &x));
  EXPECT_RUNS(CALL(stream, "sum", &x, &total));
  EXPECT_RUNS(CALL(stream, "bins", &x, &bins));
  EXPECT_RUNS(CALL(stream, "bounce", INDEX(200), &x, &y));
  EXPECT_RUNS(CALL(stream, "bounceOffTemporary", INDEX(2), &x));
  EXPECT(!standinWasAwaited(block));
  EXPECT_RUNS(CALL(stream, "gather", &at, &x, &y));
  EXPECT(standinWasAwaited(block));
  EXPECT_ALL(stream, y, 406);
}

static void waitsOnlyForTheVariantWithTheCheck(void) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking);
  Ints flags = onDevice(Size, 1, 0), x = onDevice(Size, 0, 1),
       y = onDevice(Size, 0, 0);
  int block = standinBlock(stream);
  EXPECT_RUNS(CALL(stream, "copyIf", &flags, &x, &y));
  EXPECT(!standinWasAwaited(block));
  EXPECT_SERIES(stream, y, 0, 1);
  x.size = Size - 1;
  EXPECT_ERROR(CALL(stream, "copyIf", &flags, &x, &y), OffloadErrorFault,
               "index 2999 is out of bounds");
}

static void sharesAResidentArrayBetweenStreams(void) {
  useDevice(0);
  void *a = createStream(CuNonBlocking), *b = createStream(CuNonBlocking);
  Ints shared = onHost(Size, 0, 1), first = onDevice(Size, 10, 0),
       second = onDevice(Size, 20, 0), y = onDevice(Size, 0, 0);
  EXPECT_RUNS(CALL(NULL, "keep", &shared));
  EXPECT_RUNS(CALL(b, "mirror", &shared, &y));
  EXPECT_SERIES(b, y, Size, -1);
  // A read follows a write.
  EXPECT_RUNS(CALL(a, "mirror", &first, &shared));
  EXPECT_RUNS(CALL(b, "mirror", &shared, &y));
  EXPECT_ALL(b, y, 12);
  // A write follows a read.
  EXPECT_RUNS(CALL(b, "mirror", &shared, &y));
  EXPECT_RUNS(CALL(a, "mirror", &second, &shared));
  CU(cuStreamSynchronize(a));
  EXPECT_ALL(b, y, 12);
  // Calls without a stream follow too, and are followed.
  EXPECT_RUNS(CALL(a, "mirror", &first, &shared));
  EXPECT_RUNS(CALL(NULL, "add", I32(100), &shared));
  EXPECT_RUNS(CALL(b, "mirror", &shared, &y));
  EXPECT_ALL(b, y, 112);
  EXPECT_RUNS(CALL(b, "mirror", &second, &shared));
  EXPECT_RUNS(CALL(NULL, "fetch", &shared));
  EXPECT_ALL(NULL, shared, 21);
}

static void reusesNoMemoryThatAStreamStillNeeds(void) {
  useDevice(0);
  void *a = createStream(CuNonBlocking), *b = createStream(CuNonBlocking);
  Ints one = onHost(Size, 1, 0), two = onHost(Size, 2, 0),
       onA = onDevice(Size, 0, 0), onB = onDevice(Size, 0, 0);
  EXPECT_RUNS(CALL(a, "mirror", &one, &onA));
  EXPECT_RUNS(CALL(a, "bounceOffTemporary", INDEX(2), &onA));
  EXPECT_RUNS(CALL(b, "mirror", &two, &onB));
  EXPECT_RUNS(CALL(b, "bounceOffTemporary", INDEX(2), &onB));
  EXPECT_RUNS(CALL(NULL, "add", I32(5), &two));
  EXPECT_ALL(NULL, two, 7);
  EXPECT_ALL(b, onB, 7);
  EXPECT_ALL(a, onA, 6);
}

static void stagesLargeArraysOnTwoStreams(void) {
  useDevice(0);
  enum { Large = (1 << 20) + 5 };
  void *a = createStream(CuNonBlocking), *b = createStream(CuNonBlocking);
  Ints up = onHost(Large, 0, 1), down = onHost(Large, 0, -1),
       onA = onDevice(Large, 0, 0), onB = onDevice(Large, 0, 0);
  EXPECT_RUNS(CALL(a, "mirror", &up, &onA));
  EXPECT_RUNS(CALL(b, "mirror", &down, &onB));
  EXPECT_RUNS(CALL(b, "mirror", &onB, &up));
  EXPECT_SERIES(NULL, up, 2, -1);
  EXPECT_SERIES(a, onA, Large, -1);
}

static void hasReadPinnedMemoryWhenItReturns(void) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking), *pinned = NULL;
  CU(cuMemHostAlloc(&pinned, Size * sizeof(int32_t), 0));
  Ints x = {pinned, pinned, 0, Size, 1, false}, y = onDevice(Size, 0, 0);
  memset(pinned, 0, Size * sizeof(int32_t));
  EXPECT_RUNS(CALL(stream, "mirror", &x, &y));
  memset(pinned, 1, Size * sizeof(int32_t));
  EXPECT_ALL(stream, y, 1);
}

static void checksAListThatTheStreamIsStillWriting(void) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking);
  Ints at = onDevice(Size, Size - 1, -1), x = onDevice(Size, 0, 1),
       y = onDevice(Size, 0, 0);
  EXPECT_RUNS(CALL(stream, "scatter", &at, &x, &y));
  EXPECT_SERIES(stream, y, Size - 1, -1);
  fillWithZeros(stream, at);
  EXPECT_ERROR(CALL(stream, "scatter", &at, &x, &y), OffloadErrorInvalid,
               "gives element 0 to both");
}

static void outlivesAStream(void) {
  useDevice(0);
  Ints x = onDevice(Size, 1, 0), twos = onDevice(Size, 2, 0),
       first = onDevice(1, 0, 0), second = onDevice(1, 0, 0),
       resident = onHost(Size, 0, 0);
  EXPECT_RUNS(CALL(NULL, "keep", &resident));
  void *stream = createStream(CuNonBlocking);
  EXPECT_RUNS(CALL(stream, "sum", &x, &first));
  EXPECT_RUNS(CALL(stream, "mirror", &x, &resident));
  CU(cuStreamDestroy_v2(stream));
  // Another stream gets the handle, while the first one's work is queued.
  EXPECT(createStream(CuNonBlocking) == stream);
  EXPECT_RUNS(CALL(stream, "sum", &twos, &second));
  EXPECT_ALL(stream, second, 2 * Size);
  CU(cuStreamDestroy_v2(stream));
  EXPECT_RUNS(CALL(NULL, "fetch", &resident));
  EXPECT_ALL(NULL, resident, 2);
  EXPECT_RUNS(waitForAll());
  EXPECT_ALL(NULL, first, Size);
}

static void unloadsNoKernelThatIsQueued(void) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking);
  Ints y = onDevice(Size, 0, 1);
  EXPECT_RUNS(CALL(stream, "add", I32(1), &y));
  CU(cuStreamDestroy_v2(stream));
  mlirOffloadProgramDestroy(program);
  EXPECT_RUNS(waitForAll());
  EXPECT_EQ(standinCountLive().modules, 0);
  EXPECT_SERIES(NULL, y, 1, 1);
}

static Ints ones, sums;

static void useAShortLivedStream(void) {
  void *stream = createStream(CuNonBlocking);
  fillWithZeros(stream, sums);
  EXPECT_RUNS(CALL(stream, "sum", &ones, &sums));
  EXPECT_RUNS(CALL(stream, "bounceOffTemporary", INDEX(2), &sums));
  EXPECT_ALL(stream, sums, 68);
  CU(cuStreamDestroy_v2(stream));
}

static void forgetsShortLivedStreams(void) {
  useDevice(0);
  ones = onDevice(64, 1, 0);
  sums = onDevice(1, 0, 0);
  expectNoGrowth(useAShortLivedStream, 150);
}

static void useAShortLivedProgram(void) {
  loadProgram();
  // The runtime makes a graph of these, which holds the program's kernels.
  for (int i = 0; i < 4; ++i)
    EXPECT_RUNS(CALL(NULL, "bounce", INDEX(2), &ones, &sums));
  mlirOffloadProgramDestroy(program);
}

static void forgetsShortLivedPrograms(void) {
  useDevice(0);
  ones = onDevice(64, 1, 0);
  sums = onDevice(64, 0, 0);
  expectNoGrowth(useAShortLivedProgram, 2);
  EXPECT_ALL(NULL, ones, 1 + 20 * 16);
}

static void expectContext(void *expected) {
  void *context = NULL;
  CU(cuCtxGetCurrent(&context));
  EXPECT(context == expected);
}

static void usesBothDevices(void) {
  void *contexts[2], *streams[2];
  Ints x[2], totals[2], outside[2], picked[2];
  for (int i = 0; i < 2; ++i) {
    contexts[i] = useDevice(i);
    streams[i] = createStream(CuNonBlocking);
    x[i] = onDevice(Size, i, 0);
    totals[i] = onDevice(1, 0, 0);
    outside[i] = onDevice(1, Size, 0);
    picked[i] = onDevice(1, 0, 0);
  }
  for (int i = 0; i < 2; ++i) {
    useDevice(1 - i);
    deviceName = i ? KIND ":1" : KIND ":0";
    EXPECT_RUNS(CALL(streams[i], "add", I32(1), &x[i]));
    EXPECT_RUNS(CALL(streams[i], "sum", &x[i], &totals[i]));
    expectContext(contexts[1 - i]);
    CU(cuStreamSynchronize(streams[i]));
    // Null is the legacy stream of the arguments' device, not the current
    // one's.
    EXPECT_RUNS(CALL(NULL, "add", I32(1), &x[i]));
    EXPECT_ERROR(CALL(NULL, "gather", &outside[i], &x[i], &picked[i]),
                 OffloadErrorFault, "out of bounds");
    expectContext(contexts[1 - i]);
    EXPECT_RUNS(waitForAll());
    expectContext(contexts[1 - i]);
  }
  for (int i = 0; i < 2; ++i) {
    useDevice(i);
    EXPECT_ALL(streams[i], totals[i], (i + 1) * Size);
    EXPECT_ALL(NULL, x[i], i + 2);
  }
  useDevice(0);
  mlirOffloadProgramDestroy(program);
  EXPECT_RUNS(waitForAll());
  expectContext(contexts[0]);
  EXPECT_EQ(standinCountLive().modules, 0);
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 3);
  compileProgram(argv);
  RUN_CASE(keepsTheOrderOfEveryKindOfStream);
  RUN_CASE(takesNullForTheLegacyStream);
  if (!IsHip)
    RUN_CASE(needsNoEventToJoinTheStream);
  RUN_CASE(waitsForNoOtherStream);
  RUN_CASE(waitsForNoOtherStreamAmongMany);
  RUN_CASE(waitsOnlyForACheck);
  RUN_CASE(waitsOnlyForTheVariantWithTheCheck);
  RUN_CASE(sharesAResidentArrayBetweenStreams);
  RUN_CASE(reusesNoMemoryThatAStreamStillNeeds);
  RUN_CASE(stagesLargeArraysOnTwoStreams);
  RUN_CASE(hasReadPinnedMemoryWhenItReturns);
  RUN_CASE(checksAListThatTheStreamIsStillWriting);
  RUN_CASE(outlivesAStream);
  RUN_CASE(unloadsNoKernelThatIsQueued);
  RUN_CASE(forgetsShortLivedStreams);
  RUN_CASE(forgetsShortLivedPrograms);
  RUN_CASE(usesBothDevices);
  return numFailedCases;
}
