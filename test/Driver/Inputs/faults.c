//===- faults.c - Who hears of a failed check, and when -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

/// A list whose first entry alone is out of bounds, so that one block of a
/// reduction fails and the others go on.
static Ints listWithOneBadEntry(void) { return onDevice(Size, -1, 1); }

static void reportsAFaultInItsCall(void) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking);
  Ints bad = listWithOneBadEntry(), good = onDevice(Size, 0, 1),
       x = onDevice(Size, 1, 0), total = onDevice(1, 0, 0);
  EXPECT_ERROR(CALL(stream, "sumAt", &bad, &x, &total), OffloadErrorFault,
               "index -1 is out of bounds for 'x'");
  fillWithZeros(stream, total);
  EXPECT_RUNS(CALL(stream, "sumAt", &good, &x, &total));
  EXPECT_ALL(stream, total, Size);
  EXPECT_RUNS(waitForAll());
}

static void bringsTheVerdictWithASmallResult(void) {
  useDevice(0);
  Ints good = onHost(64, 0, 1), bad = onHost(64, -1, 1), x = onHost(64, 5, 1),
       y = onHost(64, 0, 0);
  // The first call makes the state of its checks.
  EXPECT_RUNS(CALL(NULL, "gather", &good, &good, &y));
  long before = standinCountCalls("cuStreamSynchronize");
  EXPECT_RUNS(CALL(NULL, "gather", &good, &x, &y));
  EXPECT_EQ(standinCountCalls("cuStreamSynchronize") - before, 1);
  EXPECT_SERIES(NULL, y, 5, 1);
  EXPECT_ERROR(CALL(NULL, "gather", &bad, &x, &y), OffloadErrorFault,
               "index -1 is out of bounds");
  EXPECT_SERIES(NULL, y, 5, 1);
}

static void defersAFaultToTheWait(void) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking);
  Ints bad = listWithOneBadEntry(), good = onDevice(Size, 0, 1),
       x = onDevice(Size, 5, 1), y = onDevice(Size, 0, 0);
  defersFaults = true;
  int block = standinBlock(stream);
  EXPECT_RUNS(CALL(stream, "gather", &good, &x, &y));
  EXPECT_RUNS(CALL(stream, "gather", &bad, &x, &y));
  EXPECT_RUNS(CALL(stream, "gather", &good, &x, &y));
  // A call that holds no check does not wait for theirs.
  defersFaults = false;
  EXPECT_RUNS(CALL(stream, "add", I32(0), &x));
  EXPECT(!standinWasAwaited(block));
  EXPECT_ERROR(waitForAll(), OffloadErrorFault, "index -1 is out of bounds");
  EXPECT_RUNS(waitForAll());
  EXPECT_RUNS(CALL(stream, "gather", &good, &x, &y));
  EXPECT_RUNS(waitForAll());
  EXPECT_SERIES(stream, y, 5, 1);
}

static void keepsTheFaultOfADestroyedStream(void) {
  useDevice(0);
  Ints bad = listWithOneBadEntry(), good = onDevice(Size, 0, 1),
       x = onDevice(Size, 5, 1), y = onDevice(Size, 0, 0);
  // Enough streams follow for a runtime to want the first one's memory back.
  for (int i = 0; i < 300; ++i) {
    void *stream = createStream(CuNonBlocking);
    defersFaults = i == 0;
    EXPECT_RUNS(CALL(stream, "gather", i == 0 ? &bad : &good, &x, &y));
    CU(cuStreamSynchronize(stream));
    CU(cuStreamDestroy_v2(stream));
    // With HIP, a call on the next stream with this handle would report it.
    if (IsHip && i == 0)
      EXPECT(createStream(CuNonBlocking) == stream);
  }
  EXPECT_ERROR(waitForAll(), OffloadErrorFault, "index -1 is out of bounds");
}

static void keepsTheFaultOfADestroyedProgram(void) {
  useDevice(0);
  Ints bad = listWithOneBadEntry(), x = onDevice(Size, 5, 1),
       y = onDevice(Size, 0, 0);
  defersFaults = true;
  EXPECT_RUNS(CALL(createStream(CuNonBlocking), "gather", &bad, &x, &y));
  mlirOffloadProgramDestroy(program);
  EXPECT_ERROR(waitForAll(), OffloadErrorFault, "index -1 is out of bounds");
}

typedef struct {
  void *stream;
  bool faults;
  int rounds;
} Worker;

static void *work(void *argument) {
  const Worker *worker = argument;
  useDevice(0);
  void *stream = worker->stream;
  Ints at = worker->faults ? listWithOneBadEntry() : onDevice(Size, 0, 1),
       x = onDevice(Size, 1, 0), total = onDevice(1, 0, 0);
  for (int round = 1; round <= worker->rounds; ++round) {
    if (worker->faults) {
      EXPECT_ERROR(CALL(stream, "sumAt", &at, &x, &total), OffloadErrorFault,
                   "index -1 is out of bounds");
      continue;
    }
    // New values each time, so that stale partial sums would show.
    fillWithZeros(stream, total);
    EXPECT_RUNS(CALL(stream, "sum", &x, &total));
    EXPECT_RUNS(CALL(stream, "add", I32(1), &x));
    EXPECT_RUNS(CALL(stream, "sumAt", &at, &x, &total));
    EXPECT_ALL(stream, total, (2 * round + 1) * Size);
  }
  return NULL;
}

/// The failed reduction is still queued, so no luck in timing is needed.
static void followADeferredFault(void *failing, void *other) {
  Ints bad = listWithOneBadEntry(), x = onDevice(Size, 7, 0),
       total = onDevice(1, 0, 0);
  defersFaults = true;
  EXPECT_RUNS(CALL(failing, "sumAt", &bad, &x, &total));
  runOnThread(work, &(Worker){other, false, 2});
  EXPECT_ERROR(waitForAll(), OffloadErrorFault, "index -1 is out of bounds");
}

static void sparesTheNextThreadOnTheStream(void) {
  useDevice(0);
  void *stream = createStream(CuNonBlocking);
  followADeferredFault(stream, stream);
}

static void sparesAThreadOnAnotherStream(void) {
  useDevice(0);
  followADeferredFault(createStream(CuNonBlocking),
                       createStream(CuNonBlocking));
}

/// Runs four threads, of which the first faults, on the stream or on their own.
static void race(void *stream) {
  Worker workers[4];
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) {
    workers[i] =
        (Worker){stream ? stream : createStream(CuNonBlocking), i == 0, 50};
    EXPECT_EQ(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
  }
  for (int i = 0; i < 4; ++i)
    pthread_join(threads[i], NULL);
  EXPECT_RUNS(waitForAll());
}

static void racesOnOneStream(void) {
  useDevice(0);
  race(createStream(CuNonBlocking));
}

static void racesOnSeveralStreams(void) {
  useDevice(0);
  race(NULL);
}

/// One handle names a different stream in each thread.
static void racesOnPerThreadStreams(void) {
  useDevice(0);
  race(CU_PER_THREAD_STREAM);
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 3);
  compileProgram(argv);
  RUN_CASE(reportsAFaultInItsCall);
  RUN_CASE(bringsTheVerdictWithASmallResult);
  RUN_CASE(defersAFaultToTheWait);
  RUN_CASE(keepsTheFaultOfADestroyedStream);
  RUN_CASE(keepsTheFaultOfADestroyedProgram);
  RUN_CASE(sparesTheNextThreadOnTheStream);
  RUN_CASE(sparesAThreadOnAnotherStream);
  RUN_CASE(racesOnOneStream);
  RUN_CASE(racesOnSeveralStreams);
  RUN_CASE(racesOnPerThreadStreams);
  return numFailedCases;
}
