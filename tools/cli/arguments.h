// The values that a command was given, and their reading as numbers.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "twistate/any_integer.h"

namespace twistate::cli {

using WideInteger = AnyInteger::Value;

// Decimal, hexadecimal after "0x", or a form such as 1e9 or 2^64-1, as a sign and digits that the
// library reads. Empty if `text` is none of those.
std::optional<std::string> whole_number_digits(std::string_view text);

// The same as a value. One beyond 2^100 is held as that, which every range check refuses.
std::optional<WideInteger> parse_whole_number(std::string_view text);

std::optional<double> parse_real(const std::string& text);

// Parameters go by Parameter::name. Asking for an absent one without a fallback is an Error, as is
// a value of the wrong form.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values);

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  [[nodiscard]] std::string text(std::string_view name,
                                 std::optional<std::string_view> fallback = {}) const;
  [[nodiscard]] double real(std::string_view name, std::optional<double> fallback = {}) const;

  template <class Integer>
  [[nodiscard]] Integer integer(std::string_view name, std::optional<Integer> fallback = {}) const {
    using Limits = std::numeric_limits<Integer>;
    if (fallback && !has(name)) return *fallback;
    return static_cast<Integer>(integer_within(name, Limits::min(), Limits::max()));
  }
  [[nodiscard]] WideInteger integer_within(std::string_view name, WideInteger least,
                                           WideInteger most) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

// The numbers of a list such as "1,2.5,3", which was given as `name`.
std::vector<double> parse_reals(std::string_view name, const std::string& list);

}  // namespace twistate::cli
