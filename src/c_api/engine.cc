// Engines, states, jumps and kernels.
#include <cstring>
#include <random>
#include <string>

#include "c_api/boundary.h"
#include "twistate/jump.h"
#include "twistate/kernels.h"
#include "twistate/version.h"

using namespace twistate::c_api;
using twistate::Distance;
using twistate::Engine;

struct twistate_jump {
  twistate::Jump jump;
};

const char* twistate_version() {
  static const std::string text(twistate::version());  // short, so it allocates nothing
  return text.c_str();
}

twistate_status twistate_active_kernel(const char** name) {
  thread_local std::string text;
  return guard([&] {
    text = twistate::active_kernel().name;
    *given(name, "name") = text.c_str();
  });
}

twistate_status twistate_use_kernel(const char* name) {
  return guard([&] { twistate::use_kernel(given(name, "name")); });
}

twistate_status twistate_validate(const twistate_state* state) {
  return guard([&] { read_state(state); });
}

twistate_status twistate_equal(const twistate_state* a, const twistate_state* b, int* equal) {
  return guard([&] { *given(equal, "equal") = read_state(a, "a") == read_state(b, "b") ? 1 : 0; });
}

twistate_status twistate_fingerprint(const twistate_state* state, char* text) {
  return guard([&] {
    std::memcpy(given(text, "text"), fingerprint(read_state(state)).c_str(),
                TWISTATE_FINGERPRINT_SIZE);
  });
}

twistate_status twistate_distance_between(const twistate_state* from, const twistate_state* to,
                                          uint64_t within, int64_t* words, int* found) {
  return guard([&] {
    given(words, "words");
    given(found, "found");
    const auto distance = distance_between(read_state(from, "from"), read_state(to, "to"), within);
    *words = distance.value_or(0);
    *found = distance ? 1 : 0;
  });
}

twistate_status twistate_engine_create(twistate_engine** rng, uint64_t seed) {
  return create(rng, "rng", [&] { return Engine(seed); });
}

twistate_status twistate_engine_from_key(twistate_engine** rng, const uint32_t* key, size_t count) {
  return create(rng, "rng", [&] { return Engine::from_key(array_of(key, count, "key")); });
}

twistate_status twistate_engine_from_seed_seq(twistate_engine** rng, const uint32_t* values,
                                              size_t count) {
  return create(rng, "rng", [&] {
    const auto items = array_of(values, count, "values");
    std::seed_seq sequence(items.begin(), items.end());
    return Engine(sequence);
  });
}

twistate_status twistate_engine_from_os(twistate_engine** rng) {
  return create(rng, "rng", Engine::from_os);
}

twistate_status twistate_engine_keyed(twistate_engine** rng, uint64_t seed, const uint64_t* ids,
                                      size_t count) {
  return create(rng, "rng", [&] { return Engine::keyed(seed, array_of(ids, count, "ids")); });
}

twistate_status twistate_engine_from_state(twistate_engine** rng, const twistate_state* state) {
  return create(rng, "rng", [&] { return Engine(read_state(state)); });
}

twistate_status twistate_engine_substream(twistate_engine** rng, const twistate_engine* parent,
                                          uint64_t index) {
  return create(rng, "rng", [&] { return given(parent, "parent")->engine.substream(index); });
}

void twistate_engine_destroy(twistate_engine* rng) { delete rng; }

twistate_status twistate_seed(twistate_engine* rng, uint64_t seed) {
  return guard([&] { engine_of(rng).seed(seed); });
}

twistate_status twistate_snapshot(const twistate_engine* rng, twistate_state* state) {
  return guard([&] { write_state(given(rng, "rng")->engine.snapshot(), state); });
}

twistate_status twistate_restore(twistate_engine* rng, const twistate_state* state) {
  return guard([&] { engine_of(rng).restore(read_state(state)); });
}

twistate_status twistate_discard(twistate_engine* rng, uint64_t words) {
  return guard([&] { engine_of(rng).discard(words); });
}

twistate_status twistate_rewind(twistate_engine* rng, uint64_t words) {
  return guard([&] { engine_of(rng).rewind(words); });
}

twistate_status twistate_advance(twistate_engine* rng, const char* distance) {
  return guard([&] { engine_of(rng).advance(Distance::parse(given(distance, "distance"))); });
}

twistate_status twistate_jump_create(twistate_jump** jump, const char* distance) {
  return create(jump, "jump",
                [&] { return twistate::Jump(Distance::parse(given(distance, "distance"))); });
}

void twistate_jump_destroy(twistate_jump* jump) { delete jump; }

twistate_status twistate_apply_jump(twistate_engine* rng, const twistate_jump* jump) {
  return guard([&] { engine_of(rng).advance(given(jump, "jump")->jump); });
}
