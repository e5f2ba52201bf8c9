//===- Polynomials.h - A kernel's indices as polynomials --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_ANALYSIS_POLYNOMIALS_H
#define OFFLOAD_LIB_ANALYSIS_POLYNOMIALS_H

#include "Analysis/Facts.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include <map>

namespace mlir::offload {

/// A sum of products of *atoms*, which are numbered. It equals the value that
/// it stands for modulo 2^bits, so it says nothing about wrapping.
struct ModularSum {
  /// The numbers of its atoms, in order.
  using Product = SmallVector<unsigned, 2>;

  ModularSum operator+(const ModularSum &other) const;
  ModularSum operator*(const ModularSum &other) const;
  ModularSum operator-(const ModularSum &other) const {
    return *this + other * of(-1);
  }
  static ModularSum of(int64_t number);
  std::optional<int64_t> getConstant() const;

  /// No coefficient is 0.
  std::map<Product, uint64_t> terms;
  unsigned bits = 64;
};

/// Describes the integers of a prepared kernel, without changing it.
///
/// An atom is a value that is no sum or product. The counter of most loops is
/// `first + step * trip`, and then the atom of its value stands for the trip.
class Polynomials {
public:
  explicit Polynomials(KernelOp kernel);

  /// One value for all that are computed alike, or that give one id.
  Value unify(Value value) const;
  /// Numbered as in `Partition::Id`.
  Value getId(unsigned id) const { return ids[id]; }
  std::optional<unsigned> findId(Value value) const;

  ModularSum get(Value value);
  Value getAtom(unsigned number) const { return atoms[number]; }

  /// Whether the host can compute the very same value for a launch.
  bool isUniform(Value value) const { return uniform.contains(unify(value)); }
  bool isUniform(const ModularSum &x) const;
  /// The op that gives the value, if equal operands give equal results.
  Operation *getFunction(Value value) const;
  /// The loop whose trip an atom is.
  scf::ForOp getLoopOfTrip(Value atom) const { return trips.lookup(atom); }

  /// A uniform length that the range of a loop does not exceed, if it is not
  /// empty.
  std::optional<ModularSum> findSpan(scf::ForOp loop);

  /// What the branches and covers around `op` say.
  SmallVector<Fact> describePath(Operation *op) const;

private:
  void add(Operation *op);
  void addIndices(ViewOp view);
  bool isFunction(Operation *op) const;
  ModularSum makeAtom(Value value);
  ModularSum expand(Value value);

  mutable KernelOp kernel;
  Block idOps;
  SmallVector<Value> ids, atoms;
  DenseMap<Value, Value> unified;
  DenseMap<Value, unsigned> numbers, depths;
  DenseMap<size_t, SmallVector<Operation *, 1>> functions;
  DenseSet<Value> uniform;
  DenseMap<Value, scf::ForOp> trips;
  DenseMap<Value, ModularSum> known;
};

} // namespace mlir::offload

#endif // OFFLOAD_LIB_ANALYSIS_POLYNOMIALS_H
