//===- Tasks.cpp - Running queued work as late as is allowed --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model.h"

using namespace standin;

/// How many writes an allocation remembers.
constexpr size_t maxWrites = 32;

static void follow(Task &task, const Ref<Task> &other) {
  if (!other || other->isDone)
    return;
  task.predecessors.push_back(other);
  for (auto [stream, time] : other->follows)
    task.follows[stream] = std::max(task.follows[stream], time);
}

Ref<Task> standin::submit(Stream &stream, Work work, const Ref<Task> &after) {
  checkLegacyUse(stream);
  if (stream.isCaptured()) {
    require(stream.capture->isValid, CuCaptureInvalidated);
    std::vector<Work> &nodes = stream.capture->graph->nodes;
    work.node = nodes.size();
    stream.nodes.add(work.node);
    work.earlierNodes = stream.nodes;
    nodes.push_back(std::move(work));
    return nullptr;
  }
  Context &context = *stream.context;
  Ref<Task> task(
      new Task{std::move(work), &context, stream.id, ++getDriver().now});
  follow(*task, stream.task);
  follow(*task, after);
  if (&stream == context.legacy.get()) {
    for (const Ref<Stream> &other : context.streams)
      if (other->isBlocking)
        follow(*task, other->task);
  } else if (stream.isBlocking && context.legacy) {
    follow(*task, context.legacy->task);
  }
  task->follows[stream.id] = task->queuedAt;
  return stream.task = task;
}

void standin::checkLive(const Work &work) {
  if (work.module && !work.module->isLive)
    die("%s is still to run, but its module is unloaded", work.name);
  for (const Ref<Allocation> &allocation : work.memory)
    if (!allocation->isLive)
      die("%s is still to run, but its memory is freed", work.name);
}

static void run(Task &task) {
  checkLive(task.work);
  if (task.work.run) {
    task.work.run(task);
    task.context->milliseconds += task.work.module ? 1 : 0.25;
  }
  task.milliseconds = task.context->milliseconds;
  task.isDone = true;
  task.work = {};
  task.predecessors.clear();
}

void standin::finish(const Ref<Task> &last) {
  // Opening memory is slow, so it stays open for a run of one device's tasks.
  std::unique_ptr<Access> access;
  // Chains are too long for recursion.
  for (std::vector<Ref<Task>> stack = {last}; !stack.empty();) {
    Ref<Task> task = stack.back();
    if (!task || task->isDone) {
      stack.pop_back();
    } else if (!task->predecessors.empty()) {
      stack.push_back(task->predecessors.back());
      task->predecessors.pop_back();
    } else {
      if (task->work.run && (!access || &access->context != task->context))
        access = std::make_unique<Access>(*task->context);
      run(*task);
    }
  }
}

void standin::finishAll(Context &context) {
  // The latest goes first, so that an order that nothing enforces is broken.
  std::map<uint64_t, Ref<Task>> latestFirst;
  for (const Ref<Stream> &stream : context.streams)
    if (stream->task)
      latestFirst[~stream->task->queuedAt] = stream->task;
  for (const auto &[time, task] : latestFirst)
    finish(task);
}

void standin::noteWrite(const Task &task, const char *by,
                        Allocation &allocation, const char *begin,
                        const char *end) {
  std::vector<Write> &writes = allocation.writes;
  for (const Write &write : writes) {
    // What had run when the task was queued, the host had waited for.
    if (write.ranAt < task.queuedAt || write.end <= begin || end <= write.begin)
      continue;
    auto found = task.follows.find(write.stream);
    if (task.running && write.queuedAt == task.queuedAt
            ? !task.running->earlierNodes.has(write.node)
            : found == task.follows.end() || found->second < write.queuedAt)
      die("%s and %s write the same memory, and nothing orders them", write.by,
          by);
  }
  if (writes.size() == maxWrites)
    writes.erase(writes.begin());
  writes.push_back({begin, end, task.stream, task.queuedAt, ++getDriver().now,
                    task.running ? task.running->node : 0, by});
}
