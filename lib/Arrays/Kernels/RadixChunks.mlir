//===- RadixChunks.mlir - A radix pass with a thread for each chunk -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

$let most_chunks = 64
$let least_size = 32768
// Buffers of this many bytes do not stay in the cache.
$let far = 4 << 20

!digits = memref<256 x index>

$let stream = 0
$let bytes = $key_bytes
$let vectors = $key_vectors
!element0 = !K
$include Lines
$let stream = 1
$let bytes = $carried_bytes
$let vectors = $carried_vectors
!element1 = !V
$if $carries
$include Lines
$end

!starts = !offload.region<?xindex, #offload.unsafe>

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
    memref.prefetch %keys[%{i + 4096 / $key_bytes}], read, locality<2>, data
        : !keys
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

func.func private @scatter(%from0: !keys, %from1: !carried, %to0: !keys,
    %to1: !carried, %starts: !digits, %first: index, %end: index, %shift: i32) {
  $for 1 + $carries
  %lines$j = memref.alloca() : !lines$j
  %slots$j = memref.alloca() : !digits
  %places$j = memref.alloca() : !digits
  scf.for %d = %{0} to %{256} step %{1} {
    %start = memref.load %starts[%d] : !digits
    func.call @open$j(%slots$j, %places$j, %to$j, %d, %start)
        : (!digits, !digits, !buffer$j, index, index) -> ()
  } $rolled
  $end
  scf.for %i = %first to %end step %{1} {
    $for 1 + $carries
    memref.prefetch %from$j[%{i + 1024}], read, locality<3>, data : !buffer$j
    %value$j = memref.load %from$j[%i] : !buffer$j
    $end
    %digit = func.call @digit(%value0, %shift) : (!K, i32) -> i32
    $for 1 + $carries
    func.call @put$j(%lines$j, %slots$j, %places$j, %starts, %to$j,
        %{index(digit)}, %value$j) : (!lines$j, !digits, !digits, !digits,
        !buffer$j, index, !element$j) -> ()
    $end
  }
  $for 1 + $carries
  scf.for %d = %{0} to %{256} step %{1} {
    %start = memref.load %starts[%d] : !digits
    %place = memref.load %places$j[%d] : !digits
    %slot = memref.load %slots$j[%d] : !digits
    func.call @flush$j(%lines$j, %to$j, %d, %start, %place, %slot)
        : (!lines$j, !buffer$j, index, index, index, index) -> ()
  } $rolled
  $end
  return
}

offload.kernel @move_digits(%keys: !keys, %carried: !carried,
    %counts: memref<?xindex>, %n: index, %size: index, %shift: i32,
    %new_keys: !new_keys, %new_carried: !new_carried) $unscheduled {
  %c = gpu.global_id x
  %first = %{c * size}
  %end = %{min(first + size, n)}
  %starts = memref.alloca() : !digits
  %total = scf.for %d = %{0} to %{256} step %{1}
      iter_args(%lower = %{0}) -> index {
    %place, %next = scf.for %other = %{0} to %{ceil(n, size)} step %{1}
        iter_args(%before = %lower, %all = %lower) -> (index, index) {
      %count = memref.load %counts[%{d * $most_chunks + other}]
          : memref<?xindex>
      scf.yield %{other < c ? before + count : before}, %{all + count}
          : index, index
    }
    memref.store %place, %starts[%d] : !digits
    scf.yield %next : index
  }
  %first_key = memref.load %keys[%first] : !keys
  %first_digit = func.call @digit(%first_key, %shift) : (!K, i32) -> i32
  %alike = memref.load %counts[%{index(first_digit) * $most_chunks + c}]
      : memref<?xindex>
  scf.if %{alike == end - first} {
    // The high bytes of small numbers are all alike.
    %start = memref.load %starts[%{index(first_digit)}] : !digits
    scf.for %i = %first to %end step %{1} {
      %key = memref.load %keys[%i] : !keys
      func.call @store_key(%key, %new_keys, %{start - first + i})
          : (!K, !new_keys, index) -> ()
      $if $carries
      %value = memref.load %carried[%i] : !carried
      func.call @store_carried(%value, %new_carried, %{start - first + i})
          : (!V, !new_carried, index) -> ()
      $end
    }
  } else {
    offload.view %to0 = %new_keys : !new_keys as !keys {
      offload.view %to1 = %new_carried : !new_carried as !carried {
        func.call @scatter(%keys, %carried, %to0, %to1, %starts, %first, %end,
            %shift) : (!keys, !carried, !keys, !carried, !digits, index, index,
            i32) -> ()
      }
    }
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
