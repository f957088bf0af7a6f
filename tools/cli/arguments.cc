#include "arguments.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "base/natural.h"
#include "base/number_text.h"
#include "messages.h"
#include "twistate/error.h"
#include "twistate/jump.h"

namespace twistate::cli {

std::optional<std::string> whole_number_digits(std::string_view text) {
  std::string_view magnitude = text;
  const bool negative = take_minus(magnitude);
  if (natural::parse(magnitude)) {
    const char* prefix = take_base(magnitude) == 16 ? "0x" : "";
    return (negative ? "-" : "") + (prefix + std::string(magnitude));
  }
  // Without this, a date would be read as a subtraction.
  if (text.find_first_of("^eE*") == std::string_view::npos) return std::nullopt;
  try {
    std::string decimal = to_string(Distance::parse(text));
    // A Distance of more digits may have been reduced by the period.
    constexpr std::size_t exact_digits = 6000;
    if (decimal.size() <= exact_digits) return decimal;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<WideInteger> parse_whole_number(std::string_view text) {
  const std::optional<std::string> plain = whole_number_digits(text);
  if (!plain) return std::nullopt;
  std::string_view digits = *plain;
  const bool negative = take_minus(digits);
  const natural::Number limbs = natural::parse(digits).value_or(natural::Number());
  WideInteger value = WideInteger{natural::low_64_bits(natural::shifted_down(limbs, 64))} << 64 |
                      natural::low_64_bits(limbs);
  if (natural::bit_count(limbs) > 100) value = WideInteger{1} << 100;
  return negative ? -value : value;
}

// strtod follows the locale, which this program leaves at "C".
std::optional<double> parse_real(const std::string& text) {
  char* end = nullptr;
  errno = 0;
  const double value = std::strtod(text.c_str(), &end);
  const bool overflowed = errno == ERANGE && std::isinf(value);
  if (end == text.c_str() || *end != '\0' || overflowed) return std::nullopt;
  return value;
}

std::vector<double> parse_reals(std::string_view name, const std::string& list) {
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    const std::string item = list.substr(start, end - start);
    const std::optional<double> number = parse_real(item);
    if (!number) {
      refuse(std::string(name) + " takes numbers separated by commas, and " + quote(item) +
             " is not one");
    }
    numbers.push_back(*number);
    start = end + 1;
  }
  return numbers;
}

void Arguments::set(const std::string& name, std::vector<std::string> values) {
  values_[name] = std::move(values);
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::string Arguments::text(std::string_view name, std::optional<std::string_view> fallback) const {
  const auto found = values_.find(name);
  if (found != values_.end()) return found->second.front();
  if (!fallback) refuse(std::string(name) + " is required");
  return std::string(*fallback);
}

double Arguments::real(std::string_view name, std::optional<double> fallback) const {
  if (fallback && !has(name)) return *fallback;
  const std::optional<double> value = parse_real(text(name));
  if (!value) refuse(std::string(name) + " must be a number, not " + quote(text(name)));
  return *value;
}

WideInteger Arguments::integer_within(std::string_view name, WideInteger least,
                                      WideInteger most) const {
  const std::optional<WideInteger> value = parse_whole_number(text(name));
  if (!value || *value < least || *value > most) {
    refuse(std::string(name) + " must be a whole number from " + bound_text(least) + " to " +
           bound_text(most) + ", not " + quote(text(name)));
  }
  return *value;
}

}  // namespace twistate::cli
