// Text that a reader passes over: titles, labels, comments and the lines of a log.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace twistate {

class SkippedText {
 public:
  void add(std::string_view text);

  // A short one without digits only says what the state is.
  [[nodiscard]] bool holds_data() const { return has_digit_ || marks_ > 80; }
  // Whether it has a long run of words or of PyTorch's bytes, or names a bit generator.
  [[nodiscard]] bool may_hold_state() const { return may_hold_state_; }
  [[nodiscard]] std::uint64_t checksum() const { return checksum_; }

 private:
  void end_token();

  std::uint64_t marks_ = 0;
  std::uint64_t checksum_ = 0;
  bool has_digit_ = false;
  bool may_hold_state_ = false;
  std::string token_;
  // Among the whole numbers since anything else.
  struct {
    std::uint64_t numbers, words, high_bytes, zeros;
  } run_{};
};

}  // namespace twistate
