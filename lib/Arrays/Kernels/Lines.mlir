//===- Lines.mlir - Stores to 256 places, a line at a time ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Single stores to so many places would evict each other from the cache. So the
// elements for each digit wait until they fill some cache lines of the output.
// Each name here ends in the number `stream`. An element has `bytes` bytes, and
// `vectors` says whether several can be stored as one.

$let line = 1 << width(($carries ? 128 : 256) / $bytes) - 1
$let waiting = 256 * $line

!buffer$stream = memref<?x!element$stream, strided<[1], offset: ?>>
!lines$stream = memref<$waiting x !element$stream>

func.func private @address$stream(%to: !buffer$stream) -> index {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %to
      : !buffer$stream -> memref<!element$stream>, index, index, index
  %start = memref.extract_aligned_pointer_as_index %to : !buffer$stream -> index
  return %{start + offset * $bytes} : index
}

// For each digit, `slots` has where its next element waits. `places` has where
// its line goes, which at first may be before the digit's own start.
func.func private @open$stream(%slots: !digits, %places: !digits,
    %to: !buffer$stream, %d: index, %start: index) {
  %address = func.call @address$stream(%to) : (!buffer$stream) -> index
  %k = %{start + address / $bytes & $line - 1}
  memref.store %{d * $line + k}, %slots[%d] : !digits
  memref.store %{start - k}, %places[%d] : !digits
  return
}

// Writes a digit's line, up to the slot `end`.
func.func private @flush$stream(%lines: !lines$stream, %to: !buffer$stream,
    %d: index, %start: index, %place: index, %end: index) {
  scf.for %k = %{max(start - place, 0)} to %{end - d * $line} step %{1} {
    %value = memref.load %lines[%{d * $line + k}] : !lines$stream
    memref.store %value, %to[%{place + k}] : !buffer$stream
  } $rolled
  return
}

func.func private @put$stream(%lines: !lines$stream, %slots: !digits,
    %places: !digits, %starts: !digits, %to: !buffer$stream, %d: index,
    %value: !element$stream) {
  %slot = memref.load %slots[%d] : !digits
  memref.store %value, %lines[%slot] : !lines$stream
  %next = %{slot + 1}
  memref.store %next, %slots[%d] : !digits
  scf.if %{(next & $line - 1) == 0} {
    %start = memref.load %starts[%d] : !digits
    %place = memref.load %places[%d] : !digits
    memref.store %{next - $line}, %slots[%d] : !digits
    memref.store %{place + $line}, %places[%d] : !digits
    scf.if %{$vectors && place >= start} {
      $if $vectors
      %all = vector.load %lines[%{next - $line}]
          : !lines$stream, vector<$line x !element$stream>
      %address = func.call @address$stream(%to) : (!buffer$stream) -> index
      %n = memref.dim %to, %{0} : !buffer$stream
      // An ordinary store would first read the line from memory.
      scf.if %{n >= $far / $bytes && address % $bytes == 0} {
        vector.store %all, %to[%place] {nontemporal = true, alignment = 64}
            : !buffer$stream, vector<$line x !element$stream>
      } else {
        vector.store %all, %to[%place]
            : !buffer$stream, vector<$line x !element$stream>
      }
      $end
    } else {
      func.call @flush$stream(%lines, %to, %d, %start, %place, %next)
          : (!lines$stream, !buffer$stream, index, index, index, index) -> ()
    }
  }
  return
}
