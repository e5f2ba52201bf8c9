//===- ProfileReport.cpp - A profile's table and timeline -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/ProfileReport.h"

#include "Runtime/Core/Error.h"

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstring>
#include <unistd.h>

using namespace offloadrt;

static double toSeconds(Clock::duration time) {
  return std::chrono::duration<double>(time).count();
}

static void printTable(const Measurements &measured) {
  std::vector<std::pair<Measurements::Site, Measurements::Total>> rows(
      measured.totals.begin(), measured.totals.end());
  std::sort(rows.begin(), rows.end(), [](const auto &a, const auto &b) {
    return a.second.time > b.second.time;
  });
  uint64_t count = 0;
  double allSeconds = 0, peak = measured.peakBandwidth;
  for (const auto &[site, total] : rows) {
    count += total.count;
    allSeconds += toSeconds(total.time);
  }

  std::fprintf(stderr, "offload: profile of %s, whose peak bandwidth is ",
               measured.device.c_str());
  if (peak > 0)
    std::fprintf(stderr, "%.0f GB/s\n", peak / 1e9);
  else
    std::fputs("unknown\n", stderr);
  std::fputs("   total ms  share    runs     us each     MB each     GB/s  "
             "of peak  what\n",
             stderr);
  for (const auto &[site, total] : rows) {
    double seconds = toSeconds(total.time), runs = double(total.count);
    double rate = seconds > 0 ? total.bytes / seconds : 0;
    // A copy is bound by the link to the host, and not by the device's memory.
    char ofPeak[32] = "-";
    if (site.isKernel && peak > 0)
      std::snprintf(ofPeak, sizeof ofPeak, "%.0f%%", 100 * rate / peak);
    std::fprintf(stderr,
                 "%11.3f %5.1f%% %7" PRIu64 " %11.1f %11.3f %8.1f %8s  %s at "
                 "%s\n",
                 seconds * 1e3, seconds > 0 ? 100 * seconds / allSeconds : 0,
                 total.count, seconds * 1e6 / runs, total.bytes / runs / 1e6,
                 rate / 1e9, ofPeak, site.name.c_str(), site.location.c_str());
  }
  if (measured.numCaptured)
    std::fprintf(stderr,
                 "offload: not timed, since the caller captured them in a "
                 "graph: %" PRIu64 " of the launches\n",
                 measured.numCaptured);
  if (count > measured.timeline.size())
    std::fprintf(stderr,
                 "offload: the timeline has only the first %zu of these "
                 "%" PRIu64 " runs\n",
                 measured.timeline.size(), count);
}

static std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (unsigned char c : text) {
    if (c >= ' ' && c != '"' && c != '\\') {
      quoted += char(c);
      continue;
    }
    char escape[8];
    std::snprintf(escape, sizeof escape, "\\u%04x", c);
    quoted += escape;
  }
  return quoted + '"';
}

/// It avoids `%f`, whose decimal point depends on the program's locale.
static std::string toMicroseconds(Clock::duration time) {
  auto nanoseconds = std::chrono::nanoseconds(time).count();
  return std::to_string(nanoseconds / 1000) + "." +
         std::to_string(1000 + nanoseconds % 1000).substr(1);
}

/// In Chrome's trace event format, with a device as a process and each of its
/// streams as a thread.
static void writeTimeline(std::FILE *file,
                          const std::vector<Measurements> &devices,
                          Clock::time_point origin) {
  std::fputs(R"({"traceEvents":[)", file);
  const char *separator = "\n";
  // Perfetto wants no two threads, even of two processes, to share a number.
  size_t process = 1;
  for (const Measurements &measured : devices) {
    auto begin = [&](char phase, size_t thread, std::string_view name) {
      std::fprintf(file, R"(%s{"ph":"%c","pid":%zu,"tid":%zu,"name":%s,)",
                   separator, phase, process, thread, quote(name).c_str());
      separator = ",\n";
    };
    begin('M', process, "process_name");
    std::fprintf(file, R"("args":{"name":%s}})",
                 quote(measured.device).c_str());
    for (size_t stream = 0; stream < measured.numStreams; ++stream) {
      begin('M', process + 1 + stream, "thread_name");
      std::fprintf(file, R"("args":{"name":"stream %zu"}})", stream);
    }
    for (const auto &[site, stream, bytes, interval] : measured.timeline) {
      begin('X', process + 1 + stream, site->name);
      std::fprintf(
          file,
          R"("cat":"%s","ts":%s,"dur":%s,"args":{"location":%s,"%s":%)" PRId64
          "}}",
          site->isKernel ? "kernel" : "copy",
          toMicroseconds(interval.start - origin).c_str(),
          toMicroseconds(interval.length).c_str(),
          quote(site->location).c_str(),
          site->isKernel ? "estimated bytes" : "bytes", bytes);
    }
    process += 1 + measured.numStreams;
  }
  std::fputs("\n]}\n", file);
}

ProfileReport::ProfileReport(std::string_view request) : path(request) {
  constexpr std::string_view suffix = ".json";
  if (request == "1")
    path = "offload-profile-" + std::to_string(getpid()) + ".json";
  else if (request.size() < suffix.size() ||
           request.substr(request.size() - suffix.size()) != suffix)
    fail(OffloadErrorDevice, "OFFLOAD_PROFILE is '", request,
         "'; expected 0, 1, or the name of a file that ends in .json");
  file = std::fopen(path.c_str(), "we");
  if (!file)
    failToWrite();
}

void ProfileReport::failToWrite() const {
  const char *reason = std::strerror(errno);
  fail(OffloadErrorDevice, "cannot write OFFLOAD_PROFILE's timeline to '", path,
       "': ", reason);
}

void ProfileReport::write(const std::vector<Measurements> &devices) {
  // The program's own output comes first.
  std::fflush(stdout);
  for (const Measurements &measured : devices)
    printTable(measured);
  std::fputs("offload: a kernel's bytes are an estimate: each of its arrays, "
             "whole, read once and written once at most\n"
             "offload: the runtime's graphs, early starts and overlapped "
             "copies were off, so a short kernel's time is mostly its launch\n",
             stderr);
  writeTimeline(file, devices, origin);
  bool hasError = std::ferror(file);
  if (std::fclose(file) || hasError)
    failToWrite();
  std::fprintf(stderr,
               "offload: the timeline is in %s, which ui.perfetto.dev opens\n",
               path.c_str());
}
