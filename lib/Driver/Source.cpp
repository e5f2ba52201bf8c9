//===- Source.cpp - Reading a program -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

#include <mutex>
#include <pthread.h>
#include <sys/resource.h>

using namespace mlir;
using namespace mlir::offload;

constexpr int maxNesting = 256;

/// The first place where brackets nest too deep, if any.
static size_t findTooDeep(StringRef text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at], next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (c == '"') {
      while (++at < text.size() && text[at] != '"')
        at += text[at] == '\\';
    } else if (c == '/' && next == '/') {
      at = std::min(text.find('\n', at), text.size());
    } else if ((c == '-' && next == '>') ||
               ((c == '<' || c == '>') && next == '=')) {
      ++at;
    } else if (StringRef("([{<").contains(c) && ++depth > maxNesting) {
      return at;
    } else if (StringRef(")]}>").contains(c)) {
      depth = std::max(depth - 1, 0);
    }
  }
  return StringRef::npos;
}

std::unique_ptr<llvm::MemoryBuffer> offload::screenSource(
    std::unique_ptr<llvm::MemoryBuffer> buffer,
    function_ref<void(StringRef, unsigned, unsigned, const Twine &)> refuse) {
  if (isBytecode(*buffer))
    return buffer;
  StringRef text = buffer->getBuffer(), name = buffer->getBufferIdentifier();
  if (size_t at = findTooDeep(text); at != StringRef::npos) {
    StringRef before = text.take_front(at);
    refuse(name, before.count('\n') + 1, at - before.rfind('\n'),
           "brackets nest more than " + Twine(maxNesting) + " deep");
    return nullptr;
  }
  if (text.consume_front("\xEF\xBB\xBF"))
    return llvm::MemoryBuffer::getMemBufferCopy(text, name);
  return buffer;
}

/// The parser drops the names of a function's arguments, but says where they
/// were.
static void nameArguments(ModuleOp module, llvm::SourceMgr &sources) {
  unsigned id = sources.getMainFileID();
  StringRef file = sources.getMemoryBuffer(id)->getBufferIdentifier();
  for (auto function : module.getOps<func::FuncOp>()) {
    for (BlockArgument argument : function.getBody().getArguments()) {
      auto loc = dyn_cast<FileLineColLoc>(argument.getLoc());
      if (!loc || loc.getFilename() != file)
        continue;
      const char *at =
          sources.FindLocForLineAndColumn(id, loc.getLine(), loc.getColumn())
              .getPointer();
      if (!at || *at++ != '%')
        continue;
      StringRef name =
          StringRef(at, sources.getMemoryBuffer(id)->getBufferEnd() - at)
              .take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
      if (!name.empty() && !llvm::isDigit(name[0]))
        argument.setLoc(
            NameLoc::get(StringAttr::get(module.getContext(), name), loc));
    }
  }
}

OwningOpRef<ModuleOp>
offload::parseSource(std::unique_ptr<llvm::MemoryBuffer> buffer,
                     llvm::SourceMgr &sources, MLIRContext &context) {
  buffer = screenSource(std::move(buffer), [&](StringRef file, unsigned line,
                                               unsigned column,
                                               const Twine &message) {
    emitError(FileLineColLoc::get(&context, file, line, column), message);
  });
  if (!buffer)
    return nullptr;
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (module)
    nameArguments(*module, sources);
  return module;
}

void offload::runOnLargeStack(function_ref<void()> action) {
  static thread_local bool isLarge = false;
  if (isLarge)
    return action();
  // The stack costs only addresses. Where those are limited, callers take turns
  // on a smaller one.
  static std::mutex turn;
  std::unique_lock lock(turn, std::defer_lock);
  uint64_t bytes = 1 << 30;
  if (rlimit limit;
      !getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur != RLIM_INFINITY) {
    bytes = std::min<uint64_t>(bytes, llvm::bit_floor(limit.rlim_cur / 16));
    lock.lock();
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread;
  int error = pthread_create(
      &thread, &attributes,
      [](void *run) -> void * {
        isLarge = true;
        (*static_cast<function_ref<void()> *>(run))();
        return nullptr;
      },
      &action);
  pthread_attr_destroy(&attributes);
  // The caller's own stack is enough for all but very long programs.
  if (error)
    return action();
  pthread_join(thread, nullptr);
}
