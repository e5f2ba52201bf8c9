//===- CheckList.mlir - The check of an indexed region's list -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It takes the first %count entries of `list`, of which there is at least one.
// It gives the least and the greatest, and whether they are distinct and below
// %limit. `on` names the device. A list that rises takes one pass; any other
// takes a second, which sets a bit for each entry.

!summary = !offload.region<3xi64, #offload.reduce<maxs>>
!flag = !offload.region<i32, #offload.reduce<ori>>
!bits = !offload.region<?xi32, #offload.atomic>

func.func private @load_entry($list_types, index) -> i64

// Finds the greatest of: each entry's complement, each entry, and whether it
// fails to rise. One buffer needs one copy each way.
offload.kernel @summarize_list($list_inputs, %summary: !summary) {
  offload.view %most = %summary[%i] : !summary as memref<3xi64> {
    %entry = func.call @load_entry($list, %i) : ($list_types, index) -> i64
    %before = func.call @load_entry($list, %{max(i - 1, 0)})
        : ($list_types, index) -> i64
    %ones = arith.constant -1 : i64
    %value0 = arith.xori %entry, %ones : i64
    %value1 = arith.maxsi %entry, %ones : i64
    %falls = arith.cmpi sle, %entry, %before : i64
    %value2 = arith.extui %{falls && i > 0} : i1 to i64
    $for 3
    %old$j = memref.load %most[%{$j}] : memref<3xi64>
    %new$j = arith.maxsi %old$j, %value$j : i64
    memref.store %new$j, %most[%{$j}] : memref<3xi64>
    $end
  }
  offload.return
}

offload.kernel @clear_marks(%marks: !offload.region<?xi32, #offload.linear>) {
  offload.view %mine = %marks
      : !offload.region<?xi32, #offload.linear> as memref<i32> {
    memref.store %i32{0}, %mine[] : memref<i32>
  }
  offload.return
}

offload.kernel @mark_list($list_inputs, %least: index, %marks: !bits,
    %repeats: !flag) {
  offload.view %any = %repeats[%i] : !flag as memref<i32> {
    %loaded = func.call @load_entry($list, %i) : ($list_types, index) -> i64
    %entry = arith.index_cast %loaded : i64 to index
    %place = %{entry - least}
    %bit = %i32{1 << i32(place & 31)}
    %word = offload.view %words = %marks : !bits as memref<?xi32> -> i32 {
      %was = memref.atomic_rmw ori %bit, %words[%{place >> 5}]
          : (i32, memref<?xi32>) -> i32
      offload.yield %was : i32
    } else {
      offload.yield %bit : i32
    }
    %old = memref.load %any[] : memref<i32>
    memref.store %i32{old | word & bit}, %any[] : memref<i32>
  }
  offload.return
}

func.func @main($arguments) -> (index, index, i1) {
  %summary = memref.alloca() : memref<3xi64>
  %repeats = memref.alloca() : memref<i32>
  %lowest = arith.constant -9223372036854775808 : i64
  $for 3
  memref.store %lowest, %summary[%{$j}] : memref<3xi64>
  $end
  offload.launch @summarize_list($list, %summary) threads(%count) $on
      : $list_types, memref<3xi64>
  $for 3
  %word$j = memref.load %summary[%{$j}] : memref<3xi64>
  %most$j = arith.index_cast %word$j : i64 to index
  $end
  %least = %{0 - 1 - most0}
  // After an error, the launch does not run, and the greatest is negative.
  %fits = %{least >= 0 && most1 >= 0 && most1 < limit}
  %valid = scf.if %{fits && most2 != 0} -> i1 {
    %marks = memref.alloc(%{(most1 - least >> 5) + 1}) : memref<?xi32>
    memref.store %i32{0}, %repeats[] : memref<i32>
    offload.to uninit %marks $on : memref<?xi32>
    offload.launch @clear_marks(%marks) $on : memref<?xi32>
    offload.launch @mark_list($list, %least, %marks, %repeats)
        threads(%count) $on : $list_types, index, memref<?xi32>, memref<i32>
    %repeated = memref.load %repeats[] : memref<i32>
    offload.from discard %marks $on : memref<?xi32>
    memref.dealloc %marks : memref<?xi32>
    scf.yield %i32{repeated == 0} : i1
  } else {
    scf.yield %fits : i1
  }
  return %least, %most1, %valid : index, index, i1
}
