// Not for use outside twistate: how long fills and shuffles meet a ProgressWatcher.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/detail/stoppable.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstddef>
#include <optional>

#include "twistate/engine.h"
#include "twistate/export.h"

namespace twistate::detail {

// Lives as long as a call that draws `total` values. If an exception ends it, `rng` and `spare` go
// back to where they began. Does nothing unless `total` exceeds `stride` and someone watches.
class TWISTATE_API Stoppable {
 public:
  static constexpr std::size_t default_stride = 1 << 13;

  template <class AnyEngine>
  Stoppable(AnyEngine& rng, std::size_t total, std::optional<double>* spare = nullptr,
            std::size_t stride = default_stride) {
    if (total > stride) [[unlikely]] {
      watch_ = begin(rng, total, spare, stride);
    }
  }
  ~Stoppable() {
    if (watch_ != nullptr) [[unlikely]] {
      end(watch_);
    }
  }
  Stoppable(const Stoppable&) = delete;
  Stoppable& operator=(const Stoppable&) = delete;

  // Reports, at most once a stride.
  void reached(std::size_t done) const {
    if (watch_ != nullptr) [[unlikely]] {
      report(watch_, done);
    }
  }

 private:
  struct Watch;
  static Watch* begin(Engine& rng, std::size_t total, std::optional<double>* spare,
                      std::size_t stride);
  static Watch* begin(Engine64& rng, std::size_t total, std::optional<double>* spare,
                      std::size_t stride);
  static void report(Watch* watch, std::size_t done);
  static void end(Watch* watch) noexcept;

  Watch* watch_ = nullptr;
};

}  // namespace twistate::detail

#endif
