//===- main.c - Jacobi iteration over devices and MPI ranks -------*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Usage: [mpirun -n RANKS] halo [SLABS]
//
// Heat spreads into a plate from its top and left edges. Each rank takes SLABS
// bands of rows, and gives each band a device. Prints the heat in each row.
//
//===----------------------------------------------------------------------===//

#include "slab.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Rows = 30, Columns = 40, Steps = 200, Width = Columns + 2 };

typedef struct {
  /// Step t reads copy t % 2 and writes the other.
  OffloadMemRef2D_f64 copies[2];
  int firstRow, numRows, device;
} Slab;

/// Row 0 and row `numRows + 1` are the halos.
static double *getRow(Slab *slab, int copy, int row) {
  return slab->copies[copy].aligned + (ptrdiff_t)row * Width;
}

static void openSlab(Slab *slab, int index, int count, int device) {
  slab->firstRow = Rows * index / count;
  slab->numRows = Rows * (index + 1) / count - slab->firstRow;
  slab->device = device;
  int height = slab->numRows + 2;
  for (int copy = 0; copy < 2; ++copy) {
    double *data = calloc((size_t)height * Width, sizeof(double));
    if (!data)
      abort();
    slab->copies[copy] =
        (OffloadMemRef2D_f64){data, data, 0, {height, Width}, {Width, 1}};
    for (int row = 0; row < height; ++row)
      getRow(slab, copy, row)[0] = slab->firstRow + row;
    for (int column = 0; index == 0 && column < Width; ++column)
      data[column] = 100;
    hold(&slab->copies[copy], device);
  }
}

static void exchange(Slab *slabs, int count, int copy, int above, int below) {
  for (int i = 0; i < count; ++i)
    fetchEdges(&slabs[i].copies[copy], slabs[i].device);

  for (int i = 1; i < count; ++i) {
    Slab *upper = &slabs[i - 1], *lower = &slabs[i];
    memcpy(getRow(lower, copy, 0), getRow(upper, copy, upper->numRows),
           sizeof(double[Width]));
    memcpy(getRow(upper, copy, upper->numRows + 1), getRow(lower, copy, 1),
           sizeof(double[Width]));
  }
  Slab *first = slabs, *last = &slabs[count - 1];
  MPI_Sendrecv(getRow(first, copy, 1), Width, MPI_DOUBLE, above, 0,
               getRow(last, copy, last->numRows + 1), Width, MPI_DOUBLE, below,
               0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(getRow(last, copy, last->numRows), Width, MPI_DOUBLE, below, 0,
               getRow(first, copy, 0), Width, MPI_DOUBLE, above, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);

  for (int i = 0; i < count; ++i)
    pushHalos(&slabs[i].copies[copy], slabs[i].device);
}

static void closeSlab(Slab *slab, double *heat) {
  for (int copy = 0; copy < 2; ++copy)
    release(&slab->copies[copy], slab->device);
  for (int row = 0; row < slab->numRows; ++row)
    for (int column = 1; column <= Columns; ++column)
      heat[slab->firstRow + row] += getRow(slab, Steps % 2, row + 1)[column];
  for (int copy = 0; copy < 2; ++copy)
    free(slab->copies[copy].allocated);
}

/// This rank's place among those on the same machine.
static int getLocalRank(void) {
  MPI_Comm machine;
  int rank = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                      &machine);
  MPI_Comm_rank(machine, &rank);
  MPI_Comm_free(&machine);
  return rank;
}

int main(int argc, char **argv) {
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  char *end = "";
  long request = argc > 1 ? strtol(argv[1], &end, 10) : 1;
  if (argc > 2 || *end || request < 1 || request > Rows / ranks) {
    if (rank == 0)
      fprintf(stderr, "error: expected from 1 to %d slabs for each rank\n",
              Rows / ranks);
    MPI_Finalize();
    return 1;
  }

  Slab slabs[Rows];
  int count = (int)request, firstDevice = getLocalRank() * count;
  for (int i = 0; i < count; ++i)
    openSlab(&slabs[i], rank * count + i, ranks * count,
             (firstDevice + i) % (int)countDevices());

  for (int step = 0; step < Steps; ++step) {
    int from = step % 2, to = 1 - from;
    // Queue every device's work before waiting for any of it.
    for (int i = 0; i < count; ++i)
      sweep(&slabs[i].copies[from], &slabs[i].copies[to], slabs[i].device);
    exchange(slabs, count, to, rank > 0 ? rank - 1 : MPI_PROC_NULL,
             rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL);
  }

  double mine[Rows] = {0}, heat[Rows];
  for (int i = 0; i < count; ++i)
    closeSlab(&slabs[i], mine);
  MPI_Reduce(mine, heat, Rows, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  for (int row = 0; rank == 0 && row < Rows; ++row)
    printf("%.17g\n", heat[row]);
  MPI_Finalize();
  return 0;
}
