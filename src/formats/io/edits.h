// Changes to parts of a file, and what they become in the file itself.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/io/parts.h"

namespace twistate {

// Throws Error (unsupported): the state cannot be changed where it lies.
template <class... Parts>
[[noreturn]] void refuse_edit(const Parts&... cause) {
  fail(ErrorCode::unsupported, cause...);
}

// The sources must outlive it.
class Edits {
 public:
  void add(const ByteSource& source, Splice splice) {
    by_source_[&source].push_back(std::move(splice));
  }

  // Passes them outwards, from holder to holder. Throws if one never reaches `file`.
  Splices in(const ByteSource& file) &&;

 private:
  std::map<const ByteSource*, Splices> by_source_;
};

// The bytes that these splices add, which may be negative.
std::int64_t growth_of(std::span<const Splice> splices);

// Those that start in a range.
std::span<const Splice> splices_within(const Splices& splices, std::uint64_t offset,
                                       std::uint64_t size);

// The same bytes as its holder, for a subclass that knows what else a change there entails.
class View : public ByteSource {
 public:
  explicit View(SharedSource source) : source_(std::move(source)) {}

  [[nodiscard]] std::uint64_t size() const final { return source_->size(); }
  [[nodiscard]] const ByteSource* holder() const final { return source_.get(); }

 private:
  void read_within(std::uint64_t offset, std::span<char> bytes) const final {
    source_->read(offset, bytes);
  }

  SharedSource source_;
};

// Keeps the fields true that give the lengths of ranges.
class CountedRanges final : public View {
 public:
  using View::View;

  // Its length is in the `width` bytes before it, little-endian.
  void add(std::uint64_t offset, std::uint64_t size, std::size_t width) {
    ranges_.push_back({offset, size, width});
  }
  // joblib aligns an array with a byte that counts the padding, and that padding.
  void add_padding(std::uint64_t offset) { paddings_.push_back(offset); }
  [[nodiscard]] Splices in_holder(Splices splices) const override;

 private:
  struct Range {
    std::uint64_t offset, size;
    std::size_t width;
  };

  std::vector<Range> ranges_;
  std::vector<std::uint64_t> paddings_;
};

// Refuses a change of length, since `cause`.
SharedSource fixed_length(SharedSource source, std::string cause);

// `text` is what all of `spelled` stands for, and `spell` gives that for any other text.
SharedSource spelled_source(std::string text, SharedSource spelled,
                            std::string (*spell)(std::string_view text));

}  // namespace twistate
