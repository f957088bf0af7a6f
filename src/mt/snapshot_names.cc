#include <array>

#include "base/names.h"
#include "twistate/snapshot.h"

namespace twistate {
namespace {

constexpr std::array<std::string_view, 6> dialect_names = {"native",          "pytorch", "numpy",
                                                           "numpy-generator", "cpython", "r"};
constexpr std::array<std::string_view, 2> sample_kind_names = {"rejection", "rounding"};

}  // namespace

std::string_view to_string(Dialect dialect) noexcept { return name_at(dialect_names, dialect); }

std::string_view to_string(SampleKind kind) noexcept { return name_at(sample_kind_names, kind); }

Dialect parse_dialect(std::string_view name) {
  return static_cast<Dialect>(index_of_name("dialect", dialect_names, name));
}

SampleKind parse_sample_kind(std::string_view name) {
  return static_cast<SampleKind>(index_of_name("sample kind", sample_kind_names, name));
}

}  // namespace twistate
