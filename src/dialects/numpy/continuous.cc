// Both samplers have two sides. They index by the side, since a branch would be mispredicted.
#include "dialects/numpy/continuous.h"

namespace twistate::numpy {

void fill_laplaces(Engine& rng, std::span<double> out, double loc, double scale) {
  require_non_negative("scale", scale);
  const double scales[] = {scale, -scale};
  const auto folded = [](double u) { return std::min(u + u, 2 - u - u); };
  const auto value_at = [&](double u, double log) { return loc + scales[u >= 0.5 ? 1 : 0] * log; };
  if (out.size() < few_values) {
    for (double& value : out) {
      double u = 0;
      while (u == 0) u = draw_real<double>(rng);
      value = value_at(u, std::log(folded(u)));
    }
    return;
  }
  draw_until_full<2>(rng, out.size(), [&](auto words, std::size_t attempts, std::size_t done) {
    alignas(64) double uniforms[chunk_words / 2];
    convert_reals(words, uniforms, attempts);
    const std::span kept(uniforms, std::remove(uniforms, uniforms + attempts, 0.0));
    const std::span values = out.subspan(done, kept.size());
    std::ranges::transform(kept, values.begin(), folded);
    take_logs(values);
    std::ranges::transform(kept, values, values.begin(), value_at);
    return kept.size();
  });
}

void fill_triangulars(Engine& rng, std::span<double> out, double left, double mode, double right) {
  require(!(left > mode), "left must not exceed mode, but left is ", left, " and mode is ", mode);
  require(!(mode > right), "mode must not exceed right, but mode is ", mode, " and right is ",
          right);
  require(left != right, "left and right must differ, but both are ", left);
  struct Side {
    double end;
    double uniform_at_end;
    double inwards;
    double area;
  };
  const double base = right - left;
  const double left_share = (mode - left) / base;
  const Side sides[] = {{right, 1, -1, (right - mode) * base}, {left, 0, 1, (mode - left) * base}};
  fill_mapped(
      rng, nullptr, out, [&](auto piece) { fill_reals(rng, piece); },
      [&](double u) {
        const Side& side = sides[u <= left_share ? 1 : 0];
        const double share = side.uniform_at_end + side.inwards * u;
        return side.end + side.inwards * std::sqrt(share * side.area);
      });
}

}  // namespace twistate::numpy
