// JSON reports, joined from pieces of text so that a report on a million streams needs no tree.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace twistate::cli {

using JsonMembers = std::vector<std::pair<std::string, std::string>>;

// An object or array goes on one line, or with each member on a line of its own at that depth.
enum class JsonLayout { one_line, outermost, nested };

inline constexpr const char* json_null = "null";
inline std::string json_bool(bool value) { return value ? "true" : "false"; }

// In ASCII, so that no name can steer a terminal.
std::string json_string(std::string_view text);
std::string json_strings(const std::vector<std::string>& texts);

// The values are JSON text already. An outermost one ends with a newline.
std::string json_array(const std::vector<std::string>& values,
                       JsonLayout layout = JsonLayout::one_line);
std::string json_object(const JsonMembers& members, JsonLayout layout = JsonLayout::one_line);

// JSON text with the escapes of json_string. Parsing it would round its largest numbers.
std::string json_ascii(std::string_view json);

// An outermost value, indented to be a member of a nested one.
std::string json_inner(std::string_view outermost);

// An object of strings.
template <class Entries>
std::string json_texts(const Entries& entries, JsonLayout layout = JsonLayout::nested) {
  JsonMembers members;
  for (const auto& [name, text] : entries) members.emplace_back(name, json_string(text));
  return json_object(members, layout);
}

}  // namespace twistate::cli
