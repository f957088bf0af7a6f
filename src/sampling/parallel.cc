#include "sampling/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "mt/parameters.h"
#include "twistate/progress.h"

namespace twistate {
namespace {

struct Share {
  std::size_t first;
  std::size_t size;
};

}  // namespace

template <class Rng>
void fill_shares(Rng& rng, std::size_t count, std::size_t words_per_value, Threads threads,
                 const FillShare<Rng>& fill) {
  const std::size_t wanted =
      threads.count != 0 ? threads.count : std::thread::hardware_concurrency();
  const std::size_t workers =
      std::max<std::size_t>(1, std::min(wanted, count * words_per_value / least_words_per_thread));
  // Shares shrink towards the end, so that a slow core does not keep the others waiting. Each costs
  // a jump, which sets the least size.
  const std::size_t least_share =
      std::min((count + workers - 1) / workers, 8 * least_words_per_thread / words_per_value);
  std::atomic<std::size_t> taken{0};
  Rng end = rng;

  const auto take = [&] {
    for (std::size_t first = taken;;) {
      const std::size_t left = count - first;
      const std::size_t size = std::min(left, std::max(least_share, left / (2 * workers)));
      if (taken.compare_exchange_weak(first, first + size)) return Share{first, size};
    }
  };
  const auto work = [&](Share share) {
    for (; share.size != 0; share = take()) {
      Rng own = rng;
      own.discard(share.first * words_per_value);
      fill(own, share.first, share.size);
      if (share.first + share.size == count) end = own;
    }
  };
  // Only this thread reports, so it makes sure of a share. The others watch for its being stopped.
  const Share first_share = take();
  std::atomic<bool> stopped{false};
  const auto help = [&] {
    const ProgressWatcher watcher(
        [&](const ProgressReport&) {
          if (stopped) throw std::exception();
        },
        std::chrono::milliseconds(0));
    work(take());
  };
  // With both policies, a thread that cannot be started is no error: the others do its work.
  std::vector<std::future<void>> others(workers - 1);
  for (std::future<void>& other : others) {
    other = std::async(std::launch::async | std::launch::deferred, help);
  }
  try {
    work(first_share);
  } catch (...) {
    stopped = true;
    throw;
  }
  for (std::future<void>& other : others) other.get();
  rng = end;
}
TWISTATE_FOR_TYPES(fill_shares, Engine, Engine64);

}  // namespace twistate
