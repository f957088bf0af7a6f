// The binary checkpoint's reader. An input is a header, a zero byte, and the tensors' bytes; the
// length and the checksums are put right.
#include "formats/replacing.h"
#include "fuzz.h"
#include "sealed.h"
#include "twistate/binary_checkpoint.h"
#include "twistate/compare.h"

namespace twistate::test {
namespace {

// Tensors of several blocks are longer than any input, so they repeat it.
std::string stretched(std::string_view header, std::string_view data) {
  std::uint64_t wanted = 0;
  succeeds([&] {
    const std::string head = concat(std::string(safetensors::length_bytes, '\0'), header);
    wanted = safetensors::parse_header(head).file_bytes - head.size();
  });
  std::string bytes(data);
  if (data.empty() || wanted < 1 << 16 || wanted > 1 << 19) return bytes;
  while (bytes.size() < wanted) bytes += data;
  return bytes.substr(0, wanted);
}

template <class AnySnapshot>
void check_streams(const CheckpointReader& reader, const std::string& name, Rows part) {
  std::vector<AnySnapshot> whole;
  if (!succeeds([&] { whole = reader.read<AnySnapshot>(name); })) return;
  demand(std::ranges::equal(reader.read<AnySnapshot>(name, part),
                            std::span(whole).subspan(part.first, part.count)),
         "a range of streams is a part of the whole");
}

void check_numbers(const CheckpointReader& reader, const std::string& name, Rows part) {
  const ArrayInfo& array = reader.array(name);
  const std::size_t width = array.row_elements(), size = checkpoint::element_bytes(array.type);
  const auto read = [&](Rows rows) {
    std::string bytes(rows.count * width * size, '\0');
    reader.read(name, rows, array.type, bytes.data(), rows.count * width);
    return bytes;
  };
  std::string whole;
  if (!succeeds([&] { whole = read({0, array.rows()}); })) return;
  demand(read(part) == whole.substr(part.first * width * size, part.count * width * size),
         "a range is a part of the whole");
}

// `choice` picks the ranges.
void check_parts(const CheckpointReader& reader, std::uint64_t choice) {
  for (const auto& entry : reader.arrays()) {
    const ArrayInfo& array = entry.second;
    const std::uint64_t first = choice % (array.rows() + 1);
    const Rows part{first, (choice >> 32) % (array.rows() - first + 1)};
    (array.type == ElementType::mt19937      ? check_streams<Snapshot>
     : array.type == ElementType::mt19937_64 ? check_streams<Snapshot64>
                                             : check_numbers)(reader, entry.first, part);
    succeeds([&] { static_cast<void>(reader.stream(checkpoint::row_name(entry.first, first))); });
  }
  for (const std::string& name : reader.stream_names())
    succeeds([&] { static_cast<void>(reader.stream(name)); });
}

void check_whole(const Contents& contents) {
  demand_sound(contents);
  std::string copy;
  encode(contents, [&](std::string_view piece) { copy += piece; }, {Format::safetensors});
  const Contents again = decode(copy, both_engines);
  demand(again.streams == contents.streams && again.streams64 == contents.streams64 &&
             again.user_json == contents.user_json && again.labels == contents.labels &&
             again.arrays.size() == contents.arrays.size(),
         "what is written reads back");
  const Contents arrays{.arrays = contents.arrays};
  demand(diff(arrays, Contents{.arrays = again.arrays}, 0).identical(), "so do the arrays");
  static_cast<void>(audit(arrays));
}

void check(const std::string& file) {
  const MemorySource source(file);
  succeeds([&] { would_lose_by_replacing(source); });
  std::optional<CheckpointReader> reader;
  succeeds([&] { reader = CheckpointReader::decode(file); });
  if (reader) check_parts(*reader, crc64(file));
  Contents contents;
  succeeds([&] { contents = decode(file, {Format::safetensors, false, true, "agents/1"}); });
  const bool loads = succeeds([&] { contents = decode(file, {Format::safetensors, false, true}); });
  demand(loads == (reader && succeeds([&] { reader->verify(); })), "what is whole loads");
  if (loads) check_whole(contents);
}

}  // namespace
}  // namespace twistate::test

void fuzz(std::string_view input) {
  const std::string_view header = input.substr(0, input.find('\0'));
  input.remove_prefix(std::min(input.size(), header.size() + 1));
  twistate::test::check(twistate::test::sealed(header, twistate::test::stretched(header, input)));
}
