#include "arguments.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "messages.h"
#include "twistate/error.h"
#include "twistate/jump.h"

namespace twistate::cli {
namespace {

struct Digits {
  bool negative;
  int base;
  std::string_view digits;
};

Digits split_digits(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  return {negative, hexadecimal ? 16 : 10, text.substr(hexadecimal ? 2 : 0)};
}

}  // namespace

std::optional<std::string> whole_number_digits(std::string_view text) {
  const auto [negative, base, digits] = split_digits(text);
  const std::string_view alphabet = base == 16 ? "0123456789abcdefABCDEF" : "0123456789";
  if (!digits.empty() && digits.find_first_not_of(alphabet) == std::string_view::npos) {
    return (negative ? "-" : "") + std::string(base == 16 ? "0x" : "") + std::string(digits);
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
  const auto [negative, base, digits] = split_digits(*plain);
  WideInteger value = 0;
  for (const char digit : digits) {
    const int worth = digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10;
    value = std::min(value * base + worth, WideInteger{1} << 100);
  }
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
