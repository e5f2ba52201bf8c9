//===- Hooks.h - How a test steers and observes the stand-in ------*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The stand-in is a `libcuda.so.1` that needs no GPU. Queued work runs only
// when something waits for it, so a missing wait gives a wrong value. What a
// driver refuses, it refuses with the same code. What a driver leaves undefined
// (a dead handle, a range outside an allocation, two unordered writes) ends the
// process with a message and status 70. The host cannot touch device memory.
// By its events a kernel takes 1 ms, and any other work 0.25 ms.
//
// It reads these variables:
//   STANDIN_TWIN        A library with a CPU function for each kernel. To make
//                       it, compile the same module with `--target=cpu
//                       --emulate-gpu --save-temps`.
//   STANDIN_DEVICES     Each device's capability; "90,80" by default.
//   STANDIN_VERSION     The driver's version; 13000 by default.
//   STANDIN_INIT_ERROR  What `cuInit` returns.
//   STANDIN_FAIL        "N" fails the Nth call, and "N+" all later ones too.
//   STANDIN_LOG         Prints each call, and at exit what is still alive.

#ifndef OFFLOAD_TEST_DRIVER_STANDIN_HOOKS_H
#define OFFLOAD_TEST_DRIVER_STANDIN_HOOKS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/// Queues work that stands for a kernel that never ends, and gives its number.
int standinBlock(void *stream);
/// Whether the host has waited for that work, and so would have hung.
bool standinWasAwaited(int block);

/// Runs the destructors of user objects that have lost their last reference. A
/// driver does that at a time of its own choosing.
void standinRunDestructors(void);

/// Which calls fail after the first that does.
enum StandinFailure { StandinOnce, StandinOnward, StandinSameFunction };
/// Makes the `nth` call from now fail; none if it is 0.
void standinFail(long nth, enum StandinFailure how);
/// While paused, calls neither count nor fail. A test makes its own then.
void standinPause(bool paused);
/// Nor do the functions that this text names, from now on.
void standinSpare(const char *functions);
/// The function that failed first since `standinFail`, or null.
const char *standinGetFailed(void);

long standinCountCalls(const char *function);
/// Launches with the attribute that lets them start early.
long standinCountEarlyStarts(void);
/// Those of them that were put into graphs.
long standinCountEarlyStartsInGraphs(void);

typedef struct StandinLive {
  long allocations, streams, events, modules, graphs, executables, userObjects;
  /// The sum of those.
  long objects;
  long bytes;
} StandinLive;
StandinLive standinCountLive(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif // OFFLOAD_TEST_DRIVER_STANDIN_HOOKS_H
