// Spells pickles by hand, for the cases that no pickler would write.
#pragma once

#include <string>

#include "base/fail.h"
#include "formats/io/zip_bounds.h"
#include "formats/pickle/torch_save.h"
#include "formats/read.h"
#include "support/support.h"

namespace twistate::test {

inline std::string little_endian(std::uint64_t value, int bytes) {
  std::string result;
  for (int i = 0; i < bytes; ++i) result += static_cast<char>(value >> (8 * i));
  return result;
}

inline std::string integer(std::int64_t value) { return concat("I", value, "\n"); }
inline std::string text(const std::string& s) { return "X" + little_endian(s.size(), 4) + s; }
inline std::string bytes(const std::string& s) { return "B" + little_endian(s.size(), 4) + s; }
inline std::string tuple(const std::string& items) { return "(" + items + "t"; }
inline std::string dict(const std::string& entries) { return "}(" + entries + "u"; }
inline std::string put(std::uint64_t index) { return "r" + little_endian(index, 4); }
inline std::string get(std::uint64_t index) { return "j" + little_endian(index, 4); }
inline std::string pickle(const std::string& value) { return "\x80\x04" + value + "."; }

inline std::string repeated(const std::string& piece, std::size_t count) {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) result += piece;
  return result;
}

// The first words of the block that seed 1 gives.
inline std::string words(std::size_t count = block_words) {
  const State state = Engine(1).snapshot();
  std::string result;
  for (std::size_t i = 0; i < count; ++i) result += integer(state.state[i]);
  return result;
}

inline std::string cpython_state(const std::string& items = words() + integer(624)) {
  return tuple(integer(3) + tuple(items) + "N");
}

inline Contents read(const ByteSource& file) {
  return decode(file, {.format = Format::pickle, .allow_no_streams = true});
}
inline Contents read(const std::string& file) { return read(MemorySource(file)); }

inline std::string names(const Contents& contents) {
  std::string result;
  for (const auto& entry : contents.streams)
    result += concat(result.empty() ? "" : " ", entry.first);
  return result;
}

// Counts the bytes that a reader asks for.
class CountingSource final : public ByteSource {
 public:
  explicit CountingSource(std::string_view bytes) : source_(bytes) {}
  [[nodiscard]] std::uint64_t size() const override { return source_.size(); }
  mutable std::uint64_t bytes_read = 0;

 private:
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    bytes_read += bytes.size();
    source_.read(offset, bytes);
  }

  MemorySource source_;
};

// Compares the fixtures, either the ZIP archives or the others, with what their libraries drew.
void check_recorded_files(bool zipped);

}  // namespace twistate::test
