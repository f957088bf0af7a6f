#include "twistate/stoppable.h"

#include <exception>

#include "base/progress.h"

namespace twistate::detail {

struct Stoppable::Watch {
  Engine& rng;
  std::optional<double>* spare;
  std::size_t total;
  std::size_t stride;
  std::size_t next_report = stride;
  int exceptions = std::uncaught_exceptions();
  State start = rng.snapshot();
  std::optional<double> spare_at_start = spare != nullptr ? *spare : std::nullopt;
};

Stoppable::Watch* Stoppable::begin(Engine& rng, std::size_t total, std::optional<double>* spare,
                                   std::size_t stride) {
  return is_watched() ? new Watch{rng, spare, total, stride} : nullptr;
}

void Stoppable::report(Watch* watch, std::size_t done) {
  if (done < watch->next_report) return;
  watch->next_report = done + watch->stride;
  report_progress("drawing", done, watch->total);
}

void Stoppable::end(Watch* watch) noexcept {
  if (std::uncaught_exceptions() > watch->exceptions) {
    watch->rng.restore(watch->start);
    if (watch->spare != nullptr) *watch->spare = watch->spare_at_start;
  }
  delete watch;
}

}  // namespace twistate::detail
