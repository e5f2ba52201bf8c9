//===- Platform.cpp - Choosing devices ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Platform.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <optional>
#include <unistd.h>

using namespace offloadrt;

static std::string_view getVariable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

static bool isOn(const char *name) {
  return !getVariable(name).empty() && getVariable(name) != "0";
}

static std::optional<int> parseIndex(std::string_view text) {
  int index = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), index);
  if (error != std::errc() || end != text.end() || index < 0)
    return std::nullopt;
  return index;
}

/// The process's rank among those that an MPI launcher started on this machine.
static int getLocalRank() {
  for (const char *name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"})
    if (std::optional<int> rank = parseIndex(getVariable(name)))
      return *rank;
  return 0;
}

static const DeviceKind *findKind(std::string_view name) {
  for (const auto &kind : getDeviceKinds())
    if (name == kind->traits.name)
      return kind.get();
  return nullptr;
}

static std::string listKinds() {
  const DeviceKinds &kinds = getDeviceKinds();
  std::string list;
  for (const auto &kind : kinds) {
    if (!list.empty())
      list += kind == kinds.back() ? " or " : ", ";
    list += concat(kind->traits.name, kind->traits.isNumbered ? "[:N]" : "");
  }
  return list;
}

static const DeviceKind &getLastResort() {
  const DeviceKinds &kinds = getDeviceKinds();
  return **std::find_if(kinds.rbegin(), kinds.rend(),
                        [](const auto &kind) { return kind->traits.priority; });
}

Platform &Platform::get() {
  static auto *platform = new Platform();
  return *platform;
}

const DeviceKind &Platform::findBestKind(const abi::Module *module) {
  // A module without kernels only moves data for the others.
  if (!module || !module->numImages) {
    auto found =
        std::find_if(modules.begin(), modules.end(),
                     [](const abi::Module *m) { return m->numImages; });
    if (found == modules.end())
      return getLastResort();
    module = *found;
  }
  std::vector<Image> images = readImages(*module);
  std::string why = "none is for a device of this machine";
  std::string breakage;
  for (const auto &each : getDeviceKinds()) {
    if (!each->traits.priority ||
        std::none_of(images.begin(), images.end(), [&](const Image &image) {
          return each->recognizes(image);
        }))
      continue;
    int count = each->count(why);
    if (count && each->canRun(*module, getLocalRank() % count)) {
      if (!breakage.empty())
        std::fprintf(stderr, "offload: warning: running on %s, since %s\n",
                     each->traits.noun, breakage.c_str());
      return *each;
    }
    if (count)
      why = concat(each->traits.noun, " can run none of them");
    else if (each->isBroken())
      breakage = why;
  }
  fail(OffloadErrorDevice, "no device can run this program: its images are ",
       listArchitectures(*module), ", and ", why);
}

void Platform::select(const abi::Module *module) {
  std::lock_guard lock(mutex);
  if (numDevices)
    return;
  std::string_view request = getVariable("OFFLOAD_DEVICE");
  size_t colon = request.find(':');
  std::optional<int> index;
  if (request.empty()) {
    kind = &findBestKind(module);
  } else {
    kind = findKind(request.substr(0, colon));
    if (colon != std::string_view::npos)
      index = parseIndex(request.substr(colon + 1));
    if (!kind || (colon != std::string_view::npos && !index))
      fail(OffloadErrorDevice, "OFFLOAD_DEVICE is '", request, "'; expected ",
           listKinds());
  }

  std::string why;
  int count = std::min(kind->count(why), maxDevices);
  if (count == 0 || index >= count)
    fail(OffloadErrorDevice, "OFFLOAD_DEVICE asks for '", request, "', but ",
         count ? concat("the last such device is ", count - 1) : why);
  if (isOn("OFFLOAD_PROFILE"))
    profileReport.emplace(getVariable("OFFLOAD_PROFILE"));
  selected = index.value_or(getLocalRank() % count);
  numDevices = count;
}

int Platform::count(const abi::Module *module) {
  if (!numDevices)
    select(module);
  return numDevices;
}

int Platform::find(std::string_view name) const {
  size_t colon = name.find(':');
  std::optional<int> index =
      colon == std::string_view::npos ? 0 : parseIndex(name.substr(colon + 1));
  if (!index || name.substr(0, colon) != kind->traits.name)
    fail(OffloadErrorDevice, "an argument is in the memory of ", name,
         ", but this process runs on '", kind->traits.name, "' devices");
  return *index;
}

OpenDevice &Platform::open(const abi::Module *module, int64_t index) {
  int available = count(module);
  if (const Scope *scope = Scope::get(); index == abi::selectedDevice)
    index = scope && scope->device ? find(scope->device) : selected;
  if (index < 0 || index >= available)
    fail(OffloadErrorDevice, "there is no device ", index, ": the last '",
         kind->traits.name, "' device is ", available - 1);
  usedByThread |= uint64_t(1) << index;
  if (OpenDevice *device = devices[index])
    return *device;

  std::lock_guard lock(mutex);
  if (!devices[index]) {
    auto opened = std::make_unique<OpenDevice>(
        kind->traits.isNumbered ? concat(kind->traits.name, ":", index)
                                : kind->traits.name,
        kind->open(int(index)), isOn("OFFLOAD_TRACE"));
    if (Device &device = opened->device; profileReport)
      device.profile = std::make_unique<Profile>(device.name, *device.backend);
    devices[index] = opened.release();
    // Handlers run last to first, so this one runs before the driver's own.
    // A forked child has none of the threads that may hold the locks.
    static pid_t opener = getpid();
    static int registered = std::atexit([] {
      get().finished = true;
      if (getpid() == opener)
        get().finish();
    });
    (void)registered;
  }
  return *devices[index];
}

void Platform::waitForAll() {
  forEachOpen([](OpenDevice &open) {
    Backend::Use use(*open.device.backend);
    open.device.waitForAll();
  });
}

void Platform::finish() {
  uint64_t launches = 0, toDevice = 0, fromDevice = 0;
  guard("offload", [&] { waitForAll(); });
  forEachOpen([&](OpenDevice &open) {
    launches += open.device.statistics.launches;
    toDevice += open.device.statistics.toDeviceBytes;
    fromDevice += open.device.statistics.fromDeviceBytes;
  });
  if (isOn("OFFLOAD_STATS"))
    std::fprintf(stderr, "%s\n",
                 concat("offload: device=", kind->traits.name,
                        " launches=", launches, " to_device_bytes=", toDevice,
                        " from_device_bytes=", fromDevice)
                     .c_str());
  if (profileReport)
    guard("offload", [&] { finishProfile(); });
}

void Platform::finishProfile() {
  std::vector<Measurements> measured;
  forEachOpen([&](OpenDevice &open) {
    Backend::Use use(*open.device.backend);
    measured.push_back(open.device.profile->finish());
  });
  profileReport->write(measured);
}

void Platform::add(const abi::Module &module) {
  if (module.version < abi::oldestVersion || module.version > abi::version)
    fail(OffloadErrorDevice, "this program needs version ", module.version,
         " of the runtime's interface, but the runtime has version ",
         abi::version);
  std::lock_guard lock(mutex);
  modules.push_back(&module);
}

void Platform::remove(const abi::Module &module) {
  {
    std::lock_guard lock(mutex);
    modules.erase(std::remove(modules.begin(), modules.end(), &module),
                  modules.end());
  }
  // By now the driver may have shut down, and has freed the images itself.
  if (finished)
    return;
  forEachOpen([&](OpenDevice &open) {
    guard("offload", [&] {
      Backend::Use use(*open.device.backend);
      open.device.unload(module);
    });
  });
}

bool Platform::pinsMemory() {
  std::unique_lock lock(mutex);
  if (!numDevices && modules.empty() && getVariable("OFFLOAD_DEVICE").empty())
    return false;
  lock.unlock();
  count(nullptr);
  return kind->traits.pinsMemory;
}
