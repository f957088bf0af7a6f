// What every function of the C API does at the boundary: checks pointers, converts states, and
// turns exceptions into statuses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "twistate/c_api.h"
#include "twistate/engine.h"
#include "twistate/formats.h"
#include "twistate/jump.h"
#include "twistate/shuffle.h"

struct twistate_engine {
  twistate::Engine engine;
};

struct twistate_engine64 {
  twistate::Engine64 engine;
};

struct twistate_jump {
  twistate::Jump jump;
};

struct twistate_weight_table {
  twistate::WeightTable weights;
};

struct twistate_checkpoint {
  explicit twistate_checkpoint(twistate::Contents loaded) : contents(std::move(loaded)) {
    contents.lone_state = false;
    for (const auto& stream : contents.streams) names.push_back(stream.first.c_str());
    for (const auto& stream : contents.streams64) names.push_back(stream.first.c_str());
    std::ranges::sort(names, std::less<std::string_view>());
  }

  twistate::Contents contents;
  std::vector<const char*> names;  // the keys of both maps of streams, by index
};

namespace twistate::c_api {

// Keeps the message for twistate_last_error.
twistate_status report(const std::exception& error) noexcept;

// The library throws nothing but std::exception. Catching more would break pthread_cancel.
template <class Body>
twistate_status guard(const Body& body) {
  try {
    body();
    return TWISTATE_OK;
  } catch (const std::exception& error) {
    return report(error);
  }
}

[[noreturn]] void refuse(const char* name, const char* cause);

template <class T>
T* given(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(name, "is a null pointer");
  return pointer;
}

template <class T>
std::span<T> array_of(T* items, std::size_t count, const char* name) {
  // A negative count from Fortran arrives as a huge one.
  if (count > PTRDIFF_MAX / sizeof(T)) refuse(name, "has a negative or impossibly large size");
  return {count == 0 ? items : given(items, name), count};
}

// Stores a new handle around the result of `make`.
template <class Handle, class Make>
twistate_status create(Handle** out, const char* name, const Make& make) {
  return guard([&] {
    Handle*& handle = *given(out, name);
    handle = new Handle{make()};
  });
}

template <class Handle>
auto& engine_of(Handle* rng) {
  return given(rng, "rng")->engine;
}

inline Distance read_distance(const char* text) { return Distance::parse(given(text, "distance")); }

// The result is valid.
State read_state(const twistate_state* state, const char* name = "state");
State64 read_state(const twistate_state64* state, const char* name = "state");
void write_state(const State& state, twistate_state* out);
void write_state(const State64& state, twistate_state64* out);

}  // namespace twistate::c_api
