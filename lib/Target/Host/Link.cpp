//===- Link.cpp - Linking code for a host ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/Host/Link.h"

#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <dlfcn.h>
#include <link.h>

using namespace mlir;
using namespace mlir::offload;
using Command = std::vector<std::string>;

/// The file that this machine's loader takes for a library.
static std::string findLoaded(const char *name) {
  link_map *map = nullptr;
  void *handle = dlopen(name, RTLD_LAZY);
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&map)))
    return "";
  return map->l_name;
}

/// A shared object needs no development files: the C library will do as it is.
static llvm::Expected<std::string> linkAlone(StringRef object,
                                             const std::string &lld,
                                             Linked kind,
                                             ArrayRef<std::string> libraries) {
  Command command = {lld,  "-shared", "--eh-frame-hdr", "--threads=1",
                     "-o", "{out}",   "{in}",           "--as-needed"};
  if (kind == Linked::Image)
    command.insert(command.end(), {"--no-undefined", "-Bsymbolic"});
  for (const std::string &file : libraries) {
    command.push_back(file);
    // Kernels that name no folder run wherever they are copied.
    if (kind != Linked::Image || object.contains("__kmpc_"))
      command.insert(command.end(),
                     {"-rpath", llvm::sys::path::parent_path(file).str()});
  }
  for (const char *name :
       {"libm.so.6", "libpthread.so.0", "libdl.so.2", "libc.so.6"})
    if (std::string file = findLoaded(name); !file.empty())
      command.push_back(file);
  return runOnBytes(command, object, ".o");
}

static llvm::Expected<Command> findDriver(const llvm::Triple &triple,
                                          bool isNative) {
  if (!isNative) {
    std::string name = (triple.getArchName() + "-linux-gnu-g++").str();
    if (std::string cross = findProgram(name); !cross.empty())
      return Command{cross};
    return makeError("linking for " + triple.getArchName() + " needs " + name +
                     ", which was not found");
  }
  if (std::string clang = findLLVMProgram("clang++"); !clang.empty())
    return findLLVMProgram("ld.lld").empty() ? Command{clang}
                                             : Command{clang, "-fuse-ld=lld"};
  for (StringRef name : {"c++", "clang++"})
    if (std::string driver = findProgram(name); !driver.empty())
      return Command{driver};
  return makeError("linking needs clang++ or c++, and neither was found");
}

llvm::Expected<std::string> offload::linkForHost(StringRef object,
                                                 StringRef triple, Linked kind,
                                                 ArrayRef<StringRef> libraries,
                                                 ArrayRef<std::string> flags) {
  bool isNative = triple == llvm::sys::getProcessTriple();
  if (!isNative && kind == Linked::Executable && flags.empty())
    return makeError("an executable for another host needs the runtime as "
                     "built for it; add --link=FOLDER/liboffload_runtime.a");
  Command files;
  if (isNative) {
    for (StringRef name : libraries)
      files.push_back(findLibrary(name));
    files.push_back(findShipped("libgcc.a"));
    llvm::erase(files, "");
  }
  if (std::string lld = findShipped("ld.lld");
      !lld.empty() && isNative && kind != Linked::Executable && flags.empty())
    return linkAlone(object, lld, kind, files);

  Command command;
  if (llvm::Error error =
          findDriver(llvm::Triple(triple), isNative).moveInto(command))
    return error;
  command.insert(command.end(), {"-o", "{out}", "{in}", "-Wl,--as-needed"});
  llvm::append_range(command, flags);
  if (kind != Linked::Executable)
    command.emplace_back("-shared");
  if (kind == Linked::Image)
    command.insert(command.end(),
                   {"-nostartfiles", "-Wl,--no-undefined", "-Wl,-Bsymbolic"});
  for (const std::string &file : files) {
    command.push_back(file);
    // Unlike -Wl, this does not split a path at its commas.
    if (!StringRef(file).ends_with(".a"))
      command.insert(command.end(), {"-Xlinker", "-rpath", "-Xlinker",
                                     llvm::sys::path::parent_path(file).str()});
  }
  // Before glibc 2.34, these were not part of the C library.
  command.insert(command.end(), {"-lpthread", "-ldl"});
  return runOnBytes(command, object, ".o");
}
