// Writes a binary checkpoint in one pass.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "formats/checkpoint/layout.h"
#include "twistate/formats.h"

namespace twistate::checkpoint {

struct Column : ArrayInfo {
  // Puts `count` elements, as they are stored, into the writer's buffer.
  std::function<void(std::uint64_t first, std::size_t count, char* into)> fill{};
};

using Columns = std::map<std::string, Column, std::less<>>;

struct Parts {
  AllStreams streams;  // valid; those that are rows of the arrays are left to the arrays
  const Columns& arrays;
  std::string_view user_json;
  const Labels& labels;
  bool is_lone_state = false;
};

void validate_label(std::string_view key, std::string_view value);

// Only what a column throws is thrown after the first piece.
void write(const Parts& parts, const ByteSink& sink);

}  // namespace twistate::checkpoint
