//===- DLPack.h - The parts of DLPack's ABI that we use ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_PYTHON_DLPACK_H
#define OFFLOAD_PYTHON_DLPACK_H

#include <nanobind/ndarray.h>

namespace offloadpy::dlpack {

using Tensor = nanobind::dlpack::dltensor;

enum DeviceType {
  Cpu = 1,
  Cuda = 2,
  CudaHost = 3,
  Rocm = 10,
  RocmHost = 11,
  CudaManaged = 13,
  NumDeviceTypes = 32,
};

struct Version {
  uint32_t major, minor;
};

/// What a capsule named "dltensor_versioned" holds.
struct ManagedTensor {
  enum Flags { ReadOnly = 1, Copied = 2 };
  Version version;
  void *manager;
  void (*deleter)(ManagedTensor *);
  uint64_t flags;
  Tensor tensor;
};

/// What a capsule named "dltensor" holds.
struct LegacyTensor {
  Tensor tensor;
  void *manager;
  void (*deleter)(LegacyTensor *);
};

/// What a type's `__dlpack_c_exchange_api__` holds. Its functions return 0, or
/// else set a Python exception.
struct ExchangeAPI {
  Version version;
  const ExchangeAPI *previous;
  void *allocate;
  int (*exportManaged)(void *object, ManagedTensor **tensor);
  /// It owns the tensor from then on.
  int (*importManaged)(ManagedTensor *tensor, void **object);
  void *exportBorrowed;
  int (*getCurrentStream)(int32_t deviceType, int32_t device, void **stream);
};

} // namespace offloadpy::dlpack

#endif // OFFLOAD_PYTHON_DLPACK_H
