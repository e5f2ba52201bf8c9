//===- Inverses.cpp - What the pinned atoms give back ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Safety/Inverses.h"

#include "Analysis/Residues.h"

using namespace mlir;
using namespace mlir::offload;

/// A share of an id that holds in the threads that reach any of the ops.
static std::optional<Premises::Share>
findShare(Value value, ArrayRef<Operation *> ops, Premises &premises) {
  std::optional<Premises::Share> share = premises.findShare(value, ops[0]);
  for (Operation *op : ops.drop_front())
    if (share)
      share->isExact = premises.emit.both(
          share->isExact, premises.findShare(value, op)->isExact);
  return share;
}

SmallVector<Recovered> offload::recoverIds(ArrayRef<Value> known,
                                           ArrayRef<Operation *> ops,
                                           Polynomials &algebra,
                                           Premises &premises) {
  Emitter &emit = premises.emit;
  SmallVector<Premises::Share> shares;
  SmallVector<Residue> residues;
  for (Value atom : known) {
    if (std::optional<Residue> residue = matchResidue(atom)) {
      if (residue->kind != Residue::Masked &&
          algebra.isUniform(residue->modulus))
        residues.push_back(*residue);
    } else if (auto share = matchQuotient(atom) ? findShare(atom, ops, premises)
                                                : std::nullopt) {
      shares.push_back(*share);
    }
  }
  // From t / (d * m) and t / d % m follows t / d.
  SmallVector<Recovered> recovered;
  for (size_t next = 0; next < shares.size(); ++next) {
    Premises::Share coarse = shares[next];
    if (coarse.divisor.getConstant() == 1)
      recovered.push_back(
          {coarse.id,
           emit.both(coarse.isExact, emit.eq(coarse.wideDivisor, 1))});
    llvm::erase_if(residues, [&](const Residue &residue) {
      std::optional<Premises::Share> fine =
          findShare(residue.dividend, ops, premises);
      if (!fine || fine->id != coarse.id ||
          (fine->divisor * algebra.get(residue.modulus)).terms !=
              coarse.divisor.terms)
        return false;
      Value product =
          emit.mul(fine->wideDivisor, premises.getWide(residue.modulus));
      fine->isExact = emit.both(emit.both(fine->isExact, coarse.isExact),
                                emit.eq(product, coarse.wideDivisor));
      shares.push_back(*fine);
      return true;
    });
  }
  return recovered;
}

Value offload::undoXor(Value atom, function_ref<bool(Value)> isSame) {
  auto op = atom.getDefiningOp<arith::XOrIOp>();
  if (!op || getIntegerWidth(atom) > 64)
    return nullptr;
  return isSame(op.getRhs())   ? op.getLhs()
         : isSame(op.getLhs()) ? op.getRhs()
                               : Value();
}
