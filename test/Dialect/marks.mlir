// Each mark survives text and bytecode, and one that is false or misplaced is refused.
// DEFINE: %{read} = offload-opt --split-input-file --mlir-print-local-scope
// RUN: split-file %s %t
// RUN: %{read} %t/true.mlir | %{read} | FileCheck %t/true.mlir
// RUN: offload-opt %t/true.mlir --emit-bytecode | %{read} | FileCheck %t/true.mlir
// RUN: %{read} %t/false.mlir --verify-diagnostics

//--- true.mlir

#same = affine_map<(x, y, z) -> (x, y, z)>

// CHECK-LABEL: offload.kernel @first
// CHECK-SAME: #offload.mapping<threads = affine_map<(d0, d1, d2) -> (d0 ceildiv 4, d1, d2)>,
// CHECK-SAME: blocks = <threads = 64, spread = 2, max_blocks = 9>, occupancy = 3, grain = 5,
// CHECK-SAME: added_buffers = 1, starts_early = true, zigzags = true>
// CHECK-SAME: #offload.reached<stage = hoisted, axes = 1, total = true, unit_strides = [0]>
// CHECK-SAME: #offload.role<fallback, proved_nest>
// CHECK-SAME: #offload.source<"a + b">
offload.kernel @first(%x: memref<?xi32>)
    workgroup(%s: memref<4xi32, #gpu.address_space<workgroup>>) attributes {
  offload.mapping = #offload.mapping<
      threads = affine_map<(x, y, z) -> (x ceildiv 4, y, z)>,
      blocks = <threads = 64, spread = 2, max_blocks = 9>, occupancy = 3, grain = 5,
      added_buffers = 1, starts_early = true, zigzags = true>,
  offload.reached = #offload.reached<stage = hoisted, axes = 1, total = true, unit_strides = [0]>,
  offload.role = #offload.role<fallback, proved_nest>,
  offload.source = #offload.source<"a + b">
} {
  offload.return
}

// CHECK-LABEL: offload.kernel @second
// CHECK-SAME: #offload.mappings<{sm_90 = #offload.mapping<{{.*}}, blocks = <block = [32, 4]>>}>
// CHECK-SAME: #offload.reached<stage = planned, sees_block = true>
// CHECK-SAME: #offload.twin<@first>
offload.kernel @second(%x: memref<?xi32>) attributes {
  offload.mappings = #offload.mappings<{
      sm_90 = #offload.mapping<threads = #same, blocks = <block = [32, 4]>>}>,
  offload.reached = #offload.reached<stage = planned, sees_block = true>,
  offload.twin = #offload.twin<@first>
} {
  offload.return
}

// CHECK-LABEL: offload.kernel @steps
// CHECK-SAME: #offload.schedule<{cpu = [#offload.promote, #offload.zigzag], gpu = [
// CHECK-SAME: #offload.load_early, #offload.coarsen<axis = z, items = 3, apart = 8>,
// CHECK-SAME: #offload.vectorize<0, 2>, #offload.narrow, #offload.distribute<block = [8, 2]>,
// CHECK-SAME: #offload.block_tile<rows = 4, columns = 2>, #offload.stage<input = 1, bytes = 64>,
// CHECK-SAME: #offload.early_start, #offload.occupancy<2>]}>
offload.kernel @steps() attributes {offload.schedule = #offload.schedule<{
  cpu = [#offload.promote, #offload.zigzag],
  gpu = [#offload.load_early, #offload.coarsen<axis = z, items = 3, apart = 8>,
         #offload.vectorize<0, 2>, #offload.narrow, #offload.distribute<block = [8, 2]>,
         #offload.block_tile<rows = 4, columns = 2>, #offload.stage<input = 1, bytes = 64>,
         #offload.early_start, #offload.occupancy<2>]}>} {
  offload.return
}

// CHECK-LABEL: func.func @host
func.func @host(%x: memref<?xi32>, %n: index) {
  // CHECK-NEXT: offload.to {{.*}} #offload.implied<"x">
  offload.to %x {offload.implied = #offload.implied<"x">} : memref<?xi32>
  // CHECK-NEXT: offload.launch {{.*}} #offload.plan<overwrites = [0]>
  offload.launch @first(%x) threads(%n, %n, %n)
      {offload.plan = #offload.plan<overwrites = [0]>} : memref<?xi32>
  return
}

// CHECK-LABEL: module @code
// CHECK-SAME: #offload.device<arch = "sm_90", runtime = "stream">
module @code attributes {offload.device = #offload.device<arch = "sm_90", runtime = "stream">} {}

//--- false.mlir

// expected-error @+1 {{'offload.reached' must be a #offload.reached}}
offload.kernel @k() attributes {
    offload.reached = "lowered"} {
  offload.return
}

// -----

// expected-error @+1 {{'offload.twin' must be a #offload.twin}}
offload.kernel @k() attributes {
    offload.twin = #offload.source<"k">} {
  offload.return
}

// -----

// expected-error @+1 {{is marked as planned, but with 4 axes}}
offload.kernel @k() attributes {
    offload.reached = #offload.reached<stage = planned, axes = 4>} {
  offload.return
}

// -----

// expected-error @+1 {{is marked as prepared, but has branches}}
offload.kernel @k() attributes {
    offload.reached = #offload.reached<stage = prepared>} {
  cf.br ^next
^next:
  offload.return
}

// -----

func.func private @f()
// expected-error @+1 {{is marked as prepared, but holds 'func.call'}}
offload.kernel @k() attributes {
    offload.reached = #offload.reached<stage = prepared>} {
  func.call @f() : () -> ()
  offload.return
}

// -----

!out = !offload.region<?xi32, #offload.linear>
// expected-error @+1 {{is marked as lowered, but holds 'offload.view'}}
offload.kernel @k(%y: !out) attributes {
    offload.reached = #offload.reached<stage = lowered>} {
  offload.view %mine = %y[] : !out as memref<i32> {}
  offload.return
}

// -----

!total = !offload.region<i32, #offload.reduce<addi>>
// expected-error @+1 {{is marked as scheduled, but holds 'offload.contribute'}}
offload.kernel @k(%y: !total) attributes {
    offload.reached = #offload.reached<stage = scheduled, sees_block = true>} {
  %own = memref.alloca() : memref<i32>
  offload.contribute %own to %y : memref<i32> to !total
  offload.return
}

// -----

// expected-error @+1 {{is marked as hoisted, but parameter 0 has no strides}}
offload.kernel @k(%n: index) attributes {
    offload.reached = #offload.reached<stage = hoisted, unit_strides = [0]>} {
  offload.return
}

// -----

// expected-error @+1 {{cannot have #offload.mapping}}
offload.kernel @k() attributes {
    offload.mapping = #offload.mapping<threads = affine_map<(x, y, z) -> (x, y, z)>>,
    offload.reached = #offload.reached<stage = planned>} {
  offload.return
}

// -----

// expected-error @+1 {{cannot have #offload.mapping}}
offload.kernel @k() attributes {
    offload.mapping = #offload.mapping<threads = affine_map<(x, y) -> (x, y)>>,
    offload.reached = #offload.reached<stage = lowered>} {
  offload.return
}

// -----

// expected-error @+1 {{cannot have #offload.mapping}}
offload.kernel @k() attributes {
    offload.mapping = #offload.mapping<threads = affine_map<(x, y, z) -> (x, y, z)>, grain = 0>,
    offload.reached = #offload.reached<stage = lowered>} {
  offload.return
}

// -----

// expected-error @+1 {{cannot have #offload.mapping}}
offload.kernel @k() attributes {
    offload.mapping = #offload.mapping<threads = affine_map<(x, y, z) -> (x, y, z)>, added_buffers = 1>,
    offload.reached = #offload.reached<stage = lowered>} {
  offload.return
}

// -----

// expected-error @+1 {{cannot have #offload.mappings}}
offload.kernel @k() attributes {
    offload.mappings = #offload.mappings<{cpu = 1}>} {
  offload.return
}

// -----

// expected-error @+1 {{cannot have #offload.role<fallback, fast_path>}}
offload.kernel @k() attributes {
    offload.role = #offload.role<fallback, fast_path>} {
  offload.return
}

// -----

// expected-error @+1 {{cannot have #offload.device}}
offload.kernel @k() attributes {
    offload.device = #offload.device<arch = "cpu">} {
  offload.return
}

// -----

// expected-error @+1 {{cannot have #offload.reached}}
func.func private @f() attributes {
    offload.reached = #offload.reached<stage = checked>}

// -----

// expected-error @+1 {{cannot have #offload.mapping}}
func.func private @f() attributes {
    offload.mapping = #offload.mapping<threads = affine_map<(x, y, z) -> (x, y, z)>>}

// -----

// expected-error @+1 {{cannot have #offload.mappings}}
func.func private @f() attributes {
    offload.mappings = #offload.mappings<{}>}

// -----

// expected-error @+1 {{cannot have #offload.source}}
func.func private @f() attributes {
    offload.source = #offload.source<"f">}

// -----

// expected-error @+1 {{cannot have #offload.twin}}
func.func private @f() attributes {
    offload.twin = #offload.twin<@f>}

// -----

// expected-error @+1 {{cannot have #offload.plan}}
func.func private @f() attributes {
    offload.plan = #offload.plan<overwrites = []>}

// -----

// expected-error @+1 {{cannot have #offload.implied}}
func.func private @f() attributes {
    offload.implied = #offload.implied<"x">}

// -----

offload.kernel @k() {
  offload.return
}
func.func @f(%n: index) {
  // expected-error @+1 {{cannot have #offload.plan}}
  offload.launch @k() threads(%n) {offload.plan = #offload.plan<overwrites = []>}
  return
}

// -----

offload.kernel @k() {
  offload.return
}
func.func @f(%n: index) {
  // expected-error @+1 {{cannot have #offload.plan}}
  offload.launch @k() threads(%n, %n, %n) {offload.plan = #offload.plan<overwrites = [0]>}
  return
}

// -----

func.func @f(%x: memref<?xi32>) {
  // expected-error @+1 {{cannot have #offload.implied}}
  offload.to %x {offload.implied = #offload.implied<"x", "y">} : memref<?xi32>
  return
}
