// A schedule that does not verify, or does not fit its kernel, is a located error.
// RUN: %lowered --offload-schedule-kernels=targets=cpu --split-input-file --verify-diagnostics %s

// expected-error @+1 {{expected a list of at most 32 steps for "any"}}
#step = #offload.schedule<{any = 1}>

// -----

#z = #offload.zigzag
// expected-error @+1 {{expected a list of at most 32 steps}}
#steps = #offload.schedule<{any = [#z, #z, #z, #z, #z, #z, #z, #z, #z, #z, #z,
  #z, #z, #z, #z, #z, #z, #z, #z, #z, #z, #z,
  #z, #z, #z, #z, #z, #z, #z, #z, #z, #z, #z]}>

// -----

// expected-error @+1 {{#offload.linear is not a step of a schedule}}
#step = #offload.schedule<{any = [#offload.linear]}>

// -----

// expected-error @+1 {{'items' must be from 2 to 64, but is 1}}
#step = #offload.coarsen<axis = x, items = 1>

// -----

// expected-error @+1 {{'apart' must be from 1 to 4096, but is 0}}
#step = #offload.coarsen<axis = x, items = 2, apart = 0>

// -----

// expected-error @+1 {{expected either 'block' or 'threads'}}
#step = #offload.distribute<max_blocks = 4>

// -----

// expected-error @+1 {{expected either 'block' or 'threads'}}
#step = #offload.distribute<block = [32], threads = 32>

// -----

// expected-error @+1 {{'max_blocks' must be from 0 to 65535}}
#step = #offload.distribute<threads = 32, max_blocks = 65536>

// -----

// expected-error @+1 {{'spread' must be from 0 to 65535}}
#step = #offload.distribute<threads = 32, spread = -1>

// -----

// expected-error @+1 {{'threads' must be a power of two from 32 to 1024, but is 48}}
#step = #offload.distribute<threads = 48>

// -----

// expected-error @+1 {{'spread' changes the block, so it goes with 'threads'}}
#step = #offload.distribute<block = [32], spread = 2>

// -----

// expected-error @+1 {{a block has one to three extents}}
#step = #offload.distribute<block = [1, 1, 1, 1]>

// -----

// expected-error @+1 {{from 1 to 1024 threads}}
#step = #offload.distribute<block = [64, 32]>

// -----

// expected-error @+1 {{from 1 to 1024 threads}}
#step = #offload.distribute<block = [-2, -2]>

// -----

// expected-error @+1 {{at most 64 along z}}
#step = #offload.distribute<block = [1, 1, 65]>

// -----

// expected-error @+1 {{'rows' must be a power of two from 2 to 16, but is 3}}
#step = #offload.block_tile<rows = 3, columns = 1>

// -----

// expected-error @+1 {{'columns' must be a power of two from 1 to 8, but is 16}}
#step = #offload.block_tile<rows = 2, columns = 16>

// -----

// expected-error @+1 {{'bytes' must be from 16 to 49152, but is 49153}}
#step = #offload.stage<input = 0, bytes = 49153>

// -----

// expected-error @+1 {{'occupancy' must be from 1 to 32, but is 0}}
#step = #offload.occupancy<0>

// -----

// expected-error @+1 {{does not fit kernel 'k': its launches have one thread along y [schedule]}}
offload.kernel @k() attributes {offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = y, items = 2>]}>} {
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n)
  return
}

// -----

// expected-error @+1 {{its launches have one thread along z}}
offload.kernel @k() attributes {offload.schedule = #offload.schedule<{
      any = [#offload.distribute<block = [8, 1, 2]>]}>} {
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n, %n)
  return
}

// -----

// expected-error @+1 {{'spread' is for launches along x alone}}
offload.kernel @k() attributes {offload.schedule = #offload.schedule<{
      any = [#offload.distribute<threads = 64, spread = 4>]}>} {
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n, %n)
  return
}

// -----

// expected-error @+1 {{parameter 1 is not a buffer}}
offload.kernel @k(%x: memref<?x?xi32>) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.vectorize<1>]}>} {
  offload.return
}
func.func @main(%x: memref<?x?xi32>, %n: index) {
  offload.launch @k(%x) threads(%n) : memref<?x?xi32>
  return
}

// -----

// expected-error @+1 {{parameter 0 is not a buffer}}
offload.kernel @k(%x: i32) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.vectorize<0>]}>} {
  offload.return
}
func.func @main(%x: i32, %n: index) {
  offload.launch @k(%x) threads(%n) : i32
  return
}

// -----

// expected-error @+1 {{a loop that all threads run alike}}
offload.kernel @k() attributes {offload.schedule = #offload.schedule<{
      any = [#offload.block_tile<rows = 2, columns = 1>]}>} {
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n, %n)
  return
}

// -----

// expected-error @+1 {{parameter 0 is not an input of rank 2 that is only loaded from}}
offload.kernel @k(%x: memref<?xi32>) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.stage<input = 0, bytes = 64>]}>} {
  offload.return
}
func.func @main(%x: memref<?xi32>, %n: index) {
  offload.launch @k(%x) threads(%n) : memref<?xi32>
  return
}

// -----

// expected-error @+1 {{parameter 1 is not an input of rank 2}}
offload.kernel @k(%x: memref<?x?xi32>) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.stage<input = 1, bytes = 64>]}>} {
  offload.return
}
func.func @main(%x: memref<?x?xi32>, %n: index) {
  offload.launch @k(%x) threads(%n) : memref<?x?xi32>
  return
}

// -----

// expected-error @+1 {{not one element fits}}
offload.kernel @k(%x: memref<?x?xvector<8xi32>>) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.stage<input = 0, bytes = 16>]}>} {
  offload.return
}
func.func @main(%x: memref<?x?xvector<8xi32>>, %n: index) {
  offload.launch @k(%x) threads(%n) : memref<?x?xvector<8xi32>>
  return
}

// -----

// expected-error @+1 {{put this step before #offload.early_start}}
offload.kernel @k(%x: memref<?x?xi32>) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.early_start, #offload.stage<input = 0, bytes = 64>]}>} {
  offload.return
}
func.func @main(%x: memref<?x?xi32>, %n: index) {
  offload.launch @k(%x) threads(%n) : memref<?x?xi32>
  return
}

// -----

// expected-error @+1 {{it needs blocks of one size; drop 'spread'}}
offload.kernel @k(%x: memref<?x?xi32>) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.distribute<threads = 64, spread = 4>,
             #offload.stage<input = 0, bytes = 64>]}>} {
  offload.return
}
func.func @main(%x: memref<?x?xi32>, %n: index) {
  offload.launch @k(%x) threads(%n) : memref<?x?xi32>
  return
}

// -----

// expected-error @+1 {{its workgroup buffers would take 65536 bytes, and may take 49152}}
offload.kernel @k(%x: memref<?x?xi32>) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.stage<input = 0, bytes = 32768>,
             #offload.stage<input = 0, bytes = 32768>]}>} {
  offload.return
}
func.func @main(%x: memref<?x?xi32>, %n: index) {
  offload.launch @k(%x) threads(%n) : memref<?x?xi32>
  return
}

// -----

// expected-error @+1 {{a check is left in it, which its loads must follow}}
offload.kernel @k(%ok: i1) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.load_early]}>} {
  cf.assert %ok, "wanted"
  offload.return
}
func.func @main(%ok: i1, %n: index) {
  offload.launch @k(%ok) threads(%n) : i1
  return
}

// -----

// expected-error @+1 {{a check is left in it [schedule]}}
offload.kernel @k(%ok: i1) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.block_tile<rows = 2, columns = 1>]}>} {
  cf.assert %ok, "wanted"
  offload.return
}
func.func @main(%ok: i1, %n: index) {
  offload.launch @k(%ok) threads(%n, %n) : i1
  return
}

// -----

// expected-error @+1 {{it would have more than 20000 ops}}
offload.kernel @k(%m: index) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = x, items = 64>,
             #offload.coarsen<axis = x, items = 64>,
             #offload.coarsen<axis = x, items = 64>]}>} {
  %i = gpu.global_id x
  %ok = arith.cmpi ne, %i, %m : index
  cf.assert %ok, "wanted"
  offload.return
}
func.func @main(%m: index, %n: index) {
  offload.launch @k(%m) threads(%n) : index
  return
}

// -----

// expected-error @+1 {{a thread's allocas would take more than 262144 bytes}}
offload.kernel @k(%m: index) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = x, items = 4>]}>} {
  %true = arith.constant true
  %flags = memref.alloca() : memref<100000xi1>
  memref.store %true, %flags[%m] : memref<100000xi1>
  %i = gpu.global_id x
  %ok = memref.load %flags[%i] : memref<100000xi1>
  cf.assert %ok, "wanted"
  offload.return
}
func.func @main(%m: index, %n: index) {
  offload.launch @k(%m) threads(%n) : index
  return
}

// -----

// expected-error @+1 {{an earlier step has grouped the threads into blocks; put this step before}}
offload.kernel @k() attributes {offload.schedule = #offload.schedule<{
      any = [#offload.distribute<threads = 32>, #offload.coarsen<axis = x, items = 2>]}>} {
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n)
  return
}

// -----

// expected-error @+1 {{an earlier step has grouped the threads into blocks; put this step before}}
offload.kernel @k(%x: memref<?x?xi32>) attributes {offload.schedule = #offload.schedule<{
      any = [#offload.distribute<threads = 32>, #offload.vectorize<0>]}>} {
  offload.return
}
func.func @main(%x: memref<?x?xi32>, %n: index) {
  offload.launch @k(%x) threads(%n) : memref<?x?xi32>
  return
}

// -----

// expected-error @+1 {{an earlier step has grouped the threads into blocks; put this step before}}
offload.kernel @k() attributes {offload.schedule = #offload.schedule<{
      any = [#offload.distribute<threads = 32>, #offload.narrow]}>} {
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n)
  return
}

// -----

// expected-error @+1 {{an earlier step has grouped the threads into blocks; put this step before}}
offload.kernel @k() attributes {offload.schedule = #offload.schedule<{
      any = [#offload.distribute<threads = 32>, #offload.distribute<threads = 32>]}>} {
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n)
  return
}

// -----

// expected-error @+1 {{an earlier step has grouped the threads into blocks; put this step before}}
offload.kernel @k() attributes {offload.schedule = #offload.schedule<{
      any = [#offload.distribute<threads = 32>, #offload.block_tile<rows = 2, columns = 1>]}>} {
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n)
  return
}

// -----

// expected-error @+1 {{its block's extent along x is 32, which is no multiple of 6}}
offload.kernel @k() block(32)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = x, items = 2, apart = 3>]}>} {
  gpu.barrier
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n)
  return
}

// -----

// expected-error @+1 {{it can see its block, and does not state its size}}
offload.kernel @k()
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = x, items = 2>]}>} {
  gpu.barrier
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n) block(%n)
  return
}

// -----

// expected-error @+1 {{it can see its block, and is not proved free of races}}
offload.kernel @k() block(32) unsafe
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = x, items = 2>]}>} {
  gpu.barrier
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n)
  return
}

// -----

// expected-error @+1 {{it can see its subgroups}}
offload.kernel @k() block(32)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = x, items = 2>]}>} {
  %lane = gpu.lane_id
  gpu.printf "%d", %lane : index
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n)
  return
}

// -----

// expected-error @+1 {{a barrier lies in a 'while' loop}}
offload.kernel @k(%n: index) block(32)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.coarsen<axis = x, items = 2>]}>} {
  %c1 = arith.constant 1 : index
  %last = scf.while (%left = %n) : (index) -> index {
    %more = arith.cmpi ugt, %left, %c1 : index
    scf.condition(%more) %left : index
  } do {
  ^again(%left: index):
    gpu.barrier
    %half = arith.shrui %left, %c1 : index
    scf.yield %half : index
  }
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k(%n) threads(%n) : index
  return
}

// -----

// expected-error @+1 {{the kernel can see its block, so its threads must stay as they are}}
offload.kernel @k() block(32)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.load_early]}>} {
  gpu.barrier
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n)
  return
}

// -----

// expected-error @+1 {{the kernel can see its block, so its threads must stay as they are}}
offload.kernel @k(%x: memref<?x?xi32>) block(32)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.stage<input = 0, bytes = 64>]}>} {
  gpu.barrier
  offload.return
}
func.func @main(%x: memref<?x?xi32>, %n: index) {
  offload.launch @k(%x) threads(%n) : memref<?x?xi32>
  return
}

// -----

// expected-error @+1 {{the kernel can see its block, so its threads must stay as they are}}
offload.kernel @k() block(32)
    attributes {offload.schedule = #offload.schedule<{
      any = [#offload.early_start]}>} {
  gpu.barrier
  offload.return
}
func.func @main(%n: index) {
  offload.launch @k() threads(%n)
  return
}

// -----

// expected-error @+1 {{the schedule names the unknown target 'sm90'}}
offload.kernel @k() attributes {offload.schedule = #offload.schedule<{sm90 = []}>} {
  offload.return
}

// -----

// expected-error @+1 {{must hold its schedule as 'offload.schedule'}}
offload.kernel @k() attributes {offload.steps = #offload.schedule<{any = []}>} {
  offload.return
}

// -----

// expected-error @+1 {{cannot have #offload.schedule}}
func.func private @f() attributes {offload.schedule = #offload.schedule<{any = []}>}
