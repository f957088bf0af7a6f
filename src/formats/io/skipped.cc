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
  const std::optional<std::uint64_t> whole = parse_unsigned(token_);
  const bool is_real = token_.ends_with(".0") || token_.find("e+0") != token_.npos;
  if (is_hexadecimal || whole || is_real || token_ == "NA") {
    // A lattice of spins, or coordinates with many decimals, are neither words nor bytes.
    const double value =
        is_real ? parse_real(token_).value_or(0) : static_cast<double>(whole.value_or(0));
    ++run_.numbers;
    run_.words += is_hexadecimal || value >= 1e7 ? 1 : 0;
    run_.high_bytes += value >= 128 && value < 256 ? 1 : 0;
    run_.zeros += token_ == "0" ? 1 : 0;
  } else {
    run_ = {};
  }
  const bool has_bytes =
      run_.numbers >= 5000 && run_.zeros >= run_.numbers / 3 && run_.high_bytes >= 300;
  may_hold_state_ |= run_.words >= 300 || has_bytes || token_ == "bit_generator";
  token_.clear();
}

}  // namespace twistate
