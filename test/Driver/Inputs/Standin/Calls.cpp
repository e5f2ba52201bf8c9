//===- Calls.cpp - Counting, logging and failing calls --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

using namespace standin;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const char *currentFunction = "";
static thread_local bool isInDestructor;
static auto &callCounts = *new std::map<std::string, long>();
static const bool logs = std::getenv("STANDIN_LOG");

static long callsToFailure = std::atol(getSetting("STANDIN_FAIL", "0"));
static StandinFailure failure = std::strchr(getSetting("STANDIN_FAIL", ""), '+')
                                    ? StandinOnward
                                    : StandinOnce;
static const char *failedFunction, *sparedFunctions = "";
static bool isPaused;

Lock::Lock() { pthread_mutex_lock(&mutex); }
Lock::~Lock() { pthread_mutex_unlock(&mutex); }

Driver &standin::getDriver() {
  static auto *driver = new Driver();
  return *driver;
}

const char *standin::getSetting(const char *name, const char *otherwise) {
  const char *value = std::getenv(name);
  return value ? value : otherwise;
}

void standin::die(const char *format, ...) {
  std::fflush(stdout);
  std::fprintf(stderr, "stand-in: error: in %s: ", currentFunction);
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::fputc('\n', stderr);
  _exit(70);
}

static bool shouldFail(const char *function) {
  if (std::strstr(sparedFunctions, function))
    return false;
  if (failedFunction)
    return failure == StandinOnward || (failure == StandinSameFunction &&
                                        !std::strcmp(function, failedFunction));
  if (callsToFailure == 0 || --callsToFailure > 0)
    return false;
  failedFunction = function;
  return true;
}

int standin::enter(const char *function, const std::function<void()> &body,
                   const std::function<void()> &instead) {
  Lock lock;
  currentFunction = function;
  if (isInDestructor)
    die("a user object's destructor calls the driver");
  int result = 0;
  try {
    callCounts[function] += !isPaused;
    if (!isPaused && shouldFail(function)) {
      if (instead)
        instead();
      throw std::strstr(function, "Alloc") ? CuOutOfMemory : CuUnknown;
    }
    require(!getDriver().contexts.empty() || !std::strcmp(function, "cuInit") ||
                !std::strcmp(function, "cuDriverGetVersion"),
            CuNotInitialized);
    body();
  } catch (CuResult error) {
    result = error;
  }
  if (logs)
    std::fprintf(stderr, "stand-in: %s = %d\n", function, result);
  return result;
}

int cuGetErrorString(int error, const char **text) {
  *text = error == CuOutOfMemory      ? "the stand-in has no memory left"
          : error == CuNoDevice       ? "the stand-in has no device"
          : error == CuDriverMismatch ? "the stand-in's two halves differ"
          : error == CuUnknown        ? "the stand-in was told to fail"
                                      : "the stand-in refuses";
  return 0;
}

void standinFail(long nth, StandinFailure how) {
  Lock lock;
  callsToFailure = nth;
  failure = how;
  failedFunction = nullptr;
}

void standinPause(bool paused) {
  Lock lock;
  isPaused = paused;
}

void standinSpare(const char *functions) {
  Lock lock;
  sparedFunctions = functions;
}

const char *standinGetFailed() {
  Lock lock;
  return failedFunction;
}

long standinCountCalls(const char *function) {
  Lock lock;
  return callCounts[function];
}

void standinRunDestructors() {
  std::vector<Ref<UserObject>> objects;
  {
    Lock lock;
    objects.swap(getDriver().unreferenced);
  }
  isInDestructor = true;
  for (const Ref<UserObject> &object : objects)
    object->destroy(object->data);
  isInDestructor = false;
}

StandinLive standinCountLive() {
  Lock lock;
  Driver &driver = getDriver();
  StandinLive live = {};
  auto count = [&](const auto &objects) {
    live.objects += long(objects.size());
    return long(objects.size());
  };
  live.allocations = count(driver.allocations);
  live.streams = count(driver.streams.live);
  live.events = count(driver.events.live);
  live.modules = count(driver.modules.live);
  live.graphs = count(driver.graphs.live);
  live.executables = count(driver.executables.live);
  live.userObjects = count(driver.userObjects.live);
  for (const auto &[begin, allocation] : driver.allocations)
    live.bytes += long(allocation->bytes);
  return live;
}

[[gnu::destructor]] static void reportLive() {
  if (!logs)
    return;
  StandinLive live = standinCountLive();
  std::fprintf(stderr,
               "stand-in: at exit: allocations=%ld bytes=%ld streams=%ld "
               "events=%ld modules=%ld graphs=%ld executables=%ld "
               "user_objects=%ld\n",
               live.allocations, live.bytes, live.streams, live.events,
               live.modules, live.graphs, live.executables, live.userObjects);
}
