// What sets each dialect apart, for programs that work with any of them.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/dialects.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <optional>
#include <span>
#include <string_view>

#include "twistate/any_integer.h"
#include "twistate/export.h"
#include "twistate/snapshot.h"

namespace twistate {

// Later releases may add fields at the end, so take it by reference.
struct DialectInfo {
  std::string_view name;

  // The extras that its snapshots can hold.
  bool holds_spare_normal = false;
  bool holds_spare_normal_float32 = false;
  bool holds_sample_kind = false;

  // The range of integer seeds; empty where it has no end.
  std::optional<AnyInteger> least_seed{};
  std::optional<AnyInteger> greatest_seed{};

  // The seeding rule. Throws if the seed is out of range.
  Snapshot (*from_seed)(AnyInteger seed) = nullptr;
};

[[nodiscard]] TWISTATE_API std::span<const Dialect> all_dialects() noexcept;

// Throws if `dialect` is not one of those.
[[nodiscard]] TWISTATE_API const DialectInfo& dialect_info(Dialect dialect);

}  // namespace twistate

#endif
