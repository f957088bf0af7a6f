// What the tests of the C API share.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "support/support.h"
#include "twistate/c_api.h"

#define OK(...) REQUIRE((__VA_ARGS__) == TWISTATE_OK)

namespace twistate::test {

inline void check_failure(twistate_status status, twistate_status expected,
                          std::string_view fragment) {
  const std::string message = twistate_last_error();
  INFO(message);
  CHECK(status == expected);
  CHECK(message.find(fragment) != std::string::npos);
}

struct ScratchFile {
  std::string path =
      std::filesystem::temp_directory_path() / ("twistate-c-" + std::to_string(getpid()));
  ~ScratchFile() { unlink(path.c_str()); }
};

using Handle = std::unique_ptr<twistate_engine, decltype(&twistate_engine_destroy)>;
using Handle64 = std::unique_ptr<twistate_engine64, decltype(&twistate_engine64_destroy)>;

template <class CEngine, class... Parameters, class... Arguments>
auto make(twistate_status (*function)(CEngine**, Parameters...), Arguments... arguments) {
  CEngine* rng = nullptr;
  OK(function(&rng, arguments...));
  if constexpr (std::is_same_v<CEngine, twistate_engine>) {
    return Handle(rng, twistate_engine_destroy);
  } else {
    return Handle64(rng, twistate_engine64_destroy);
  }
}

inline Handle seeded(std::uint64_t seed) { return make(twistate_engine_create, seed); }
inline Handle64 seeded64(std::uint64_t seed) { return make(twistate_engine64_create, seed); }

inline twistate_state state_of(const Handle& rng) {
  twistate_state state;
  OK(twistate_snapshot(rng.get(), &state));
  return state;
}

inline twistate_state64 state_of(const Handle64& rng) {
  twistate_state64 state;
  OK(twistate_snapshot64(rng.get(), &state));
  return state;
}

template <class CState, class Rng>
bool holds(const CState& state, const Rng& expected) {
  const auto fields = expected.snapshot();
  return state.seed == fields.seed && state.left == fields.left && state.seeded == 1 &&
         state.next == fields.next && std::ranges::equal(state.state, fields.state);
}

template <class CEngine, class Destroy, class Rng>
bool holds(const std::unique_ptr<CEngine, Destroy>& rng, const Rng& expected) {
  return holds(state_of(rng), expected);
}

inline void check_words(const Handle& rng, std::mt19937 expected) {
  std::vector<std::uint32_t> words(1000);
  OK(twistate_word(rng.get(), words.data()));
  OK(twistate_fill_words(rng.get(), words.data() + 1, words.size() - 1, 1));
  CHECK(std::all_of(words.begin(), words.end(), [&](std::uint32_t x) { return x == expected(); }));
}

}  // namespace twistate::test
