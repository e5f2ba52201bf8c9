//===- Constants.h - Modules' constants on a device -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_CONSTANTS_H
#define OFFLOAD_LIB_RUNTIME_CORE_CONSTANTS_H

#include "Runtime/Core/Residency.h"

namespace offloadrt {

/// Copies of buffers that never change. They stay until their module goes, or
/// the device is full. Hold the device's lock to call a method.
class Constants {
  struct Copy {
    MemoryPool::Block block;
    /// The queues that have read it, less those that have since finished.
    std::vector<std::pair<std::shared_ptr<Queue>, uint64_t>> readers;
    /// Whether a launch that is being prepared needs it.
    bool isBound = false;
  };

public:
  explicit Constants(Device &device);

  /// Hides a launch's constants from residency, and gives it their copies.
  class Binding {
  public:
    Binding(Constants &constants, Residency &residency, const abi::Call &call,
            Footprint *footprints, uint64_t *words);
    Binding(const Binding &) = delete;
    /// Call it once residency has bound the other buffers.
    void bind() const;

  private:
    struct Unbind {
      void operator()(Copy *copy) const { copy->isBound = false; }
    };
    struct Bound {
      std::unique_ptr<Copy, Unbind> copy;
      uint64_t *word;
      uint64_t address;
    };
    Constants &constants;
    std::vector<Bound> all;
  };

  /// No call of that module's is running, but its kernels may be. This cannot
  /// fail, since the next module may have the same address. Says if it had any.
  bool forget(const abi::Module &module);

private:
  /// Null if there is no copy and none should be made, so that the buffer must
  /// be fetched as any other is.
  Copy *find(Residency &residency, const abi::Call &call,
             const Footprint &footprint);
  void noteReader(Copy &copy);
  void evict();
  void drop(Copy &copy);

  Device &device;
  /// By module, and then by the span of host memory.
  std::map<const abi::Module *, std::map<std::pair<int64_t, int64_t>, Copy>>
      copies;
  int64_t totalBytes = 0;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_CONSTANTS_H
