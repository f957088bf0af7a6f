#include "base/names.h"

#include <algorithm>

#include "base/fail.h"
#include "twistate/version.h"

namespace twistate {
namespace {

// The length of the UTF-8 character that starts `text`, or 0 if it is malformed or could steer a
// terminal (C0 and C1 controls, line separators and bidirectional overrides).
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  constexpr char32_t lowest[] = {0xa0, 0x800, 0x10000};
  const bool refused = code < lowest[length - 2] || code > 0x10ffff ||
                       (code >= 0xd800 && code <= 0xdfff) || (code >= 0x2028 && code <= 0x202e) ||
                       (code >= 0x2066 && code <= 0x2069);
  return refused ? 0 : length;
}

}  // namespace

std::size_t index_of_name(std::string_view what, std::span<const std::string_view> names,
                          std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  std::string choices;
  for (const std::string_view choice : names)
    choices += concat(choices.empty() ? "" : ", ", choice);
  fail(ErrorCode::invalid_argument, "unknown ", what, " ", quote(name), "; choose from ", choices);
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 0) {
      const auto byte = static_cast<unsigned char>(text[0]);
      result += {'\\', 'x', "0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    }
    result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 200;
  return concat("'", printable(text.substr(0, longest)), text.size() > longest ? "...'" : "'");
}

std::string_view version() noexcept { return TWISTATE_VERSION; }

}  // namespace twistate
