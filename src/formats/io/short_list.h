// The first few of many items, for a message.
#pragma once

#include <string>
#include <string_view>

#include "base/fail.h"

namespace twistate {

class ShortList {
 public:
  explicit ShortList(std::string_view separator) : separator_(separator) {}

  void add(std::string_view item) {
    if (++count_ <= most) text_ += concat(count_ == 1 ? "" : separator_, item);
  }
  [[nodiscard]] std::string text() const {
    return count_ > most ? concat(text_, " and ", count_ - most, " more") : text_;
  }

 private:
  static constexpr std::size_t most = 20;

  std::string_view separator_;
  std::string text_;
  std::size_t count_ = 0;
};

}  // namespace twistate
