//===- Template.cpp - MLIR text with blanks to fill in --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arrays/Template.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::offload;

static void expect(bool holds, const Twine &what, StringRef where) {
  if (!holds)
    llvm::report_fatal_error("a kernel template lacks " + what +
                             " at: " + where.take_front(60));
}

static bool isInName(char c) { return llvm::isAlnum(c) || c == '_'; }

namespace {

struct Operator {
  StringRef sign;
  int precedence;
  /// The op, and for a comparison its predicate.
  StringRef op;
  int64_t (*fold)(int64_t, int64_t);
};

/// Turns expressions into ops. A term is a number, or else a value's name.
class Expressions {
public:
  /// Takes one expression from the start of `text`.
  std::string read(StringRef &text, StringRef type, int precedence = 0);
  /// The name of a term's value.
  std::string materialize(const std::string &term, StringRef type);

  /// The ops that are still to be written out.
  SmallVector<std::string> ops;

private:
  std::string readOperand(StringRef &text, StringRef type);
  std::string readCall(StringRef name, StringRef &text, StringRef type);
  std::string apply(StringRef sign, const std::string &a, const std::string &b,
                    StringRef type);
  std::string emit(const Twine &op) {
    std::string name = "%_" + std::to_string(count++);
    ops.push_back((name + " = " + op).str());
    return name;
  }

  unsigned count = 0;
};

class Instantiator {
public:
  explicit Instantiator(Variables variables)
      : variables(std::move(variables)) {}

  void include(StringRef name);

  std::string result;

private:
  void run(ArrayRef<std::string> statements);
  void write(StringRef statement);
  std::string substitute(StringRef text);
  int64_t evaluate(StringRef text);

  Variables variables;
  Expressions expressions;
};

} // namespace

#define FOLD(expression)                                                       \
  [](int64_t a, int64_t b) -> int64_t { return expression; }
/// A sign comes before those that it starts with.
static const Operator operators[] = {{"||", 1, "ori", FOLD(a || b)},
                                     {"&&", 2, "andi", FOLD(a && b)},
                                     {"|", 3, "ori", FOLD(a | b)},
                                     {"^", 4, "xori", FOLD(a ^ b)},
                                     {"&", 5, "andi", FOLD(a & b)},
                                     {"<<", 8, "shli", FOLD(a << b)},
                                     {">>", 8, "shrui", FOLD(a >> b)},
                                     {"==", 6, "cmpi eq,", FOLD(a == b)},
                                     {"!=", 6, "cmpi ne,", FOLD(a != b)},
                                     {"<=", 7, "cmpi sle,", FOLD(a <= b)},
                                     {">=", 7, "cmpi sge,", FOLD(a >= b)},
                                     {"<", 7, "cmpi slt,", FOLD(a < b)},
                                     {">", 7, "cmpi sgt,", FOLD(a > b)},
                                     {"+", 9, "addi", FOLD(a + b)},
                                     {"-", 9, "subi", FOLD(a - b)},
                                     {"*", 10, "muli", FOLD(a * b)},
                                     {"/", 10, "divui", FOLD(a / b)},
                                     {"%", 10, "remui", FOLD(a % b)},
                                     {"min", 0, "minsi", FOLD(std::min(a, b))},
                                     {"max", 0, "maxsi", FOLD(std::max(a, b))}};
#undef FOLD

static const Operator *findOperator(StringRef text) {
  const Operator *found = llvm::find_if(
      operators, [&](const Operator &op) { return text.starts_with(op.sign); });
  return found == std::end(operators) ? nullptr : found;
}

static bool take(StringRef &text, StringRef sign) {
  text = text.ltrim();
  return text.consume_front(sign);
}

std::string Expressions::materialize(const std::string &term, StringRef type) {
  return term[0] == '%' ? term : emit("arith.constant " + term + " : " + type);
}

std::string Expressions::apply(StringRef sign, const std::string &a,
                               const std::string &b, StringRef type) {
  const Operator &op = *findOperator(sign);
  int64_t x = 0, y = 0;
  if (llvm::to_integer(a, x) && llvm::to_integer(b, y))
    return std::to_string(op.fold(x, y));
  if (sign == "||" || sign == "&&")
    type = "i1";
  std::string left = materialize(a, type), right = materialize(b, type);
  return emit("arith." + op.op + " " + left + ", " + right + " : " + type);
}

std::string Expressions::readCall(StringRef name, StringRef &text,
                                  StringRef type) {
  StringRef from = name == "index" ? "i32" : name == "i32" ? "index" : type;
  std::string a = read(text, from), b = take(text, ",") ? read(text, from) : "";
  expect(take(text, ")"), "')'", text);
  if (name == "index" || name == "i32")
    return emit("arith.index_castui " + materialize(a, from) + " : " + from +
                " to " + name);
  if (name == "ceil")
    return apply("/", apply("+", a, apply("-", b, "1", type), type), b, type);
  if (name == "popcount")
    return emit("math.ctpop " + a + " : " + type);
  if (uint64_t known = 0; name == "width" && llvm::to_integer(a, known))
    return std::to_string(llvm::bit_width(known));
  if (name == "width")
    return apply("-", type == "i32" ? "32" : "64",
                 emit("math.ctlz " + a + " : " + type), type);
  expect(name == "min" || name == "max", "a known function", name);
  return apply(name, a, b, type);
}

std::string Expressions::readOperand(StringRef &text, StringRef type) {
  if (take(text, "(")) {
    std::string inner = read(text, type);
    expect(take(text, ")"), "')'", text);
    return inner;
  }
  if (take(text, "-"))
    return apply("-", "0", readOperand(text, type), type);
  if (take(text, "~"))
    return apply("^", readOperand(text, type), "-1", type);
  if (take(text, "!"))
    return apply("==", readOperand(text, type), "0", "i1");
  StringRef name = text.take_while(isInName);
  expect(!name.empty(), "an operand", text);
  text = text.drop_front(name.size());
  if (text.consume_front("("))
    return readCall(name, text, type);
  return llvm::isDigit(name[0]) ? name.str() : "%" + name.str();
}

std::string Expressions::read(StringRef &text, StringRef type, int precedence) {
  std::string term = readOperand(text, type);
  while (const Operator *op = findOperator(text.ltrim())) {
    if (op->precedence <= precedence)
      return term;
    take(text, op->sign);
    term = apply(op->sign, term, read(text, type, op->precedence), type);
  }
  if (precedence || !take(text, "?"))
    return term;
  std::string yes = read(text, type);
  expect(take(text, ":"), "':'", text);
  std::string no = read(text, type);
  if (term[0] != '%')
    return term == "0" ? no : yes;
  yes = materialize(yes, type);
  no = materialize(no, type);
  return emit("arith.select " + term + ", " + yes + ", " + no + " : " + type);
}

std::string Instantiator::substitute(StringRef text) {
  std::string done;
  for (size_t at = 0; (at = text.find('$')) != StringRef::npos;) {
    done += text.take_front(at);
    StringRef name = text.drop_front(at + 1).take_while(isInName);
    text = text.drop_front(at + 1 + name.size());
    expect(variables.contains(name), "the variable " + name, text);
    done += variables[name];
    if (variables[name].empty() && !text.consume_front(", ") &&
        StringRef(done).ends_with(", "))
      done.resize(done.size() - 2);
  }
  return done + text.str();
}

int64_t Instantiator::evaluate(StringRef text) {
  std::string plain = substitute(text);
  StringRef rest = plain;
  int64_t value = 0;
  expect(llvm::to_integer(expressions.read(rest, "index"), value) &&
             rest.trim().empty(),
         "a constant", text);
  return value;
}

void Instantiator::write(StringRef statement) {
  std::string plain = substitute(statement), line;
  for (StringRef text = plain; !text.empty();) {
    StringRef type = text.consume_front("%{")      ? "index"
                     : text.consume_front("%i32{") ? "i32"
                                                   : "";
    if (type.empty()) {
      line += text.front();
      text = text.drop_front();
      continue;
    }
    std::string term =
        expressions.materialize(expressions.read(text, type), type);
    expect(take(text, "}"), "'}'", text);
    // In `%x = %{...}`, the op that gives the value takes the name.
    if (text.empty() && StringRef(line).ends_with(" = ")) {
      auto *op = llvm::find_if(expressions.ops, [&](StringRef next) {
        return next.starts_with(term + " = ");
      });
      expect(op != expressions.ops.end(), "an operator", statement);
      term = op->substr(term.size() + 3);
    }
    line += term;
  }
  for (const std::string &op : std::exchange(expressions.ops, {}))
    result += op + "\n";
  result += line + "\n";
}

/// How many statements come before the first `directive` that is not nested.
static size_t countUntil(ArrayRef<std::string> statements,
                         StringRef directive) {
  int depth = 0;
  return llvm::find_if(statements,
                       [&](StringRef next) {
                         if (!depth && next == directive)
                           return true;
                         depth += next.starts_with("$if ") +
                                  next.starts_with("$for ") - (next == "$end");
                         return false;
                       }) -
         statements.begin();
}

void Instantiator::run(ArrayRef<std::string> statements) {
  while (!statements.empty()) {
    StringRef text = statements.consume_front();
    auto takeBody = [&] {
      ArrayRef<std::string> body =
          statements.take_front(countUntil(statements, "$end"));
      expect(body.size() < statements.size(), "'$end'", text);
      statements = statements.drop_front(body.size() + 1);
      return body;
    };
    if (text.consume_front("$include ")) {
      include(text);
    } else if (text.consume_front("$let ")) {
      auto [name, expression] = text.split(" = ");
      std::string value = std::to_string(evaluate(expression));
      variables[name] = value;
    } else if (text.consume_front("$if ")) {
      ArrayRef<std::string> body = takeBody();
      size_t middle = countUntil(body, "$else");
      run(evaluate(text) ? body.take_front(middle)
                         : body.drop_front(std::min(middle + 1, body.size())));
    } else if (text.consume_front("$for ")) {
      ArrayRef<std::string> body = takeBody();
      for (int64_t j = 0, count = evaluate(text); j < count; ++j) {
        variables["j"] = std::to_string(j);
        run(body);
      }
    } else {
      write(text);
    }
  }
}

void Instantiator::include(StringRef name) {
  StringRef source = getTemplate(name);
  expect(!source.empty(), "a file", name);
  std::vector<std::string> statements;
  size_t indent = 0;
  for (StringRef line : llvm::split(source, '\n')) {
    StringRef text = line.ltrim();
    if (text.empty() || text.starts_with("//"))
      continue;
    size_t depth = line.size() - text.size();
    if (depth >= indent + 4) {
      statements.back() += " " + text.str();
      continue;
    }
    statements.push_back(text.str());
    indent = depth;
  }
  run(statements);
}

std::string offload::expandTemplate(StringRef name, Variables variables) {
  Instantiator instantiator(std::move(variables));
  instantiator.include(name);
  return instantiator.result;
}
