//===- Toolchain.cpp - Finding and running other programs -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Toolchain.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::offload;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

std::string offload::ifExists(const Twine &file) {
  return fs::exists(file) ? file.str() : "";
}

#ifdef OFFLOAD_LLVM_TOOLS
constexpr StringLiteral llvmTools = OFFLOAD_LLVM_TOOLS,
                        llvmLibraries = OFFLOAD_LLVM_LIBRARIES;
#else
// A standalone build forgets the machine that made it.
constexpr StringLiteral llvmTools = "", llvmLibraries = "";
#endif

static std::string findIn(StringRef folder, const Twine &name) {
  return folder.empty() ? "" : ifExists(folder + "/" + name);
}

/// The folder of our libraries, also for a program that links this one in.
static std::string getOwnFolder() {
  std::string file = findOwnFile(false);
  StringRef folder = path::parent_path(file);
  return path::filename(folder) == "bin"
             ? (path::parent_path(folder) + "/lib").str()
             : folder.str();
}

std::string offload::findShipped(StringRef name) {
  return llvmTools.empty() ? findIn(getOwnFolder(), "offload/" + name) : "";
}

std::string offload::findLLVMProgram(StringRef name) {
  return findIn(llvmTools, name);
}

std::string offload::findProgram(StringRef name) {
  for (const std::string &own : {findShipped(name), findLLVMProgram(name)})
    if (!own.empty())
      return own;
  llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name);
  return found ? *found : "";
}

std::string offload::findOwnFile(bool llvm) {
  void *address = llvm ? reinterpret_cast<void *>(&llvm::errs)
                       : reinterpret_cast<void *>(&findProgram);
  Dl_info info;
  SmallString<128> real;
  if (!dladdr(address, &info) || fs::real_path(info.dli_fname, real))
    return "";
  return real.str().str();
}

std::string offload::findLibrary(StringRef name) {
  for (const std::string &folder : {getOwnFolder(), llvmLibraries.str(),
                                    path::parent_path(findOwnFile(true)).str()})
    // The name without a version may be in a development package alone.
    for (StringRef version : {"", "." OFFLOAD_LLVM_VERSION, ".5"})
      if (std::string file = findIn(folder, name + version); !file.empty())
        return file;
  return "";
}

llvm::Expected<std::string>
offload::runOnBytes(std::vector<std::string> command, StringRef input,
                    StringRef suffix, std::string *said) {
  SmallString<128> folder;
  if (std::error_code error = fs::createUniqueDirectory("offload", folder))
    return makeError("cannot make a temporary folder: " + error.message());
  llvm::scope_exit cleanup([&] { (void)fs::remove_directories(folder); });
  std::string in = (folder + "/image" + suffix).str(),
              out = (folder + "/out").str(), log = (folder + "/log").str();
  if (llvm::Error error = writeFile(in, input))
    return error;
  SmallVector<StringRef> arguments;
  for (const std::string &argument : command)
    arguments.push_back(argument == "{in}"    ? in
                        : argument == "{out}" ? out
                                              : argument);
  std::string problem;
  int status = llvm::sys::ExecuteAndWait(
      command[0], arguments, std::nullopt,
      {StringRef(), StringRef(log), StringRef(log)}, 0, 0, &problem);
  auto result = llvm::MemoryBuffer::getFile(status == 0 ? out : log);
  StringRef bytes = result ? (*result)->getBuffer() : "";
  if (status != 0 || !result)
    return makeError(path::filename(command[0]) + " failed: " + problem +
                     bytes.trim());
  if (auto text = llvm::MemoryBuffer::getFile(log); said && text)
    *said = (*text)->getBuffer().str();
  return bytes.str();
}

llvm::Error offload::writeFile(StringRef file, StringRef bytes,
                               bool executable) {
  auto fail = [&](const Twine &why) {
    return makeError("cannot write '" + file + "': " + why);
  };
  auto write = [&](llvm::raw_fd_ostream &stream) {
    stream << bytes;
    stream.flush();
    std::error_code error = stream.error();
    stream.clear_error();
    return error;
  };
  // A device or a pipe cannot be replaced.
  if (file == "-" || (fs::exists(file) && !fs::is_regular_file(file))) {
    std::error_code error;
    llvm::raw_fd_ostream stream(file, error);
    if (error || (error = write(stream)))
      return fail(error.message());
    return llvm::Error::success();
  }
  SmallString<128> target;
  if (fs::real_path(file, target))
    target = file;
  SmallString<128> model = path::parent_path(target);
  std::string name =
      ".offload-" + std::to_string(llvm::sys::Process::GetRandomNumber());
  path::append(model, name);
  int descriptor = -1;
  std::error_code error = fs::openFileForWrite(
      model, descriptor, fs::CD_CreateNew, fs::OF_None,
      fs::all_read | fs::all_write | (executable ? fs::all_exe : fs::no_perms));
  if (error)
    return fail(error.message());
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  if ((error = write(stream)) || (error = fs::rename(model, target))) {
    (void)fs::remove(model);
    return fail(error.message());
  }
  return llvm::Error::success();
}
