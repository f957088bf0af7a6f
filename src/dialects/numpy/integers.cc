#include "dialects/numpy/integers.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "dialects/numpy/reals.h"
#include "kernels/sieve.h"
#include "variates/bounded.h"

namespace twistate::numpy {
namespace {

// The fewest low bits that hold `largest`, which must not be 0.
std::uint64_t mask_for(std::uint64_t largest) { return ~0ULL >> std::countl_zero(largest); }

std::uint64_t draw_masked(Engine& rng, std::uint64_t largest) {
  const std::uint64_t mask = mask_for(largest);
  for (;;) {
    const std::uint64_t value = (largest > Engine::max() ? draw_64_bits(rng) : rng()) & mask;
    if (value <= largest) return value;
  }
}

kernel::Sieve masking_sieve(std::uint32_t offset, std::uint32_t largest) {
  const auto mask = static_cast<std::uint32_t>(mask_for(largest));
  return {.factor = 1, .mask = mask, .lowest = 0, .highest = largest, .shift = 0, .offset = offset};
}

kernel::Sieve lemire_sieve(int bits, std::uint32_t offset, std::uint32_t largest) {
  const std::uint32_t mask = (1U << bits) - 1;
  return {.factor = largest + 1,
          .mask = mask,
          .lowest = (mask + 1) % (largest + 1),
          .highest = mask,
          .shift = bits,
          .offset = offset};
}

// Candidates are slices of words. What is left of the last word is lost.
template <class Slice>
void fill_sifted(Engine& rng, std::span<Slice> out, const kernel::Sieve& sieve) {
  constexpr std::size_t slices_per_word = 4 / sizeof(Slice);
  const Stoppable stoppable(rng, out.size(), nullptr, bulk_stride);
  std::size_t done = 0;
  while (out.size() - done >= few_values) {
    draw_in_chunks<1>(rng, (out.size() - done) / slices_per_word,
                      [&](auto words, std::size_t, std::size_t count) {
                        done += kernel::sift(words, count, sieve, out.data() + done);
                      });
  }
  while (done < out.size()) {
    const std::uint32_t word = rng();
    for (std::size_t i = 0; i < slices_per_word && done < out.size(); ++i) {
      const auto slice = static_cast<Slice>(word >> (8 * sizeof(Slice) * i));
      if (sieve.keeps(slice)) out[done++] = static_cast<Slice>(sieve.value(slice));
    }
  }
}

void fill_masked(Engine& rng, std::span<std::uint32_t> out, std::uint32_t offset,
                 std::uint32_t largest) {
  fill_sifted(rng, out, masking_sieve(offset, largest));
}

void fill_masked(Engine& rng, std::span<std::uint64_t> out, std::uint64_t offset,
                 std::uint64_t largest) {
  if (largest <= Engine::max()) {
    const kernel::Sieve sieve = masking_sieve(0, static_cast<std::uint32_t>(largest));
    draw_until_full<1>(rng, out.size(), [&](auto words, std::size_t attempts, std::size_t done) {
      alignas(64) std::uint32_t narrow[chunk_words];
      const std::size_t kept = kernel::sift(words, attempts, sieve, narrow);
      kernel::widen_words(narrow, out.data() + done, kept, offset);
      return kept;
    });
    return;
  }
  const std::uint64_t mask = mask_for(largest);
  draw_until_full<2>(rng, out.size(), [=](auto words, std::size_t attempts, std::size_t done) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < attempts; ++i) {
      const std::uint64_t value = pair_at(words, i) & mask;
      out[done + kept] = offset + value;
      kept += value <= largest ? 1 : 0;
    }
    return kept;
  });
}

// One bit a value, lowest first.
void fill_bools(Engine& rng, std::span<std::uint8_t> out) {
  const std::size_t total = out.size();
  const Stoppable stoppable(rng, total, nullptr, bulk_stride);
  for (; out.size() >= 32; out = out.subspan(32)) {
    if (out.size() % bulk_stride < 32) stoppable.reached(total - out.size());
    const std::uint32_t word = rng();
    for (std::size_t bit = 0; bit < 32; bit += 4) {
      // The product holds the four bits at the bottom of its four bytes.
      const std::uint32_t bytes = (word >> bit & 0xf) * 0x00204081 & 0x01010101;
      std::memcpy(out.data() + bit, &bytes, sizeof bytes);
    }
  }
  if (out.empty()) return;
  const std::uint32_t word = rng();
  for (std::size_t bit = 0; bit < out.size(); ++bit) out[bit] = word >> bit & 1;
}

// Signed dtypes are filled as unsigned ones, since offset + value wraps to the same bits.
template <class Unsigned>
void fill_dtype(Engine& rng, const IntegerSpan& span, AnyInteger::Value low, AnyInteger::Value last,
                Rejection rejection) {
  const std::span out(static_cast<Unsigned*>(span.elements), span.count);
  const auto offset = static_cast<Unsigned>(low);
  const auto largest = static_cast<Unsigned>(last - low);
  const bool masked = rejection == Rejection::masked;
  if (largest == 0) {
    std::fill(out.begin(), out.end(), offset);
  } else if constexpr (sizeof(Unsigned) < sizeof(std::uint32_t)) {
    fill_sifted(rng, out,
                masked ? masking_sieve(offset, largest) : lemire_sieve(span.bits, offset, largest));
  } else if (out.size() < few_values) {
    for (Unsigned& value : out) {
      const std::uint64_t drawn = masked ? draw_masked(rng, largest) : draw_up_to(rng, largest);
      value = offset + static_cast<Unsigned>(drawn);
    }
  } else if (masked) {
    fill_masked(rng, out, offset, largest);
  } else {
    fill_up_to(rng, out, offset, largest);
  }
}

std::string dtype_name(const IntegerSpan& span) {
  return span.bits == 1 ? "bool" : concat(span.is_signed ? "int" : "uint", span.bits);
}

}  // namespace

void fill_integers(Engine& rng, IntegerSpan out, AnyInteger low, AnyInteger high, bool endpoint,
                   Rejection rejection) {
  if (out.count == 0) return;
  const AnyInteger::Value end = AnyInteger::Value{1} << (out.is_signed ? out.bits - 1 : out.bits);
  const auto require_within = [&](bool within, const char* name, AnyInteger bound) {
    if (!within) {
      fail(ErrorCode::invalid_argument, name, " is ", bound, ", which is out of bounds for ",
           dtype_name(out));
    }
  };
  require_within(low.value >= (out.is_signed ? -end : 0), "low", low);
  require_within(endpoint ? high.value < end : high.value <= end, "high", high);
  require(endpoint ? low.value <= high.value : low.value < high.value,
          "the range is empty: low is ", low, " and high is ", high);
  const AnyInteger::Value last = endpoint ? high.value : high.value - 1;
  if (out.bits == 1 && low.value != last) {
    fill_bools(rng, {static_cast<std::uint8_t*>(out.elements), out.count});
  } else if (out.bits <= 8) {
    fill_dtype<std::uint8_t>(rng, out, low.value, last, rejection);
  } else if (out.bits == 16) {
    fill_dtype<std::uint16_t>(rng, out, low.value, last, rejection);
  } else if (out.bits == 32) {
    fill_dtype<std::uint32_t>(rng, out, low.value, last, rejection);
  } else {
    fill_dtype<std::uint64_t>(rng, out, low.value, last, rejection);
  }
}

void detail::draw_swap_partners(Engine& rng, std::span<std::size_t> partners,
                                std::size_t last) noexcept {
  std::size_t done = 0;
  for (; done < partners.size() && last > Engine::max(); ++done) {
    partners[done] = draw_masked(rng, last--);
  }
  // A quarter of the words are rejected, so this does not branch on it. Each round ends with the
  // block, with the partners, or where the mask loses a bit.
  while (done < partners.size()) {
    const std::span<const std::uint32_t> words = peek_words(rng);
    const std::size_t mask = mask_for(last);
    const std::size_t stop = last - std::min(partners.size() - done, last - mask / 2);
    const std::size_t first_index = done + last;
    std::size_t used = 0;
    for (; used < words.size() && last > stop; ++used) {
      const std::size_t partner = words[used] & mask;
      partners[first_index - last] = partner;
      last -= partner <= last ? 1 : 0;
    }
    done = first_index - last;
    EngineAccess::consume(rng, used);
  }
}

void fill_permutation(Engine& rng, std::span<std::int64_t> out) {
  number_from(0, out);
  detail::shuffle(rng, out);
}

}  // namespace twistate::numpy
