// Files in a program linked with -ffast-math, whose processor takes subnormal numbers for zero.
#include <bit>

#include "support/support.h"
#include "twistate/checkpoint.h"

namespace twistate::test {
namespace {

constexpr std::uint64_t subnormal_bits = 0x8000'0000'0000'3039;
constexpr auto subnormal = std::bit_cast<double>(subnormal_bits);

std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

TEST_CASE("a subnormal spare normal comes back") {
  for (const auto& [format, dialect] : {std::pair{Format::json, Dialect::pytorch},
                                        {Format::portable, Dialect::pytorch},
                                        {Format::pytorch, Dialect::pytorch},
                                        {Format::numpy, Dialect::numpy},
                                        {Format::cpython, Dialect::cpython}}) {
    INFO(to_string(format));
    Snapshot snapshot{Engine(1).snapshot(), dialect, subnormal};
    if (dialect == Dialect::pytorch) snapshot.spare_normal_float32 = std::bit_cast<float>(123);
    const Snapshot read = pick_stream(decode(encode(snapshot, {.format = format})));
    CHECK(bits_of(read.spare_normal.value_or(0)) == subnormal_bits);
    CHECK(std::bit_cast<int>(read.spare_normal_float32.value_or(0)) ==
          (dialect == Dialect::pytorch ? 123 : 0));
  }
}

TEST_CASE("a subnormal number in the user data comes back") {
  const Checkpoint read = decode_checkpoint(encode(Checkpoint{.user = {{"x", subnormal}}}));
  CHECK(bits_of(read.user.at("x").get<double>()) == subnormal_bits);
}

}  // namespace
}  // namespace twistate::test
