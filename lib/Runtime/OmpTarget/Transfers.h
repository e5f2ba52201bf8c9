//===- Transfers.h - to, from and update on libomptarget --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A contiguous buffer is one ordinary map. libomptarget knows nothing of gaps,
// and copies back only the range of the last unmap. So for strided and
// overlapping buffers it only allocates the span, and the copies are made here.

#ifndef OFFLOAD_LIB_RUNTIME_OMPTARGET_TRANSFERS_H
#define OFFLOAD_LIB_RUNTIME_OMPTARGET_TRANSFERS_H

#include "Runtime/OmpTarget/Support.h"

#include <fcntl.h>

namespace offloadrt::omptarget {

class Transfers {
public:
  Transfers(const abi::Call &call, int64_t index, const uint64_t *words)
      : call(call), device(selectDevice(call, index)), site(call),
        footprints(call.numBuffers) {
    measureAll(call, words, footprints.data);
  }

  void to() {
    for (unsigned i = 0; i < call.numBuffers; ++i)
      checkOverlap(i);
    Array<bool> wasPresent(call.numBuffers);
    for (unsigned i = 0; i < call.numBuffers; ++i)
      wasPresent[i] = isPresent(footprints[i].begin);
    for (unsigned i = 0; i < call.numBuffers; ++i)
      if (!footprints[i].empty())
        hold(i, wasPresent[i]);
  }

  void from() {
    for (unsigned i = 0; i < call.numBuffers; ++i)
      if (!footprints[i].empty())
        release(i);
  }

  void update() {
    for (unsigned i = 0; i < call.numBuffers; ++i) {
      checkOverlap(i);
      const Footprint &footprint = footprints[i];
      bool in = call.buffers[i].flags & abi::Buffer::CopyIn;
      if (footprint.empty() || !isPresent(footprint.begin) ||
          (!in && isReadOnly(footprint)))
        continue;
      forEachRun(footprint, [&](const Footprint &run) {
        map(dataUpdate, i, run, in ? MapTo : MapFrom);
      });
      account(in, footprint.bytes());
    }
  }

private:
  bool isPresent(int64_t address) const {
    return getMapped(toPointer(address), device);
  }

  static bool spansMeet(const Footprint &a, const Footprint &b) {
    return !a.empty() && !b.empty() && a.begin < b.end() && b.begin < a.end();
  }

  template <typename Test>
  Hold *findHold(Test test) const {
    Hold *hold = shared.holds;
    while (hold && (hold->device != device || !test(*hold)))
      hold = hold->next;
    return hold;
  }

  template <typename Visit>
  static void forEachRun(const Footprint &footprint, Visit visit) {
    footprint.forEachPlane(
        [&](int64_t at, int64_t width, int64_t rows, int64_t pitch) {
          for (int64_t row = 0; row < rows; ++row, at += pitch)
            visit(Footprint::contiguous(at, at + width));
        });
  }

  /// Copying back to a constant would crash. The kernel says so without one.
  static bool isReadOnly(const Footprint &footprint) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
      return false;
    char *byte = toPointer(footprint.begin);
    bool readOnly = write(ends[1], byte, 1) == 1 && read(ends[0], byte, 1) < 0;
    close(ends[0]);
    close(ends[1]);
    return readOnly;
  }

  void map(Transfer *phase, unsigned buffer, const Footprint &span,
           int64_t type) {
    void *pointer = toPointer(span.begin);
    int64_t size = span.end() - span.begin;
    const char *name = site.names[buffer];
    phase(&site.ident, device, 1, &pointer, &pointer, &size, &type, &name,
          nullptr);
  }

  void account(bool in, int64_t bytes) const {
    (in ? shared.toDeviceBytes : shared.fromDeviceBytes) += bytes;
    if (bytes && isOn("OFFLOAD_TRACE"))
      dprintf(STDERR_FILENO, "offload: %s: copy %lld bytes %s omptarget:%d\n",
              call.location, (long long)bytes, in ? "to" : "from", device);
  }

  void checkOverlap(unsigned buffer) const {
    const Footprint &footprint = footprints[buffer];
    if (footprint.empty())
      return;
    char *first = getMapped(toPointer(footprint.begin), device);
    char *last = getMapped(toPointer(footprint.end() - 1), device);
    if (first ? last != first + (footprint.end() - 1 - footprint.begin)
              : last || findHold([&](Hold &hold) {
                  return spansMeet(hold.footprint, footprint);
                }))
      die(call.location,
          "%s partly overlaps a buffer that is resident on omptarget:%d; make "
          "the whole of both "
          "resident first [residency]",
          call.buffers[buffer].name, device);
  }

  bool isCovered(const Footprint &footprint, bool explicitly = false) const {
    return findHold([&](Hold &hold) {
      const Footprint &held = hold.footprint;
      return !(explicitly && hold.implicit) &&
             (held == footprint ||
              (held.rank == 0 && held.begin <= footprint.begin &&
               footprint.end() <= held.end()));
    });
  }

  /// Copies the bytes of the run that no hold has. Returns how many.
  int64_t copyUnheld(const Footprint &run, bool in) const {
    if (isCovered(run))
      return 0;
    if (findHold([&](Hold &hold) { return overlap(hold.footprint, run); })) {
      int64_t middle = run.begin + run.width / 2;
      return run.width == 1
                 ? 0
                 : copyUnheld(Footprint::contiguous(run.begin, middle), in) +
                       copyUnheld(Footprint::contiguous(middle, run.end()), in);
    }
    char *host = toPointer(run.begin), *remote = getMapped(host, device);
    if (in)
      checkedCopy(call, remote, host, run.width, device, getHostDevice());
    else
      checkedCopy(call, host, remote, run.width, getHostDevice(), device);
    return run.width;
  }

  void copyByHand(const Footprint &footprint, bool in) const {
    int64_t bytes = 0;
    if (!isCovered(footprint))
      forEachRun(footprint,
                 [&](const Footprint &run) { bytes += copyUnheld(run, in); });
    account(in, bytes);
  }

  /// The span of the buffer and of all in the call that are linked to it.
  Footprint getHull(unsigned buffer) const {
    Footprint hull = Footprint::contiguous(footprints[buffer].begin,
                                           footprints[buffer].end());
    for (int64_t before = 0; before != hull.width;) {
      before = hull.width;
      for (unsigned i = 0; i < call.numBuffers; ++i)
        if (const Footprint &other = footprints[i]; spansMeet(hull, other))
          hull = Footprint::contiguous(
              other.begin < hull.begin ? other.begin : hull.begin,
              other.end() > hull.end() ? other.end() : hull.end());
    }
    return hull;
  }

  /// libomptarget aborts when it runs out of memory.
  void checkRoom(int64_t bytes) const {
    if (bytes < int64_t(1) << 28)
      return;
    char *memory = allocate(bytes, device);
    if (!memory)
      die(call.location,
          "out of memory on omptarget:%d: cannot allocate %lld bytes", device,
          (long long)bytes);
    deallocate(memory, device);
  }

  void hold(unsigned buffer, bool wasPresent) {
    const Footprint &footprint = footprints[buffer];
    bool copies = call.buffers[buffer].flags & abi::Buffer::CopyIn;
    bool present = isPresent(footprint.begin);
    bool foreign =
        wasPresent && !findHold([&](Hold &hold) {
          return !hold.foreign && spansMeet(hold.footprint, footprint);
        });
    Footprint span = present ? footprint : getHull(buffer);
    if (!present)
      checkRoom(span.width);
    bool ordinary = !present && span == footprint;
    bool nested = call.flags & abi::Call::Implicit &&
                  isCovered(footprint, /*explicitly=*/true);
    if (!nested)
      map(dataBegin, buffer, span, ordinary && copies ? MapTo : MapAlloc);
    if (!isPresent(footprint.begin)) {
      if (isUnified(device))
        return;
      die(call.location, "libomptarget did not map %s",
          call.buffers[buffer].name);
    }
    if (copies && ordinary)
      account(true, footprint.width);
    else if (copies && !foreign)
      copyByHand(footprint, true);

    auto *added = static_cast<Hold *>(std::malloc(sizeof(Hold)));
    if (!added)
      die(call.location, "out of host memory");
    *added = {footprint, device, bool(call.flags & abi::Call::Implicit),
              foreign,   nested, shared.holds};
    shared.holds = added;
  }

  void release(unsigned buffer) {
    const Footprint &footprint = footprints[buffer];
    bool implicit = call.flags & abi::Call::Implicit;
    Hold *ended = findHold([&](Hold &hold) {
      return hold.implicit == implicit && hold.footprint == footprint;
    });
    if (!ended)
      ended = findHold([&](Hold &hold) {
        return hold.implicit == implicit &&
               hold.footprint.begin <= footprint.begin &&
               footprint.end() <= hold.footprint.end();
      });
    if (!ended && isUnified(device))
      return;
    if (!ended)
      die(call.location,
          "%s is not resident on omptarget:%d: this 'from' has no 'to' "
          "[residency]",
          call.buffers[buffer].name, device);
    Hold **link = &shared.holds;
    while (*link != ended)
      link = &(*link)->next;
    *link = ended->next;
    if (ended->nested)
      return std::free(ended);

    const Footprint &held = ended->footprint;
    bool copies = call.buffers[buffer].flags & abi::Buffer::CopyOut &&
                  (implicit || !isReadOnly(held));
    bool ordinary = held.rank == 0 && !findHold([&](Hold &hold) {
                      return spansMeet(hold.footprint, held);
                    }) &&
                    !sharesMapping(held);
    if (copies && !ordinary && !ended->foreign)
      copyByHand(held, false);
    map(dataEnd, buffer, held, copies && ordinary ? MapFrom : MapAlloc);
    if (copies && ordinary && !isPresent(held.begin))
      account(false, held.width);
    std::free(ended);
  }

  /// Whether another hold keeps the same allocation, so that an unmap would not
  /// be the last.
  bool sharesMapping(const Footprint &footprint) const {
    auto shift = [&](const Footprint &of) {
      return getMapped(toPointer(of.begin), device) - toPointer(of.begin);
    };
    auto own = shift(footprint);
    return findHold([&](Hold &hold) { return shift(hold.footprint) == own; });
  }

  const abi::Call &call;
  int device;
  Site site;
  Array<Footprint> footprints;
  Lock lock;
};

} // namespace offloadrt::omptarget

#endif // OFFLOAD_LIB_RUNTIME_OMPTARGET_TRANSFERS_H
