//===- Attributes.td - Public attributes, and marks --------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "Marks.td"
include "offload/Dialect/Offload.td"
