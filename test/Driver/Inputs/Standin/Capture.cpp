//===- Capture.cpp - Capture, graphs and user objects ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model.h"

using namespace standin;

static thread_local int threadMode = CuGlobal;

static bool isOwn(const Capture &capture) {
  return pthread_equal(capture.thread, pthread_self());
}

void standin::invalidate(Capture &capture, CuResult error) {
  capture.isValid = false;
  throw error;
}

void standin::checkUnsafeCall() {
  if (threadMode == CuRelaxed)
    return;
  for (const Ref<Capture> &capture : getDriver().captures)
    if (isOwn(*capture) ? capture->mode != CuRelaxed
                        : capture->mode == CuGlobal && threadMode == CuGlobal)
      invalidate(*capture, CuCaptureUnsupported);
}

void standin::checkLegacyUse(const Stream &stream, bool invalidates) {
  if (&stream != stream.context->legacy.get())
    return;
  for (const Ref<Stream> &other : stream.context->streams) {
    if (!other->isBlocking || !other->isCaptured())
      continue;
    require(invalidates, CuCaptureImplicit);
    invalidate(*other->capture, CuCaptureImplicit);
  }
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
  return enter(__func__, [&] {
    require(unsigned(*mode) <= CuRelaxed, CuInvalidValue);
    std::swap(*mode, threadMode);
  });
}

int cuStreamBeginCapture_v2(void *handle, int mode) {
  return enter(__func__, [&] {
    Driver &driver = getDriver();
    Ref<Stream> stream = getStream(handle);
    require(unsigned(mode) <= CuRelaxed, CuInvalidValue);
    require(stream != stream->context->legacy, CuCaptureUnsupported);
    require(!stream->isCaptured(), CuIllegalState);
    Ref<Graph> graph(new Graph{stream->context});
    stream->capture.reset(new Capture{++driver.now, mode, pthread_self(),
                                      stream.get(), graph,
                                      driver.graphs.add(graph)});
    stream->nodes = {};
    driver.captures.push_back(stream->capture);
  });
}

static void endCapture(void *handle, void **graph, bool fails) {
  Ref<Stream> stream = getStream(handle);
  *graph = nullptr;
  require(stream->isCaptured(), CuIllegalState);
  Ref<Capture> capture = stream->capture;
  if (capture->origin != stream.get())
    invalidate(*capture, CuCaptureUnmatched);
  require(capture->mode == CuRelaxed || isOwn(*capture), CuCaptureWrongThread);
  capture->hasEnded = true;
  std::vector<Ref<Capture>> &captures = getDriver().captures;
  auto found = captures.begin();
  while (*found != capture)
    ++found;
  captures.erase(found);
  bool isJoined = true;
  for (const Work &work : capture->graph->nodes)
    isJoined &= stream->nodes.has(work.node);
  capture->graph.reset();
  if (capture->isValid && isJoined && !fails) {
    *graph = capture->graphHandle;
    return;
  }
  getDriver().graphs.take(capture->graphHandle);
  throw fails         ? CuUnknown
  : !capture->isValid ? CuCaptureInvalidated
                      : CuCaptureUnjoined;
}

int cuStreamEndCapture(void *stream, void **graph) {
  return enter(
      __func__, [&] { endCapture(stream, graph, /*fails=*/false); },
      [&] { endCapture(stream, graph, /*fails=*/true); });
}

static int getStatus(const Stream &stream) {
  checkLegacyUse(stream, /*invalidates=*/false);
  return !stream.isCaptured()      ? CuNotCapturing
         : stream.capture->isValid ? CuCapturing
                                   : CuInvalidated;
}

int cuStreamIsCapturing(void *stream, int *status) {
  return enter(__func__, [&] { *status = getStatus(*getStream(stream)); });
}

int cuStreamGetCaptureInfo_v2(void *handle, int *status, uint64_t *id,
                              void **graph, const void **dependencies,
                              size_t *numDependencies) {
  return enter(__func__, [&] {
    if (dependencies || numDependencies)
      die("a capture's dependencies are not modelled");
    Ref<Stream> stream = getStream(handle);
    if ((*status = getStatus(*stream)) != CuCapturing)
      return;
    if (id)
      *id = stream->capture->id;
    if (graph)
      *graph = stream->capture->graphHandle;
  });
}

int cuGraphInstantiateWithFlags(void **executable, void *handle,
                                unsigned long long flags) {
  return enter(__func__, [&] {
    require(flags == 0, CuInvalidValue);
    // The copy has its own references to the user objects.
    Ref<Graph> graph(new Graph(*getDriver().graphs.get(handle)));
    for (const Work &node : graph->nodes)
      checkLive(node);
    *executable =
        getDriver().executables.add(Ref<Executable>(new Executable{graph}));
  });
}

int cuGraphLaunch(void *handle, void *streamHandle) {
  return enter(__func__, [&] {
    Ref<Executable> executable = getDriver().executables.get(handle);
    Ref<Graph> graph = executable->graph;
    Ref<Stream> stream = getStream(streamHandle);
    require(graph->context == stream->context, CuInvalidValue);
    if (stream->isCaptured())
      invalidate(*stream->capture, CuCaptureUnsupported);
    auto replay = [graph](const Task &task) {
      for (const Work &node : graph->nodes) {
        checkLive(node);
        task.running = &node;
        node.run(task);
      }
    };
    executable->lastLaunch =
        submit(*stream, {"a graph", replay}, executable->lastLaunch);
  });
}

int cuGraphDestroy(void *handle) {
  return enter(__func__, [&] {
    for (const Ref<Capture> &capture : getDriver().captures)
      if (capture->graphHandle == handle)
        die("the graph is being captured");
    getDriver().graphs.take(handle);
  });
}

int cuGraphExecDestroy(void *executable) {
  return enter(__func__, [&] {
    checkUnsafeCall();
    getDriver().executables.take(executable);
  });
}

static void release(UserObject &object, unsigned count) {
  if ((object.references -= count) == 0)
    getDriver().unreferenced.push_back(
        getDriver().userObjects.take(object.handle));
}

struct standin::Reference {
  Ref<UserObject> object;
  ~Reference() { release(*object, 1); }
};

static void takeFromCaller(UserObject &object, unsigned count) {
  if (count > object.callers)
    die("the caller gives up %u references, but has %u", count, object.callers);
  object.callers -= count;
}

int cuUserObjectCreate(void **handle, void *data, void (*destroy)(void *),
                       unsigned references, unsigned flags) {
  return enter(__func__, [&] {
    require(destroy && references > 0 && flags == 1, CuInvalidValue);
    Ref<UserObject> object(
        new UserObject{nullptr, data, destroy, references, references});
    *handle = object->handle = getDriver().userObjects.add(object);
  });
}

int cuUserObjectRelease(void *handle, unsigned count) {
  return enter(__func__, [&] {
    require(count > 0, CuInvalidValue);
    Ref<UserObject> object = getDriver().userObjects.get(handle);
    takeFromCaller(*object, count);
    release(*object, count);
  });
}

int cuGraphRetainUserObject(void *graphHandle, void *handle, unsigned count,
                            unsigned moves) {
  return enter(__func__, [&] {
    require(count > 0 && moves <= 1, CuInvalidValue);
    Ref<Graph> graph = getDriver().graphs.get(graphHandle);
    Ref<UserObject> object = getDriver().userObjects.get(handle);
    if (moves)
      takeFromCaller(*object, count);
    else
      object->references += count;
    while (count--)
      graph->references.emplace_back(new Reference{object});
  });
}
