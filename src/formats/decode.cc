// Tells the formats apart by their bytes, and hands each to its reader.
#include "formats/decode.h"

#include <algorithm>
#include <array>

#include "base/little_endian.h"
#include "base/names.h"
#include "formats/binary/gsl.h"
#include "formats/binary/portable.h"
#include "formats/binary/pytorch.h"
#include "formats/io/limits.h"
#include "formats/io/text.h"
#include "formats/json/file.h"
#include "formats/numbers/cpp_text.h"
#include "formats/numbers/r_seed.h"
#include "formats/pickle/torch_save.h"
#include "formats/printed/python_text.h"

namespace twistate {
namespace {

using namespace std::string_view_literals;

// More than any fixed-size format holds, so a head of another size is the whole file.
constexpr std::size_t head_bytes = 8192;

struct Signature {
  Format format;
  bool (*matches)(std::string_view head);
};

// The first match wins. PyTorch and GSL start with arbitrary bits, which may equal any magic
// number, so their shape is tried first; their size alone is the last resort, after text.
constexpr std::array<Signature, 5> signatures = {{
    {Format::portable,
     [](std::string_view head) {
       return head.starts_with(portable_magic) && head.size() != pytorch_state_bytes;
     }},
    {Format::pytorch,
     [](std::string_view head) {
       return head.size() == pytorch_state_bytes && has_widened_fields(head);
     }},
    {Format::gsl,
     [](std::string_view head) {
       return head.size() == gsl_state_bytes && has_widened_fields(head);
     }},
    {Format::pt, looks_like_zip},
    {Format::pickle, looks_like_pickle},
}};

struct ForeignFormat {
  std::string_view magic;
  std::string_view advice;
};

constexpr std::array<ForeignFormat, 5> foreign_formats = {{
    {"\x1f\x8b",
     "it is compressed with gzip; unpack it or, if R saved it, load it there and "
     "write(.Random.seed, file)"},
    {"\xfd"
     "7zXZ",
     "it is compressed with xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it first"},
    {"\x93NUMPY", "it is a .npy file; load it in NumPy and save the state with pickle"},
    {"\x89HDF", "it is an HDF5 file; take the state out of it first"},
}};

// Empty for text.
std::optional<Format> detect_binary(std::string_view head) {
  for (const Signature& signature : signatures) {
    if (signature.matches(head)) return signature.format;
  }
  if (head.starts_with("version https://git-lfs."))
    fail(ErrorCode::invalid_format, "it is a Git LFS pointer; 'git lfs pull' fetches the file");
  if (detect_encoding(head)) return std::nullopt;
  const std::size_t size = head.size();
  if (size == pytorch_state_bytes || is_gpu_state_size(size)) return Format::pytorch;
  if (has_widened_fields(head) && size < head_bytes) {
    // Where GSL has its second word, PyTorch has `left` and `seeded`.
    return head[12] != 0 ? Format::pytorch : Format::gsl;
  }
  for (const ForeignFormat& foreign : foreign_formats) {
    if (head.starts_with(foreign.magic)) fail(ErrorCode::unsupported, foreign.advice);
  }
  if (size == narrow_gsl_state_bytes && head.ends_with("\0\0"sv)) return Format::gsl;
  fail(ErrorCode::invalid_format, "these bytes are in no format that twistate knows");
}

Contents lone(Format format, const Snapshot& snapshot, std::vector<std::string> warnings = {}) {
  return {.format = format,
          .streams = {{std::string(default_stream), snapshot}},
          .warnings = std::move(warnings),
          .lone_state = true};
}

Contents read_numbers(std::string_view text, std::optional<Format> format) {
  const NumberList list = read_number_list(text);
  const std::size_t count = list.numbers.size();
  std::vector<std::string> warnings;
  if (format ? format == Format::r : looks_like_r_seed(list)) {
    const Snapshot snapshot = read_r_seed(list, warnings);
    return lone(Format::r, snapshot, warnings);
  }
  if (format ? format == Format::libstdcxx : count == block_words + 1) {
    return lone(Format::libstdcxx, read_libstdcxx(list));
  }
  if (format || count == block_words) {
    const Snapshot snapshot = read_std(list);
    if (!format) question_std(list, snapshot.state, warnings);
    return lone(Format::std, snapshot, warnings);
  }
  const auto is_byte = [](std::int64_t number) { return number >= 0 && number <= 0xff; };
  if (count == pytorch_state_bytes &&
      std::all_of(list.numbers.begin(), list.numbers.end(), is_byte)) {
    return lone(Format::pytorch,
                read_pytorch(std::string(list.numbers.begin(), list.numbers.end())));
  }
  if (count == 0)
    fail(ErrorCode::invalid_format, "this text holds no state in a format that twistate knows");
  fail(ErrorCode::invalid_format, "this text has ", count, count == 1 ? " number" : " numbers",
       ", but a state has 624 (libc++, Boost), 625 (libstdc++) or 626 that start with a code such "
       "as 10403 (R)",
       count < block_words ? ": it may be cut short"sv : other_data_advice);
}

Contents read_utf8(const ByteSource& source, std::optional<Format> format) {
  const bool may_be_ours = !format || format == Format::json;
  const std::string head = source.head(head_bytes);
  const std::size_t first = strip_marks(head).find_first_not_of(" \t\r\n");
  if (may_be_ours && first != head.npos && is_one_of(strip_marks(head)[first], "{/")) {
    if (std::optional<Contents> contents = read_json(source)) return std::move(*contents);
  }
  check_limit(source.size(), max_text_bytes, "bytes of text");
  const std::string whole = source.head(source.size());
  const std::string_view text = strip_marks(whole);
  const bool is_python =
      format == Format::json || format == Format::numpy || format == Format::cpython;
  if (format ? !is_python : !looks_like_python_text(text)) return read_numbers(text, format);

  Contents contents = read_python_text(text);
  if (!may_be_ours && contents.lone_state && contents.format != format) {
    fail(ErrorCode::invalid_format, "this is in format ", to_string(contents.format), ", not ",
         to_string(*format));
  }
  return contents;
}

Contents read_text(const ByteSource& source, std::string_view head, std::optional<Format> format) {
  const std::optional<Encoding> encoding = detect_encoding(head);
  if (!encoding)
    fail(ErrorCode::invalid_format, "format ", to_string(format.value_or(Format::json)),
         " is text, and this is not");
  if (encoding->unit_bytes == 1) return read_utf8(source, format);
  check_limit(source.size(), max_buffered_bytes, "bytes of UTF-16 or UTF-32");
  const std::string text = to_utf8(source.head(source.size()), *encoding);
  return read_utf8(MemorySource(text), format);
}

Contents read_any(const ByteSource& source, std::optional<Format> format) {
  if (source.size() == 0) fail(ErrorCode::invalid_format, "it is empty");
  const std::string head = source.head(head_bytes);
  if (!format) format = detect_binary(head);
  if (format == Format::pt) return read_torch_save(source);
  if (format == Format::pickle) return read_pickle(source);
  const auto read_fixed = format == Format::pytorch    ? read_pytorch
                          : format == Format::gsl      ? read_gsl
                          : format == Format::portable ? read_portable
                                                       : nullptr;
  if (!format || read_fixed == nullptr) return read_text(source, head, format);
  if (source.size() > head.size()) {
    fail(ErrorCode::invalid_format, source.size(), " bytes are too many for format ",
         to_string(*format));
  }
  return lone(*format, read_fixed(head));
}

// The first few, separated by `separator`.
template <class Items, class Describe>
std::string list_some(const Items& items, std::string_view separator, const Describe& describe) {
  constexpr std::size_t most = 20;
  std::string text;
  std::size_t count = 0;
  for (const auto& item : items) {
    if (count == most) return concat(text, " and ", items.size() - most, " more");
    text += concat(count++ == 0 ? "" : separator, describe(item));
  }
  return text;
}

std::string list_names(const Streams& streams) {
  return list_some(streams, ", ", [](const auto& entry) { return quote(entry.first); });
}

[[noreturn]] void refuse_no_streams(const Contents& contents) {
  if (!contents.unsupported.empty()) {
    fail(ErrorCode::unsupported, "found no MT19937 state: ",
         list_some(contents.unsupported, "; ", [](const UnsupportedEntry& entry) {
           return entry.name == default_stream ? entry.reason
                                               : concat(quote(entry.name), ": ", entry.reason);
         }));
  }
  fail(ErrorCode::invalid_format, "found no MT19937 state", contents.warnings.empty() ? "" : ": ",
       list_some(contents.warnings, "; ", [](const std::string& warning) { return warning; }));
}

}  // namespace

Contents decode(const ByteSource& source, const LoadOptions& options) {
  Contents contents = read_any(source, options.format);
  if (contents.streams.empty() && contents.format != Format::json) refuse_no_streams(contents);
  return contents;
}

Contents decode(std::string_view bytes, const LoadOptions& options) {
  return decode(MemorySource(bytes), options);
}

const Snapshot& find_stream(const Streams& streams, std::string_view name) {
  const auto found = streams.find(name);
  if (found != streams.end()) return found->second;
  fail(ErrorCode::not_found, "there is no stream ", quote(name),
       streams.empty() ? ", nor any other" : "; the streams are ", list_names(streams));
}

const Snapshot& pick_stream(const Contents& contents, std::string_view name) {
  const Streams& streams = contents.streams;
  if (name.empty()) {
    if (streams.empty()) fail(ErrorCode::not_found, "there are no streams");
    require(streams.size() == 1, "there are ", streams.size(), " streams; choose one of ",
            list_names(streams));
    return streams.begin()->second;
  }
  for (const UnsupportedEntry& entry : contents.unsupported) {
    if (entry.name == name)
      fail(ErrorCode::unsupported, "stream ", quote(name), " cannot be used: ", entry.reason);
  }
  return find_stream(streams, name);
}

}  // namespace twistate
