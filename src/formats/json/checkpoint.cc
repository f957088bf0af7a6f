// The checkpoint object, and its checksum.
#include <algorithm>
#include <cmath>

#include "base/crc64.h"
#include "base/names.h"
#include "formats/binary/portable.h"
#include "formats/io/limits.h"
#include "formats/json/file.h"
#include "formats/json/objects.h"

namespace twistate {
namespace {

std::optional<std::string> json_string(const std::string& text) {
  try {
    return Json(text).dump();
  } catch (const Json::type_error&) {
    return std::nullopt;
  }
}

// Significant digits and a power of ten, as in "-15e2". A floating-point number counts as its
// shortest decimal form, so 1.0 and 1 agree, as do all the ways in which a tool may rewrite either.
std::string canonical_number(const Json& number) {
  std::string digits;
  int exponent = 0;
  if (number.is_number_float()) {
    char text[32];
    digits.assign(text, std::to_chars(text, std::end(text), number.get<double>(),
                                      std::chars_format::scientific)
                            .ptr);
    const std::size_t e = digits.find('e');
    exponent = std::stoi(digits.substr(e + 1));
    digits.resize(e);
    if (const std::size_t point = digits.find('.'); point != digits.npos) {
      digits.erase(point, 1);
      exponent -= static_cast<int>(digits.size() - point);
    }
  } else {
    digits = number.is_number_unsigned() ? concat(number.get<std::uint64_t>())
                                         : concat(number.get<std::int64_t>());
  }
  if (digits == "0" || digits == "-0") return "0e0";
  for (; digits.back() == '0'; digits.pop_back()) ++exponent;
  return concat(digits, "e", exponent);
}

class CanonicalChecksum {
 public:
  void add(std::string_view bytes) { crc_ = crc64(bytes, crc_); }

  void add_string(std::string_view text) {
    add(concat("s", text.size(), ":"));
    add(text);
  }

  void add_value(const Json& value) {
    if (value.is_object()) {
      add("{");
      for (const auto& [key, item] : value.get_ref<const Json::object_t&>()) {
        add_string(key);
        add_value(item);
      }
      add("}");
    } else if (value.is_array()) {
      add("[");
      for (const Json& item : value) add_value(item);
      add("]");
    } else if (value.is_string()) {
      add_string(value.get_ref<const std::string&>());
    } else if (value.is_number()) {
      add(concat("d", canonical_number(value), ";"));
    } else {
      add(!value.is_boolean() ? "n" : value.get<bool>() ? "t" : "f");
    }
  }

  [[nodiscard]] std::uint64_t result() const { return crc_; }

 private:
  std::uint64_t crc_ = 0;
};

// `path` is a JSON pointer to `value`, and `depth` counts the brackets around it.
void validate_user(const Json& value, std::string& path, std::size_t depth) {
  const auto refuse = [&](const auto& cause) {
    fail(ErrorCode::invalid_argument, "the user data at ", quote(path), " ", cause,
         ", which JSON cannot hold");
  };
  if (value.is_number_float() && !std::isfinite(value.get<double>()))
    refuse(concat("is ", value.get<double>()));
  if (value.is_binary() || value.is_discarded())
    refuse(concat("is a ", value.type_name(), " value"));
  if (value.is_string() && !json_string(value.get_ref<const std::string&>()))
    refuse("is text that is not UTF-8");
  if (!value.is_structured()) return;
  check_limit(depth + 1, max_nesting, "levels of nesting");
  const std::size_t length = path.size();
  std::size_t index = 0;
  for (auto item = value.begin(); item != value.end(); ++item, ++index) {
    path += concat("/", value.is_object() ? item.key() : concat(index));
    if (value.is_object() && !json_string(item.key())) refuse("has a key that is not UTF-8");
    validate_user(*item, path, depth + 1);
    path.resize(length);
  }
}

void validate_user(const Json& user) {
  std::string path = "user";
  validate_user(user, path, 1);
}

void validate_name(const std::string& name, ErrorCode code) {
  if (name.empty()) fail(code, "a stream's name must not be empty");
  check_limit(name.size(), max_name_bytes, "bytes in a stream's name");
  if (!json_string(name))
    fail(code, "the stream name ", quote(name), " is not UTF-8, which JSON needs");
}

template <class Call>
void naming_stream(const std::string& name, const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    fail(error.code(), "stream ", quote(name), ": ", error.what());
  }
}

}  // namespace

void add_stream(Streams& streams, const std::string& name, const Json& object,
                std::vector<std::string>& warnings) {
  validate_name(name, ErrorCode::invalid_format);
  check_limit(streams.size() + 1, max_streams, "streams");
  naming_stream(name, [&] {
    if (!streams.emplace(name, read_state_object(object, warnings)).second) {
      fail(ErrorCode::invalid_format, "two streams have this name");
    }
  });
}

void validate_checkpoint(const Streams& streams, const Json& user) {
  check_limit(streams.size(), max_streams, "streams");
  for (const auto& entry : streams) {
    validate_name(entry.first, ErrorCode::invalid_argument);
    naming_stream(entry.first, [&] { validate(entry.second); });
  }
  validate_user(user);
}

std::uint64_t checksum_of(const Streams& streams, const Json& user) {
  CanonicalChecksum checksum;
  checksum.add("[{");
  for (const auto& [name, snapshot] : streams) {
    checksum.add_string(name);
    checksum.add_string(checksum_text(checksum_of(snapshot)));
  }
  checksum.add("}");
  checksum.add_value(user);
  checksum.add("]");
  return checksum.result();
}

const Json& check_checkpoint(const Json& object, const Streams& streams) {
  static const Json no_user;
  const auto listed = object.find("streams");
  if (listed == object.end() || !listed->is_object()) {
    fail(ErrorCode::invalid_format, "field 'streams' must be an object of states by name");
  }
  const auto found = object.find("user");
  const Json& user = found == object.end() ? no_user : *found;
  validate_user(user);
  check_checksum(
      object, checksum_of(streams, user),
      ". Each stream is sound, so look at their names and at 'user', where jq and JavaScript "
      "round integers beyond 2^53; after an edit on purpose, delete the outer 'checksum'");
  return user;
}

void write_checkpoint(const Streams& streams, const Json& user, const ByteSink& sink) {
  validate_checkpoint(streams, user);
  const std::string user_text = user.dump();
  check_limit(user_text.size(), max_text_bytes, "bytes of user data");
  sink(concat(R"({"format": "twistate", "version": )", format_version, R"(, "streams": {)"));
  std::string line;
  for (const auto& [name, snapshot] : streams) {
    line = concat(line.empty() ? "\n  " : ",\n  ", Json(name).dump(), ": ");
    append_state_object(line, snapshot, " ");
    sink(line);
  }
  sink("\n },\n \"user\": ");
  sink(user_text);
  sink(concat(",\n \"checksum\": \"", checksum_text(checksum_of(streams, user)), "\"}\n"));
}

void write_json(const Streams& streams, std::string_view user_json, const ByteSink& sink) {
  const Json user = user_json.empty() ? Json() : Json::parse(user_json, nullptr, false);
  require(!user.is_discarded(), "the user data is not valid JSON");
  write_checkpoint(streams, user, sink);
}

}  // namespace twistate
