#include "formats/io/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <new>

#include "formats/io/cursor.h"
#include "formats/io/text.h"

namespace twistate {
namespace {

using namespace std::string_view_literals;

// Text starts with a byte-order mark or an ASCII character, as in RFC 4627. Null for UTF-8.
const char* wide_encoding(std::string_view head) {
  if (head.size() < 4) return nullptr;
  if (head.starts_with("\0\0"sv)) return "UTF-32BE";
  if (head.substr(2, 2) == "\0\0"sv) return "UTF-32LE";
  if (head[0] == 0 || head.starts_with("\xfe\xff")) return "UTF-16BE";
  return head[1] == 0 || head.starts_with("\xff\xfe") ? "UTF-16LE" : nullptr;
}

// Converts as far as the text is well formed, and leaves `cursor` there.
std::string convert(Cursor& cursor, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    if (errno == ENOMEM) throw std::bad_alloc();
    fail(ErrorCode::unsupported, "this system's iconv cannot read ", encoding);
  }
  const std::shared_ptr<void> closer(converter, iconv_close);
  std::string text;
  for (std::size_t taken = 1; taken > 0; cursor.drop(taken)) {
    std::string piece(cursor.ahead(4));
    std::string converted(2 * piece.size(), '\0');
    char* from = piece.data();
    char* to = converted.data();
    std::size_t unread = piece.size();
    std::size_t room = converted.size();
    iconv(converter, &from, &unread, &to, &room);
    text.append(converted.data(), to);
    taken = piece.size() - unread;
  }
  return text;
}

bool has_no_controls(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) {
    return static_cast<unsigned char>(c) >= 0x20 || is_space(c) || c == end_of_file_mark;
  });
}

// Nearly every binary file has one, and so opens even where iconv lacks its modules.
bool has_null_unit(std::string_view head, std::string_view encoding) {
  const std::string_view null = "\0\0\0\0"sv.substr(0, encoding.starts_with("UTF-32") ? 4 : 2);
  for (std::size_t at = 0; at < head.size(); at += null.size())
    if (head.substr(at).starts_with(null)) return true;
  return false;
}

}  // namespace

SharedSource as_utf8(const ByteSource& source, std::string_view head) {
  const char* encoding = wide_encoding(head);
  if (encoding == nullptr) return has_no_controls(head) ? borrowed(source) : nullptr;
  if (has_null_unit(head, encoding)) return nullptr;
  Cursor start(owned_source(std::string(head)));
  if (!has_no_controls(convert(start, encoding)) || start.remaining() >= 4) return nullptr;

  check_limit(source.size(), max_buffered_bytes, "bytes of UTF-16 or UTF-32");
  Cursor cursor(borrowed(source));
  std::string text = convert(cursor, encoding);
  if (cursor.remaining() > 0) {
    fail(ErrorCode::invalid_format, "the ", encoding, " text is ",
         cursor.remaining() < 4 ? "cut short" : "malformed", " at byte ", cursor.position());
  }
  return owned_source(std::move(text));
}

}  // namespace twistate
