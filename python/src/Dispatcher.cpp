//===- Dispatcher.cpp - Choosing a function by its arguments' types -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Function.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <deque>
#include <unordered_map>

using namespace offloadpy;

namespace {
/// It holds no Python object, so it can be in no reference cycle.
struct Dispatcher {
  Dispatcher(std::string name, std::vector<std::string> parameters)
      : name(std::move(name)), parameters(std::move(parameters)) {}

  nb::object call(nb::handle self, nb::handle args);

  std::string name;
  std::vector<std::string> parameters;
  /// Entries are never removed or moved, so a call can go on without the GIL.
  std::unordered_map<std::string_view, Function> functions;
  std::deque<std::string> keys;
};
} // namespace

nb::object Dispatcher::call(nb::handle self, nb::handle args) {
  Arguments arguments(PySequence_Fast_ITEMS(args.ptr()),
                      PyTuple_GET_SIZE(args.ptr()), [&](size_t i) {
                        return name + "() argument " +
                               (i < parameters.size()
                                    ? "'" + parameters[i] + "'"
                                    : std::to_string(i + 1));
                      });
  auto *words = arguments.allocate<uint32_t>(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    words[i] = arguments[i].getKey();
  std::string_view key(reinterpret_cast<char *>(words),
                       arguments.size() * sizeof *words);
  auto found = functions.find(key);
  if (found == functions.end()) {
    nb::list types;
    for (Argument &argument : arguments)
      types.append(argument.describe());
    nb::object made = self.attr("_specialize")(nb::tuple(types));
    if (!nb::isinstance<Function>(made) || !nb::inst_ready(made))
      throw std::logic_error("_specialize must return a Function");
    found =
        functions.emplace(keys.emplace_back(key), *nb::inst_ptr<Function>(made))
            .first;
  }
  return found->second.call(arguments);
}

static PyObject *callSlot(PyObject *self, PyObject *args, PyObject *keywords) {
  return guardSlot([&] {
    if (!nb::inst_ready(self))
      throw std::logic_error("Dispatcher.__init__ was not called");
    if (keywords && PyDict_GET_SIZE(keywords))
      return checked(PyObject_Call(
          nb::getattr(self, "_call_with_keywords").ptr(), args, keywords));
    return nb::inst_ptr<Dispatcher>(self)->call(self, args);
  });
}

void offloadpy::bindDispatcher(nb::module_ &module) {
  static PyType_Slot slots[] = {
      {Py_tp_call, reinterpret_cast<void *>(callSlot)}, {0, nullptr}};
  nb::class_<Dispatcher>(module, "Dispatcher", nb::type_slots(slots))
      .def(nb::init<std::string, std::vector<std::string>>(),
           nb::arg("name") = "", nb::arg("parameters") = nb::tuple());
}
