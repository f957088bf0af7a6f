// One row for each dialect.
#include <array>
#include <limits>

#include "base/names.h"
#include "twistate/cpython.h"
#include "twistate/dialects.h"
#include "twistate/numpy.h"
#include "twistate/pytorch.h"
#include "twistate/r.h"

namespace twistate {
namespace {

template <class Generator>
Snapshot seeded(AnyInteger seed) {
  return Generator(seed).snapshot();
}

constexpr auto int64_min = std::numeric_limits<std::int64_t>::min();
constexpr auto uint64_max = std::numeric_limits<std::uint64_t>::max();

Snapshot seeded_engine(AnyInteger seed) {
  require(seed.value >= int64_min && seed.value <= uint64_max,
          "a native seed must be from -2^63 to 2^64 - 1");
  return {Engine(static_cast<std::uint64_t>(seed.value)).snapshot()};
}

// A switch, so that a missing row fails the build.
#pragma GCC diagnostic error "-Wswitch"
constexpr DialectInfo row_of(Dialect dialect) {
  switch (dialect) {
    // The name; spare normal, float32 spare, sample kind; least and greatest seed; seeding rule.
    case Dialect::native:
      return {"native", false, false, false, int64_min, uint64_max, seeded_engine};
    case Dialect::pytorch:
      return {"pytorch", true, true, false, int64_min, uint64_max, seeded<pytorch::Generator>};
    case Dialect::numpy:
      return {"numpy", true, false, false, 0, 0xffffffff, seeded<numpy::RandomState>};
    case Dialect::numpy_generator:
      return {"numpy-generator", false, false, false, 0, {}, seeded<numpy::Generator>};
    case Dialect::cpython:
      return {"cpython", true, false, false, {}, {}, seeded<cpython::Random>};
    case Dialect::r:
      return {"r", false, false, true, -0x7fffffff, 0x7fffffff, seeded<r::Generator>};
  }
  return {};
}

constexpr std::size_t count = [] {
  std::size_t rows = 0;
  while (!row_of(static_cast<Dialect>(rows)).name.empty()) ++rows;
  return rows;
}();

template <class Of>
constexpr auto column(Of of) {
  std::array<decltype(of(Dialect{})), count> values{};
  for (std::size_t i = 0; i < count; ++i) values[i] = of(static_cast<Dialect>(i));
  return values;
}

constexpr auto rows = column(row_of);
constexpr auto dialects = column([](Dialect dialect) { return dialect; });
constexpr auto names = column([](Dialect dialect) { return row_of(dialect).name; });

}  // namespace

std::span<const Dialect> all_dialects() noexcept { return dialects; }

const DialectInfo& dialect_info(Dialect dialect) {
  const auto index = static_cast<std::size_t>(dialect);
  require(index < count, "dialect ", static_cast<int>(dialect), " is out of range");
  return rows[index];
}

std::string_view to_string(Dialect dialect) noexcept { return name_at(names, dialect); }

Dialect parse_dialect(std::string_view name) {
  return dialects[index_of_name("dialect", names, name)];
}

}  // namespace twistate
