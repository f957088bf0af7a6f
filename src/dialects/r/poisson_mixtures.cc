// rgeom and rnbinom: Poisson counts whose mean is an exponential or a gamma variate.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <type_traits>
#include <vector>

#include "base/fail.h"
#include "dialects/r/counts.h"
#include "dialects/r/gamma.h"
#include "dialects/r/normal_sources.h"
#include "dialects/r/poisson.h"
#include "kernels/counts.h"
#include "twistate/r.h"
#include "variates/pieces.h"

namespace twistate::r {
namespace {

// A small mean takes one word whatever its count, so the counts can wait and be found together.
class WaitingCounts {
 public:
  static constexpr std::size_t most = kernel::CountBatch::most;
  static_assert(least_large_mean <= kernel::least_mean_for_rejection);

  void add(std::size_t place, std::uint32_t word) {
    places_[size_] = place;
    words_[size_++] = word;
  }

  // `all_means` has one for each place. The kernel inverts the same distribution function, and
  // stops where it is in doubt.
  template <class Count>
  void settle(const double* all_means, std::span<Count> out) {
    double means[most];
    // Any mean below 2^-32 gives 0, and the tiniest would slow the kernel with subnormal floats.
    for (std::size_t i = 0; i < size_; ++i) means[i] = std::max(all_means[places_[i]], 0x1p-33);
    const bool is_many = size_ >= 8;
    kernel::CountBatch batch;
    if (is_many) {
      std::fill_n(words_ + size_, kernel::count_padding, 0);
      kernel::prepare_poisson(means, size_, batch);
    }
    std::int64_t counts[most];
    for (std::size_t i = 0; i < size_; ++i) {
      if (is_many) i += kernel::poisson_run(batch, i, words_ + i, size_ - i, counts + i).counts;
      if (i < size_) counts[i] = to_count<std::int64_t>(SmallMean(means[i]).count_of(words_[i]));
    }
    for (std::size_t i = 0; i < size_; ++i) out[places_[i]] = static_cast<Count>(counts[i]);
  }

 private:
  std::size_t size_ = 0;
  std::size_t places_[most];
  std::uint32_t words_[most + kernel::count_padding];
};

// Sets the count at that place, or leaves it waiting.
template <class Count, class Source>
[[gnu::always_inline]] inline void draw_poisson(Source& source, double mean, std::span<Count> piece,
                                                std::size_t place, WaitingCounts& waiting) {
  if (mean == 0) {
    piece[place] = 0;
  } else if (mean < least_large_mean) {
    waiting.add(place, source.words()());
  } else {
    piece[place] = to_count<Count>(std::isfinite(mean) ? LargeMean(mean).draw_once(source)
                                                       : std::numeric_limits<double>::quiet_NaN());
  }
}

// For means that take no normal themselves. Only the counts of large ones do.
Normals normals_for(double average_mean) {
  return average_mean < least_large_mean / 2 ? Normals::sparse : Normals::dense;
}

template <class Count, class DrawMean>
void fill_mixture(Engine& rng, std::span<Count> out, Normals normals, const DrawMean& draw_mean) {
  with_normals(rng, out.size(), normals, [&](auto& source) {
    in_pieces<WaitingCounts::most>(rng, out, [&](std::span<Count> piece) {
      WaitingCounts waiting;
      double means[WaitingCounts::most];
      for (std::size_t i = 0; i < piece.size(); ++i) {
        means[i] = draw_mean(source);
        draw_poisson(source, means[i], piece, i, waiting);
      }
      waiting.settle(means, piece);
    });
  });
}

// The same for gamma means of a shape below 1, whose logarithm and exponential are slow to wait
// for. The top bits of a mean's word usually tell how many words its count takes, so both can wait.
template <class Count>
void fill_small_shape_mixture(Engine& rng, std::span<Count> out, double shape, double scale) {
  constexpr std::size_t most = WaitingCounts::most;
  const SmallShape gamma(shape);
  const auto excess_ranges = gamma.excess_ranges();
  struct Means {
    bool are_small;
    std::optional<LargeMeans> large;
  };
  std::vector<Means> ranges;
  for (const auto [low, high] : gamma.value_ranges()) {
    Means& means =
        ranges.emplace_back(Means{scale * low > 0 && scale * high < least_large_mean, {}});
    if (scale * low >= least_large_mean && scale * high < LargeMeans::highest) {
      means.large.emplace(scale * low, scale * high);
    }
  }

  NormalsAhead source(rng, out.size(), normals_for(shape * scale));
  in_pieces<most>(rng, out, [&](std::span<Count> piece) {
    std::uint32_t words[most];
    WaitingCounts waiting;
    struct {
      std::size_t place;
      double normal;
    } kept[most];
    std::size_t kept_count = 0;
    for (std::size_t i = 0; i < piece.size(); ++i) {
      words[i] = gamma.draw_word(source, excess_ranges.data());
      const Means& means = ranges[words[i] >> (32 - SmallShape::range_bits)];
      if (means.are_small) {
        waiting.add(i, source());
      } else if (means.large) {
        const double normal = source.normal();
        // At the end of a block the uniform is unknown, and -1 passes no test.
        const auto coming = source.coming();
        const auto verdict =
            means.large->judge(normal, coming.empty() ? -1 : uniform_of(coming[0]));
        if (verdict.is_kept) {
          source.skip(verdict.takes_uniform ? 1 : 0);
          kept[kept_count++] = {i, normal};
        } else {
          const LargeMean poisson(scale * gamma.value_of(words[i]));
          piece[i] = to_count<Count>(poisson.draw_from(poisson.point_at(normal), source));
        }
      } else {
        draw_poisson(source, scale * gamma.value_of(words[i]), piece, i, waiting);
      }
    }

    double means[most];
    gamma.values_of<most>(std::span(words, piece.size()), means);
    for (double& mean : std::span(means, piece.size())) mean *= scale;
    waiting.settle(means, piece);
    for (const auto [i, normal] : std::span(kept, kept_count)) {
      piece[i] = to_count<Count>(whole_part(LargeMean(means[i]).point_at(normal)));
    }
  });
  source.finish();
}

// `what` names the parameters.
template <class Count, class... What>
void check_scale(double scale, double largest_mean, const What&... what) {
  require(std::isfinite(scale), what..., " gives counts beyond the range of doubles");
  require(std::is_floating_point_v<Count> || largest_mean <= 0x1p62, what...,
          " may give counts above 2^62, too large for integer results; ask for doubles");
}

double odds_of_failure(const char* call, double prob) {
  require(prob > 0 && prob <= 1, call, ": prob must be above 0 and at most 1, not ", prob);
  return (1 - prob) / prob;
}

template <class Count>
void fill_geometric(Engine& rng, std::span<Count> out, double prob) {
  constexpr double largest_exponential = 23;
  const double scale = odds_of_failure("rgeom", prob);
  check_scale<Count>(scale, scale * largest_exponential, "rgeom: prob ", prob);
  fill_mixture(rng, out, normals_for(scale),
               [scale](auto& source) { return draw_exponential(source.words()) * scale; });
}

// R stands a huge size in for an infinite one.
double gamma_shape(double size) {
  require(size > 0, "rnbinom: size must be above 0, not ", size);
  return std::isinf(size) ? std::numeric_limits<double>::max() / 2 : size;
}

// The gamma's scale, and the parameter that it comes from.
struct Spread {
  Spread(double /*shape*/, double prob)
      : name("prob"), given(prob), scale(odds_of_failure("rnbinom", prob)) {}
  Spread(double shape, Mu mu) : name("mu"), given(mu.value), scale(mu.value / shape) {
    require(std::isfinite(given) && given >= 0, "rnbinom: mu must be finite and at least 0, not ",
            given);
  }

  const char* name;
  double given;
  double scale;
};

template <class Count>
void fill_gamma_mixture(Engine& rng, std::span<Count> out, const Gamma& gamma) {
  fill_mixture(rng, out, Normals::dense, [&gamma](auto& source) { return gamma.draw(source); });
}

template <class Count, class ProbOrMu>
void fill_negative_binomial(Engine& rng, std::span<Count> out, double size, ProbOrMu parameter) {
  const double shape = gamma_shape(size);
  const Spread spread(shape, parameter);
  // No gamma variate has a larger root, since no exponential is above 23.
  const double largest_root = std::sqrt(shape) + 16;
  check_scale<Count>(spread.scale, spread.scale * largest_root * largest_root, "rnbinom: size ",
                     size, " with ", spread.name, ' ', spread.given);
  if (shape < 1 && spread.scale > 0 && out.size() >= 1024) {
    return fill_small_shape_mixture(rng, out, shape, spread.scale);
  }
  fill_gamma_mixture(rng, out, Gamma(shape, spread.scale, out.size()));
}

}  // namespace

void Generator::rgeom(std::span<std::int64_t> out, double prob) {
  fill_geometric(engine_, out, prob);
}

void Generator::rgeom(std::span<double> out, double prob) { fill_geometric(engine_, out, prob); }

std::int64_t Generator::rgeom(double prob) {
  return one_value<std::int64_t>([&](auto out) { rgeom(out, prob); });
}

void Generator::rnbinom(std::span<std::int64_t> out, double size, double prob) {
  fill_negative_binomial(engine_, out, size, prob);
}

void Generator::rnbinom(std::span<std::int64_t> out, double size, Mu mu) {
  fill_negative_binomial(engine_, out, size, mu);
}

void Generator::rnbinom(std::span<double> out, double size, double prob) {
  fill_negative_binomial(engine_, out, size, prob);
}

void Generator::rnbinom(std::span<double> out, double size, Mu mu) {
  fill_negative_binomial(engine_, out, size, mu);
}

std::int64_t Generator::rnbinom(double size, double prob) {
  return one_value<std::int64_t>([&](auto out) { rnbinom(out, size, prob); });
}

std::int64_t Generator::rnbinom(double size, Mu mu) {
  return one_value<std::int64_t>([&](auto out) { rnbinom(out, size, mu); });
}

}  // namespace twistate::r
