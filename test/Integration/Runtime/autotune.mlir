// Trials leave the program's arrays alone, and their outcome lasts.

// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{run} = %discrete env OFFLOAD_TUNING=%t/choices.txt offload-run %s --emulate-gpu
// RUN: %{run} --autotune 2> %t/said | FileCheck %s
// RUN: FileCheck %s --check-prefix=PROGRESS < %t/said
// PROGRESS: offload: tuning 'double' with 5000 threads: schedule 1 of [[COUNT:[2-8]]] takes {{.*}} us
// PROGRESS: offload: tuning 'double' with 5000 threads: schedule [[COUNT]] of [[COUNT]] takes
// PROGRESS-NEXT: offload: tuning 'double' with 5000 threads: it takes schedule
// PROGRESS-NOT: 'double'
// PROGRESS: offload: tuning 'add_up' with 5000 threads: it takes schedule

// RUN: %{run} --autotune 2>&1 | FileCheck %s --implicit-check-not=tuning

// Each of the schedules is right, when the runtime reads it and when a build does.
// RUN: awk '{ $4 = 1; print }' choices.txt > second.txt && cp second.txt choices.txt
// RUN: %{run} --autotune 2>&1 | FileCheck %s --implicit-check-not=tuning
// RUN: %{run} --tuning=second.txt --remarks 2>&1 | FileCheck %s --check-prefixes=BUILT,CHECK
// BUILT: kernel 'double' takes the recorded steps [#offload.coarsen<axis = x, items = 2>

// The CPU has schedules of its own, and by default the record is in the cache.
// RUN: env OFFLOAD_DEVICE=cpu OFFLOAD_CACHE_DIR=%t/cache offload-run %s --autotune | FileCheck %s
// RUN: grep "'double'" cache/tuning.txt

// RUN: echo 'one two' >> second.txt
// RUN: not %{run} --tuning=second.txt 2>&1 | FileCheck %s --check-prefix=DAMAGED
// DAMAGED: second.txt:3:1: error: this is not a line that autotuning wrote
// RUN: not %{run} --tuning=absent.txt 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: cannot read 'absent.txt'
// RUN: not %{run} --autotune -O1 2>&1 | FileCheck %s --check-prefix=LEVEL
// LEVEL: error: autotuning needs -O2

!out = !offload.region<?xi32, #offload.linear>
!total = !offload.region<i32, #offload.reduce<addi>>

offload.kernel @double(%y: !out) {
  offload.view %mine = %y[] : !out as memref<i32> {
    %v = memref.load %mine[] : memref<i32>
    %twice = arith.addi %v, %v : i32
    memref.store %twice, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @add_up(%x: memref<?xi32>, %total: !total) {
  offload.view %sum = %total[%i] : !total as memref<i32> {
    %v = memref.load %x[%i] : memref<?xi32>
    memref.store %v, %sum[] : memref<i32>
  }
  offload.return
}

func.func @main() {
  %n = arith.constant 5000 : index
  %one = arith.constant 1 : i32
  %x = memref.alloc(%n) : memref<?xi32>
  %total = memref.alloca() : memref<i32>
  linalg.fill ins(%one : i32) outs(%x : memref<?xi32>)
  memref.store %one, %total[] : memref<i32>
  affine.for %round = 0 to 3 {
    offload.launch @double(%x) : memref<?xi32>
  }
  offload.launch @add_up(%x, %total) threads(%n) : memref<?xi32>, memref<i32>
  %sum = memref.load %total[] : memref<i32>
  // CHECK: 40001
  vector.print %sum : i32
  return
}
