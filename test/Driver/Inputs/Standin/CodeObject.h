//===- CodeObject.h - Reading an AMD code object's metadata -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TEST_DRIVER_INPUTS_STANDIN_CODEOBJECT_H
#define OFFLOAD_TEST_DRIVER_INPUTS_STANDIN_CODEOBJECT_H

#include <cstdint>
#include <cstring>
#include <elf.h>
#include <map>
#include <string>
#include <vector>

namespace standin {

/// A value of MessagePack, the format of the metadata.
struct Packed {
  uint64_t number = 0;
  std::string text;
  std::vector<Packed> items;
  std::map<std::string, Packed> fields;

  Packed() = default;
  /// Reads one, and moves `at` past it.
  explicit Packed(const unsigned char *&at) {
    auto read = [&](int bytes) {
      uint64_t value = 0;
      while (bytes--)
        value = value << 8 | *at++;
      return value;
    };
    unsigned tag = *at++;
    if (tag < 0x80) {
      number = tag;
    } else if (tag < 0x90 || tag == 0xDE) {
      for (uint64_t n = tag < 0x90 ? tag & 15 : read(2); n--;) {
        Packed key(at);
        fields[key.text] = Packed(at);
      }
    } else if (tag < 0xA0 || tag == 0xDC) {
      for (uint64_t n = tag < 0xA0 ? tag & 15 : read(2); n--;)
        items.emplace_back(at);
    } else if (tag < 0xC0 || tag == 0xD9 || tag == 0xDA) {
      uint64_t n = tag < 0xC0 ? tag & 31 : read(int(tag) - 0xD8);
      text.assign(at, at + n);
      at += n;
    } else if (tag >= 0xCC && tag <= 0xCF) {
      number = read(1 << (tag - 0xCC));
    } else {
      number = tag == 0xC3;
    }
  }
};

/// The metadata has no fields unless the image is a linked code object.
struct CodeObject {
  explicit CodeObject(const char *image) {
    auto &header = *reinterpret_cast<const Elf64_Ehdr *>(image);
    if (std::memcmp(image, ELFMAG, SELFMAG) != 0 ||
        header.e_machine != EM_AMDGPU || header.e_type != ET_DYN)
      return;
    version = header.e_ident[EI_ABIVERSION] + 2;
    bytes = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
    auto *sections =
        reinterpret_cast<const Elf64_Shdr *>(image + header.e_shoff);
    for (int i = 0; i < header.e_shnum; ++i) {
      const char *note = image + sections[i].sh_offset;
      if (sections[i].sh_type != SHT_NOTE ||
          std::strcmp(note + sizeof(Elf64_Nhdr), "AMDGPU") != 0)
        continue;
      auto *at = reinterpret_cast<const unsigned char *>(note) +
                 sizeof(Elf64_Nhdr) + 8;
      metadata = Packed(at);
    }
  }

  int version = 0;
  size_t bytes = 0;
  Packed metadata;
};

} // namespace standin

#endif // OFFLOAD_TEST_DRIVER_INPUTS_STANDIN_CODEOBJECT_H
