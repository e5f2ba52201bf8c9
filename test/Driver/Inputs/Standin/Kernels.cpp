//===- Kernels.cpp - Modules, and launches of their CPU twins -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model.h"

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <elf.h>

using namespace standin;

/// A kernel's writes are sought this far beyond each of its pointers.
constexpr size_t watchedBytes = 16 << 10;

struct standin::Function {
  Ref<Module> module;
  /// It is never freed, since the record of writes keeps it.
  const char *name;
  void (*twin)(uint64_t *words);
  /// For each parameter, whether it is a pointer. Only PTX tells.
  std::vector<bool> pointers = {};
  unsigned sharedBytes = 48 << 10;
};

static long earlyStarts, earlyStartsInGraphs;

static std::string readCubin(const char *image, const Context &context) {
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  // The format changed with the toolkit of 12.8.
  bool isNew = header.e_ident[EI_ABIVERSION] >= 8;
  require(header.e_machine == EM_CUDA && (!isNew || getVersion() >= 12080),
          CuInvalidImage);
  int capability = int(header.e_flags >> (isNew ? 8 : 0) & 0xFF);
  require(capability / 10 == context.capability / 10 &&
              capability <= context.capability,
          CuNoBinaryForGpu);
  return {image, header.e_shoff};
}

static std::string readPtx(const char *image, const Context &context) {
  const char *version = std::strstr(image, ".version "),
             *target = std::strstr(image, ".target sm_");
  require(version && target, CuInvalidImage);
  // PTX 8.0 came with 12.0, and the two have nearly kept in step.
  require((version[9] - '0' + 4) * 1000 + (version[11] - '0') * 10 <=
              getVersion(),
          CuUnsupportedPtx);
  require(std::atoi(target + 11) <= context.capability, CuNoBinaryForGpu);
  return image;
}

int cuModuleLoadData(void **module, const void *data) {
  return enter(__func__, [&] {
    Context &context = getCurrentContext();
    const auto *image = static_cast<const char *>(data);
    bool isPtx = std::strncmp(image, ELFMAG, SELFMAG) != 0;
    std::string text = (isPtx ? readPtx : readCubin)(image, context);
    *module =
        getDriver().modules.add(Ref<Module>(new Module{&context, text, isPtx}));
  });
}

int cuModuleUnload(void *handle) {
  return enter(__func__, [&] {
    Ref<Module> module = getDriver().modules.get(handle);
    require(module->context == &getCurrentContext(), CuInvalidContext);
    checkUnsafeCall();
    // As when memory is freed, a driver may wait but does not promise to.
    module->isLive = false;
    finishAll(*module->context);
    for (const auto &[name, function] : module->functions)
      getDriver().functions.take(function);
    getDriver().modules.take(handle);
  });
}

static void *findTwin(const char *name) {
  static void *library = dlopen(getSetting("STANDIN_TWIN", "?"), RTLD_NOW);
  void *twin = library ? dlsym(library, name) : nullptr;
  if (!twin)
    die("STANDIN_TWIN has no %s: %s", name, dlerror());
  return twin;
}

int cuModuleGetFunction(void **result, void *handle, const char *name) {
  return enter(__func__, [&] {
    Ref<Module> module = getDriver().modules.get(handle);
    const std::string &image = module->image;
    size_t at = image.find(module->isPtx ? ".entry " + std::string(name) + '('
                                         : ".text." + std::string(name) + '\0');
    require(at != std::string::npos, CuNotFound);
    void *&known = module->functions[name];
    if (!known) {
      Ref<Function> function(
          new Function{module, strdup(name),
                       reinterpret_cast<void (*)(uint64_t *)>(findTwin(name))});
      for (size_t end = image.find(')', at);
           module->isPtx && (at = image.find(".param ", at + 1)) < end;)
        function->pointers.push_back(
            !image.compare(at, 16, ".param .u64 .ptr"));
      known = getDriver().functions.add(function);
    }
    *result = known;
  });
}

int cuFuncSetAttribute(void *function, int attribute, int value) {
  return enter(__func__, [&] {
    if (attribute != 8)
      die("function attribute %d is not modelled", attribute);
    require(value >= 0 && value <= maxSharedBytes, CuInvalidValue);
    getDriver().functions.get(function)->sharedBytes = value;
  });
}

static std::vector<uint64_t> readWords(const Function &function, void **extra) {
  const uint64_t *words = nullptr;
  size_t bytes = 0;
  for (; extra[0]; extra += 2) {
    require(uintptr_t(extra[0]) <= 2, CuInvalidValue);
    if (uintptr_t(extra[0]) == 1)
      words = static_cast<uint64_t *>(extra[1]);
    else
      bytes = *static_cast<size_t *>(extra[1]);
  }
  require(
      words && bytes <= 4096 && bytes % 8 == 0 &&
          (!function.module->isPtx || bytes / 8 == function.pointers.size()),
      CuInvalidValue);
  return {words, words + bytes / 8};
}

static void checkShape(const CuLaunch &launch, const Function &function,
                       const std::vector<uint64_t> &words) {
  const unsigned *grid = launch.grid, *block = launch.block;
  uint64_t threads = uint64_t(block[0]) * block[1] * block[2];
  require(threads >= 1 && threads <= 1024 && block[2] <= 64 &&
              grid[0] - 1 < INT32_MAX && grid[1] - 1 < 65535 &&
              grid[2] - 1 < 65535 && launch.sharedBytes <= function.sharedBytes,
          CuInvalidValue);
  // A twin takes from the last words what a GPU takes from the launch.
  uint64_t shape[] = {grid[0],  grid[1],  grid[2],           block[0],
                      block[1], block[2], launch.sharedBytes};
  if (words.size() < 8 ||
      std::memcmp(shape, &words[words.size() - 8], sizeof shape) != 0)
    die("the launch of %s has another shape than its words say", function.name);
}

namespace {
/// Memory that a kernel was given a pointer to.
struct Window {
  Ref<Allocation> allocation;
  const char *begin;
  size_t bytes;
};
} // namespace

static std::vector<Window> findWindows(const Function &function,
                                       const std::vector<uint64_t> &words) {
  std::vector<Window> windows;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto *address = reinterpret_cast<const char *>(words[i]);
    Ref<Allocation> allocation = findAllocation(address);
    bool isPointer = function.module->isPtx && function.pointers[i] && address;
    if (!allocation && (isPointer || isDeviceAddress(address)))
      die("word %zu of %s is not in live device memory", i, function.name);
    if (!allocation)
      continue;
    if (!allocation->isPinned &&
        allocation->context != function.module->context)
      die("word %zu of %s is on another device", i, function.name);
    size_t rest = allocation->begin + allocation->bytes - address;
    windows.push_back({allocation, address, std::min(rest, watchedBytes)});
  }
  return windows;
}

/// A kernel runs whole, so sharing scratch memory would not spoil its result.
/// What it changes shows its writes instead.
static void runWatched(const Task &task, const Function &function,
                       std::vector<uint64_t> words,
                       const std::vector<Window> &windows) {
  std::vector<std::string> snapshots;
  for (const Window &window : windows)
    snapshots.emplace_back(window.begin, window.bytes);
  // The last word is the launch's state. Only a twin reads it in every kernel,
  // to find helper threads, so it gets a blank one in place of none.
  alignas(16) char state[1024] = {}, blank[sizeof state] = {};
  if (!words.back())
    words.back() = uint64_t(state);
  function.twin(words.data());
  if (std::memcmp(state, blank, sizeof state) != 0)
    die("%s needs a state, but has none", function.name);
  for (size_t i = 0; i < windows.size(); ++i) {
    const Window &window = windows[i];
    checkGuard(*window.allocation, function.name);
    const char *before = snapshots[i].data(), *after = window.begin;
    size_t first = 0, end = window.bytes;
    if (!std::memcmp(before, after, end))
      continue;
    while (before[first] == after[first])
      ++first;
    while (end > 256 &&
           !std::memcmp(before + end - 256, after + end - 256, 256))
      end -= 256;
    while (before[end - 1] == after[end - 1])
      --end;
    noteWrite(task, function.name, *window.allocation, after + first,
              after + end);
  }
}

int cuLaunchKernelEx(const CuLaunch *launch, void *handle, void **parameters,
                     void **extra) {
  return enter(__func__, [&] {
    Ref<Function> function = getDriver().functions.get(handle);
    Ref<Stream> stream = getStream(launch->stream);
    require(function->module->context == &getCurrentContext() &&
                function->module->context == stream->context,
            CuInvalidHandle);
    if (parameters || !extra)
      die("only parameters in one buffer are modelled");
    std::vector<uint64_t> words = readWords(*function, extra);
    checkShape(*launch, *function, words);
    for (unsigned i = 0; i < launch->numAttributes; ++i) {
      if (launch->attributes[i].id != 6)
        die("launch attribute %d is not modelled", launch->attributes[i].id);
      if (!launch->attributes[i].value)
        continue;
      if (stream->context->capability < 90)
        die("%s cannot start early before sm_90", function->name);
      if (stream->isCaptured() && getVersion() < 12030)
        invalidate(*stream->capture, CuCaptureUnsupported);
      ++earlyStarts;
      earlyStartsInGraphs += stream->isCaptured();
    }
    std::vector<Window> windows = findWindows(*function, words);
    Work work{
        function->name,
        [=](const Task &task) { runWatched(task, *function, words, windows); },
        {},
        function->module};
    for (const Window &window : windows)
      work.memory.push_back(window.allocation);
    submit(*stream, std::move(work));
  });
}

long standinCountEarlyStarts() {
  Lock lock;
  return earlyStarts;
}

long standinCountEarlyStartsInGraphs() {
  Lock lock;
  return earlyStartsInGraphs;
}
