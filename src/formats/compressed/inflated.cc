#include "formats/compressed/inflated.h"

#include <deque>
#include <unordered_map>

#include "base/file_marks.h"
#include "base/progress.h"
#include "formats/compressed/codecs.h"
#include "formats/io/cursor.h"

namespace twistate {
namespace {

constexpr std::size_t page_bytes = 32 << 10;
constexpr std::size_t max_held_pages = 1024;

// One pass through all the streams of a file.
class Pass {
 public:
  Pass(const ByteSource& packed, std::string_view codec, Budget& budget,
       std::size_t page = page_bytes)
      : cursor_(borrowed(packed)), codec_(codec), budget_(budget), page_(page, '\0') {}

  // Only the last page is short.
  std::string_view next_page() {
    std::span<char> out(page_);
    while (!out.empty() && (decoder_ || start_stream())) {
      std::string_view in = cursor_.ahead(1);
      const std::size_t offered = in.size(), room = out.size();
      if (decoder_->run(in, out)) {
        decoder_.reset();
      } else if (offered == 0 && out.size() == room) {
        fail(ErrorCode::invalid_format, "the ", codec_, " data is cut short: it ends at byte ",
             cursor_.position());
      }
      cursor_.drop(offered - in.size());
    }
    ++pages_;
    return std::string_view(page_).substr(0, page_.size() - out.size());
  }

  [[nodiscard]] std::uint64_t pages() const { return pages_; }

 private:
  // Zeros may pad a stream.
  bool start_stream() {
    while (cursor_.ahead(1).starts_with('\0')) cursor_.drop(1);
    if (cursor_.remaining() == 0) return false;
    if (compression_of(cursor_.ahead(16)) != codec_) {
      fail(ErrorCode::invalid_format, "the ", codec_, " data ends at byte ", cursor_.position(),
           ", and what follows is damaged or something else");
    }
    budget_.inflate_again(1 << 10);  // even an empty stream takes time
    decoder_ = start_decoder(codec_);
    return true;
  }

  Cursor cursor_;
  std::string_view codec_;
  Budget& budget_;
  std::unique_ptr<Decoder> decoder_;
  std::string page_;
  std::uint64_t pages_ = 0;
};

// Holds the pages that were asked for last. To go back to any other means to start again.
class InflatedSource final : public ByteSource {
 public:
  InflatedSource(const ByteSource& packed, std::string_view codec, Budget& budget)
      : packed_(packed), codec_(codec), budget_(budget) {
    for (Pass pass(packed, codec, budget); size_ == pass.pages() * page_bytes;) {
      const std::string_view page = pass.next_page();
      budget.inflate(page.size());
      if (held_.size() < max_held_pages) hold(size_ / page_bytes, page);
      size_ += page.size();
      report_progress("decompressing", size_, 0);
    }
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }

 private:
  void hold(std::uint64_t index, std::string_view page) const {
    if (held_.size() == max_held_pages) {
      held_.erase(order_.front());
      order_.pop_front();
    }
    held_.emplace(index, page);
    order_.push_back(index);
  }

  const std::string& page(std::uint64_t index) const {
    if (held_.contains(index)) return held_[index];
    // A pass that has thrown is not taken up again.
    std::unique_ptr<Pass> pass = std::move(pass_);
    if (!pass || pass->pages() > index) pass = std::make_unique<Pass>(packed_, codec_, budget_);
    std::string_view bytes;
    while (pass->pages() <= index) {
      budget_.inflate_again(page_bytes);
      report_progress("decompressing", pass->pages() * page_bytes, size_);
      bytes = pass->next_page();
    }
    if (bytes.size() != std::min<std::uint64_t>(page_bytes, size_ - index * page_bytes))
      fail(ErrorCode::io, "it changed while it was being read");
    hold(index, bytes);
    pass_ = std::move(pass);
    return held_[index];
  }

  void read_within(std::uint64_t offset, std::span<char> bytes) const override {
    while (!bytes.empty()) {
      const std::size_t count =
          page(offset / page_bytes).copy(bytes.data(), bytes.size(), offset % page_bytes);
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

  const ByteSource& packed_;
  std::string_view codec_;
  Budget& budget_;
  std::uint64_t size_ = 0;
  mutable std::unique_ptr<Pass> pass_;
  mutable std::unordered_map<std::uint64_t, std::string> held_;
  mutable std::deque<std::uint64_t> order_;
};

}  // namespace

SharedSource inflated(const ByteSource& packed, std::string_view codec, Budget& budget) {
  return std::make_shared<InflatedSource>(packed, codec, budget);
}

std::string inflated_head(const ByteSource& packed, std::string_view codec, Budget& budget,
                          std::size_t count) {
  return std::string(Pass(packed, codec, budget, count).next_page());
}

bool is_inflated(const ByteSource& source) {
  return dynamic_cast<const InflatedSource*>(&source) != nullptr;
}

}  // namespace twistate
