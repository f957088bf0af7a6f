// The syntax of JSON, of Python's repr and of R's dput, read into plain values. One reader takes
// them all, since json.dumps writes NaN, which is not JSON, and they differ in little else.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/io/cursor.h"
#include "formats/io/skipped.h"
#include "formats/tree/value.h"

namespace twistate::tree {

// Calls such as array(...) and np.float64(...) stand for their first argument. Our own state
// objects become Found at once, so that memory holds snapshots and never all the text.
class LiteralReader {
 public:
  LiteralReader(const ByteSource& text, Heap& heap, const Repair* repair = nullptr);

  // Passes over white space and comments. False if the text ends there.
  bool skip_space();
  Value read_value();
  // Throws, naming the line and what comes next.
  [[noreturn]] void refuse(std::string_view where);

  Cursor cursor;
  SkippedText skipped;
  std::optional<std::uint64_t> first_not_json;  // the offset of what JSON does not allow
  SharedSource user_text;                       // the value of an outermost key "user"

 private:
  [[noreturn]] void refuse_end() const;
  void expect_json(bool holds);
  std::size_t length_through(std::string_view end, std::size_t from);
  char peek();
  bool take(char wanted);
  bool take_separator(char closer);

  [[nodiscard]] std::string spelled(const Value& value, std::string_view old) const;
  // Of the value that read_value() has just given.
  void note_place(const Value& container);

  Value read_item();
  Value read_here();
  Value read_sequence(char closer);
  Value read_dict();
  Value read_word();
  Value read_call(bool is_r_vector);
  Value skip_object();
  Value read_string(bool is_bytes);
  char32_t read_escape();
  char32_t read_code(std::size_t digits);

  const ByteSource& text_;
  Heap& heap_;
  std::size_t depth_ = 0;
  const Repair* repair_;
  std::shared_ptr<const Spelling> spelling_;  // only for a repair
  Span last_value_;
  bool is_python_ = false;  // it has a tuple, single quotes, None, True or False
};

}  // namespace twistate::tree
