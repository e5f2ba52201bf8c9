//===- Machine.cpp - What this machine can run and build ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Machine.h"

#include "Conversion/DeviceModule.h"
#include "Target/Codegen.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::offload;

std::string offload::getNativeTarget() {
  StringRef request = std::getenv("OFFLOAD_DEVICE");
  if (request.starts_with("cpu") || request.starts_with("discrete"))
    return "cpu";
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (!driver)
    return "cpu";
  auto *init = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  auto *query = reinterpret_cast<int (*)(int *, int, int)>(
      dlsym(driver, "cuDeviceGetAttribute"));
  constexpr int majorAttribute = 75, minorAttribute = 76;
  int device = 0, major = 0, minor = 0;
  (void)request.split(':').second.getAsInteger(10, device);
  if (!init || !query || init(0) || query(&major, majorAttribute, device) ||
      query(&minor, minorAttribute, device))
    return "cpu";
  // A newer GPU than we know runs the PTX of an older one.
  for (int capability = 10 * major + minor; capability > 0; --capability)
    if (std::string arch = "sm_" + std::to_string(capability); getVendor(arch))
      return arch;
  return "cpu";
}

std::string offload::describeToolchain() {
  std::string text;
  llvm::raw_string_ostream stream(text);
  stream << "native " << getNativeTarget() << "\nhost " << getHostLevel() << ' '
         << llvm::sys::getHostCPUName() << '\n';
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
