// A distribution as a flat JSON object, without nlohmann_json's header. Numbers are strings, the
// reals in hexadecimal, so that infinities survive and no other program rounds them.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "twistate/detail/standard/law.h"
#include "twistate/detail/standard/text.h"
#include "twistate/export.h"

namespace twistate::detail::standard {

struct Heading {
  Library library;
  const char* distribution;
  std::string type;
};

// By size, since `long` and `long double` differ between platforms.
template <class T>
std::string type_name() {
  using Limits = std::numeric_limits<T>;
  if (std::is_same_v<T, bool>) return "bool";
  const char* const kind = is_real<T> ? "float" : Limits::is_signed ? "int" : "uint";
  return kind + std::to_string(is_real<T> && Limits::digits == 64 ? 80 : 8 * sizeof(T));
}

struct Record {
  struct Entry {
    enum class Kind { null, string, strings, other };

    std::string name;
    Kind kind;
    std::vector<std::string> items;
  };

  template <class Json>
  static Record of(const Json& json) {
    Record record;
    record.is_object = json.is_object();
    if (!record.is_object) return record;
    for (auto member = json.begin(); member != json.end(); ++member) {
      Entry entry{member.key(), Entry::Kind::other, {}};
      if (member->is_null()) entry.kind = Entry::Kind::null;
      if (member->is_string()) entry.kind = Entry::Kind::string;
      if (member->is_array()) entry.kind = Entry::Kind::strings;
      for (const Json& item : *member) {  // a string is its own only item
        if (item.is_string()) {
          entry.items.push_back(item.template get<std::string>());
        } else {
          entry.kind = Entry::Kind::other;
        }
      }
      record.entries.push_back(std::move(entry));
    }
    return record;
  }

  template <class Json>
  void copy_to(Json& json) const {
    json = Json::object();
    for (const Entry& entry : entries) {
      Json& member = json[entry.name];
      if (entry.kind == Entry::Kind::string) member = entry.items.front();
      if (entry.kind == Entry::Kind::strings) member = entry.items;
    }
  }

  std::vector<Entry> entries;
  bool is_object = true;
};

class TWISTATE_API RecordWriter {
 public:
  explicit RecordWriter(const Heading& heading);

  template <class T>
  void operator()(Field field, const T& value) {
    if constexpr (is_real<T>) {
      add(field.name, exact_text(value));
    } else {
      add(field.name, std::to_string(Widest<T>{value}));
    }
  }

  template <class T>
  void operator()(Field field, const Spare<T>& spare) {
    add(field.name, spare.held ? std::optional(exact_text(spare.value)) : std::nullopt);
  }

  template <class T>
  void operator()(Field field, const std::vector<T>& values) {
    record_.entries.push_back({field.name, Record::Entry::Kind::strings, {}});
    for (const T& value : values) record_.entries.back().items.push_back(exact_text(value));
  }

  Record finish();

 private:
  static std::string exact_text(float value);
  static std::string exact_text(double value);
  static std::string exact_text(long double value);
  void add(const char* name, std::optional<std::string> text);

  Record record_;
};

// Every member throws an Error that names the field.
class TWISTATE_API RecordReader {
 public:
  RecordReader(Record record, const Heading& heading);

  template <class T>
  void operator()(Field field, T& value) {
    const std::string& text = take(field.name, Record::Entry::Kind::string).items.front();
    if constexpr (is_real<T>) {
      parse(field.name, text, value);
    } else {
      using Limits = std::numeric_limits<T>;
      value = static_cast<T>(parse(field.name, text, Limits::min(), Limits::max()));
    }
  }

  template <class T>
  void operator()(Field field, Spare<T>& spare) {
    const Record::Entry& entry = take(field.name, Record::Entry::Kind::null);
    spare.held = !entry.items.empty();
    if (spare.held) parse(field.name, entry.items.front(), spare.value);
  }

  template <class T>
  void operator()(Field field, std::vector<T>& values) {
    values.clear();
    for (const std::string& text : take(field.name, Record::Entry::Kind::strings).items) {
      parse(field.name, text, values.emplace_back());
    }
  }

  // Checks that no field is left, and the checksum.
  void finish();

 private:
  // Where null is wanted, a string will do too.
  const Record::Entry& take(const char* name, Record::Entry::Kind wanted);
  static void parse(const char* name, const std::string& text, float& value);
  static void parse(const char* name, const std::string& text, double& value);
  static void parse(const char* name, const std::string& text, long double& value);
  static std::uint64_t parse(const char* name, const std::string& text, std::int64_t least,
                             std::uint64_t most);

  Record left_;
  Record taken_;
};

}  // namespace twistate::detail::standard
