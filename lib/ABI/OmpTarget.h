//===- OmpTarget.h - libomptarget's ABI, as of LLVM 22 ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Everything that depends on libomptarget's version is here. Later versions
// move `dyn_ptr` last, raise the version of the kernel arguments, need a flag
// for exact launch sizes, and call CPU kernels with another prototype.

#ifndef OFFLOAD_LIB_ABI_OMPTARGET_H
#define OFFLOAD_LIB_ABI_OMPTARGET_H

#include <cstdint>

namespace offloadrt::omptarget {

/// Each kernel gets one pointer that its launch does not pass.
constexpr bool dynPtrIsFirst = true;

enum MapType : uint16_t {
  MapAlloc = 0,
  MapTo = 0x1,
  MapFrom = 0x2,
  MapParameter = 0x20,
  MapLiteral = 0x100,
  MapImplicit = 0x200,
};

/// `source` is ";file;function;line;column;;". A map's name is the same, with
/// the name first and then the file.
struct Ident {
  int32_t reserved1 = 0, flags = 2, reserved2 = 0, length = 0;
  const char *source;
};

struct Entry {
  uint64_t reserved = 0;
  uint16_t version = 1, kind = 1;
  uint32_t flags = 0;
  /// Any address that is the kernel's alone.
  const void *address;
  const char *name;
  uint64_t size = 0, data = 0;
  void *auxiliary = nullptr;
};

struct DeviceImage {
  const char *begin, *end;
  Entry *entriesBegin, *entriesEnd;
};

struct Descriptor {
  int32_t numImages;
  DeviceImage *images;
  Entry *entriesBegin, *entriesEnd;
};

/// The library adds one to `numArgs` in place, so this serves one launch.
struct KernelArguments {
  uint32_t version = 3, numArgs;
  void **bases, **pointers;
  int64_t *sizes, *types;
  const char **names;
  void **mappers = nullptr;
  uint64_t tripCount = 0, flags = 0;
  uint32_t grid[3], block[3], sharedBytes;
};

using Transfer = void(Ident *, int64_t device, int32_t count, void **bases,
                      void **pointers, int64_t *sizes, int64_t *types,
                      const char **names, void **mappers);

// These link under the library's own names.
void registerLibrary(Descriptor *) __asm__("__tgt_register_lib");
void unregisterLibrary(Descriptor *) __asm__("__tgt_unregister_lib");
Transfer dataBegin __asm__("__tgt_target_data_begin_mapper");
Transfer dataEnd __asm__("__tgt_target_data_end_mapper");
Transfer dataUpdate __asm__("__tgt_target_data_update_mapper");
int launchKernel(Ident *, int64_t device, int32_t blocks, int32_t threads,
                 const void *address,
                 KernelArguments *) __asm__("__tgt_target_kernel");
int countDevices() __asm__("omp_get_num_devices");
int getDefaultDevice() __asm__("omp_get_default_device");
int getHostDevice() __asm__("omp_get_initial_device");
char *getMapped(const void *host, int device) __asm__("omp_get_mapped_ptr");
char *allocate(uint64_t bytes, int device) __asm__("omp_target_alloc");
void deallocate(void *memory, int device) __asm__("omp_target_free");
int copy(void *to, const void *from, uint64_t bytes, uint64_t toOffset,
         uint64_t fromOffset, int toDevice,
         int fromDevice) __asm__("omp_target_memcpy");

} // namespace offloadrt::omptarget

#endif // OFFLOAD_LIB_ABI_OMPTARGET_H
