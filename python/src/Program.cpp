//===- Program.cpp - Loading code, and waiting for it ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Function.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace offloadpy;

Program::~Program() {
  if (!WithoutGIL::isPossible())
    return;
  WithoutGIL working;
  mlirOffloadProgramDestroy(program);
}

static nb::list load(const nb::bytes &code,
                     const std::vector<nb::bytes> &libraries, bool onlyMoves,
                     bool defersFaults, const std::string &device,
                     bool deviceResults) {
  std::vector<MlirStringRef> paths;
  for (const nb::bytes &library : libraries)
    paths.push_back(toRef(library));
  MlirStringRef bytes = toRef(code);
  Failure failure;
  MlirOffloadProgram loaded;
  {
    WithoutGIL working;
    loaded = mlirOffloadProgramLoad(bytes, intptr_t(paths.size()), paths.data(),
                                    Failure::record, &failure);
  }
  if (mlirOffloadProgramIsNull(loaded))
    failure.raise();

  auto program = std::make_shared<Program>(loaded);
  nb::list functions;
  for (intptr_t i = 0; i < mlirOffloadProgramGetNumFunctions(loaded); ++i)
    functions.append(
        Function(program, *mlirOffloadProgramGetFunction(loaded, i),
                 {onlyMoves, defersFaults, deviceResults, device}));
  return functions;
}

static void synchronize() {
  Failure failure;
  MlirLogicalResult result;
  {
    WithoutGIL working;
    result = mlirOffloadWait(Failure::record, &failure);
  }
  if (mlirLogicalResultIsFailure(result))
    failure.raise();
}

void offloadpy::bindProgram(nb::module_ &module) {
  module.def("load", load, nb::arg("code"), nb::arg("libraries"),
             nb::arg("only_moves") = false, nb::arg("defers_faults") = false,
             nb::arg("device") = "", nb::arg("device_results") = false);
  module.def("synchronize", synchronize,
             "Waits for every launch on every device in use.");
}
