// The calls for bookmarks.
#include "c_api/boundary.h"
#include "twistate/c_checkpoint.h"

using namespace twistate::c_api;
using twistate::Bookmark;

namespace {

template <class Handle>
twistate_status from_bookmark(Handle** rng, const twistate_bookmark* bookmark) {
  return create(rng, "rng", [&] {
    const auto [seed, id, words] = *given(bookmark, "bookmark");
    return decltype(Handle::engine)(Bookmark{seed, id, words});
  });
}

template <class Handle>
twistate_status bookmark_of(const Handle* rng, twistate_bookmark* bookmark) {
  return guard([&] {
    const auto [seed, id, words] = engine_of(rng).bookmark();
    *given(bookmark, "bookmark") = {seed, id, words};
  });
}

}  // namespace

twistate_status twistate_engine_from_bookmark(twistate_engine** rng,
                                              const twistate_bookmark* bookmark) {
  return from_bookmark(rng, bookmark);
}

twistate_status twistate_engine64_from_bookmark(twistate_engine64** rng,
                                                const twistate_bookmark* bookmark) {
  return from_bookmark(rng, bookmark);
}

twistate_status twistate_engine_bookmark(const twistate_engine* rng, twistate_bookmark* bookmark) {
  return bookmark_of(rng, bookmark);
}

twistate_status twistate_engine64_bookmark(const twistate_engine64* rng,
                                           twistate_bookmark* bookmark) {
  return bookmark_of(rng, bookmark);
}
