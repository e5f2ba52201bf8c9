//===- Streams.cpp - Streams and events -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model.h"

using namespace standin;

/// Asking this often whether work has finished amounts to waiting for it.
constexpr unsigned maxPolls = 1000;

static auto &blocks = *new std::vector<Ref<Task>>();

static bool isPending(const Ref<Task> &task) { return task && !task->isDone; }

static Ref<Stream> createStream(Context &context, bool isBlocking) {
  std::vector<Ref<Stream>> kept;
  for (const Ref<Stream> &stream : context.streams)
    if (stream->isLive || isPending(stream->task))
      kept.push_back(stream);
  kept.emplace_back(new Stream{{}, &context, ++getDriver().now, isBlocking});
  context.streams.swap(kept);
  return context.streams.back();
}

Ref<Stream> standin::getStream(void *handle) {
  if (handle && handle != CU_LEGACY_STREAM && handle != CU_PER_THREAD_STREAM)
    return getDriver().streams.get(handle);
  // A pointer, since exit handlers run after a thread's destructors.
  static thread_local auto *perThread = new std::map<Context *, Ref<Stream>>();
  Context &context = getCurrentContext();
  Ref<Stream> &stream =
      handle == CU_PER_THREAD_STREAM ? (*perThread)[&context] : context.legacy;
  if (!stream)
    stream = createStream(context, /*isBlocking=*/true);
  return stream;
}

/// What the host must wait for, in order to wait for the stream.
static Ref<Task> getEnd(void *handle) {
  Ref<Stream> stream = getStream(handle);
  if (stream->isCaptured())
    invalidate(*stream->capture, CuCaptureUnsupported);
  checkUnsafeCall();
  return stream == stream->context->legacy ? submit(*stream, {"a wait", {}})
                                           : stream->task;
}

static Ref<Task> getRecorded(void *handle) {
  Ref<Event> event = getDriver().events.get(handle);
  if (event->isCaptured())
    invalidate(*event->capture, CuCapturedEvent);
  require(!event->capture, CuInvalidValue);
  checkUnsafeCall();
  return event->task;
}

static bool holdsWork(const Task &task) {
  for (const Ref<Task> &other : task.predecessors)
    if (!other->isDone && holdsWork(*other))
      return true;
  return bool(task.work.run);
}

static void poll(const Ref<Task> &task) {
  require(!isPending(task) || !holdsWork(*task) || ++task->polls == maxPolls,
          CuNotReady);
  finish(task);
}

int cuStreamCreate(void **stream, unsigned flags) {
  return enter(__func__, [&] {
    require(flags <= CuNonBlocking, CuInvalidValue);
    *stream = getDriver().streams.add(
        createStream(getCurrentContext(), flags == CuBlocking));
  });
}

int cuStreamDestroy_v2(void *handle) {
  return enter(__func__, [&] {
    Ref<Stream> stream = getDriver().streams.take(handle);
    if (stream->isCaptured())
      die("the stream is being captured");
    stream->isLive = false;
  });
}

int cuStreamGetId(void *stream, unsigned long long *id) {
  return enter(__func__, [&] {
    if (getVersion() < 12000)
      die("drivers before 12.0 lack this function");
    *id = getStream(stream)->id;
  });
}

int cuStreamQuery(void *stream) {
  return enter(__func__, [&] { poll(getEnd(stream)); });
}

int cuStreamSynchronize(void *stream) {
  return enter(__func__, [&] { finish(getEnd(stream)); });
}

int cuStreamWaitEvent(void *streamHandle, void *eventHandle, unsigned flags) {
  return enter(__func__, [&] {
    require(flags == 0, CuInvalidValue);
    Ref<Stream> stream = getStream(streamHandle);
    Ref<Event> event = getDriver().events.get(eventHandle);
    if (!event->isCaptured()) {
      require(!event->capture, CuInvalidValue);
      if (!stream->isCaptured())
        submit(*stream, {"a wait", {}}, event->task);
      else if (event->task)
        invalidate(*stream->capture, CuCaptureIsolation);
      return;
    }
    if (stream == stream->context->legacy)
      invalidate(*event->capture, CuCaptureImplicit);
    if (!stream->isCaptured()) {
      stream->capture = event->capture;
      stream->nodes = {};
    }
    if (stream->capture != event->capture)
      invalidate(*stream->capture, CuCaptureMerge);
    for (size_t node = 0; node < event->nodes.flags.size(); ++node)
      if (event->nodes.has(node))
        stream->nodes.add(node);
  });
}

int cuEventCreate(void **event, unsigned flags) {
  return enter(__func__, [&] {
    require(flags < 8, CuInvalidValue);
    Context &context = getCurrentContext();
    *event = getDriver().events.add(
        Ref<Event>(new Event{{}, &context, !(flags & 2)}));
  });
}

int cuEventDestroy_v2(void *event) {
  return enter(__func__, [&] { getDriver().events.take(event); });
}

int cuEventRecord(void *eventHandle, void *streamHandle) {
  return enter(__func__, [&] {
    Ref<Stream> stream = getStream(streamHandle);
    Ref<Event> event = getDriver().events.get(eventHandle);
    require(event->context == stream->context, CuInvalidHandle);
    Position &position = *event;
    if (stream->isCaptured())
      position = {nullptr, stream->capture, stream->nodes};
    else
      position = {submit(*stream, {"an event", {}}), nullptr, {}};
  });
}

int cuEventQuery(void *event) {
  return enter(__func__, [&] { poll(getRecorded(event)); });
}

int cuEventSynchronize(void *event) {
  return enter(__func__, [&] { finish(getRecorded(event)); });
}

int cuEventElapsedTime(float *milliseconds, void *start, void *end) {
  return enter(__func__, [&] {
    auto getTime = [](void *handle) {
      Ref<Event> event = getDriver().events.get(handle);
      Ref<Task> task = getRecorded(handle);
      require(event->isTimed && task && event->context == &getCurrentContext(),
              CuInvalidHandle);
      require(task->isDone, CuNotReady);
      return task->milliseconds;
    };
    *milliseconds = float(getTime(end) - getTime(start));
  });
}

int standinBlock(void *stream) {
  Lock lock;
  blocks.push_back(submit(*getStream(stream), {"a block", [](auto &) {}}));
  return int(blocks.size()) - 1;
}

bool standinWasAwaited(int block) {
  Lock lock;
  return blocks[block]->isDone;
}
