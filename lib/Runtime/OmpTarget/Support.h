//===- Support.h - Errors, devices and shared state -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_OMPTARGET_SUPPORT_H
#define OFFLOAD_LIB_RUNTIME_OMPTARGET_SUPPORT_H

#include "ABI/OmpTarget.h"
#include "Runtime/Core/Footprint.h"
#include "Runtime/Core/ImageFormat.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sched.h>
#include <unistd.h>

namespace offloadrt::omptarget {

/// One `to` that has not met its `from`.
struct Hold {
  Footprint footprint;
  int device;
  bool implicit;
  /// Other OpenMP code had mapped it, and decides when it is copied.
  bool foreign;
  /// An explicit hold covers it, so libomptarget was not told.
  bool nested;
  Hold *next;
};

/// Every object carries its own copy of this code, but the process has one of
/// these. Its symbol ends in a version, to be raised if its layout changes.
struct Shared {
  int lock, numModules;
  Hold *holds;
  uint64_t launches, toDeviceBytes, fromDeviceBytes;
};
extern Shared shared __asm__("offloadOmpTargetShared1");

struct Lock {
  Lock() {
    while (__atomic_exchange_n(&shared.lock, 1, __ATOMIC_ACQUIRE))
      sched_yield();
  }
  Lock(const Lock &) = delete;
  ~Lock() { __atomic_store_n(&shared.lock, 0, __ATOMIC_RELEASE); }
};

[[noreturn]] __attribute__((format(printf, 2, 3))) inline void
die(const char *location, const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  std::fflush(nullptr);
  dprintf(STDERR_FILENO, "%s: error: %s\n", location, message);
  _exit(1);
}

/// Reports the message with four values in place of each `{}`.
[[noreturn]] inline void dieWith(const char *location, const char *message,
                                 const int64_t *values) {
  char text[1024];
  size_t size = 0;
  for (int used = 0; *message && size < sizeof text - 32; ++message) {
    if (message[0] == '{' && message[1] == '}' && used < 4) {
      size += std::snprintf(text + size, 32, "%lld", (long long)values[used++]);
      ++message;
    } else {
      text[size++] = *message;
    }
  }
  die(location, "%.*s", int(size), text);
}

inline const char *getVariable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

inline bool isOn(const char *name) {
  return *getVariable(name) && std::strcmp(getVariable(name), "0") != 0;
}

/// Whether OFFLOAD_DEVICE names this kind of device.
inline bool asksFor(const char *kind) {
  const char *request = getVariable("OFFLOAD_DEVICE");
  size_t length = std::strcspn(request, ":");
  return length == std::strlen(kind) &&
         std::strncmp(request, kind, length) == 0;
}

/// Writes the architectures of the module's images, with commas between them.
inline void listArchitectures(const abi::Module *module, char (&list)[256]) {
  std::strcpy(list, "none");
  for (uint32_t i = 0, size = 0; module && i < module->numImages; ++i) {
    const char *bytes = module->images[i].bytes;
    const auto *entry = reinterpret_cast<const format::Entry *>(
        bytes + reinterpret_cast<const format::Header *>(bytes)->entryOffset);
    const auto *strings = reinterpret_cast<const format::StringEntry *>(
        bytes + entry->stringOffset);
    for (uint64_t k = 0; k < entry->numStrings && size < sizeof list; ++k)
      if (!std::strcmp(bytes + strings[k].keyOffset, "arch"))
        size += std::snprintf(list + size, sizeof list - size, "%s%s",
                              size ? ", " : "", bytes + strings[k].valueOffset);
  }
}

/// Whether the program requires unified shared memory, under which libomptarget
/// maps nothing and kernels use the host's buffers.
inline bool isUnified(int device) {
  static int known;
  if (!__atomic_load_n(&known, __ATOMIC_RELAXED)) {
    char probe = 0;
    void *pointer = &probe;
    int64_t size = 1, type = MapAlloc;
    Ident ident;
    ident.source = ";offload;offload;0;0;;";
    dataBegin(&ident, device, 1, &pointer, &pointer, &size, &type, nullptr,
              nullptr);
    __atomic_store_n(&known, getMapped(pointer, device) ? -1 : 1,
                     __ATOMIC_RELAXED);
    dataEnd(&ident, device, 1, &pointer, &pointer, &size, &type, nullptr,
            nullptr);
  }
  return __atomic_load_n(&known, __ATOMIC_RELAXED) > 0;
}

inline int selectDevice(const abi::Call &call, int64_t index) {
  const char *request = getVariable("OFFLOAD_DEVICE"),
             *colon = std::strchr(request, ':');
  char *end = nullptr;
  int64_t selected =
      colon ? std::strtol(colon + 1, &end, 10) : getDefaultDevice();
  if ((*request && !asksFor("cuda") && !asksFor("cpu") &&
       !asksFor("discrete")) ||
      (colon && (*end || end == colon + 1)))
    die(call.location,
        "OFFLOAD_DEVICE is '%s'; expected cuda[:N], cpu or discrete[:N]",
        request);
  int count = countDevices();
  if (count == 0) {
    char list[256];
    listArchitectures(call.module, list);
    die(call.location,
        "libomptarget has no device%s%s for this program's images: %s",
        *request ? " of the kind " : "", request, list);
  }
  if (index == abi::selectedDevice)
    index = selected;
  if (index < 0 || index >= count)
    die(call.location, "there is no device %lld: the last is %d",
        (long long)index, count - 1);
  return int(index);
}

/// Heap memory for one call.
template <typename T>
struct Array {
  explicit Array(size_t count)
      : data(static_cast<T *>(std::calloc(count + 1, sizeof(T)))) {
    if (!data)
      die("offload", "out of host memory");
  }
  Array(const Array &) = delete;
  ~Array() { std::free(static_cast<void *>(data)); }
  T &operator[](size_t index) const { return data[index]; }
  T *data;
};

/// A call's location and its buffers' names, as libomptarget prints them.
class Site {
public:
  explicit Site(const abi::Call &call) : call(call), names(call.numBuffers) {
    const char *text = call.location;
    const char *column = std::strrchr(text, ':'), *line = column;
    while (line && line > text && *--line != ':') {
    }
    int length = line ? int(line - text) : int(std::strlen(text));
    long lineNumber = line ? std::strtol(line + 1, nullptr, 10) : 0;
    long columnNumber = line ? std::strtol(column + 1, nullptr, 10) : 0;
    std::snprintf(source, sizeof source, ";%.*s;%s;%ld;%ld;;", length, text,
                  call.text, lineNumber, columnNumber);
    ident.source = source;
    for (unsigned i = 0; i < call.numBuffers; ++i)
      std::snprintf(names[i], sizeof(Text), ";%s;%.*s;%ld;%ld;;",
                    call.buffers[i].name, length, text, lineNumber,
                    columnNumber);
  }

  using Text = char[384];
  const abi::Call &call;
  Ident ident;
  Array<Text> names;

private:
  Text source;
};

inline char *toPointer(int64_t address) {
  return reinterpret_cast<char *>(address);
}

inline void measureAll(const abi::Call &call, const uint64_t *words,
                       Footprint *footprints) {
  for (unsigned i = 0; i < call.numBuffers; ++i)
    if (const char *problem = measure(call.buffers[i], words, footprints[i]))
      die(call.location, "%s %s", call.buffers[i].name, problem);
}

inline void checkedCopy(const abi::Call &call, void *to, const void *from,
                        int64_t bytes, int toDevice, int fromDevice) {
  if (copy(to, from, bytes, 0, 0, toDevice, fromDevice) != 0)
    die(call.location, "libomptarget cannot copy %lld bytes", (long long)bytes);
}

} // namespace offloadrt::omptarget

#endif // OFFLOAD_LIB_RUNTIME_OMPTARGET_SUPPORT_H
