// What threads may not share, and combiners that do not fit their regions.
// RUN: offload-opt %s --offload-prepare-kernels --offload-check-kernels \
// RUN:   --split-input-file --verify-diagnostics

// expected-error @below {{the combiner @absent must be a func.func with a body}}
offload.kernel @missing(%y: !offload.region<i32, #offload.combine<@absent, identity = 0 : i32>>) {
  offload.return
}

// -----

func.func private @outside(i32, i32) -> i32
// expected-error @below {{the combiner @outside must be a func.func with a body}}
offload.kernel @bodiless(%y: !offload.region<i32, #offload.combine<@outside, identity = 0 : i32>>) {
  offload.return
}

// -----

func.func private @first(%a: i32, %b: i32) -> i32 {
  return %a : i32
}
!y = !offload.region<i32, #offload.combine<@first, identity = 0 : i32>>
// expected-error @below {{but the regions of kernel 'two' that name it need '(i32, i32, i32, i32) -> (i32, i32)'}}
offload.kernel @two(%y: !y, %z: !y) {
  offload.return
}

// -----

func.func private @firsts(%a: i32, %b: i32, %c: i32, %d: i32) -> (i32, i32) {
  return %a, %b : i32, i32
}
#firsts = #offload.combine<@firsts, identity = 0 : i32>
// expected-error @below {{has regions that differ in their shapes}}
offload.kernel @shapes(%y: !offload.region<2xi32, #firsts>, %z: !offload.region<3xi32, #firsts>) {
  offload.return
}

// -----

memref.global "private" @calls : memref<i32> = dense<0>
func.func private @counting(%a: i32, %b: i32) -> i32 {
  // expected-error @below {{the combiner @counting cannot use 'memref.get_global'}}
  %calls = memref.get_global @calls : memref<i32>
  memref.store %b, %calls[] : memref<i32>
  return %a : i32
}
offload.kernel @effect(%y: !offload.region<i32, #offload.combine<@counting, identity = 0 : i32>>) {
  offload.return
}

// -----

func.func private @whose(%a: index, %b: index) -> index {
  // expected-error @below {{the combiner @whose cannot use 'gpu.global_id'}}
  %i = gpu.global_id x
  return %i : index
}
offload.kernel @id(%y: !offload.region<index, #offload.combine<@whose, identity = 0 : index>>) {
  offload.return
}

// -----

// expected-error @below {{the identity 0 : i32 is not of type 'f32'}}
!y = !offload.region<f32, #offload.combine<@any, identity = 0 : i32>>

// -----

// expected-error @below {{has more than 128 bits; use several regions}}
!y = !offload.region<vector<3xf64>, #offload.combine<@any, identity = dense<0.0> : vector<3xf64>>>

// -----

!y = !offload.region<?xi32, #offload.reduce<addi>>
offload.kernel @moves_a_total(%y: !y, %from: index, %to: index) {
  offload.view %mine = %y[] : !y as memref<?xi32> {
    // expected-error @below {{may have more than 1024 elements, so a thread can only combine values into it [no-escape]}}
    // expected-note @below {{load one element, apply the region's combiner}}
    %old = memref.load %mine[%from] : memref<?xi32>
    memref.store %old, %mine[%to] : memref<?xi32>
  }
  offload.return
}

// -----

func.func private @last(%a: i32, %b: i32) -> i32 {
  return %b : i32
}
!y = !offload.region<?xi32, #offload.combine<@last, identity = 0 : i32>>
offload.kernel @ordered_in_a_block(%y: !y, %v: i32) block(64) {
  %t = gpu.thread_id x
  offload.view %mine = %y[] : !y as memref<?xi32> {
    // expected-error @below {{the kernel can see its block, so its combiner must be 'commutative'}}
    memref.store %v, %mine[%t] : memref<?xi32>
  }
  offload.return
}

// -----

!y = !offload.region<complex<f64>, #offload.atomic>
offload.kernel @could_tear(%y: !y, %v: complex<f64>) {
  offload.view %all = %y[] : !y as memref<complex<f64>> {
    // expected-error @below {{loads and stores of one number of 1, 8, 16, 32 or 64 bits}}
    memref.store %v, %all[] : memref<complex<f64>>
  }
  offload.return
}

// -----

offload.kernel @last_subgroup_lacks_the_lane(%bit: i1) block(48) {
  %t = gpu.thread_id x
  %own = arith.index_cast %t : index to i32
  %c20 = arith.constant 20 : i32
  %other = gpu.subgroup_broadcast %own, specific_lane %c20 : i32
  %is_low = arith.cmpi slt, %other, %c20 : i32
  // expected-note @below {{threads may take different paths here}}
  scf.if %is_low {
    // expected-error @below {{'offload.ballot' must be reached by every thread of a subgroup [workgroup]}}
    %bits = offload.ballot %bit
  }
  offload.return
}

// -----

offload.kernel @half_votes(%bit: i1) block(64) {
  %c16 = arith.constant 16 : index
  %t = gpu.thread_id x
  %is_low = arith.cmpi ult, %t, %c16 : index
  // expected-note @below {{threads may take different paths here}}
  scf.if %is_low {
    // expected-error @below {{'offload.ballot' must be reached by every thread of a subgroup [workgroup]}}
    %bits = offload.ballot %bit
  }
  offload.return
}

// -----

offload.kernel @wide_cluster(%v: i32) block(64) {
  // expected-error @below {{the cluster does not fit in a subgroup, which has 32 threads}}
  %sum = gpu.subgroup_reduce add %v cluster(size = 64) : (i32) -> i32
  gpu.printf "%d", %sum : i32
  offload.return
}
