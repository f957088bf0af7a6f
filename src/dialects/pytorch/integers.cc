// randint, random_, randperm and a DataLoader's order. PyTorch takes plain remainders, bias and
// all.
#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "base/unsigned128.h"
#include "dialects/pytorch/uniform.h"
#include "twistate/pytorch.h"

namespace twistate::pytorch {
namespace {

constexpr std::uint64_t smallest_two_word_range = 1 << 28;
constexpr std::size_t smallest_two_word_permutation =
    std::numeric_limits<std::uint32_t>::max() / 20;

// Barrett's reduction, as in the one-word kernel.
template <class Int>
void fill_wide(Engine& rng, std::span<Int> out, std::uint64_t range, std::uint64_t offset) {
  const std::uint64_t reciprocal = std::numeric_limits<std::uint64_t>::max() / range;
  draw_in_chunks<2>(
      rng, out.size(), [=](const std::uint32_t* words, std::size_t first, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
          const std::uint64_t bits = pair_at(words, i);
          const auto quotient = static_cast<std::uint64_t>(Unsigned128{bits} * reciprocal >> 64);
          const std::uint64_t rest = bits - quotient * range;
          out[first + i] = static_cast<Int>(offset + std::min(rest, rest - range));
        }
      });
}

template <class Int>
void fill_range(Engine& rng, std::span<Int> out, AnyInteger low, AnyInteger high) {
  using Limits = std::numeric_limits<Int>;
  require(low.value < high.value, "randint: low must be below high");
  require(low.value >= Limits::min() && high.value - 1 <= Limits::max() &&
              high.value <= std::numeric_limits<std::int64_t>::max(),
          "randint: low or high is out of bounds for int", Limits::digits + 1);
  const auto range = static_cast<std::uint64_t>(high.value - low.value);
  if (range >= smallest_two_word_range) {
    fill_wide(rng, out, range, static_cast<std::uint64_t>(low.value));
    return;
  }
  if (out.size() == 1) {
    out[0] = static_cast<Int>(low.value + rng() % static_cast<std::uint32_t>(range));
    return;
  }
  draw_in_chunks<1>(
      rng, out.size(), [&](const std::uint32_t* words, std::size_t first, std::size_t count) {
        kernel::word_remainders(words, out.data() + first, count, static_cast<std::uint32_t>(range),
                                static_cast<std::int64_t>(low.value));
      });
}

template <class Int>
void fill_permutation(Engine& rng, std::span<Int> out) {
  const std::size_t size = out.size();
  if (size == 0) return;
  require(size - 1 <= std::numeric_limits<Int>::max(), "randperm: ", size,
          " elements are too many for the dtype");
  if (size >= smallest_two_word_permutation) {
    draw_in_chunks<2>(rng, size,
                      [=](const std::uint32_t* words, std::size_t first, std::size_t count) {
                        for (std::size_t i = first; i < first + count; ++i) {
                          out[i] = static_cast<Int>(i);
                          std::swap(out[i], out[pair_at(words, i - first) % (i + 1)]);
                        }
                      });
    return;
  }
  number_from(0, out);
  if (size <= 16) {
    for (std::size_t i = 0; i + 1 < size; ++i) {
      std::swap(out[i], out[i + rng() % static_cast<std::uint32_t>(size - i)]);
    }
    return;
  }
  draw_in_chunks<1>(
      rng, size - 1, [=](const std::uint32_t* words, std::size_t first, std::size_t count) {
        alignas(64) std::int32_t steps[chunk_words];
        kernel::falling_remainders(words, steps, count, static_cast<std::uint32_t>(size - first));
        Int* place = out.data() + first;
        for (const std::int32_t step : std::span(steps, count)) {
          std::swap(place[0], place[step]);
          ++place;
        }
      });
}

std::int64_t draw_seed(Generator& generator) {
  return one_value<std::int64_t>([&](auto out) { generator.random_(out); });
}

void fill_epoch(Generator& generator, std::span<std::int64_t> out, bool own_generator,
                bool has_base_seed) {
  require(!out.empty(), has_base_seed ? "dataloader_order" : "sampler_order",
          ": the dataset must not be empty");
  const Stoppable stoppable(generator.engine(), 2 * out.size());
  if (has_base_seed) draw_seed(generator);
  if (!own_generator) return Generator(draw_seed(generator)).randperm(out);
  generator.randperm(out);
  // At the end of the epoch, the sampler draws a second permutation and takes none of it.
  const std::size_t unused =
      out.size() < smallest_two_word_permutation ? out.size() - 1 : 2 * out.size();
  draw_in_chunks<1>(generator.engine(), unused, [](auto... /*chunk*/) {});
}

}  // namespace

void Generator::randint(std::span<std::int64_t> out, AnyInteger low, AnyInteger high) {
  fill_range(engine_, out, low, high);
}

void Generator::randint(std::span<std::int32_t> out, AnyInteger low, AnyInteger high) {
  fill_range(engine_, out, low, high);
}

std::int64_t Generator::randint(AnyInteger low, AnyInteger high) {
  return one_value<std::int64_t>([&](auto out) { randint(out, low, high); });
}

void Generator::random_(std::span<std::int64_t> out) {
  draw_in_chunks<2>(engine_, out.size(),
                    [=](const std::uint32_t* words, std::size_t first, std::size_t count) {
                      for (std::size_t i = 0; i < count; ++i) {
                        out[first + i] = static_cast<std::int64_t>(pair_at(words, i) << 1 >> 1);
                      }
                    });
}

void Generator::random_(std::span<std::int32_t> out) {
  draw_in_chunks<1>(engine_, out.size(),
                    [&](const std::uint32_t* words, std::size_t first, std::size_t count) {
                      kernel::word_remainders(words, out.data() + first, count, 1U << 31, 0);
                    });
}

void Generator::randperm(std::span<std::int64_t> out) { fill_permutation(engine_, out); }

void Generator::randperm(std::span<std::int32_t> out) { fill_permutation(engine_, out); }

void Generator::dataloader_order(std::span<std::int64_t> out, bool own_generator) {
  fill_epoch(*this, out, own_generator, true);
}

void Generator::sampler_order(std::span<std::int64_t> out, bool own_generator) {
  fill_epoch(*this, out, own_generator, false);
}

}  // namespace twistate::pytorch
