//===- ByteSet.cpp - A set of host bytes ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/ByteSet.h"

#include <algorithm>
#include <utility>

using namespace offloadrt;

using Run = std::pair<int64_t, int64_t>;

/// The footprint as sorted runs that do not touch.
static std::vector<Run> getRuns(const Footprint &footprint) {
  std::vector<Run> runs;
  footprint.forEachPlane(
      [&](int64_t at, int64_t width, int64_t rows, int64_t pitch) {
        for (int64_t row = 0; row < rows; ++row, at += pitch)
          runs.emplace_back(at, at + width);
      });
  if (!std::is_sorted(runs.begin(), runs.end()))
    std::sort(runs.begin(), runs.end());
  size_t kept = 0;
  for (Run run : runs) {
    if (kept && run.first <= runs[kept - 1].second)
      runs[kept - 1].second = std::max(runs[kept - 1].second, run.second);
    else
      runs[kept++] = run;
  }
  runs.resize(kept);
  return runs;
}

/// Appends a run, to a recent part from `first` on if it continues its pattern.
static void appendRun(std::vector<Footprint> &parts, size_t first, Run run) {
  constexpr size_t lookBack = 4;
  for (size_t i = parts.size(); i > first && i + lookBack > parts.size(); --i) {
    Footprint &part = parts[i - 1];
    if (part.width != run.second - run.first)
      continue;
    if (part.rank == 0) {
      part.dims[part.rank++] = {2, run.first - part.begin};
      return;
    }
    if (run.first == part.begin + part.dims[0].count * part.dims[0].stride) {
      ++part.dims[0].count;
      return;
    }
  }
  parts.push_back(Footprint::contiguous(run.first, run.second));
}

/// The rows from `first` to `end` of the outermost dimension.
static Footprint takeRows(Footprint all, int64_t first, int64_t end) {
  Footprint::Dim &outer = all.dims[all.rank - 1];
  all.begin += first * outer.stride;
  outer.count = end - first;
  all.rank -= outer.count == 1;
  return all;
}

/// The rows whose spans meet that of `other`.
static Run findRows(const Footprint &all, const Footprint &other) {
  auto [count, stride] = all.dims[all.rank - 1];
  int64_t first = detail::floorDiv(
      other.begin - all.begin - all.extent(all.rank - 1), stride);
  int64_t last = detail::floorDiv(other.end() - 1 - all.begin, stride);
  return {std::max<int64_t>(first + 1, 0), std::min(last + 1, count)};
}

/// It may miss a case, but never needs to visit each run.
static bool plainlyContains(const Footprint &outer, const Footprint &inner) {
  if (inner.begin < outer.begin || outer.end() < inner.end())
    return false;
  if (outer.rank == 0 || outer == inner)
    return true;
  auto [first, end] = findRows(outer, inner);
  if (first >= end)
    return false;
  if (end - first == 1)
    return plainlyContains(takeRows(outer, first, end), inner);
  // With the same rows, what holds for the first holds for all.
  return inner.rank &&
         inner.dims[inner.rank - 1].stride ==
             outer.dims[outer.rank - 1].stride &&
         inner.dims[inner.rank - 1].count <= end - first &&
         plainlyContains(takeRows(outer, first, first + 1),
                         takeRows(inner, 0, 1));
}

static void appendRunsOfDifference(std::vector<Footprint> &parts,
                                   const Footprint &a, const Footprint &b) {
  size_t first = parts.size();
  std::vector<Run> holes = getRuns(b);
  auto hole = holes.begin();
  for (auto [at, end] : getRuns(a)) {
    while (at < end) {
      while (hole != holes.end() && hole->second <= at)
        ++hole;
      int64_t stop = hole == holes.end() ? end : std::min(end, hole->first);
      if (at < stop)
        appendRun(parts, first, {at, stop});
      at = stop < end ? hole->second : end;
    }
  }
}

/// Keeps whole the rows of `a` that `b` does not reach.
static void appendDifference(std::vector<Footprint> &parts, const Footprint &a,
                             const Footprint &b) {
  if (!overlap(a, b))
    return parts.push_back(a);
  if (plainlyContains(b, a))
    return;
  if (a.rank) {
    auto [first, end] = findRows(a, b);
    int64_t count = a.dims[a.rank - 1].count;
    if (first > 0)
      parts.push_back(takeRows(a, 0, first));
    if (end < count)
      parts.push_back(takeRows(a, end, count));
    if (end - first < count)
      return appendDifference(parts, takeRows(a, first, end), b);
  }
  if (b.rank)
    if (auto [first, end] = findRows(b, a);
        end - first < b.dims[b.rank - 1].count)
      return appendDifference(parts, a, takeRows(b, first, end));
  appendRunsOfDifference(parts, a, b);
}

/// Whether the two make one footprint of wider runs, as neighbouring columns
/// do.
static bool lieSideBySide(const Footprint &a, const Footprint &b) {
  if (a.rank != b.rank || a.rank > 1 ||
      (a.begin + a.width != b.begin && b.begin + b.width != a.begin))
    return false;
  return a.rank == 0 || (a.dims[0].count == b.dims[0].count &&
                         a.dims[0].stride == b.dims[0].stride &&
                         a.width + b.width < a.dims[0].stride);
}

bool ByteSet::hasInOnePart(const Footprint &footprint) const {
  return footprint.empty() ||
         std::any_of(begin(), end(), [&](const Footprint &part) {
           return plainlyContains(part, footprint);
         });
}

void ByteSet::add(const Footprint &footprint) {
  if (hasInOnePart(footprint))
    return;
  remove(footprint);
  Footprint joined = footprint;
  for (size_t i = parts.size(); i-- > 0;) {
    const Footprint &part = parts[i];
    if (!lieSideBySide(part, joined))
      continue;
    joined.begin = std::min(joined.begin, part.begin);
    joined.width += part.width;
    parts.erase(parts.begin() + int64_t(i));
  }
  parts.push_back(joined);
}

void ByteSet::add(const ByteSet &other) {
  for (const Footprint &part : other)
    add(part);
}

void ByteSet::remove(const Footprint &footprint) {
  // What is left of a part goes to the end, where this has been already.
  for (size_t i = parts.size(); i-- > 0;) {
    if (!overlap(parts[i], footprint))
      continue;
    Footprint part = std::exchange(parts[i], parts.back());
    parts.pop_back();
    appendDifference(parts, part, footprint);
  }
}

void ByteSet::remove(const ByteSet &other) {
  for (const Footprint &part : other)
    remove(part);
}

ByteSet ByteSet::intersect(const ByteSet &other) const {
  ByteSet common;
  for (const Footprint &part : parts) {
    if (!other.overlaps(part))
      continue;
    ByteSet outside(part), inside(part);
    outside.remove(other);
    inside.remove(outside);
    common.parts.insert(common.parts.end(), inside.begin(), inside.end());
  }
  return common;
}

bool ByteSet::contains(const Footprint &footprint) const {
  if (hasInOnePart(footprint))
    return true;
  ByteSet missing(footprint);
  missing.remove(*this);
  return missing.empty();
}

bool ByteSet::overlaps(const Footprint &footprint) const {
  return std::any_of(begin(), end(), [&](const Footprint &part) {
    return overlap(part, footprint);
  });
}
