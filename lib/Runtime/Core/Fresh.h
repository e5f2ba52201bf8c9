//===- Fresh.h - Host memory that holds nothing yet -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIB_RUNTIME_CORE_FRESH_H
#define OFFLOAD_LIB_RUNTIME_CORE_FRESH_H

#include <algorithm>
#include <cstdint>

namespace offloadrt {

/// Spans that a thread has allocated, and that nothing has written. To forget
/// one costs only a copy, so it keeps the latest few.
class FreshSpans {
public:
  /// This thread's. It has no destructor, since an exit handler may launch.
  static FreshSpans &get() {
    static thread_local FreshSpans mine;
    return mine;
  }

  bool empty() const { return count == 0; }
  void clear() { count = 0; }

  void add(int64_t begin, int64_t end) {
    take(begin, end);
    append(begin, end);
  }

  /// Says whether all of these bytes were fresh. None of them is afterwards.
  bool take(int64_t begin, int64_t end) {
    bool wasFresh = false;
    for (int i = 0; i < count && begin < end;) {
      Span span = spans[i];
      if (span.end <= begin || end <= span.begin) {
        ++i;
        continue;
      }
      wasFresh |= span.begin <= begin && end <= span.end;
      erase(i);
      append(span.begin, begin);
      append(end, span.end);
      i = 0;
    }
    return wasFresh;
  }

private:
  struct Span {
    int64_t begin, end;
  };
  static constexpr int capacity = 64;

  void erase(int i) {
    std::copy(spans + i + 1, spans + count, spans + i);
    --count;
  }
  void append(int64_t begin, int64_t end) {
    if (begin >= end)
      return;
    if (count == capacity)
      erase(0);
    spans[count++] = {begin, end};
  }

  Span spans[capacity] = {};
  int count = 0;
};

} // namespace offloadrt

#endif // OFFLOAD_LIB_RUNTIME_CORE_FRESH_H
