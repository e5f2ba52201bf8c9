//===- Machine.cpp - What this machine can run and build ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Machine.h"

#include "Conversion/Common/DeviceModule.h"
#include "Target/Codegen.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::offload;

/// A newer GPU than we know runs the PTX of an older one.
static std::string getArchFor(int capability) {
  for (; capability > 0; --capability)
    if (std::string arch = "sm_" + std::to_string(capability); getVendor(arch))
      return arch;
  return "";
}

NativeTargets offload::findNativeTargets() {
  NativeTargets onCpu{{"cpu"}, ""};
  StringRef request = std::getenv("OFFLOAD_DEVICE");
  void *driver = request.starts_with("cpu") || request.starts_with("discrete")
                     ? nullptr
                     : dlopen("libcuda.so.1", RTLD_NOW);
  if (!driver)
    return onCpu;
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
    onCpu.problem = "no GPU here is sm_70 or later";
  } else if (result && result != isStub && result != noDevice) {
    const char *text = nullptr;
    call("cuGetErrorString", result, &text);
    onCpu.problem = (Twine("the CUDA driver cannot start: ") +
                     (text ? text : "unknown error") + " (CUDA error " +
                     Twine(result) + ")")
                        .str();
  }
  return onCpu;
}

std::string offload::describeToolchain(bool withNative) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (withNative) {
    NativeTargets native = findNativeTargets();
    stream << "native " << llvm::join(native.names, ",") << '\n';
    if (!native.problem.empty())
      stream << native.problem << '\n';
  }
  stream << "host " << getHostLevel() << ' ' << llvm::sys::getHostCPUName()
         << '\n';
  for (const std::string &file :
       {findOwnFile(/*llvm=*/false), findOwnFile(/*llvm=*/true), findPtxas(),
        findLibdevice(), findRocmLibrary("ocml.bc")}) {
    llvm::sys::fs::file_status status;
    if (!file.empty() && !llvm::sys::fs::status(file, status))
      stream << file << ' ' << status.getSize() << ' '
             << status.getLastModificationTime().time_since_epoch().count()
             << '\n';
  }
  return text;
}
