//===- HostBackend.cpp - The cpu and discrete devices ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/DeviceKind.h"
#include "Runtime/Core/Error.h"
#include "Runtime/Host/Signals.h"
#include "Runtime/Host/Stack.h"
#include "Runtime/Host/Team.h"

#include <atomic>
#include <cstring>
#include <dlfcn.h>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>
#include <unordered_map>

using namespace offloadrt;

constexpr int numDiscreteDevices = 8;

/// Ranks the architectures that this processor can run; 0 for the others.
static int rankImage(const Image &image) {
#if defined(__x86_64__)
  if (image.triple.rfind("x86_64", 0) != 0)
    return 0;
  bool v2 =
      __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
  bool v3 = v2 && __builtin_cpu_supports("avx2") &&
            __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  bool v4 = v3 && __builtin_cpu_supports("avx512vl") &&
            __builtin_cpu_supports("avx512bw") &&
            __builtin_cpu_supports("avx512dq");
  return image.arch == "x86-64"            ? 1
         : image.arch == "x86-64-v2" && v2 ? 2
         : image.arch == "x86-64-v3" && v3 ? 3
         : image.arch == "x86-64-v4" && v4 ? 4
                                           : 0;
#else
  return image.triple.rfind("aarch64", 0) == 0;
#endif
}

static std::optional<Image> findBestImage(const abi::Module &module) {
  std::optional<Image> best;
  for (const Image &image : readImages(module))
    if (rankImage(image) > (best ? rankImage(*best) : 0))
      best = image;
  return best;
}

namespace {

/// A shared object loaded from memory.
class Library {
public:
  explicit Library(std::string_view bytes)
      : file(memfd_create("offload-image", MFD_CLOEXEC)) {
    while (!bytes.empty()) {
      ssize_t written = write(file, bytes.data(), bytes.size());
      if (written < 0)
        fail(OffloadErrorDevice,
             "cannot load the CPU image: ", std::strerror(errno));
      bytes.remove_prefix(written);
    }
    // The file stays open, since the loader tells libraries apart by path.
    handle = dlopen(concat("/proc/self/fd/", file).c_str(), RTLD_NOW);
    if (!handle) {
      close(file);
      fail(OffloadErrorDevice, "cannot load the CPU image: ", dlerror());
    }
    // An older image uses OpenMP, whose threads outlive it. So must their code.
    Dl_info openmp;
    if (void *fork = dlsym(handle, "__kmpc_fork_call");
        fork && dladdr(fork, &openmp))
      dlopen(openmp.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
  }
  Library(const Library &) = delete;
  ~Library() {
    dlclose(handle);
    close(file);
  }

  void *find(const char *symbol) const { return dlsym(handle, symbol); }

private:
  int file;
  void *handle;
};

class HostBackend final : public Backend {
public:
  explicit HostBackend(bool discrete) : discrete(discrete) {}

  bool isHost() const override { return true; }
  bool sharesHostMemory() const override { return !discrete; }
  abi::Team *getTeam() const override { return runOnTeam; }

  int64_t getMemorySize() const override {
    static int64_t size = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return size;
  }

  char *allocate(int64_t bytes) override {
    if (bytes > getMemorySize())
      return nullptr;
    return static_cast<char *>(std::aligned_alloc(256, bytes));
  }

  void deallocate(char *memory) override { std::free(memory); }

  /// All ones is a NaN and -1, so a missing transfer shows in the results.
  void poison(char *memory, int64_t bytes) override {
    std::memset(memory, 0xFF, bytes);
  }

  void upload(char *to, const char *from, int64_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void clearState(char *state) override {
    std::memset(state, 0, sizeof(abi::State));
  }
  void readState(abi::State &into, const char *state) override {
    bool faulted = reinterpret_cast<const abi::State *>(state)->faulted;
    std::memcpy(&into, state, faulted ? sizeof into : sizeof into.faulted);
  }

  std::unique_ptr<Stream> createStream() override;

  void *findKernel(const abi::Call &call) {
    std::lock_guard lock(mutex);
    return load(*call.module).kernels[call.kernel];
  }
  uint32_t findImage(const abi::Module &module) override {
    std::lock_guard lock(mutex);
    return load(module).image;
  }
  void unload(const abi::Module &module) override {
    std::lock_guard lock(mutex);
    modules.erase(&module);
  }

private:
  struct Loaded {
    std::unique_ptr<Library> library;
    std::vector<void *> kernels;
    uint32_t image = 0;
  };

  const Loaded &load(const abi::Module &module) {
    if (auto found = modules.find(&module); found != modules.end())
      return found->second;
    std::optional<Image> image = findBestImage(module);
    if (!image)
      fail(OffloadErrorDevice,
           "the program has no image for this CPU; it has: ",
           listArchitectures(module), ". Add 'cpu' to --target");
    Loaded loaded;
    loaded.image = image->index;
    if (!module.linkedKernels)
      loaded.library = std::make_unique<Library>(image->bytes);
    for (uint32_t i = 0; i < module.numKernels; ++i) {
      loaded.kernels.push_back(
          loaded.library ? loaded.library->find(module.kernelSymbols[i])
                         : module.linkedKernels[i]);
      if (!loaded.kernels.back())
        fail(OffloadErrorDevice, "the CPU image lacks ",
             module.kernelSymbols[i]);
    }
    return modules[&module] = std::move(loaded);
  }

  bool discrete;
  std::mutex mutex;
  std::unordered_map<const abi::Module *, Loaded> modules;
};

class HostTimer final : public Timer {
public:
  void stop() override { interval.length = Clock::now() - interval.start; }
  bool hasFinished() override { return true; }
  Interval read() override { return interval; }

private:
  Interval interval{Clock::now(), {}};
};

/// Everything has finished when it returns.
class HostStream final : public Stream {
public:
  explicit HostStream(HostBackend &backend) : backend(backend) {}

  void copyToDevice(const Copy &copy, bool /*unused*/) override {
    for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch)
      std::memcpy(copy.device + at, copy.host + at, copy.width);
  }

  void copyFromDevice(const Copy &copy) override {
    for (int64_t at = 0; at < copy.rows * copy.pitch; at += copy.pitch)
      std::memcpy(copy.host + at, copy.device + at, copy.width);
  }

  void copyWithinDevice(char *to, const char *from, int64_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void launch(const abi::Call &call, uint64_t *words,
              bool /*mayHold*/) override {
    struct Launch {
      void (*kernel)(uint64_t *);
      uint64_t *words;
      int signal = 0;
    } launch{reinterpret_cast<void (*)(uint64_t *)>(backend.findKernel(call)),
             words};
    static constexpr auto run = [](void *data) {
      static_cast<Launch *>(data)->kernel(static_cast<Launch *>(data)->words);
    };
    runWithRoom(
        [](void *data) {
          static_cast<Launch *>(data)->signal = catchSignals(run, data);
        },
        &launch);
    if (int signal = launch.signal)
      throw Error{
          OffloadErrorFault,
          concat("kernel '", call.text, "' faulted: ", describeSignal(signal)),
          call.location};
  }

  void load(const abi::Call &call, uint64_t * /*words*/) override {
    backend.findKernel(call);
  }
  std::unique_ptr<Timer> startTimer() override {
    return std::make_unique<HostTimer>();
  }

private:
  HostBackend &backend;
};

class HostKind final : public DeviceKind {
public:
  HostKind(const char *name, bool discrete)
      : DeviceKind({name, "the CPU", /*priority=*/discrete ? 0 : 50,
                    /*isNumbered=*/discrete, /*pinsMemory=*/false}),
        discrete(discrete) {}

  bool recognizes(const Image &image) const override {
    return rankImage(image);
  }
  int count(std::string & /*whyNone*/) const override {
    return discrete ? numDiscreteDevices : 1;
  }
  bool canRun(const abi::Module &module, int /*index*/) const override {
    return findBestImage(module).has_value();
  }
  std::unique_ptr<Backend> open(int /*index*/) const override {
    return std::make_unique<HostBackend>(discrete);
  }

private:
  bool discrete;
};

} // namespace

std::unique_ptr<Stream> HostBackend::createStream() {
  return std::make_unique<HostStream>(*this);
}

void host::describeDevices(DeviceKinds &kinds) {
  kinds.push_back(std::make_unique<HostKind>("cpu", /*discrete=*/false));
  kinds.push_back(std::make_unique<HostKind>("discrete", /*discrete=*/true));
}
