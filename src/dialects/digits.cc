#include "dialects/digits.h"

#include <charconv>
#include <cstdlib>

namespace twistate {

void append_part(std::string& text, AnyInteger number) {
  std::string reversed;
  AnyInteger::Value rest = number.value;
  do {
    reversed += static_cast<char>('0' + std::abs(static_cast<int>(rest % 10)));
    rest /= 10;
  } while (rest != 0);
  if (number.value < 0) text += '-';
  text.append(reversed.rbegin(), reversed.rend());
}

std::optional<std::vector<std::uint32_t>> parse_limbs(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  const int base = is_hexadecimal ? 16 : 10;
  if (is_hexadecimal) text.remove_prefix(2);
  if (text.empty()) return std::nullopt;
  std::vector<std::uint32_t> limbs{0};
  while (!text.empty()) {
    const std::string_view group = text.substr(0, 8);
    text.remove_prefix(group.size());
    std::uint64_t carry = 0;
    const char* end = std::from_chars(group.data(), group.data() + group.size(), carry, base).ptr;
    if (end != group.data() + group.size()) return std::nullopt;
    std::uint64_t factor = 1;
    for (std::size_t i = 0; i < group.size(); ++i) factor *= static_cast<std::uint64_t>(base);
    for (std::uint32_t& limb : limbs) {
      carry += limb * factor;
      limb = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
    if (carry != 0) limbs.push_back(static_cast<std::uint32_t>(carry));
  }
  return limbs;
}

}  // namespace twistate
