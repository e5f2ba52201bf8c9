//===- Cases.h - Cases that each run in a fresh process ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TEST_DRIVER_CASES_H
#define OFFLOAD_TEST_DRIVER_CASES_H

#include "Standin/Cuda.h"
#include "Standin/Hooks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT_EQ(actual, expected)                                            \
  expectEqual(actual, expected, #actual, __FILE_NAME__, __LINE__)
#define EXPECT(condition) EXPECT_EQ(!!(condition), 1)
/// For a call of the driver that must succeed.
#define CU(call) EXPECT_EQ(call, 0)

static inline void expectEqual(long actual, long expected, const char *text,
                               const char *file, int line) {
  if (actual == expected)
    return;
  printf("%s:%d: %s is %ld, not %ld\n", file, line, text, actual, expected);
  fflush(stdout);
  _exit(1);
}

/// Runs `body` in a child, so that the driver and the runtime start cold. Gives
/// its exit status, or 128 plus the signal that ended it.
static inline int runInChild(void (*body)(void)) {
  fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    // Turns a deadlock into a failure.
    alarm(120);
    body();
    exit(0);
  }
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int numFailedCases;

/// The variable CASE picks one case, for debugging.
static inline bool isChosen(const char *name) {
  return !getenv("CASE") || !strcmp(getenv("CASE"), name);
}

#define RUN_CASE(body) runCase(#body, body)
static inline void runCase(const char *name, void (*body)(void)) {
  if (!isChosen(name))
    return;
  int status = runInChild(body);
  numFailedCases += status != 0;
  printf(status ? "%s: status %d\n" : "%s: ok\n", name, status);
}

static inline void runOnThread(void *(*body)(void *), void *argument) {
  pthread_t thread;
  EXPECT_EQ(pthread_create(&thread, NULL, body, argument), 0);
  pthread_join(thread, NULL);
}

/// Makes the device's context current, and gives it.
static inline void *useDevice(int device) {
  void *context = NULL;
  CU(cuInit(0));
  CU(cuDevicePrimaryCtxRetain(&context, device));
  CU(cuCtxSetCurrent(context));
  return context;
}

static inline void *createStream(enum CuStreamFlags flags) {
  void *stream = NULL;
  CU(cuStreamCreate(&stream, flags));
  return stream;
}

/// Ends the stream's capture, which must be unharmed, and gives an executable.
static inline void *endCapture(void *stream) {
  void *graph = NULL, *executable = NULL;
  CU(cuStreamEndCapture(stream, &graph));
  CU(cuGraphInstantiateWithFlags(&executable, graph, 0));
  CU(cuGraphDestroy(graph));
  return executable;
}

#endif // OFFLOAD_TEST_DRIVER_CASES_H
