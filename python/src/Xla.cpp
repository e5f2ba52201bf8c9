//===- Xla.cpp - Letting XLA call a compiled function ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A custom call has two attributes: `callee`, from `offer`, and `numbers`, from
// `packNumbers`. Its first operands are the function's inputs, and its results
// are the outputs. XLA calls the handlers on its own threads, without the GIL.

#include "Function.h"
#include "XlaFfi.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cstring>
#include <mutex>

using namespace offloadpy;

namespace {
struct Callee {
  const MlirOffloadFunction *signature;
  std::vector<bool> isOutput;
  MlirOffloadCallOptions options;
};

/// Room for any scalar.
struct alignas(16) Number {
  char bytes[16];
};

/// The callees are never unloaded, since XLA does not say when it has dropped
/// the last program that names one.
struct Registry {
  static Registry &get() {
    static auto *registry = new Registry();
    return *registry;
  }

  const Callee *find(std::string_view name) {
    std::lock_guard lock(mutex);
    auto found = callees.find(name);
    return found == callees.end() ? nullptr : &found->second;
  }

  std::mutex mutex;
  std::map<std::string, Callee, std::less<>> callees;
};

/// XLA's threads flush subnormal numbers to zero, which would change results.
/// A thread that the runtime starts would also inherit that for good.
class DefaultFloatingPoint {
public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint &) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&saved); }

private:
  std::fenv_t saved;
};

/// The values of one call, in the form that `mlirOffloadCall` takes.
struct Values {
  /// False if the frame does not suit the callee.
  bool read(const xla::CallFrame &frame, const Callee &callee,
            std::string_view numbers);
  void *describe(const xla::Buffer &buffer);

  std::array<std::byte, 2048> storage;
  std::pmr::monotonic_buffer_resource arena{storage.data(), storage.size()};
  // Braces would make the arena its first element.
  std::pmr::vector<void *> all = std::pmr::vector<void *>(&arena);
};

/// The first error of a call.
struct Problem {
  static void record(OffloadErrorKind kind, const char *location,
                     const char *message, void *self);

  xla::ErrorCode code = xla::Internal;
  std::string text;
};
} // namespace

//===----------------------------------------------------------------------===//
// While XLA runs
//===----------------------------------------------------------------------===//

void Problem::record(OffloadErrorKind kind, const char *location,
                     const char *message, void *self) {
  auto &problem = *static_cast<Problem *>(self);
  if (!problem.text.empty())
    return;
  problem.text = std::string(location) + ": " + message;
  if (kind == OffloadErrorInvalid)
    problem.code = xla::InvalidArgument;
  else if (kind == OffloadErrorMemory)
    problem.code = xla::ResourceExhausted;
}

static xla::Error *makeError(const xla::CallFrame &frame, xla::ErrorCode code,
                             const char *text) {
  xla::ErrorRequest request{{xla::errorRequestSize, nullptr}, text, code};
  return frame.api->createError(&request);
}

static std::string_view getString(const xla::CallFrame &frame,
                                  std::string_view name) {
  const xla::Attributes &attributes = frame.attributes;
  auto view = [](const void *bytes) {
    auto [data, size] = *static_cast<const xla::Bytes *>(bytes);
    return std::string_view(data, size);
  };
  for (int64_t i = 0; i < attributes.size; ++i)
    if (attributes.kinds[i] == xla::StringKind &&
        view(attributes.names[i]) == name)
      return view(attributes.items[i]);
  return {};
}

void *Values::describe(const xla::Buffer &buffer) {
  auto *descriptor = new (arena.allocate(Descriptor::getBytes(buffer.rank)))
      Descriptor{/*allocated=*/nullptr, static_cast<char *>(buffer.data), 0};
  int64_t step = 1;
  for (int64_t i = buffer.rank; i--; step *= buffer.sizes[i]) {
    descriptor->getSizes()[i] = buffer.sizes[i];
    descriptor->getStrides(buffer.rank)[i] = step;
  }
  return descriptor;
}

bool Values::read(const xla::CallFrame &frame, const Callee &callee,
                  std::string_view numbers) {
  int64_t numOperands = 0, numResults = 0;
  all.reserve(callee.isOutput.size());
  for (size_t i = 0; i < callee.isOutput.size(); ++i) {
    int64_t rank = callee.signature->parameters[i].rank;
    if (rank < 0) {
      if (numbers.size() < sizeof(Number))
        return false;
      all.push_back(std::memcpy(arena.allocate(sizeof(Number), alignof(Number)),
                                numbers.data(), sizeof(Number)));
      numbers.remove_prefix(sizeof(Number));
      continue;
    }
    const xla::Buffers &from =
        callee.isOutput[i] ? frame.results : frame.operands;
    int64_t at = callee.isOutput[i] ? numResults++ : numOperands++;
    if (at >= from.size || from.kinds[at] != xla::BufferKind)
      return false;
    const auto &buffer = *static_cast<const xla::Buffer *>(from.items[at]);
    if (buffer.rank != rank)
      return false;
    all.push_back(describe(buffer));
  }
  return numbers.empty() && numResults == frame.results.size;
}

static xla::Error *execute(const xla::CallFrame &frame, int deviceType) {
  const Callee *callee = Registry::get().find(getString(frame, "callee"));
  Values values;
  if (!callee || !values.read(frame, *callee, getString(frame, "numbers")))
    return makeError(frame, xla::NotFound,
                     "this call of a kernel was not traced in this process");

  std::string device;
  MlirOffloadDeviceArguments onDevice{};
  bool isOnGpu = deviceType != dlpack::Cpu;
  if (isOnGpu) {
    xla::Query<void *> stream{{stream.structSize, nullptr}, frame.context, {}};
    xla::Query<int32_t> index{{index.structSize, nullptr}, frame.context, {}};
    if (xla::Error *error = frame.api->getStream(&stream))
      return error;
    if (xla::Error *error = frame.api->getDevice(&index))
      return error;
    size_t count = values.all.size();
    auto *isOnDevice = static_cast<bool *>(values.arena.allocate(count));
    std::fill_n(isOnDevice, count, true);
    device = nameDevice(deviceType, index.answer);
    onDevice = {device.c_str(), isOnDevice, stream.answer};
  }

  Problem problem;
  DefaultFloatingPoint exact;
  if (mlirLogicalResultIsSuccess(mlirOffloadCallWithOptions(
          callee->signature, values.all.data(), isOnGpu ? &onDevice : nullptr,
          &callee->options, Problem::record, &problem)))
    return nullptr;
  return makeError(frame, problem.code, problem.text.c_str());
}

template <dlpack::DeviceType Type>
static xla::Error *handle(xla::CallFrame *frame) noexcept {
  xla::Extension *extension = frame->header.extensions;
  if (extension && extension->kind == xla::MetadataKind) {
    xla::Metadata &metadata =
        *reinterpret_cast<xla::MetadataExtension *>(extension)->metadata;
    metadata.version = {
        {xla::versionSize, nullptr}, xla::majorVersion, xla::minorVersion};
    // XLA may not put the call in a graph, since a host function may wait.
    metadata.traits = 0;
    return nullptr;
  }
  try {
    return frame->stage == xla::Execute ? execute(*frame, Type) : nullptr;
  } catch (const std::bad_alloc &) {
    return makeError(*frame, xla::ResourceExhausted, "out of host memory");
  }
}

//===----------------------------------------------------------------------===//
// While JAX traces
//===----------------------------------------------------------------------===//

/// Gives the callee's name, or nothing if the function returns a value. A name
/// holds no address, so that XLA's cache on disk serves the next process too.
static std::optional<std::string> offer(nb::handle object,
                                        const std::vector<bool> &isOutput) {
  const auto &function = nb::cast<const Function &>(object);
  function.checkCallable(isOutput.size());
  if (function.signature.numResults)
    return std::nullopt;
  Registry &registry = Registry::get();
  std::lock_guard lock(registry.mutex);
  for (auto &[name, callee] : registry.callees)
    if (callee.signature == &function.signature)
      return name;
  std::string name = std::string(function.signature.name) + "#" +
                     std::to_string(registry.callees.size());
  registry.callees[name] = {&function.signature, isOutput,
                            function.getOptions()};
  object.inc_ref();
  return name;
}

static nb::bytes packNumbers(const Function &function, const nb::list &given) {
  std::vector<Number> numbers;
  for (intptr_t i = 0; i < function.signature.numParameters; ++i) {
    const MlirOffloadValue &parameter = function.signature.parameters[i];
    std::optional<ElementType> type = ElementType::parse(parameter);
    if (parameter.rank >= 0 || !type)
      continue;
    nb::object number = given[numbers.size()];
    PyObject *only = number.ptr();
    Arguments read(&only, 1, [&](size_t) { return function.getSubject(i); });
    try {
      type->store(number, read[0].dtype, &numbers.emplace_back());
    } catch (const BadArgument &bad) {
      bad.raise(function.getSubject(i));
    }
  }
  return nb::bytes(numbers.data(), numbers.size() * sizeof(Number));
}

void offloadpy::bindXla(nb::module_ &module) {
  module.def("offer_to_xla", offer);
  module.def("pack_numbers", packNumbers);
  module.def("xla_handlers", [] {
    nb::dict handlers;
    handlers["cpu"] =
        nb::capsule(reinterpret_cast<void *>(handle<dlpack::Cpu>));
    handlers["CUDA"] =
        nb::capsule(reinterpret_cast<void *>(handle<dlpack::Cuda>));
    handlers["ROCM"] =
        nb::capsule(reinterpret_cast<void *>(handle<dlpack::Rocm>));
    return handlers;
  });
}
