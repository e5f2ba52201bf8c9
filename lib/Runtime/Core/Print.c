//===- Print.c - What `vector.print` calls --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// MLIR's own versions are in a library that loads all of LLVM. An executable
// that finds these first can run on a machine without it.

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

void printF64(double value) {
  // The sign of a NaN depends on the hardware.
  printf(isnan(value) ? "nan" : "%lg", value);
}
void printF32(float value) { printF64(value); }
void printI64(int64_t value) { printf("%" PRId64, value); }
void printU64(uint64_t value) { printf("%" PRIu64, value); }
void printString(const char *text) { fputs(text, stdout); }
void printOpen(void) { printString("( "); }
void printClose(void) { printString(" )"); }
void printComma(void) { printString(", "); }
void printNewline(void) { printString("\n"); }

double rtclock(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
