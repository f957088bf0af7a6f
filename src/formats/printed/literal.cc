#include "formats/printed/literal.h"

#include <algorithm>
#include <limits>

#include "base/hex.h"
#include "base/names.h"
#include "formats/io/text.h"
#include "formats/json/state.h"
#include "formats/repair/repair.h"
#include "formats/tree/search.h"

namespace twistate::tree {
namespace {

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
  if (word != "inf" && word != "Infinity" && word != "Inf") return std::nullopt;
  return sign * std::numeric_limits<double>::infinity();
}

}  // namespace

LiteralReader::LiteralReader(const ByteSource& text, Heap& heap, const Repair* repair)
    : cursor(borrowed(text)), text_(text), heap_(heap), repair_(repair) {
  if (repair == nullptr) return;
  spelling_ = std::make_shared<Spelling>(Spelling{
      borrowed(text), true, [this](const Value& value, auto old) { return spelled(value, old); }});
}

// Keeps a number's base, the quotes around it, and R's L after it.
std::string LiteralReader::spelled(const Value& value, std::string_view old) const {
  const bool is_json = old == "true" || old == "false" || !is_python_;
  if (is_none(value)) return is_json ? "null" : "None";
  if (const bool* flag = std::get_if<bool>(&value); flag && is_json)
    return *flag ? "true" : "false";
  const double* real = std::get_if<double>(&value);
  std::string text = real ? real_text(*real) : spell(value).value_or("");
  if (const auto word = parse_unsigned(text); word && old.find_first_of("xX") <= 2) {
    const std::string digits = hex_digits(*word);
    text = "0x" + digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
  }
  // R has no integer of these bits but NA, and one double in .Random.seed makes it seed anew.
  if (old.ends_with('L') && text == "-2147483648") return "NA";
  if (old == "NA") return text == "-2147483648" ? "NA" : text + "L";
  const std::string_view mark = old.starts_with('\'')                     ? "'"
                                : old.starts_with('"') || as<Text>(value) ? "\""
                                                                          : "";
  return concat(mark, text, mark, old.ends_with('L') ? "L" : "");
}

void LiteralReader::note_place(const Value& container) {
  if (spelling_) heap_.note(container, spelling_, last_value_);
}

void LiteralReader::refuse(std::string_view where) {
  const std::string_view next = cursor.ahead(20).substr(0, 20);
  fail_at(text_, cursor.position(),
          concat("unexpected ", quote(next.substr(0, next.find_first_of("\r\n"))), " ", where));
}

void LiteralReader::refuse_end() const {
  fail_at(text_, text_.size(), "the text is cut short: it ends before its brackets close");
}

void LiteralReader::expect_json(bool holds) {
  if (!holds && !first_not_json) first_not_json = cursor.position();
}

// The bytes up to and with the next of `end`'s characters, or all that are left.
std::size_t LiteralReader::length_through(std::string_view end, std::size_t from) {
  for (std::size_t wanted = from + 64;; wanted *= 2) {
    const std::string_view next = cursor.ahead(wanted);
    if (const std::size_t at = next.find_first_of(end, from); at != next.npos) return at + 1;
    if (next.size() < wanted) return next.size();
  }
}

bool LiteralReader::skip_space() {
  while (true) {
    const std::string_view next = cursor.ahead(4);
    if (next.empty()) return false;
    if (next[0] != '#' && !next.starts_with("//") && !next.starts_with("/*")) {
      const std::size_t length = space_length(next);
      if (length == 0) return true;
      expect_json(length == 1 || next.starts_with(utf8_mark));
      cursor.drop(length);
      continue;
    }
    expect_json(next[0] != '#');
    const bool is_block = next.starts_with("/*");
    std::size_t length = length_through(is_block ? "/" : "\r\n", is_block ? 3 : 1);
    while (is_block && length < cursor.remaining() && cursor.ahead(length)[length - 2] != '*') {
      length = length_through("/", length);
    }
    skipped.add(cursor.bytes(length));
  }
}

char LiteralReader::peek() {
  if (!skip_space()) refuse_end();
  return cursor.ahead(1)[0];
}

bool LiteralReader::take(char wanted) {
  const bool is_next = peek() == wanted;
  if (is_next) cursor.drop(1);
  return is_next;
}

// False if neither a comma nor the closer follows.
bool LiteralReader::take_separator(char closer) {
  const bool has_comma = take(',');
  const bool is_last = peek() == closer;
  expect_json(has_comma != is_last);
  return has_comma || is_last;
}

Value LiteralReader::read_value() {
  peek();
  const std::uint64_t start = cursor.position();
  const Value value = read_here();
  last_value_ = {start, cursor.position() - start};
  return value;
}

Value LiteralReader::read_here() {
  const char first = peek();
  expect_json(first != '\'' && first != '<' && first != '(' && first != '`');
  is_python_ |= first == '\'' || first == '(';
  if (first == '"' || first == '\'' || first == '`') return read_string(false);
  if (first == '<') return skip_object();
  if (first != '{' && first != '[' && first != '(') return read_word();
  cursor.drop(1);
  check_limit(++depth_, max_nesting, "levels of nesting");
  const Value value = first == '{' ? read_dict() : read_sequence(first == '[' ? ']' : ')');
  --depth_;
  return value;
}

// Some serialisers write every number as a string.
Value LiteralReader::read_item() {
  const Value value = read_value();
  const std::string_view text = text_of(value);
  if (text.empty() || as<Text>(value)->is_bytes) return value;
  if (const auto integer = parse_integer(text)) return *integer;
  const auto real = text.find_first_of(".eE") != text.npos ? parse_real(text) : std::nullopt;
  return real ? Value(*real) : value;
}

// Commas are optional, since NumPy prints an array without them.
Value LiteralReader::read_sequence(char closer) {
  const Value sequence = heap_.sequence();
  while (!take(closer)) {
    heap_.append(sequence, read_item());
    note_place(sequence);
    take_separator(closer);
  }
  return sequence;
}

Value LiteralReader::read_dict() {
  const Heap::Mark mark = heap_.mark();
  const Value dict = heap_.dict();
  while (!take('}')) {
    expect_json(peek() == '"');
    const Value key = read_value();
    if (take(':')) {
      const std::uint64_t start = cursor.position();
      heap_.insert(dict, key, read_item());
      note_place(dict);
      if (depth_ == 1 && text_of(key) == "user") {
        user_text = slice(borrowed(text_), start, cursor.position() - start);
      }
    } else {  // a set has no colons
      if (peek() != ',' && peek() != '}') refuse("where ':' should follow a key");
      expect_json(false);
      heap_.insert(dict, None{}, key);
    }
    if (!take_separator('}')) refuse("where ',' or '}' should follow a value");
  }
  std::optional<Finding> state = plain_state_object(dict);
  if (!state) return dict;
  const bool is_kept = repair_ != nullptr && repair_->concerns("", *state);
  if (!is_kept) heap_.release(mark);
  return heap_.make(Found{std::make_unique<Finding>(std::move(*state)), is_kept ? dict : Value()});
}

Value LiteralReader::read_word() {
  std::string_view next;
  std::size_t length = 0;
  do {
    next = cursor.ahead(2 * length + 32);
    while (length < next.size() && is_word_character(next[length])) ++length;
    if (length == cursor.remaining()) refuse_end();
  } while (length == next.size());
  const std::string_view word = next.substr(0, length);
  const char after = next[length];
  if (word.empty()) refuse("where a value should be");
  const bool is_decimal = std::all_of(word.begin() + (word[0] == '-'), word.end(), is_digit);
  cursor.drop(length);
  if (is_decimal && word != "-") return heap_.integer(word);
  if (const auto real = parse_real(word)) return *real;
  expect_json(word == "null" || word == "true" || word == "false");
  is_python_ |= word == "None" || word == "True" || word == "False";
  if (const auto integer = parse_integer(word)) return *integer;
  if (const auto large = parse_unsigned(word)) return heap_.integer(concat(*large));
  if (const auto constant = constant_named(word)) return *constant;
  if (word.starts_with("...")) {
    fail_at(text_, cursor.position(),
            "'...' stands for numbers that were left out when this was printed; print .tolist() "
            "of the array, or save the state with pickle or torch.save");
  }
  if (!is_letter(word[word[0] == '.' && length > 1 ? 1 : 0]) && word[0] != '_') {
    fail_at(
        text_, cursor.position(),
        concat(quote(word), " is not a number",
               word.find_first_not_of("0123456789._") == word.npos ? "; digits must not be grouped"
                                                                   : ""));
  }
  if (after == '(') return read_call(word == "c" || word == "list");
  if (length <= 2 && is_one_of(after, "'\"")) return read_string(word[0] == 'b');
  return heap_.text(std::string(word));
}

// With keyword arguments alone, as a dataclass prints, the call is a dictionary. One with several
// containers is an object, whose first container keeps the call's own name.
Value LiteralReader::read_call(bool is_r_vector) {
  cursor.drop(1);
  check_limit(++depth_, max_nesting, "levels of nesting");
  const Value arguments = heap_.sequence();
  const Value keywords = heap_.dict();
  std::optional<Value> first;
  std::size_t containers = 0;
  while (!take(')')) {
    Value value = read_value();
    if (take('=')) {
      const Value key = std::exchange(value, read_item());
      heap_.insert(keywords, key, value);
      note_place(keywords);
      heap_.drops_data |= first && text_of(key) != "dtype" && text_of(key) != "device";
    } else if (!is_r_vector && (!first || (!may_hold_state(*first) && may_hold_state(value)))) {
      heap_.drops_data |= first && !is_none(*first);
      first = value;
      heap_.append(arguments, None{});
    } else {
      heap_.append(arguments, value);
      note_place(arguments);
      heap_.drops_data |= !is_r_vector;
    }
    containers += may_hold_state(value) ? 1 : 0;
    if (!take(',')) take(':');  // R's 1:10
  }
  --depth_;
  const bool has_keywords = !as<Dict>(keywords)->entries.empty();
  if (as<Sequence>(arguments)->size == 0) return has_keywords ? keywords : Value();
  if (is_r_vector && !has_keywords) return arguments;
  if (first && containers <= (may_hold_state(*first) ? 1 : 0)) return *first;
  return heap_.make(
      Object{.arguments = arguments, .state = first.value_or(None{}), .entries = keywords});
}

// <module.Class object at 0x7f...>
Value LiteralReader::skip_object() {
  std::size_t open = 0;
  std::string text;
  do {
    if (cursor.remaining() == 0) refuse_end();
    text += static_cast<char>(cursor.byte());
    if (text.back() == '<') ++open;
    if (text.back() == '>') --open;
  } while (open > 0);
  if (!text.starts_with("<class ")) skipped.add(text);
  return None{};
}

Value LiteralReader::read_string(bool is_bytes) {
  const unsigned char closer = cursor.byte();
  std::string text;
  while (true) {
    if (cursor.remaining() < 2) refuse_end();
    const unsigned char c = cursor.byte();
    if (c == closer) break;
    expect_json(c >= 0x20);
    if (c == '\\' && !is_bytes) {
      append_utf8(text, read_escape());
    } else {
      text += static_cast<char>(c == '\\' ? read_escape() : c);
    }
  }
  const Value value = heap_.text(std::move(text));
  as<Text>(value)->is_bytes = is_bytes;
  return value;
}

char32_t LiteralReader::read_escape() {
  const auto letter = static_cast<char>(cursor.byte());
  expect_json(is_one_of(letter, "bfnrtu\"\\/"));
  if (const std::size_t index = std::string_view("bfnrt").find(letter);
      index != std::string::npos) {
    return U"\b\f\n\r\t"[index];
  }
  if (!is_one_of(letter, "xuU")) return static_cast<unsigned char>(letter);
  const char32_t code = read_code(letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
  if (code >> 10 != 0x36 || !cursor.ahead(2).starts_with("\\u")) return code;
  cursor.drop(2);
  return 0x10000 + ((code & 0x3ff) << 10 | (read_code(4) & 0x3ff));
}

char32_t LiteralReader::read_code(std::size_t digits) {
  if (cursor.remaining() < digits) refuse_end();
  const auto code = parse_integer(concat("0x", cursor.ahead(digits).substr(0, digits)));
  if (!code || *code > 0x10ffff) refuse("in an escape sequence");
  cursor.drop(digits);
  return static_cast<char32_t>(*code);
}

}  // namespace twistate::tree
