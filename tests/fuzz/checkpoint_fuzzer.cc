// The binary checkpoint's reader. An input is a header, a zero byte, and the tensors' bytes; the
// length and the checksums are put right.
#include "formats/checkpoint/reader.h"
#include "formats/replacing.h"
#include "fuzz.h"
#include "sealed.h"
#include "twistate/compare.h"

namespace twistate::test {
namespace {

void check_parts(const checkpoint::Reader& reader) {
  for (const auto& entry : reader.arrays) {
    const detail::ArrayBytes& bytes = reader.bytes_of(entry.first);
    const std::size_t size = bytes.element_bytes, first = bytes.elements / 3;
    std::string whole(bytes.elements * size, '\0'), part(first * size, '\0');
    if (!succeeds([&] { bytes.read(0, bytes.elements, whole.data()); })) continue;
    bytes.read(first, first, part.data());
    demand(part == whole.substr(first * size, part.size()), "a range is a part of the whole");
    succeeds([&] { static_cast<void>(reader.stream(checkpoint::row_name(entry.first, first))); });
  }
  for (const std::string_view name : reader.stream_names)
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
  std::optional<checkpoint::Reader> reader;
  succeeds([&] { reader.emplace(borrowed(source)); });
  if (reader) check_parts(*reader);
  Contents contents;
  if (succeeds([&] { contents = decode(file, {Format::safetensors, false, true}); }))
    check_whole(contents);
}

}  // namespace
}  // namespace twistate::test

void fuzz(std::string_view input) {
  const std::string_view header = input.substr(0, input.find('\0'));
  input.remove_prefix(std::min(input.size(), header.size() + 1));
  twistate::test::check(twistate::test::sealed(header, input));
}
