// What every test program shares.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "twistate/engine.h"

namespace twistate::test {

// Runs `body` once on each kernel that this CPU supports.
void on_every_kernel(const std::function<void()>& body);

// The path and the bytes of a file under tests/fixtures.
std::string fixture_path(std::string_view name);
std::string read_fixture(std::string_view name);

// Checks that `call` throws an Error with that code whose message contains `fragment`.
void check_error(ErrorCode code, std::string_view fragment, const std::function<void()>& call);

// Field by field, unlike ==, which compares streams.
template <class AnyState>
bool same_fields(const AnyState& a, const AnyState& b) {
  return a.seed == b.seed && a.left == b.left && a.seeded == b.seeded && a.next == b.next &&
         a.state == b.state;
}

std::vector<std::uint32_t> next_words(Engine rng, std::size_t count);

// Engine(seed) after `words` single draws.
Engine engine_after(std::uint64_t seed, std::size_t words);

// An engine whose next words are `words` (at most 623), for reaching rare branches.
Engine scripted_engine(const std::vector<std::uint32_t>& words);

}  // namespace twistate::test
