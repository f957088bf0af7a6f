// The small transcripts seldom fill enough values to reach the kernels. Here long fills must equal
// single draws from std's engines, which replay_test.cc checks against the real libraries.
#include <random>

#include "rare_words.h"
#include "support/support.h"
#include "twistate/libcxx.h"
#include "twistate/libstdcxx.h"

namespace twistate::test {
namespace {

template <class Ours, class Std, class D>
void check_fills_on(D single) {
  D bulk = single;
  script::Dice dice(3), same_dice(3);
  script::RareWords<Std> words{&dice}, same_words{&same_dice};
  Ours ours;
  Std real;
  script::Digest filled(""), drawn("");
  typename D::result_type out[3001];
  for (const int count : {32, 33, 47, 155, 312, 623, 624, 1249, 3001}) {
    ours.seed(words);
    real.seed(same_words);
    for (int round = 0; round < 3; ++round) {
      round == 1 ? bulk.fill(ours, out, count, single.param()) : bulk.fill(ours, out, count);
      for (int i = 0; i < count; ++i) {
        filled.add(out[i]);
        drawn.add(single(real));
      }
      REQUIRE_MESSAGE(filled.value() == drawn.value(), count, " values of ", single);
      REQUIRE(ours() == real());
    }
  }
}

template <class D>
void check_fills(const D& d) {
  check_fills_on<mt19937, std::mt19937>(d);
  check_fills_on<mt19937_64, std::mt19937_64>(d);
}

template <template <class> class D, class T>
void check_scales() {
  using Limits = std::numeric_limits<T>;
  for (const T scale : {T(0.3), T(-7), T(0), Limits::min() * 3, Limits::denorm_min() * 1001,
                        Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    if constexpr (std::is_constructible_v<D<T>, T, T>) {
      for (const T place : {T(0), T(-0.0), T(-1.7)}) check_fills(D<T>(place, scale));
    } else {
      check_fills(D<T>(scale));
    }
  }
}

template <template <class> class... D>
void check_reals() {
  (check_scales<D, float>(), ...);
  (check_scales<D, double>(), ...);
}

template <template <class> class D>
void check_integers() {
  for (const std::uint32_t last : {0U, 1U, 5U, 256U, 0x80000000U, 0xfffffffeU, 0xffffffffU}) {
    check_fills(D<int>(INT32_MIN, static_cast<int>(last - 0x80000000U)));
    check_fills(D<long long>(-9, last - 9LL));
  }
}

TEST_CASE("long fills of reals equal single draws") {
  on_every_kernel([] {
    check_reals<libstdcxx::uniform_real_distribution, libstdcxx::normal_distribution,
                libstdcxx::exponential_distribution, libcxx::uniform_real_distribution,
                libcxx::normal_distribution, libcxx::exponential_distribution>();
  });
}

TEST_CASE("long fills of integers and coin flips equal single draws") {
  on_every_kernel([] {
    check_integers<libstdcxx::uniform_int_distribution>();
    check_integers<libcxx::uniform_int_distribution>();
    for (const double p : {0.0, -0.0, -1.0, 0x1p-1070, 0x1p-40, 0.3, 0.5, 1.0, 2.0, std::nan("")}) {
      check_fills(libstdcxx::bernoulli_distribution(p));
      check_fills(libcxx::bernoulli_distribution(p));
    }
  });
}

}  // namespace
}  // namespace twistate::test
