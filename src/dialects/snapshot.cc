// Validity and equality of a Snapshot's extras.
#include "dialects/snapshot.h"

#include <array>
#include <cmath>

#include "base/names.h"
#include "twistate/dialects.h"

namespace twistate {
namespace {

constexpr std::array<std::string_view, 2> sample_kind_names = {"rejection", "rounding"};

void require_room(const Snapshot& snapshot, Dialect dialect, ErrorCode code, const char* advice) {
  const DialectInfo& info = dialect_info(dialect);
  const auto check = [&](const char* field, bool is_set, bool has_room) {
    if (is_set && !has_room)
      fail(code, "field '", field, "' is set, but dialect ", info.name, " has none", advice);
  };
  check("spare_normal", snapshot.spare_normal.has_value(), info.holds_spare_normal);
  check("spare_normal_float32", snapshot.spare_normal_float32.has_value(),
        info.holds_spare_normal_float32);
  check("sample_kind", snapshot.sample_kind != SampleKind::rejection, info.holds_sample_kind);
}

template <class Enum>
void validate_enumerator(const char* field, Enum value) {
  if (to_string(value) != no_such_name) return;
  fail(ErrorCode::invalid_state, "field '", field, "' is ", static_cast<int>(value),
       ", which is out of range");
}

template <class Real>
void validate_spare(const char* field, const std::optional<Real>& spare) {
  if (!spare || std::isfinite(*spare)) return;
  fail(ErrorCode::invalid_state, "field '", field, "' is ", *spare, "; it must be finite");
}

template <class Real>
bool same_bits(const std::optional<Real>& a, const std::optional<Real>& b) {
  return a == b && (!a || std::signbit(*a) == std::signbit(*b));
}

}  // namespace

void validate(const Snapshot& snapshot) {
  validate(snapshot.state);
  validate_enumerator("dialect", snapshot.dialect);
  validate_enumerator("sample_kind", snapshot.sample_kind);
  require_room(snapshot, snapshot.dialect, ErrorCode::invalid_state, "");
  validate_spare("spare_normal", snapshot.spare_normal);
  validate_spare("spare_normal_float32", snapshot.spare_normal_float32);
}

void require_adoptable(const Snapshot& snapshot, Dialect dialect) {
  validate(snapshot);
  require_room(snapshot, dialect, ErrorCode::would_lose_data, "; clear it to restore the rest");
}

bool operator==(const Snapshot& a, const Snapshot& b) noexcept {
  return a.state == b.state && same_bits(a.spare_normal, b.spare_normal) &&
         same_bits(a.spare_normal_float32, b.spare_normal_float32) &&
         a.sample_kind == b.sample_kind;
}

std::string_view to_string(SampleKind kind) noexcept { return name_at(sample_kind_names, kind); }

SampleKind parse_sample_kind(std::string_view name) {
  return static_cast<SampleKind>(index_of_name("sample kind", sample_kind_names, name));
}

}  // namespace twistate
