// Distance::parse.
//
//   sum     = ["+" | "-"] product {("+" | "-") product}
//   product = factor {"*" factor}
//   factor  = digits "^" digits | digits ["." digits] ["e" ["+"] digits]
#include <algorithm>
#include <charconv>

#include "base/fail.h"
#include "base/names.h"
#include "jump/distance.h"

namespace twistate {
namespace {

Distance from_digits(std::string_view digits) {
  // A long number goes in pieces, so that it is reduced by the period as it grows.
  constexpr std::size_t piece = 4000;
  const auto value_of = [](std::string_view text) {
    return DistanceAccess::make(false, natural::parse(text).value_or(natural::Number()));
  };
  std::size_t at = digits.size() % piece;
  Distance value = value_of(digits.substr(0, at));
  const Distance scale = at < digits.size() ? value_of("1" + std::string(piece, '0')) : 0;
  for (; at < digits.size(); at += piece)
    value = value * scale + value_of(digits.substr(at, piece));
  return value;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  Distance sum() {
    Distance total;
    bool subtract = take_operator('-');
    if (!subtract) take_operator('+');
    do {
      total = subtract ? total - product() : total + product();
      subtract = take_operator('-');
    } while (subtract || take_operator('+'));
    if (!rest_.empty()) refuse(concat("it goes on with ", quote(rest_)));
    return total;
  }

 private:
  Distance product() {
    Distance result = factor();
    while (take_operator('*')) result = result * factor();
    return result;
  }

  Distance factor() {
    const std::string_view whole = digits();
    if (take('^')) return power(from_digits(whole), exponent());

    std::string_view fraction = take('.') ? digits() : "";
    fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
    std::uint64_t tens = 0;
    if (take('e') || take('E')) {
      take('+');
      tens = exponent();
    }
    if (fraction.size() > tens) refuse("it is not a whole number");
    return from_digits(concat(whole, fraction)) * power(10, tens - fraction.size());
  }

  std::uint64_t exponent() {
    if (take('-')) refuse("an exponent is negative");
    const std::string_view text = digits();
    std::uint64_t value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
      refuse("an exponent does not fit in 64 bits");
    }
    return value;
  }

  std::string_view digits() {
    const std::string_view run = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    if (run.empty()) {
      refuse(concat("a digit is missing at ", rest_.empty() ? "the end" : quote(rest_)));
    }
    rest_.remove_prefix(run.size());
    return run;
  }

  bool take(char symbol) {
    const bool found = rest_.starts_with(symbol);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  bool take_operator(char symbol) {
    skip_spaces();
    const bool found = take(symbol);
    skip_spaces();
    return found;
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  [[noreturn]] void refuse(std::string_view cause) const {
    fail(ErrorCode::invalid_argument, quote(text_), " is not a number of words: ", cause,
         "; write it like 1000, -5, 1e12, 2^64-1 or 3*2^128");
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

Distance Distance::parse(std::string_view text) { return Parser(text).sum(); }

}  // namespace twistate
