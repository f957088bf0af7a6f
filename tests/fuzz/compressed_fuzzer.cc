// Wrappers. The libraries check the streams, so an input is also stored as a sound zlib stream,
// which must change nothing about what is found in it.
#include "base/byte_order.h"
#include "fuzz.h"

static std::string stored_in_zlib(std::string_view bytes) {
  std::string stream = "x\x01\x01";
  twistate::append_unsigned(stream, bytes.size(), 2, false);
  twistate::append_unsigned(stream, bytes.size() ^ 0xffff, 2, false);
  std::uint32_t low = 1, high = 0;
  for (const unsigned char byte : bytes) high = (high + (low = (low + byte) % 65521)) % 65521;
  stream += bytes;
  twistate::append_unsigned(stream, high << 16 | low, 4, true);
  return stream;
}

void fuzz(std::string_view input) {
  using namespace twistate;
  const LoadOptions options{.allow_no_streams = true, .allow_streams64 = true};
  Contents plain, wrapped;
  if (!test::succeeds([&] { plain = decode(input, options); })) return;
  test::demand_sound(plain);
  test::demand(plain.compression.empty() || plain.holds_more, "a wrapper is guarded");
  if (input.size() > 0xffff) return;
  if (!test::succeeds([&] { wrapped = decode(stored_in_zlib(input), options); })) return;
  test::demand(wrapped.streams == plain.streams && wrapped.streams64 == plain.streams64,
               "a wrapper changes no state");
}
