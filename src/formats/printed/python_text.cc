#include "formats/printed/python_text.h"

#include <algorithm>

#include "base/names.h"
#include "formats/io/limits.h"
#include "formats/io/text.h"
#include "formats/json/file.h"
#include "formats/printed/literal.h"
#include "formats/tree/search.h"
#include "mt/window.h"

namespace twistate {
namespace {

constexpr std::size_t longest_title = 500;
constexpr std::string_view openers = "([{";

struct Brackets {
  std::ptrdiff_t open = 0;
  std::ptrdiff_t deepest = 0;
};

Brackets count_brackets(std::string_view text) {
  Brackets brackets;
  for (const char c : text) {
    brackets.open += is_one_of(c, openers) - is_one_of(c, ")]}");
    brackets.deepest = std::max(brackets.deepest, brackets.open);
  }
  return brackets;
}

// Where the first value starts, past titles and labels such as `[rank 0] state =`; npos if nowhere.
std::size_t start_of_values(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at, longest_title);
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    const bool is_comment = line.starts_with('#') || line.starts_with("//");
    if (const std::size_t brace = line.find('{'); !is_comment && brace != line.npos &&
                                                  line.find(':', brace) != line.npos &&
                                                  line.find_first_of(openers) == brace) {
      return at + brace;
    }
    if (!is_comment && count_brackets(line).open > 0) {
      std::size_t start = line.find_first_of(openers);
      for (std::size_t i = start; i < line.size(); ++i) {
        if (is_one_of(line[i], openers) && count_brackets(line.substr(0, i)).open == 0) start = i;
      }
      return at + start;
    }
    if (!is_comment && line.size() == longest_title) return text.find_first_of(openers, at);
    at = std::min(text.find_first_of("\r\n", at), text.size()) + 1;
  }
  // A short text has no state, but what it does hold may explain why.
  const std::size_t first =
      text.size() < longest_title ? text.find_first_of(openers) : text.find_first_not_of(" \t\r\n");
  return first != text.npos && is_one_of(text[first], openers) ? first : text.npos;
}

std::string join_keys(std::span<const std::string> keys) {
  std::string name;
  for (const std::string& key : keys) {
    name += concat(&key == keys.data() ? "" : "/", key);
    check_limit(name.size(), max_name_bytes, "bytes in a stream's name");
  }
  return name;
}

// Collects twistate's own objects as the reader finishes them.
class OwnStates {
 public:
  bool take(const python::Dict& dict, std::span<const std::string> keys) {
    if (!is_state_object(dict)) {
      const bool is_checkpoint =
          python::text_of(member(dict, "format").value_or(python::None{})) == "twistate";
      if (is_checkpoint && keys.size() == 1) {
        fail(ErrorCode::invalid_format, "a checkpoint must be valid JSON with nothing around it");
      }
      return false;
    }
    try {
      found_.emplace_back(join_keys(keys), read_state_object(dict, warnings_));
    } catch (const Error& error) {
      if (keys.size() == 1) throw;
      fail(error.code(), "stream ", quote(join_keys(keys.subspan(1))), ": ", error.what());
    }
    check_limit(found_.size(), max_streams, "streams");
    return true;
  }

  // The index of the outermost value is part of a name only if there are several.
  void add_to(Contents& contents, bool has_one_value) const {
    for (const auto& [path, snapshot] : found_) {
      const bool is_lone = has_one_value && path.size() == 1;
      const std::string name =
          is_lone ? std::string(default_stream) : path.substr(has_one_value ? 2 : 0);
      if (!contents.streams.emplace(name, snapshot).second) {
        fail(ErrorCode::invalid_format, "two streams are named ", quote(name));
      }
      contents.lone_state = is_lone;
    }
    contents.warnings.insert(contents.warnings.end(), warnings_.begin(), warnings_.end());
  }

  [[nodiscard]] bool empty() const { return found_.empty(); }

 private:
  std::deque<std::pair<std::string, Snapshot>> found_;
  std::vector<std::string> warnings_;
};

// The peer whose states these all are; json for a mixture.
Format format_of(const Streams& streams) {
  const auto all_are = [&](Dialect one, Dialect other) {
    return std::all_of(streams.begin(), streams.end(), [&](const auto& entry) {
      return entry.second.dialect == one || entry.second.dialect == other;
    });
  };
  if (all_are(Dialect::numpy, Dialect::numpy_generator)) return Format::numpy;
  return all_are(Dialect::cpython, Dialect::cpython) ? Format::cpython : Format::json;
}

}  // namespace

bool looks_like_python_text(std::string_view text) {
  const std::size_t start = start_of_values(text);
  if (start == text.npos) return false;
  const std::string_view values = text.substr(start, max_number_list_bytes);
  const bool is_dict = values[0] == '{' && values.find_first_of(":\"'") != values.npos;
  return is_dict || count_brackets(values).deepest > 1;
}

Contents read_python_text(std::string_view text) {
  python::Heap heap;
  OwnStates own_states;
  std::vector<python::Value> values;
  python::read_literals(
      text, std::min(start_of_values(text), text.size()), heap,
      [&](const python::Dict& dict, std::span<const std::string> keys) {
        return own_states.take(dict, keys);
      },
      values);

  // Several values in a row, as in a log, are named 0, 1 and so on.
  const python::Value all = heap.sequence();
  for (const python::Value& value : values) heap.append(all, value);
  Contents contents = python::find_states(heap, values.size() == 1 ? values[0] : all);
  contents.format = own_states.empty() ? format_of(contents.streams) : Format::json;
  own_states.add_to(contents, values.size() == 1);
  return contents;
}

std::string write_numpy(const Snapshot& snapshot) {
  std::string text = R"({"bit_generator": "MT19937", "state": {"key": [)";
  append_words(text, snapshot.state.state, ", ");
  text += concat(R"(], "pos": )", position_of(snapshot.state), "}");
  if (snapshot.dialect != Dialect::numpy_generator) {
    text += concat(R"(, "has_gauss": )", snapshot.spare_normal ? 1 : 0, R"(, "gauss": )",
                   real_text(snapshot.spare_normal.value_or(0)));
  }
  return text + "}\n";
}

std::string write_cpython(const Snapshot& snapshot) {
  std::string text = "[3, [";
  append_words(text, snapshot.state.state, ", ");
  return concat(text, ", ", position_of(snapshot.state), "], ",
                snapshot.spare_normal ? real_text(*snapshot.spare_normal) : "null", "]\n");
}

}  // namespace twistate
