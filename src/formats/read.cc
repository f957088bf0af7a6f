// Tells the formats apart by their bytes, and says what is known of bytes that fit none.
#include "formats/read.h"

#include "base/file_marks.h"
#include "base/naming.h"
#include "formats/binary/widened.h"
#include "formats/compressed/inflated.h"
#include "formats/io/text.h"
#include "formats/numbers/own_checkpoint.h"
#include "formats/r/scanner.h"

namespace twistate {
namespace {

struct ForeignContainer {
  std::string_view magic;
  std::string_view advice;
};

constexpr ForeignContainer foreign_containers[] = {
    {"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it first"},
    {"\x04\x22\x4d\x18", "it is compressed with LZ4; unpack it first"},
    {"\x89HDF", "it is an HDF5 file; take the state out of it first"},
    {"version https://git-lfs.", "it is a Git LFS pointer; 'git lfs pull' fetches the file"},
};

[[noreturn]] void refuse_unknown(Input& input) {
  if (!input.is_text()) {
    fail(ErrorCode::invalid_format, "these ", input.source.size(),
         " bytes are in no format that twistate knows",
         has_widened_fields(input.head)
             ? "; they hold 32-bit words in 64-bit fields, as do the MT19937 states of PyTorch "
               "(5056 bytes) and GSL (5000)"
             : "");
  }
  if (const std::size_t wide = input.numbers().wide.size(); wide > 0) {
    fail(ErrorCode::invalid_format, "this text has ", wide,
         " numbers, but a state of 64-bit words has 312 (libc++, Boost) or 313 (libstdc++)",
         wide < block_words64 ? "" : other_data_advice);
  }
  const std::size_t count = input.numbers().numbers.size();
  if (count == 0) {
    fail(ErrorCode::invalid_format, "this text holds no state in a format that twistate knows");
  }
  fail(ErrorCode::invalid_format, "this text has ", count, count == 1 ? " number" : " numbers",
       ", but a state has 624 (libc++, Boost), 625 (libstdc++, Octave) or 626 that start with a "
       "code such as 10403 (R)",
       count < block_words ? "" : other_data_advice);
}

Findings read_in_one_format(Input& input) {
  if (input.declared) return row_of(*input.declared).read(input);
  const auto [format, fit] = detect(input);
  if (fit != Fit::none) return row_of(format).read(input);
  if (const std::string_view advice = foreign_container(input.head); !advice.empty()) {
    fail(input.is_text() ? ErrorCode::invalid_format : ErrorCode::unsupported, advice);
  }
  refuse_unknown(input);
}

bool may_be_own_checkpoint(Input& input) {
  const Format declared = input.declared.value_or(Format::std);
  return (declared == Format::std || declared == Format::libstdcxx) && input.is_text() &&
         !rds::opening_of(input.head);
}

// Damage to JSON, or to a state in a document, is not excused by an engine's text elsewhere in it.
bool is_damage(const Error& error, Input& input) {
  if (!input.is_document()) return false;
  const std::string head = input.text().head(1024);
  const std::string_view start = strip_marks(head);
  const std::size_t first = start.find_first_not_of(" \t\r\n[");
  return error.code() != ErrorCode::invalid_format || start.find("\"twistate\"") != start.npos ||
         (first != start.npos && is_one_of(start[first], "{\""));
}

Detected best_fit(Input& input) {
  // First, since the readers of text would refuse its ASCII form.
  if (const auto opening = rds::opening_of(input.head))
    return {opening->is_workspace ? Format::rdata : Format::rds, Fit::certain};
  Detected best;
  for (const FormatInfo& info : all_formats()) {
    const auto detector = row_of(info.format).detect;
    if (const Fit fit = detector ? detector(input) : Fit::none; fit > best.fit)
      best = {info.format, fit};
  }
  return best;
}

// A seed, a first word or a header's length may equal a magic number, and text may start with "x^".
std::string_view wrapper_of(const Input& input) {
  const std::string_view codec = compression_of(input.head);
  if (codec.empty()) return {};
  Input plain(input.source, input.budget, std::nullopt);
  if (plain.is_text()) return {};
  const auto [format, fit] = best_fit(plain);
  const std::size_t size = row_of(format).fixed_bytes;
  const bool has_size = size == 0 || size == input.source.size();
  return fit == Fit::certain || (fit == Fit::by_shape && has_size) ? "" : codec;
}

Findings read_unwrapped(Input& input) {
  if (input.head.empty()) fail(ErrorCode::invalid_format, "it is empty");
  Findings found;
  try {
    found = read_in_one_format(input);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io || !may_be_own_checkpoint(input)) throw;
    if (!input.declared && is_damage(error, input)) throw;
    std::optional<Findings> own = read_own_checkpoint(input);
    if (!own) throw;
    return std::move(*own);
  }
  const bool has_generator = found.has(Finding::Kind::state) || found.has(Finding::Kind::other);
  if (has_generator || found.is_checkpoint || !may_be_own_checkpoint(input)) return found;
  return read_own_checkpoint(input).value_or(std::move(found));
}

Findings read_wrapped(Input& input, std::size_t wrappers) {
  const std::string_view codec = wrapper_of(input);
  if (codec.empty()) return read_unwrapped(input);
  check_limit(wrappers + 1, max_wrappers, "wrappers inside each other");
  const SharedSource bytes = inflated(input.source, codec, input.budget);
  Input inner(*bytes, input.budget, input.declared);
  inner.wanted_stream = input.wanted_stream;
  Findings found = naming(concat("inside its ", codec, " wrapper: "),
                          [&] { return read_wrapped(inner, wrappers + 1); });
  found.compression = codec;
  found.holds_more = true;  // no save would put the wrapper back
  return found;
}

}  // namespace

std::string_view foreign_container(std::string_view head) {
  for (const auto& [magic, advice] : foreign_containers) {
    if (head.starts_with(magic)) return advice;
  }
  return {};
}

Detected detect(Input& input) {
  const bool is_foreign = !foreign_container(input.head).empty();
  if ((is_foreign && input.is_text()) || !wrapper_of(input).empty()) return {};
  const Detected best = best_fit(input);
  // A state may start with any bits, so its shape outranks a magic number, but its size does not.
  return is_foreign && best.fit == Fit::by_size ? Detected() : best;
}

Findings read_findings(Input& input) { return read_wrapped(input, 0); }

Contents decode(const ByteSource& source, const LoadOptions& options, Warnings warnings) {
  Budget budget(source.size());
  Input input(source, budget, options.format);
  input.wanted_stream = options.wanted_stream;
  Findings found = read_findings(input);
  if (warnings == Warnings::unheard) withhold_doubtful_states(found);
  return contents_of(std::move(found), options);
}

Contents decode(std::string_view bytes, const LoadOptions& options) {
  return decode(MemorySource(bytes), options);
}

}  // namespace twistate
