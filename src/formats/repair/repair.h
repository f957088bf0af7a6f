// Changing one state where it lies. A file is read once more with a Repair in its Budget, and while
// the readers still know where things are, the state's Finding gets the Patch that would do it.
#pragma once

#include <optional>
#include <string>

#include "formats/findings.h"
#include "formats/input.h"
#include "formats/io/edits.h"
#include "formats/tree/value.h"

namespace twistate {

struct Patch {
  Splices splices{};  // of the file
  std::optional<Error> refusal{};
};

// The state may be loaded, but not changed where it lies.
inline void forbid_repair(Finding& finding, ErrorCode code, const std::string& cause) {
  finding.patch = std::make_shared<Patch>(Patch{.refusal = Error(code, cause)});
}

struct Repair {
  // `inner` is a finding's name so far. One that passes may still be another state.
  [[nodiscard]] bool concerns(std::string_view inner, const Finding& finding) const {
    return finding.snapshot && *finding.snapshot == from && name.ends_with(inner);
  }

  // Gives `finding` the patch of what edit(Edits&) adds, or its refusal.
  template <class Edit>
  void attempt(Finding& finding, const Edit& edit) const {
    Patch patch;
    try {
      Edits edits;
      edit(edits);
      patch.splices = std::move(edits).in(file);
    } catch (const Error& error) {
      patch.refusal = error;
    }
    finding.patch = std::make_shared<Patch>(std::move(patch));
  }

  const ByteSource& file;
  std::string_view name;  // before names are made unique
  EitherSnapshot from;
  EitherSnapshot to;
};

// For the states of formats that have no nested values: those of a fixed size, and flat text.
void patch_plain_states(Findings& found, Input& input);

// For our binary checkpoint.
Splices checkpoint_splices(const ByteSource& file, std::string_view stream,
                           const EitherSnapshot& to);

namespace tree {

// `value` was recognised as a state in this form or, if it is bytes, as number `index` of several.
void edit_state(const Heap& heap, const Value& value, Format form, std::size_t index,
                const EitherSnapshot& to, Edits& edits);

// Sets the "checksum" of one of our JSON objects, if it has one.
void edit_checksum(const Heap& heap, const Value& object, std::uint64_t checksum, Edits& edits);

}  // namespace tree
}  // namespace twistate
