// Engines, states and jumps, for the engine that sized.h describes.
#pragma once

#include <cstring>
#include <random>
#include <type_traits>

#include "c_api/sized.h"

// NOLINTBEGIN(misc-definitions-in-headers)
twistate_status SIZED(twistate_validate)(const CState* state) {
  return guard([&] { read_state(state); });
}

twistate_status SIZED(twistate_equal)(const CState* a, const CState* b, int* equal) {
  return guard([&] { *given(equal, "equal") = read_state(a, "a") == read_state(b, "b") ? 1 : 0; });
}

twistate_status SIZED(twistate_fingerprint)(const CState* state, char* text) {
  return guard([&] {
    std::memcpy(given(text, "text"), fingerprint(read_state(state)).c_str(),
                TWISTATE_FINGERPRINT_SIZE);
  });
}

twistate_status SIZED(twistate_distance_between)(const CState* from, const CState* to,
                                                 uint64_t within, int64_t* words, int* found) {
  return guard([&] {
    given(words, "words");
    given(found, "found");
    const auto distance = distance_between(read_state(from, "from"), read_state(to, "to"), within);
    *words = distance.value_or(0);
    *found = distance ? 1 : 0;
  });
}

twistate_status CALL(twistate_engine, _create)(Handle** rng, uint64_t seed) {
  return create(rng, "rng", [&] { return Rng(seed); });
}

twistate_status CALL(twistate_engine, _from_key)(Handle** rng, const Word* key, size_t count) {
  return create(rng, "rng", [&] { return Rng::from_key(array_of(key, count, "key")); });
}

twistate_status CALL(twistate_engine, _from_seed_seq)(Handle** rng, const uint32_t* values,
                                                      size_t count) {
  return create(rng, "rng", [&] {
    const auto items = array_of(values, count, "values");
    std::seed_seq sequence(items.begin(), items.end());
    return Rng(sequence);
  });
}

twistate_status CALL(twistate_engine, _from_os)(Handle** rng) {
  return create(rng, "rng", Rng::from_os);
}

twistate_status CALL(twistate_engine, _keyed)(Handle** rng, uint64_t seed, const uint64_t* ids,
                                              size_t count) {
  return create(rng, "rng", [&] { return Rng::keyed(seed, array_of(ids, count, "ids")); });
}

twistate_status CALL(twistate_engine, _from_state)(Handle** rng, const CState* state) {
  return create(rng, "rng", [&] { return Rng(read_state(state)); });
}

twistate_status CALL(twistate_engine, _substream)(Handle** rng, const Handle* parent,
                                                  uint64_t index) {
  return create(rng, "rng", [&] { return given(parent, "parent")->engine.substream(index); });
}

size_t CALL(twistate_engine, _size)() {
  static_assert(std::is_trivially_copyable_v<Handle> && alignof(Handle) <= 8);
  return sizeof(Handle);
}

void CALL(twistate_engine, _destroy)(Handle* rng) { delete rng; }

twistate_status SIZED(twistate_seed)(Handle* rng, uint64_t seed) {
  return guard([&] { engine_of(rng).seed(seed); });
}

twistate_status SIZED(twistate_snapshot)(const Handle* rng, CState* state) {
  return guard([&] { write_state(given(rng, "rng")->engine.snapshot(), state); });
}

twistate_status SIZED(twistate_restore)(Handle* rng, const CState* state) {
  return guard([&] { engine_of(rng).restore(read_state(state)); });
}

twistate_status SIZED(twistate_discard)(Handle* rng, uint64_t words) {
  return guard([&] { engine_of(rng).discard(words); });
}

twistate_status SIZED(twistate_rewind)(Handle* rng, uint64_t words) {
  return guard([&] { engine_of(rng).rewind(words); });
}

twistate_status SIZED(twistate_advance)(Handle* rng, const char* distance) {
  return guard([&] { engine_of(rng).advance(read_distance(distance)); });
}

twistate_status SIZED(twistate_apply_jump)(Handle* rng, const twistate_jump* jump) {
  return guard([&] { engine_of(rng).advance(given(jump, "jump")->jump); });
}
// NOLINTEND(misc-definitions-in-headers)
