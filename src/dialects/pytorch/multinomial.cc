#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "base/fail.h"
#include "dialects/pytorch/top_k.h"
#include "dialects/pytorch/uniform.h"
#include "twistate/detail/overlap.h"
#include "twistate/pytorch.h"
#include "variates/sum_search.h"

namespace twistate::pytorch {
namespace {

constexpr std::size_t most_categories = 1 << 24;

template <class Real>
void check_row(std::span<const Real> weights, std::size_t row) {
  const std::size_t unchecked =
      surely_up_to(weights, std::numeric_limits<Real>::max()) ? 0 : weights.size();
  for (std::size_t i = 0; i < unchecked; ++i) {
    require(weights[i] >= 0 && std::isfinite(weights[i]), "multinomial: weight ", i, " of row ",
            row, " is ", weights[i], "; it must be finite and 0 or more");
  }
  require(std::any_of(weights.begin(), weights.end(), [](Real weight) { return weight > 0; }),
          "multinomial: row ", row, " has no weight above 0");
}

// The sums are rounded in the weights' own dtype.
template <class Real>
void search_sums(Engine& rng, std::span<std::int64_t> out, std::span<const Real> weights,
                 std::span<double> sums) {
  Real total = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sums[i] = total += weights[i];
  for (double& sum : sums) sum = static_cast<Real>(sum) / total;
  const SumSearch<std::less<>> search(sums, out.size());
  map_uniforms<double>(rng, out, [&](double u, std::size_t) { return search(u); });
}

// The winners are the largest of weight / exponential. As in PyTorch, categories of weight 0
// follow when the others run out.
template <class Real>
void run_race(Generator& generator, std::span<std::int64_t> out, std::span<const Real> weights,
              std::vector<Real>& times, std::vector<Ranked>& entries) {
  generator.exponential_(times);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    entries[i] = {rank_of(weights[i] / times[i]), static_cast<std::int64_t>(i)};
  }
  if (out.size() == 1) {
    std::uint64_t best = 0;
    for (const Ranked& entry : entries) best = std::max(best, entry.rank);
    const auto is_best = [best](const Ranked& entry) { return entry.rank == best; };
    out[0] = std::find_if(entries.begin(), entries.end(), is_best)->index;
    return;
  }
  move_top_k_to_front(entries, out.size());
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = entries[i].index;
}

template <class Real>
void sample_rows(Generator& generator, std::span<std::int64_t> out, std::span<const Real> input,
                 std::size_t num_samples, bool replacement) {
  require(num_samples > 0, "multinomial: num_samples must be above 0");
  const std::size_t rows = out.size() / num_samples;
  require(rows > 0 && out.size() % num_samples == 0, "multinomial: out has ", out.size(),
          " elements, which is not one or more rows of ", num_samples, " samples");
  require(input.size() % rows == 0, "multinomial: input has ", input.size(),
          " weights, which do not divide into the ", rows, " rows of out");
  const std::size_t categories = input.size() / rows;
  require(categories <= most_categories, "multinomial: there are ", categories,
          " categories; PyTorch allows 2^24");
  require(replacement || num_samples <= categories, "multinomial: cannot take ", num_samples,
          " samples from ", categories, " categories without replacement");
  // A row is read whole before its samples are written.
  if (rows > 1) detail::require_apart("multinomial", out, "input", input, true);
  const auto weights = [&](std::size_t row) { return input.subspan(row * categories, categories); };
  for (std::size_t row = 0; row < rows; ++row) check_row(weights(row), row);

  const bool races = !replacement || num_samples == 1;
  std::vector<double> sums(races ? 0 : categories);
  std::vector<Real> times(races ? categories : 0);
  std::vector<Ranked> entries(races ? categories : 0);
  const std::size_t row_work = std::max(categories, num_samples);
  const Stoppable stoppable(generator.engine(), rows * row_work);
  for (std::size_t row = 0; row < rows; ++row) {
    stoppable.reached(row * row_work);
    const auto samples = out.subspan(row * num_samples, num_samples);
    if (races) {
      run_race(generator, samples, weights(row), times, entries);
    } else {
      search_sums(generator.engine(), samples, weights(row), sums);
    }
  }
}

}  // namespace

void Generator::multinomial(std::span<std::int64_t> out, std::span<const float> input,
                            std::size_t num_samples, bool replacement) {
  sample_rows(*this, out, input, num_samples, replacement);
}

void Generator::multinomial(std::span<std::int64_t> out, std::span<const double> input,
                            std::size_t num_samples, bool replacement) {
  sample_rows(*this, out, input, num_samples, replacement);
}

}  // namespace twistate::pytorch
