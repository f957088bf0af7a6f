// Freezes what a sampler writes, and where it leaves the engine.
#pragma once

#include <span>
#include <type_traits>

#include "support/support.h"

namespace twistate::test {

// FNV-1a over the bytes of 20,000 values and then the next word.
template <class T, class Rng = Engine>
void check_digest(const char* name, std::uint64_t expected,
                  const std::type_identity_t<std::function<void(Rng&, std::span<T>)>>& fill) {
  INFO(std::string(name));
  on_every_kernel([&] {
    Rng rng(2026);
    std::vector<T> values(20'000);
    fill(rng, values);
    std::uint64_t digest = 0xcbf29ce484222325;
    for (const std::byte byte : std::as_bytes(std::span(values))) {
      digest = (digest ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001b3;
    }
    CHECK((digest ^ rng()) == expected);
  });
}

#define PIN(T, digest, ...) \
  check_digest<T>(#__VA_ARGS__, digest, [&](Engine& rng, std::span<T> out) { __VA_ARGS__; })
#define PIN64(T, digest, ...)                     \
  check_digest<T, Engine64>(#__VA_ARGS__, digest, \
                            [&](Engine64& rng, std::span<T> out) { __VA_ARGS__; })

}  // namespace twistate::test
