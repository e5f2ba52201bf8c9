//===- Platform.h - Choosing devices ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_PLATFORM_H
#define OFFLOAD_LIB_RUNTIME_CORE_PLATFORM_H

#include "Runtime/Core/Constants.h"
#include "Runtime/Core/DeviceKind.h"
#include "Runtime/Core/ProfileReport.h"
#include "Runtime/Core/Residency.h"
#include "Runtime/Core/Scope.h"

#include <atomic>
#include <functional>
#include <list>
#include <mutex>

namespace offloadrt {

/// A device and what it holds. A call that needs only the caller's memory takes
/// just its queue's lock, so that it waits for no other stream.
struct OpenDevice {
  OpenDevice(std::string name, std::unique_ptr<Backend> backend, bool trace)
      : device(std::move(name), std::move(backend), trace), constants(device),
        residency(device) {}

  /// Runs `action(queue)` on this thread's queue.
  template <typename Action>
  void useQueue(Action &&action) {
    Queue &queue = *getQueue();
    std::lock_guard lock(queue.mutex);
    std::optional<Backend::Use> use;
    try {
      use.emplace(*device.backend);
    } catch (const Error &) {
      // A later call must not launch what this one leaves behind.
      queue.stream->discard();
      throw;
    }
    try {
      action(queue);
    } catch (Error &error) {
      queue.attribute(error);
      if (queue.stream->isThreadBound())
        queue.mark();
      throw;
    }
    if (queue.stream->isThreadBound())
      queue.mark();
  }

  /// Runs `action(device, residency)` under the device's lock.
  template <typename Action>
  void use(Action &&action) {
    std::lock_guard lock(mutex);
    useQueue([&](Queue &) {
      if (device.queue != getQueue())
        device.queue = getQueue();
      action(device, residency);
    });
  }

  void abandonCached() {
    std::lock_guard lock(mutex);
    residency.abandon();
  }

  bool forgetConstants(const abi::Module &module) {
    std::lock_guard lock(mutex);
    return constants.forget(module);
  }
  /// Needs no lock.
  bool holdsAny() const { return residency.holdsAny(); }

  Device device;
  Constants constants;

private:
  const std::shared_ptr<Queue> &getQueue() const {
    const Scope *scope = Scope::get();
    return scope && scope->lender == this ? scope->queue : device.ownQueue;
  }

  std::mutex mutex;
  Residency residency;
};

/// The devices of one kind, which have the platform's places from `first` on.
struct DeviceGroup {
  const DeviceKind &kind;
  int first, count;
};

/// The process's devices. The default kind is selected at first use, and a call
/// of the C API may name another.
/// It is never destroyed, since other threads and exit handlers may need it.
class Platform {
public:
  static Platform &get();

  /// These are about this call's kind. `module` helps to select the default.
  int count(const abi::Module *module);
  OpenDevice &open(const abi::Module *module, int64_t index);

  /// Whether the module has code for the CPU, and no device is asked for or
  /// holds data for the program.
  bool mayLeaveGpu(const abi::Module &module);

  /// Calls `visit(OpenDevice &)`.
  template <typename Visit>
  void forEachOpen(Visit &&visit) {
    for (int i = 0, n = numDevices; i < n; ++i)
      if (OpenDevice *device = devices[i])
        visit(*device);
  }
  /// Only those that this thread has used, so that it waits for no other's.
  template <typename Visit>
  void forEachUsed(Visit &&visit) {
    for (uint64_t rest = usedByThread; rest; rest &= rest - 1)
      if (OpenDevice *device = devices[__builtin_ctzll(rest)])
        visit(*device);
  }
  void waitForAll();

  void add(const abi::Module &module);
  void remove(const abi::Module &module);

  /// Whether the kind that is selected, or is likely to be, pins memory.
  bool pinsMemory();

private:
  static constexpr int maxDevices = 64;

  Selection getSelection(const abi::Module *module);
  Selection getDefault(const abi::Module *module);
  Selection getHost();
  bool isDeviceAskedFor() const;
  Selection selectLender(const abi::Module *module, const Scope &scope);
  /// These need the lock. `asker` begins "... asks for".
  Selection select(std::string_view request, const char *asker);
  const DeviceGroup *findGroup(const DeviceKind &kind, std::string &whyNone);
  const DeviceKind &findBestKind(const abi::Module *module);

  bool hasOpened(const DeviceGroup &group) const;
  OpenDevice &openNew(const DeviceGroup &group, int index);
  void finish();
  void printStatistics();
  void finishProfile();

  static inline thread_local uint64_t usedByThread = 0;

  std::mutex mutex;
  std::vector<const abi::Module *> modules;
  std::list<DeviceGroup> groups;
  Selection byDefault;
  /// Whether `OFFLOAD_DEVICE` chose it, which rules out other kinds' arrays.
  bool isConfined = false;
  std::atomic<bool> hasDefault = false;
  std::atomic<const DeviceGroup *> host = nullptr;
  /// The places that the groups take.
  std::atomic<int> numDevices = 0;
  std::atomic<OpenDevice *> devices[maxDevices] = {};
  std::atomic<bool> finished = false;
  std::optional<ProfileReport> profileReport;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_PLATFORM_H
