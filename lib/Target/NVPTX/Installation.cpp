//===- Installation.cpp - This machine's CUDA toolkit and GPUs ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/NVPTX/Installation.h"

#include "Target/Toolchain.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::offload;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// The folders that may hold a toolkit, the best first.
static std::vector<std::string> findToolkits() {
  for (const char *name : {"CUDA_PATH", "CUDA_HOME"})
    if (const char *root = std::getenv(name); root && *root)
      return {root};
  std::vector<std::string> roots = {"/usr/local/cuda"};
  SmallString<128> real;
  if (auto ptxas = llvm::sys::findProgramByName("ptxas");
      ptxas && !fs::real_path(*ptxas, real))
    roots[0] = path::parent_path(path::parent_path(real));
  // NVIDIA's wheels are beside ours, whose library is in mlir_offload/lib.
  std::string own = findOwnFile(/*llvm=*/false);
  StringRef package = path::parent_path(path::parent_path(own));
  if (path::filename(package) == "mlir_offload")
    for (StringRef wheel : {"/nvidia/cu13", "/nvidia/cuda_nvcc"})
      roots.push_back((path::parent_path(package) + wheel).str());
  return roots;
}

static std::string findInToolkit(ArrayRef<StringRef> places) {
  for (const std::string &root : findToolkits())
    for (StringRef place : places)
      if (std::string file = ifExists(root + place); !file.empty())
        return file;
  return "";
}

std::string offload::findPtxas() { return findInToolkit({"/bin/ptxas"}); }

std::string offload::findLibdevice() {
  // The second is where Debian's package puts it.
  std::string file =
      findInToolkit({"/nvvm/libdevice/libdevice.10.bc",
                     "/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"});
  return file.empty() ? findShipped("libdevice.10.bc") : file;
}

/// A newer GPU than we know runs the PTX of an older one.
static std::string getArchFor(int capability) {
  for (; capability > 0; --capability)
    if (std::string arch = "sm_" + std::to_string(capability);
        Target::find(arch))
      return arch;
  return "";
}

NativeTargets offload::findNvidiaGpus() {
  NativeTargets none;
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (!driver)
    return none;
  auto call = [&](const char *name, auto... arguments) {
    constexpr int notFound = 500;
    auto *function =
        reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(driver, name));
    return function ? function(arguments...) : notFound;
  };
  constexpr int majorAttribute = 75, minorAttribute = 76;
  constexpr int isStub = 34, noDevice = 100;
  NativeTargets found;
  int count = 0, result = call("cuInit", 0u);
  if (!result)
    result = call("cuDeviceGetCount", &count);
  for (int index = 0; index < count && !result; ++index) {
    int device = 0, major = 0, minor = 0;
    result = call("cuDeviceGet", &device, index);
    if (!result)
      result = call("cuDeviceGetAttribute", &major, majorAttribute, device);
    if (!result)
      result = call("cuDeviceGetAttribute", &minor, minorAttribute, device);
    std::string arch = getArchFor(10 * major + minor);
    if (!arch.empty() && !llvm::is_contained(found.names, arch))
      found.names.push_back(arch);
  }
  if (!result && !found.names.empty())
    return found;
  if (!result && count) {
    none.problem = "no GPU here is sm_70 or later";
  } else if (result && result != isStub && result != noDevice) {
    const char *text = nullptr;
    call("cuGetErrorString", result, &text);
    none.problem = (Twine("the CUDA driver cannot start: ") +
                    (text ? text : "unknown error") + " (CUDA error " +
                    Twine(result) + ")")
                       .str();
  }
  return none;
}
