// Writes a state over a record of fixed size, or over its numbers in flat text.
#include <algorithm>

#include "base/byte_order.h"
#include "base/crc64.h"
#include "formats/checkpoint/reader.h"
#include "formats/io/text.h"
#include "formats/repair/repair.h"
#include "formats/table.h"

namespace twistate {
namespace {

std::string encoded(const EitherSnapshot& snapshot, Format form) {
  return std::visit([&](const auto& one) { return encode(one, {form}); }, snapshot);
}

// The next whole number or NA, which `text` then starts after. Empty at the end.
std::string_view take_number(std::string_view& text) {
  std::size_t start = 0;
  while (start < text.size() && !is_digit(text[start]) && !text.substr(start).starts_with("NA"))
    ++start;
  const bool is_missing = start < text.size() && text[start] == 'N';
  const std::size_t end =
      is_missing ? start + 2 : std::min(text.find_first_not_of("0123456789", start), text.size());
  if (start > 0 && start < end && text[start - 1] == '-') --start;
  const std::string_view number = text.substr(start, end - start);
  text.remove_prefix(end);
  return number;
}

std::vector<std::string> numbers_of(const EitherSnapshot& snapshot, Format form) {
  const std::string bytes = encoded(snapshot, form);
  std::vector<std::string> numbers;
  if (row_of(form).is_binary) {
    for (const unsigned char byte : bytes) numbers.push_back(concat(unsigned{byte}));
    return numbers;
  }
  for (std::string_view rest = bytes, number; !(number = take_number(rest)).empty();)
    numbers.emplace_back(number);
  return numbers;
}

// A program may write an engine's text as a string, after its length. Or that number is data of
// its own, so it can neither be changed nor kept. The length may count a line end.
void refuse_stale_length(std::string_view before, std::uint64_t length, std::int64_t growth) {
  const std::uint64_t number = parse_unsigned(before).value_or(0);
  if (growth == 0 || number < length || number > length + 2) return;
  refuse_edit("the new state takes another number of bytes, and the ", number,
              " before it seems to be its length");
}

// Finds the numbers as we would write them, past `twins` equal states, and keeps all between them.
void edit_numbers(const ByteSource& source, Format form, std::size_t twins, const Repair& repair,
                  Edits& edits) {
  check_limit(source.size(), max_searched_bytes, "bytes of text");
  const std::string text = source.head(source.size());
  const std::vector<std::string> from = numbers_of(repair.from, form);
  const std::vector<std::string> to = numbers_of(repair.to, form);
  // R's first number has kinds that a snapshot does not hold.
  const std::size_t first = form == Format::r && from[0] == to[0] ? 1 : 0;
  for (std::string_view start = text, before; !start.empty(); before = take_number(start)) {
    std::string_view rest = start;
    std::size_t count = first;
    while (count < from.size() && take_number(rest) == from[count]) ++count;
    if (count < from.size() || twins-- > 0) continue;
    bool has_suffixes = false;  // R's dput ends each number in L, but not NA
    std::uint64_t begin = 0;
    std::int64_t growth = 0;
    for (std::size_t i = first; i < from.size(); ++i) {
      const auto at = static_cast<std::uint64_t>(take_number(start).data() - text.data());
      const bool had_suffix = form == Format::r && start.starts_with('L');
      if (from[i] != "NA") has_suffixes = had_suffix;
      const std::string number = to[i] + (has_suffixes && to[i] != "NA" ? "L" : "");
      if (i == first) begin = at;
      if (from[i] == to[i]) continue;
      edits.add(source, {at, from[i].size() + had_suffix, number});
      growth += std::ssize(number) - std::ssize(from[i]) - had_suffix;
    }
    return refuse_stale_length(before, text.size() - rest.size() - begin, growth);
  }
  refuse_edit("its numbers are not spelled as format ", to_string(form), " writes them");
}

}  // namespace

void patch_plain_states(Findings& found, Input& input) {
  const Repair& repair = *input.budget.repair;
  const std::size_t record = row_of(found.format).fixed_bytes;
  std::size_t twins = 0;
  for (std::size_t i = 0; i < found.named.size(); ++i) {
    Finding& finding = found.named[i].second;
    if (!finding.patch && repair.concerns(found.named[i].first, finding)) {
      repair.attempt(finding, [&](Edits& edits) {
        if (record != 0 && record * found.named.size() == input.source.size())
          return edits.add(input.source, {i * record, record, encoded(repair.to, finding.form)});
        if (input.is_text()) return edit_numbers(input.text(), finding.form, twins, repair, edits);
        refuse_edit("twistate does not write format ", to_string(found.format), " there");
      });
    }
    twins += repair.concerns("", finding) ? 1 : 0;
  }
}

// The record, and the checksum of the block that it lies in.
Splices checkpoint_splices(const ByteSource& file, std::string_view stream,
                           const EitherSnapshot& to) {
  const checkpoint::Reader reader(borrowed(file));
  const auto named = std::ranges::lower_bound(reader.stream_names, stream);
  const auto [array, row] =
      checkpoint::find_row(reader.arrays, stream)
          .value_or(
              checkpoint::RowName{checkpoint::streams_tensor,
                                  static_cast<std::uint64_t>(named - reader.stream_names.begin())});
  const detail::ArrayBytes& records = reader.bytes_of(array);
  const std::uint64_t per_block = checkpoint::block_elements(record_bytes);
  const std::uint64_t first = row / per_block * per_block;
  const std::uint64_t count = std::min(per_block, records.elements - first);
  std::string block(count * record_bytes, '\0');
  records.read(first, count, block.data());
  std::visit(
      [&, at = row](const auto& one) { pack_record(one, &block[(at - first) * record_bytes]); },
      to);
  std::string checksum;
  append_unsigned(checksum, crc64(block, records.header_checksum), 8, false);
  Edits edits;
  edits.add(file, {records.offset + first * record_bytes, block.size(), block});
  edits.add(file, {records.checksums_at + 8 * (row / per_block), 8, checksum});
  return std::move(edits).in(file);
}

}  // namespace twistate
