// Seeding, snapshots and restoring.
#include <limits>

#include "base/fail.h"
#include "dialects/snapshot.h"
#include "twistate/pytorch.h"

namespace twistate::pytorch {
namespace {

std::uint64_t wrapped_seed(AnyInteger seed) {
  require(seed.value >= std::numeric_limits<std::int64_t>::min() &&
              seed.value <= std::numeric_limits<std::uint64_t>::max(),
          "a pytorch seed must be from -2^63 to 2^64 - 1");
  return static_cast<std::uint64_t>(seed.value);
}

}  // namespace

Generator::Generator(AnyInteger seed, CpuCapability capability)
    : engine_(wrapped_seed(seed)), capability_(capability) {}

Generator::Generator(const Snapshot& snapshot, CpuCapability capability) : capability_(capability) {
  restore(snapshot);
}

void Generator::manual_seed(AnyInteger seed) {
  engine_.seed(wrapped_seed(seed));
  spare_normal_.reset();
  spare_normal_float32_.reset();
}

Snapshot Generator::snapshot() const {
  return {engine_.snapshot(), Dialect::pytorch, spare_normal_, spare_normal_float32_};
}

void Generator::restore(const Snapshot& snapshot) {
  require_adoptable(snapshot, Dialect::pytorch);
  engine_.restore(snapshot.state);
  spare_normal_ = snapshot.spare_normal;
  spare_normal_float32_ = snapshot.spare_normal_float32;
}

}  // namespace twistate::pytorch
