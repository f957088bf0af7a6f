// Freezes geometric, negative binomial and multinomial counts, whose laws counts_fit_test.cc
// checks.
#include "sampling/pin.h"
#include "twistate/distributions.h"

namespace twistate::test {
namespace {

// Weights that no compiler flag can change.
std::vector<double> uneven(std::size_t size) {
  std::vector<double> weights(size);
  for (std::size_t i = 0; i < size; ++i) weights[i] = static_cast<double>(i * i % 101);
  return weights;
}

TEST_CASE("geometric counts are frozen") {
  PIN(std::int64_t, 0x581bd4294971b52f, fill_geometric(rng, out, 0.3));
  PIN(std::int64_t, 0xa6a4653ec891c4cd, fill_geometric(rng, out, 1e-3));
  PIN(std::int64_t, 0x3b08d3607d609c3e, fill_geometric(rng, out, 1e-16));
  PIN(std::int64_t, 0xcae2d6d0c8d60bca, fill_geometric(rng, out, 0x1p-57));
  PIN64(std::int64_t, 0x6046cc7dd625f292, fill_geometric(rng, out, 0.3));
  PIN64(std::int64_t, 0x73bc679af0e2b5a6, fill_geometric(rng, out, 1e-16));
}

TEST_CASE("negative binomial counts are frozen, on each side of each limit") {
  PIN(std::int64_t, 0xf046be17c01b5c5b, fill_negative_binomial(rng, out, 3, 0.0625));
  PIN(std::int64_t, 0x256f1b56b7fdef65, fill_negative_binomial(rng, out, 3, 0x1.fffffffffffffp-5));
  PIN(std::int64_t, 0xa47898fcd405914b, fill_negative_binomial(rng, out, 0x1.7ffffffffffffp5, 0.5));
  PIN(std::int64_t, 0x805416dbec0ce724, fill_negative_binomial(rng, out, 48, 0.5));
  PIN(std::int64_t, 0xaf06b06450e1ae38,
      fill_negative_binomial(rng, out, 0x1.fffffffffffffp-1, 0.01));
  PIN(std::int64_t, 0xdd90e57cad561b19, fill_negative_binomial(rng, out, 1, 0.01));
  PIN(std::int64_t, 0xca06ffa9b4301be0,
      fill_negative_binomial(rng, out, 0x1.0000000000001p0, 0.01));
  PIN(std::int64_t, 0xbd9d4318574b1db5, fill_negative_binomial(rng, out, 1e-3, 1e-13));
  PIN(std::int64_t, 0x5d221d50023bcf11, fill_negative_binomial(rng, out, 1e-310, 0.01));
  PIN(std::int64_t, 0x3cb5165ce2bcb354, fill_negative_binomial(rng, out, 2e15, 0.5));
  PIN64(std::int64_t, 0x72e49744e87e323c, fill_negative_binomial(rng, out, 3, 0.3));
  PIN64(std::int64_t, 0x091bc7c9a250b6f7, fill_negative_binomial(rng, out, 0.5, 0.02));
}

TEST_CASE("multinomial counts are frozen, on each side of each limit") {
  const std::vector<double> subnormal = {1e-310, 0, 3e-310, 2e-310, 1e-310};
  PIN(std::int64_t, 0x743df8aae4adec7d, fill_multinomial(rng, out, 48, subnormal));
  PIN(std::int64_t, 0x8a760633ee586eb1, fill_multinomial(rng, out, 49, subnormal));
  PIN(std::int64_t, 0x25e3e2bd9f44fdb3, fill_multinomial(rng, out, 2388, uneven(200)));
  PIN(std::int64_t, 0x9c19f380572d784f, fill_multinomial(rng, out, 2389, uneven(200)));
  PIN(std::int64_t, 0xfe1f4d33b208cc4c,
      fill_multinomial(rng, out, std::int64_t{1} << 52, uneven(200)));
  PIN64(std::int64_t, 0xcbc6abc39ad069d3, fill_multinomial(rng, out, 20, uneven(8)));
  PIN64(std::int64_t, 0x86aeee219246d140, fill_multinomial(rng, out, 1000, uneven(8)));
}

}  // namespace
}  // namespace twistate::test
