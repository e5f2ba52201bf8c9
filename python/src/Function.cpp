//===- Function.cpp - Calling a compiled function -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Function.h"

#include <nanobind/stl/string.h>

#include <algorithm>

using namespace offloadpy;

constexpr int64_t dynamic = INT64_MIN;

static std::string formatType(const MlirOffloadValue &value) {
  std::string text = value.elementType;
  for (int64_t i = 0; i < value.rank; ++i)
    text += (i ? ", " : "[") +
            (value.sizes[i] == dynamic ? ":" : std::to_string(value.sizes[i]));
  return value.rank < 0 ? text : text + (value.rank ? "]" : "[()]");
}

Function::Function(std::shared_ptr<Program> program,
                   const MlirOffloadFunction &signature, CallOptions options)
    : signature(signature), program(std::move(program)),
      options(std::move(options)) {
  for (intptr_t i = 0; i < signature.numParameters + signature.numResults;
       ++i) {
    bool isResult = i >= signature.numParameters;
    const MlirOffloadValue &value =
        isResult ? signature.results[i - signature.numParameters]
                 : signature.parameters[i];
    std::optional<ElementType> type = ElementType::parse(value);
    bool isArray = type && value.rank >= 0;
    bool isBFloat = isArray && isResult && type->dtype.kind == DType::BFloat;
    auto blame = [&] {
      return "'" + std::string(value.name) + "' has type " + formatType(value);
    };
    if (!type || (isArray && !type->isWhole()) ||
        (isBFloat && !this->options.hasDeviceResults)) {
      obstacle = "cannot be called from Python: " + blame();
      return;
    }
    if (isBFloat)
      numPyObstacle = "needs a GPU array among its arguments: " + blame() +
                      ", which NumPy lacks";
    types.push_back(*type);
  }
}

std::string Function::getSubject(size_t position) const {
  return std::string(signature.name) + "() argument '" +
         signature.parameters[position].name + "'";
}

MlirOffloadCallOptions Function::getOptions() const {
  return {sizeof(MlirOffloadCallOptions), /*shouldStop=*/nullptr,
          options.defersFaults,
          options.wantedDevice.empty() ? nullptr : options.wantedDevice.c_str(),
          /*deviceResults=*/nullptr};
}

void Function::checkCallable(size_t count) const {
  size_t expected = signature.numParameters;
  if (obstacle.empty() && count == expected)
    return;
  std::string names;
  for (size_t i = 0; i < expected; ++i)
    names += std::string(i ? ", " : " (") + signature.parameters[i].name;
  BadArgument{BadArgument::Type,
              !obstacle.empty()
                  ? obstacle
                  : "takes " + std::to_string(expected) +
                        (expected == 1 ? " argument" : " arguments") + names +
                        (expected ? ")" : "") + ", but was given " +
                        std::to_string(count)}
      .raise(std::string(signature.name) + "()");
}

/// Array libraries put any number in a stride that is never used. This puts
/// the one that the parameter expects.
static void tidyStrides(Argument &argument, const MlirOffloadValue &parameter) {
  int64_t *sizes = argument.descriptor->getSizes();
  int64_t *strides = argument.descriptor->getStrides(argument.rank);
  bool isEmpty = argument.isEmpty();
  int64_t step = 1;
  for (int i = argument.rank; i--; step = strides[i] * sizes[i])
    if (isEmpty || sizes[i] == 1)
      strides[i] =
          parameter.strides[i] == dynamic ? step : parameter.strides[i];
}

void *Function::prepare(Arguments &arguments, size_t position) const {
  Argument &argument = arguments[position];
  const MlirOffloadValue &parameter = signature.parameters[position];
  const ElementType &type = types[position];
  if (argument.rank != parameter.rank) {
    auto format = [](int64_t rank) {
      return rank < 0 ? "a scalar" : "an array of rank " + std::to_string(rank);
    };
    throw BadArgument{BadArgument::Type, "must be " + format(parameter.rank) +
                                             ", not " + format(argument.rank)};
  }
  if (argument.rank < 0) {
    void *memory = arguments.allocate<double>(2);
    type.store(argument.object, argument.dtype, memory);
    return memory;
  }

  if (!type.accepts(argument.dtype))
    throw BadArgument{
        BadArgument::Type,
        "must have dtype " + type.dtype.getName() +
            (type.isSignless ? " or u" + type.dtype.getName() : "") + ", not " +
            argument.dtype.getName()};
  if (parameter.isWritten && argument.isReadOnly && !options.onlyMoves)
    argument.refuseWrite();
  Descriptor &descriptor = *argument.descriptor;
  int64_t bytes = type.dtype.getBytes();
  int64_t alignment = type.dtype.kind == DType::Complex ? bytes / 2 : bytes;
  if ((uintptr_t(descriptor.aligned) & (alignment - 1)) && !argument.isEmpty())
    throw BadArgument{BadArgument::Value, "is not aligned to " +
                                              std::to_string(alignment) +
                                              " bytes"};
  tidyStrides(argument, parameter);
  if (parameter.offset != dynamic) {
    descriptor.offset = parameter.offset;
    descriptor.aligned -= parameter.offset * bytes;
  }
  return &descriptor;
}

std::optional<Importer> Function::chooseImporter(Arguments &arguments) const {
  if (options.hasDeviceResults && arguments.device >= 0 &&
      std::any_of(
          signature.results, signature.results + signature.numResults,
          [](const MlirOffloadValue &value) { return value.rank >= 0; })) {
    size_t first = 0;
    while (arguments[first].device < 0)
      ++first;
    try {
      return arguments[first].getImporter();
    } catch (const BadArgument &bad) {
      bad.raise(getSubject(first));
    }
  }
  if (!numPyObstacle.empty())
    BadArgument{BadArgument::Type, numPyObstacle}.raise(
        std::string(signature.name) + "()");
  return std::nullopt;
}

nb::object Function::call(Arguments &arguments) const {
  size_t count = arguments.size();
  checkCallable(count);
  void **values = arguments.allocate<void *>(types.size());
  bool *isOnDevice = arguments.allocate<bool>(count);
  for (size_t i = 0; i < count; ++i) {
    try {
      values[i] = prepare(arguments, i);
    } catch (const BadArgument &bad) {
      bad.raise(getSubject(i));
    }
    isOnDevice[i] = arguments[i].device >= 0;
  }
  for (intptr_t i = 0; i < signature.numResults; ++i) {
    values[count + i] = arguments.allocate<char>(
        Descriptor::getBytes(std::max<int64_t>(signature.results[i].rank, 0)));
    // A call that fails may or may not fill it in.
    static_cast<Descriptor *>(values[count + i])->allocated = nullptr;
  }

  std::optional<Importer> importer = chooseImporter(arguments);
  std::string device;
  std::optional<void *> stream = nullptr;
  if (arguments.device >= 0) {
    device = arguments.getDeviceName();
    try {
      stream = arguments.joinStreams();
    } catch (const BadArgument &bad) {
      bad.raise(std::string("an argument of ") + signature.name + "()");
    }
  }
  for (size_t i = 0; i < count && !options.onlyMoves; ++i)
    if (signature.parameters[i].isWritten)
      arguments[i].noteWrite();
  MlirOffloadDeviceArguments onDevice{device.c_str(), isOnDevice,
                                      stream.value_or(nullptr)};
  MlirOffloadCallOptions how = getOptions();
  how.shouldStop = Failure::isInterrupted;
  if (importer) {
    how.deviceResults =
        arguments.allocate<MlirOffloadDeviceMemory>(signature.numResults);
    importer->hasStream &= stream.has_value();
  }
  Failure failure;
  bool succeeded = false;
  {
    WithoutGIL working;
    succeeded = mlirLogicalResultIsSuccess(mlirOffloadCallWithOptions(
        &signature, values, device.empty() ? nullptr : &onDevice, &how,
        Failure::record, &failure));
    if (!stream)
      succeeded &= mlirLogicalResultIsSuccess(
          mlirOffloadWait(Failure::record, &failure));
  }
  if (!succeeded) {
    adoptResults(values + count);
    for (intptr_t i = 0; importer && i < signature.numResults; ++i)
      mlirOffloadDeviceMemoryRelease(how.deviceResults[i],
                                     /*isInStreamOrder=*/true);
    failure.raise();
  }
  if (importer)
    return convertDeviceResults(arguments, values + count, how.deviceResults,
                                *importer);
  return signature.numResults ? convertResults(arguments, values + count)
                              : nb::none();
}

static nb::object callWithKeywords(const Function &function, nb::handle args,
                                   nb::handle keywords) {
  const MlirOffloadFunction &signature = function.signature;
  nb::list all(args);
  auto named = nb::borrow<nb::dict>(keywords);
  function.checkCallable(all.size() + named.size());
  for (auto i = intptr_t(all.size()); i < signature.numParameters; ++i) {
    const char *name = signature.parameters[i].name;
    if (!named.contains(name))
      BadArgument{BadArgument::Type, "is missing"}.raise(
          function.getSubject(i));
    all.append(named[name]);
  }
  Arguments arguments(PySequence_Fast_ITEMS(all.ptr()), all.size(),
                      [&](size_t i) { return function.getSubject(i); });
  return function.call(arguments);
}

static PyObject *callSlot(PyObject *self, PyObject *args, PyObject *keywords) {
  return guardSlot([&] {
    if (!nb::inst_ready(self))
      throw std::logic_error("a Function comes only from compile()");
    const Function &function = *nb::inst_ptr<Function>(self);
    if (keywords && PyDict_GET_SIZE(keywords))
      return callWithKeywords(function, args, keywords);
    function.checkCallable(PyTuple_GET_SIZE(args));
    Arguments arguments(PySequence_Fast_ITEMS(args), PyTuple_GET_SIZE(args),
                        [&](size_t i) { return function.getSubject(i); });
    return function.call(arguments);
  });
}

static nb::str represent(const Function &function) {
  const MlirOffloadFunction &signature = function.signature;
  std::string text = std::string("<Function ") + signature.name + "(";
  for (intptr_t i = 0; i < signature.numParameters; ++i)
    text += std::string(i ? ", " : "") + signature.parameters[i].name + ": " +
            formatType(signature.parameters[i]);
  text += ")";
  for (intptr_t i = 0; i < signature.numResults; ++i)
    text += (i ? ", " : " -> ") + formatType(signature.results[i]);
  return decode(text + ">");
}

void offloadpy::bindFunction(nb::module_ &module) {
  static PyType_Slot slots[] = {
      {Py_tp_call, reinterpret_cast<void *>(callSlot)}, {0, nullptr}};
  nb::class_<Function>(module, "Function", nb::type_slots(slots),
                       nb::is_final(),
                       "A compiled function. It returns None, a scalar, an "
                       "array, or a tuple of them.")
      .def_prop_ro(
          "name",
          [](const Function &self) { return decode(self.signature.name); })
      .def("__repr__", represent);
}
