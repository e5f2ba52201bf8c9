//===- Model.h - The stand-in's objects -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TEST_DRIVER_STANDIN_MODEL_H
#define OFFLOAD_TEST_DRIVER_STANDIN_MODEL_H

#include "Cuda.h"
#include "Hooks.h"

#include <functional>
#include <map>
#include <memory>
#include <pthread.h>
#include <string>
#include <vector>

namespace standin {

template <typename T>
using Ref = std::shared_ptr<T>;

/// Ends the process, for a use that a driver leaves undefined.
[[noreturn, gnu::format(printf, 1, 2)]] void die(const char *format, ...);

/// Makes the current call return `error` unless the condition holds.
inline void require(bool condition, CuResult error) {
  if (!condition)
    throw error;
}

/// Runs the body of a driver function under the one lock. An injected failure
/// replaces it with `instead`.
int enter(const char *function, const std::function<void()> &body,
          const std::function<void()> &instead = {});

struct Lock {
  Lock();
  ~Lock();
};

const char *getSetting(const char *name, const char *otherwise);
int getVersion();

/// The live objects of one kind, by handle.
template <typename T>
struct Table {
  const char *kind;
  /// Whether a dead object's handle goes to the next one, as with a driver.
  bool recycles = false;
  std::map<void *, Ref<T>> live = {};
  uintptr_t last = 0;

  void *add(Ref<T> object) {
    // No two kinds share a handle.
    auto toHandle = [&] {
      return reinterpret_cast<void *>((uintptr_t(this) << 32) + last * 16);
    };
    for (last = recycles ? 1 : last + 1; live.count(toHandle());)
      ++last;
    live[toHandle()] = object;
    return toHandle();
  }
  Ref<T> get(void *handle) {
    auto found = live.find(handle);
    if (found == live.end())
      die("%p is not a live %s", handle, kind);
    return found->second;
  }
  Ref<T> take(void *handle) {
    Ref<T> object = get(handle);
    live.erase(handle);
    return object;
  }
};

struct Stream;

/// A device, with its primary context.
struct Context {
  int ordinal, capability;
  /// The addresses of its memory. None is given out twice.
  char *begin = nullptr, *top = nullptr;
  size_t usedBytes = 0;
  Ref<Stream> legacy = {};
  /// Those that are alive, or still have work.
  std::vector<Ref<Stream>> streams = {};
  /// Only work advances it.
  double milliseconds = 0;
};
constexpr size_t deviceBytes = size_t(1) << 30;
constexpr int maxPitch = 1 << 20, maxSharedBytes = 99 << 10;

/// A write to device memory, kept to find one that races with it.
struct Write {
  const char *begin, *end;
  uint64_t stream, queuedAt, ranAt;
  size_t node;
  const char *by;
};

struct Allocation {
  Context *context;
  char *begin;
  size_t bytes;
  bool isPinned, isLive = true;
  std::vector<Write> writes = {};
};

struct Module {
  Context *context;
  std::string image;
  bool isPtx, isLive = true;
  std::map<std::string, void *> functions = {};
};

struct Task;

/// For each node of a graph, whether it is in the set.
struct NodeSet {
  std::string flags;

  bool has(size_t node) const { return node < flags.size() && flags[node]; }
  void add(size_t node) {
    flags.resize(std::max(flags.size(), node + 1));
    flags[node] = 1;
  }
};

/// A kernel or a copy, in a stream or in a graph.
struct Work {
  const char *name;
  std::function<void(const Task &)> run;
  std::vector<Ref<Allocation>> memory = {};
  Ref<Module> module = {};
  /// In a graph, its number and the nodes that it follows.
  size_t node = 0;
  NodeSet earlierNodes = {};
};

/// Work in a stream. Times count the steps of the whole driver.
struct Task {
  Work work;
  Context *context;
  uint64_t stream, queuedAt;
  std::vector<Ref<Task>> predecessors = {};
  /// For each stream, when the last task that this must follow was queued.
  std::map<uint64_t, uint64_t> follows = {};
  /// If it launches a graph, the node that is running.
  mutable const Work *running = nullptr;
  bool isDone = false;
  unsigned polls = 0;
  /// When it ended, by its context's clock.
  double milliseconds = 0;
};

/// One reference to a user object.
struct Reference;

struct Graph {
  Context *context;
  std::vector<Work> nodes = {};
  std::vector<Ref<Reference>> references = {};
};

struct Executable {
  Ref<Graph> graph;
  Ref<Task> lastLaunch = {};
};

struct Capture {
  uint64_t id;
  int mode;
  pthread_t thread;
  Stream *origin;
  Ref<Graph> graph;
  void *graphHandle;
  bool isValid = true, hasEnded = false;
};

/// A point in a stream, which is also what an event holds.
struct Position {
  Ref<Task> task;
  Ref<Capture> capture;
  /// The nodes of the capture that come before it.
  NodeSet nodes;

  bool isCaptured() const { return capture && !capture->hasEnded; }
};

struct Stream : Position {
  Context *context;
  uint64_t id;
  bool isBlocking, isLive = true;
};

struct Event : Position {
  Context *context;
  bool isTimed;
};

struct UserObject {
  void *handle, *data;
  void (*destroy)(void *);
  /// All its references, and those that no graph owns.
  unsigned references, callers;
};

struct Function;

struct Driver {
  std::vector<Context> contexts;
  std::map<const char *, Ref<Allocation>> allocations;
  Table<Stream> streams{"stream", /*recycles=*/true};
  Table<Event> events{"event"};
  Table<Module> modules{"module"};
  Table<Function> functions{"function"};
  Table<Graph> graphs{"graph"};
  Table<Executable> executables{"executable graph"};
  Table<UserObject> userObjects{"user object"};
  std::vector<Ref<UserObject>> unreferenced;
  std::vector<Ref<Capture>> captures;
  uint64_t now = 0;
};
/// It is never destroyed, since exit handlers call the driver.
Driver &getDriver();

// Contexts.cpp
Context &getCurrentContext();

// Tasks.cpp
/// Queues the work, or adds it to the stream's capture.
Ref<Task> submit(Stream &stream, Work work, const Ref<Task> &after = {});
/// Runs the task, and all that it follows.
void finish(const Ref<Task> &task);
void finishAll(Context &context);
void checkLive(const Work &work);
void noteWrite(const Task &task, const char *by, Allocation &allocation,
               const char *begin, const char *end);

// Streams.cpp
Ref<Stream> getStream(void *handle);

// Memory.cpp
/// The live allocation that holds the address or ends at it, or null.
Ref<Allocation> findAllocation(const void *address);
bool isDeviceAddress(const void *address);
void checkGuard(const Allocation &allocation, const char *by);
/// Opens a device's memory while it lasts.
struct Access {
  explicit Access(Context &context);
  ~Access();
  Context &context;
};

// Capture.cpp
[[noreturn]] void invalidate(Capture &capture, CuResult error);
/// Refuses a call that a capture cannot record, if the modes forbid it.
void checkUnsafeCall();
/// Refuses a use of the legacy stream while a blocking stream is captured.
void checkLegacyUse(const Stream &stream, bool invalidates = true);

} // namespace standin

#endif // OFFLOAD_TEST_DRIVER_STANDIN_MODEL_H
