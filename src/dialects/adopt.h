// What every dialect's restore() checks first.
#pragma once

#include "base/fail.h"
#include "twistate/snapshot.h"

namespace twistate {

// Throws unless `snapshot`, of any dialect, is valid and `dialect` can hold all of its extras.
inline void require_adoptable(const Snapshot& snapshot, Dialect dialect) {
  validate(snapshot);
  const auto keep = [&](const char* field, bool is_set, bool is_held) {
    if (is_set && !is_held) {
      fail(ErrorCode::would_lose_data, "field '", field, "' is set, but dialect ",
           to_string(dialect), " has none; clear it to restore the rest");
    }
  };
  const bool is_pytorch = dialect == Dialect::pytorch;
  keep("spare_normal", snapshot.spare_normal.has_value(),
       is_pytorch || dialect == Dialect::numpy || dialect == Dialect::cpython);
  keep("spare_normal_float32", snapshot.spare_normal_float32.has_value(), is_pytorch);
  keep("sample_kind", snapshot.sample_kind != SampleKind::rejection, dialect == Dialect::r);
}

}  // namespace twistate
