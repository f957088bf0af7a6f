#include "formats/io/skipped.h"

#include "base/crc64.h"
#include "formats/io/text.h"

namespace twistate {

void SkippedText::add(std::string_view text) {
  checksum_ = crc64(text, checksum_);
  for (const char c : text) {
    has_digit_ |= is_digit(c);
    marks_ += is_space(c) ? 0 : 1;
    if (!is_digit(c) && !is_letter(c) && c != '.' && c != '_' && c != '+') {
      if (!token_.empty()) end_token();
    } else if (token_.size() < 32) {
      token_ += c;
    }
  }
}

void SkippedText::end_token() {
  const bool is_hexadecimal = token_.size() == 8 && parse_integer("0x" + token_);
  if (is_hexadecimal || parse_unsigned(token_) || token_.ends_with(".0") ||
      token_.find("e+0") != token_.npos || token_ == "NA") {
    ++numbers_;
    long_numbers_ += token_.size() >= 8 ? 1 : 0;
    zeros_ += token_ == "0" ? 1 : 0;
  } else {
    numbers_ = long_numbers_ = zeros_ = 0;
  }
  may_hold_state_ |= long_numbers_ >= 300 || (numbers_ >= 5000 && zeros_ >= numbers_ / 3) ||
                     token_ == "bit_generator";
  token_.clear();
}

}  // namespace twistate
