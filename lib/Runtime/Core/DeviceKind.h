//===- DeviceKind.h - How a back end describes itself -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_DEVICEKIND_H
#define OFFLOAD_LIB_RUNTIME_CORE_DEVICEKIND_H

#include "Runtime/Core/Backend.h"
#include "Runtime/Core/Images.h"

namespace offloadrt {

/// Devices that share a name. Making one must start no driver.
class DeviceKind {
public:
  struct Traits {
    /// As `OFFLOAD_DEVICE` spells it.
    const char *name;
    /// Completes "running on ...".
    const char *noun;
    /// Unless one is asked for, the highest that can run the program is
    /// selected, and the highest without memory of its own for a program with
    /// no kernels. A kind with 0 must be asked for.
    int priority;
    /// Whether a device's name has its index, as in "name:0".
    bool isNumbered;
    /// Whether its back end has `allocatePinned`.
    bool pinsMemory;
    /// DLPack's `DLDeviceType` for its own memory; 0 if there is none.
    int dlpackType = 0;
  };

  explicit DeviceKind(const Traits &traits) : traits(traits) {}
  virtual ~DeviceKind() = default;

  /// Whether the image is a reason to look for such devices. It alone starts no
  /// driver.
  virtual bool recognizes(const Image &image) const = 0;
  /// If there are none, says why.
  virtual int count(std::string &whyNone) const = 0;
  /// Whether there are none because of a failure, which deserves a warning.
  virtual bool isBroken() const { return false; }
  virtual bool canRun(const abi::Module &module, int index) const = 0;
  virtual std::unique_ptr<Backend> open(int index) const = 0;

  const Traits traits;
};

using DeviceKinds = std::vector<std::unique_ptr<const DeviceKind>>;

/// Those of every back end, by falling priority.
const DeviceKinds &getDeviceKinds();

#define OFFLOAD_BACKEND(name)                                                  \
  namespace name {                                                             \
  void describeDevices(DeviceKinds &kinds);                                    \
  }
#include "Runtime/Backends.def"

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_DEVICEKIND_H
