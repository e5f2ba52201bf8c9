//===- Shim.cpp - The runtime's ABI on libomptarget -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This is compiled to bitcode and linked into each host module, so a program
// needs no library of ours. It may call only libomptarget and the C library.

#include "Runtime/Core/ImageFormat.h"
#include "Runtime/Core/ListScan.h"
#include "Runtime/OmpTarget/Transfers.h"

#include <cstddef>
#include <dlfcn.h>
#include <elf.h>

using namespace offloadrt;
using namespace offloadrt::omptarget;

__attribute__((weak)) Shared offloadrt::omptarget::shared;

/// The C++ ABI's `atexit`, which also runs when a library is closed.
int atExit(void (*)(void *), void *, void *) __asm__("__cxa_atexit");
extern __attribute__((visibility("hidden"))) char
    thisObject __asm__("__dso_handle");

/// The ELF file in the image, and whether it is for a GPU.
static bool unwrap(const abi::Image &image, DeviceImage &code) {
  const auto *header = reinterpret_cast<const format::Header *>(image.bytes);
  const auto *entry = reinterpret_cast<const format::Entry *>(
      image.bytes + header->entryOffset);
  code.begin = image.bytes + entry->imageOffset;
  code.end = code.begin + entry->imageSize;
  uint16_t machine =
      reinterpret_cast<const Elf64_Ehdr *>(code.begin)->e_machine;
  return machine == EM_CUDA || machine == EM_AMDGPU;
}

void offloadRtRegister(abi::Module *module) {
  {
    Lock lock;
    ++shared.numModules;
  }
  auto *descriptor = static_cast<Descriptor *>(
      std::malloc(sizeof(Descriptor) + module->numKernels * sizeof(Entry) +
                  module->numImages * sizeof(DeviceImage)));
  if (!descriptor)
    die("offload", "out of host memory");
  auto *entries = reinterpret_cast<Entry *>(descriptor + 1),
       *end = entries + module->numKernels;
  *descriptor = {0, reinterpret_cast<DeviceImage *>(end), entries, end};
  for (uint32_t i = 0; i < module->numKernels; ++i) {
    entries[i] = Entry();
    entries[i].address = &entries[i];
    entries[i].name = module->kernelSymbols[i];
  }
  // Devices are numbered in the order of their images, so GPUs come first.
  for (int pass = 0; pass < 2; ++pass) {
    bool gpu = pass == 0;
    if (gpu ? asksFor("cpu") || asksFor("discrete") : asksFor("cuda"))
      continue;
    for (uint32_t i = 0; i < module->numImages; ++i)
      if (DeviceImage code{{}, {}, entries, end};
          unwrap(module->images[i], code) == gpu)
        descriptor->images[descriptor->numImages++] = code;
  }
  module->state = descriptor;
  registerLibrary(descriptor);
  // A destructor would run after libomptarget and the driver have shut down.
  atExit(
      [](void *registered) {
        unregisterLibrary(static_cast<Descriptor *>(registered));
      },
      descriptor, &thisObject);
}

void offloadRtUnregister(abi::Module *) {
  Lock lock;
  if (--shared.numModules == 0 && isOn("OFFLOAD_STATS"))
    dprintf(STDERR_FILENO,
            "offload: device=omptarget launches=%llu to_device_bytes=%llu "
            "from_device_bytes=%llu\n",
            (unsigned long long)shared.launches,
            (unsigned long long)shared.toDeviceBytes,
            (unsigned long long)shared.fromDeviceBytes);
}

void offloadRtTo(const abi::Call *call, int64_t index, uint64_t *words) {
  Transfers(*call, index, words).to();
}

void offloadRtFrom(const abi::Call *call, int64_t index, uint64_t *words) {
  Transfers(*call, index, words).from();
}

void offloadRtUpdate(const abi::Call *call, int64_t index, uint64_t *words) {
  Transfers(*call, index, words).update();
}

static void checkBuffers(const abi::Call &call, int device,
                         const uint64_t *words, Footprint *footprints) {
  measureAll(call, words, footprints);
  unsigned first = 0, second = 0;
  if (findAlias(call, footprints, first, second))
    die(call.location, "%s shares elements with %s [no-alias]",
        call.buffers[first].name, call.buffers[second].name);
  for (unsigned i = 0; i < call.numBuffers; ++i)
    if (!footprints[i].empty() &&
        !(getMapped(toPointer(footprints[i].begin), device) &&
          getMapped(toPointer(footprints[i].end() - 1), device)) &&
        !isUnified(device))
      die(call.location, "%s is not resident on omptarget:%d [residency]",
          call.buffers[i].name, device);
}

static void runKernel(const abi::Call &call, int device, uint64_t *words,
                      const Footprint *footprints) {
  const auto &geometry = *reinterpret_cast<abi::Geometry *>(
      words + call.numWords - abi::geometryWords);
  Site site(call);
  Array<int64_t> sizes(call.numWords), types(call.numWords);
  Array<const char *> names(call.numWords);
  Array<void *> pointers(call.numWords);
  for (unsigned i = 0; i < call.numWords; ++i) {
    pointers[i] = toPointer(int64_t(words[i]));
    sizes[i] = sizeof(uint64_t);
    types[i] = MapParameter | MapLiteral | MapImplicit;
    names[i] = ";scalar;;0;0;;";
  }
  for (unsigned i = 0; i < call.numBuffers; ++i) {
    if (footprints[i].empty())
      continue;
    unsigned word = call.buffers[i].word;
    pointers[word] = toPointer(footprints[i].begin);
    sizes[word] = footprints[i].end() - footprints[i].begin;
    types[word] = MapParameter;
    names[word] = site.names[i];
  }
  KernelArguments arguments;
  arguments.numArgs = call.numWords;
  arguments.bases = reinterpret_cast<void **>(words);
  arguments.pointers = pointers.data;
  arguments.sizes = sizes.data;
  arguments.types = types.data;
  arguments.names = names.data;
  arguments.sharedBytes = geometry.sharedBytes;
  for (int axis = 0; axis < 3; ++axis) {
    arguments.grid[axis] = geometry.grid[axis];
    arguments.block[axis] = geometry.block[axis];
  }
  const Entry *entry =
      static_cast<Descriptor *>(call.module->state)->entriesBegin + call.kernel;
  if (launchKernel(&site.ident, device, int32_t(arguments.grid[0]),
                   int32_t(arguments.block[0]), entry->address,
                   &arguments) == 0)
    return;
  char list[256];
  listArchitectures(call.module, list);
  die(call.location,
      "libomptarget cannot run kernel '%s' on device %d: the program has no "
      "image for it, or the kernel failed. Its images are: %s",
      call.text, device, list);
}

void offloadRtLaunch(const abi::Call *call, int64_t index, uint64_t *words) {
  auto &geometry = *reinterpret_cast<abi::Geometry *>(words + call->numWords -
                                                      abi::geometryWords);
  if (!geometry.threads[0] || !geometry.threads[1] || !geometry.threads[2])
    return;
  int device = selectDevice(*call, index);
  Array<Footprint> footprints(call->numBuffers);
  checkBuffers(*call, device, words, footprints.data);
  if (isOn("OFFLOAD_TRACE"))
    dprintf(STDERR_FILENO,
            "offload: %s: launch %s on omptarget:%d with threads (%llu, %llu, "
            "%llu)\n",
            call->location, call->text, device,
            (unsigned long long)geometry.threads[0],
            (unsigned long long)geometry.threads[1],
            (unsigned long long)geometry.threads[2]);
  if (call->flags & abi::Call::Prints)
    std::fflush(nullptr);

  bool mayFault = call->flags & abi::Call::MayFault;
  char *state = nullptr;
  abi::State record = {};
  if (mayFault || geometry.state) {
    state = allocate(sizeof record + geometry.state, device);
    if (!state)
      die(call->location,
          "out of memory on omptarget:%d: cannot allocate scratch memory",
          device);
    checkedCopy(*call, state, &record, sizeof record, device, getHostDevice());
  }
  geometry.state = uint64_t(state);
  runKernel(*call, device, words, footprints.data);
  __atomic_add_fetch(&shared.launches, 1, __ATOMIC_RELAXED);
  if (mayFault)
    checkedCopy(*call, &record, state, sizeof record, getHostDevice(), device);
  if (record.faulted)
    dieWith(record.text, record.text + std::strlen(record.text) + 1,
            record.values);
  if (state)
    deallocate(state, device);
}

void offloadRtTranslate(const abi::Call *call, int64_t index, uint64_t *words) {
  int device = selectDevice(*call, index);
  Array<Footprint> footprints(call->numBuffers);
  checkBuffers(*call, device, words, footprints.data);
  for (unsigned i = 0; i < call->numBuffers; ++i)
    if (char *mapped = getMapped(toPointer(footprints[i].begin), device);
        mapped || footprints[i].empty())
      words[call->buffers[i].word] += uint64_t(mapped) - footprints[i].begin;
  words[call->numWords - 2] = 0;
  words[call->numWords - 1] = true;
}

/// Every launch has finished, but CUDA code that the program called may not
/// have, and libomptarget's streams are not ordered with its.
void offloadRtSync(const abi::Call *call, int64_t index, uint64_t *) {
  selectDevice(*call, index);
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (!driver)
    return;
  constexpr int notInitialized = 3, noContext = 201;
  auto *wait = reinterpret_cast<int (*)()>(dlsym(driver, "cuCtxSynchronize"));
  int result = wait ? wait() : 0;
  dlclose(driver);
  if (result != 0 && result != notInitialized && result != noContext)
    die(call->location, "external code faulted with CUDA error %d", result);
}

void offloadRtDeviceCount(const abi::Call *, int64_t, uint64_t *words) {
  words[0] = countDevices();
}

static void scan(const abi::Call *call, int64_t index, uint64_t *words,
                 bool mayDefer) {
  Footprint footprint;
  measureAll(*call, words, &footprint);
  List list = List::of(words, call->buffers[0].elementBytes);
  words[2] = false;
  ListRange range;
  if (list.count) {
    // Check what the kernel will read, which the host's copy need not match.
    // With no device, a target region runs on the host.
    int device = countDevices() ? selectDevice(*call, index) : -1;
    char *remote =
        device < 0 ? nullptr : getMapped(toPointer(footprint.begin), device);
    if (remote && mayDefer && list.isLong()) {
      words[2] = true;
      return;
    }
    int64_t bytes = remote ? footprint.end() - footprint.begin : 0;
    Array<char> entries(bytes);
    if (remote) {
      checkedCopy(*call, entries.data, remote, bytes, getHostDevice(), device);
      list.first = entries.data + (list.first - toPointer(footprint.begin));
    }
    ListProblem problem;
    if (!scanList(list, int64_t(words[4]), range, problem))
      die(call->location, "%s %s", call->text, problem);
  }
  words[0] = range.least;
  words[1] = range.greatest;
}

void offloadRtScanList(const abi::Call *call, int64_t index, uint64_t *words) {
  scan(call, index, words, /*mayDefer=*/false);
}

void offloadRtTryScanList(const abi::Call *call, int64_t index,
                          uint64_t *words) {
  scan(call, index, words, /*mayDefer=*/true);
}

void offloadRtDisjoint(const abi::Call *call, int64_t, uint64_t *words) {
  Array<Footprint> footprints(call->numBuffers);
  bool valid = true;
  for (unsigned i = 0; i < call->numBuffers; ++i)
    valid &= !measure(call->buffers[i], words, footprints[i]);
  unsigned first = 0, second = 0;
  words[0] = valid && !findAlias(*call, footprints.data, first, second);
}

void offloadRtFail(const abi::Call *call, int64_t, uint64_t *words) {
  dieWith(call->location, call->text, reinterpret_cast<int64_t *>(words));
}
