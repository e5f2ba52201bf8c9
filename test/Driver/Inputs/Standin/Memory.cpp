//===- Memory.cpp - Device memory, pinned memory and copies ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model.h"

#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

using namespace standin;

constexpr size_t addressSpace = size_t(16) << 30, pageBytes = 4096;
/// After each allocation, to catch a kernel that overruns it.
constexpr size_t guardBytes = 256;
/// Neither 0 nor -1, which programs also use.
constexpr unsigned char poison = 0xCB;

Access::Access(Context &context) : context(context) {
  mprotect(context.begin, context.top - context.begin, PROT_READ | PROT_WRITE);
}

Access::~Access() {
  mprotect(context.begin, context.top - context.begin, PROT_NONE);
}

bool standin::isDeviceAddress(const void *address) {
  for (Context &context : getDriver().contexts)
    if (context.begin &&
        uintptr_t(address) - uintptr_t(context.begin) < addressSpace)
      return true;
  return false;
}

Ref<Allocation> standin::findAllocation(const void *address) {
  auto &allocations = getDriver().allocations;
  auto found = allocations.upper_bound(static_cast<const char *>(address));
  if (found == allocations.begin())
    return nullptr;
  Ref<Allocation> allocation = (--found)->second;
  return address <= allocation->begin + allocation->bytes ? allocation
                                                          : nullptr;
}

void standin::checkGuard(const Allocation &allocation, const char *by) {
  static const auto &intact = *new std::string(guardBytes, char(poison));
  if (std::memcmp(allocation.begin + allocation.bytes, intact.data(),
                  guardBytes) != 0)
    die("%s writes past an allocation of %zu bytes", by, allocation.bytes);
}

static size_t getFootprint(size_t bytes) {
  return (bytes + guardBytes + pageBytes - 1) / pageBytes * pageBytes;
}

static char *mapMemory(size_t bytes, int protection) {
  void *memory = mmap(nullptr, bytes, protection,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(memory != MAP_FAILED, CuOutOfMemory);
  return static_cast<char *>(memory);
}

static void *allocate(size_t bytes, bool isPinned) {
  Context &context = getCurrentContext();
  checkUnsafeCall();
  require(bytes > 0, CuInvalidValue);
  require(bytes <= deviceBytes - context.usedBytes, CuOutOfMemory);
  char *begin = nullptr;
  if (isPinned) {
    begin = mapMemory(getFootprint(bytes), PROT_READ | PROT_WRITE);
  } else {
    if (!context.begin)
      context.begin = context.top = mapMemory(addressSpace, PROT_NONE);
    begin = context.top;
    context.top += getFootprint(bytes);
    if (context.top > context.begin + addressSpace)
      die("the stand-in has run out of addresses");
    context.usedBytes += bytes;
  }
  Access access(context);
  std::memset(begin, poison, bytes + guardBytes);
  getDriver().allocations[begin].reset(
      new Allocation{&context, begin, bytes, isPinned});
  return begin;
}

static void deallocate(void *memory, bool isPinned) {
  getCurrentContext();
  checkUnsafeCall();
  Ref<Allocation> allocation = findAllocation(memory);
  if (!allocation || allocation->begin != memory ||
      allocation->isPinned != isPinned)
    die("%p does not start a live allocation of this kind", memory);
  // A driver may wait for the whole device here, but does not promise to.
  allocation->isLive = false;
  finishAll(*allocation->context);
  getDriver().allocations.erase(allocation->begin);
  if (isPinned) {
    munmap(memory, getFootprint(allocation->bytes));
    return;
  }
  allocation->context->usedBytes -= allocation->bytes;
  Access access(*allocation->context);
  std::memset(memory, poison, allocation->bytes);
}

int cuMemAlloc_v2(void **memory, size_t bytes) {
  return enter(__func__, [&] { *memory = allocate(bytes, false); });
}

int cuMemFree_v2(void *memory) {
  return enter(__func__, [&] { deallocate(memory, false); });
}

int cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
  return enter(__func__, [&] {
    require(flags < 8, CuInvalidValue);
    *memory = allocate(bytes, true);
  });
}

int cuMemFreeHost(void *memory) {
  return enter(__func__, [&] { deallocate(memory, true); });
}

int cuPointerGetAttributes(unsigned count, int *attributes, void **results,
                           const void *pointer) {
  return enter(__func__, [&] {
    Ref<Allocation> allocation = findAllocation(pointer);
    for (unsigned i = 0; i < count; ++i) {
      if (attributes[i] == 9) {
        *static_cast<int *>(results[i]) =
            allocation ? allocation->context->ordinal : -2;
        continue;
      }
      if (attributes[i] != 2)
        die("pointer attribute %d is not modelled", attributes[i]);
      *static_cast<unsigned *>(results[i]) = !allocation ? 0
                                             : allocation->isPinned
                                                 ? CuHostMemory
                                                 : CuDeviceMemory;
    }
  });
}

namespace {
/// One end of a copy. Pageable memory has no allocation.
struct End {
  char *begin;
  size_t pitch;
  Ref<Allocation> allocation;
};
} // namespace

static End getEnd(const CuRectangle &side, size_t width, size_t height,
                  const Stream &stream) {
  bool onDevice = side.type == CuDeviceMemory;
  require(onDevice || side.type == CuHostMemory, CuInvalidValue);
  require(height == 1 ||
              (side.left + width <= side.pitch && side.pitch <= maxPitch),
          CuInvalidValue);
  char *begin =
      (onDevice ? side.device : side.host) + side.top * side.pitch + side.left;
  size_t bytes = (height - 1) * side.pitch + width;
  Ref<Allocation> allocation = findAllocation(begin);
  if (!onDevice && isDeviceAddress(begin))
    die("the host's side is in device memory");
  if (onDevice && (!allocation || allocation->isPinned))
    die("the device's side is not in live device memory");
  if (onDevice && allocation->context != stream.context)
    die("the memory is on another device than the stream");
  if (allocation && begin + bytes > allocation->begin + allocation->bytes)
    die("%zu bytes overrun an allocation of %zu", bytes, allocation->bytes);
  return {begin, side.pitch, allocation};
}

static void copyRows(const End &to, const End &from, size_t width,
                     size_t height) {
  for (size_t row = 0; row < height; ++row)
    std::memcpy(to.begin + row * to.pitch, from.begin + row * from.pitch,
                width);
}

static void submitCopy(const CuCopy2D &copy, void *handle) {
  getCurrentContext();
  Ref<Stream> stream = getStream(handle);
  size_t width = copy.width, height = copy.height;
  if (!width || !height)
    return;
  End from = getEnd(copy.from, width, height, *stream),
      to = getEnd(copy.to, width, height, *stream);
  if (stream->isCaptured() && (!from.allocation || !to.allocation))
    die("a graph would keep the address of pageable memory");
  // Pageable memory is read at once, and pinned memory when the copy runs.
  Ref<char[]> staged;
  if (!from.allocation) {
    staged.reset(new char[width * height]);
    End stage{staged.get(), width, nullptr};
    copyRows(stage, from, width, height);
    from = stage;
  }
  Work work{"a copy", [to, from, width, height, staged](const Task &task) {
              copyRows(to, from, width, height);
              for (size_t row = 0; to.allocation && row < height; ++row)
                noteWrite(task, "a copy", *to.allocation,
                          to.begin + row * to.pitch,
                          to.begin + row * to.pitch + width);
            }};
  for (const End &end : {from, to})
    if (end.allocation)
      work.memory.push_back(end.allocation);
  Ref<Task> task = submit(*stream, std::move(work));
  if (!to.allocation)
    finish(task);
}

static CuRectangle describe(CuMemoryType type, const void *memory) {
  char *begin = static_cast<char *>(const_cast<void *>(memory));
  return {0, 0, type, begin, begin, nullptr, 0};
}

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes,
                         void *stream) {
  CuCopy2D copy{describe(CuHostMemory, from), describe(CuDeviceMemory, to),
                bytes, 1};
  return enter(__func__, [&] { submitCopy(copy, stream); });
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes,
                         void *stream) {
  CuCopy2D copy{describe(CuDeviceMemory, from), describe(CuHostMemory, to),
                bytes, 1};
  return enter(__func__, [&] { submitCopy(copy, stream); });
}

int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t bytes,
                         void *stream) {
  CuCopy2D copy{describe(CuDeviceMemory, from), describe(CuDeviceMemory, to),
                bytes, 1};
  return enter(__func__, [&] { submitCopy(copy, stream); });
}

int cuMemcpy2DAsync_v2(const CuCopy2D *copy, void *stream) {
  return enter(__func__, [&] { submitCopy(*copy, stream); });
}

int cuMemsetD8Async(void *to, unsigned char value, size_t bytes, void *handle) {
  return enter(__func__, [&] {
    getCurrentContext();
    Ref<Stream> stream = getStream(handle);
    End end = getEnd(describe(CuDeviceMemory, to), bytes, 1, *stream);
    auto fill = [=](const Task &task) {
      std::memset(end.begin, value, bytes);
      noteWrite(task, "a fill", *end.allocation, end.begin, end.begin + bytes);
    };
    submit(*stream, {"a fill", fill, {end.allocation}});
  });
}
