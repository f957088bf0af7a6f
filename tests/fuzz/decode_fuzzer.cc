// Format detection and the JSON, text and fixed-size readers.
#include "fuzz.h"

namespace twistate::test {
namespace {

void check(std::string_view input, std::optional<Format> format) {
  Contents contents;
  if (!succeeds([&] { contents = decode(input, {.format = format}); })) return;
  demand_sound(contents);

  std::string json;
  if (contents.streams.size() > 100) return;
  if (!succeeds([&] { encode(contents, [&](std::string_view piece) { json += piece; }); })) return;
  demand(decode(json).streams == contents.streams, "what is written reads back");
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
