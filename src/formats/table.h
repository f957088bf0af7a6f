// What describes a format. Each format's file defines one of these, and table.cc lists them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/findings.h"
#include "formats/input.h"

namespace twistate {

// How well bytes fit a format. The best fit wins, and then the earlier format.
enum class Fit { none, by_size, by_magic, by_shape, certain };

constexpr Fit fit_if(bool holds, Fit fit) { return holds ? fit : Fit::none; }

struct FormatRow {
  struct Extras {
    bool spare_normal = false;
    bool spare_normal_float32 = false;
    bool sample_kind = false;
    bool user_data = false;
    bool arrays = false;  // and labels
  };

  std::string_view name;
  Extras holds{};
  bool is_binary = false;
  std::size_t fixed_bytes = 0;  // if that is all that it can have

  Fit (*detect)(Input& input) = nullptr;  // null if another format's reader finds it
  Findings (*read)(Input& input) = nullptr;
  // These take valid snapshots, and leave out what the format does not hold.
  std::string (*write)(const Snapshot& snapshot) = nullptr;
  std::string (*write64)(const Snapshot64& snapshot) = nullptr;
  // Set if the format holds names. Whatever it refuses, it refuses before the first piece.
  void (*write_named)(const Contents& contents, const ByteSink& sink) = nullptr;
};

// Throws if `format` is no enumerator.
const FormatRow& row_of(Format format);

}  // namespace twistate
