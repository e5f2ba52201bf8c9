//===- Dispatcher.cpp - Choosing a function by its arguments' types -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Function.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

using namespace offloadpy;

namespace {
/// A `Function`, and the list of what its translation assumed.
struct Entry {
  nb::object function, assumptions;
};

struct Dispatcher {
  Dispatcher(std::string name, std::vector<std::string> parameters)
      : name(std::move(name)), parameters(std::move(parameters)) {}

  nb::object call(nb::handle self, nb::handle args);

  std::string name;
  std::vector<std::string> parameters;
  std::unordered_map<std::string_view, Entry> entries;
  std::deque<std::string> keys;
};
} // namespace

/// Whether an `Assumption` still finds the very same objects.
static bool isUntouched(nb::handle assumption) {
  if (!PyTuple_Check(assumption.ptr()) ||
      PyTuple_GET_SIZE(assumption.ptr()) != 3)
    return false;
  PyObject **fields = PySequence_Fast_ITEMS(assumption.ptr());
  PyObject *owner = fields[0], *name = fields[1], *value = fields[2];
  if (PyDict_CheckExact(owner)) {
    // `NotImplemented` stands for a name that is absent.
    PyObject *found = PyDict_GetItemWithError(owner, name);
    return (found ? found : Py_NotImplemented) == value;
  }
  if (name == Py_None) {
    if (!PyList_Check(owner) || !PyTuple_Check(value) ||
        Py_SIZE(owner) != Py_SIZE(value))
      return false;
    PyObject **items = PySequence_Fast_ITEMS(owner);
    return std::equal(items, items + Py_SIZE(owner),
                      PySequence_Fast_ITEMS(value));
  }
  nb::object found =
      nb::steal(sleepIfEnded([&] { return PyObject_GetAttr(owner, name); }));
  if (!found.is_valid() && !PyErr_ExceptionMatches(PyExc_Exception))
    throw nb::python_error();
  PyErr_Clear();
  return found.ptr() == value;
}

static nb::object callMethod(nb::handle self, const char *name,
                             nb::handle argument) {
  nb::object method = nb::getattr(self, name);
  return checked(sleepIfEnded(
      [&] { return PyObject_CallOneArg(method.ptr(), argument.ptr()); }));
}

static bool isCurrent(nb::handle self, const Entry &entry) {
  PyObject *list = entry.assumptions.ptr();
  for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list); ++i)
    if (!isUntouched(nb::borrow(PyList_GET_ITEM(list, i))))
      return callMethod(self, "_still_hold", list).is(Py_True);
  return true;
}

static Entry toEntry(nb::handle made) {
  Entry entry{made[0], made[1]};
  if (!nb::isinstance<Function>(entry.function) ||
      !nb::inst_ready(entry.function) || !PyList_Check(entry.assumptions.ptr()))
    throw std::logic_error("_specialize must return a Function and a list");
  return entry;
}

nb::object Dispatcher::call(nb::handle self, nb::handle args) {
  Arguments arguments(PySequence_Fast_ITEMS(args.ptr()),
                      PyTuple_GET_SIZE(args.ptr()), [&](size_t i) {
                        return name + "() argument " +
                               (i < parameters.size()
                                    ? "'" + parameters[i] + "'"
                                    : std::to_string(i + 1));
                      });
  arguments.findTwins();
  auto *words = arguments.allocate<uint64_t>(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    words[i] = arguments[i].getKey();
  std::string_view key(reinterpret_cast<char *>(words),
                       arguments.size() * sizeof *words);
  auto found = entries.find(key);
  if (found == entries.end())
    found = entries.emplace(keys.emplace_back(key), Entry()).first;
  // The copy keeps the code loaded, should another thread replace the entry.
  Entry &kept = found->second, entry = kept;
  auto keep = [&](nb::handle made) {
    entry = toEntry(made);
    // Unloading gives up the GIL, so it must wait until both fields are set.
    Entry old = std::exchange(kept, entry);
  };
  if (!entry.function.is_valid() || !isCurrent(self, entry))
    keep(callMethod(self, "_specialize", arguments.describe()));
  try {
    return nb::inst_ptr<Function>(entry.function)->call(arguments);
  } catch (const nb::python_error &error) {
    // Code may decline sizes before it does anything, for code that suits any.
    nb::object made =
        error.matches(PyExc_ValueError) && nb::hasattr(self, "_generalize")
            ? callMethod(self, "_generalize",
                         nb::make_tuple(arguments.describe(), error.value()))
            : nb::none();
    if (made.is_none())
      throw;
    nb::object result =
        nb::inst_ptr<Function>(toEntry(made).function)->call(arguments);
    keep(made);
    return result;
  }
}

static bool hasFields(nb::handle object) {
  nb::object dtype = nb::getattr(object, "dtype", nb::none());
  return PyObject_IsTrue(nb::getattr(dtype, "names", nb::none()).ptr()) == 1;
}

static PyObject *callSlot(PyObject *self, PyObject *args, PyObject *keywords) {
  return guardSlot([&] {
    if (!nb::inst_ready(self))
      throw std::logic_error("Dispatcher.__init__ was not called");
    PyObject **items = PySequence_Fast_ITEMS(args);
    bool hasKeywords = keywords && PyDict_GET_SIZE(keywords);
    if (!hasKeywords &&
        std::all_of(items, items + PyTuple_GET_SIZE(args), Arguments::isLeaf)) {
      try {
        return nb::inst_ptr<Dispatcher>(self)->call(self, args);
      } catch (const nb::python_error &error) {
        // To look for these first would slow every call.
        if (!error.matches(PyExc_TypeError) ||
            !nb::hasattr(self, "_call_with_structures") ||
            std::none_of(items, items + PyTuple_GET_SIZE(args), hasFields))
          throw;
      }
    }
    nb::object method = nb::getattr(
        self, hasKeywords ? "_call_with_keywords" : "_call_with_structures");
    return checked(sleepIfEnded(
        [&] { return PyObject_Call(method.ptr(), args, keywords); }));
  });
}

/// An assumption about a global refers to the module that holds the kernel.
/// The collector breaks such a cycle by emptying the list.
static int traverseSlot(PyObject *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  if (nb::inst_ready(self))
    for (auto &[key, entry] : nb::inst_ptr<Dispatcher>(self)->entries)
      Py_VISIT(entry.assumptions.ptr());
  return 0;
}

void offloadpy::bindDispatcher(nb::module_ &module) {
  static PyType_Slot slots[] = {
      {Py_tp_call, reinterpret_cast<void *>(callSlot)},
      {Py_tp_traverse, reinterpret_cast<void *>(traverseSlot)},
      {0, nullptr}};
  nb::class_<Dispatcher>(module, "Dispatcher", nb::type_slots(slots))
      .def(nb::init<std::string, std::vector<std::string>>(),
           nb::arg("name") = "", nb::arg("parameters") = nb::tuple());
}
