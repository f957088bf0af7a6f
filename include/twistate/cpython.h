// CPython's random.Random: the same values from the same words.
//
// A call that takes `out` is out.size() calls of the form without it. What CPython refuses is an
// Error, thrown before a word is drawn. Samplers marked "libm" call the C library where CPython
// does, so they match a CPython that runs on the same C library. Use one generator per thread.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/cpython.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "twistate/any_integer.h"
#include "twistate/detail/overlap.h"
#include "twistate/detail/stoppable.h"
#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/snapshot.h"

namespace twistate::cpython {

// One number for each member of a population, or None.
using Weights = std::optional<std::span<const double>>;

namespace detail {
// A vector, array, span, string or the like.
template <class T>
concept Sequence = requires(T& items) {
  std::size(items);
  std::begin(items)[0];
};
}  // namespace detail

// random.Random, which is also behind random.seed(), random.random() and their like.
class TWISTATE_API Random {
 public:
  // The sign is ignored, as in CPython. snapshot() records the absolute value if it fits.
  explicit Random(AnyInteger seed);
  explicit Random(const Snapshot& snapshot) { restore(snapshot); }

  // An integer seed of any size: an optional sign, then decimal digits, or "0x" and hexadecimal.
  [[nodiscard]] static Random from_digits(std::string_view digits);

  // A `bytes` seed, or a `str` seed as UTF-8.
  [[nodiscard]] static Random from_string(std::string_view text);

  // A `float` seed. NaN is refused, since CPython would seed with the object's address.
  [[nodiscard]] static Random from_float(double seed);

  // Also forgets the spare normal. For the other kinds of seed, assign a new Random.
  void seed(AnyInteger seed);

  // restore() takes a snapshot of any dialect, unless it has an extra other than a spare normal.
  [[nodiscard]] Snapshot snapshot() const;
  void restore(const Snapshot& snapshot);
  [[nodiscard]] Engine& engine() noexcept { return engine_; }

  // On [0, 1), two words each.
  void random(std::span<double> out);
  double random();
  void uniform(std::span<double> out, double a, double b);
  double uniform(double a, double b);

  // One word for every 32 bits or part of them. `k` must be in 0..64.
  void getrandbits(std::span<std::uint64_t> out, AnyInteger k);
  std::uint64_t getrandbits(AnyInteger k);

  // getrandbits(k) for any k, as 32-bit digits, lowest first.
  std::vector<std::uint32_t> getrandbits_digits(AnyInteger k);

  // randbytes(out.size()).
  void randbytes(std::span<std::uint8_t> out);

  // A member of range(start, stop, step), all of which must fit the result's type.
  void randrange(std::span<std::int64_t> out, AnyInteger start, AnyInteger stop,
                 AnyInteger step = 1);
  void randrange(std::span<std::uint64_t> out, AnyInteger start, AnyInteger stop,
                 AnyInteger step = 1);
  void randrange(std::span<std::int64_t> out, AnyInteger stop) { randrange(out, 0, stop); }
  void randrange(std::span<std::uint64_t> out, AnyInteger stop) { randrange(out, 0, stop); }
  std::int64_t randrange(AnyInteger start, AnyInteger stop, AnyInteger step = 1);
  std::int64_t randrange(AnyInteger stop) { return randrange(0, stop); }

  // On [a, b], both ends included.
  void randint(std::span<std::int64_t> out, AnyInteger a, AnyInteger b);
  void randint(std::span<std::uint64_t> out, AnyInteger a, AnyInteger b);
  std::int64_t randint(AnyInteger a, AnyInteger b);

  // A copy of one member. `seq` must not be empty.
  template <detail::Sequence Items>
  auto choice(const Items& seq) {
    return std::begin(seq)[draw_choice(std::size(seq))];
  }

  template <detail::Sequence Items>
  void shuffle(Items&& x) {
    std::int64_t partners[256];
    const twistate::detail::Stoppable stoppable(engine_, std::size(x));
    for (std::size_t left = std::size(x); left > 1;) {
      stoppable.reached(std::size(x) - left);
      const std::span<std::int64_t> batch(partners, std::min(std::size(partners), left - 1));
      draw_descending(batch, left);
      for (const std::int64_t partner : batch) {
        std::iter_swap(std::begin(x) + static_cast<std::int64_t>(--left), std::begin(x) + partner);
      }
    }
  }

  // sample(range(n), k=out.size()), and the same from any population.
  void sample(std::span<std::int64_t> out, AnyInteger n);
  template <detail::Sequence Out, detail::Sequence Items>
  void sample(Out&& out, const Items& population) {
    twistate::detail::require_apart("sample", out, "population", population);
    std::vector<std::int64_t> indices(std::size(out));
    sample(indices, std::size(population));
    take(out, population, indices);
  }

  // choices(range(n), weights, cum_weights=cum_weights, k=out.size()), and the same from any
  // population. Two words each.
  void choices(std::span<std::int64_t> out, AnyInteger n, Weights weights = {},
               Weights cum_weights = {});
  template <detail::Sequence Out, detail::Sequence Items>
  void choices(Out&& out, const Items& population, Weights weights = {}, Weights cum_weights = {}) {
    twistate::detail::require_apart("choices", out, "population", population);
    std::vector<std::int64_t> indices(std::size(out));
    choices(indices, std::size(population), weights, cum_weights);
    take(out, population, indices);
  }

  // libm. Normals come in pairs of four words, and the second waits in the snapshot.
  void gauss(std::span<double> out, double mu = 0, double sigma = 1);
  double gauss(double mu = 0, double sigma = 1);

  // Four words an attempt, and no spare. libm decides only which attempts are accepted.
  void normalvariate(std::span<double> out, double mu = 0, double sigma = 1);
  double normalvariate(double mu = 0, double sigma = 1);

  // libm. Two words each.
  void expovariate(std::span<double> out, double lambd = 1);
  double expovariate(double lambd = 1);

 private:
  std::int64_t draw_choice(std::size_t size);

  // Draws an index below `bound`, one below `bound - 1`, and so on.
  void draw_descending(std::span<std::int64_t> indices, std::uint64_t bound) noexcept;

  template <class Out, class Items>
  static void take(Out& out, const Items& population, const std::vector<std::int64_t>& indices) {
    auto target = std::begin(out);
    for (const std::int64_t index : indices) *target++ = std::begin(population)[index];
  }

  Engine engine_;
  std::optional<double> spare_normal_;
};

}  // namespace twistate::cpython

#endif
