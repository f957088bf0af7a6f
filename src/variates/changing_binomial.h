// Binomials with one p and a number of trials that changes with every draw, as in a multinomial.
// The peers' set-up would take most of the time, so only close calls pay for it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "variates/attempts.h"
#include "variates/btpe_band.h"

namespace twistate {

// `Peer` has:
//   Rules              for Btpe
//   uniform(rng)
//   is_inverted(mean)  true up to 30, with or without 30 itself
//   inversion(n, p)    its method for such a mean, as in attempts.h
//   log_of_rest(p)     ln(1 - p). Its mass at 0 is exp(n times that), to within n * power_error.
template <class Peer>
class ChangingBinomial {
 public:
  // Rounding can take `p` above 1, which draws as 1 does.
  explicit ChangingBinomial(double p)
      : mirrored_(p > 0.5), rarer_(mirrored_ ? std::max(1 - p, 0.0) : p) {}

  // Makes room to remember work for the likely numbers of trials, if that is repaid: in each of
  // `rows`, a share `reach` of the `trials` is left on average. All the tables of a row of `length`
  // stay within some 16 MB.
  void expect(std::size_t rows, std::size_t length, double trials, double reach) {
    const std::size_t draws = std::min(rows, (std::size_t{1} << 19) / length);
    if (draws < 64) return;
    const double deviation = std::sqrt(std::max(trials * reach * (1 - reach), 0.0));
    const double least = std::max(trials * reach - 3 * deviation, 0.0);
    const double most = std::max(trials * reach + 3 * deviation, 0.0) + 1;
    if (most > 0x1p62) return;
    first_ = static_cast<std::int64_t>(least);
    const auto width = static_cast<std::size_t>(most - least) + 1;
    if (Peer::is_inverted(rarer_ * least) && width <= draws / 16) guides_.resize(width);
    if (!Peer::is_inverted(rarer_ * most)) {
      band_bits_ = std::bit_width(width / std::min<std::size_t>(draws / 16, 128));
      if (band_bits_ == 0 || draws >= 256) bands_.resize((width >> band_bits_) + 1);
    }
  }

  [[nodiscard]] bool can_succeed() const { return mirrored_ || rarer_ != 0; }

  // It takes a uniform even where the count is certain.
  [[gnu::always_inline]] std::int64_t draw(Engine& rng, std::int64_t n) {
    const std::int64_t count =
        Peer::is_inverted(rarer_ * static_cast<double>(n)) ? invert(rng, n) : reject(rng, n);
    return mirrored_ ? n - count : count;
  }

 private:
  using Rules = typename Peer::Rules;

  // For each bin of the uniform, 1 more than the count that it is known to give, or else 0.
  static constexpr int bins = 256;
  using Guide = std::array<std::uint8_t, bins>;

  // 1/1, 1/2, 1/3... No inversion starts again before the count 9 + 2 mean.
  static constexpr auto reciprocals = [] {
    std::array<double, 9 + 2 * 30> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1 / static_cast<double>(i + 1);
    return values;
  }();

  [[gnu::always_inline]] std::int64_t reject(Engine& rng, std::int64_t n) {
    const auto uniform = [&rng] { return Peer::uniform(rng); };
    const std::size_t index = static_cast<std::size_t>(n - first_) >> band_bits_;
    if (index >= bands_.size()) return draw_count(Btpe<Rules>(n, rarer_), uniform);
    auto& band = bands_[index];
    if (!band) [[unlikely]] {
      const std::int64_t start = first_ + static_cast<std::int64_t>(index << band_bits_);
      band.emplace(start, start + (std::int64_t{1} << band_bits_) - 1, rarer_);
    }
    for (;;) {
      const double uniforms[] = {uniform(), uniform()};
      if (const std::int64_t count = band->attempt(n, uniforms); count >= 0) return count;
    }
  }

  // Walks without dividing. That rounds differently, but by far less than the margin.
  [[gnu::always_inline]] std::int64_t invert(Engine& rng, std::int64_t n) {
    const double u = Peer::uniform(rng);
    const auto index = static_cast<std::size_t>(n - first_);
    std::uint8_t* const guide = index < guides_.size() ? guides_[index].data() : nullptr;
    const int bin = static_cast<int>(u * bins);
    if (guide != nullptr && guide[bin] != 0) return guide[bin] - 1;
    auto left = static_cast<double>(n);
    // The mass at 0 is at least 1 - n p, but for the rounding of 1 - p.
    if (guide == nullptr && u < 1 - 1e-12 - left * (rarer_ + 1e-15)) return 0;
    const double margin = 1e-12 + left * Peer::power_error;
    const auto steps = 9 + static_cast<std::size_t>(static_cast<int>(2 * rarer_ * left));
    double mass = std::exp(left * log_of_rest_);
    double beyond = u - mass;
    std::size_t count = 0;
    for (; beyond > margin && count < steps; ++count) {
      mass *= left-- * odds_ * reciprocals[count];
      beyond -= mass;
    }
    if (beyond >= -margin) return invert_exactly(rng, n, u);
    if (guide != nullptr) {
      const int from = count == 0 ? 0 : static_cast<int>((u - beyond - mass + margin) * bins) + 1;
      const int to = std::min(static_cast<int>((u - beyond - margin) * bins), bins);
      if (from <= bin && bin < to) std::fill(guide + from, guide + to, count + 1);
    }
    return static_cast<std::int64_t>(count);
  }

  [[gnu::noinline]] std::int64_t invert_exactly(Engine& rng, std::int64_t n, double u) const {
    const auto inversion = Peer::inversion(n, rarer_);
    const std::int64_t count = inversion.attempt(&u);
    return count >= 0 ? count : draw_count(inversion, [&rng] { return Peer::uniform(rng); });
  }

  bool mirrored_;
  double rarer_;
  double odds_ = rarer_ / (1 - rarer_);
  double log_of_rest_ = Peer::log_of_rest(rarer_);
  std::int64_t first_ = 0;  // the trials of the first guide and band
  std::vector<Guide> guides_;
  unsigned band_bits_ = 0;
  std::vector<std::optional<BtpeBand<Rules>>> bands_;
};

}  // namespace twistate
