//===- Program.cpp - Compiled code that loads with no linker --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver/Program.h"

#include "Dialect/Emitter.h"
#include "Driver/Compiler.h"
#include "Driver/Stages.h"
#include "Target/Codegen.h"
#include "Target/Host/Host.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::offload;
namespace json = llvm::json;

// The format: this, the version as a byte, a hash of the rest in 8 bytes, and
// then a description in JSON and the two objects, each after its length.
constexpr StringLiteral magic = "OFFLOADP";
constexpr uint8_t version = 1;

std::string Program::write() const {
  std::string description, body, bytes;
  llvm::raw_string_ostream(description) << json::Value(json::Object{
      {"runtime", runtime}, {"cpu", cpuLevel}, {"functions", signatures}});
  llvm::raw_string_ostream parts(body), stream(bytes);
  for (StringRef part :
       {StringRef(description), StringRef(host), StringRef(kernels)}) {
    llvm::encodeULEB128(part.size(), parts);
    parts << part;
  }
  stream << magic << char(version);
  llvm::support::endian::write(stream, llvm::xxh3_64bits(body),
                               llvm::endianness::little);
  return bytes + body;
}

llvm::Expected<Program> Program::read(StringRef bytes) {
  if (!bytes.consume_front(magic))
    return makeError("these bytes are not a compiled program");
  llvm::DataExtractor data(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  uint64_t at = 0;
  if (unsigned stored = data.getU8(&at); stored > version)
    return makeError("the program has format version " + Twine(stored) +
                     ", but this build reads up to " +
                     Twine(unsigned(version)));
  if (uint64_t hash = data.getU64(&at);
      hash != llvm::xxh3_64bits(bytes.substr(at)))
    return makeError("the program is damaged or cut short");
  auto next = [&] { return data.getBytes(&at, data.getULEB128(&at)); };
  llvm::Expected<json::Value> description = json::parse(next());
  if (!description)
    return description.takeError();
  Program program;
  program.host = next();
  program.kernels = next();
  json::Path::Root root;
  json::ObjectMapper mapper(*description, root);
  if (!mapper || !mapper.map("runtime", program.runtime) ||
      !mapper.map("cpu", program.cpuLevel) ||
      !mapper.map("functions", program.signatures))
    return root.getError();
  return program;
}

std::string Program::getCallerName(size_t signature) {
  return "offload.call." + std::to_string(signature);
}

static llvm::BasicBlock *addFunction(llvm::Module &module, StringRef name,
                                     ArrayRef<llvm::Type *> parameters = {}) {
  auto *type = llvm::FunctionType::get(
      llvm::Type::getVoidTy(module.getContext()), parameters, false);
  return llvm::BasicBlock::Create(
      module.getContext(), "",
      llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, name,
                             module));
}

/// The JIT runs no constructors of an object file.
static void gatherHooks(llvm::Module &module, StringRef list, StringRef name) {
  std::multimap<uint64_t, llvm::Function *> hooks;
  if (llvm::GlobalVariable *global = module.getNamedGlobal(list)) {
    for (llvm::Value *entry : global->getInitializer()->operands()) {
      auto *fields = cast<llvm::Constant>(entry);
      if (auto *hook = dyn_cast<llvm::Function>(fields->getAggregateElement(1)))
        hooks.emplace(
            fields->getAggregateElement(0u)->getUniqueInteger().getZExtValue(),
            hook);
    }
    global->eraseFromParent();
  }
  llvm::IRBuilder<> builder(addFunction(module, name));
  for (auto [priority, hook] : hooks) {
    llvm::CallInst *call = builder.CreateCall(hook);
    if (name == Program::stop)
      builder.SetInsertPoint(call);
  }
  builder.SetInsertPoint(builder.GetInsertBlock());
  builder.CreateRetVoid();
}

static void addCaller(llvm::Module &module, const Signature &signature,
                      StringRef name) {
  llvm::Function *callee = module.getFunction(signature.name);
  llvm::Type *pointer = llvm::PointerType::getUnqual(module.getContext());
  llvm::IRBuilder<> builder(addFunction(module, name, pointer));
  llvm::Value *values = builder.GetInsertBlock()->getParent()->getArg(0);
  auto loadWord = [&](llvm::Type *type, llvm::Value *words, uint64_t index) {
    return builder.CreateAlignedLoad(
        type, builder.CreateConstGEP1_64(pointer, words, index),
        llvm::Align(1));
  };
  uint64_t position = 0;
  SmallVector<llvm::Value *> arguments;
  for (const SignatureValue &parameter : signature.parameters) {
    llvm::Value *value = loadWord(pointer, values, position++);
    // A memref is passed as the fields of its descriptor.
    int64_t fields = parameter.rank < 0 ? 1 : 3 + 2 * parameter.rank;
    for (int64_t field = 0; field < fields; ++field)
      arguments.push_back(
          loadWord(callee->getArg(arguments.size())->getType(), value, field));
  }
  llvm::CallInst *call = builder.CreateCall(callee, arguments);
  // One copy of the body compiles faster than two.
  call->setIsNoInline();
  for (unsigned i = 0; i < signature.results.size(); ++i) {
    llvm::Value *result = signature.results.size() > 1
                              ? builder.CreateExtractValue(call, i)
                              : call;
    if (result->getType()->isIntegerTy(1))
      result = builder.CreateZExt(result, builder.getInt8Ty());
    builder.CreateAlignedStore(result, loadWord(pointer, values, position++),
                               llvm::Align(1));
  }
  builder.CreateRetVoid();
}

/// Whether only the C API calls it, so that its results are the call's.
static bool isOutermost(llvm::Function &function) {
  return llvm::all_of(function.users(), [&](llvm::User *user) {
    auto *call = dyn_cast<llvm::CallInst>(user);
    return call && call->getFunction()->use_empty() &&
           call->getFunction()->getName() ==
               ("_mlir_ciface_" + function.getName()).str();
  });
}

/// Shows the runtime the results before the last reclaim brings them back.
static void announceResults(llvm::Function &function,
                            const Signature &signature) {
  if (!isOutermost(function) ||
      llvm::all_of(signature.results,
                   [](auto &value) { return value.rank < 0; }))
    return;
  llvm::IRBuilder<> entry(&function.front(), function.front().begin());
  for (llvm::BasicBlock &block : function) {
    auto *exit = dyn_cast<llvm::ReturnInst>(block.getTerminator());
    llvm::Instruction *last = exit ? exit->getPrevNode() : nullptr;
    while (last && !last->mayReadOrWriteMemory())
      last = last->getPrevNode();
    auto *reclaim = dyn_cast_or_null<llvm::CallInst>(last);
    if (!reclaim ||
        reclaim->getCalledOperand()->getName() != "offloadRtReclaim")
      continue;
    reclaim->moveBefore(exit->getIterator());
    llvm::IRBuilder<> builder(reclaim);
    llvm::Type *pointer = builder.getPtrTy();
    unsigned count = signature.results.size();
    llvm::Value *slots =
        entry.CreateAlloca(llvm::ArrayType::get(pointer, count));
    for (unsigned i = 0; i < count; ++i) {
      llvm::Value *result =
          count > 1 ? builder.CreateExtractValue(exit->getReturnValue(), i)
                    : exit->getReturnValue();
      llvm::Value *slot = entry.CreateAlloca(result->getType());
      builder.CreateStore(result, slot);
      builder.CreateStore(slot, builder.CreateConstGEP1_64(pointer, slots, i));
    }
    builder.CreateCall(function.getParent()->getOrInsertFunction(
                           "offloadRtReturn", builder.getVoidTy(), pointer),
                       slots);
  }
}

/// Has the runtime allocate, if some buffers never leave the device. This comes
/// after the optimiser, which knows only the C library's names.
static void redirectAllocations(llvm::Module &host) {
  if (!host.getFunction("offloadRtFresh"))
    return;
  for (auto [from, to] : {std::pair("malloc", "offloadRtAllocate"),
                          std::pair("free", "offloadRtFree")})
    if (llvm::Function *function = host.getFunction(from);
        function && function->isDeclaration())
      function->setName(to);
}

/// Takes out a copy of the CPU code, which the host refers to by name.
static llvm::Error findKernels(llvm::Module &host, Program &program) {
  for (llvm::GlobalVariable &global : host.globals()) {
    if (global.getSection() != ".llvm.offloading")
      continue;
    global.setSection("");
    auto bytes = llvm::MemoryBuffer::getMemBufferCopy(
        cast<llvm::ConstantDataArray>(global.getInitializer())
            ->getRawDataValues());
    auto binary = llvm::object::OffloadBinary::create(*bytes);
    if (!binary)
      return binary.takeError();
    if ((*binary)->getTriple() != llvm::sys::getProcessTriple())
      continue;
    if (!program.kernels.empty())
      return makeError(
          "a program that is loaded in process has one CPU target");
    program.kernels = (*binary)->getImage();
  }
  return llvm::Error::success();
}

static llvm::Error finish(llvm::Module &host, unsigned optLevel,
                          Program &program) {
  auto machine = createTargetMachine(host, llvm::sys::getProcessTriple(),
                                     program.cpuLevel, "", optLevel);
  if (!machine)
    return machine.takeError();
  gatherHooks(host, "llvm.global_ctors", Program::start);
  gatherHooks(host, "llvm.global_dtors", Program::stop);
  bool isStream = program.runtime == "stream";
  for (auto [index, signature] : llvm::enumerate(program.signatures)) {
    if (signature.isCallable() && isStream)
      announceResults(*host.getFunction(signature.name), signature);
    if (signature.isCallable())
      addCaller(host, signature, Program::getCallerName(index));
    // A function named `exp` must not take the place of the C library's.
    if (signature.name != "main")
      host.getFunction(signature.name)
          ->setName("offload.body." + signature.name);
  }
  if (llvm::Error error = findKernels(host, program))
    return error;
  optimizeHost(host, **machine, optLevel);
  if (isStream)
    redirectAllocations(host);
  return generateCode(host, **machine, llvm::CodeGenFileType::ObjectFile)
      .moveInto(program.host);
}

/// Has a failed assertion of the host's end the call, rather than the process.
static void softenAssertions(ModuleOp module) {
  constexpr StringLiteral abandon = "offloadRtAbandon";
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    function.walk([&](cf::AssertOp op) {
      Emitter emit(function);
      if (!module.lookupSymbol(abandon))
        func::FuncOp::create(emit, abandon, emit.getFunctionType({}, {}))
            .setPrivate();
      emit = Emitter(op);
      emit.ifThen(emit.negate(op.getArg()), [&] {
        RequireOp::create(emit, op.getArg(),
                          ("assertion failed: " + op.getMsg()).str(),
                          ValueRange());
        func::CallOp::create(emit, abandon, TypeRange());
      });
      op.erase();
    });
  }
}

FailureOr<Program> offload::compileProgram(ModuleOp module,
                                           PipelineOptions options) {
  if (StringRef host = getHost(options); host != getHostOf("cpu"))
    return emitError(module.getLoc())
           << "code for " << host << " cannot be loaded on this machine; "
           << "write an object file, a library or an executable";
  options.linkCPU = false;
  Program program;
  program.runtime = options.runtime;
  program.cpuLevel = getHostLevel();
  for (const std::string &target : options.targets)
    if (StringRef(target).starts_with("x86-64"))
      program.cpuLevel = target;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> host =
      compileToLLVM(module, options, context, [&] {
        program.signatures = getSignatures(module);
        if (options.runtime == "stream")
          softenAssertions(module);
      });
  if (!host)
    return failure();
  if (llvm::Error error = finish(*host, options.optLevel, program))
    return emitError(module.getLoc(), toString(std::move(error)));
  return program;
}
