#include "sampling/parallel.h"

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace twistate {

void fill_shares(Engine& rng, std::size_t count, std::size_t words_per_value, Threads threads,
                 const FillShare& fill) {
  const std::size_t wanted =
      threads.count != 0 ? threads.count : std::thread::hardware_concurrency();
  const std::size_t shares =
      std::max<std::size_t>(1, std::min(wanted, count * words_per_value / least_words_per_thread));
  const std::size_t share_size = count / shares;

  const auto fill_share = [&](std::size_t share) {
    const std::size_t first = share * share_size;
    Engine own = rng;
    own.discard(first * words_per_value);
    fill(own, first, share + 1 == shares ? count - first : share_size);
    return own.snapshot();
  };
  // With both policies, a share whose thread cannot be started runs here instead.
  std::vector<std::future<State>> others;
  others.reserve(shares - 1);
  for (std::size_t share = 1; share < shares; ++share) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, fill_share, share));
  }
  State end = fill_share(0);
  for (std::future<State>& other : others) end = other.get();
  rng.restore(end);
}

}  // namespace twistate
