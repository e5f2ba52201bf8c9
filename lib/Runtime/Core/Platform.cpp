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

namespace {
/// "KIND" or "KIND:N". Any other text has no kind.
struct DeviceName {
  explicit DeviceName(std::string_view text) {
    size_t colon = text.find(':');
    if (colon != std::string_view::npos &&
        !(index = parseIndex(text.substr(colon + 1))))
      return;
    for (const auto &each : getDeviceKinds())
      if (text.substr(0, colon) == each->traits.name)
        kind = each.get();
  }

  const DeviceKind *kind = nullptr;
  std::optional<int> index;
};
} // namespace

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
  return **std::find_if(kinds.begin(), kinds.end(), [](const auto &kind) {
    return !kind->traits.dlpackType;
  });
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

const DeviceGroup *Platform::findGroup(const DeviceKind &kind,
                                       std::string &whyNone) {
  for (const DeviceGroup &group : groups)
    if (&group.kind == &kind)
      return &group;
  whyNone = concat("the process has ", maxDevices, " devices already");
  int count = std::min(kind.count(whyNone), maxDevices - numDevices);
  if (count == 0)
    return nullptr;
  if (groups.empty() && isOn("OFFLOAD_PROFILE"))
    profileReport.emplace(getVariable("OFFLOAD_PROFILE"));
  groups.push_back({kind, numDevices, count});
  numDevices += count;
  return &groups.back();
}

Selection Platform::select(std::string_view request, const char *asker) {
  DeviceName name(request);
  if (!name.kind)
    fail(OffloadErrorDevice, asker, " is '", request, "'; expected ",
         listKinds());
  std::string why;
  const DeviceGroup *group = findGroup(*name.kind, why);
  if (!group || name.index >= group->count)
    fail(OffloadErrorDevice, asker, " asks for '", request, "', but ",
         group ? concat("the last such device is ", group->count - 1) : why);
  return {group, name.index.value_or(getLocalRank() % group->count)};
}

Selection Platform::getDefault(const abi::Module *module) {
  if (hasDefault)
    return byDefault;
  std::lock_guard lock(mutex);
  if (!hasDefault) {
    std::string_view request = getVariable("OFFLOAD_DEVICE");
    isConfined = !request.empty();
    byDefault = select(isConfined ? request : findBestKind(module).traits.name,
                       "OFFLOAD_DEVICE");
    hasDefault = true;
  }
  return byDefault;
}

Selection Platform::selectLender(const abi::Module *module,
                                 const Scope &scope) {
  DeviceName name(scope.device);
  auto refuse = [&](const auto &...reason) {
    fail(OffloadErrorDevice, "an argument is in the memory of ", scope.device,
         ", but ", reason...);
  };
  // Without a module, there is nothing to choose the default by.
  if (!scope.wantedDevice && (module || isDeviceAskedFor())) {
    const DeviceGroup *usual = getDefault(module).group;
    if (name.kind == &usual->kind)
      return {usual, name.index.value_or(0)};
    if (isConfined)
      refuse("this process runs on '", usual->kind.traits.name, "' devices");
  }
  if (!name.kind)
    refuse("the devices are ", listKinds());
  std::lock_guard lock(mutex);
  std::string why;
  const DeviceGroup *group = findGroup(*name.kind, why);
  if (!group)
    refuse(why);
  return {group, name.index.value_or(0)};
}

Selection Platform::getSelection(const abi::Module *module) {
  Scope *scope = Scope::get();
  if (!scope || (!scope->device && !scope->wantedDevice))
    return getDefault(module);
  if (scope->selection.group)
    return scope->selection;
  if (scope->device)
    return scope->selection = selectLender(module, *scope);
  // A kind alone means the device of that kind that the environment names.
  std::string_view request = scope->wantedDevice;
  static const auto &environment =
      *new std::string(getVariable("OFFLOAD_DEVICE"));
  std::lock_guard lock(mutex);
  if (request == std::string_view(environment).substr(0, environment.find(':')))
    request = environment;
  return scope->selection = select(request, "the call's device");
}

Selection Platform::getHost() {
  if (!host) {
    std::lock_guard lock(mutex);
    host = select(getLastResort().traits.name, "the program").group;
  }
  return {host, 0};
}

/// It selects no default, which could start a driver.
bool Platform::isDeviceAskedFor() const {
  return hasDefault ? isConfined : !getVariable("OFFLOAD_DEVICE").empty();
}

bool Platform::mayLeaveGpu(const abi::Module &module) {
  const Scope *scope = Scope::get();
  bool stays =
      (scope && (scope->device || scope->wantedDevice)) || isDeviceAskedFor();
  // Any thread may have made an argument resident, or a global.
  forEachOpen([&](OpenDevice &open) { stays |= open.holdsAny(); });
  return !stays && getLastResort().canRun(module, 0);
}

int Platform::count(const abi::Module *module) {
  return getSelection(module).group->count;
}

OpenDevice &Platform::open(const abi::Module *module, int64_t index) {
  auto [group, selected] =
      index == abi::hostDevice ? getHost() : getSelection(module);
  if (index == abi::selectedDevice || index == abi::hostDevice ||
      index == abi::usualDevice)
    index = selected;
  if (index < 0 || index >= group->count)
    fail(OffloadErrorDevice, "there is no device ", index, ": the last '",
         group->kind.traits.name, "' device is ", group->count - 1);
  usedByThread |= uint64_t(1) << (group->first + index);
  if (OpenDevice *device = devices[group->first + index])
    return *device;
  return openNew(*group, int(index));
}

bool Platform::hasOpened(const DeviceGroup &group) const {
  return std::any_of(devices + group.first, devices + group.first + group.count,
                     [](const OpenDevice *device) { return device; });
}

OpenDevice &Platform::openNew(const DeviceGroup &group, int index) {
  std::lock_guard lock(mutex);
  std::atomic<OpenDevice *> &place = devices[group.first + index];
  if (place)
    return *place;
  const DeviceKind::Traits &traits = group.kind.traits;
  auto opened = std::make_unique<OpenDevice>(
      traits.isNumbered ? concat(traits.name, ":", index) : traits.name,
      group.kind.open(index), isOn("OFFLOAD_TRACE"));
  if (Device &device = opened->device; profileReport)
    device.profile = std::make_unique<Profile>(device.name, *device.backend);
  // Handlers run last to first, so each kind adds one, to come before its
  // driver's own. A forked child has none of the threads that may hold the
  // locks.
  static pid_t opener = getpid();
  if (!hasOpened(group))
    std::atexit([] {
      if (!get().finished.exchange(true) && getpid() == opener)
        get().finish();
    });
  place = opened.release();
  return *place;
}

void Platform::waitForAll() {
  forEachOpen([](OpenDevice &open) {
    Backend::Use use(*open.device.backend);
    open.device.waitForAll();
    if (open.device.pool.canDrain())
      open.use([](Device &device, Residency &) { device.pool.drain(); });
  });
}

void Platform::printStatistics() {
  std::lock_guard lock(mutex);
  for (const DeviceGroup &group : groups) {
    uint64_t launches = 0, toDevice = 0, fromDevice = 0;
    for (int i = 0; i < group.count; ++i) {
      if (OpenDevice *open = devices[group.first + i]) {
        launches += open->device.statistics.launches;
        toDevice += open->device.statistics.toDeviceBytes;
        fromDevice += open->device.statistics.fromDeviceBytes;
      }
    }
    if (hasOpened(group))
      std::fprintf(stderr, "%s\n",
                   concat("offload: device=", group.kind.traits.name,
                          " launches=", launches, " to_device_bytes=", toDevice,
                          " from_device_bytes=", fromDevice)
                       .c_str());
  }
}

void Platform::finish() {
  guard("offload", [&] { waitForAll(); });
  if (isOn("OFFLOAD_STATS"))
    printStatistics();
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
    if (open.forgetConstants(module))
      guard("offload", [&] {
        open.use([](Device &device, Residency &) {
          device.pool.tidy(*device.queue);
        });
      });
  });
}

bool Platform::pinsMemory() {
  std::unique_lock lock(mutex);
  if (!hasDefault && modules.empty() && getVariable("OFFLOAD_DEVICE").empty())
    return false;
  lock.unlock();
  return getSelection(nullptr).group->kind.traits.pinsMemory;
}
