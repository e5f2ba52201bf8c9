//===- FreshTest.cpp - Fresh spans against a flag for each byte -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Fresh.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

using namespace offloadrt;

// It may forget a span, as it does when full, but never makes one up.
TEST(FreshSpans, NeverCallsAWrittenByteFresh) {
  std::mt19937 random(1);
  FreshSpans spans;
  std::vector<bool> isFresh(4096);
  int found = 0;
  for (int step = 0; step < 100000; ++step) {
    bool adds = random() % 4 == 0;
    auto begin = int64_t(random() % 3900);
    int64_t end = begin + 1 + int64_t(random() % (adds ? 150 : 8));
    auto first = isFresh.begin() + begin, last = isFresh.begin() + end;
    if (adds) {
      spans.add(begin, end);
    } else if (spans.take(begin, end)) {
      ASSERT_EQ(std::count(first, last, false), 0);
      ++found;
    }
    std::fill(first, last, adds);
  }
  EXPECT_GT(found, 10000);
}
