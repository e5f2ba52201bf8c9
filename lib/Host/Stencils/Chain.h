//===- Chain.h - Launches as sweeps over shared arrays ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOST_STENCILS_CHAIN_H
#define OFFLOAD_HOST_STENCILS_CHAIN_H

#include "Host/Stencils/StencilBody.h"
#include "Host/Stencils/Trace.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::offload {

/// The headings in an array. A block walks along the first of several
/// dimensions, and a subgroup's lanes lie along the last. Only an array of rank
/// 3 has rows.
enum Heading : uint8_t { Walk, Row, Column };
template <typename T>
using PerHeading = std::array<T, 3>;

/// An array that the launches access only close to each thread's own position.
/// Its values are the trace's.
struct Field {
  enum Kind : uint8_t {
    /// Nothing writes it.
    Input,
    /// A round writes the same elements as any other, before it reads any.
    Transient,
    /// A round may need what the one before it wrote.
    Carried,
  };

  Type getElementType() const { return getElementTypeOrSelf(buffer); }

  Value buffer;
  std::string name;
  Kind kind = Input;
  bool isRead = false;
  /// Whether nothing else can see what is written to it.
  bool isTemporary = false;
  /// The box that the launches' regions fill, for each dimension.
  SmallVector<Value> origin = {}, sizes = {};
  /// Whether the first launch to use that box writes all of it.
  bool isOverwritten = false;
};

/// Where an access is, from its thread's position.
struct Reach {
  struct Offsets {
    /// Several, if it depends on the position, as under a boundary rule.
    SmallVector<int64_t, 2> choices = {0};
    /// The kernel's index, and what its view adds to it.
    Value index, shift;
  };
  bool isOwn() const {
    return llvm::all_of(along, [](const Offsets &offsets) {
      return offsets.choices.size() == 1 && !offsets.choices[0];
    });
  }

  unsigned field = 0;
  PerHeading<Offsets> along;
};

/// A launch. Each thread has the position of the elements that it writes.
struct Sweep {
  LaunchOp launch;
  StencilBody *body;
  /// The launch's axis along each heading, or -1.
  PerHeading<int> axes = {-1, -1, -1};
  /// Whether it has no axis along some dimension.
  bool isEdge = false;
  /// The positions of its threads.
  PerHeading<Value> origin = {}, counts = {};
  /// The loads and stores of fields.
  llvm::MapVector<Operation *, Reach> reaches = {};
  SetVector<unsigned> outputs = {};
};

/// The launches of a trace, as stencils. What that view of them relies on is
/// among the trace's conditions.
struct Chain {
  using FindBody = function_ref<StencilBody *(LaunchOp)>;
  /// Says why, and gives nothing, if they are not stencils.
  static std::optional<Chain> of(Trace &trace, FindBody findBody,
                                 std::string &why);

  /// The heading of each dimension.
  ArrayRef<Heading> getHeadings() const;
  /// Whether a thread reads what another writes.
  bool isStencil() const;

  unsigned rank = 0;
  std::vector<Field> fields;
  std::vector<Sweep> sweeps;
  /// Whether an access reaches round from one edge to the other.
  PerHeading<bool> wraps = {};
  /// The greatest sizes of the fields that are written.
  PerHeading<Value> extents = {};
};

} // namespace mlir::offload

#endif // OFFLOAD_HOST_STENCILS_CHAIN_H
