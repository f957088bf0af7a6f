// Builds no nlohmann::json tree: that would round long numbers, and its destructor allocates, which
// ends the program once memory has run out.
#include "formats/json/user_data.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/progress.h"
#include "formats/io/limits.h"
#include "variates/subnormals.h"

namespace twistate {
namespace {

using Json = nlohmann::json;

// Significant digits and a power of ten, as in "d-15e2;". A floating-point number counts as its
// shortest decimal form, so 1.0 and 1 agree, as do all the ways in which a tool may rewrite either.
std::string canonical_number(std::string digits) {
  int exponent = 0;
  if (const std::size_t e = digits.find('e'); e != digits.npos) {
    exponent = std::stoi(digits.substr(e + 1));
    digits.resize(e);
  }
  if (const std::size_t point = digits.find('.'); point != digits.npos) {
    digits.erase(point, 1);
    exponent -= static_cast<int>(digits.size() - point);
  }
  if (digits == "0" || digits == "-0") return "d0e0;";
  for (; digits.back() == '0'; digits.pop_back()) ++exponent;
  return concat("d", digits, "e", exponent, ";");
}

// Whether `text` says more than the double that it was read as.
bool is_too_long(double value, std::string_view text) {
  if (text.find_first_not_of("-0123456789") == text.npos) return true;
  text = text.substr(0, text.find_first_of("eE"));
  const std::size_t first = text.find_first_of("123456789");
  if (first == text.npos) return false;
  text = text.substr(first, text.find_last_of("123456789") + 1 - first);
  return value == 0 || text.size() - std::count(text.begin(), text.end(), '.') > 17;
}

class Normaliser final : public Json::json_sax_t {
 public:
  explicit Normaliser(ErrorCode code) : code_(code) {}

  UserData result() { return std::move(open_[0].items); }

  bool null() override { return add({"null", "n"}); }
  bool boolean(bool value) override { return add({value ? "true" : "false", value ? "t" : "f"}); }
  bool number_integer(std::int64_t value) override { return add_integer(concat(value)); }
  bool number_unsigned(std::uint64_t value) override { return add_integer(concat(value)); }
  bool number_float(double value, const std::string& local_text) override {
    std::string text = local_text;
    std::replace(text.begin(), text.end(), ',', '.');  // the lexer spells it for the locale
    char shortest[32];
    char* end =
        std::to_chars(shortest, std::end(shortest), value, std::chars_format::scientific).ptr;
    return add(
        {is_too_long(value, text) ? text : Json(value).dump(), canonical_number({shortest, end})});
  }
  bool string(std::string& value) override {
    return add({json_string(value), canonical_string(value)});
  }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(true); }
  bool start_array(std::size_t /*size*/) override { return open(false); }
  bool key(std::string& key) override {
    open_.back().key = key;
    return true;
  }

  bool end_object() override {
    for (const auto& [key, value] : open_.back().members) {
      append({concat(json_string(key), ":", value.json), canonical_string(key) + value.canonical});
    }
    return close("{", "}");
  }
  bool end_array() override { return close("[", "]"); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);  // the library's code for the error
    fail(code_, "the user data is not valid JSON: ", printable(cause.substr(0, 300)));
  }

 private:
  struct Container {
    bool is_object = false;
    UserData items{};
    std::map<std::string, UserData> members{};
    std::string key{};
  };

  bool add_integer(const std::string& digits) { return add({digits, canonical_number(digits)}); }

  bool add(UserData value) {
    if (++values_ % 4096 == 0) report_progress("reading user data", values_, 0);
    Container& parent = open_.back();
    if (parent.is_object) {
      parent.members[parent.key] = std::move(value);
    } else {
      append(value);
    }
    return true;
  }

  void append(const UserData& value) {
    UserData& items = open_.back().items;
    items.json.append(items.json.empty() ? "" : ",").append(value.json);
    items.canonical += value.canonical;
  }

  // The checkpoint around the data is a level too.
  bool open(bool is_object) {
    check_limit(open_.size() + 1, max_nesting, "levels of nesting");
    open_.push_back({is_object});
    return true;
  }

  bool close(const char* opener, const char* closer) {
    UserData items = std::move(open_.back().items);
    open_.pop_back();
    items.json.insert(0, opener).append(closer);
    items.canonical.insert(0, opener).append(closer);
    return add(std::move(items));
  }

  ErrorCode code_;
  std::vector<Container> open_{1};
  std::uint64_t values_ = 0;
};

}  // namespace

UserData read_user_data(std::string_view text, ErrorCode code) {
  const FloatControl control;  // or a subnormal number would have the checksum of 0
  Normaliser normaliser(code);
  Json::sax_parse(text.empty() ? "null" : text, &normaliser, Json::input_format_t::json,
                  /*strict=*/true, /*ignore_comments=*/code == ErrorCode::invalid_format);
  return normaliser.result();
}

std::string canonical_string(std::string_view text) { return concat("s", text.size(), ":", text); }

std::string json_string(const std::string& text) { return Json(text).dump(); }

}  // namespace twistate
