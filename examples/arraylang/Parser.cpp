//===- Parser.cpp - From source text to a module --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   statement := 'print' sum | name '=' sum
//   sum       := product (('+' | '-') product)*
//   product   := factor ('*' factor)*
//   factor    := atom ('[' sum ']')*
//   atom      := number | '[' number (',' number)* ']' | name | '(' sum ')'
//              | 'iota' '(' number ')' | ('reverse' | 'sum') '(' sum ')'

#include "Parser.h"

#include "Emitter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace arraylang;

constexpr int maxDepth = 200;
constexpr int64_t maxLength = 100'000'000;

namespace {

/// Its methods return null or false after they report an error.
class Parser {
public:
  Parser(llvm::SourceMgr &sources, MLIRContext &context)
      : sources(sources), context(context),
        rest(sources.getMemoryBuffer(sources.getMainFileID())->getBuffer()),
        emitter(here()) {}

  OwningOpRef<ModuleOp> parseProgram() {
    for (skipSpace(); !rest.empty(); skipSpace())
      if (!parseStatement())
        return nullptr;
    return emitter.finish();
  }

private:
  void skipSpace() {
    for (rest = rest.ltrim(); rest.starts_with("#"); rest = rest.ltrim())
      rest = rest.drop_until([](char c) { return c == '\n'; });
  }

  Location here() {
    skipSpace();
    auto [line, column] =
        sources.getLineAndColumn(SMLoc::getFromPointer(rest.begin()));
    StringRef file =
        sources.getMemoryBuffer(sources.getMainFileID())->getBufferIdentifier();
    return FileLineColLoc::get(&context, file, line, column);
  }

  bool accept(StringRef token) {
    skipSpace();
    return rest.consume_front(token);
  }

  bool expect(StringRef token) {
    return accept(token) || fail(here(), "expected '" + token + "'");
  }

  Array fail(Location loc, const Twine &message) {
    emitError(loc, message);
    return {};
  }

  /// Empty if no name is next.
  StringRef takeName() {
    skipSpace();
    if (rest.empty() || !llvm::isAlpha(rest.front()))
      return "";
    StringRef name =
        rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    rest = rest.drop_front(name.size());
    return name;
  }

  bool parseNumber(int64_t &number) {
    Location loc = here();
    return !rest.consumeInteger(10, number) ||
           fail(loc, "expected an integer that fits in 64 bits");
  }

  bool parseStatement() {
    Location loc = here();
    StringRef name = takeName();
    if (name.empty())
      return bool(fail(loc, "expected 'print' or an assignment"));
    Array value = name == "print" || expect("=") ? parseSum() : Array();
    if (value && name == "print")
      emitter.print(loc, value);
    else
      variables[name] = value;
    return bool(value);
  }

  Array parseSum() {
    if (depth == maxDepth)
      return fail(here(), "this expression is nested too deeply");
    llvm::SaveAndRestore deeper(depth, depth + 1);
    return parseChain("+-", &Parser::parseProduct);
  }

  Array parseProduct() { return parseChain("*", &Parser::parseFactor); }

  Array parseChain(StringRef operators, Array (Parser::*parseOperand)()) {
    Array left = (this->*parseOperand)();
    while (left) {
      Location loc = here();
      if (rest.empty() || !operators.contains(rest.front()))
        break;
      char op = rest.front();
      rest = rest.drop_front();
      Array right = (this->*parseOperand)();
      left = right ? emitter.binary(loc, op, left, right) : Array();
    }
    return left;
  }

  Array parseFactor() {
    Array source = parseAtom();
    for (Location loc = here(); source && accept("["); loc = here()) {
      Array positions = parseUpTo("]");
      source = positions ? emitter.pick(loc, source, positions) : Array();
    }
    return source;
  }

  Array parseUpTo(StringRef closer) {
    Array value = parseSum();
    return value && expect(closer) ? value : Array();
  }

  Array parseAtom() {
    Location loc = here();
    if (accept("("))
      return parseUpTo(")");
    if (accept("[")) {
      SmallVector<int64_t> elements;
      do {
        if (!parseNumber(elements.emplace_back()))
          return {};
      } while (accept(","));
      return expect("]") ? emitter.constant(loc, elements.size(), elements)
                         : Array();
    }
    if (StringRef name = takeName(); !name.empty()) {
      if (accept("("))
        return parseCall(loc, name);
      Array value = variables.lookup(name);
      return value ? value : fail(loc, "'" + name + "' has no value");
    }
    if (rest.empty() || !(llvm::isDigit(rest.front()) || rest.front() == '-'))
      return fail(loc, "expected an expression");
    int64_t number = 0;
    return parseNumber(number) ? emitter.constant(loc, {}, number) : Array();
  }

  Array parseCall(Location loc, StringRef name) {
    if (name == "iota") {
      int64_t length = 0;
      if (!parseNumber(length) || !expect(")"))
        return {};
      if (length < 1 || length > maxLength)
        return fail(loc, "the length must be from 1 to " + Twine(maxLength));
      return emitter.iota(loc, length);
    }
    if (name != "sum" && name != "reverse")
      return fail(loc, "there is no function '" + name + "'");
    Array source = parseUpTo(")");
    if (!source)
      return {};
    return name == "sum" ? emitter.sum(loc, source)
                         : emitter.reverse(loc, source);
  }

  llvm::SourceMgr &sources;
  MLIRContext &context;
  StringRef rest;
  Emitter emitter;
  llvm::StringMap<Array> variables;
  int depth = 0;
};

} // namespace

OwningOpRef<ModuleOp> arraylang::parse(llvm::SourceMgr &sources,
                                       MLIRContext &context) {
  return Parser(sources, context).parseProgram();
}
