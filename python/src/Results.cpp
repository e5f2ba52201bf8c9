//===- Results.cpp - What a function returns, as Python objects -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Function.h"

#include <algorithm>

using namespace offloadpy;

/// What MLIR puts in the allocated pointer of a global.
constexpr uintptr_t globalMarker = 0xdeadbeef;

template <typename... Const>
static nb::object makeArray(Descriptor &descriptor, int64_t rank, DType dtype,
                            nb::handle owner) {
  std::vector<size_t> shape(descriptor.getSizes(),
                            descriptor.getSizes() + rank);
  nb::object array =
      nb::ndarray<nb::numpy, Const...>(
          descriptor.aligned + descriptor.offset * dtype.getBytes(), rank,
          shape.data(), owner, descriptor.getStrides(rank),
          nb::dlpack::dtype{dtype.kind, dtype.bits, 1})
          .cast(nb::rv_policy::reference);
  // It would be a `longlong`, which NumPy tells apart from an `int64`.
  return dtype.isInteger() && dtype.bits == 64
             ? array.attr("view")(dtype.getName().c_str())
             : array;
}

bool offloadpy::isWhole(Descriptor &result, int64_t rank, DType dtype,
                        const Argument &argument) {
  Descriptor &given = *argument.descriptor;
  return rank == argument.rank && result.offset == given.offset &&
         dtype.bits == argument.dtype.bits &&
         (dtype == argument.dtype ||
          (dtype.isInteger() && argument.dtype.isInteger())) &&
         std::equal(result.getSizes(), result.getSizes() + 2 * rank,
                    given.getSizes());
}

/// A result that lies in an argument is that argument, or a view of it. The
/// call has refused any such argument that is on a device.
static nb::object viewArgument(Descriptor &result, int64_t rank, DType dtype,
                               Arguments &arguments) {
  nb::list owners;
  bool isReadOnly = false;
  for (Argument &argument : arguments) {
    if (argument.rank < 0 || argument.descriptor->aligned != result.aligned)
      continue;
    if (isWhole(result, rank, dtype, argument))
      return nb::borrow(argument.object);
    // While a buffer is exported, its owner cannot move it.
    owners.append(
        argument.view.obj
            ? checked(PyMemoryView_FromObject(argument.object.ptr()))
            : nb::make_tuple(argument.object, argument.capsule.is_valid()
                                                  ? argument.capsule
                                                  : nb::none()));
    isReadOnly |= argument.isReadOnly;
  }
  return isReadOnly ? makeArray<nb::ro>(result, rank, dtype, owners)
                    : makeArray<>(result, rank, dtype, owners);
}

std::map<void *, nb::object>
Function::adoptResults(void *const *results) const {
  std::map<void *, nb::object> owners;
  for (intptr_t i = 0; i < signature.numResults; ++i) {
    if (signature.results[i].rank < 0)
      continue;
    void *allocated = static_cast<Descriptor *>(results[i])->allocated;
    if (allocated && uintptr_t(allocated) != globalMarker &&
        !owners.count(allocated))
      owners[allocated] =
          nb::capsule(allocated, [](void *p) noexcept { std::free(p); });
  }
  return owners;
}

nb::object Function::convertResults(Arguments &arguments,
                                    void *const *results) const {
  std::map<void *, nb::object> owners = adoptResults(results);
  auto convert = [&](intptr_t i) -> nb::object {
    const ElementType &type = types[signature.numParameters + i];
    int64_t rank = signature.results[i].rank;
    if (rank < 0)
      return type.load(results[i]);
    auto &result = *static_cast<Descriptor *>(results[i]);
    if (uintptr_t(result.allocated) == globalMarker)
      return makeArray<nb::ro>(result, rank, type.dtype, nb::none())
          .attr("copy")();
    if (result.allocated)
      return makeArray<>(result, rank, type.dtype, owners[result.allocated]);
    return viewArgument(result, rank, type.dtype, arguments);
  };
  if (signature.numResults == 1)
    return convert(0);
  nb::list all;
  for (intptr_t i = 0; i < signature.numResults; ++i)
    all.append(convert(i));
  return nb::tuple(all);
}
