//===- TensorCores.cpp - NVIDIA's matrix instructions ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Target/NVPTX/TensorCores.h"

#include "Dialect/Values.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::offload;

static Values unpackStruct(Emitter &emit, Value all) {
  Values values;
  for (size_t i :
       llvm::seq(cast<LLVM::LLVMStructType>(all.getType()).getBody().size()))
    values.push_back(LLVM::ExtractValueOp::create(emit, all, int64_t(i)));
  return values;
}

static Type getStruct(Type element, size_t count) {
  return LLVM::LLVMStructType::getLiteral(element.getContext(),
                                          SmallVector<Type>(count, element));
}

static void call(Emitter &emit, const Twine &name, ValueRange operands = {}) {
  LLVM::CallIntrinsicOp::create(emit, emit.getStringAttr("llvm.nvvm." + name),
                                operands);
}

static Value call(Emitter &emit, const Twine &name, ValueRange operands,
                  Type type) {
  return LLVM::CallIntrinsicOp::create(
             emit, type, emit.getStringAttr("llvm.nvvm." + name), operands)
      .getResult(0);
}

/// The registers of a fragment, as `mma` takes them.
static Values getRegisters(Emitter &emit, Value fragment) {
  Type element = getElementTypeOrSelf(fragment), i32 = emit.getI32Type();
  if (element.getIntOrFloatBitWidth() == 16)
    fragment = LLVM::BitcastOp::create(emit, VectorType::get(4, i32), fragment);
  Values registers;
  for (int64_t i = 0; i < 4; ++i) {
    Value value =
        LLVM::ExtractElementOp::create(emit, fragment, emit.constant(i32, i));
    if (element.isF16())
      value = LLVM::BitcastOp::create(emit, VectorType::get(2, element), value);
    else if (element.isF32())
      value = call(emit, "f2tf32.rna", value, i32);
    registers.push_back(value);
  }
  return registers;
}

/// Runs text that updates `sums`, which are its first operands.
static Values emitUpdate(Emitter &emit, StringRef text, ValueRange sums,
                         ValueRange words = {}) {
  std::string constraints;
  for (size_t i = 0; i < sums.size(); ++i)
    constraints += "=f,";
  for (size_t i = 0; i < words.size(); ++i)
    constraints += "l,";
  for (size_t i = 0; i < sums.size(); ++i)
    constraints += std::to_string(i) + ",";
  Values operands = words;
  llvm::append_range(operands, sums);
  return unpackStruct(
      emit, LLVM::InlineAsmOp::create(
                emit, getStruct(emit.getF32Type(), sums.size()), operands, text,
                constraints + "~{memory}",
                /*has_side_effects=*/true, /*is_align_stack=*/false,
                LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr())
                .getRes());
}

/// A `wgmma` descriptor for 16 terms of a tile. Its fields count 16 bytes.
static Value describe(Emitter &emit, Value tile, bool isTransposed,
                      int64_t part) {
  constexpr int64_t line = 128 / 16, swizzles128 = int64_t(1) << 62;
  // From 64 rows to the next 64, which counts only if it is transposed; and
  // from 8 lines to the next 8.
  int64_t leading = isTransposed ? 64 * line : 1, stride = 8 * line;
  Value address = LLVM::PtrToIntOp::create(emit, emit.getI32Type(), tile);
  Value low = emit.add(emit.div(emit.both(address, 0x3FFFF), 16),
                       part * (isTransposed ? 16 * line : 2) + (leading << 16));
  return emit.either(emit.convert(low, emit.getI64Type(), /*isSigned=*/false),
                     stride << 32 | swizzles128);
}

namespace {

class TensorCores : public MatrixUnits {
public:
  explicit TensorCores(int capability) : capability(capability) {}

  void lower(Emitter &emit, CopyAheadOp op, Value to,
             Value from) const override {
    int64_t bytes = *getPackedBits(op.getValue().getType()) / 8;
    Value global = LLVM::AddrSpaceCastOp::create(
        emit, LLVM::LLVMPointerType::get(emit.getContext(), 1), from);
    // Only the widest copy can pass the first cache by.
    call(emit,
         Twine("cp.async.") + (bytes == 16 ? "cg" : "ca") + ".shared.global." +
             Twine(bytes),
         {to, global});
  }

  void lower(Emitter &emit, EndCopiesOp) const override {
    call(emit, "cp.async.commit.group");
  }

  void lower(Emitter &emit, AwaitCopiesOp op) const override {
    call(emit, "cp.async.wait.group",
         emit.constant(emit.getI32Type(), op.getPending()));
    if (op.getForGroups())
      call(emit, "fence.proxy.async.shared_cta");
  }

  Value lower(Emitter &emit, DealOp op, Value row) const override {
    Type i32 = emit.getI32Type();
    Value fragment = LLVM::PoisonOp::create(emit, VectorType::get(4, i32));
    Value loaded = call(emit,
                        Twine("ldmatrix.sync.aligned.m8n8.x4") +
                            (op.getTransposed() ? ".trans" : "") + ".b16",
                        row, getStruct(i32, 4));
    for (auto [index, word] : llvm::enumerate(unpackStruct(emit, loaded)))
      fragment = LLVM::InsertElementOp::create(
          emit, fragment, word, emit.constant(i32, int64_t(index)));
    return LLVM::BitcastOp::create(emit, op.getType(), fragment);
  }

  Values lower(Emitter &emit, MultiplyOp op) const override;
  Values lower(Emitter &emit, GroupMultiplyOp op, Value rows,
               Value columns) const override;

  Values lower(Emitter &emit, GroupAwaitOp op) const override {
    return emitUpdate(emit, "wgmma.wait_group.sync.aligned 0;", op.getSums());
  }

private:
  /// For 16 rows and 8 columns.
  Values multiply(Emitter &emit, Type element, ValueRange a, ValueRange b,
                  Values sums) const;

  int capability;
};

} // namespace

Values TensorCores::multiply(Emitter &emit, Type element, ValueRange a,
                             ValueRange b, Values sums) const {
  Type sum = sums[0].getType();
  if (element.isF64() && capability < 90) {
    for (size_t i = 0; i < 4; ++i) {
      Value *half = &sums[i % 2 * 2];
      llvm::copy(unpackStruct(emit, call(emit, "mma.m8n8k4.row.col.f64",
                                         {a[i], b[i / 2], half[0], half[1]},
                                         getStruct(sum, 2))),
                 half);
    }
    return sums;
  }
  StringRef name = element.isF16()    ? "m16n8k16.row.col.f32.f32"
                   : element.isBF16() ? "m16n8k16.row.col.bf16"
                   : element.isF32()  ? "m16n8k8.row.col.tf32"
                                      : "m16n8k8.row.col.f64";
  Values operands = a;
  llvm::append_range(operands, b);
  operands.append(sums);
  return unpackStruct(emit,
                      call(emit, "mma." + name, operands, getStruct(sum, 4)));
}

Values TensorCores::lower(Emitter &emit, MultiplyOp op) const {
  auto split = [&](Value fragment) { return getRegisters(emit, fragment); };
  auto columns = llvm::map_to_vector(op.getColumns(), split);
  Values results;
  for (const Values &a : llvm::map_to_vector(op.getRows(), split))
    for (ArrayRef<Value> b : columns)
      for (size_t half : {0, 2})
        results.append(multiply(emit, getElementTypeOrSelf(op.getRows()[0]), a,
                                b.slice(half, 2),
                                op.getSums().slice(results.size(), 4)));
  return results;
}

Values TensorCores::lower(Emitter &emit, GroupMultiplyOp op, Value rows,
                          Value columns) const {
  size_t count = op.getSums().size();
  std::string sums = "$0", text = "wgmma.fence.sync.aligned;\n";
  for (size_t i = 1; i < count; ++i)
    sums += ", $" + std::to_string(i);
  Values descriptors;
  for (int64_t part = 0; part < 4; ++part) {
    size_t first = count + descriptors.size();
    text += llvm::formatv(
        "wgmma.mma_async.sync.aligned.m64n{0}k16.f32.{1}.{1} {2}, ${3}, ${4}, "
        "1, 1, 1, {5}, {6};\n",
        2 * count,
        getElementTypeOrSelf(op.getMemref()).isF16() ? "f16" : "bf16",
        "{" + sums + "}", first, first + 1, int(op.getRowsTransposed()),
        int(op.getColumnsTransposed()));
    descriptors.push_back(describe(emit, rows, op.getRowsTransposed(), part));
    descriptors.push_back(
        describe(emit, columns, op.getColumnsTransposed(), part));
  }
  text += "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 1;";
  return emitUpdate(emit, text, op.getSums(), descriptors);
}

std::unique_ptr<MatrixUnits> offload::createTensorCores(int capability) {
  return std::make_unique<TensorCores>(capability);
}
