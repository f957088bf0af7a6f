// Reads rows of streams into C's states or engines, from a CheckpointReader or a SavedStep.
#pragma once

#include "c_api/boundary.h"
#include "twistate/binary_checkpoint.h"
#include "twistate/c_checkpoint.h"

namespace twistate::c_api {

// False if `type` is not a stream's.
template <class Source>
bool read_states(const Source& source, const char* name, Rows rows, twistate_element_type type,
                 void* data, std::size_t count) {
  const auto read_as = [&]<class AnySnapshot, class CState>(std::type_identity<AnySnapshot>,
                                                            CState* first) {
    if (count != rows.count) refuse("count", "must be the number of rows");
    const auto states = array_of(first, count, "data");
    source.template read_streams<AnySnapshot>(name, rows, [&](std::uint64_t row, const auto& one) {
      write_state(detail::bare_state(one), &states[row - rows.first]);
    });
    return true;
  };
  if (type == TWISTATE_TYPE_MT19937)
    return read_as(std::type_identity<Snapshot>(), static_cast<twistate_state*>(data));
  if (type == TWISTATE_TYPE_MT19937_64)
    return read_as(std::type_identity<Snapshot64>(), static_cast<twistate_state64*>(data));
  return false;
}

template <class Source, class Handle>
void read_engines(const Source& source, const char* name, Rows rows, Handle* const* engines) {
  using AnySnapshot = decltype(detail::snapshot_of(engines[0]->engine));
  for (Handle* engine : array_of(engines, rows.count, "engines")) given(engine, "engines");
  source.template read_streams<AnySnapshot>(
      given(name, "name"), rows, [&](std::uint64_t row, const auto& one) {
        engines[row - rows.first]->engine.restore(detail::bare_state(one));
      });
}

}  // namespace twistate::c_api
