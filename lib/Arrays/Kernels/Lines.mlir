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

// Where in its line the element for a place waits.
func.func private @column$stream(%to: !buffer$stream, %place: index) -> index {
  %address = func.call @address$stream(%to) : (!buffer$stream) -> index
  return %{place + address / $bytes & $line - 1} : index
}

// Writes a digit's line, up to the place `last`.
func.func private @flush$stream(%lines: !lines$stream, %starts: !digits,
    %to: !buffer$stream, %d: index, %last: index) {
  %k = func.call @column$stream(%to, %last) : (!buffer$stream, index) -> index
  %start = memref.load %starts[%d] : !digits
  scf.for %i = %{max(k + start - last, 0)} to %{k + 1} step %{1} {
    %value = memref.load %lines[%{d * $line + i}] : !lines$stream
    memref.store %value, %to[%{last - k + i}] : !buffer$stream
  } $rolled
  return
}

func.func private @put$stream(%lines: !lines$stream, %starts: !digits,
    %to: !buffer$stream, %d: index, %place: index, %value: !element$stream) {
  %k = func.call @column$stream(%to, %place) : (!buffer$stream, index) -> index
  memref.store %value, %lines[%{d * $line + k}] : !lines$stream
  scf.if %{k == $line - 1} {
    $if $vectors
    %start = memref.load %starts[%d] : !digits
    %from = %{place - ($line - 1)}
    scf.if %{from >= start} {
      %all = vector.load %lines[%{d * $line}]
          : !lines$stream, vector<$line x !element$stream>
      %address = func.call @address$stream(%to) : (!buffer$stream) -> index
      %n = memref.dim %to, %{0} : !buffer$stream
      // An ordinary store would first read the line from memory.
      scf.if %{n >= $far / $bytes && address % $bytes == 0} {
        vector.store %all, %to[%from] {nontemporal = true, alignment = 64}
            : !buffer$stream, vector<$line x !element$stream>
      } else {
        vector.store %all, %to[%from]
            : !buffer$stream, vector<$line x !element$stream>
      }
    } else {
      func.call @flush$stream(%lines, %starts, %to, %d, %place)
          : (!lines$stream, !digits, !buffer$stream, index, index) -> ()
    }
    $else
    func.call @flush$stream(%lines, %starts, %to, %d, %place)
        : (!lines$stream, !digits, !buffer$stream, index, index) -> ()
    $end
  }
  return
}
