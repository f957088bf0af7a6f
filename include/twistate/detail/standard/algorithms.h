// shuffle and sample: Knuth's algorithms P, S and R (TAOCP, volume 2, section 3.4.2).
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

#include "twistate/detail/standard/law.h"
#include "twistate/detail/standard/uniform_int.h"

namespace twistate::detail::standard {

// libstdc++ makes two choices with one draw, if a word can hold the square of the size.
template <Library L, class Rng>
bool chooses_in_pairs(Rng& rng, std::uint64_t size) {
  return L == Library::libstdcxx && size <= 0xffffffff && size * size <= largest_word(rng);
}

template <Library L, class Rng>
[[gnu::always_inline]] inline std::pair<std::uint64_t, std::uint64_t> two_below(Rng& rng,
                                                                                std::uint64_t a,
                                                                                std::uint64_t b) {
  using Word = std::conditional_t<std::is_same_v<Rng, Engine>, std::uint32_t, std::uint64_t>;
  const auto both = static_cast<Word>(up_to<L>(rng, a * b - 1));
  return {both / static_cast<Word>(b), both % static_cast<Word>(b)};
}

// Exchanges each item from `begin` to `end` with a partner. choose(i, partners) gives those of
// `Step` items. It runs ahead in batches, or each draw would wait for the stores before it.
template <Library L, std::uint64_t Step, class Iterator, class Choose>
void exchange_each(Iterator items, std::uint64_t begin, std::uint64_t end, const Choose& choose) {
  using Offset = typename std::iterator_traits<Iterator>::difference_type;
  constexpr std::uint64_t batch = 64;
  std::uint64_t partners[batch];
  for (; begin < end; begin += batch) {
    const std::uint64_t count = std::min(batch, end - begin);
    for (std::uint64_t i = 0; i < count; i += Step) choose(begin + i, partners + i);
    for (std::uint64_t i = 0; i < count; ++i) {
      if (L == Library::libcxx && partners[i] == begin + i) continue;
      std::iter_swap(items + static_cast<Offset>(begin + i),
                     items + static_cast<Offset>(partners[i]));
    }
  }
}

template <Library L, class Iterator, class Rng>
void shuffle(Iterator first, Iterator last, Rng& rng) {
  if (last - first < 2) return;
  const auto size = static_cast<std::uint64_t>(last - first);
  if constexpr (L == Library::libcxx) {
    standard::exchange_each<L, 1>(first, 0, size - 1, [&](std::uint64_t i, std::uint64_t* partner) {
      *partner = i + up_to<L>(rng, size - 1 - i);
    });
  } else {
    // Pairs begin where they come out even.
    const std::uint64_t singles_end = chooses_in_pairs<L>(rng, size) ? 2 - size % 2 : size;
    standard::exchange_each<L, 1>(
        first, 1, singles_end,
        [&](std::uint64_t i, std::uint64_t* partner) { *partner = up_to<L>(rng, i); });
    standard::exchange_each<L, 2>(
        first, singles_end, size, [&](std::uint64_t i, std::uint64_t* partners) {
          std::tie(partners[0], partners[1]) = two_below<L>(rng, i + 1, i + 2);
        });
  }
}

template <Library L, class Iterator, class Output, class Rng>
Output select(Iterator item, std::uint64_t left, Output out, std::uint64_t wanted, Rng& rng) {
  const auto consider = [&](std::uint64_t choice) {
    if (choice < wanted) {
      *out = *item;
      ++out;
      --wanted;
    }
    ++item;
    --left;
  };
  if (chooses_in_pairs<L>(rng, left)) {
    while (wanted != 0 && left >= 2) {
      const auto [choice, next] = two_below<L>(rng, left, left - 1);
      consider(choice);
      consider(next);
    }
  }
  // NOLINTNEXTLINE(bugprone-infinite-loop): `consider` counts down
  while (wanted != 0) consider(up_to<L>(rng, left - 1));
  return out;
}

template <Library L, class Iterator, class Output, class Rng>
Output fill_reservoir(Iterator item, Iterator last, Output out, std::uint64_t wanted, Rng& rng) {
  using Offset = typename std::iterator_traits<Output>::difference_type;
  std::uint64_t seen = 0;
  for (; item != last; ++item, (void)++seen) {
    const std::uint64_t place = seen < wanted ? seen : up_to<L>(rng, seen);
    if (place < wanted) out[static_cast<Offset>(place)] = *item;
  }
  return out + static_cast<Offset>(std::min(seen, wanted));
}

[[noreturn]] TWISTATE_API void refuse_negative_sample(std::int64_t count);

template <Library L, class Iterator, class Output, class Count, class Rng>
Output sample(Iterator first, Iterator last, Output out, Count count, Rng& rng) {
  static_assert(std::is_integral_v<Count>, "the size of a sample must be an integer");
  if constexpr (std::is_signed_v<Count>) {
    if (count < 0) refuse_negative_sample(count);
  }
  const auto wanted = static_cast<std::uint64_t>(count);
  using Category = typename std::iterator_traits<Iterator>::iterator_category;
  if constexpr (std::is_convertible_v<Category, std::forward_iterator_tag>) {
    const auto size = static_cast<std::uint64_t>(std::distance(first, last));
    return standard::select<L>(first, size, out, std::min(wanted, size), rng);
  } else {
    return standard::fill_reservoir<L>(first, last, out, wanted, rng);
  }
}

}  // namespace twistate::detail::standard
