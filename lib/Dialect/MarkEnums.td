//===- MarkEnums.td - Stages and roles ---------------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_DIALECT_MARKENUMS_TD
#define OFFLOAD_LIB_DIALECT_MARKENUMS_TD

include "mlir/IR/EnumAttr.td"

def Offload_Stage : I32EnumAttr<"Stage", "stage of a kernel", [
    I32EnumAttrCase<"Written", 0, "written">,
    // It is one block, with no calls and only the ops that analyses know.
    I32EnumAttrCase<"Prepared", 1, "prepared">,
    // It keeps the rules that can be checked without a launch.
    I32EnumAttrCase<"Checked", 2, "checked">,
    // Each of its launches has a size, and its checks.
    I32EnumAttrCase<"Planned", 3, "planned">,
    // Its views have become conditions and slices.
    I32EnumAttrCase<"Lowered", 4, "lowered">,
    // The checks that are left in it are there to stay.
    I32EnumAttrCase<"Hoisted", 5, "hoisted">,
    // Nothing is left to choose about it.
    I32EnumAttrCase<"Scheduled", 6, "scheduled">]> {
  let cppNamespace = "::mlir::offload";
  let genSpecializedAttr = 0;
}

def Offload_Role : I32BitEnumAttr<"Role", "role of an op", [
    I32BitEnumAttrCaseNone<"None", "none">,
    // A kernel, or a host loop, that runs only when a guard fails.
    I32BitEnumAttrCaseBit<"Fallback", 0, "fallback">,
    // A kernel from the `gpu` dialect, whose buffers may overlap.
    I32BitEnumAttrCaseBit<"MayAlias", 1, "may_alias">,
    // A kernel made of a loop nest, whose `unsafe` regions were proved not to
    // race.
    I32BitEnumAttrCaseBit<"ProvedNest", 2, "proved_nest">,
    // A host branch that does not run its own code if its buffers are lent.
    I32BitEnumAttrCaseBit<"SparesLent", 3, "spares_lent">,
    // A loop whose source lets its iterations run in any order.
    I32BitEnumAttrCaseBit<"Unordered", 4, "unordered">,
    // An allocation that the program had before bufferization.
    I32BitEnumAttrCaseBit<"Original", 5, "original">,
    // A `linalg` op whose sizes are checked.
    I32BitEnumAttrCaseBit<"SizesChecked", 6, "sizes_checked">,
    // A host function whose transfers are placed.
    I32BitEnumAttrCaseBit<"Placed", 7, "placed">,
    // A launch that runs when a fused launch's guard fails.
    I32BitEnumAttrCaseBit<"Unfused", 8, "unfused">,
    // A launch or a scan that fetches what it lacks, and leaves it there.
    I32BitEnumAttrCaseBit<"Cached", 9, "cached">,
    // An external launch that has its transfers around it.
    I32BitEnumAttrCaseBit<"Expanded", 10, "expanded">,
    // A branch in a kernel whose `else` is right for every thread.
    I32BitEnumAttrCaseBit<"FastPath", 11, "fast_path">,
    // A device function that the runtime calls.
    I32BitEnumAttrCaseBit<"Entry", 12, "entry">,
    // A device function whose atomics may order other accesses.
    I32BitEnumAttrCaseBit<"MayRace", 13, "may_race">,
    // A device function whose parameters are not words yet.
    I32BitEnumAttrCaseBit<"Unpacked", 14, "unpacked">,
    // A host module that is built for the sanitizer.
    I32BitEnumAttrCaseBit<"Sanitized", 15, "sanitized">,
    // A kernel with dimensions that its source's indices only suggest, so that
    // a failed check is no fault of the program's.
    I32BitEnumAttrCaseBit<"Reshaped", 16, "reshaped">]> {
  let cppNamespace = "::mlir::offload";
  let genSpecializedAttr = 0;
  let separator = ", ";
}

#endif // OFFLOAD_LIB_DIALECT_MARKENUMS_TD
