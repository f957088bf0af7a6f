#include "formats/replacing.h"

#include "formats/io/cursor.h"
#include "formats/io/text.h"
#include "formats/json/checkpoint.h"
#include "formats/json/state.h"
#include "formats/read.h"

namespace twistate {
namespace {

// Any spelling of a state has hundreds of numbers, and so has what is left of a damaged one.
bool may_hold_state(const ByteSource& text) {
  constexpr std::size_t fewest_numbers = 100;
  std::size_t numbers = 0;
  bool is_in_number = false;
  for (Cursor cursor(borrowed(text)); cursor.remaining() > 0 && numbers < fewest_numbers;) {
    const bool was_in_number =
        std::exchange(is_in_number, is_digit(static_cast<char>(cursor.byte())));
    numbers += is_in_number && !was_in_number ? 1 : 0;
  }
  return numbers == fewest_numbers;
}

// Whether bytes that cannot be read have no room for more than the remains of one state.
bool is_wreck_of_a_state(Input& input) {
  const std::string& head = input.head;
  if (head.size() < input.source.size()) return false;
  if (head.find_first_not_of('\0') == head.npos || head.starts_with(state_opening())) return true;
  if (input.is_text()) return false;
  const auto [format, fit] = detect(input);
  return fit > Fit::by_size && head.size() <= row_of(format).fixed_bytes;
}

}  // namespace

std::string loss_by_replacing(const ByteSource& old) {
  Budget budget(old.size());
  Input input(old, budget, std::nullopt);
  if (input.head.starts_with(checkpoint_opening())) return "";
  try {
    const Findings found = read_findings(input);
    if (found.named.empty() && input.is_text()) return "";
    const bool holds_more =
        found.holds_more ||
        std::any_of(found.named.begin(), found.named.end(),
                    [](const auto& one) { return one.second.kind != Finding::Kind::state; });
    return holds_more ? "everything in it but the MT19937 states" : "";
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io) throw;
    const bool is_known_to_matter = error.code() == ErrorCode::unsupported;
    if (is_wreck_of_a_state(input) ||
        (!is_known_to_matter && input.is_text() && !may_hold_state(input.text()))) {
      return "";
    }
    throw;
  }
}

}  // namespace twistate
