#include "jump/landmarks.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string_view>

#include "base/progress.h"
#include "kernels/block.h"
#include "mt/window.h"

namespace twistate {
namespace {

// One untempered word in 2^14 is this large. Nearly empty states are full of small ones.
template <class Word>
constexpr Word landmark_threshold = ~(~Word{0} >> 14);

// About 2^21 landmarks, which keeps the table near 50 MB.
constexpr std::uint64_t max_scanned_words = std::uint64_t{1} << 35;

constexpr std::size_t landmarks_per_report = 64;

// A giant step takes about as long as scanning this many words.
constexpr double words_per_giant_step = 200'000;

// Calls `visit(offset, hash)` at each landmark from `state` on, until it returns false.
template <class AnyState, class Visit>
void scan(const AnyState& state, const Visit& visit) {
  using Word = WordOf<AnyState>;
  constexpr std::size_t length = Mt<Word>::block_words;
  alignas(64) Word block[kernel::padded_block_words<Word>];
  std::copy(state.state.begin(), state.state.end(), block);
  block[0] = fitting_first_word(state.state);
  for (auto start = -static_cast<std::int64_t>(position_of(state));;
       start += std::int64_t{length}) {
    if (kernel::has_word_from(block, landmark_threshold<Word>)) {
      BlockOf<Word> words;
      std::copy_n(block, length, words.begin());
      for (std::size_t i = 0; i < length; ++i) {
        const std::int64_t offset = start + static_cast<std::int64_t>(i);
        if (words[i] < landmark_threshold<Word> || offset < 0) continue;
        // The whole window, since states made by editing one word agree in most others.
        const BlockOf<Word> window = upcoming_words(state_at(words, i));
        const std::string_view bytes(reinterpret_cast<const char*>(window.data()), sizeof window);
        if (!visit(offset, std::hash<std::string_view>()(bytes))) return;
      }
    }
    kernel::skip_blocks(block, 1);
  }
}

}  // namespace

template <class AnyState>
Landmarks<AnyState>::Landmarks(const std::vector<const AnyState*>& starts, std::uint64_t length) {
  for (std::size_t stretch = 0; stretch < starts.size(); ++stretch) {
    // States near the end of the stretch first meet the landmark after it, so that is kept too.
    scan(*starts[stretch], [&](std::int64_t offset, std::size_t hash) {
      const auto scanned = std::min(static_cast<std::uint64_t>(offset), length);
      if (entries_.size() % landmarks_per_report == 0) {
        report_progress("scanning", stretch * length + scanned, starts.size() * length);
      }
      entries_.push_back({hash, {stretch, offset}});
      return scanned < length;
    });
  }
  std::sort(entries_.begin(), entries_.end(),
            [](const Entry& a, const Entry& b) { return a.hash < b.hash; });
}

template <class AnyState>
std::vector<Sighting> Landmarks<AnyState>::locate(const AnyState& state) const {
  std::vector<Sighting> sightings;
  scan(state, [&](std::int64_t offset, std::size_t hash) {
    auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                      [&](const Entry& other) { return other.hash < hash; });
    for (; entry != entries_.end() && entry->hash == hash; ++entry) {
      sightings.push_back({entry->place.stretch, entry->place.offset - offset});
    }
    return false;
  });
  return sightings;
}

template class Landmarks<State>;
template class Landmarks<State64>;

std::uint64_t best_stride(std::uint64_t reach, std::size_t stretches, std::size_t series) {
  const double balanced = std::sqrt(static_cast<double>(reach) * words_per_giant_step *
                                    static_cast<double>(series) / static_cast<double>(stretches));
  return std::min({static_cast<std::uint64_t>(balanced), reach, max_scanned_words / stretches}) + 1;
}

}  // namespace twistate
