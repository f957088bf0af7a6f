// Names as text: enumerators by name, and foreign text made safe to print.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/fail.h"

namespace twistate {

// The index of `name` in `names`. Otherwise throws "unknown <what> 'name'; choose from ...".
std::size_t index_of_name(std::string_view what, std::span<const std::string_view> names,
                          std::string_view name);

// `text` in single quotes for a message: printable, and cut short if it is long.
inline std::string quote(std::string_view text, std::size_t longest = 200) {
  return concat("'", printable(text.substr(0, longest)), text.size() > longest ? "...'" : "'");
}

template <class Texts = std::vector<std::string>>
std::string join(const Texts& texts, std::string_view separator = ", ") {
  std::string all;
  for (const auto& text : texts) all.append(&text == texts.data() ? "" : separator).append(text);
  return all;
}

bool is_utf8(std::string_view text);

inline constexpr std::string_view no_such_name = "unknown";

// The name of an enumerator. A cast can make a value that has none.
template <class Enum>
std::string_view name_at(std::span<const std::string_view> names, Enum value) noexcept {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names[index] : no_such_name;
}

}  // namespace twistate
