#include "formats/io/edits.h"

#include <algorithm>

#include "base/byte_order.h"

namespace twistate {
namespace {

std::size_t depth_of(const ByteSource* source) {
  std::size_t depth = 0;
  while ((source = source->holder()) != nullptr) ++depth;
  return depth;
}

void put_in_order(Splices& splices) {
  std::ranges::sort(splices, {}, &Splice::offset);
  for (std::size_t i = 1; i < splices.size(); ++i) {
    if (splices[i - 1].offset + splices[i - 1].count > splices[i].offset)
      refuse_edit("parts of it share their bytes");
  }
}

class FixedLength final : public View {
 public:
  FixedLength(SharedSource source, std::string cause)
      : View(std::move(source)), cause_(std::move(cause)) {}

  [[nodiscard]] Splices in_holder(Splices splices) const override {
    if (growth_of(splices) != 0)
      refuse_edit("the new state takes another number of bytes, and ", cause_);
    return splices;
  }

 private:
  std::string cause_;
};

class Spelled final : public ByteSource {
 public:
  Spelled(std::string text, SharedSource spelled, std::string (*spell)(std::string_view))
      : text_(std::move(text)), spelled_(std::move(spelled)), spell_(spell) {}

  [[nodiscard]] std::uint64_t size() const override { return text_.size(); }
  [[nodiscard]] const ByteSource* holder() const override { return spelled_.get(); }
  [[nodiscard]] Splices in_holder(Splices splices) const override {
    std::string text = text_;
    for (auto one = splices.rbegin(); one != splices.rend(); ++one)
      text.replace(one->offset, one->count, one->bytes);
    return {{0, spelled_->size(), spell_(text)}};
  }

 private:
  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    MemorySource(text_).read(offset, bytes);
  }

  std::string text_;
  SharedSource spelled_;
  std::string (*spell_)(std::string_view);
};

}  // namespace

// The innermost source goes first, so that each holder sees all of its changes at once.
Splices Edits::in(const ByteSource& file) && {
  Splices result;
  while (!by_source_.empty()) {
    auto innermost = by_source_.extract(std::ranges::max_element(
        by_source_, {}, [](const auto& entry) { return depth_of(entry.first); }));
    const ByteSource& source = *innermost.key();
    put_in_order(innermost.mapped());
    if (&source == &file) {
      result = std::move(innermost.mapped());
      continue;
    }
    if (source.holder() == nullptr) {
      refuse_edit(
          "it lies in data that is compressed, escaped or not UTF-8; unpack or convert that first");
    }
    for (Splice& splice : source.in_holder(std::move(innermost.mapped())))
      add(*source.holder(), std::move(splice));
  }
  return result;
}

std::int64_t growth_of(std::span<const Splice> splices) {
  std::int64_t growth = 0;
  for (const Splice& splice : splices)
    growth += std::ssize(splice.bytes) - static_cast<std::int64_t>(splice.count);
  return growth;
}

std::span<const Splice> splices_within(const Splices& splices, std::uint64_t offset,
                                       std::uint64_t size) {
  return {std::ranges::lower_bound(splices, offset, {}, &Splice::offset),
          std::ranges::lower_bound(splices, offset + size, {}, &Splice::offset)};
}

Splices CountedRanges::in_holder(Splices splices) const {
  Splices all = splices;
  for (const auto& [offset, size, width] : ranges_) {
    const std::uint64_t length = size + growth_of(splices_within(splices, offset, size));
    if (length == size) continue;
    if (width < 8 && length >> 8 * width != 0) refuse_edit("its string cannot grow any longer");
    all.push_back({offset - width, width, {}});
    append_unsigned(all.back().bytes, length, width, false);
  }
  constexpr std::uint64_t alignment = 16;
  std::int64_t repadded = 0;
  for (const std::uint64_t offset : paddings_) {
    const std::int64_t shift = growth_of(splices_within(splices, 0, offset)) + repadded;
    if (shift % static_cast<std::int64_t>(alignment) == 0) continue;
    const std::size_t length = alignment - (offset + shift + 1) % alignment;
    all.push_back({offset, 1 + load_unsigned(bytes(offset, 1), false),
                   static_cast<char>(length) + std::string(length, '\xff')});
    repadded += growth_of({&all.back(), 1});
  }
  return all;
}

SharedSource fixed_length(SharedSource source, std::string cause) {
  return std::make_shared<FixedLength>(std::move(source), std::move(cause));
}

SharedSource spelled_source(std::string text, SharedSource spelled,
                            std::string (*spell)(std::string_view text)) {
  return std::make_shared<Spelled>(std::move(text), std::move(spelled), spell);
}

}  // namespace twistate
