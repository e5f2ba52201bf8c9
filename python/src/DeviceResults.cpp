//===- DeviceResults.cpp - Results as arrays of the caller's library ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Function.h"

#include <utility>

using namespace offloadpy;

namespace {
/// A result, for as long as a library has it. Any thread may destroy it.
struct Export {
  Export() = default;
  Export(const Export &) = delete;
  ~Export() {
    mlirOffloadDeviceMemoryRelease(memory, isInStreamOrder);
    if (!argument || !Py_IsInitialized())
      return;
    PyGILState_STATE state = sleepIfEnded(PyGILState_Ensure);
    argument.dec_ref();
    PyGILState_Release(state);
  }

  /// What keeps the memory: one of these, the second for a view.
  MlirOffloadDeviceMemory memory = {};
  nb::handle argument;
  bool isInStreamOrder = false;
  /// The sizes, and then the strides.
  std::vector<int64_t> shape;
  dlpack::ManagedTensor managed = {};
  dlpack::LegacyTensor legacy = {};
};
} // namespace

template <typename Managed>
static void destroy(Managed *tensor) {
  delete static_cast<Export *>(tensor->manager);
}

/// A library that takes the tensor renames the capsule.
static void destroyUnused(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, "dltensor"))
    destroy(static_cast<dlpack::LegacyTensor *>(
        PyCapsule_GetPointer(capsule, "dltensor")));
}

static nb::object import(std::unique_ptr<Export> result,
                         const dlpack::Tensor &tensor,
                         const Importer &importer) {
  if (importer.exchange) {
    Export &given = *result.release();
    given.managed = {{1, 0}, &given, destroy, 0, tensor};
    void *array = nullptr;
    if (importer.exchange->importManaged(&given.managed, &array))
      throw nb::python_error();
    return nb::steal(static_cast<PyObject *>(array));
  }
  result->legacy = {tensor, result.get(), destroy};
  nb::object capsule =
      checked(PyCapsule_New(&result->legacy, "dltensor", destroyUnused));
  (void)result.release(); // NOLINT(bugprone-unused-return-value)
  return importer.function(capsule, nb::make_tuple(tensor.device.device_type,
                                                   tensor.device.device_id));
}

/// What keeps the memory of the argument that a view lies in.
static nb::list getKeepers(const Descriptor &view, Arguments &arguments) {
  nb::list all, matching;
  for (Argument &argument : arguments) {
    if (argument.device < 0)
      continue;
    nb::tuple keeper = nb::make_tuple(
        argument.object,
        argument.capsule.is_valid() ? argument.capsule : nb::none());
    all.append(keeper);
    if (argument.descriptor->aligned == view.aligned)
      matching.append(keeper);
  }
  // `memref.view` moves the aligned pointer.
  return matching.empty() ? all : matching;
}

nb::object Function::convertDeviceResults(Arguments &arguments,
                                          void *const *results,
                                          MlirOffloadDeviceMemory *owners,
                                          const Importer &importer) const {
  std::vector<std::unique_ptr<Export>> exports(signature.numResults);
  for (auto &each : exports) {
    each = std::make_unique<Export>();
    each->memory = *owners++;
    each->isInStreamOrder = importer.hasStream;
  }
  auto convert = [&](intptr_t i) -> nb::object {
    const ElementType &type = types[signature.numParameters + i];
    int64_t rank = signature.results[i].rank;
    if (rank < 0)
      return type.load(results[i]);
    auto &result = *static_cast<Descriptor *>(results[i]);
    Export &given = *exports[i];
    if (!given.memory.ptr) {
      for (Argument &argument : arguments)
        if (argument.device >= 0 &&
            argument.descriptor->aligned == result.aligned &&
            isWhole(result, rank, type.dtype, argument))
          return nb::borrow(argument.object);
      given.argument = getKeepers(result, arguments).release();
    }
    given.shape.assign(result.getSizes(), result.getSizes() + 2 * rank);
    dlpack::Tensor tensor;
    tensor.data = result.aligned + result.offset * type.dtype.getBytes();
    tensor.device = {arguments.deviceType, arguments.device};
    tensor.ndim = int32_t(rank);
    tensor.dtype = {type.dtype.kind, type.dtype.bits, 1};
    tensor.shape = given.shape.data();
    tensor.strides = tensor.shape + rank;
    return import(std::move(exports[i]), tensor, importer);
  };
  if (signature.numResults == 1)
    return convert(0);
  nb::list all;
  for (intptr_t i = 0; i < signature.numResults; ++i)
    all.append(convert(i));
  return nb::tuple(all);
}
