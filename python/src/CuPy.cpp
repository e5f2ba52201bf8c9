//===- CuPy.cpp - Reading a CuPy array ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// CuPy has no exchange API, and a capsule costs about as much as a launch. This
// reads as few of an array's attributes as it can.

#include "Arguments.h"

#include <nanobind/stl/string.h>

#include <algorithm>

using namespace offloadpy;

namespace {
/// Gets one attribute, straight from its C getter if the type has one.
class Attribute {
public:
  explicit Attribute(const char *name) : name(intern(name)) {}

  /// Null if that raised an exception.
  PyObject *tryGet(nb::handle object) {
    if (Py_TYPE(object.ptr()) != type)
      findGetter(object.type());
    return getter ? getter->get(object.ptr(), getter->closure)
                  : PyObject_GetAttr(object.ptr(), name.ptr());
  }
  nb::object get(nb::handle object) { return checked(tryGet(object)); }
  int64_t getInteger(nb::handle object) { return toInteger(get(object)); }

  static int64_t toInteger(nb::handle object) {
    int64_t value = PyLong_AsLong(object.ptr());
    if (value == -1 && PyErr_Occurred())
      throw nb::python_error();
    return value;
  }

private:
  void findGetter(nb::handle newType) {
    nb::object found = nb::getattr(newType, name, nb::none());
    auto *descriptor = reinterpret_cast<PyGetSetDescrObject *>(found.ptr());
    // The reference stops another type from taking this one's address.
    type = reinterpret_cast<PyTypeObject *>(newType.inc_ref().ptr());
    getter = Py_IS_TYPE(found.ptr(), &PyGetSetDescr_Type) &&
                     descriptor->d_getset->get &&
                     PyType_IsSubtype(type, PyDescr_TYPE(descriptor))
                 ? descriptor->d_getset
                 : nullptr;
  }

  nb::handle name;
  PyTypeObject *type = nullptr;
  const PyGetSetDef *getter = nullptr;
};
} // namespace

static std::optional<DType> readDType(nb::handle dtype) {
  // NumPy has one object for each ordinary dtype.
  static auto &known = *new std::vector<std::pair<PyObject *, DType>>();
  for (auto [object, parsed] : known)
    if (object == dtype.ptr())
      return parsed;
  if (!nb::cast<bool>(dtype.attr("isnative")))
    return std::nullopt;
  auto letter = nb::cast<std::string>(dtype.attr("char"));
  std::optional<DType> parsed =
      nb::cast<std::string>(dtype.attr("name")) == "bfloat16"
          ? DType::get(DType::BFloat, 16)
          : DType::fromFormat(letter == "F" || letter == "D" ? "Zf" : letter,
                              nb::cast<int64_t>(dtype.attr("itemsize")));
  if (parsed && known.size() < 64)
    known.emplace_back(dtype.inc_ref().ptr(), *parsed);
  return parsed;
}

void Arguments::readCuPy(Argument &argument) {
  static struct {
    Attribute dtype{"dtype"}, data{"data"}, ndim{"ndim"}, size{"size"},
        shape{"shape"}, strides{"strides"}, isDense{"_c_contiguous"},
        ptr{"ptr"}, device{"device_id"};
  } the;
  nb::handle array = argument.object;
  std::optional<DType> dtype = readDType(the.dtype.get(array));
  if (!dtype)
    argument.refuseDType();
  argument.dtype = *dtype;
  nb::object data = the.data.get(array);
  // An empty array has no memory, and may name no device.
  argument.device = std::max(int(the.device.getInteger(data)), 0);
  startDescriptor(argument, reinterpret_cast<void *>(the.ptr.getInteger(data)),
                  the.ndim.getInteger(array));

  auto getItem = [](const nb::object &tuple, int index) {
    PyObject *item = PyTuple_GetItem(tuple.ptr(), index);
    if (!item)
      throw nb::python_error();
    return Attribute::toInteger(item);
  };
  int64_t *sizes = argument.descriptor->getSizes();
  if (argument.rank == 1) {
    sizes[0] = the.size.getInteger(array);
  } else {
    nb::object shape = the.shape.get(array);
    for (int i = 0; i < argument.rank; ++i)
      sizes[i] = getItem(shape, i);
  }

  // This one is private, so it may go away.
  nb::object isDense = nb::steal(the.isDense.tryGet(array));
  if (isDense.is(Py_True))
    return argument.setDenseStrides();
  PyErr_Clear();
  nb::object strides = the.strides.get(array);
  for (int i = 0; i < argument.rank; ++i)
    argument.setByteStride(i, getItem(strides, i));
}

void *offloadpy::getCuPyStream(nb::handle getStream, int device) {
  static Attribute ptr("ptr");
  return reinterpret_cast<void *>(ptr.getInteger(
      checked(PyObject_CallOneArg(getStream.ptr(), nb::int_(device).ptr()))));
}
