//===- twins.cu - The simulations of examples/python, in plain CUDA -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each has its example's algorithm and types, one thread for each item, blocks
// of 256 and no checks. The caller has allocated all memory.
//
//===----------------------------------------------------------------------===//

#include "launch.h"

#include <utility>

__device__ inline double wrap(double x, double period) {
  double rest = fmod(x, period);
  return rest < 0 ? rest + period : rest;
}

template <typename T>
__global__ void addScaled(T *x, const T *__restrict__ v, T scale, int n) {
  if (int i = thread(); i < n)
    x[i] += scale * v[i];
}

__global__ void kick(const float *__restrict__ x, float *v, float dt, int n) {
  int i = thread();
  if (i >= n)
    return;
  float px = x[3 * i], py = x[3 * i + 1], pz = x[3 * i + 2];
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; ++j) {
    float dx = x[3 * j] - px, dy = x[3 * j + 1] - py, dz = x[3 * j + 2] - pz;
    float near = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float cube = near * near * near;
    ax += dx * cube, ay += dy * cube, az += dz * cube;
  }
  v[3 * i] += dt / n * ax, v[3 * i + 1] += dt / n * ay,
      v[3 * i + 2] += dt / n * az;
}

extern "C" int nbody(float *x, float *v, int n, double dt, int steps) {
  for (int step = 0; step < steps; ++step) {
    launch(addScaled<float>, 3 * n, x, v, float(dt / 2), 3 * n);
    launch(kick, n, x, v, float(dt), n);
    launch(addScaled<float>, 3 * n, x, v, float(dt / 2), 3 * n);
  }
  return finish();
}

constexpr double reach = 2.5, moleculeStep = 0.002;
constexpr int mostInCell = 24;

__global__ void moveAndList(double *x, const double *__restrict__ v, double box,
                            int cells, int *counts, int *members, int n) {
  int i = thread();
  if (i >= n)
    return;
  double px = x[2 * i] = wrap(x[2 * i] + moleculeStep * v[2 * i], box);
  double py = x[2 * i + 1] =
      wrap(x[2 * i + 1] + moleculeStep * v[2 * i + 1], box);
  int cell =
      int(px / box * cells) % cells * cells + int(py / box * cells) % cells;
  members[cell * mostInCell + atomicAdd(counts + cell, 1)] = i;
}

__global__ void findForces(const double *__restrict__ x, double box, int cells,
                           const int *__restrict__ counts,
                           const int *__restrict__ members, double *force,
                           int n) {
  int i = thread();
  if (i >= n)
    return;
  double px = x[2 * i], py = x[2 * i + 1], fx = 0, fy = 0;
  int cx = int(px / box * cells) % cells, cy = int(py / box * cells) % cells;
  for (int near = 0; near < 9; ++near) {
    int cell = (cx + near / 3 - 1 + cells) % cells * cells +
               (cy + near % 3 - 1 + cells) % cells;
    for (int k = 0; k < counts[cell]; ++k) {
      int j = members[cell * mostInCell + k];
      double dx = px - x[2 * j], dy = py - x[2 * j + 1];
      dx -= box * rint(dx / box), dy -= box * rint(dy / box);
      double r2 = dx * dx + dy * dy;
      if (j != i && r2 < reach * reach) {
        double r6 = 1 / (r2 * r2 * r2), strength = 24 * r6 * (2 * r6 - 1) / r2;
        fx += strength * dx, fy += strength * dy;
      }
    }
  }
  force[2 * i] = fx, force[2 * i + 1] = fy;
}

extern "C" int molecules(double *x, double *v, double *force, int *counts,
                         int *members, int n, double box, int steps) {
  int cells = int(box / reach);
  for (int step = 0; step < steps; ++step) {
    clear(counts, sizeof(int) * cells * cells);
    launch(moveAndList, n, x, v, box, cells, counts, members, n);
    launch(findForces, n, x, box, cells, counts, members, force, n);
    launch(addScaled<double>, 2 * n, v, force, moleculeStep, 2 * n);
  }
  return finish();
}

__global__ void multiply(const int64_t *__restrict__ starts,
                         const int64_t *__restrict__ columns,
                         const double *__restrict__ values,
                         const double *__restrict__ x, double *y, int n) {
  int i = thread();
  if (i >= n)
    return;
  double sum = 0;
  for (int64_t k = starts[i]; k < starts[i + 1]; ++k)
    sum += values[k] * x[columns[k]];
  y[i] = sum;
}

__global__ void dot(const double *x, const double *y, double *total, int n) {
  int i = thread();
  addUp(total, i < n ? x[i] * y[i] : 0);
}

__global__ void descend(double *x, double *r, const double *__restrict__ p,
                        const double *__restrict__ q, double error,
                        const double *__restrict__ pq, int n) {
  if (int i = thread(); i < n)
    x[i] += error / *pq * p[i], r[i] -= error / *pq * q[i];
}

__global__ void turn(double *p, const double *__restrict__ r, double by,
                     int n) {
  if (int i = thread(); i < n)
    p[i] = r[i] + by * p[i];
}

/// `work` has four vectors and two numbers. `result` is on the host.
extern "C" int conjugate_gradient(int64_t *starts, int64_t *columns,
                                  double *values, double *b, double *work,
                                  double *result, int n, double tolerance) {
  double *x = work, *r = x + n, *p = r + n, *q = p + n, *totals = q + n;
  clear(x, 8 * n), clear(totals, 16), copy(r, b, 8 * n), copy(p, b, 8 * n);
  launch(dot, n, r, r, totals, n);
  for (double error = fetch(totals); error > tolerance * tolerance;) {
    clear(totals, 16);
    launch(multiply, n, starts, columns, values, p, q, n);
    launch(dot, n, p, q, totals, n);
    launch(descend, n, x, r, p, q, error, totals, n);
    launch(dot, n, r, r, totals + 1, n);
    double previous = std::exchange(error, fetch(totals + 1));
    launch(turn, n, p, r, error / previous, n);
  }
  copy(result, x, 8 * n);
  return finish();
}

__global__ void collideAndStream(const float *__restrict__ f, float *g,
                                 int height, int width) {
  int i = thread(), y = i / width, x = i % width, plane = height * width;
  if (i >= plane)
    return;
  float here[9], density = 0, uy = 0, ux = 0;
  for (int q = 0; q < 9; ++q) {
    density += here[q] = f[q * plane + i];
    uy += (q / 3 - 1) * here[q], ux += (q % 3 - 1) * here[q];
  }
  uy /= density, ux /= density;
  for (int q = 0; q < 9; ++q) {
    int dy = q / 3 - 1, dx = q % 3 - 1;
    float along = dy * uy + dx * ux,
          weight = (dy ? 1 : 4) * (dx ? 1 : 4) / 36.0f;
    float rest =
        weight * density *
        (1 + 3 * along + 4.5f * along * along - 1.5f * (uy * uy + ux * ux));
    g[q * plane + (y + dy + height) % height * width +
      (x + dx + width) % width] = here[q] + 1.9f * (rest - here[q]);
  }
}

extern "C" int lattice_boltzmann(float *f, float *g, int height, int width,
                                 int pairs) {
  for (int step = 0; step < 2 * pairs; ++step, std::swap(f, g))
    launch(collideAndStream, height * width, f, g, height, width);
  return finish();
}

constexpr int gridCells = 256;
constexpr double length = 32, plasmaStep = 0.05;

__global__ void deposit(const double *__restrict__ x, double *density, int n) {
  int i = thread();
  if (i >= n)
    return;
  double at = x[i] * (gridCells / length), share = at - int(at);
  atomicAdd(density + int(at) % gridCells, (1 - share) * gridCells / n);
  atomicAdd(density + (int(at) + 1) % gridCells, share * gridCells / n);
}

__global__ void findField(const double *__restrict__ density, double *field) {
  int i = thread();
  if (i >= gridCells)
    return;
  double sum = 0;
  for (int k = 0; k < gridCells; ++k)
    sum += (1 - density[k]) * ((k < i    ? 1
                                : k == i ? 0.5
                                         : 0) -
                               (gridCells - k - 0.5) / gridCells);
  field[i] = sum * (length / gridCells);
}

__global__ void push(const double *__restrict__ field, double *x, double *v,
                     int n) {
  int i = thread();
  if (i >= n)
    return;
  double at = x[i] * (gridCells / length), share = at - int(at);
  v[i] -= plasmaStep * ((1 - share) * field[int(at) % gridCells] +
                        share * field[(int(at) + 1) % gridCells]);
  x[i] = wrap(x[i] + plasmaStep * v[i], length);
}

extern "C" int plasma(double *x, double *v, double *density, double *field,
                      int n, int steps) {
  for (int step = 0; step < steps; ++step) {
    clear(density, 8 * gridCells);
    launch(deposit, n, x, density, n);
    launch(findField, gridCells, density, field);
    launch(push, n, field, x, v, n);
  }
  return finish();
}

__global__ void assign(const double *__restrict__ points,
                       const double *__restrict__ centres, int64_t *labels,
                       double *sums, int *counts, int n, int clusters) {
  int i = thread(), nearest = 0;
  if (i >= n)
    return;
  double x = points[2 * i], y = points[2 * i + 1], least = INFINITY;
  for (int k = 0; k < clusters; ++k) {
    double dx = centres[2 * k] - x, dy = centres[2 * k + 1] - y;
    if (double square = dx * dx + dy * dy; square < least)
      least = square, nearest = k;
  }
  if (labels[i] != nearest)
    atomicAdd(counts + clusters, 1);
  labels[i] = nearest;
  atomicAdd(sums + 2 * nearest, x), atomicAdd(sums + 2 * nearest + 1, y);
  atomicAdd(counts + nearest, 1);
}

__global__ void recentre(const double *sums, const int *counts, double *centres,
                         int n) {
  if (int i = thread(); i < n && counts[i / 2])
    centres[i] = sums[i] / counts[i / 2];
}

/// The last of `counts` is the number of points that have moved.
extern "C" int kmeans(double *points, double *centres, int64_t *labels,
                      double *sums, int *counts, int n, int clusters) {
  do {
    clear(sums, 16 * clusters), clear(counts, 4 * (clusters + 1));
    launch(assign, n, points, centres, labels, sums, counts, n, clusters);
    launch(recentre, 2 * clusters, sums, counts, centres, 2 * clusters);
  } while (fetch(counts + clusters));
  return finish();
}

__global__ void visit(const int64_t *__restrict__ starts,
                      const int *__restrict__ links,
                      const int *__restrict__ front, int *depth, int *found,
                      int *count, int n) {
  int i = thread();
  if (i >= n)
    return;
  int node = front[i];
  for (int64_t k = starts[node]; k < starts[node + 1]; ++k)
    if (int other = links[k];
        depth[other] < 0 && atomicCAS(depth + other, -1, depth[node] + 1) < 0)
      found[atomicAdd(count, 1)] = other;
}

/// `work` has two lists of nodes and a number.
extern "C" int breadth_first(int64_t *starts, int *links, int *depth, int *work,
                             int n) {
  int *front = work, *found = front + n, *count = found + n;
  clear(depth, 4 * n, 0xFF), clear(depth, 4), clear(front, 4);
  for (int size = 1; size; size = fetch(count), std::swap(front, found)) {
    clear(count, 4);
    launch(visit, size, starts, links, front, depth, found, count, size);
  }
  return finish();
}

struct Vector {
  double x, y, z;
};
__device__ inline Vector operator+(Vector a, Vector b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
__device__ inline Vector operator*(double k, Vector a) {
  return {k * a.x, k * a.y, k * a.z};
}
__device__ inline Vector operator-(Vector a, Vector b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
__device__ inline Vector times(Vector a, Vector b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
__device__ inline double inner(Vector a, Vector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
__device__ inline Vector unit(Vector a) {
  double norm = sqrt(inner(a, a));
  return {a.x / norm, a.y / norm, a.z / norm};
}

__constant__ struct {
  Vector centre, colour;
  double radius;
  bool isMirror;
} spheres[] = {{{0, -1000.5, 3}, {0.5, 0.5, 0.5}, 1000, false},
               {{-1.1, 0, 3}, {0.8, 0.2, 0.1}, 0.5, false},
               {{0, 0, 3.3}, {0.9, 0.9, 0.9}, 0.5, true},
               {{1.1, 0, 3}, {0.1, 0.3, 0.8}, 0.5, false},
               {{0.35, -0.3, 2.2}, {0.9, 0.7, 0.2}, 0.2, true}};

struct Uniforms {
  double first, second;
};

__device__ inline Uniforms philox(uint32_t seed, uint32_t index,
                                  uint32_t draw) {
  uint32_t a = index, b = 0, c = draw, d = 0;
  for (uint32_t round = 0; round < 10; ++round) {
    uint64_t p = uint64_t(a) * 0xD2511F53, q = uint64_t(c) * 0xCD9E8D57;
    a = uint32_t(q >> 32) ^ b ^ (seed + round * 0x9E3779B9);
    c = uint32_t(p >> 32) ^ d ^ (round * 0xBB67AE85);
    b = uint32_t(q), d = uint32_t(p);
  }
  return {((uint64_t(b) << 32 | a) >> 11) * 0x1p-53,
          ((uint64_t(d) << 32 | c) >> 11) * 0x1p-53};
}

__device__ inline double normal(int seed, int index, int draw) {
  Uniforms u = philox(seed, index, draw);
  return sqrt(-2 * log(1 - u.first)) * cos(2 * M_PI * u.second);
}

__device__ inline Vector sample(int seed, int pixel, int height, int width) {
  Vector start{0, 0.15, 0}, light{1, 1, 1};
  Vector direction =
      unit({pixel % width + philox(seed, pixel, 0).first - width / 2.0,
            height / 2.0 - pixel / width - philox(seed, pixel, 1).first,
            0.8 * width});
  for (int bounce = 1; bounce <= 6; ++bounce) {
    int hit = -1;
    double least = INFINITY;
    for (int k = 0; k < 5; ++k) {
      Vector toCentre = spheres[k].centre - start;
      double along = inner(toCentre, direction);
      double square = along * along - inner(toCentre, toCentre) +
                      spheres[k].radius * spheres[k].radius;
      if (square > 0 && 1e-6 < along - sqrt(square) &&
          along - sqrt(square) < least)
        hit = k, least = along - sqrt(square);
    }
    if (hit < 0)
      return times(light,
                   Vector{1, 1, 1} - (direction.y + 0.5) * Vector{0.5, 0.3, 0});
    start = start + least * direction;
    Vector outward = unit(start - spheres[hit].centre);
    if (spheres[hit].isMirror)
      direction = direction - 2 * inner(direction, outward) * outward;
    else
      direction = unit(outward + unit({normal(seed, pixel, 3 * bounce),
                                       normal(seed, pixel, 3 * bounce + 1),
                                       normal(seed, pixel, 3 * bounce + 2)}));
    light = times(light, spheres[hit].colour);
  }
  return {0, 0, 0};
}

__global__ void addSamples(Vector *image, int height, int width, int count) {
  int pixel = thread();
  if (pixel >= height * width)
    return;
  Vector total = image[pixel];
  for (int seed = 0; seed < count; ++seed)
    total = total + sample(seed, pixel, height, width);
  image[pixel] = total;
}

extern "C" int path_tracer(Vector *image, int height, int width, int count) {
  launch(addSamples, height * width, image, height, width, count);
  return finish();
}
