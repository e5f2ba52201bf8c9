//===- Images.cpp - Reading a module's device images ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Core/Images.h"

#include "Runtime/Core/Error.h"
#include "Runtime/Core/ImageFormat.h"

#include <cstring>

using namespace offloadrt;
using namespace offloadrt::format;

static std::string_view slice(std::string_view file, uint64_t at, uint64_t n) {
  if (at > file.size() || n > file.size() - at)
    fail(OffloadErrorDevice, "a device image is damaged");
  return file.substr(at, n);
}

template <typename T>
static T readAt(std::string_view file, uint64_t at) {
  T value;
  std::memcpy(&value, &slice(file, at, sizeof value).front(), sizeof value);
  return value;
}

static std::string_view readString(std::string_view file, uint64_t at) {
  return slice(file, at, file.find('\0', at) - at);
}

static Image readImage(std::string_view file, uint32_t index) {
  auto header = readAt<Header>(file, 0);
  if (header.magic != 0xAD10FF10 || header.version != 1)
    fail(OffloadErrorDevice, "a device image has an unknown format");
  auto entry = readAt<Entry>(file, header.entryOffset);
  Image image{entry.imageKind,
              {},
              {},
              slice(file, entry.imageOffset, entry.imageSize),
              index};
  for (uint64_t i = 0; i < entry.numStrings; ++i) {
    auto pair =
        readAt<StringEntry>(file, entry.stringOffset + i * sizeof(StringEntry));
    std::string_view key = readString(file, pair.keyOffset);
    if (key == "triple")
      image.triple = readString(file, pair.valueOffset);
    else if (key == "arch")
      image.arch = readString(file, pair.valueOffset);
  }
  return image;
}

std::vector<Image> offloadrt::readImages(const abi::Module &module) {
  std::vector<Image> images;
  images.reserve(module.numImages);
  for (uint32_t i = 0; i < module.numImages; ++i)
    images.push_back(
        readImage({module.images[i].bytes, module.images[i].size}, i));
  return images;
}

std::string offloadrt::listArchitectures(const abi::Module &module) {
  std::string list;
  std::string_view previous;
  for (const Image &image : readImages(module)) {
    if (image.arch != previous)
      list.append(list.empty() ? "" : ", ").append(image.arch);
    previous = image.arch;
  }
  return list.empty() ? "none" : list;
}
