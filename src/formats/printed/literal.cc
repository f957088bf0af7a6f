#include "formats/printed/literal.h"

#include <algorithm>
#include <limits>

#include "base/names.h"
#include "formats/io/limits.h"
#include "formats/io/text.h"

namespace twistate::python {
namespace {

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

constexpr bool is_word_character(char c) {
  return is_digit(c) || is_letter(c) || c == '_' || c == '.' || c == '+' || c == '-';
}

std::optional<Value> constant_named(std::string_view word) {
  if (word == "None" || word == "null") return None{};
  if (word == "True" || word == "true" || word == "np.True_") return true;
  if (word == "False" || word == "false" || word == "np.False_") return false;
  if (word == "nan" || word == "NaN") return std::numeric_limits<double>::quiet_NaN();
  const double sign = word.starts_with('-') ? -1 : 1;
  if (sign < 0) word.remove_prefix(1);
  if (word == "inf" || word == "Infinity") return sign * std::numeric_limits<double>::infinity();
  return std::nullopt;
}

class LiteralReader {
 public:
  LiteralReader(std::string_view text, std::size_t start, Heap& heap, const DictFilter& filter)
      : text_(text), at_(start), heap_(heap), filter_(filter) {}

  void read_all(std::vector<Value>& values) {
    const bool is_call = text_.substr(at_).starts_with('(');
    while (is_call && at_ > 0 && is_letter(text_[at_ - 1])) --at_;
    while (true) {
      skip_space();
      if (at_ == text_.size()) return;
      if (take(',') || take(';')) continue;
      if (!values.empty() && !is_one_of(text_[at_], "([{")) refuse("after the last bracket");
      heap_.charge(sizeof(Value));
      keys_.assign(1, concat(values.size()));
      values.push_back(read_value());
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view where) const {
    const std::size_t length = std::min<std::size_t>(20, text_.find_first_of("\r\n", at_) - at_);
    fail_at(text_, at_, concat("unexpected ", quote(text_.substr(at_, length)), " ", where));
  }

  [[noreturn]] void refuse_end() const {
    fail_at(text_, text_.size(), "the text is cut short: it ends before its brackets close");
  }

  void skip_space() {
    while (at_ < text_.size()) {
      const std::string_view rest = text_.substr(at_);
      if (is_digit(rest[0])) return;
      std::size_t length = space_length(rest);
      if (rest[0] == '#' || rest.starts_with("//")) length = rest.find_first_of("\r\n");
      if (rest.starts_with("/*")) length = std::min(rest.find("*/", 2), rest.size()) + 2;
      if (length == 0) return;
      at_ += std::min(length, rest.size());
    }
  }

  char peek() {
    skip_space();
    if (at_ == text_.size()) refuse_end();
    return text_[at_];
  }

  bool take(char wanted) {
    const bool is_next = peek() == wanted;
    if (is_next) ++at_;
    return is_next;
  }

  Value read_value() {
    const char first = peek();
    if (first == '"' || first == '\'') return read_string();
    if (first == '<') return skip_object();
    if (first == '{' || first == '[' || first == '(') {
      ++at_;
      check_limit(++depth_, max_nesting, "levels of nesting");
      const Value value = first == '{' ? read_dict() : read_sequence(first == '[' ? ']' : ')');
      --depth_;
      return value;
    }
    return read_word();
  }

  // Only a container needs to know its key.
  template <class MakeKey>
  Value read_value_under(const MakeKey& make_key) {
    if (is_digit(peek())) return read_word();
    keys_.push_back(make_key());
    const Value value = read_value();
    keys_.pop_back();
    return unquoted(value);
  }

  // Some serialisers write every number as a string.
  static Value unquoted(const Value& value) {
    const std::string_view text = text_of(value);
    if (const auto integer = parse_integer(text)) return *integer;
    const auto real = text.find_first_of(".eE") != text.npos ? parse_real(text) : std::nullopt;
    return real ? Value(*real) : value;
  }

  // Commas are optional, since NumPy prints an array without them.
  Value read_sequence(char closer) {
    const Value sequence = heap_.sequence();
    const Sequence& items = *as<Sequence>(sequence);
    RoundingCheck rounding;
    while (!take(closer)) {
      const Value item = read_value_under([&] { return concat(items.size); });
      if (const auto* real = std::get_if<double>(&item)) rounding.note_real(*real);
      heap_.append(sequence, item);
      take(',');
    }
    if (items.size == block_words || items.size == block_words + 1) rounding.refuse_if_rounded();
    return sequence;
  }

  Value read_dict() {
    const Value dict = heap_.dict();
    while (!take('}')) {
      const Value key = read_value();
      if (take(':')) {
        const Value value =
            text_of(key) == "seed" ? read_seed() : read_value_under([&] { return name_of(key); });
        heap_.insert(dict, key, value);
      } else if (peek() != ',' && peek() != '}') {  // a set has no colons
        refuse("where ':' should follow a key");
      }
      if (!take(',') && peek() != '}') refuse("where ',' or '}' should follow a value");
    }
    return filter_(*as<Dict>(dict), keys_) ? Value(None{}) : dict;
  }

  static std::string name_of(const Value& key) {
    return as<Text>(key) ? std::string(text_of(key).substr(0, max_name_bytes + 1)) : describe(key);
  }

  // A seed may need all 64 bits, which only its digits can keep.
  Value read_seed() {
    skip_space();
    const std::size_t start = at_;
    const Value value = read_value_under([] { return "seed"; });
    const std::string_view digits = text_.substr(start, at_ - start);
    const bool is_rounded = std::holds_alternative<double>(value) &&
                            std::all_of(digits.begin(), digits.end(), is_digit);
    return is_rounded ? heap_.text(std::string(digits)) : value;
  }

  Value read_word() {
    const std::size_t start = at_;
    while (at_ < text_.size() && is_word_character(text_[at_])) ++at_;
    const std::string_view word = text_.substr(start, at_ - start);
    if (at_ == text_.size()) refuse_end();
    if (word.empty()) refuse("where a value should be");
    if (const auto integer = parse_integer(word)) return *integer;
    if (const auto real = parse_real(word)) return *real;
    if (const auto constant = constant_named(word)) return *constant;
    if (word.starts_with("...")) {
      fail_at(text_, start,
              "'...' stands for numbers that were left out when this was printed; print .tolist() "
              "of the array, or save the state with pickle or torch.save");
    }
    if (is_digit(word[0]) || is_one_of(word[0], "+-.")) {
      fail_at(text_, start, concat(quote(word), " is not a number; digits must not be grouped"));
    }
    if (text_[at_] == '(') return read_call();
    if (word.size() <= 2 && is_one_of(text_[at_], "'\"")) return read_string();  // b'...', u'...'
    return heap_.text(std::string(word));
  }

  // With keyword arguments alone, as a dataclass prints, the call is a dictionary.
  Value read_call() {
    ++at_;
    check_limit(++depth_, max_nesting, "levels of nesting");
    std::optional<Value> first;
    Value keywords = None{};
    while (!take(')')) {
      const Value argument = read_value();
      if (take('=')) {
        if (!as<Dict>(keywords)) keywords = heap_.dict();
        heap_.insert(keywords, argument, read_value_under([&] { return name_of(argument); }));
      } else if (!first) {
        first = argument;
      }
      take(',');
    }
    --depth_;
    return first.value_or(keywords);
  }

  // <module.Class object at 0x7f...>
  Value skip_object() {
    std::size_t open = 0;
    do {
      if (at_ == text_.size()) refuse_end();
      const char c = text_[at_++];
      if (c == '<') ++open;
      if (c == '>') --open;
    } while (open > 0);
    return None{};
  }

  Value read_string() {
    const char closer = text_[at_++];
    std::string text;
    while (true) {
      if (at_ + 1 >= text_.size()) refuse_end();
      const char c = text_[at_++];
      if (c == closer) return heap_.text(std::move(text));
      if (c == '\\') {
        append_utf8(text, read_escape());
      } else {
        text += c;
      }
    }
  }

  char32_t read_escape() {
    const char letter = text_[at_++];
    if (const std::size_t index = std::string_view("bfnrt").find(letter); index != text_.npos) {
      return U"\b\f\n\r\t"[index];
    }
    if (!is_one_of(letter, "xuU")) return static_cast<unsigned char>(letter);
    const char32_t code = read_code(letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
    if (code >> 10 != 0x36 || !text_.substr(at_).starts_with("\\u")) return code;
    at_ += 2;
    return 0x10000 + ((code & 0x3ff) << 10 | (read_code(4) & 0x3ff));
  }

  char32_t read_code(std::size_t digits) {
    if (text_.size() - at_ < digits) refuse_end();
    const auto code = parse_integer(concat("0x", text_.substr(at_, digits)));
    if (!code || *code > 0x10ffff) refuse("in an escape sequence");
    at_ += digits;
    return static_cast<char32_t>(*code);
  }

  std::string_view text_;
  std::size_t at_;
  Heap& heap_;
  const DictFilter& filter_;
  std::size_t depth_ = 0;
  std::vector<std::string> keys_;
};

}  // namespace

void read_literals(std::string_view text, std::size_t start, Heap& heap, const DictFilter& filter,
                   std::vector<Value>& values) {
  LiteralReader(text, start, heap, filter).read_all(values);
}

}  // namespace twistate::python
