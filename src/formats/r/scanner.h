// The numbers and strings of R's serialization, in its three encodings.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "formats/io/cursor.h"

namespace twistate::rds {

inline constexpr std::int32_t not_available = std::numeric_limits<std::int32_t>::min();

enum class Encoding { big_endian, little_endian, ascii };

// The start of the header.
struct Opening {
  static constexpr std::size_t most_bytes = 32;

  bool is_workspace;  // from save(), rather than saveRDS() or serialize()
  Encoding encoding;
  bool names_character_set;  // next, as version 3 does
  std::size_t bytes;
};

// Empty unless `head` starts as versions 2 and 3 do.
std::optional<Opening> opening_of(std::string_view head);

// Every call throws if the bytes end too soon, or are not what it asks for.
class Scanner {
 public:
  // Passes over the header, which is next in `cursor`.
  Scanner(Cursor& cursor, const Opening& opening);

  std::int32_t integer();
  double real();
  std::uint64_t count();   // an integer that cannot be negative
  std::uint64_t length();  // of a vector, which may be a long one
  // Passes over a string and its length, and gives no more than its first `kept` bytes.
  std::string text(std::size_t kept = 0);
  // The elements of a raw vector.
  void raw(std::span<char> bytes);
  // Passes over numbers that take `width` bytes in binary.
  void skip(std::uint64_t numbers, std::size_t width);

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail(ErrorCode::invalid_format, "R's serialization is damaged before byte ", cursor_.position(),
         ": ", parts...);
  }

 private:
  std::uint64_t bits(std::size_t width);
  char first_mark();
  std::string token();
  char unescaped(char first);

  Cursor& cursor_;
  Encoding encoding_;
};

// A raw vector's elements, for a Cursor, which only goes forward.
class RawSource final : public ByteSource {
 public:
  RawSource(Scanner& scanner, std::uint64_t size) : scanner_(scanner), size_(size) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  void finish() const { read_within(size_, {}); }

  mutable bool has_failed = false;

 private:
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    has_failed = true;
    scanner_.skip(offset - passed_, 1);
    scanner_.raw(bytes);
    passed_ = offset + bytes.size();
    has_failed = false;
  }

  Scanner& scanner_;
  std::uint64_t size_;
  mutable std::uint64_t passed_ = 0;
};

}  // namespace twistate::rds
