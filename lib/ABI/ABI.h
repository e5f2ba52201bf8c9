//===- ABI.h - What compiled code and a runtime agree on --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Stored objects depend on every layout and value here. Add to them; to change
// one, raise `version` and keep reading the old form.

#ifndef OFFLOAD_LIB_ABI_ABI_H
#define OFFLOAD_LIB_ABI_ABI_H

#include <cstdint>

namespace offloadrt::abi {

/// Version 2 counts on `groupTickets` being zero, and adds `Event::Acquire`.
constexpr uint32_t version = 2, oldestVersion = 1;

/// One file in LLVM's offload binary format.
struct Image {
  const char *bytes;
  uint64_t size;
};

/// The device code of one object file, which its constructor registers.
struct Module {
  uint32_t version;
  uint32_t numImages;
  uint32_t numKernels;
  uint32_t reserved;
  const Image *images;
  const char *const *kernelSymbols;
  /// The CPU kernels, if they were linked into the host program; else null.
  void *const *linkedKernels;
  /// The runtime's own.
  void *state;
};

/// A memref among a call's words: its first element's address is at `word`,
/// followed by its sizes, then its strides in elements.
struct Buffer {
  enum Flags : uint8_t {
    CopyIn = 1,
    CopyOut = 2,
    Written = 4,
    /// It never changes, and lasts as long as the call's module.
    Constant = 8,
  };
  const char *name;
  uint32_t word;
  uint32_t rank;
  uint32_t elementBytes;
  uint32_t flags;
};

/// The constant part of a call into the runtime.
struct Call {
  enum Flags : uint8_t {
    /// A transfer that a launch implies, rather than one the program spells.
    Implicit = 1,
    /// A launch that fetches what it lacks and leaves it on the device.
    Cached = 2,
    /// The kernel may write a fault record.
    MayFault = 4,
    /// The kernel prints, so the host waits to keep the output in order.
    Prints = 8,
    /// The kernel waits for its predecessor by itself, so it may start early.
    StartsEarly = 16,
    /// Ends a batch rather than begins one.
    End = 32,
    /// The code reports its accesses to the sanitizer.
    Sanitized = 64,
    /// The kernel's buffers may overlap.
    MayAlias = 128,
  };
  Module *module;
  const char *location;
  /// The kernel's name in the source, or the message of a check.
  const char *text;
  const Buffer *buffers;
  uint32_t numBuffers;
  uint32_t numWords;
  uint32_t kernel;
  uint32_t flags;
};

/// The last words of a launch. A kernel takes all the words as its parameters.
struct Geometry {
  uint64_t threads[3];
  uint64_t grid[3];
  uint64_t block[3];
  uint64_t sharedBytes;
  /// The bytes of scratch memory needed, which the runtime replaces with the
  /// address of the device's `State`.
  uint64_t state;
};
constexpr unsigned geometryWords = sizeof(Geometry) / sizeof(uint64_t);

/// Device memory that kernels share with the runtime. Scratch memory follows.
struct State {
  /// Set by the first thread that fails a check, which fills in the record: to
  /// its kernel's `getFaultCode`, or to 1 by code that does not say which.
  uint32_t faulted;
  /// Counts finished blocks in a reduction; the last one resets it.
  uint32_t ticket;
  int64_t values[4];
  /// For CPU code: a `Hook` if it was built for the sanitizer. Otherwise a
  /// `Team`, or null if it is to run on the calling thread alone.
  void *hook;
  /// A location and then a message, each ending in a zero byte.
  char text[976];
};
static_assert(sizeof(State) == 1024);

/// Until there is a fault, the end of `State::text` holds tickets of 16 bits
/// for this many groups of blocks.
constexpr int64_t maxTicketGroups = 128,
                  groupTickets = sizeof(State) - 2 * maxTicketGroups;

/// Runs `task(data, range)` for each range from 0 to `count`, on many threads.
/// With `zigzags`, a thread takes its ranges backwards in every other call.
using Task = void(void *data, int64_t range);
using Team = void(Task *task, void *data, int64_t count, int64_t zigzags);

constexpr uint32_t getFaultCode(const char *kernelSymbol) {
  uint32_t hash = 2166136261;
  for (; *kernelSymbol; ++kernelSymbol)
    hash = (hash ^ uint8_t(*kernelSymbol)) * 16777619;
  return hash | 2;
}

/// What sanitized code reports.
enum class Event : uint8_t {
  /// The number of each of these three holds `Claims`.
  Read,
  Write,
  Atomic,
  /// The bytes are a thread's own; defined if the number is not 0.
  Private,
  Barrier,
  /// The number, if not 0, is one more than the thread whose value it takes.
  Shuffle,
  /// The numbered block starts, with these bytes as its workgroup memory.
  BeginBlock,
  /// The numbered thread of the block runs next.
  Switch,
  /// Every thread of the block has reached a barrier or a shuffle, or ended.
  EndRound,
  /// The host frees a buffer.
  Free,
  /// The thread takes a ticket, and so follows the blocks that have ended.
  Acquire,
};
/// What the compiler has proved about an access.
enum Claims : uint8_t {
  /// It is in an argument, in workgroup memory, or in `Private` memory.
  StaysInside = 1,
  RaceFree = 2,
};
/// Ends the sanitizer's report of what a proof had ruled out.
constexpr const char *blameCompiler =
    ". That was proved impossible, so the compiler is at fault; please report "
    "this program";
/// `site` is a location and then a buffer's name, each ending in a zero byte.
using Hook = void(uint64_t event, const char *address, int64_t bytes,
                  int64_t number, const char *site);

/// Stands for the device that the environment selects.
constexpr int64_t selectedDevice = INT64_MIN;
/// What `offloadRtWeigh` gives: the CPU, whichever kind is selected, or the
/// selected device after all. Compiled code turns an operand that equals
/// `selectedDevice` into the next number, which must name no device.
constexpr int64_t hostDevice = INT64_MIN + 2, usualDevice = INT64_MIN + 3;

/// The limits of a launch, the same on every device.
constexpr int64_t maxBlockThreads = 1024;
constexpr int64_t maxBlockZ = 64;
constexpr int64_t maxGridX = INT32_MAX;
constexpr int64_t maxGridYZ = 65535;
constexpr int64_t maxWords = 500;
/// The most that autotuning tries for one kernel.
constexpr unsigned maxSchedules = 8;

/// The type of an entry point that is about one op. Results are stored over
/// the first words.
using Entry = void(const Call *call, int64_t device, uint64_t *words);

} // namespace offloadrt::abi

#pragma GCC visibility push(default)
extern "C" {
void offloadRtRegister(offloadrt::abi::Module *module);
void offloadRtUnregister(offloadrt::abi::Module *module);
offloadrt::abi::Entry offloadRtTo, offloadRtFrom, offloadRtUpdate,
    offloadRtReclaim, offloadRtLaunch, offloadRtBatch, offloadRtSync;
/// Replaces each buffer's address with its device address. The last two words
/// receive the stream, and whether all went well.
offloadrt::abi::Entry offloadRtTranslate;
/// Gives the count.
offloadrt::abi::Entry offloadRtDeviceCount;
/// Gives the index, among the module's images, of one for the architecture that
/// the device runs. On failure it gives 0, and the next launch reports why.
offloadrt::abi::Entry offloadRtFindImage;
/// Takes a list, a count and a limit; gives the least and greatest entry.
offloadrt::abi::Entry offloadRtScanList;
/// The same, but the third word gives whether it has checked nothing, since the
/// caller's kernels would be faster.
offloadrt::abi::Entry offloadRtTryScanList;
/// Takes a list that those kernels found valid, a count, and its two extremes.
offloadrt::abi::Entry offloadRtKeepScan;
/// Takes a buffer whose contents are undefined. The caller reclaims it before
/// the host writes or frees it.
offloadrt::abi::Entry offloadRtFresh;
/// Sets aside device memory for the buffers, and gives whether it could.
offloadrt::abi::Entry offloadRtTryReserve;
/// Takes the threads of a launch that has `kernel` schedules, and whose text is
/// a key, a space and a name. Gives the one to take, and whether as a trial.
offloadrt::abi::Entry offloadRtPick;
/// Takes the operands of `offload.weigh`; gives `usualDevice` or
/// `hostDevice`.
offloadrt::abi::Entry offloadRtWeigh;
/// Gives whether each written buffer overlaps no other.
offloadrt::abi::Entry offloadRtDisjoint;
/// Gives whether a device has any of the buffers, and whether one is lent.
offloadrt::abi::Entry offloadRtLocate;
/// Gives whether this thread has an error that is not cleared.
offloadrt::abi::Entry offloadRtHasFailed;
/// Tells the sanitizer of an access by the host. `kernel` holds the event.
offloadrt::abi::Entry offloadRtHostAccess;
/// Reports the call's text, with the words in place of each `{}`.
offloadrt::abi::Entry offloadRtFail;
/// Takes a pointer to each of the results, or at least to each memref's
/// descriptor, of the function that the C API has called. It comes before the
/// last reclaim, so that they can stay on the device.
void offloadRtReturn(void *const *results);
/// `malloc` and `free`, but they keep a few large blocks for temporaries that
/// live on a device. Either may be paired with the C library's.
void *offloadRtAllocate(uint64_t bytes);
void offloadRtFree(void *memory);
/// After an error, ends the C API's call at once; without one, the process.
[[noreturn]] void offloadRtAbandon();
}
#pragma GCC visibility pop

#endif // OFFLOAD_LIB_ABI_ABI_H
