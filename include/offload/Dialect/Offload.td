//===- Offload.td - Everything in the offload dialect ------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "offload/Dialect/KernelOps.td"
include "offload/Dialect/HostOps.td"
include "offload/Dialect/ArrayOps.td"
include "offload/Dialect/InternalOps.td"
include "offload/Dialect/ProductOps.td"
include "offload/Dialect/Schedule.td"
