//===- Compiler.cpp - Parsing, running passes and compiling ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each function has a context of its own, and works without the GIL.

#include "Support.h"

#include "offload-c/Compiler.h"

#include "mlir-c/Diagnostics.h"

#include <nanobind/stl/string.h>

#include <mutex>
#include <vector>

using namespace offloadpy;

static void append(MlirStringRef part, void *text) {
  static_cast<std::string *>(text)->append(part.data, part.length);
}

namespace {
struct Diagnostic {
  MlirDiagnosticSeverity severity = MlirDiagnosticError;
  std::string message, file;
  int line = 0, column = 0;
};

/// A context, the module that was parsed in it, and all that it has said.
class Session {
public:
  Session();
  Session(const Session &) = delete;
  ~Session();

  bool parse(MlirStringRef source, MlirStringRef name);
  bool runPasses(MlirStringRef pipeline);

  MlirContext context;
  MlirModule module = {nullptr};
  std::vector<Diagnostic> diagnostics;

private:
  void record(MlirDiagnostic diagnostic);

  std::mutex mutex;
};
} // namespace

/// Finds the innermost place in a file.
static bool locate(MlirLocation loc, Diagnostic &diagnostic) {
  if (mlirLocationIsAFileLineColRange(loc)) {
    append(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(loc)),
           &diagnostic.file);
    diagnostic.line = mlirLocationFileLineColRangeGetStartLine(loc);
    diagnostic.column = mlirLocationFileLineColRangeGetStartColumn(loc);
    return true;
  }
  std::vector<MlirLocation> parts;
  if (mlirLocationIsAName(loc)) {
    parts = {mlirLocationNameGetChildLoc(loc)};
  } else if (mlirLocationIsACallSite(loc)) {
    parts = {mlirLocationCallSiteGetCallee(loc),
             mlirLocationCallSiteGetCaller(loc)};
  } else if (mlirLocationIsAFused(loc)) {
    parts.resize(mlirLocationFusedGetNumLocations(loc));
    mlirLocationFusedGetLocations(loc, parts.data());
  }
  for (MlirLocation part : parts)
    if (locate(part, diagnostic))
      return true;
  return false;
}

void Session::record(MlirDiagnostic diagnostic) {
  Diagnostic kept;
  kept.severity = mlirDiagnosticGetSeverity(diagnostic);
  mlirDiagnosticPrint(diagnostic, append, &kept.message);
  // The C API cannot turn off this note, which may hold a whole function.
  if (kept.message.rfind("see current operation", 0) == 0)
    return;
  locate(mlirDiagnosticGetLocation(diagnostic), kept);
  diagnostics.push_back(std::move(kept));
  for (intptr_t i = 0; i < mlirDiagnosticGetNumNotes(diagnostic); ++i)
    record(mlirDiagnosticGetNote(diagnostic, i));
}

Session::Session() {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirOffloadRegisterDialects(registry);
  context = mlirContextCreateWithRegistry(registry, /*threadingEnabled=*/false);
  mlirDialectRegistryDestroy(registry);
  mlirContextAttachDiagnosticHandler(
      context,
      [](MlirDiagnostic diagnostic, void *self) {
        auto &session = *static_cast<Session *>(self);
        std::lock_guard lock(session.mutex);
        session.record(diagnostic);
        return mlirLogicalResultSuccess();
      },
      this, /*deleteUserData=*/nullptr);
}

Session::~Session() {
  if (!mlirModuleIsNull(module))
    mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

bool Session::parse(MlirStringRef source, MlirStringRef name) {
  module = mlirOffloadParse(context, source, name);
  return !mlirModuleIsNull(module);
}

bool Session::runPasses(MlirStringRef pipeline) {
  static std::once_flag registered;
  std::call_once(registered, mlirOffloadRegisterPasses);
  MlirPassManager pm = mlirPassManagerCreate(context);
  Diagnostic refusal;
  bool succeeded = mlirLogicalResultIsSuccess(
      mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(pm), pipeline,
                            append, &refusal.message));
  if (succeeded)
    succeeded = mlirLogicalResultIsSuccess(
        mlirPassManagerRunOnOp(pm, mlirModuleGetOperation(module)));
  else
    diagnostics.push_back(refusal);
  mlirPassManagerDestroy(pm);
  return succeeded;
}

/// Runs `action(session, outputs)`, and returns a list of its outputs, or None
/// if it failed, and a list of the fields of each diagnostic.
template <typename Action>
static nb::tuple runSession(size_t numOutputs, Action &&action) {
  std::vector<std::string> outputs(numOutputs);
  std::vector<Diagnostic> diagnostics;
  bool succeeded = false;
  {
    WithoutGIL working;
    Session session;
    succeeded = action(session, outputs);
    diagnostics = std::move(session.diagnostics);
  }
  constexpr const char *severities[] = {"error", "warning", "note", "remark"};
  nb::list made, said;
  for (const std::string &output : outputs)
    made.append(nb::bytes(output.data(), output.size()));
  for (const Diagnostic &each : diagnostics)
    said.append(nb::make_tuple(severities[each.severity], decode(each.message),
                               decode(each.file), each.line, each.column));
  return nb::make_tuple(succeeded ? nb::object(made) : nb::none(), said);
}

static nb::tuple transform(const nb::bytes &source, const nb::bytes &name,
                           const std::string &pipeline) {
  return runSession(2, [&](Session &session, auto &outputs) {
    if (!session.parse(toRef(source), toRef(name)) ||
        (!pipeline.empty() && !session.runPasses(toRef(pipeline))))
      return false;
    MlirOperation op = mlirModuleGetOperation(session.module);
    mlirOperationPrint(op, append, &outputs[0]);
    mlirOperationWriteBytecode(op, append, &outputs[1]);
    return true;
  });
}

static nb::tuple compile(const nb::bytes &source, const nb::bytes &name,
                         const nb::bytes &options, MlirOffloadOutput output,
                         bool remarks) {
  return runSession(1, [&](Session &session, auto &outputs) {
    if (remarks)
      mlirOffloadEnableRemarks(session.context);
    return session.parse(toRef(source), toRef(name)) &&
           mlirLogicalResultIsSuccess(mlirOffloadCompile(
               session.module, toRef(options), output, append, &outputs[0]));
  });
}

static nb::bytes describeToolchain(const std::string &options) {
  std::string text;
  {
    WithoutGIL working;
    mlirOffloadDescribeToolchainFor(toRef(options), append, &text);
  }
  return nb::bytes(text.data(), text.size());
}

void offloadpy::bindCompiler(nb::module_ &module) {
  nb::enum_<MlirOffloadOutput>(module, "Output")
      .value("program", MlirOffloadOutputProgram)
      .value("obj", MlirOffloadOutputObject)
      .value("shared", MlirOffloadOutputShared)
      .value("llvm", MlirOffloadOutputLLVM)
      .value("header", MlirOffloadOutputHeader);
  module.def("transform", transform);
  module.def("compile", compile);
  module.def("describe_toolchain", describeToolchain,
             nb::arg("options") = "target=native");
}
