// Bytes that are to be read, with the views of them that several formats share.
#pragma once

#include <optional>
#include <string>

#include "formats/io/parts.h"
#include "formats/numbers/number_list.h"
#include "twistate/formats.h"

namespace twistate {

class Input {
 public:
  Input(const ByteSource& source, Budget& budget, std::optional<Format> declared);

  // All the bytes, for a format of fixed size. Throws if they are far too many.
  [[nodiscard]] std::string_view whole(Format format) const;

  bool is_text();
  // As UTF-8. Throws if it is not text.
  const ByteSource& text();
  // Whether it is text that holds nested values, rather than a flat list of numbers.
  bool is_document();
  // Empty if it is no text, or a document.
  const NumberList& numbers();

  const ByteSource& source;
  Budget& budget;
  const std::optional<Format> declared;  // by the caller; it is then not in doubt
  const std::string head;                // longer than any format of fixed size
  std::string_view wanted_stream{};      // as in LoadOptions

 private:
  std::optional<SharedSource> text_;
  std::optional<bool> is_document_;
  std::optional<NumberList> numbers_;
};

}  // namespace twistate
