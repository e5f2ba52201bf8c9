//===- Constants.h - Modules' constants on a device -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RUNTIME_CORE_CONSTANTS_H
#define OFFLOAD_RUNTIME_CORE_CONSTANTS_H

#include "Runtime/Core/Device.h"

namespace offloadrt {

/// Copies of buffers that never change, which stay until their module goes.
/// Hold the device's lock to call a method.
class Constants {
public:
  explicit Constants(Device &device) : device(device) {}

  /// Hides a launch's constants from residency, and gives it their copies.
  class Binding {
  public:
    Binding(Constants &constants, const abi::Call &call, Footprint *footprints,
            uint64_t *words);
    /// Call it once residency has bound the other buffers.
    void bind() const;

  private:
    std::vector<std::pair<uint64_t *, uint64_t>> addresses;
  };

  /// The device has finished that module's kernels.
  void forget(const abi::Module &module);

private:
  /// The device's address for the start of the footprint. Null if there is no
  /// copy and none can be made, so that it must be fetched as any buffer is.
  char *find(const abi::Call &call, const Footprint &footprint);

  Device &device;
  /// By module, and then by the span of host memory.
  std::map<const abi::Module *,
           std::map<std::pair<int64_t, int64_t>, MemoryPool::Block>>
      copies;
  int64_t totalBytes = 0;
};

} // namespace offloadrt

#endif // OFFLOAD_RUNTIME_CORE_CONSTANTS_H
