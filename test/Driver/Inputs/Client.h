//===- Client.h - Calling functions.mlir through the C API --------*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TEST_DRIVER_CLIENT_H
#define OFFLOAD_TEST_DRIVER_CLIENT_H

#include "../../CAPI/Inputs/Common.h"
#include "Cases.h"

/// With -DHIP, the runtime reaches the stand-in through HIP's functions.
#ifdef HIP
#define KIND "hip"
enum { IsHip = true };
#else
#define KIND "cuda"
enum { IsHip = false };
#endif

/// Enough elements for a reduction to have several blocks.
enum { Size = 3000 };

typedef struct {
  int32_t *allocated, *aligned;
  int64_t offset, size, stride;
  bool isOnDevice;
} Ints;

/// The elements `first`, `first + step` and so on.
static inline Ints onHost(int64_t size, int32_t first, int32_t step) {
  int32_t *data = malloc(size * sizeof *data);
  for (int32_t i = 0; i < size; ++i)
    data[i] = first + i * step;
  return (Ints){data, data, 0, size, 1, false};
}

/// The same on the current device. It serves for a memref of rank 0 too.
static inline Ints onDevice(int64_t size, int32_t first, int32_t step) {
  Ints host = onHost(size, first, step);
  void *data = NULL, *stream = createStream(CuNonBlocking);
  CU(cuMemAlloc_v2(&data, size * sizeof(int32_t)));
  CU(cuMemcpyHtoDAsync_v2(data, host.aligned, size * sizeof(int32_t), stream));
  CU(cuStreamSynchronize(stream));
  CU(cuStreamDestroy_v2(stream));
  free(host.allocated);
  return (Ints){data, data, 0, size, 1, true};
}

/// Counts the elements that differ from such a series. It waits for `stream`
/// alone, and only if they are on a device.
static inline long countWrong(void *stream, Ints ints, int32_t first,
                              int32_t step) {
  int32_t *data = ints.aligned;
  if (ints.isOnDevice) {
    data = malloc(ints.size * sizeof *data);
    CU(cuMemcpyDtoHAsync_v2(data, ints.aligned, ints.size * sizeof *data,
                            stream));
    CU(cuStreamSynchronize(stream));
  }
  long wrong = 0;
  for (int32_t i = 0; i < ints.size; ++i)
    wrong += data[i] != first + i * step;
  if (ints.isOnDevice)
    free(data);
  return wrong;
}
#define EXPECT_SERIES(...) EXPECT_EQ(countWrong(__VA_ARGS__), 0)
#define EXPECT_ALL(stream, ints, value) EXPECT_SERIES(stream, ints, value, 0)

static inline void fillWithZeros(void *stream, Ints ints) {
  CU(cuMemsetD8Async(ints.aligned, 0, ints.size * sizeof(int32_t), stream));
}

static MlirStringRef programBytes;
static MlirOffloadProgram program;

static inline void loadProgram(void) {
  program = mlirOffloadProgramLoad(programBytes, 0, NULL, onError, NULL);
  EXPECT(!mlirOffloadProgramIsNull(program));
}

/// Takes the module's path and the options from the command line.
static inline void compileProgram(char **argv) {
  MlirContext context = createContext();
  MlirModule module = parseFile(context, argv[1]);
  mlirOffloadCompile(module, text(argv[2]), MlirOffloadOutputProgram, keep,
                     &programBytes);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  loadProgram();
}

/// This thread's last error.
static _Thread_local int errorKind;
static _Thread_local char errorText[1024];
/// Errors that a case expects are not printed.
static _Thread_local bool expectsErrors;

static inline void keepError(enum OffloadErrorKind kind, const char *location,
                             const char *message, void *unused) {
  errorKind = kind;
  snprintf(errorText, sizeof errorText, "%s: %s", location, message);
  if (!expectsErrors)
    onError(kind, location, message, unused);
}

/// Gives the kind of the error, or 0. Only a failure has one.
static inline int getOutcome(MlirLogicalResult result) {
  int kind = errorKind;
  errorKind = 0;
  EXPECT_EQ(kind != 0, mlirLogicalResultIsFailure(result));
  return kind;
}

#define EXPECT_RUNS(call) EXPECT_EQ(call, 0)
#define EXPECT_ERROR(call, kind, part)                                         \
  do {                                                                         \
    expectsErrors = true;                                                      \
    EXPECT_EQ(call, kind);                                                     \
    expectsErrors = false;                                                     \
    if (!strstr(errorText, part))                                              \
      puts(errorText);                                                         \
    EXPECT(strstr(errorText, part));                                           \
  } while (0)

/// How this thread's calls are made.
static _Thread_local const char *deviceName = KIND ":0";
static _Thread_local bool defersFaults;
static _Thread_local const char *wantedDevice;
static _Thread_local MlirOffloadDeviceMemory *deviceResults;

/// Takes a pointer to each argument.
#define CALL(stream, name, ...) call(stream, name, (void *[]){__VA_ARGS__})
static inline int call(void *stream, const char *name, void **values) {
  const MlirOffloadFunction *function =
      mlirOffloadProgramLookup(program, text(name));
  bool isOnDevice[4] = {false}, anyIs = false;
  for (intptr_t i = 0; i < function->numParameters; ++i) {
    int64_t rank = function->parameters[i].rank;
    isOnDevice[i] = (rank == 0 || rank == 1) && ((Ints *)values[i])->isOnDevice;
    anyIs |= isOnDevice[i];
  }
  MlirOffloadDeviceArguments where = {deviceName, isOnDevice, stream};
  if (!defersFaults && !wantedDevice && !deviceResults)
    return getOutcome(mlirOffloadCall(function, values, anyIs ? &where : NULL,
                                      keepError, NULL));
  MlirOffloadCallOptions options = {.size = sizeof options,
                                    .defersFaults = defersFaults,
                                    .device = wantedDevice,
                                    .deviceResults = deviceResults};
  return getOutcome(mlirOffloadCallWithOptions(
      function, values, anyIs ? &where : NULL, &options, keepError, NULL));
}

static inline int waitForAll(void) {
  return getOutcome(mlirOffloadWait(keepError, NULL));
}

static inline long countLaunches(void) {
  return standinCountCalls("cuLaunchKernelEx");
}

#define I32(value) (&(int32_t){value})
#define INDEX(value) (&(int64_t){value})

/// Expects that ten times as many rounds leave no more alive in the driver.
static inline void expectNoGrowth(void (*round)(void), int rounds) {
  StandinLive live[2];
  for (int i = 0; i < 2; ++i) {
    for (int k = 0; k < (i ? 9 : 1) * rounds; ++k)
      round();
    EXPECT_RUNS(waitForAll());
    live[i] = standinCountLive();
  }
  EXPECT_EQ(live[1].objects > live[0].objects ? live[1].objects : 0, 0);
  EXPECT_EQ(live[1].bytes > live[0].bytes ? live[1].bytes : 0, 0);
}

#endif // OFFLOAD_TEST_DRIVER_CLIENT_H
