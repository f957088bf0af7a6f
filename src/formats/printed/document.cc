#include "formats/printed/document.h"

#include <algorithm>

#include "formats/compressed/inflated.h"
#include "formats/io/text.h"
#include "formats/json/checkpoint.h"
#include "formats/printed/literal.h"
#include "formats/repair/repair.h"
#include "formats/tree/search.h"

namespace twistate {
namespace {

using tree::Value;

constexpr std::size_t longest_title = 500;
constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";
constexpr std::size_t npos = std::string_view::npos;

struct Brackets {
  std::ptrdiff_t open = 0;
  std::ptrdiff_t deepest = 0;
  std::size_t last_outermost = npos;
  bool has_text_outside = false;
};

Brackets count_brackets(std::string_view text) {
  Brackets brackets;
  for (const char& c : text) {
    if (brackets.open == 0 && is_one_of(c, openers)) brackets.last_outermost = &c - text.data();
    brackets.has_text_outside |= brackets.open == 0 && (is_letter(c) || is_digit(c));
    brackets.open += is_one_of(c, openers) - is_one_of(c, closers);
    brackets.deepest = std::max(brackets.deepest, brackets.open);
  }
  return brackets;
}

// As much of the first line as a title can have.
std::string_view first_line(std::string_view text) {
  text = text.substr(0, longest_title);
  return text.substr(0, text.find_first_of("\r\n"));
}

// Where a value starts, past titles and labels such as `[rank 0] state =`; npos if nowhere.
std::size_t start_in_line(std::string_view line) {
  const std::size_t first = line.find_first_of(openers);
  if (first == npos || line.starts_with('#') || line.starts_with("//")) return npos;
  const Brackets brackets = count_brackets(line);
  std::size_t start = brackets.open > 0 ? std::min(brackets.last_outermost, line.size() - 1) : npos;
  if (line[first] == '{' && line.find(':', first) != npos) return first;
  // Other generators' states are short, so their line closes them.
  const std::size_t short_state =
      count_brackets(line.substr(0, line.find("bit_generator"))).last_outermost;
  if (line.find("bit_generator") != npos && short_state < start) start = short_state;
  if (start == npos && line.size() == longest_title && !brackets.has_text_outside) return first;
  // A call starts at its name.
  const bool is_call = start != npos && line[start] == '(';
  while (is_call && start > 0 && is_letter(line[start - 1])) --start;
  return start;
}

// The length of the brackets that start `line`, if they close there and hold no value: a time, or a
// progress bar. Otherwise 0.
std::size_t length_of_prose(std::string_view line) {
  std::ptrdiff_t open = 0;
  const auto closer = std::find_if(line.begin(), line.end(), [&](char c) {
    open += is_one_of(c, openers) - is_one_of(c, closers);
    return open == 0 && is_one_of(c, closers);
  });
  // A quoted bracket closes nothing.
  if (closer == line.end() || line.find_first_of("\"'") < std::size_t(closer - line.begin()))
    return 0;
  try {
    const MemorySource text(line);
    tree::Heap heap;
    tree::LiteralReader(text, heap).read_value();
    return 0;
  } catch (const Error&) {
    return static_cast<std::size_t>(closer + 1 - line.begin());
  }
}

std::size_t line_length(std::string_view text) {
  return std::min(first_line(text).size() + 1, text.size());
}

// Where the first value of a text starts. A short text has no state, but what it does hold may
// explain why.
std::size_t start_of_values(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); at += line_length(text.substr(at))) {
    const std::size_t start = start_in_line(first_line(text.substr(at)));
    if (start != npos) return at + start;
  }
  const std::size_t first =
      text.size() < longest_title ? text.find_first_of(openers) : text.find_first_not_of(" \t\r\n");
  return first != npos && is_one_of(text[first], openers) ? first : npos;
}

// User data is the user's own, and opens whatever it holds. Its states are only compared.
// `text` has all that `search` goes through.
template <class Search>
OtherStates states_to_compare(const ByteSource& text, const Search& search) {
  OtherStates states;
  std::string whole_digest;
  try {
    Findings found = search();
    make_names_unique(found);
    for (auto& [name, finding] : found.named) {
      if (finding.kind == Finding::Kind::other) states[name] = std::move(finding.other);
      if (finding.kind == Finding::Kind::state) states[name] = summary_of(*finding.snapshot);
      if (finding.kind != Finding::Kind::unread) continue;
      if (finding.digest.empty() && whole_digest.empty()) whole_digest = digest_of(text);
      states[name] = {unknown_generator,
                      {{"digest", finding.digest.empty() ? whole_digest : finding.digest}}};
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io) throw;
    states["user"] = {unknown_generator, {{"digest", digest_of(text)}}};
  }
  return states;
}

class DocumentReader {
 public:
  explicit DocumentReader(Input& input)
      : input_(input),
        text_(input.text()),
        may_be_checkpoint_(starts_as_checkpoint()),
        heap_(most_heap_bytes()),
        reader_(text_, heap_, input.budget.repair) {}

  Findings read() {
    check_limit(text_.size(), may_be_checkpoint_ ? max_json_bytes : max_text_bytes,
                "bytes of text");
    const std::string head = text_.head(longest_title);
    const bool has_title = reader_.skip_space() && !reader_.cursor.ahead(1).starts_with('{');
    // Without a value that a line leaves open, the first short one is all there is.
    const bool is_short = text_.size() < longest_title && start_of_values(head) != npos;
    if (is_short && has_title) {
      skip_text(start_of_values(head) -
                std::min<std::size_t>(start_of_values(head), reader_.cursor.position()));
    }
    for (bool is_at_value = is_short || !has_title; is_at_value || find_value();
         is_at_value = false) {
      heap_.charge(sizeof(Value));
      values_.push_back(reader_.read_value());
      if (is_checkpoint(values_.back())) return read_as_checkpoint(has_title);
    }
    return search();
  }

 private:
  [[nodiscard]] bool starts_as_checkpoint() const {
    const std::string head = text_.head(1 << 16);
    return head.find("\"streams\"") != npos || head.find("\"user\"") != npos;
  }

  // In proportion to the file, which may be far smaller than its text. A large checkpoint that is
  // the file itself has no bound, since whatever we wrote must open.
  [[nodiscard]] std::uint64_t most_heap_bytes() const {
    const std::uint64_t bytes = input_.budget.heap_bytes(max_heap_bytes);
    const bool is_file = input_.budget.depth == 0 && !is_inflated(input_.source);
    return may_be_checkpoint_ && is_file && bytes == max_heap_bytes ? UINT64_MAX : bytes;
  }

  // A state in another library's JSON is JSON too.
  void check_declared(Format found) const {
    const Format declared = input_.declared.value_or(found);
    if (declared == found || (declared == Format::json && found != Format::r)) return;
    fail(ErrorCode::invalid_format, "this is in format ", to_string(found), ", not ",
         to_string(declared));
  }

  Findings read_as_checkpoint(bool has_title) {
    check_declared(Format::json);
    if (reader_.first_not_json) {
      fail_at(text_, *reader_.first_not_json, "a checkpoint must be valid JSON, and this is not");
    }
    if (has_title || values_.size() > 1 || reader_.skip_space()) {
      fail(ErrorCode::invalid_format, "a checkpoint must be valid JSON with nothing around it");
    }
    const SharedSource& user = reader_.user_text;
    // Its checksum takes several times its size in memory.
    const std::uint64_t most = std::min(max_text_bytes + (1 << 20), most_heap_bytes());
    if (user) check_limit(user->size(), most, "bytes of user data in a file of this size");
    Findings found = read_checkpoint(values_[0], user ? user->head(user->size()) : "");
    if (input_.budget.repair) prepare_repair(found, *input_.budget.repair);
    // Without other keys, the digests are those of the same data in any layout or format.
    const MemorySource user_json(found.user_json);
    found.kept = states_beside_streams(found.holds_more ? text_ : user_json);
    found.holds_more |= reader_.skipped.holds_data();
    return found;
  }

  OtherStates states_beside_streams(const ByteSource& text) {
    std::erase_if(tree::as<tree::Dict>(values_[0])->entries, [](const auto& entry) {
      return text_of(entry.first) == "streams" || text_of(entry.first) == "format";
    });
    return states_to_compare(text,
                             [&] { return find_states(heap_, values_[0], false, input_.budget); });
  }

  void prepare_repair(Findings& found, const Repair& repair) {
    const Value streams = member(*tree::as<tree::Dict>(values_[0]), "streams").value_or(Value());
    for (auto& entry : found.named) {
      if (!repair.concerns(entry.first, entry.second)) continue;
      repair.attempt(entry.second, [&](Edits& edits) {
        const Value object = member(*tree::as<tree::Dict>(streams), entry.first).value_or(Value());
        edit_state(heap_, object, Format::json, 0, repair.to, edits);
        edit_checksum(heap_, values_[0], checksum_with(found, entry.first, repair.to), edits);
      });
    }
  }

  void skip_text(std::size_t length) { reader_.skipped.add(reader_.cursor.bytes(length)); }

  bool find_value() {
    for (auto at = reader_.cursor.position(); reader_.skip_space();
         at = reader_.cursor.position()) {
      if (reader_.cursor.position() != at) reader_.skipped.add(" ");  // or two words would fuse
      const std::string_view line = first_line(reader_.cursor.ahead(longest_title));
      const bool follows_value = !values_.empty();
      if (follows_value && is_one_of(line[0], closers)) reader_.refuse("after the last bracket");
      if (follows_value && is_one_of(line[0], ",;")) {
        reader_.cursor.drop(1);
        continue;
      }
      const bool is_bare =
          follows_value && is_one_of(line[0], openers) && !count_brackets(line).has_text_outside;
      const std::size_t start = is_bare ? 0 : start_in_line(line);
      if (start == npos) {
        // A long line goes in overlapping pieces, so that no value starts unseen at the end of one.
        skip_text(line.size() == longest_title ? longest_title / 2
                                               : line_length(reader_.cursor.ahead(longest_title)));
        continue;
      }
      const std::size_t prose = length_of_prose(line.substr(start));
      skip_text(start + prose);
      if (prose == 0) return true;
    }
    return false;
  }

  // Several values in a row, as in a log, are named 0, 1 and so on.
  Findings search() {
    check_limit(text_.size(), max_text_bytes, "bytes of text");
    const Value all = heap_.sequence();
    for (const Value& value : values_) heap_.append(all, value);
    Findings found =
        tree::find_states(heap_, values_.size() == 1 ? values_[0] : all, true, input_.budget);
    found.holds_more |= reader_.skipped.holds_data();
    if (reader_.skipped.may_hold_state()) {
      found.add_other_text(
          "a comment, or text around the values, may hold a state; cut that out of the file",
          reader_.skipped.checksum());
    }

    // The format is that of the peer whose states these all are, or json for a mixture.
    std::optional<Format> common;
    for (const auto& [name, finding] : found.named) {
      if (finding.kind != Finding::Kind::state) continue;
      const Format form = finding.form;
      const bool is_peer = form == Format::numpy || form == Format::cpython || form == Format::r;
      common = is_peer && common.value_or(form) == form ? form : Format::json;
    }
    found.format = common.value_or(Format::json);
    if (found.is_one_state || input_.declared == Format::r) check_declared(found.format);
    return found;
  }

  Input& input_;
  const ByteSource& text_;
  bool may_be_checkpoint_;
  tree::Heap heap_;
  tree::LiteralReader reader_;
  std::vector<Value> values_;
};

}  // namespace

bool looks_like_document(const ByteSource& text) {
  const std::string head = text.head(max_number_list_bytes);
  const std::string_view stripped = strip_marks(head);
  const std::size_t start = start_of_values(stripped);
  // What is too long for a list of numbers may be a log whose first value comes late.
  if (start == npos) {
    const auto letters = std::count_if(head.begin(), head.end(), is_letter);
    return text.size() > head.size() && letters > std::ssize(head) / 10;
  }
  const std::string_view values = stripped.substr(start);
  const bool is_dict = values[0] == '{' && values.find_first_of(":\"'") != npos;
  return is_dict || count_brackets(values).deepest > 1;
}

OtherStates states_in_user_data(const std::string& json, Budget& budget) {
  if (json.empty()) return {};
  const SharedSource text = owned_source(concat(R"({"user":)", json, "}"));
  return states_to_compare(MemorySource(json), [&] {
    tree::Heap heap(budget.heap_bytes(max_heap_bytes));
    return find_states(heap, tree::LiteralReader(*text, heap).read_value(), false, budget);
  });
}

Findings read_document(Input& input) { return DocumentReader(input).read(); }

}  // namespace twistate
