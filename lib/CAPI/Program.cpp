//===- Program.cpp - Loading and calling compiled code, in C --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload-c/Program.h"

#include "Driver/JIT.h"
#include "Runtime/Core/Scope.h"

#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::offload;
using offloadrt::ScopeRequest;

namespace {

struct Function : MlirOffloadFunction {
  const Signature *signature;
  /// The parameters, then the results.
  std::vector<MlirOffloadValue> values;
  void (*caller)(void *);
};

struct Loaded {
  std::vector<Signature> signatures;
  std::vector<Function> functions;
  std::unique_ptr<JIT> code;
};

/// The start of a memref's descriptor. Its sizes and strides follow.
struct Descriptor {
  char *allocated, *aligned;
  int64_t offset;

  const int64_t *getSizes() const { return &offset + 1; }
};

} // namespace

static Loaded &unwrap(MlirOffloadProgram program) {
  return *static_cast<Loaded *>(program.ptr);
}

static Function describe(const Signature &signature, void *caller) {
  Function function{
      {}, &signature, {}, reinterpret_cast<void (*)(void *)>(caller)};
  for (const SignatureValue &value : llvm::concat<const SignatureValue>(
           signature.parameters, signature.results))
    function.values.push_back(
        {value.name.c_str(), value.elementType.c_str(), value.elementBytes,
         value.rank, value.sizes.data(), value.strides.data(), value.offset,
         value.isWritten, value.isUsedByHost});
  function.name = signature.name.c_str();
  function.numParameters = intptr_t(signature.parameters.size());
  function.numResults = intptr_t(signature.results.size());
  function.parameters = function.values.data();
  function.results = function.parameters + function.numParameters;
  return function;
}

MlirOffloadProgram mlirOffloadProgramLoad(MlirStringRef bytes,
                                          intptr_t numLibraries,
                                          const MlirStringRef *libraries,
                                          OffloadErrorHandler onError,
                                          void *userData) {
  std::vector<std::string> paths;
  for (MlirStringRef library : ArrayRef(libraries, numLibraries))
    paths.emplace_back(unwrap(library));
  auto loaded = std::make_unique<Loaded>();
  Program program;
  llvm::Error error = Program::read(unwrap(bytes)).moveInto(program);
  if (!error)
    error = JIT::load(program, paths).moveInto(loaded->code);
  if (error) {
    std::string message =
        "cannot load the program: " + toString(std::move(error));
    if (onError)
      onError(OffloadErrorInvalid, "offload", message.c_str(), userData);
    return {};
  }
  loaded->signatures = std::move(program.signatures);
  for (auto [index, signature] : llvm::enumerate(loaded->signatures))
    loaded->functions.push_back(describe(
        signature, loaded->code->lookup(Program::getCallerName(index))));
  MlirOffloadProgram result{loaded.release()};
  if (offloadRtRunInScope(
          {onError, userData},
          [](void *program) { static_cast<Loaded *>(program)->code->start(); },
          result.ptr))
    return result;
  mlirOffloadProgramDestroy(result);
  return {};
}

void mlirOffloadProgramDestroy(MlirOffloadProgram program) {
  if (!program.ptr)
    return;
  // Each call has returned its own errors.
  offloadRtRunInScope(
      {}, [](void *loaded) { static_cast<Loaded *>(loaded)->code->stop(); },
      program.ptr);
  delete &unwrap(program);
}

intptr_t mlirOffloadProgramGetNumFunctions(MlirOffloadProgram program) {
  return intptr_t(unwrap(program).functions.size());
}

const MlirOffloadFunction *
mlirOffloadProgramGetFunction(MlirOffloadProgram program, intptr_t position) {
  std::vector<Function> &functions = unwrap(program).functions;
  return size_t(position) < functions.size() ? &functions[position] : nullptr;
}

const MlirOffloadFunction *mlirOffloadProgramLookup(MlirOffloadProgram program,
                                                    MlirStringRef name) {
  for (const Function &function : unwrap(program).functions)
    if (function.signature->name == unwrap(name))
      return &function;
  return nullptr;
}

/// How the memref differs from what the type fixes; empty if it does not.
static std::string findMismatch(const SignatureValue &type,
                                const Descriptor &memref) {
  const int64_t *sizes = memref.getSizes(), *strides = sizes + type.rank;
  bool empty = llvm::is_contained(ArrayRef(sizes, type.rank), 0);
  auto differs = [](int64_t fixed, int64_t actual) {
    return ShapedType::isStatic(fixed) && fixed != actual;
  };
  uint64_t dense = 1;
  for (int64_t dim = type.rank - 1; dim >= 0; dense *= sizes[dim--]) {
    if (sizes[dim] < 0 || differs(type.sizes[dim], sizes[dim]))
      return llvm::formatv(
          "has size {0} in dimension {1}, where it must have {2}", sizes[dim],
          dim, sizes[dim] < 0 ? "0 or more" : std::to_string(type.sizes[dim]));
    int64_t stride = type.isDense ? int64_t(dense) : type.strides[dim];
    if (!empty && sizes[dim] > 1 && differs(stride, strides[dim]))
      return llvm::formatv(
          "has stride {0} in dimension {1}, where it must have {2}",
          strides[dim], dim, stride);
  }
  if (!empty && differs(type.offset, memref.offset))
    return llvm::formatv("has offset {0}, where it must have {1}",
                         memref.offset, type.offset);
  return "";
}

static ScopeRequest::Span getSpan(const SignatureValue &type,
                                  const Descriptor &memref) {
  const int64_t *sizes = memref.getSizes(), *strides = sizes + type.rank;
  int64_t first = memref.offset, last = first;
  for (int64_t dim = 0; dim < type.rank; ++dim) {
    if (sizes[dim] == 0)
      return {};
    (strides[dim] < 0 ? first : last) += (sizes[dim] - 1) * strides[dim];
  }
  auto base = int64_t(memref.aligned);
  return {base + first * type.elementBytes,
          base + (last + 1) * type.elementBytes};
}

const char *mlirOffloadGetDeviceKind(int32_t dlpackType) {
  return offloadRtGetDeviceKind(dlpackType);
}

/// Runs a call that leaves its results on the device.
static bool runForDevice(const Function &callee, void *const *values,
                         ScopeRequest request,
                         MlirOffloadDeviceMemory *owners) {
  const Signature &signature = *callee.signature;
  SmallVector<void *, 16> borrowed;
  for (auto [index, parameter] : llvm::enumerate(signature.parameters))
    if (parameter.rank >= 0)
      borrowed.push_back(static_cast<Descriptor *>(values[index])->allocated);
  SmallVector<offloadrt::DeviceResult, 4> results;
  for (const SignatureValue &result : signature.results)
    results.push_back({result.rank, result.elementBytes});
  request.borrowed = borrowed.data();
  request.numBorrowed = borrowed.size();
  request.results = results.data();
  request.numResults = results.size();

  void *const *slots = values + signature.parameters.size();
  auto body = [&] {
    callee.caller(const_cast<void **>(values));
    // Unless the function has handed them over, they are on the host by now.
    offloadRtReturn(slots);
  };
  if (!offloadRtRunInScope(
          request, [](void *run) { (*static_cast<decltype(body) *>(run))(); },
          &body)) {
    for (const offloadrt::DeviceResult &result : results)
      offloadRtRelease(result.claim, /*isInStreamOrder=*/true);
    return false;
  }
  llvm::SmallPtrSet<void *, 4> freed;
  for (auto [index, result] : llvm::enumerate(results)) {
    if (!result.claim)
      continue;
    owners[index] = {result.claim};
    auto &memref = *static_cast<Descriptor *>(slots[index]);
    if (result.isAllocated && freed.insert(memref.allocated).second)
      offloadRtFreeResult(memref.allocated, result.isUntouched);
    memref.allocated = nullptr;
    memref.aligned =
        reinterpret_cast<char *>(intptr_t(memref.aligned) + result.shift);
  }
  return true;
}

void mlirOffloadDeviceMemoryRelease(MlirOffloadDeviceMemory memory,
                                    bool isInStreamOrder) {
  offloadRtRelease(static_cast<offloadrt::Claim *>(memory.ptr),
                   isInStreamOrder);
}

MlirLogicalResult mlirOffloadCall(const MlirOffloadFunction *function,
                                  void *const *values,
                                  const MlirOffloadDeviceArguments *onDevice,
                                  OffloadErrorHandler onError, void *userData) {
  return mlirOffloadCallWithOptions(function, values, onDevice, nullptr,
                                    onError, userData);
}

MlirLogicalResult
mlirOffloadCallWithOptions(const MlirOffloadFunction *function,
                           void *const *values,
                           const MlirOffloadDeviceArguments *onDevice,
                           const MlirOffloadCallOptions *given,
                           OffloadErrorHandler onError, void *userData) {
  MlirOffloadCallOptions options = {};
  if (given)
    std::memcpy(&options, given, std::min(given->size, sizeof options));
  const auto &callee = *static_cast<const Function *>(function);
  const Signature &signature = *callee.signature;
  if (options.deviceResults)
    std::fill_n(options.deviceResults, signature.results.size(),
                MlirOffloadDeviceMemory());
  bool keepsResults = onDevice && options.deviceResults;
  auto refuse = [&](const Twine &message) {
    if (onError)
      onError(OffloadErrorInvalid, signature.location.c_str(),
              message.str().c_str(), userData);
    return mlirLogicalResultFailure();
  };
  if (!callee.caller)
    return refuse("'" + signature.name +
                  "' has a type that a call cannot pass");
  SmallVector<ScopeRequest::Span, 16> lent;
  bool hasHostArrays =
      !keepsResults &&
      llvm::any_of(signature.results,
                   [](const SignatureValue &value) { return value.rank >= 0; });
  for (auto [index, parameter] : llvm::enumerate(signature.parameters)) {
    if (parameter.rank < 0)
      continue;
    const auto &memref = *static_cast<const Descriptor *>(values[index]);
    std::string problem = findMismatch(parameter, memref);
    if (onDevice && onDevice->isOnDevice[index]) {
      lent.push_back(getSpan(parameter, memref));
      if (parameter.isUsedByHost && !(keepsResults && parameter.isOnlyReturned))
        problem = "is in device memory, but host code may use its elements";
    } else if (onDevice) {
      hasHostArrays |= getSpan(parameter, memref).end != 0;
    }
    if (!problem.empty())
      return refuse("argument '" + parameter.name + "' of '" + signature.name +
                    "' " + problem);
  }
  ScopeRequest request{onError, userData};
  if (onDevice)
    request = {onError,     userData,    onDevice->device,
               lent.data(), lent.size(), onDevice->stream};
  request.hasHostArrays = hasHostArrays;
  request.defersFaults = options.defersFaults;
  request.shouldStop = options.shouldStop;
  request.wantedDevice = options.device;
  if (keepsResults)
    return wrap(
        success(runForDevice(callee, values, request, options.deviceResults)));
  return wrap(success(offloadRtRunInScope(request, callee.caller,
                                          const_cast<void **>(values))));
}

MlirLogicalResult mlirOffloadWait(OffloadErrorHandler onError, void *userData) {
  return wrap(success(offloadRtRunInScope(
      {onError, userData}, [](void *) { offloadSynchronize(); }, nullptr)));
}
