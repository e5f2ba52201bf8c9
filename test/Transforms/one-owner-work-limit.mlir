// A map too tangled to prove is refused, promptly, and never taken on trust.
// RUN: not timeout 20 offload-compile %s -o %t.o 2>&1 | FileCheck %s

#tangle = #offload.affine<(tx, ty, tz, bx, by, bz) -> (
    (tx * 7919 + ty * 104729 + bz * 31) mod 1009 + (bx * 613 + tz * 97) floordiv 13,
    (ty * 6007 + by * 15013 + tx * 53) mod 2003 + (bz * 419 + tx * 89) floordiv 17,
    (tz * 5003 + bx * 32003 + by * 71) mod 3001 + (by * 811 + ty * 83) floordiv 19)>

offload.kernel @k(%y: !offload.region<?x?x?xf32, #tangle>) { offload.return }

func.func @f(%y: memref<?x?x?xf32>, %a: index, %b: index, %c: index) {
  // CHECK: [[@LINE+1]]:3: error: {{.*}} past its work limit{{.*}}[one-owner]
  offload.launch @k(%y) grid(%a, %b, %c) block(%c, %b, %a) partial : memref<?x?x?xf32>
  return
}
