//===- NVPTX.cpp - NVIDIA's GPUs ------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Kernels.h"
#include "Target/Codegen.h"
#include "Target/Gpu.h"
#include "Target/NVPTX/Installation.h"
#include "Target/Toolchain.h"

#include "Target/NVPTX/HoldStores.h"
#include "Target/NVPTX/TensorCores.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Object/OffloadBinary.h"

using namespace mlir;
using namespace mlir::offload;
using llvm::object::ImageKind;

namespace {

class NVPTXTarget : public GpuTarget {
public:
  explicit NVPTXTarget(StringRef arch) : GpuTarget(arch) {
    int capability = 0;
    hardware.startsEarly = arch.consume_front("sm_") &&
                           !arch.consumeInteger(10, capability) &&
                           capability >= 90;
    if (!llvm::is_contained({70, 80, 90, 100}, capability))
      hardware.doubleCost = 64;
    // The back end would call a library that it does not have.
    hardware.convertsLongIntegers = false;
    hardware.hasShuffleModes = hardware.hasLineDirectives = true;
    if (capability < 80)
      return;
    units = createTensorCores(capability);
    hardware.copiesAhead = true;
    // Any other code may also run on a later card with less memory.
    bool isHopperAlone = getArch() == "sm_90a";
    hardware.productUnit =
        isHopperAlone ? ProductUnit::Wgmma : ProductUnit::Mma;
    hardware.largeWorkgroupBytes = (isHopperAlone ? 227 : 99) << 10;
  }

  const Target *getCompanion() const override {
    return getArch() == "sm_90" ? find("sm_90a") : nullptr;
  }

  const MatrixUnits *getMatrixUnits() const override { return units.get(); }

  Value emitAwaitPrevious(Emitter &emit, Value zero) const override;

  Value emitBallot(Emitter &emit, Value predicate) const override {
    Type i32 = emit.getI32Type();
    return LLVM::CallIntrinsicOp::create(
               emit, i32, emit.getStringAttr("llvm.nvvm.vote.ballot.sync"),
               ValueRange{emit.constant(i32, -1), predicate})
        .getResult(0);
  }

  void finishFunction(gpu::GPUFuncOp function, int64_t maxThreads,
                      int64_t occupancy, ValueRange,
                      ValueRange) const override {
    Builder builder(function);
    // These are what bound a thread's registers.
    function->setAttr("nvvm.maxntid",
                      builder.getDenseI32ArrayAttr(int32_t(maxThreads)));
    if (occupancy)
      function->setAttr("nvvm.minctasm",
                        builder.getI32IntegerAttr(int32_t(occupancy)));
  }

  void buildConversion(OpPassManager &pm) const override {
    pm.addPass(createConvertGpuOpsToNVVMOps());
    // What the library lacks, such as counting bits.
    pm.addPass(createConvertMathToLLVMPass());
  }

  std::string getTriple() const override { return "nvptx64-nvidia-cuda"; }

  /// The oldest PTX that has what we use, so that older drivers accept it.
  StringRef getFeatures() const override {
    return StringSwitch<StringRef>(getArch())
        .Cases({"sm_100", "sm_100a"}, "+ptx86")
        .Cases({"sm_120", "sm_120a"}, "+ptx87")
        .Cases({"sm_103", "sm_121"}, "+ptx88")
        .Case("sm_110", "+ptx90")
        .Default("+ptx80");
  }

  void scopeAtomic(llvm::Instruction &atomic, bool inWorkgroup) const override {
    llvm::setAtomicSyncScopeID(&atomic,
                               atomic.getContext().getOrInsertSyncScopeID(
                                   inWorkgroup ? "block" : "device"));
  }

  MathLibrary getMathLibrary() const override {
    return {"__nv_", findLibdevice(),
            "libdevice, which was not found; install the CUDA toolkit, or set "
            "CUDA_PATH"};
  }

  Codes generate(llvm::Module &module, llvm::TargetMachine &machine,
                 const CodeOptions &options) const override;

  llvm::StringSet<> findDefined(const Code &code) const override {
    if (code.kind != ImageKind::IMG_PTX)
      return Target::findDefined(code);
    llvm::StringSet<> defined;
    for (StringRef rest : llvm::drop_begin(llvm::split(code.bytes, ".entry ")))
      defined.insert(rest.split('(').first);
    return defined;
  }

private:
  std::unique_ptr<MatrixUnits> units;
};

} // namespace

/// Both LLVM and ptxas would move a read-only load above the wait, were it not
/// to depend on a value that is read after it.
Value NVPTXTarget::emitAwaitPrevious(Emitter &emit, Value zero) const {
  if (!hardware.startsEarly)
    return Target::emitAwaitPrevious(emit, zero);
  Type i32 = emit.getI32Type();
  auto op = LLVM::InlineAsmOp::create(
      emit, i32, ValueRange(),
      "{ .shared .b32 any; griddepcontrol.wait; "
      "ld.volatile.shared.b32 $0, [any]; griddepcontrol.launch_dependents; }",
      "=r,~{memory}", /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
  return emit.eq(emit.both(op.getRes(), emit.convert(zero, i32)), 0);
}

/// Rewrites the instructions that ptxas gets wrong.
static std::string legalizePtx(StringRef ptx) {
  std::string result;
  llvm::raw_string_ostream out(result);
  for (StringRef line : llvm::split(ptx.rtrim('\n'), '\n')) {
    // It negates in 32 bits, and then takes -32768 to be extended already.
    // Only here is each of these in sight: the back end makes some.
    StringRef rest = line.ltrim(), name = rest.take_front(3);
    if (!rest.consume_front("neg.s16") && !rest.consume_front("abs.s16")) {
      out << line << '\n';
      continue;
    }
    auto [to, from] = rest.trim().split(',');
    out << "\t{ .reg .s32 wide; cvt.s32.s16 wide," << from << ' ' << name
        << ".s32 wide, wide; cvt.u16.u32 " << to << ", wide; }\n";
  }
  return result;
}

/// Reads warnings that end "in function 'NAME', 8 bytes spill stores, ...".
static llvm::StringMap<int64_t> findSpills(StringRef said) {
  llvm::StringMap<int64_t> spills;
  for (StringRef rest : llvm::drop_begin(llvm::split(said, "in function '"))) {
    auto [name, counts] = rest.split("', ");
    if (int64_t bytes = 0; !counts.consumeInteger(10, bytes))
      spills[name] = bytes;
  }
  return spills;
}

Codes NVPTXTarget::generate(llvm::Module &module, llvm::TargetMachine &machine,
                            const CodeOptions &options) const {
  bool needsCubin = options.forOmpTarget;
  holdStores(module);
  llvm::Expected<std::string> ptx =
      generateCode(module, machine, llvm::CodeGenFileType::AssemblyFile);
  if (!ptx)
    return ptx.takeError();
  *ptx = legalizePtx(*ptx);
  SmallVector<Code, 2> codes;
  // libomptarget cannot load PTX.
  if (!needsCubin)
    codes.push_back({ImageKind::IMG_PTX, ".ptx", *ptx});
  std::string ptxas = findPtxas();
  if (ptxas.empty() && needsCubin)
    return makeError("the omptarget runtime needs ptxas, which was not found; "
                     "install the CUDA "
                     "toolkit, or set CUDA_PATH");
  if (ptxas.empty())
    return codes;
  std::vector<std::string> command = {
      ptxas, "-arch", machine.getTargetCPU().str(), "{in}", "-o", "{out}"};
  if (options.debug)
    command.emplace_back("-lineinfo");
  command.emplace_back("--warn-on-spills");
  std::string said;
  llvm::Expected<std::string> cubin = runOnBytes(command, *ptx, ".ptx", &said);
  if (!cubin) {
    // If it refuses the header alone, the target or the version is to blame.
    StringRef text = *ptx;
    size_t end = text.find('\n', text.find(".address_size"));
    llvm::Error unfit =
        runOnBytes(command, text.substr(0, end + 1), ".ptx").takeError();
    if (!unfit || needsCubin) {
      consumeError(std::move(unfit));
      return cubin.takeError();
    }
    consumeError(cubin.takeError());
    remarkMissed(options.loc, "ptxas",
                 "the code for " + machine.getTargetCPU() +
                     " is PTX alone, which the driver will assemble: " +
                     toString(std::move(unfit)));
    return codes;
  }
  codes.push_back(
      {ImageKind::IMG_Cubin, ".cubin", *cubin, false, findSpills(said)});
  return codes;
}

TargetFamily offload::getNVPTXFamily() {
  auto create = [](StringRef arch) -> std::unique_ptr<Target> {
    if (!llvm::is_contained({"sm_70", "sm_72", "sm_75", "sm_80", "sm_86",
                             "sm_87", "sm_89", "sm_90", "sm_90a", "sm_100",
                             "sm_100a", "sm_103", "sm_110", "sm_120", "sm_120a",
                             "sm_121"},
                            arch))
      return nullptr;
    return std::make_unique<NVPTXTarget>(arch);
  };
  return {"sm_90",
          create,
          findNvidiaGpus,
          [] { return std::vector{findPtxas(), findLibdevice()}; },
          {"cuda"}};
}
