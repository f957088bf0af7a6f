// How files of each kind begin. `head` is a file's first 16 bytes or more.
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

inline bool looks_like_npy(std::string_view head) { return head.starts_with("\x93NUMPY"); }

// "gzip", "bzip2", "xz", "lzma", "zlib" or empty.
inline std::string_view compression_of(std::string_view head) {
  using namespace std::string_view_literals;
  if (head.starts_with("\x1f\x8b\x08")) return "gzip";
  if (head.starts_with("\3757zXZ\0"sv)) return "xz";
  if (head.starts_with("]\0\0"sv)) return "lzma";
  // A block follows the level, or else the end.
  if (head.starts_with("BZh") && (head.find("1AY&SY") == 4 || head.find("\x17rE8P\x90") == 4))
    return "bzip2";
  // The second byte tells the level.
  const bool is_zlib =
      head.size() >= 2 && head[0] == 'x' && "\x01^\x9c\xda"sv.find(head[1]) != head.npos;
  return is_zlib ? "zlib" : "";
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
