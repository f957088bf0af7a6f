// How a ZIP archive, a pickle and a safetensors file begin. `head` is a file's first 16 bytes or
// more.
#pragma once

#include <string_view>

namespace twistate {

inline constexpr unsigned highest_pickle_protocol = 5;

inline bool looks_like_zip(std::string_view head) {
  return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06");
}

// A header's length and its first key. Raw 64-bit numbers that small would have more zeros.
inline bool looks_like_safetensors(std::string_view head) {
  return head.size() >= 16 && head.substr(4, 6) == std::string_view("\0\0\0\0{\"", 6) &&
         head.find('\0', 10) >= 16;
}

// The legacy torch.save format looks like a pickle too.
inline bool looks_like_pickle(std::string_view head) {
  constexpr char proto = '\x80', frame = '\x95';
  if (head.size() < 3 || head[0] != proto) return false;
  const auto protocol = static_cast<unsigned char>(head[1]);
  // A binary state may start with these two bytes too, as its seed or first word. What follows
  // there is seldom an opcode that can start a value.
  if (protocol >= 4 && head[2] == frame) return protocol < 16;
  constexpr std::string_view starts =
      "(})]cNKMJGXTUBC\x82\x83\x84\x88\x89\x8a\x8b\x8c\x8d\x8e\x8f\x96";
  return protocol >= 2 && protocol <= highest_pickle_protocol &&
         starts.find(head[2]) != std::string_view::npos;
}

}  // namespace twistate
