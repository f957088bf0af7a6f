// Draws of 64 bits to counts. The laws' parameters must have been checked.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/count_laws.h"

namespace twistate::kernel {

// bits[i] = two words, the first as the high half.
void join_words(const std::uint32_t* words, std::uint64_t* bits, std::size_t count);

// One attempt: a count, or `rejected`. A search ignores all but the first draw.
std::int64_t attempt(Poisson law, std::uint64_t first, std::uint64_t second = 0);
std::int64_t attempt(Binomial law, std::uint64_t first, std::uint64_t second = 0);
std::int64_t attempt(Geometric law, std::uint64_t first);
std::int64_t attempt(NegativeBinomial law, std::uint64_t first, std::uint64_t second = 0,
                     std::uint64_t third = 0, std::uint64_t fourth = 0);

// Writes the counts of the attempts that give one, and returns how many. `out` must have room for
// every attempt.
std::size_t keep_counts(Poisson law, const std::uint64_t* bits, std::size_t attempts,
                        std::int64_t* out);
std::size_t keep_counts(Binomial law, const std::uint64_t* bits, std::size_t attempts,
                        std::int64_t* out);
std::size_t keep_counts(Geometric law, const std::uint64_t* bits, std::size_t attempts,
                        std::int64_t* out);
std::size_t keep_counts(NegativeBinomial law, const std::uint64_t* bits, std::size_t attempts,
                        std::int64_t* out);

// With parameters for each element, counts are made in groups of up to this many.
inline constexpr std::size_t largest_group = 8;

struct Advance {
  std::size_t draws = 0;
  std::size_t counts = 0;
};

// Makes groups until one would pass `limit`, or has a search that must start again.
Advance poisson_groups(const double* means, const std::uint64_t* bits, std::int64_t* out,
                       Advance limit);
Advance binomial_groups(const std::int64_t* trials, const double* p, const std::uint64_t* bits,
                        std::int64_t* out, Advance limit);

}  // namespace twistate::kernel
