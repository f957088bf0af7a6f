#include "formats/input.h"

#include "formats/io/encoding.h"
#include "formats/printed/document.h"

namespace twistate {

Input::Input(const ByteSource& source, Budget& budget, std::optional<Format> declared)
    : source(source), budget(budget), declared(declared), head(source.head(8192)) {}

std::string_view Input::whole(Format format) const {
  if (source.size() > head.size()) {
    fail(ErrorCode::invalid_format, source.size(), " bytes are too many for format ",
         to_string(format));
  }
  return head;
}

bool Input::is_text() {
  if (!text_) text_ = as_utf8(source, head);
  return *text_ != nullptr;
}

const ByteSource& Input::text() {
  const SharedSource text = is_text() ? text_.value_or(nullptr) : nullptr;
  if (text) return *text;
  fail(ErrorCode::invalid_format, "format ", to_string(declared.value_or(Format::json)),
       " is text, and this is not");
}

bool Input::is_document() {
  if (!is_document_) is_document_ = is_text() && looks_like_document(text());
  return *is_document_;
}

const NumberList& Input::numbers() {
  if (!numbers_) {
    const bool is_list = declared || (is_text() && !is_document());
    numbers_ = is_list ? read_number_list(text()) : NumberList();
  }
  return *numbers_;
}

}  // namespace twistate
