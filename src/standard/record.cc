#include "twistate/detail/standard/record.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>

#include "base/crc64.h"
#include "base/fail.h"
#include "base/hex.h"
#include "base/names.h"
#include "base/real_text.h"
#include "variates/subnormals.h"

namespace twistate::detail::standard {
namespace {

using Kind = Record::Entry::Kind;

constexpr const char* version = "1";

const char* name_of(Library library) {
  return library == Library::libstdcxx ? "libstdcxx" : "libcxx";
}

template <class... Parts>
[[noreturn]] void refuse(ErrorCode code, std::string_view field, const Parts&... parts) {
  fail(code, "a distribution's JSON: field ", quote(field), ' ', parts...);
}

// One line for each field, in the order of writing: its name, and a space before each string.
std::string checksum(const Record& record) {
  std::string text;
  for (const Record::Entry& entry : record.entries) {
    text += entry.name;
    for (const std::string& item : entry.items) text.append(" ").append(item);
    text += '\n';
  }
  return hex_digits(crc64(text));
}

// Always with a leading 1, which printf's %a does not promise.
template <class T>
std::string hexadecimal(T value) {
  return with_subnormals([value] {
    std::string text = std::signbit(value) ? "-" : "";
    if (!std::isfinite(value)) return text + (std::isnan(value) ? "nan" : "inf");
    if (value == 0) return text + "0x0p+0";
    int exponent = 0;
    T rest = 2 * std::frexp(std::abs(value), &exponent) - 1;
    text += rest == 0 ? "0x1" : "0x1.";
    while (rest != 0) {
      const int digit = static_cast<int>(rest *= 16);
      text += "0123456789abcdef"[digit];
      rest -= static_cast<T>(digit);
    }
    return concat(text, exponent > 0 ? "p+" : "p", exponent - 1);
  });
}

template <class T>
void parse_hexadecimal(const char* name, const std::string& text, T& value) {
  value = with_subnormals([&] { return real_from_text<T>(text.c_str()); });
  if (hexadecimal(value) != text) {
    refuse(ErrorCode::invalid_format, name, "has ", quote(text), ", which is not a ",
           type_name<T>(), " in hexadecimal");
  }
}

}  // namespace

RecordWriter::RecordWriter(const Heading& heading) {
  add("distribution", heading.distribution);
  add("version", version);
  add("library", name_of(heading.library));
  add("type", heading.type);
}

Record RecordWriter::finish() {
  add("checksum", checksum(record_));
  return std::move(record_);
}

std::string RecordWriter::exact_text(float value) { return hexadecimal(value); }
std::string RecordWriter::exact_text(double value) { return hexadecimal(value); }
std::string RecordWriter::exact_text(long double value) { return hexadecimal(value); }

void RecordWriter::add(const char* name, std::optional<std::string> text) {
  record_.entries.push_back({name, text ? Kind::string : Kind::null, {}});
  if (text) record_.entries.back().items.push_back(std::move(*text));
}

RecordReader::RecordReader(Record record, const Heading& heading) : left_(std::move(record)) {
  if (!left_.is_object) fail(ErrorCode::invalid_format, "a distribution's JSON must be an object");
  const auto expect = [this](const char* name, std::string_view wanted) {
    const std::string& found = take(name, Kind::string).items.front();
    if (found != wanted) {
      refuse(ErrorCode::unsupported, name, "is ", quote(found), ", not ", quote(wanted));
    }
  };
  expect("distribution", heading.distribution);
  expect("version", version);
  expect("library", name_of(heading.library));
  expect("type", heading.type);
}

void RecordReader::finish() {
  const std::string computed = checksum(taken_);
  const std::string& stored = take("checksum", Kind::string).items.front();
  if (!left_.entries.empty()) {
    refuse(ErrorCode::invalid_format, left_.entries.front().name, "is unknown");
  }
  if (stored != computed) {
    refuse(ErrorCode::invalid_format, "checksum", "does not match: the object was changed");
  }
}

const Record::Entry& RecordReader::take(const char* name, Kind wanted) {
  const auto entry = std::ranges::find(left_.entries, name, &Record::Entry::name);
  if (entry == left_.entries.end()) refuse(ErrorCode::invalid_format, name, "is missing");
  if (entry->kind != wanted && !(wanted == Kind::null && entry->kind == Kind::string)) {
    refuse(ErrorCode::invalid_format, name, "must be ",
           wanted == Kind::strings ? "a list of strings" : "a string",
           wanted == Kind::null ? " or null" : "");
  }
  taken_.entries.push_back(std::move(*entry));
  left_.entries.erase(entry);
  return taken_.entries.back();
}

void RecordReader::parse(const char* name, const std::string& text, float& value) {
  parse_hexadecimal(name, text, value);
}

void RecordReader::parse(const char* name, const std::string& text, double& value) {
  parse_hexadecimal(name, text, value);
}

void RecordReader::parse(const char* name, const std::string& text, long double& value) {
  parse_hexadecimal(name, text, value);
}

std::uint64_t RecordReader::parse(const char* name, const std::string& text, std::int64_t least,
                                  std::uint64_t most) {
  const auto read = [&text](auto& value) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size();
  };
  if (std::uint64_t value = 0; read(value) && value <= most) return value;
  if (std::int64_t value = 0; read(value) && value >= least && value < 0) return value;
  refuse(ErrorCode::invalid_format, name, "is ", quote(text), ", not an integer from ", least,
         " to ", most);
}

}  // namespace twistate::detail::standard
