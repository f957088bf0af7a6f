// Freezes chi-squared, Dirichlet, and gammas on MT19937-64. These digests may never change.
#include "sampling/pin.h"
#include "twistate/distributions.h"

namespace twistate::test {
namespace {

TEST_CASE("chi-squared and Dirichlet") {
  const std::vector<double> large = {1, 2.5, 40, 1e6}, small = {0.3, 2, 1e-3, 1e-300, 0.02};
  PIN(double, 0x9b50279ce73f28ac, fill_chi_squared(rng, out, 0.01));
  PIN(double, 0x79cda7f27321ab29, fill_chi_squared(rng, out, 5));
  PIN(double, 0xc526c551250cdc60, fill_dirichlet(rng, out, large));
  PIN(double, 0xfc84d21c2dea6175, fill_dirichlet(rng, out, small));
  PIN64(double, 0x6cebe82c6dbfabb8, fill_chi_squared(rng, out, 5));
  PIN64(double, 0xfd4c13d804f08803, fill_gamma(rng, out, 0.4, 3));
  PIN64(double, 0x552de9bcb14fbd96, fill_dirichlet(rng, out, small));
}

}  // namespace
}  // namespace twistate::test
