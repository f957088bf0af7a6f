#include "twistate/detail/stoppable.h"

#include <exception>
#include <functional>

#include "base/progress.h"

namespace twistate::detail {

struct Stoppable::Watch {
  template <class AnyEngine>
  Watch(AnyEngine& rng, std::size_t total, std::optional<double>* spare, std::size_t stride)
      : total(total),
        stride(stride),
        go_back([&rng, spare, start = rng, kept = spare != nullptr ? *spare : std::nullopt] {
          rng = start;
          if (spare != nullptr) *spare = kept;
        }) {}

  std::size_t total;
  std::size_t stride;
  std::function<void()> go_back;
  std::size_t next_report = stride;
  int exceptions = std::uncaught_exceptions();
};

Stoppable::Watch* Stoppable::begin(Engine& rng, std::size_t total, std::optional<double>* spare,
                                   std::size_t stride) {
  return is_watched() ? new Watch(rng, total, spare, stride) : nullptr;
}

Stoppable::Watch* Stoppable::begin(Engine64& rng, std::size_t total, std::optional<double>* spare,
                                   std::size_t stride) {
  return is_watched() ? new Watch(rng, total, spare, stride) : nullptr;
}

void Stoppable::report(Watch* watch, std::size_t done) {
  if (done < watch->next_report) return;
  watch->next_report = done + watch->stride;
  report_progress("drawing", done, watch->total);
}

void Stoppable::end(Watch* watch) noexcept {
  if (std::uncaught_exceptions() > watch->exceptions) watch->go_back();
  delete watch;
}

}  // namespace twistate::detail
