#include "formats/binary/gsl.h"

#include "base/fail.h"
#include "base/little_endian.h"
#include "formats/position.h"

namespace twistate {

Snapshot read_gsl(std::string_view bytes) {
  const bool is_narrow = bytes.size() == narrow_gsl_state_bytes && !has_widened_fields(bytes);
  if (bytes.size() != gsl_state_bytes && !is_narrow) {
    fail(ErrorCode::invalid_format, "a GSL state has ", gsl_state_bytes, " bytes, but this has ",
         bytes.size(), bytes.size() < gsl_state_bytes ? ": it is cut short" : "");
  }
  const char* data = bytes.data();
  Block block;
  for (std::uint32_t& word : block) {
    word = is_narrow ? load_little_endian<std::uint32_t>(data) : load_widened(data, "mt");
    data += is_narrow ? 4 : 8;
  }
  const auto position = static_cast<std::int32_t>(load_little_endian<std::uint32_t>(data));
  return {checked_state_at(block, position, "mti")};
}

std::string write_gsl(const Snapshot& snapshot) {
  std::string bytes(gsl_state_bytes, '\0');
  for (std::size_t i = 0; i < block_words; ++i) {
    store_little_endian<std::uint64_t>(&bytes[8 * i], snapshot.state.state[i]);
  }
  store_little_endian<std::uint64_t>(&bytes[8 * block_words], position_of(snapshot.state));
  return bytes;
}

}  // namespace twistate
