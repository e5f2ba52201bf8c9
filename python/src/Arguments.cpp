//===- Arguments.cpp - Looking at a call's arguments ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <unordered_map>

using namespace offloadpy;

struct offloadpy::Route {
  enum Kind {
    None,
    NumPyScalar,
    Buffer,
    CuPy,
    Exchange,
    Capsule,
    Interface
  } kind = None;
  const dlpack::ExchangeAPI *exchange = nullptr;
  /// CuPy's `get_current_stream`.
  nb::handle getStream = nullptr;
  /// PyTorch can conjugate and negate by a flag, which DLPack leaves out.
  bool hasLazyFlags = false;
  /// PyTorch's way to tell autograd of a write.
  nb::handle bumpVersion = nullptr;
  /// DLPack before 1.0 cannot say so.
  bool isImmutable = false;
  /// The type of device that this CuPy is built for.
  int deviceType = 0;
  /// Its library's `Importer::function`, once that has been needed.
  mutable nb::handle importer = nullptr;
};

/// The runtime's name for a type of device; empty if it has none.
static std::string &getDeviceKind(int type) {
  static auto &kinds = *new std::vector<std::string>([] {
    std::vector<std::string> all(dlpack::NumDeviceTypes);
    for (int each = 0; each < dlpack::NumDeviceTypes; ++each)
      if (const char *kind = mlirOffloadGetDeviceKind(each))
        all[each] = kind;
    return all;
  }());
  return kinds[size_t(type) < kinds.size() ? type : 0];
}

std::string offloadpy::nameDevice(int type, int index) {
  return getDeviceKind(type) + ":" + std::to_string(index);
}

//===----------------------------------------------------------------------===//
// Routes
//===----------------------------------------------------------------------===//

/// Imports nothing: an object's own library is loaded already.
static bool derivesFrom(nb::handle type, const char *module, const char *name) {
  nb::handle found = PyDict_GetItemString(PyImport_GetModuleDict(), module);
  nb::object base = found ? nb::getattr(found, name, nb::none()) : nb::none();
  return base.is_type() &&
         PyType_IsSubtype(reinterpret_cast<PyTypeObject *>(type.ptr()),
                          reinterpret_cast<PyTypeObject *>(base.ptr()));
}

static const dlpack::ExchangeAPI *findExchange(nb::handle type) {
  constexpr const char *name = "dlpack_exchange_api";
  nb::object capsule =
      nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (!PyCapsule_IsValid(capsule.ptr(), name))
    return nullptr;
  const auto *api = static_cast<const dlpack::ExchangeAPI *>(
      PyCapsule_GetPointer(capsule.ptr(), name));
  while (api && api->version.major != 1)
    api = api->previous;
  return api;
}

static Route chooseRoute(nb::handle object) {
  nb::handle type = object.type();
  if (derivesFrom(type, "numpy", "generic"))
    return {Route::NumPyScalar};
  if (derivesFrom(type, "numpy.ma", "MaskedArray"))
    throw BadArgument{BadArgument::Type,
                      "has a mask, which a kernel would not see"};
  if (derivesFrom(type, "jax.core", "Tracer"))
    throw BadArgument{BadArgument::Type,
                      "is traced by JAX, so the function needs jax_op"};
  if (const dlpack::ExchangeAPI *api = findExchange(type))
    return {Route::Exchange, api};
  if (derivesFrom(type, "cupy", "ndarray")) {
    nb::object api = nb::module_::import_("cupy").attr("cuda");
    Route route{Route::CuPy, nullptr,
                nb::getattr(api, "get_current_stream").release()};
    nb::object runtime = nb::getattr(api, "runtime", nb::none());
    route.deviceType = nb::bool_(nb::getattr(runtime, "is_hip", nb::none()))
                           ? dlpack::Rocm
                           : dlpack::Cuda;
    return route;
  }
  if (PyObject_CheckBuffer(object.ptr()))
    return {Route::Buffer};
  return {nb::hasattr(type, "__dlpack__") ? Route::Capsule : Route::None};
}

static bool isInstance(nb::handle object, const char *module,
                       const char *name) {
  nb::handle found = PyDict_GetItemString(PyImport_GetModuleDict(), module);
  nb::object type = found ? nb::getattr(found, name, nb::none()) : nb::none();
  return type.is_type() && nb::isinstance(object, type);
}

static void addManners(Route &route, nb::handle object) {
  route.hasLazyFlags = nb::hasattr(object.type(), "is_neg");
  route.isImmutable = isInstance(object, "jax", "Array") ||
                      isInstance(object, "tensorflow", "Tensor");
  if (isInstance(object, "torch", "Tensor"))
    route.bumpVersion = nb::module_::import_("mlir_offload._types")
                            .attr("find_version_bump")()
                            .release();
}

static const Route &getRouteOfType(nb::handle object) {
  static auto &routes = *new std::unordered_map<PyObject *, Route>();
  auto found = routes.find(object.type().ptr());
  if (found != routes.end())
    return found->second;
  Route route = chooseRoute(object);
  addManners(route, object);
  // The reference stops another type from taking this one's address.
  return routes.emplace(object.type().inc_ref().ptr(), route).first->second;
}

static const Route &getRoute(nb::handle object) {
  // An object may have the interface though its type does not.
  static const Route interface{Route::Interface};
  const Route &route = getRouteOfType(object);
  return route.kind == Route::None && !PyLong_Check(object.ptr()) &&
                 !PyFloat_Check(object.ptr()) && hasArrayInterface(object)
             ? interface
             : route;
}

//===----------------------------------------------------------------------===//
// Reading an array
//===----------------------------------------------------------------------===//

void Argument::refuseDType() const {
  nb::object dtype = nb::getattr(object, "dtype", nb::none());
  throw BadArgument{BadArgument::Type,
                    dtype.is_none() ? "has an unsupported element type"
                                    : "has the unsupported dtype " +
                                          std::string(nb::str(dtype).c_str())};
}

/// For when an array's library has raised an exception.
[[noreturn]] static void refuseExport() {
  nb::python_error error;
  if (!error.matches(PyExc_Exception))
    throw error;
  // PyTorch appends a C++ stack trace.
  std::string reason = nb::str(error.value()).c_str();
  throw BadArgument{BadArgument::Value,
                    "cannot share its memory: " +
                        reason.substr(0, reason.find("\nException raised"))};
}

static DType readFormat(const Argument &argument) {
  std::string_view format = argument.view.format ? argument.view.format : "B";
  format.remove_prefix(std::min(format.find_first_not_of("@=<"), size_t(1)));
  if (auto dtype = DType::fromFormat(format, argument.view.itemsize))
    return *dtype;
  argument.refuseDType();
}

void Argument::setDenseStrides() {
  int64_t step = 1;
  for (int i = rank; i--; step *= descriptor->getSizes()[i])
    descriptor->getStrides(rank)[i] = step;
}

void Argument::setByteStride(int dimension, int64_t bytes) {
  if ((bytes & (dtype.getBytes() - 1)) && descriptor->getSizes()[dimension] > 1)
    throw BadArgument{BadArgument::Value,
                      "has a stride of " + std::to_string(bytes) +
                          " bytes, which is not a whole number of elements"};
  descriptor->getStrides(rank)[dimension] =
      bytes >> __builtin_ctzll(dtype.getBytes());
}

void Arguments::startDescriptor(Argument &argument, void *data, int64_t rank) {
  if (rank < 0 || rank > 64)
    throw BadArgument{BadArgument::Type,
                      "has the unsupported rank " + std::to_string(rank)};
  argument.rank = int(rank);
  // Null marks the memory as not the function's own, should it be returned.
  argument.descriptor = new (allocate<char>(Descriptor::getBytes(rank)))
      Descriptor{/*allocated=*/nullptr, static_cast<char *>(data), 0};
}

bool Arguments::readBuffer(Argument &argument) {
  Py_buffer &view = argument.view;
  if (PyObject_GetBuffer(argument.object.ptr(), &view, PyBUF_RECORDS_RO)) {
    view.obj = nullptr;
    return false;
  }
  argument.dtype = readFormat(argument);
  argument.isReadOnly = view.readonly;
  startDescriptor(argument, view.buf, view.ndim);
  std::copy_n(view.shape, view.ndim, argument.descriptor->getSizes());
  if (!view.strides)
    argument.setDenseStrides();
  for (int i = 0; view.strides && i < view.ndim; ++i)
    argument.setByteStride(i, view.strides[i]);
  return true;
}

void Arguments::readTensor(Argument &argument, const dlpack::Tensor &tensor) {
  int type = tensor.device.device_type;
  if (type != dlpack::Cpu && type != dlpack::CudaHost &&
      type != dlpack::RocmHost) {
    argument.device = std::max(tensor.device.device_id, 0);
    argument.deviceType = type == dlpack::CudaManaged ? dlpack::Cuda : type;
    if (getDeviceKind(argument.deviceType).empty())
      throw BadArgument{BadArgument::Value,
                        "is on a device that cannot run kernels: its DLPack "
                        "device type is " +
                            std::to_string(type)};
  }
  auto dtype = DType::get(tensor.dtype.code, tensor.dtype.bits);
  if (!dtype || tensor.dtype.lanes != 1)
    argument.refuseDType();
  argument.dtype = *dtype;
  startDescriptor(argument,
                  static_cast<char *>(tensor.data) + tensor.byte_offset,
                  tensor.ndim);
  std::copy_n(tensor.shape, tensor.ndim, argument.descriptor->getSizes());
  if (tensor.strides)
    std::copy_n(tensor.strides, tensor.ndim,
                argument.descriptor->getStrides(tensor.ndim));
  else
    argument.setDenseStrides();
}

void Arguments::readManaged(Argument &argument,
                            const dlpack::ManagedTensor &managed) {
  if (managed.version.major != 1)
    throw BadArgument{BadArgument::Value,
                      "uses version " + std::to_string(managed.version.major) +
                          " of DLPack, not version 1"};
  // Writing to a copy would be lost.
  argument.isReadOnly = managed.flags & (dlpack::ManagedTensor::ReadOnly |
                                         dlpack::ManagedTensor::Copied);
  readTensor(argument, managed.tensor);
}

/// Also makes the default stream wait for the work that produces the array.
static nb::object exportCapsule(nb::handle object) {
  static const nb::handle exporter =
      nb::object(nb::module_::import_("mlir_offload._types").attr("export"))
          .release();
  nb::object capsule =
      nb::steal(PyObject_CallOneArg(exporter.ptr(), object.ptr()));
  if (!capsule.is_valid())
    refuseExport();
  return capsule;
}

/// The capsule stays unconsumed, so it frees the tensor when it is dropped.
void Arguments::readCapsule(Argument &argument) {
  argument.capsule = exportCapsule(argument.object);
  auto open = [&](const char *name) {
    PyObject *capsule = argument.capsule.ptr();
    return PyCapsule_IsValid(capsule, name)
               ? PyCapsule_GetPointer(capsule, name)
               : nullptr;
  };
  if (void *managed = open("dltensor_versioned"))
    return readManaged(argument,
                       *static_cast<dlpack::ManagedTensor *>(managed));
  if (void *tensor = open("dltensor"))
    return readTensor(argument, *static_cast<dlpack::Tensor *>(tensor));
  throw BadArgument{BadArgument::Type, "gave no DLPack capsule"};
}

static void refuseLazyFlags(const Argument &argument) {
  static const nb::handle isConjugated = intern("is_conj"),
                          isNegated = intern("is_neg");
  auto has = [&](nb::handle flag) {
    return checked(PyObject_CallMethodNoArgs(argument.object.ptr(), flag.ptr()))
        .is(Py_True);
  };
  bool conjugated = argument.dtype.kind == DType::Complex && has(isConjugated);
  if (conjugated || has(isNegated))
    throw BadArgument{BadArgument::Value,
                      std::string("is a lazy view; call its ") +
                          (conjugated ? "resolve_conj()" : "resolve_neg()")};
}

Importer Argument::getImporter() const {
  bool hasStream = route->kind == Route::Exchange || route->kind == Route::CuPy;
  if (route->exchange && route->exchange->importManaged)
    return {route->exchange, nullptr, hasStream};
  // All types that have only the interface share a route.
  if (!route->importer && route->kind != Route::Interface)
    route->importer = nb::module_::import_("mlir_offload._types")
                          .attr("find_importer")(object)
                          .release();
  if (!route->importer || route->importer.is_none())
    throw BadArgument{
        BadArgument::Type,
        "is of a library without from_dlpack, which device_results needs"};
  return {nullptr, route->importer, hasStream};
}

void Argument::refuseWrite() const {
  std::string message = "is read-only, but the function writes it";
  if (isInstance(object, "jax", "Array"))
    message += "; with jax_op, it returns a new array instead";
  throw BadArgument{BadArgument::Value, message};
}

void Argument::noteWrite() const {
  if (route->bumpVersion)
    checked(PyObject_CallOneArg(route->bumpVersion.ptr(),
                                nb::make_tuple(object).ptr()));
}

void Arguments::inspectArray(Argument &argument) {
  PyObject *object = argument.object.ptr();
  switch (argument.route->kind) {
  case Route::Exchange:
    if (argument.route->exchange->exportManaged(object, &argument.managed)) {
      argument.managed = nullptr;
      refuseExport();
    }
    return readManaged(argument, *argument.managed);
  case Route::CuPy:
    argument.deviceType = argument.route->deviceType;
    return readCuPy(argument);
  case Route::Interface:
    return readInterface(argument);
  case Route::Buffer:
    if (readBuffer(argument))
      return;
    // Some libraries give buffers only for the arrays that are on the host.
    if (nb::python_error error;
        derivesFrom(argument.object.type(), "numpy", "ndarray")) {
      nb::object array = nb::borrow(argument.object);
      if (!nb::str(array.attr("dtype")).equal(nb::str("bfloat16")))
        argument.refuseDType();
      // The buffer protocol has no format for the bfloat16 of ml_dtypes.
      nb::object bits = array.attr("view")("uint16");
      argument.object = bits;
      bool isRead = readBuffer(argument);
      argument.object = array;
      if (!isRead)
        refuseExport();
      argument.dtype = {DType::BFloat, 16};
      return;
    } else if (!nb::hasattr(object, "__dlpack__")) {
      error.restore();
      refuseExport();
    }
    [[fallthrough]];
  case Route::Capsule:
    return readCapsule(argument);
  default:
    throw BadArgument{BadArgument::Type,
                      std::string("must be a number or an array, not ") +
                          Py_TYPE(object)->tp_name};
  }
}

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

static DType getIntegerType(PyObject *integer) {
  int overflow = 0;
  PyLong_AsLongLongAndOverflow(integer, &overflow);
  if (!overflow)
    return {DType::Int, 64};
  PyLong_AsUnsignedLongLong(integer);
  if (!PyErr_Occurred())
    return {DType::UInt, 64};
  PyErr_Clear();
  throw BadArgument{BadArgument::Value, "does not fit in 64 bits"};
}

static std::optional<DType> getWeakType(PyObject *object) {
  if (PyBool_Check(object))
    return DType{DType::Bool, 8};
  if (PyLong_Check(object))
    return getIntegerType(object);
  if (PyFloat_Check(object))
    return DType{DType::Float, 64};
  if (PyComplex_Check(object))
    return DType{DType::Complex, 128};
  return std::nullopt;
}

bool Arguments::isLeaf(nb::handle object) {
  PyObject *number = object.ptr();
  if (PyLong_Check(number) || PyFloat_CheckExact(number))
    return true;
  try {
    return getRoute(object).kind != Route::None || PyFloat_Check(number) ||
           PyComplex_Check(number);
  } catch (const BadArgument &) {
    return true; // `inspect` reports it.
  }
}

void Arguments::inspect(nb::handle object, Argument &argument) {
  argument.object = object;
  argument.route = &getRoute(object);
  if (argument.route->kind == Route::NumPyScalar) {
    // Dates and strings give arrays of bytes.
    if (!readBuffer(argument) || argument.rank) {
      PyErr_Clear();
      argument.refuseDType();
    }
    argument.rank = -1;
    return;
  }
  if (argument.route->kind == Route::None) {
    if (std::optional<DType> dtype = getWeakType(object.ptr())) {
      argument.dtype = *dtype;
      // NumPy gives a subclass, such as an `IntEnum`, a type of its own.
      PyObject *number = object.ptr();
      argument.isWeak = PyBool_Check(number) || PyLong_CheckExact(number) ||
                        PyFloat_CheckExact(number) ||
                        PyComplex_CheckExact(number);
      return;
    }
  }

  inspectArray(argument);
  argument.isReadOnly |= argument.route->isImmutable;
  if (argument.route->hasLazyFlags)
    refuseLazyFlags(argument);
  if (!argument.descriptor->aligned && !argument.isEmpty())
    throw BadArgument{BadArgument::Value, "has no memory"};
  if (argument.device < 0)
    return;
  if (device < 0) {
    device = argument.device;
    deviceType = argument.deviceType;
  }
  if (deviceType != argument.deviceType ||
      (device != argument.device && !argument.isEmpty()))
    throw BadArgument{BadArgument::Value,
                      "is on " +
                          nameDevice(argument.deviceType, argument.device) +
                          ", but an earlier argument is on " +
                          nameDevice(deviceType, device)};
}

static void *getCurrentStream(const Route &route, int type, int device) {
  if (route.kind == Route::CuPy)
    return getCuPyStream(route.getStream, device);
  void *stream = nullptr;
  if (route.exchange->getCurrentStream(type, device, &stream))
    throw nb::python_error();
  return stream;
}

std::optional<void *> Arguments::joinStreams() {
  const Route *asked = nullptr;
  void *stream = nullptr;
  bool isShared = true;
  for (Argument &argument : all) {
    bool isNamed = argument.route->kind == Route::Interface;
    if (argument.device < 0 || (argument.route == asked && !isNamed))
      continue;
    if (isNamed ? !argument.stream : argument.capsule.is_valid()) {
      isShared = false;
      break;
    }
    void *current = isNamed
                        ? argument.stream
                        : getCurrentStream(*argument.route, deviceType, device);
    isShared &= !asked || current == stream;
    asked = argument.route;
    stream = current;
  }
  if (isShared)
    return stream;
  for (Argument &argument : all)
    if (argument.device >= 0 && argument.route->kind == Route::Interface)
      waitForInterface(argument);
    else if (argument.device >= 0 && !argument.capsule.is_valid())
      argument.capsule = exportCapsule(argument.object);
  return std::nullopt;
}

std::string Arguments::getDeviceName() const {
  return nameDevice(deviceType, device);
}

Argument::~Argument() {
  if (view.obj)
    PyBuffer_Release(&view);
  if (managed && managed->deleter)
    managed->deleter(managed);
}

bool Argument::isEmpty() const {
  const int64_t *sizes = descriptor->getSizes();
  return std::find(sizes, sizes + rank, 0) != sizes + rank;
}

bool Argument::isContiguous() const {
  if (rank < 0)
    return false;
  int64_t step = 1;
  for (int i = rank; i--; step *= descriptor->getSizes()[i])
    if (descriptor->getSizes()[i] != 1 &&
        descriptor->getStrides(rank)[i] != step)
      return isEmpty();
  return true;
}

bool Argument::hasUnitStride() const {
  return rank > 0 && (descriptor->getStrides(rank)[rank - 1] == 1 ||
                      descriptor->getSizes()[rank - 1] == 1 || isEmpty());
}

unsigned Argument::getWidth() const {
  int64_t size = rank > 0 ? descriptor->getSizes()[rank - 1] : 0;
  return size <= 16 ? unsigned(size) : 0;
}

uint64_t Argument::getKey() const {
  return uint64_t(twin + 1) << 32 | uint32_t(rank + 1) << 25 |
         dtype.bits << 17 | deviceType << 12 | dtype.kind << 9 |
         getWidth() << 4 | hasUnitStride() << 3 | isContiguous() << 2 |
         isWeak << 1 | (device >= 0);
}

nb::object Argument::describe() const {
  return nb::module_::import_("mlir_offload._types")
      .attr("ArgumentType")(dtype.getName(), rank, isContiguous(), isWeak,
                            device >= 0, hasUnitStride(), getWidth(),
                            device >= 0 ? getDeviceKind(deviceType) : "", twin);
}

void Arguments::findTwins() {
  for (Argument &argument : all) {
    if (argument.rank < 0)
      continue;
    const int64_t *sizes = argument.descriptor->getSizes();
    for (Argument *other = all.data(); other != &argument; ++other) {
      if (other->rank != argument.rank ||
          other->descriptor->aligned != argument.descriptor->aligned ||
          other->getKey() != argument.getKey() || argument.isEmpty() ||
          other->isReadOnly != argument.isReadOnly ||
          !std::equal(sizes, sizes + 2 * ptrdiff_t(argument.rank),
                      other->descriptor->getSizes()))
        continue;
      argument.twin = int(other - all.data());
      break;
    }
  }
}

nb::tuple Arguments::describe() {
  nb::list types;
  for (Argument &argument : all)
    types.append(argument.describe());
  return nb::tuple(types);
}

void offloadpy::bindArguments(nb::module_ &module) {
  module.def(
      "describe",
      [](nb::handle object, const std::string &subject) {
        PyObject *only = object.ptr();
        return Arguments(&only, 1, [&](size_t) { return subject; })[0]
            .describe();
      },
      nb::arg("argument").none(), nb::arg("subject") = "the argument");
  module.def("describe_all", [](const nb::tuple &objects) {
    Arguments arguments(PySequence_Fast_ITEMS(objects.ptr()), objects.size(),
                        [](size_t) { return std::string("the argument"); });
    arguments.findTwins();
    return arguments.describe();
  });
  module.def("is_leaf", &Arguments::isLeaf, nb::arg("argument").none());
  module.def(
      "set_device_kind",
      [](const std::string &kind) { getDeviceKind(dlpack::Cuda) = kind; },
      "For tests: takes CUDA arrays to be on this kind of device.");
}
