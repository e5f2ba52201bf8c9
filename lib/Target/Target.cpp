//===- Target.cpp - The families of targets -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Target.h"

#include "Dialect/Marks.h"
#include "Target/Host/Host.h"
#include "Target/Toolchain.h"

#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

using namespace mlir;
using namespace mlir::offload;

Value Target::emitAwaitPrevious(Emitter &emit, Value) const {
  return emit.boolean(true);
}

void Target::finishFunction(gpu::GPUFuncOp, int64_t, int64_t, ValueRange,
                            ValueRange) const {}

LogicalResult Target::prepareConversion(Operation *) const { return success(); }

llvm::StringSet<> Target::findDefined(const Code &code) const {
  llvm::StringSet<> defined;
  auto file = llvm::expectedToOptional(
      llvm::object::ObjectFile::createObjectFile({code.bytes, "image"}));
  if (!file)
    return defined;
  for (const llvm::object::SymbolRef &symbol : (*file)->symbols())
    if (!(llvm::expectedToOptional(symbol.getFlags()).value_or(-1) &
          llvm::object::SymbolRef::SF_Undefined))
      defined.insert(llvm::expectedToOptional(symbol.getName()).value_or(""));
  return defined;
}

namespace {
struct Registry {
  static Registry &get() {
    static Registry registry;
    return registry;
  }

  std::mutex mutex;
  SmallVector<TargetFamily> families = {getNVPTXFamily(), getAMDGPUFamily(),
                                        getHostFamily()};
  llvm::StringMap<std::unique_ptr<Target>> targets;
};
} // namespace

void offload::registerTargetFamily(const TargetFamily &family) {
  std::lock_guard lock(Registry::get().mutex);
  Registry::get().families.push_back(family);
}

SmallVector<TargetFamily> offload::getTargetFamilies() {
  std::lock_guard lock(Registry::get().mutex);
  return Registry::get().families;
}

const Target *Target::find(StringRef arch) {
  Registry &registry = Registry::get();
  std::lock_guard lock(registry.mutex);
  std::unique_ptr<Target> &target = registry.targets[arch];
  for (const TargetFamily &family : registry.families)
    if (!target)
      target = family.create(arch);
  return target.get();
}

std::string offload::describeUnknownTarget(StringRef arch) {
  std::string text =
      ("unknown target '" + arch + "'; expected one such as ").str();
  SmallVector<TargetFamily> families = getTargetFamilies();
  for (auto [index, family] : llvm::enumerate(families))
    text += (index == 0                    ? ""
             : index + 1 < families.size() ? ", "
                                           : " or ") +
            family.example.str();
  return text;
}

const Target *offload::findTarget(StringRef arch, Location loc) {
  const Target *target = Target::find(arch);
  if (!target)
    emitError(loc, describeUnknownTarget(arch));
  return target;
}

const Target *offload::getTarget(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto device = getMark<DeviceAttr>(op))
      return Target::find(device.getArch());
  return nullptr;
}

SmallVector<Operation *> offload::getDeviceModules(ModuleOp host) {
  SmallVector<Operation *> modules;
  for (Operation &op : host.getOps())
    if (getMark<DeviceAttr>(&op) && getTarget(&op))
      modules.push_back(&op);
  return modules;
}

bool offload::isNative(StringRef target) {
  return target.split('-').first == "native";
}

/// Nothing if no family has this kind of device.
static std::optional<NativeTargets> findTargetsOf(StringRef kind) {
  for (const TargetFamily &family : getTargetFamilies())
    if (llvm::is_contained(family.deviceKinds, kind))
      return family.findNative ? family.findNative()
                               : NativeTargets{{family.example.str()}, ""};
  return std::nullopt;
}

/// Those of the first family that has GPUs here, as the runtime would choose.
static NativeTargets findBestGpus() {
  NativeTargets none;
  for (const TargetFamily &family : getTargetFamilies()) {
    NativeTargets found = family.findNative && !family.mustBeAskedFor
                              ? family.findNative()
                              : none;
    if (!found.names.empty())
      return found;
    if (none.problem.empty())
      none.problem = found.problem;
  }
  return none;
}

static std::string describeUnknownKind(StringRef kind) {
  SmallVector<StringRef> kinds;
  for (const TargetFamily &family : getTargetFamilies())
    llvm::append_range(kinds, family.deviceKinds);
  return ("unknown kind of device '" + kind + "'; expected one of " +
          llvm::join(kinds, ", "))
      .str();
}

NativeTargets offload::findNativeTargets(StringRef target) {
  if (StringRef kind = target; kind.consume_front("native-")) {
    std::optional<NativeTargets> found = findTargetsOf(kind);
    if (!found)
      return {{}, describeUnknownKind(kind)};
    if (found->names.empty() && found->problem.empty())
      found->problem = ("this machine has no '" + kind + "' device").str();
    return *found;
  }
  std::optional<NativeTargets> found =
      findTargetsOf(StringRef(std::getenv("OFFLOAD_DEVICE")).split(':').first);
  if (!found)
    found = findBestGpus();
  return found->names.empty() ? NativeTargets{{"cpu"}, found->problem} : *found;
}

std::string offload::describeToolchain(ArrayRef<std::string> targets) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (const std::string &target : llvm::make_filter_range(targets, isNative)) {
    NativeTargets native = findNativeTargets(target);
    stream << target << ' ' << llvm::join(native.names, ",") << '\n';
    if (!native.problem.empty())
      stream << native.problem << '\n';
  }
  stream << "host " << getHostLevel() << ' ' << llvm::sys::getHostCPUName()
         << '\n';
  std::vector<std::string> files = {findOwnFile(/*llvm=*/false),
                                    findOwnFile(/*llvm=*/true)};
  for (const TargetFamily &family : getTargetFamilies())
    if (family.findTools)
      llvm::append_range(files, family.findTools());
  for (const std::string &file : files) {
    llvm::sys::fs::file_status status;
    if (!file.empty() && !llvm::sys::fs::status(file, status))
      stream << file << ' ' << status.getSize() << ' '
             << status.getLastModificationTime().time_since_epoch().count()
             << '\n';
  }
  return text;
}
