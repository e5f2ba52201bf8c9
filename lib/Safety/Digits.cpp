//===- Digits.cpp - Indices whose terms act as digits ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Digits.h"

using namespace mlir;
using namespace mlir::offload;

namespace {
/// A term of the difference of two indices.
struct Digit {
  ModularSum factor;
  /// The atom on each side, if it has one.
  Value atoms[2];
  /// The wide factor, and the greatest value of each atom.
  Value step = {}, last[2] = {};
};
} // namespace

/// Takes the size of each digit's step, and how far its two atoms can differ.
/// If a step outweighs all smaller ones, only equal atoms give a sum of 0.
static Value emitOrdered(Premises &premises,
                         ArrayRef<std::pair<Value, Value>> digits,
                         unsigned bits) {
  Emitter &emit = premises.emit;
  auto spans = llvm::map_to_vector(
      digits, [&](auto digit) { return emit.mul(digit.first, digit.second); });
  Value holds = emit.boolean(true), total = premises.getWide(0);
  for (auto [k, digit] : llvm::enumerate(digits)) {
    Value below = premises.getWide(0);
    for (auto [j, other] : llvm::enumerate(digits))
      if (j != k)
        below = emit.add(
            below, emit.select(emit.le(other.first, digit.first), spans[j], 0));
    holds = emit.both(holds, emit.either(emit.eq(digit.second, 0),
                                         emit.gt(digit.first, below)));
    total = emit.add(total, spans[k]);
  }
  return emit.both(holds, emit.lt(total, premises.getPowerOfTwo(bits)));
}

/// Whether digits can be ordered in any but the smallest launches. The others
/// are better refused now.
static bool isPlausible(ArrayRef<std::pair<Value, Value>> digits) {
  SmallVector<std::pair<double, double>> known;
  for (auto [step, reach] : digits) {
    APInt size, most(64, 1);
    matchPattern(reach, m_ConstantInt(&most));
    if (matchPattern(step, m_ConstantInt(&size)) && !most.isZero())
      known.emplace_back(size.roundToDouble(), most.roundToDouble());
  }
  return llvm::all_of(known, [&](const auto &digit) {
    double below = 0;
    for (const auto &other : known)
      if (&other != &digit && other.first <= digit.first)
        below += other.first * other.second;
    return digit.first > below;
  });
}

/// Gives the terms of two indices that have one factor one digit.
static SmallVector<Digit> matchDigits(const Form &x, const Form &y,
                                      const Polynomials &algebra) {
  SmallVector<Digit> digits;
  for (const auto &[number, factor] : x.factors)
    digits.push_back({factor, {algebra.getAtom(number), {}}});
  std::map<unsigned, ModularSum> left = y.factors;
  for (bool needsOneAtom : {true, false}) {
    for (Digit &digit : digits) {
      auto found = llvm::find_if(left, [&](const auto &term) {
        return term.second.terms == digit.factor.terms &&
               (!needsOneAtom || algebra.getAtom(term.first) == digit.atoms[0]);
      });
      if (digit.atoms[1] || found == left.end())
        continue;
      digit.atoms[1] = algebra.getAtom(found->first);
      left.erase(found);
    }
  }
  for (const auto &[number, factor] : left)
    digits.push_back({factor, {{}, algebra.getAtom(number)}});
  return digits;
}

Value offload::compareDigits(const Form &x, const Form &y,
                             ArrayRef<Operation *> ops, Polynomials &algebra,
                             Premises &premises, SmallVectorImpl<Value> &pins) {
  Emitter &emit = premises.emit;
  ModularSum gap = x.rest - y.rest;
  SmallVector<Digit> digits = matchDigits(x, y, algebra);
  auto isShared = [](const Digit &digit) {
    return digit.atoms[0] == digit.atoms[1];
  };
  if (!algebra.isUniform(gap) || llvm::none_of(digits, isShared))
    return {};
  Value zero = premises.getWide(0), offset = premises.getWide(gap);
  for (Digit &digit : digits) {
    if (!algebra.isUniform(digit.factor))
      return {};
    digit.factor.bits = gap.bits;
    digit.step = premises.getWide(digit.factor);
    for (auto [atom, last, op] : llvm::zip(digit.atoms, digit.last, ops)) {
      Value limit = atom ? premises.findLimit(atom, op) : Value();
      if (atom && !limit)
        return {};
      last = atom ? emit.max(emit.sub(limit, 1), 0) : zero;
    }
  }

  // The gap is either one more digit, or a part of the lowest, together with
  // the loops that a thread makes within its own elements.
  SmallVector<std::pair<Value, Value>> apart, lumped;
  SmallVector<Value> lumpedPins;
  Value low = offset, high = offset;
  bool isShifted = false;
  for (const Digit &digit : digits) {
    apart.emplace_back(premises.getSize(digit.step),
                       emit.max(digit.last[0], digit.last[1]));
    if (isShared(digit))
      pins.push_back(digit.atoms[0]);
    std::optional<int64_t> factor = digit.factor.getConstant();
    if (factor && llvm::all_of(digit.atoms, [&](Value atom) {
          return !atom || algebra.getLoopOfTrip(atom);
        })) {
      for (Value end : {emit.mul(digit.last[0], digit.step),
                        emit.sub(zero, emit.mul(digit.last[1], digit.step))}) {
        low = emit.add(low, emit.min(end, 0));
        high = emit.add(high, emit.max(end, 0));
      }
      continue;
    }
    lumped.push_back(apart.back());
    if (isShared(digit))
      lumpedPins.push_back(digit.atoms[0]);
    // As in x[i] and x[i + 2], which meet unless there are very few threads.
    isShifted |=
        factor && !matchPattern(apart.back().second, m_Constant()) &&
        isTrue(emit.gt(premises.getSize(offset), apart.back().first)) &&
        llvm::all_of(digits, [&](const Digit &other) {
          return isTrue(
              emit.le(premises.getSize(other.step), premises.getSize(offset)));
        });
  }
  apart.emplace_back(premises.getSize(offset),
                     emit.min(premises.getSize(offset), 1));
  lumped.emplace_back(premises.getWide(1), emit.max(high, emit.sub(zero, low)));

  Value holds = emit.boolean(false);
  if (!isShifted && isPlausible(apart))
    holds = emitOrdered(premises, apart, gap.bits);
  if (!lumpedPins.empty() && !isTrue(holds) && isPlausible(lumped)) {
    holds = emit.either(holds, emitOrdered(premises, lumped, gap.bits));
    pins = lumpedPins;
  }
  return isFalse(holds) ? Value() : holds;
}
