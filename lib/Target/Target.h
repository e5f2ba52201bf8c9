//===- Target.h - All that differs between devices --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_TARGET_TARGET_H
#define OFFLOAD_LIB_TARGET_TARGET_H

#include "Dialect/Emitter.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Instruction;
class Module;
class TargetMachine;
namespace object {
enum ImageKind : uint16_t;
} // namespace object
} // namespace llvm

namespace mlir::offload {

class MatrixUnits;

/// What the cost model and the checks know of a device.
struct Hardware {
  /// Whether its code goes through the `gpu` dialect.
  bool isGpu = false;
  /// Whether it runs threads in blocks, and not in a loop.
  bool runsBlocks = false;
  /// The threads in a block, if the kernel leaves that open.
  int64_t blockThreads = 256;
  /// About as many such blocks as the largest devices run at once.
  int64_t residentBlocks = 1024;
  /// Several waves of them that end evenly. These are three on an H100 or H200.
  int64_t summingBlocks = 1584;
  /// A thread's widest access.
  int64_t vectorBytes = 16;
  /// The workgroup memory that a block may take and leave room for others.
  int64_t stagedBytes = 24 << 10;
  /// The time of an op on f64, in ops on f32.
  int64_t doubleCost = 2;
  /// Whether a kernel can start before the previous one has ended.
  bool startsEarly = false;
  /// The best unit that it has for `#offload.product`.
  ProductUnit productUnit = ProductUnit::Lanes;
  /// Whether it copies to workgroup memory while its threads go on.
  bool copiesAhead = false;
  /// The most workgroup memory of a block, on every device that runs its code.
  int64_t largeWorkgroupBytes = 48 << 10;

  /// Whether it computes with f80 and f128.
  bool hasLongFloats = false;
  /// Whether it converts between floats and integers of more than 64 bits.
  bool convertsLongIntegers = true;
  bool hasPrintf = true;
  /// Whether its shuffles have the modes of `gpu.shuffle`, among 32 lanes.
  bool hasShuffleModes = false;
  /// Whether its line tables are directives for an assembler.
  bool hasLineDirectives = false;
};

struct CodeOptions {
  /// Where remarks go.
  Location loc;
  bool debug;
  /// Whether libomptarget will load the code.
  bool forOmpTarget;
  /// If false, CPU code is an object to link with the host's.
  bool linkCPU;
};

/// One form of a module's code.
struct Code {
  llvm::object::ImageKind kind;
  StringRef suffix;
  std::string bytes;
  bool isRelocatable = false;
  /// The bytes of registers that each function keeps in memory, if that is
  /// known.
  llvm::StringMap<int64_t> spills = {};
};
using Codes = llvm::Expected<SmallVector<Code, 2>>;

/// One architecture. The methods are in the order that the pipeline calls them.
class Target {
public:
  /// Null if no family has this architecture.
  static const Target *find(StringRef arch);
  virtual ~Target() = default;

  StringRef getArch() const { return arch; }
  const Hardware &getHardware() const { return hardware; }

  /// Lowers `offload.await_previous`. `zero` is an `index` that is 0, though
  /// only the host knows so.
  virtual Value emitAwaitPrevious(Emitter &emit, Value zero) const;
  /// Lowers `offload.ballot`; or gives null, to have shuffles do it.
  virtual Value emitBallot(Emitter & /*emit*/, Value /*predicate*/) const {
    return {};
  }

  /// The target for one card of this architecture alone, if that has more.
  virtual const Target *getCompanion() const { return nullptr; }

  /// Null unless it has instructions for the ops that feed and run them.
  virtual const MatrixUnits *getMatrixUnits() const { return nullptr; }

  /// Finishes a GPU's function. `occupancy` is that of the kernel's `Mapping`,
  /// and `grid` and `block` are parameters that hold their extents.
  virtual void finishFunction(gpu::GPUFuncOp function, int64_t maxThreads,
                              int64_t occupancy, ValueRange grid,
                              ValueRange block) const;

  /// These two take a module of functions to the LLVM dialect.
  virtual LogicalResult prepareConversion(Operation *module) const;
  virtual void buildConversion(OpPassManager &pm) const = 0;

  virtual std::string getTriple() const = 0;
  /// LLVM's name for the architecture, which the image carries.
  virtual std::string getProcessor() const { return arch; }
  virtual StringRef getFeatures() const { return ""; }

  /// Gives an atomic op or a fence the narrowest scope that is enough.
  virtual void scopeAtomic(llvm::Instruction &atomic,
                           bool inWorkgroup) const = 0;
  /// Links and optimises `module`, the translation of `source`.
  virtual LogicalResult optimize(Operation *source, llvm::Module &module,
                                 llvm::TargetMachine &machine,
                                 unsigned optLevel) const = 0;
  virtual Codes generate(llvm::Module &module, llvm::TargetMachine &machine,
                         const CodeOptions &options) const = 0;
  /// The symbols that the code itself defines.
  virtual llvm::StringSet<> findDefined(const Code &code) const;

protected:
  explicit Target(StringRef arch) : arch(arch) {}

  Hardware hardware;

private:
  std::string arch;
};

/// What the target `native`, or `native-KIND`, stands for.
struct NativeTargets {
  /// The architecture of each of this machine's GPUs of one kind. If it has
  /// none, "cpu" for `native` and nothing for `native-KIND`.
  std::vector<std::string> names;
  /// Why a GPU that is there cannot be used.
  std::string problem;
};

/// The targets that one class serves.
struct TargetFamily {
  /// One of its architectures, for messages.
  StringRef example;
  /// Null if the architecture is not one of them.
  std::unique_ptr<Target> (*create)(StringRef arch);
  /// These are optional: its GPUs in this machine, and the files outside LLVM
  /// that its code depends on.
  NativeTargets (*findNative)() = nullptr;
  std::vector<std::string> (*findTools)() = nullptr;
  /// The runtime's names for the kinds of device that run its code.
  SmallVector<StringRef, 2> deviceKinds = {};
  /// Whether `native` takes its GPUs only if `OFFLOAD_DEVICE` names them.
  bool mustBeAskedFor = false;
};

/// Adds to the built-in families, for the whole process.
void registerTargetFamily(const TargetFamily &family);
SmallVector<TargetFamily> getTargetFamilies();
TargetFamily getNVPTXFamily();
TargetFamily getAMDGPUFamily();
TargetFamily getHostFamily();

/// Reports an error at `loc`, and gives null, if there is no such target.
const Target *findTarget(StringRef arch, Location loc);
std::string describeUnknownTarget(StringRef arch);

/// The target of the device module that is `op` or holds it, if any.
const Target *getTarget(Operation *op);

/// The nested modules that hold a target's kernels or functions.
SmallVector<Operation *> getDeviceModules(ModuleOp host);

bool isNative(StringRef target);
/// This starts GPU drivers, after which a forked child cannot use them.
NativeTargets findNativeTargets(StringRef target);

/// Text that changes with anything outside a module that affects its code.
std::string describeToolchain(ArrayRef<std::string> targets);

} // namespace mlir::offload

#endif // OFFLOAD_LIB_TARGET_TARGET_H
