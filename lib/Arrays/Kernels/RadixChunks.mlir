//===- RadixChunks.mlir - A radix pass with a thread for each chunk -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

$let most_chunks = 64
$let least_size = 32768
// Keys wait in a line for each digit, since 256 streams of single stores would
// evict each other from the cache.
$let line = max(128 / max($key_bytes, $carries * $carried_bytes), 4)
$let waiting = 256 * $line
$let carried_waiting = $carries ? $waiting : 1

!starts = !offload.region<?xindex, #offload.unsafe>
!digits = memref<256 x index>
!key_lines = memref<$waiting x !K>
!carried_lines = memref<$carried_waiting x !V>

func.func private @store_start(index, !starts, index)

offload.kernel @count_digits(%keys: !keys, %n: index, %size: index, %shift: i32,
    %counts: !starts) $unscheduled {
  %c = gpu.global_id x
  // With one count for each digit, a run of equal digits would wait on it.
  %own = memref.alloca() : memref<256 x 4 x index>
  scf.for %d = %{0} to %{256} step %{1} {
    $for 4
    memref.store %{0}, %own[%d, %{$j}] : memref<256 x 4 x index>
    $end
  }
  %first = %{c * size}
  %end = %{min(first + size, n)}
  %rest = %{end - ((end - first) & 3)}
  scf.for %i = %first to %rest step %{4} {
    $for 4
    %key$j = memref.load %keys[%{i + $j}] : !keys
    %digit$j = func.call @digit(%key$j, %shift) : (!K, i32) -> i32
    %d$j = %{index(digit$j) & 255}
    %old$j = memref.load %own[%d$j, %{$j}] : memref<256 x 4 x index>
    memref.store %{old$j + 1}, %own[%d$j, %{$j}] : memref<256 x 4 x index>
    $end
  }
  scf.for %i = %rest to %end step %{1} {
    %key = memref.load %keys[%i] : !keys
    %digit = func.call @digit(%key, %shift) : (!K, i32) -> i32
    %d = %{index(digit) & 255}
    %old = memref.load %own[%d, %{0}] : memref<256 x 4 x index>
    memref.store %{old + 1}, %own[%d, %{0}] : memref<256 x 4 x index>
  }
  scf.for %d = %{0} to %{256} step %{1} {
    $for 4
    %part$j = memref.load %own[%d, %{$j}] : memref<256 x 4 x index>
    $end
    func.call @store_start(%{part0 + part1 + part2 + part3}, %counts,
        %{d * $most_chunks + c}) : (index, !starts, index) -> ()
  }
  offload.return
}

// Writes out the first `count` keys of a digit's line.
func.func private @flush(%keys: !key_lines,
    %carried: !carried_lines, %places: !digits, %d: index, %count: index,
    %new_keys: !new_keys, %new_carried: !new_carried) {
  %place = memref.load %places[%d] : !digits
  memref.store %{place + count}, %places[%d] : !digits
  scf.for %k = %{0} to %{min(count, $line)} step %{1} {
    %key = memref.load %keys[%{d * $line + k}] : !key_lines
    func.call @store_key(%key, %new_keys, %{place + k})
        : (!K, !new_keys, index) -> ()
    $if $carries
    %value = memref.load %carried[%{d * $line + k}] : !carried_lines
    func.call @store_carried(%value, %new_carried, %{place + k})
        : (!V, !new_carried, index) -> ()
    $end
  }
  return
}

offload.kernel @move_digits(%keys: !keys, %carried: !carried,
    %counts: memref<?xindex>, %n: index, %size: index, %shift: i32,
    %new_keys: !new_keys, %new_carried: !new_carried) $unscheduled {
  %c = gpu.global_id x
  %places = memref.alloca() : !digits
  %filled = memref.alloca() : memref<256 x i32>
  %key_lines = memref.alloca() : !key_lines
  %carried_lines = memref.alloca() : !carried_lines
  %total = scf.for %d = %{0} to %{256} step %{1}
      iter_args(%lower = %{0}) -> index {
    %place, %next = scf.for %other = %{0} to %{ceil(n, size)} step %{1}
        iter_args(%before = %lower, %all = %lower) -> (index, index) {
      %count = memref.load %counts[%{d * $most_chunks + other}]
          : memref<?xindex>
      scf.yield %{other < c ? before + count : before}, %{all + count}
          : index, index
    }
    memref.store %place, %places[%d] : !digits
    memref.store %i32{0}, %filled[%d] : memref<256 x i32>
    scf.yield %next : index
  }
  scf.for %i = %{c * size} to %{min(c * size + size, n)} step %{1} {
    %key = memref.load %keys[%i] : !keys
    %digit = func.call @digit(%key, %shift) : (!K, i32) -> i32
    %d = %{index(digit) & 255}
    %seen = memref.load %filled[%d] : memref<256 x i32>
    memref.store %i32{seen + 1}, %filled[%d] : memref<256 x i32>
    %k = %{index(seen) & $line - 1}
    memref.store %key, %key_lines[%{d * $line + k}] : !key_lines
    $if $carries
    %value = memref.load %carried[%i] : !carried
    memref.store %value, %carried_lines[%{d * $line + k}]
        : !carried_lines
    $end
    scf.if %{k == $line - 1} {
      func.call @flush(%key_lines, %carried_lines, %places, %d, %{$line},
          %new_keys, %new_carried) : (!key_lines,
          !carried_lines, !digits, index, index, !new_keys,
          !new_carried) -> ()
    }
  }
  scf.for %d = %{0} to %{256} step %{1} {
    %seen = memref.load %filled[%d] : memref<256 x i32>
    func.call @flush(%key_lines, %carried_lines, %places, %d,
        %{index(seen) & $line - 1}, %new_keys, %new_carried)
        : (!key_lines, !carried_lines, !digits, index, index,
        !new_keys, !new_carried) -> ()
  }
  offload.return
}

func.func private @make_tables(%n: index) -> (memref<?xi32>, memref<?xindex>) {
  %none = memref.alloc(%{0}) : memref<?xi32>
  %counts = memref.alloc(%{256 * $most_chunks}) : memref<?xindex>
  return %none, %counts : memref<?xi32>, memref<?xindex>
}

func.func private @pass(%keys: !keys, %carried: !carried, %new_keys: !keys,
    %new_carried: !carried, %none: memref<?xi32>, %counts: memref<?xindex>,
    %n: index, %shift: i32) {
  %size = %{max(ceil(n, $most_chunks), $least_size)}
  offload.launch @count_digits(%keys, %n, %size, %shift, %counts)
      threads(%{ceil(n, size)}) : !keys, index, index, i32, memref<?xindex>
  offload.launch @move_digits(%keys, %carried, %counts, %n, %size, %shift,
      %new_keys, %new_carried) threads(%{ceil(n, size)})
      : !keys, !carried, memref<?xindex>, index, index, i32, !keys, !carried
  return
}
