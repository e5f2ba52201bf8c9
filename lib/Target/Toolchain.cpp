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

std::string offload::findProgram(StringRef name) {
  std::string own = ifExists(Twine(OFFLOAD_LLVM_TOOLS "/") + name);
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
  for (const std::string &folder : {path::parent_path(findOwnFile(false)).str(),
                                    std::string(OFFLOAD_LLVM_LIBRARIES),
                                    path::parent_path(findOwnFile(true)).str()})
    // The name without a version may be in a development package alone.
    for (StringRef version : {"", "." OFFLOAD_LLVM_VERSION, ".5"})
      if (std::string file = ifExists(folder + "/" + name + version);
          !file.empty())
        return file;
  return "";
}

llvm::Expected<std::vector<std::string>> offload::getLinkCommand() {
  std::string clang = ifExists(OFFLOAD_LLVM_TOOLS "/clang++");
  std::vector<std::string> command = {clang.empty() ? findProgram("c++")
                                                    : clang};
  if (command[0].empty())
    return makeError("linking needs clang++ or c++, and neither was found");
  if (!clang.empty() && fs::exists(OFFLOAD_LLVM_TOOLS "/ld.lld"))
    command.emplace_back("-fuse-ld=lld");
  command.insert(command.end(), {"-o", "{out}", "{in}", "-Wl,--as-needed"});
  return command;
}

void offload::addLibrary(std::vector<std::string> &command, StringRef name) {
  std::string file = findLibrary(name);
  if (file.empty())
    return;
  command.push_back(file);
  // Unlike -Wl, this does not split a path at its commas.
  if (!name.ends_with(".a"))
    command.insert(command.end(), {"-Xlinker", "-rpath", "-Xlinker",
                                   path::parent_path(file).str()});
}

llvm::Expected<std::string>
offload::runOnBytes(std::vector<std::string> command, StringRef input,
                    StringRef suffix) {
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
