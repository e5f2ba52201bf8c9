//===- ByteSet.cpp - A set of host bytes ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/ByteSet.h"

#include <algorithm>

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

static bool plainlyContains(const Footprint &outer, const Footprint &inner) {
  return outer.rank == 0
             ? outer.begin <= inner.begin && inner.end() <= outer.end()
             : outer == inner;
}

static void appendDifference(std::vector<Footprint> &parts, const Footprint &a,
                             const Footprint &b) {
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
  for (size_t i = parts.size(); joined.rank == 0 && i-- > 0;) {
    const Footprint &part = parts[i];
    if (part.rank || (part.end() != joined.begin && joined.end() != part.begin))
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
  if (!overlaps(footprint))
    return;
  std::vector<Footprint> rest;
  for (const Footprint &part : parts) {
    if (!overlap(part, footprint))
      rest.push_back(part);
    else if (!plainlyContains(footprint, part))
      appendDifference(rest, part, footprint);
  }
  parts = std::move(rest);
}

void ByteSet::remove(const ByteSet &other) {
  for (const Footprint &part : other)
    remove(part);
}

ByteSet ByteSet::intersect(const ByteSet &other) const {
  ByteSet outside = *this, inside = *this;
  outside.remove(other);
  inside.remove(outside);
  return inside;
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
