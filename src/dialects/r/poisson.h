// R's Poisson variates, by Ahrens and Dieter's algorithm PD (ACM TOMS 8(2), 1982).
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "dialects/r/variates.h"
#include "engine/words.h"
#include "variates/sum_search.h"

namespace twistate::r {

inline constexpr double least_large_mean = 10;

// Inversion, for a mean below that. The table grows as needed, which keeps single draws cheap.
class SmallMean {
 public:
  explicit SmallMean(double mean) : mean_(mean), last_mass_(std::exp(-mean)) {
    cumulative_[0] = last_mass_;
  }

  // One word is enough: the table ends above 1 - 2^-32, which is the largest uniform.
  double count_of(std::uint32_t word) {
    const double uniform = uniform_of(word);
    std::size_t count = 0;
    while (uniform > cumulative_[count]) {
      if (++count == known_) extend();
    }
    return static_cast<double>(count);
  }

  // The same as out.size() draws.
  template <class Count>
  void fill(Engine& rng, std::span<Count> out) {
    while (known_ < counts) extend();
    const SumSearch<std::less<>> search(cumulative_, out.size());
    draw_in_chunks<1>(rng, out.size(), [&](auto words, std::size_t first, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) {
        out[first + i] = static_cast<int>(search(uniform_of(words[i])));
      }
    });
  }

 private:
  static constexpr std::size_t counts = 36;

  void extend() {
    last_mass_ *= mean_ / static_cast<double>(known_);
    cumulative_[known_] = cumulative_[known_ - 1] + last_mass_;
    ++known_;
  }

  double mean_;
  double last_mass_;
  std::size_t known_ = 1;
  std::array<double, counts> cumulative_{};
};

// std::floor, which takes many instructions without SSE4.
inline double whole_part(double x) {
  return x > 0 && x < 0x1p62 ? static_cast<double>(static_cast<std::int64_t>(x)) : std::floor(x);
}

// Rounds a normal down. If that is rejected, draws from the excess of the Poisson masses over the
// rounded normal's, under a Laplace hat.
class LargeMean {
 public:
  explicit LargeMean(double mean)
      : mean_(mean), deviation_(std::sqrt(mean)), always_kept_from_(whole_part(mean - 1.1484)) {}

  // Works out the masses of the likely counts once, where many `draws` would often need them.
  void expect(std::size_t draws) {
    if (draws < 1024 || mean_ > 50) return;
    for (int count = 0; count < 2 * mean_ + 12; ++count) known_.push_back(masses_at(count));
  }

  template <class Source>
  [[gnu::always_inline]] double draw(Source& source) const {
    return draw_from(point_at(source.normal()), source);
  }

  // The same for a mean that was drawn a moment ago. The normal alone usually tells whether a
  // uniform follows, and going by that lets the next draw start before this mean is known.
  template <class Source>
  [[gnu::always_inline]] double draw_once(Source& source) const {
    const double normal = source.normal();
    const double point = point_at(normal);
    const bool seems_low = normal < -0.17;  // suits a mean near 100 best
    const double signs[] = {1, -1};
    if (point < 0 || !((point - always_kept_from_) * signs[seems_low ? 1 : 0] > 0)) [[unlikely]] {
      return draw_from(point, source);
    }
    return count_at(point, seems_low, source);
  }

  [[nodiscard]] double point_at(double normal) const { return mean_ + deviation_ * normal; }

  // The rest of a draw, once its normal has given that point.
  template <class Source>
  [[gnu::always_inline]] double draw_from(double point, Source& source) const {
    if (point < 0) return draw_excess(source.words());
    return count_at(point, point < always_kept_from_, source);
  }

 private:
  // factor * exp(exponent), kept apart against underflow.
  struct Mass {
    double factor;
    double exponent;
  };

  struct Masses {
    Mass wanted;
    Mass drawn;
  };

  static constexpr double inverse_root_2_pi = 0.3989422804014327;

  // For a point that is not negative. A low one takes a uniform, and may be rejected.
  template <class Source>
  [[gnu::always_inline]] double count_at(double point, bool is_low, Source& source) const {
    const double count = whole_part(point);
    const double uniform = source.uniform_if(is_low);
    return either(!is_low, is_squeezed(count, uniform)) || keeps_by_masses(count, uniform)
               ? count
               : draw_excess(source.words());
  }

  [[nodiscard]] Mass poisson_mass(double count) const {
    if (count < 10) {
      double factorial = 1;
      for (int i = 2; i <= count; ++i) factorial *= i;
      return {std::pow(mean_, count) / factorial, -mean_};
    }
    constexpr std::array log_fit{0.125006,  -0.1384794, 0.1421878, -0.1661269,
                                 0.2000118, -0.2500068, 0.3333333, -0.5};
    const double shortfall = mean_ - count;
    const double relative = shortfall / count;
    const double exponent = std::abs(relative) <= 0.25
                                ? count * relative * relative * polynomial(log_fit, relative)
                                : count * std::log(1 + relative) - shortfall;
    const double leading = 1.0 / 12 / count;
    const double stirling = leading - 4.8 * leading * leading * leading;
    return {inverse_root_2_pi / std::sqrt(count), exponent - stirling};
  }

  // The normal's integral from count to count + 1, by a series of Hermite polynomials.
  [[nodiscard]] Mass normal_mass(double count) const {
    const double first = 1.0 / 24 / mean_;
    const double second = 0.3 * first * first;
    const double third = 1.0 / 7 * first * second;
    const std::array series{third, second - 15 * third, first - 6 * second + 45 * third,
                            1 - first + 3 * second - 15 * third};
    const double score = (0.5 - (mean_ - count)) / deviation_;
    const double square = score * score;
    return {inverse_root_2_pi / deviation_ * polynomial(series, square), -0.5 * square};
  }

  [[nodiscard]] Masses masses_at(double count) const {
    if (count < static_cast<int>(known_.size())) return known_[static_cast<unsigned>(count)];
    return {poisson_mass(count), normal_mass(count)};
  }

  [[nodiscard]] bool is_squeezed(double count, double uniform) const {
    const double shortfall = mean_ - count;
    return 6 * mean_ * mean_ * uniform >= shortfall * shortfall * shortfall;
  }

  [[nodiscard]] bool keeps_by_masses(double count, double uniform) const {
    const auto [wanted, drawn] = masses_at(count);
    return drawn.factor - uniform * drawn.factor <=
           wanted.factor * std::exp(wanted.exponent - drawn.exponent);
  }

  template <class Words>
  [[gnu::noinline]] double draw_excess(Words& rng) const {
    const double hat_height = 0.1069 / mean_;
    for (;;) {
      const double distance = draw_exponential(rng);
      const double side = 2 * draw_uniform(rng) - 1;
      const double score = 1.8 + std::copysign(distance, side);
      if (score <= -0.6744) continue;
      const double count = std::floor(mean_ + deviation_ * score);
      const auto over_hat = [distance](const Mass& mass) {
        return mass.factor * std::exp(mass.exponent + distance);
      };
      const auto [wanted, drawn] = masses_at(count);
      const double excess = over_hat(wanted) - over_hat(drawn);
      if (hat_height * std::abs(side) <= excess) return count;
    }
  }

  double mean_;
  double deviation_;
  double always_kept_from_;
  std::vector<Masses> known_;
};

// LargeMean's two quick verdicts, where they are the same for every mean from `low` to `high`.
class LargeMeans {
 public:
  LargeMeans(double low, double high)
      : low_(low), least_deviation_(std::sqrt(low)), most_deviation_(std::sqrt(high)) {}

  struct Verdict {
    bool is_kept;  // for certain
    bool takes_uniform;
  };

  [[nodiscard]] Verdict judge(double normal, double uniform) const {
    const bool takes_none = most_deviation_ * normal > -1.148;
    const bool takes_uniform = least_deviation_ * normal < -2.149;
    const double shortfall = 1.001 - most_deviation_ * normal;
    const bool passes =
        both(shortfall < low_, 6 * low_ * low_ * uniform >= shortfall * shortfall * shortfall);
    return {either(takes_none, both(takes_uniform, passes)), takes_uniform};
  }

  // Beyond this, rounding could use up the margins.
  static constexpr double highest = 1e10;

 private:
  double low_;
  double least_deviation_;
  double most_deviation_;
};

}  // namespace twistate::r
