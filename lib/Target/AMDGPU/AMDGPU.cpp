//===- AMDGPU.cpp - AMD's GPUs --------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ABI/Hip.h"
#include "Dialect/Threads.h"
#include "Target/Codegen.h"
#include "Target/Gpu.h"
#include "Target/Toolchain.h"

#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToROCDL/MathToROCDL.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace mlir;
using namespace mlir::offload;

static std::string findMathLibrary() {
  std::vector<std::string> roots = {"/opt/rocm", "/usr/lib/x86_64-linux-gnu",
                                    "/usr"};
  if (const char *root = std::getenv("ROCM_PATH"); root && *root)
    roots = {root};
  for (const std::string &root : roots)
    for (const char *folder : {"/amdgcn/bitcode/", "/lib/amdgcn/bitcode/"})
      if (llvm::sys::fs::exists(root + folder + "ocml.bc"))
        return root + folder + "ocml.bc";
  return findShipped("ocml.bc");
}

/// Asks HIP, if it is installed.
static NativeTargets findAmdGpus() {
  namespace hip = offloadrt::hip;
  void *library = hip::openLibrary();
  if (!library)
    return {};
  auto *getCount =
      reinterpret_cast<int (*)(int *)>(dlsym(library, "hipGetDeviceCount"));
  auto *getProperties = reinterpret_cast<int (*)(hip::Properties *, int)>(
      dlsym(library, "hipGetDeviceProperties"));
  auto *describe = reinterpret_cast<const char *(*)(int)>(
      dlsym(library, "hipGetErrorString"));
  if (!getCount || !getProperties || !describe)
    return {{}, "HIP's library lacks the functions that list its GPUs"};
  NativeTargets found;
  std::string arch;
  int count = 0, result = getCount(&count);
  if (result == hip::noDevice || result == hip::invalidDevice)
    return {};
  for (int index = 0; index < count && !result; ++index) {
    hip::Properties properties = {};
    result = getProperties(&properties, index);
    arch = properties.getTarget();
    if (Target::find(arch) && !llvm::is_contained(found.names, arch))
      found.names.push_back(arch);
  }
  if (result)
    return {{},
            (Twine("HIP cannot start: ") + describe(result) + " (HIP error " +
             Twine(result) + ")")
                .str()};
  if (count && found.names.empty())
    found.problem = "the AMD GPU, " + arch + ", is not a known target";
  return found;
}

/// A wave of 64 threads acts as two groups of 32.
static void splitWaves(gpu::GPUFuncOp function) {
  function.walk([](gpu::LaneIdOp op) {
    Emitter emit(op);
    IRRewriter(op).replaceOp(op,
                             emit.rem(emitThreadNumber(emit), shuffleLanes));
  });
  function.walk([](gpu::ShuffleOp op) {
    Emitter emit(op);
    Value lane = gpu::LaneIdOp::create(emit, /*upper_bound=*/IntegerAttr());
    Value half = emit.convert(emit.both(lane, shuffleLanes), emit.getI32Type());
    op.getOffsetMutable().set(emit.add(op.getOffset(), half));
  });
}

/// AMD's back end cannot store a vector of bits that ends within a byte.
static void padBitVectors(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    auto *store = dyn_cast<llvm::StoreInst>(&instruction);
    llvm::Type *type = store ? store->getValueOperand()->getType() : nullptr;
    if (!type || !type->isVectorTy() || !type->isIntOrIntVectorTy(1))
      continue;
    llvm::IRBuilder<> builder(store);
    unsigned bits = type->getPrimitiveSizeInBits();
    store->setOperand(
        0, builder.CreateZExt(builder.CreateBitCast(store->getValueOperand(),
                                                    builder.getIntNTy(bits)),
                              builder.getIntNTy(llvm::alignTo(bits, 8))));
  }
}

namespace {

class AMDGPUTarget : public GpuTarget {
public:
  explicit AMDGPUTarget(StringRef arch)
      : GpuTarget(arch), version(llvm::AMDGPU::getIsaVersion(arch)) {

    if (version.Major != 9)
      hardware.doubleCost = 32;
    // It needs the host calls of ROCm's device library.
    hardware.hasPrintf = false;
  }

  void finishFunction(gpu::GPUFuncOp function, int64_t maxThreads, int64_t,
                      ValueRange grid, ValueRange block) const override {
    function->setAttr("rocdl.max_flat_work_group_size",
                      Builder(function).getI32IntegerAttr(int32_t(maxThreads)));
    splitWaves(function);
    // Upstream would ask ROCm's device library, which may be absent.
    function.walk([&](Operation *op) {
      if (auto size = dyn_cast<gpu::BlockDimOp>(op))
        IRRewriter(op).replaceOp(op, block[unsigned(size.getDimension())]);
      else if (auto size = dyn_cast<gpu::GridDimOp>(op))
        IRRewriter(op).replaceOp(op, grid[unsigned(size.getDimension())]);
    });
  }

  /// Upstream's own conversion of `math` prefers intrinsics that the back end
  /// lacks.
  LogicalResult prepareConversion(Operation *module) const override {
    if (failed(GpuTarget::prepareConversion(module)))
      return failure();
    MLIRContext *context = module->getContext();
    LLVMTypeConverter converter(context);
    RewritePatternSet patterns(context);
    populateMathToROCDLConversionPatterns(converter, patterns, std::nullopt);
    ConversionTarget target(*context);
    target.addLegalDialect<LLVM::LLVMDialect, vector::VectorDialect,
                           BuiltinDialect>();
    return applyPartialConversion(module, target, std::move(patterns));
  }

  void buildConversion(OpPassManager &pm) const override {
    ConvertGpuOpsToROCDLOpsOptions options;
    options.chipset = getArch().str();
    pm.addPass(createConvertGpuOpsToROCDLOps(options));
    // What the library lacks, such as counting bits.
    pm.addPass(createConvertMathToLLVMPass());
  }

  std::string getTriple() const override { return "amdgcn-amd-amdhsa"; }

  void scopeAtomic(llvm::Instruction &atomic, bool inWorkgroup) const override {
    llvm::LLVMContext &context = atomic.getContext();
    llvm::setAtomicSyncScopeID(
        &atomic,
        context.getOrInsertSyncScopeID(inWorkgroup ? "workgroup" : "agent"));
    // Without these, the back end makes a loop of most of them.
    if (isa<llvm::AtomicRMWInst>(atomic))
      for (StringRef promise :
           {"amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"})
        atomic.setMetadata(promise, llvm::MDNode::get(context, {}));
  }

  MathLibrary getMathLibrary() const override {
    return {"__ocml_", findMathLibrary(),
            "ROCm's device library, which was not found; install it, or set "
            "ROCM_PATH"};
  }

  void configureLibrary(llvm::Module &module) const override;

  LogicalResult optimize(Operation *source, llvm::Module &module,
                         llvm::TargetMachine &machine,
                         unsigned optLevel) const override {
    if (failed(GpuTarget::optimize(source, module, machine, optLevel)))
      return failure();
    llvm::for_each(module, padBitVectors);
    return success();
  }

  Codes generate(llvm::Module &module, llvm::TargetMachine &machine,
                 const CodeOptions &options) const override {
    // LLVM's default, 6, adds nothing that we use, and needs ROCm 6.3.
    if (!options.forOmpTarget)
      module.setModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                           500U);
    std::string lld = findProgram("ld.lld");
    if (lld.empty())
      return makeError("linking for AMD needs ld.lld, which was not found");
    llvm::Expected<std::string> code =
        generateCode(module, machine, llvm::CodeGenFileType::ObjectFile);
    if (code)
      code =
          runOnBytes({lld, "-shared", "--no-undefined", "{in}", "-o", "{out}"},
                     *code, ".o");
    if (!code)
      return code.takeError();
    return SmallVector<Code, 2>{{llvm::object::IMG_Object, ".so", *code}};
  }

private:
  llvm::AMDGPU::IsaVersion version;
};

} // namespace

/// ROCm's library reads its options from constants that the program defines.
void AMDGPUTarget::configureLibrary(llvm::Module &module) const {
  const std::pair<StringRef, unsigned> options[] = {
      {"__oclc_finite_only_opt", 0},
      {"__oclc_unsafe_math_opt", 0},
      {"__oclc_daz_opt", 0},
      {"__oclc_correctly_rounded_sqrt32", 1},
      {"__oclc_wavefrontsize64", version.Major < 10},
      {"__oclc_ISA_version",
       1000 * version.Major + 100 * version.Minor + version.Stepping},
      {"__oclc_ABI_version", 600}};
  for (auto [name, value] : options) {
    llvm::GlobalVariable *option = module.getGlobalVariable(name);
    if (!option || !option->isDeclaration())
      continue;
    option->setInitializer(
        llvm::ConstantInt::get(option->getValueType(), value));
    option->setConstant(true);
    option->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

TargetFamily offload::getAMDGPUFamily() {
  auto create = [](StringRef arch) -> std::unique_ptr<Target> {
    if (!arch.starts_with("gfx") || arch.contains('-') ||
        llvm::AMDGPU::getIsaVersion(arch).Major < 9)
      return nullptr;
    return std::make_unique<AMDGPUTarget>(arch);
  };
  return {"gfx90a",    create,
          findAmdGpus, [] { return std::vector{findMathLibrary()}; },
          {"hip"},     /*mustBeAskedFor=*/true};
}
