#include "twistate/log_transform.h"
#include "sampling/scalar_math.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/progress.h"
#include "kernels/logarithm.h"
#include "twistate/detail/overlap.h"
#include "variates/subnormals.h"

namespace twistate {
namespace {

template <class T>
void transform(std::span<const T> in, std::span<T> out, const LogOptions& options) {
  require(in.size() == out.size(), "log_transform: 'in' has ", in.size(), " values but 'out' has ",
          out.size());
  detail::require_apart("log_transform", out, "in", in, true);
  with_subnormals([&] {
    validate(options);
    const auto scale = static_cast<T>(options.scale);
    const auto shift = static_cast<T>(options.shift);
    require(std::isfinite(scale) && std::isfinite(shift), "log_transform: 'scale' (", options.scale,
            ") or 'shift' (", options.shift, ") is too large for a float");
    const double factor = options.base == -1 ? 1 : 1 / scalar::log(options.base);
    constexpr std::size_t stride = 1 << 18;
    for (std::size_t done = 0; done < in.size(); done += stride) {
      if (done != 0) report_progress("transforming", done, in.size());
      kernel::scaled_log(&in[done], &out[done], std::min(stride, in.size() - done), scale, shift,
                         static_cast<T>(factor));
    }
  });
}

}  // namespace

void validate(const LogOptions& options) {
  const double base = options.base;
  require(base == -1 || (base > 0 && base != 1 && std::isfinite(base)), "field 'base' is ", base,
          "; it must be -1 (for e), or positive, finite and not 1");
  require(std::isfinite(options.scale), "field 'scale' is ", options.scale, "; it must be finite");
  require(std::isfinite(options.shift), "field 'shift' is ", options.shift, "; it must be finite");
}

void log_transform(std::span<const float> in, std::span<float> out, const LogOptions& options) {
  transform(in, out, options);
}

void log_transform(std::span<const double> in, std::span<double> out, const LogOptions& options) {
  transform(in, out, options);
}

}  // namespace twistate
