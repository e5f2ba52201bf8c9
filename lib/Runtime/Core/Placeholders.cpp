//===- Placeholders.cpp - Host memory that only names a device's buffer ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Scope.h"

#include <algorithm>
#include <cstdlib>
#include <malloc.h>
#include <mutex>
#include <utility>

using namespace offloadrt;

namespace {
/// `malloc` maps and unmaps a large block each time, which costs more than a
/// launch. To keep one that was never touched costs only its addresses.
class Placeholders {
public:
  static constexpr size_t minBytes = 64 << 10;

  /// It is never destroyed, since an exit handler may call.
  static Placeholders &get() {
    static auto *all = new Placeholders();
    return *all;
  }

  /// Null if none fits.
  void *take(size_t bytes) {
    std::lock_guard lock(mutex);
    auto fit = std::find_if(kept.rbegin(), kept.rend(), [&](Block block) {
      return bytes <= block.size && block.size / 2 <= bytes;
    });
    if (fit == kept.rend())
      return nullptr;
    void *memory = fit->memory;
    kept.erase(std::next(fit).base());
    return memory;
  }

  void keep(void *memory, size_t size) {
    std::lock_guard lock(mutex);
    if (kept.size() == capacity) {
      std::free(kept.front().memory);
      kept.erase(kept.begin());
    }
    kept.push_back({memory, size});
  }

  void clear() {
    std::lock_guard lock(mutex);
    for (Block block : std::exchange(kept, {}))
      std::free(block.memory);
  }

private:
  struct Block {
    void *memory;
    size_t size;
  };
  static constexpr size_t capacity = 64;

  std::mutex mutex;
  /// The latest is last.
  std::vector<Block> kept;
};
} // namespace

void *offloadRtAllocate(uint64_t bytes) {
  if (bytes < Placeholders::minBytes)
    return std::malloc(bytes);
  if (void *kept = Placeholders::get().take(bytes))
    return kept;
  if (void *memory = std::malloc(bytes))
    return memory;
  Placeholders::get().clear();
  return std::malloc(bytes);
}

void offloadRtFreeResult(void *allocated, bool isUntouched) {
  size_t size = isUntouched ? malloc_usable_size(allocated) : 0;
  if (size < Placeholders::minBytes)
    std::free(allocated);
  else
    Placeholders::get().keep(allocated, size);
}

void offloadRtFree(void *memory) {
  Scope *scope = Scope::get();
  int64_t untouched = scope ? std::exchange(scope->untouched, 0) : 0;
  offloadRtFreeResult(memory,
                      untouched && uint64_t(untouched) - uint64_t(memory) <
                                       malloc_usable_size(memory));
}
