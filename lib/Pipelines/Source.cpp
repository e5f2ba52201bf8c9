//===- Source.cpp - Reading a program -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Pipelines/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/thread.h"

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
  return parseSourceFile<ModuleOp>(sources, &context);
}

void offload::runOnLargeStack(function_ref<void()> action) {
  llvm::thread(std::optional<unsigned>(1u << 30), action).join();
}
