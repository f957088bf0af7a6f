// Format detection and the JSON, text and fixed-size readers.
#include "fuzz.h"

namespace twistate::test {
namespace {

void check(std::string_view input, std::optional<Format> format) {
  Contents contents;
  if (!succeeds([&] { contents = decode(input, {.format = format, .allow_streams64 = true}); }))
    return;
  demand_sound(contents);

  std::string json;
  if (contents.streams.size() + contents.streams64.size() > 100) return;
  if (!succeeds([&] { encode(contents, [&](std::string_view piece) { json += piece; }); })) return;
  const Contents again = decode(json, both_engines);
  demand(again.streams == contents.streams && again.streams64 == contents.streams64,
         "what is written reads back");
}

}  // namespace
}  // namespace twistate::test

void fuzz(std::string_view input) {
  using twistate::Format;
  twistate::test::check(input, std::nullopt);
  // A named format skips detection, so its reader meets bytes that it otherwise would not.
  const std::size_t formats = twistate::all_formats().size();
  twistate::test::check(input, static_cast<Format>(input.size() % formats));
}
