#include "json_text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "messages.h"

namespace twistate::cli {
namespace {

std::string enclose(char open, const std::vector<std::string>& items, char close,
                    JsonLayout layout) {
  const std::string end = layout == JsonLayout::outermost ? "\n" : "";
  if (layout == JsonLayout::one_line || items.empty()) return open + join(items) + close + end;
  const std::string margin = layout == JsonLayout::outermost ? "\n" : "\n  ";
  return open + margin + "  " + join(items, "," + margin + "  ") + margin + close + end;
}

}  // namespace

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

std::string json_strings(const std::vector<std::string>& texts) {
  std::vector<std::string> values;
  values.reserve(texts.size());
  for (const std::string& text : texts) values.push_back(json_string(text));
  return json_array(values);
}

std::string json_array(const std::vector<std::string>& values, JsonLayout layout) {
  return enclose('[', values, ']', layout);
}

std::string json_object(const JsonMembers& members, JsonLayout layout) {
  std::vector<std::string> items;
  items.reserve(members.size());
  for (const auto& [key, value] : members) items.push_back(json_string(key) + ": " + value);
  return enclose('{', items, '}', layout);
}

std::string json_ascii(std::string_view json) {
  const auto is_plain = [](unsigned char c) { return c < 0x7f; };
  std::string text;
  for (auto at = json.begin(); at != json.end();) {
    const auto start = std::find_if_not(at, json.end(), is_plain);
    text.append(at, start);
    at = std::find_if(start, json.end(), is_plain);
    const std::string quoted = json_string({start, at});  // it can only be part of a string
    text.append(quoted, 1, quoted.size() - 2);
  }
  return text;
}

std::string json_inner(std::string_view outermost) {
  std::string text;
  outermost.remove_suffix(1);
  for (const char c : outermost) text.append(1, c).append(c == '\n' ? 4 : 0, ' ');
  return text;
}

}  // namespace twistate::cli
