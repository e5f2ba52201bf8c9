//===- ArrayInterface.cpp - Reading `__cuda_array_interface__` ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The protocol is a Python dict, so _array_interface.py does most of the work.

#include "Arguments.h"

#include <nanobind/stl/string.h>

using namespace offloadpy;

static nb::object getHelper(const char *name) {
  return nb::module_::import_("mlir_offload._array_interface").attr(name);
}

bool offloadpy::hasArrayInterface(nb::handle object) {
  static const nb::handle name = intern("__cuda_array_interface__");
  // A property may raise, to say why this array cannot be shared.
  return !object.is_type() &&
         (nb::hasattr(object.type(), name) ||
          nb::isinstance<nb::dict>(nb::getattr(object, name, nb::none())));
}

void Arguments::readInterface(Argument &argument) {
  nb::object read = getHelper("read")(argument.object);
  if (nb::isinstance<nb::str>(read))
    throw BadArgument{BadArgument::Value, nb::cast<std::string>(read)};
  auto get = [&](const char *name) {
    return nb::cast<int64_t>(read.attr(name));
  };
  std::optional<DType> dtype = DType::get(get("kind"), get("bits"));
  if (!dtype)
    argument.refuseDType();
  argument.dtype = *dtype;
  argument.device = int(get("device"));
  argument.isReadOnly = get("is_read_only");
  argument.stream =
      reinterpret_cast<void *>(nb::cast<uint64_t>(read.attr("stream")));
  nb::object sizes = read.attr("sizes"), strides = read.attr("strides");
  startDescriptor(argument, reinterpret_cast<void *>(get("address")),
                  int64_t(nb::len(sizes)));
  for (int i = 0; i < argument.rank; ++i)
    argument.descriptor->getSizes()[i] = nb::cast<int64_t>(sizes[i]);
  if (strides.is_none())
    return argument.setDenseStrides();
  for (int i = 0; i < argument.rank; ++i)
    argument.setByteStride(i, nb::cast<int64_t>(strides[i]));
}

void offloadpy::waitForInterface(const Argument &argument) {
  if (argument.stream)
    getHelper("wait")(argument.device, uintptr_t(argument.stream));
}
