// OFFLOAD_PROFILE has a row for each launch and copy in the source, and a timeline of their runs.
// No time is checked here: test/Driver/profile.test has a device whose times are known.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: offload-compile %s --target=cpu --disable=fusion --emit=exe -o program
// RUN: %discrete OFFLOAD_PROFILE=named.json ./program 2>&1 | FileCheck %s -DFILE=named.json
// RUN: %python %root/test/Driver/Inputs/timeline.py named.json | FileCheck %s --check-prefix=LINE

// RUN: mkdir default && cd default
// RUN: %discrete OFFLOAD_PROFILE=0 ../program 2>&1 | FileCheck %s --check-prefix=OFF
// RUN: ls | count 0
// RUN: %discrete OFFLOAD_PROFILE=1 offload-run --disable=fusion %s 2>&1 \
// RUN:   | FileCheck %s -DFILE=offload-profile-
// RUN: %python %root/test/Driver/Inputs/timeline.py offload-profile-*.json \
// RUN:   | FileCheck %s --check-prefix=LINE
// RUN: cd ..
// OFF-NOT: offload:
// OFF:     {{^}}6
// OFF-NOT: offload:

// RUN: env OFFLOAD_DEVICE=cpu OFFLOAD_PROFILE=cpu.json ./program 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CPU --implicit-check-not='copy to'
// CPU: profile of cpu
// CPU: accumulate at

// RUN: env OFFLOAD_PROFILE=yes not ./program 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: error: OFFLOAD_PROFILE is 'yes'; expected 0, 1, or the name of a file that ends in .json
// RUN: env OFFLOAD_PROFILE=no/a.json not ./program 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PATH --implicit-check-not='{{^}}6'
// PATH: error: cannot write OFFLOAD_PROFILE's timeline to 'no/a.json': No such file or directory
// RUN: ln -s /dev/full full.json
// RUN: env OFFLOAD_PROFILE=full.json not ./program 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: accumulate at
// FULL: error: cannot write OFFLOAD_PROFILE's timeline to 'full.json': No space left on device

!all = memref<2000xi32>
!part = memref<1000xi32, strided<[1], offset: ?>>
!out = !offload.region<1000xi32, #offload.linear>

offload.kernel @fill(%y: !offload.region<2000xi32, #offload.linear>) {
  %one = arith.constant 1 : i32
  offload.view %mine = %y[] : !offload.region<2000xi32, #offload.linear> as memref<i32> {
    memref.store %one, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @accumulate(%a: !part, %b: !part, %y: !out) {
  offload.view %mine = %y[%i] : !out as memref<i32> {
    %left = memref.load %a[%i] : !part
    %right = memref.load %b[%i] : !part
    %old = memref.load %mine[] : memref<i32>
    %both = arith.addi %left, %right : i32
    %new = arith.addi %old, %both : i32
    memref.store %new, %mine[] : memref<i32>
  }
  offload.return
}

memref.global @x : !all = dense<0>
memref.global @y : memref<1000xi32> = dense<0>

// CHECK:      {{^}}6
// CHECK-NEXT: offload: profile of discrete:0, whose peak bandwidth is unknown
// CHECK-NEXT: total ms share runs us each MB each GB/s of peak what
// LINE:       discrete:0, stream 0
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c500 = arith.constant 500 : index
  %x = memref.get_global @x : !all
  %y = memref.get_global @y : memref<1000xi32>
  %a = memref.subview %x[%c0] [1000] [1] : !all to !part
  %b = memref.subview %x[%c500] [1000] [1] : !all to !part
  offload.to uninit %x : !all
  // CHECK-DAG: % 1 {{[0-9.]+}} 0.004 {{[0-9.]+}} - copy to the device at {{.*}}profile.mlir:[[@LINE+2]]:3
  // LINE-NEXT: 1 x copy to the device, 4000 bytes, {{.*}}profile.mlir:[[@LINE+1]]:3
  offload.to %y : memref<1000xi32>
  // What is overwritten is not read.
  // CHECK-DAG: % 1 {{[0-9.]+}} 0.008 {{[0-9.]+}} - fill at {{.*}}profile.mlir:[[@LINE+2]]:3
  // LINE-NEXT: 1 x fill, 8000 bytes
  offload.launch @fill(%x) : !all
  scf.for %step = %c0 to %c3 step %c1 {
    // The slices cover 6000 bytes. The 4000 of `y` are read and written.
    // CHECK-DAG: % 3 {{[0-9.]+}} 0.014 {{[0-9.]+}} - accumulate at a "quoted\ name:7:1
    // LINE-NEXT: 3 x accumulate, 14000 bytes, a "quoted\ name:7:1
    offload.launch @accumulate(%a, %b, %y) : !part, !part, memref<1000xi32>
        loc("a \22quoted\\ name":7:1)
  }
  // CHECK-DAG: % 1 {{[0-9.]+}} 0.004 {{[0-9.]+}} - copy from the device at {{.*}}profile.mlir:[[@LINE+2]]:3
  // LINE-NEXT: 1 x copy from the device, 4000 bytes
  offload.from %y : memref<1000xi32>
  offload.from discard %x : !all
  %first = memref.load %y[%c0] : memref<1000xi32>
  vector.print %first : i32
  return
}
// CHECK: a kernel's bytes are an estimate
// CHECK: the timeline is in [[FILE]]
