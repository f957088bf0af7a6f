#include "twistate/detail/standard/algorithms.h"

#include "base/fail.h"

namespace twistate::detail::standard {

void refuse_negative_sample(std::int64_t count) {
  fail(ErrorCode::invalid_argument, "sample: the count is ", count, ", and must not be negative");
}

}  // namespace twistate::detail::standard
