//===- Main.cpp - Times and checks a matrix product -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Usage: matmul N LIBRARY. Prints the seconds that each product took.
//
//===----------------------------------------------------------------------===//

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <random>
#include <string>
#include <vector>

namespace {
struct MemRef {
  float *allocated, *aligned;
  int64_t offset, sizes[2], strides[2];
};
} // namespace

static std::vector<double> times(const std::vector<float> &matrix,
                                 const std::vector<double> &x) {
  std::vector<double> y(x.size());
  for (size_t i = 0; i < x.size(); ++i)
    for (size_t j = 0; j < x.size(); ++j)
      y[i] += matrix[i * x.size() + j] * x[j];
  return y;
}

int main(int argc, char **argv) {
  int64_t n = argc == 3 ? std::atoll(argv[1]) : 0;
  void *library = n > 0 ? dlopen(argv[2], RTLD_NOW) : nullptr;
  if (!library) {
    std::fprintf(stderr, "error: %s\n",
                 n > 0 ? dlerror() : "expected a size and a library");
    return 1;
  }

  // Small integers keep every sum exact, in any order.
  std::minstd_rand random;
  std::vector<float> a(n * n), b(n * n), c(n * n);
  for (std::vector<float> *matrix : {&a, &b})
    for (float &element : *matrix)
      element = float(random() % 7) - 3;
  auto call = [&](const std::string &name) {
    auto describe = [n](std::vector<float> &m) {
      return MemRef{m.data(), m.data(), 0, {n, n}, {n, 1}};
    };
    MemRef refs[] = {describe(a), describe(b), describe(c)};
    reinterpret_cast<void (*)(MemRef *, MemRef *, MemRef *)>(dlsym(
        library, ("_mlir_ciface_" + name).c_str()))(refs, refs + 1, refs + 2);
  };

  constexpr int repetitions = 8;
  call("hold");
  for (int i = 0; i < repetitions; ++i) {
    auto start = std::chrono::steady_clock::now();
    call("multiply");
    std::chrono::duration<double> took =
        std::chrono::steady_clock::now() - start;
    std::printf("%g\n", took.count());
  }
  call("release");

  // Freivalds' check: C x = A (B x), for a random x with no zero in it.
  std::vector<double> x(n);
  for (double &element : x)
    element = double(1 + random() % 1000);
  std::vector<double> expected = times(a, times(b, x));
  for (double &element : expected)
    element *= repetitions;
  if (times(c, x) == expected)
    return 0;
  std::fprintf(stderr, "error: the product is wrong\n");
  return 1;
}
