//===- FootprintTest.cpp - Strided sets of bytes against enumeration ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/ByteSet.h"
#include "Runtime/Core/ListScan.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

using namespace offloadrt;

namespace {

/// A random buffer of small sizes and strides, and its bytes one by one.
struct Sample {
  explicit Sample(std::mt19937 &random, uint32_t flags = 0) {
    auto below = [&](unsigned limit) { return uint64_t(random() % limit); };
    auto rank = unsigned(below(4)), elementBytes = 1u << below(3);
    std::vector<uint64_t> words = {1000 + below(24)};
    for (unsigned i = 0; i < 2 * rank; ++i)
      words.push_back(below(i < rank ? 5 : 12));
    problem =
        measure({"", 0, rank, elementBytes, flags}, words.data(), footprint);

    std::vector<int64_t> starts = {int64_t(words[0])};
    for (unsigned dim = 0; dim < rank; ++dim) {
      std::vector<int64_t> more;
      for (int64_t start : starts)
        for (uint64_t i = 0; i < words[1 + dim]; ++i)
          more.push_back(start +
                         int64_t(i * words[1 + rank + dim] * elementBytes));
      starts = more;
    }
    for (int64_t start : starts)
      for (unsigned byte = 0; byte < elementBytes; ++byte)
        repeats |= !bytes.insert(start + byte).second;
  }

  Footprint footprint;
  const char *problem;
  std::set<int64_t> bytes;
  bool repeats = false;
};

std::set<int64_t> enumerate(const ByteSet &set) {
  std::set<int64_t> bytes;
  for (const Footprint &part : set)
    part.forEachPlane(
        [&](int64_t at, int64_t width, int64_t rows, int64_t pitch) {
          for (int64_t i = 0; i < rows * width; ++i)
            bytes.insert(at + i / width * pitch + i % width);
        });
  return bytes;
}

TEST(Footprint, HasTheBuffersBytesAndNoGaps) {
  std::mt19937 random(1);
  for (int i = 0; i < 20000; ++i) {
    Sample sample(random);
    ASSERT_EQ(sample.problem, nullptr);
    ASSERT_EQ(enumerate(ByteSet(sample.footprint)), sample.bytes) << i;
  }
}

TEST(Footprint, RefusesARegionExactlyIfItRepeatsAnElement) {
  std::mt19937 random(2);
  for (int i = 0; i < 20000; ++i) {
    Sample sample(random, offloadrt::abi::Buffer::Written);
    ASSERT_EQ(sample.problem != nullptr, sample.repeats) << i;
  }
}

TEST(Footprint, OverlapsExactlyIfAByteIsShared) {
  std::mt19937 random(3);
  for (int i = 0; i < 50000; ++i) {
    Sample a(random), b(random);
    bool shared =
        std::any_of(a.bytes.begin(), a.bytes.end(),
                    [&](int64_t byte) { return b.bytes.count(byte); });
    ASSERT_EQ(overlap(a.footprint, b.footprint), shared) << i;
  }
}

TEST(Footprint, RefusesASpanPastTheAddressSpace) {
  uint64_t words[] = {4096, uint64_t(1) << 40, uint64_t(1) << 40};
  Footprint footprint;
  EXPECT_STREQ(measure({"", 0, 1, 8, 0}, words, footprint),
               "is larger than the address space");
}

TEST(ByteSet, AgreesWithASetOfAddresses) {
  std::mt19937 random(4);
  for (int round = 0; round < 1000; ++round) {
    ByteSet set;
    std::set<int64_t> expected;
    for (int step = 0; step < 12; ++step) {
      Sample sample(random);
      ASSERT_EQ(set.contains(sample.footprint),
                std::includes(expected.begin(), expected.end(),
                              sample.bytes.begin(), sample.bytes.end()));
      bool adds = random() % 3;
      adds ? set.add(sample.footprint) : set.remove(sample.footprint);
      for (int64_t byte : sample.bytes)
        adds ? void(expected.insert(byte)) : void(expected.erase(byte));
      ASSERT_EQ(enumerate(set), expected) << round;
    }
  }
}

TEST(ByteSet, JoinsNeighbouringColumns) {
  auto column = [](int64_t at) {
    Footprint footprint = Footprint::contiguous(at, at + 1);
    footprint.dims[footprint.rank++] = {3, 8};
    return footprint;
  };
  ByteSet set;
  for (int64_t at : {102, 104, 103, 101, 105})
    set.add(column(at));
  EXPECT_EQ(set.countParts(), 1u);
  for (int64_t at = 98; at < 130; ++at)
    EXPECT_EQ(set.contains(Footprint::contiguous(at, at + 1)),
              at > 100 && at < 125 && (at - 101) % 8 < 5);
}

TEST(ListScan, FindsTheRangeOrTheFirstFault) {
  int32_t entries[] = {5, 2, 9, 2};
  ListRange range;
  ListProblem problem;
  auto scan = [&](int64_t count, int64_t limit) {
    return scanList({reinterpret_cast<char *>(entries), count, 4, 4}, limit,
                    range, problem);
  };
  ASSERT_TRUE(scan(3, 10));
  EXPECT_EQ(range.least, 2);
  EXPECT_EQ(range.greatest, 9);
  ASSERT_FALSE(scan(4, 10));
  EXPECT_STREQ(problem,
               "gives element 2 to both thread 1 and thread 3 [one-owner]");
  ASSERT_FALSE(scan(3, 9));
  EXPECT_STREQ(
      problem,
      "has entry 9 at position 2, but the region has 9 elements [in-bounds]");
}

} // namespace
