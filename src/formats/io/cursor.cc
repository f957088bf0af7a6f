#include "formats/io/cursor.h"

#include "base/byte_order.h"
#include "base/progress.h"

namespace twistate {

void Cursor::require(std::uint64_t count) const {
  if (count > remaining()) {
    fail(ErrorCode::invalid_format, "the data is cut short: it ends at byte ", size_);
  }
}

// Never reads a byte twice, since going back in a compressed source means inflating it anew.
void Cursor::refill(std::size_t count) {
  constexpr std::size_t piece_bytes = 16 << 10;
  const std::size_t held = buffer_.size() - next_;
  if (held == remaining()) return;
  report_progress("reading", position(), size_);
  buffer_.erase(0, next_);
  start_ = position();
  next_ = 0;
  buffer_.resize(std::min<std::uint64_t>(std::max(count, held + piece_bytes), remaining()));
  source_->read(start_ + held, std::span(buffer_).subspan(held));
}

std::string Cursor::bytes(std::size_t count) {
  require(count);
  std::string result(ahead(count).substr(0, count));
  drop(count);
  return result;
}

std::uint64_t Cursor::little_endian(std::size_t count) {
  return load_unsigned(bytes(count), /*big_endian=*/false);
}

SharedSource Cursor::skip(std::uint64_t count) {
  require(count);
  const std::uint64_t offset = position();
  if (count <= buffer_.size() - next_) {
    next_ += count;
  } else {
    start_ = offset + count;
    next_ = 0;
    buffer_.clear();
  }
  return slice(source_, offset, count);
}

}  // namespace twistate
