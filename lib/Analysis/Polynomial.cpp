//===- Polynomial.cpp - Integer values as sums of products ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Polynomial.h"

using namespace mlir;
using namespace mlir::offload;

using Term = Polynomial::Term;

/// Two factors multiply without overflow.
constexpr int64_t maxFactor = int64_t(1) << 31;
constexpr size_t maxTerms = 24, maxDegree = 5;

std::optional<Term> Term::divide(const Term &divisor) const {
  if (factor % divisor.factor)
    return std::nullopt;
  Term rest{factor / divisor.factor, atoms};
  for (Value atom : divisor.atoms) {
    auto *found = llvm::find(rest.atoms, atom);
    if (found == rest.atoms.end())
      return std::nullopt;
    rest.atoms.erase(found);
  }
  return rest;
}

Polynomial::Polynomial(const Term &term)
    : isTooLarge(term.factor > maxFactor || term.factor < -maxFactor ||
                 term.atoms.size() > maxDegree) {
  if (term.factor && !isTooLarge)
    terms.push_back(term);
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  sum.isTooLarge |= other.isTooLarge;
  for (Term term : other.terms) {
    auto *like = llvm::find_if(sum.terms, [&](const Term &mine) {
      return std::is_permutation(mine.atoms.begin(), mine.atoms.end(),
                                 term.atoms.begin(), term.atoms.end());
    });
    if (like != sum.terms.end()) {
      term.factor += like->factor;
      sum.terms.erase(like);
    }
    Polynomial one(term);
    sum.isTooLarge |= one.isTooLarge || sum.terms.size() == maxTerms;
    if (!sum.isTooLarge)
      sum.terms.append(one.terms);
  }
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial product;
  product.isTooLarge = isTooLarge || other.isTooLarge;
  for (const Term &mine : terms)
    for (Term term : other.terms) {
      term.factor *= mine.factor;
      term.atoms.append(mine.atoms);
      product = product + term;
    }
  return product;
}

std::pair<Polynomial, Polynomial> Polynomial::divide(const Term &divisor,
                                                     bool toNearest) const {
  Polynomial quotient;
  for (const Term &term : terms) {
    if (std::optional<Term> exact = term.divide(divisor))
      quotient = quotient + *exact;
    else if (term.atoms.empty() && divisor.atoms.empty())
      quotient =
          quotient + llvm::divideFloorSigned(
                         term.factor + (toNearest ? divisor.factor / 2 : 0),
                         divisor.factor);
  }
  return {quotient, *this - quotient * divisor};
}

Polynomial Polynomial::substitute(
    function_ref<std::optional<Polynomial>(Value, const Term &)> replace)
    const {
  Polynomial sum;
  sum.isTooLarge = isTooLarge;
  for (const Term &term : terms) {
    Polynomial product = term.factor;
    for (Value own : term.atoms)
      product = product * replace(own, term).value_or(atom(own));
    sum = sum + product;
  }
  return sum;
}

Value Polynomial::emit(Emitter &emit, function_ref<Value(Value)> lookup) const {
  Value sum = emit.index(0);
  for (const Term &term : terms) {
    Value product = emit.index(term.factor);
    for (Value own : term.atoms)
      product = emit.mul(emit.toIndex(lookup ? lookup(own) : own), product);
    sum = emit.add(product, sum);
  }
  return sum;
}
