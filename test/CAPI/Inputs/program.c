//===- program.c - Compiling, loading and calling from C ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Common.h"

#include <pthread.h>

typedef struct {
  int32_t *allocated, *aligned;
  int64_t offset, size, stride;
} Ints;

static MlirOffloadProgram program;

static Ints view(int32_t *data, int64_t size) {
  return (Ints){data, data, 0, size, 1};
}

static void call(const char *name, void **values,
                 const MlirOffloadDeviceArguments *onDevice) {
  const MlirOffloadFunction *function =
      mlirOffloadProgramLookup(program, text(name));
  MlirLogicalResult result =
      mlirOffloadCall(function, values, onDevice, onError, NULL);
  printf("%s %s\n", name,
         mlirLogicalResultIsSuccess(result) ? "ran" : "failed");
}

static void describe(void) {
  for (intptr_t i = 0; i < mlirOffloadProgramGetNumFunctions(program); ++i) {
    const MlirOffloadFunction *function =
        mlirOffloadProgramGetFunction(program, i);
    printf("%s:", function->name);
    for (intptr_t k = 0; k < function->numParameters; ++k) {
      MlirOffloadValue value = function->parameters[k];
      printf(" %s/%s/%d%s%s", value.name, value.elementType, (int)value.rank,
             value.isWritten ? "/written" : "",
             value.isUsedByHost ? "/host" : "");
    }
    printf(" -> %d\n", (int)function->numResults);
  }
}

static void callOnHost(void) {
  int32_t at[] = {2, 0, 1}, from[] = {10, 20, 30}, to[3] = {0}, divisor = 10;
  Ints list = view(at, 3), x = view(from, 3), y = view(to, 3);
  void *gather[] = {&list, &x, &y};
  call("gather", gather, NULL);
  printf("%d %d %d\n", to[0], to[1], to[2]);
  at[1] = 7;
  call("gather", gather, NULL);
  at[1] = 1;
  call("gather", (void *[]){&list, &y, &y}, NULL);
  x.stride = 2;
  call("gather", gather, NULL);
  x.stride = 1;
  call("gather", gather, NULL);
  call("divide", (void *[]){&divisor, &y}, NULL);
  printf("%d %d %d\n", to[0], to[1], to[2]);
  divisor = 0;
  call("divide", (void *[]){&divisor, &y}, NULL);

  for (divisor = 5; divisor > 0; divisor -= 3) {
    to[0] = to[1] = 100;
    call("exp", (void *[]){&divisor, &y}, NULL);
    printf("%d %d\n", to[0], to[1]);
  }

  int32_t first = 0;
  bool positive = false;
  Ints same;
  call("peek", (void *[]){&x, &first, &positive, &same}, NULL);
  printf("%d %d %d\n", first, positive, same.aligned == from);
  call("unranked", (void *[]){&x}, NULL);
}

/// A discrete device can use host memory as its own, so nothing need move.
static void callOnDevice(void) {
  int32_t at[] = {2, 0, 1}, from[] = {10, 20, 30}, to[3] = {0}, result[16];
  Ints list = view(at, 3), x = view(from, 3), y = view(to, 3);
  bool all[] = {true, true, true}, some[] = {true, false, true};
  void *values[] = {&list, &x, &y};
  MlirOffloadDeviceArguments onDevice = {"discrete:1", all, NULL};
  call("scatter", values, &onDevice);
  printf("%d %d %d\n", to[0], to[1], to[2]);
  at[1] = 2;
  call("scatter", values, &onDevice);
  call("gather", (void *[]){&list, &y, &y}, &onDevice);
  call("peek", (void *[]){&x, result, result, result}, &onDevice);
  call("elsewhere", (void *[]){result, &y}, &onDevice);
  onDevice.isOnDevice = some;
  call("gather", values, &onDevice);
  printf("%d %d %d\n", to[0], to[1], to[2]);
  onDevice.device = "cuda:0";
  call("gather", values, &onDevice);
}

/// Counts the calls whose outcome is not this thread's own.
static void *race(void *wrong) {
  int32_t at = *(int32_t *)wrong, from = 5, to = 0;
  Ints list = view(&at, 1), x = view(&from, 1), y = view(&to, 1);
  bool all[] = {true, true, true};
  MlirOffloadDeviceArguments onDevice = {"discrete:0", all, NULL};
  const MlirOffloadFunction *gather =
      mlirOffloadProgramLookup(program, text("gather"));
  *(int32_t *)wrong = 0;
  for (int i = 0; i < 20000; ++i)
    *(int32_t *)wrong +=
        (at == 0) !=
        mlirLogicalResultIsSuccess(mlirOffloadCall(
            gather, (void *[]){&list, &x, &y}, &onDevice, NULL, NULL));
  return NULL;
}

static void callOnThreads(void) {
  pthread_t threads[2];
  int32_t wrong[] = {0, 1};
  for (int i = 0; i < 2; ++i)
    pthread_create(&threads[i], NULL, race, &wrong[i]);
  for (int i = 0; i < 2; ++i)
    pthread_join(threads[i], NULL);
  printf("misplaced errors: %d %d\n", wrong[0], wrong[1]);
}

static void refuse(MlirStringRef bytes, intptr_t numLibraries) {
  MlirStringRef library = text("libabsent.so");
  if (!mlirOffloadProgramIsNull(
          mlirOffloadProgramLoad(bytes, numLibraries, &library, onError, NULL)))
    exit(1);
}

int main(int argc, char **argv) {
  MlirContext context = createContext();
  MlirModule module = parseFile(context, argv[1]);
  MlirStringRef bytes = {0};
  mlirOffloadCompile(module, text(""), MlirOffloadOutputHeader, print, NULL);
  mlirOffloadCompile(module, text("runtime=omptarget"),
                     MlirOffloadOutputProgram, keep, &bytes);
  mlirOffloadCompile(module, text("target=native"), MlirOffloadOutputProgram,
                     keep, &bytes);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);

  refuse(text("module {}"), 0);
  refuse(mlirStringRefCreate(bytes.data, bytes.length - 1), 0);
  refuse(bytes, 1);
  program = mlirOffloadProgramLoad(bytes, 0, NULL, onError, NULL);
  free((void *)bytes.data);
  if (argc > 2) {
    callOnDevice();
  } else {
    describe();
    callOnHost();
    callOnThreads();
  }
  MlirLogicalResult waited = mlirOffloadWait(onError, NULL);
  mlirOffloadProgramDestroy(program);
  return mlirLogicalResultIsFailure(waited);
}
