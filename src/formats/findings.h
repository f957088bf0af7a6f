// The one model of a file: what a reader found in it, by name, and whether it holds anything else.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "formats/engines.h"
#include "formats/io/source.h"
#include "twistate/formats.h"

namespace twistate {

class Cursor;
struct Patch;

// What is evidently a state, but not a valid one, is no finding but an Error.
struct Finding {
  enum class Kind {
    state,        // of either engine
    other,        // another generator's state
    unread,       // may be or hold a state
    resemblance,  // read, and no state after all
  };

  static Finding of(const EitherSnapshot& snapshot, Format form);
  static Finding of(OtherState other, std::string reason, Format form = Format::pytorch);
  static Finding of(Kind kind, const Error& cause, std::string digest = {});

  Kind kind;
  std::shared_ptr<const EitherSnapshot> snapshot{};  // of a state, which is valid
  Format form = Format::json;                        // whose layout a state of either kind has
  OtherState other{};
  // Why it is no state or, of a state, why it may have been misread.
  std::string reason{};
  ErrorCode code = ErrorCode::unsupported;
  std::string digest{};                  // of what is unread
  bool is_enclosed = false;              // in a string or in bytes, as a file within the file
  std::shared_ptr<const Patch> patch{};  // of a state that is to be repaired
};

struct Findings {
  static Findings lone(Finding finding, std::vector<std::string> warnings = {});

  // An empty name stands for the whole file.
  void add(std::string name, Finding finding);
  // Takes in a part of the file, whose names go below `name`.
  void add(const std::string& name, Findings part);
  // Text that a reader passed over, and that may hold a state.
  void add_other_text(const std::string& cause, std::uint64_t checksum);
  // Keeps only the first few, and each once.
  void warn(std::string warning);
  [[nodiscard]] bool has(Finding::Kind kind) const;

  Format format = Format::json;
  std::vector<std::pair<std::string, Finding>> named{};
  std::vector<std::string> warnings{};
  bool is_one_state = false;  // the outermost value is a state
  bool is_checkpoint = false;
  std::string user_json{};
  std::map<std::string, OtherState, std::less<>> kept{};  // the states in that data
  bool holds_more = false;  // than its findings and a checkpoint's user data
  StoredArrays arrays{};
  Labels labels{};
  std::string_view compression{};  // of the outermost wrapper
};

// The generator of a part of the user data that may be a state, but cannot be read.
inline constexpr const char* unknown_generator = "unknown";

// All that decides the values to come, for a state that is compared but is no stream.
OtherState summary_of(const EitherSnapshot& snapshot);

// For Finding::digest.
std::string digest_of(const ByteSource& bytes);
std::string digest_of(Cursor& cursor);  // of all that it has left

// For a caller that gets no warnings: a state that may have been misread is an error instead.
void withhold_doubtful_states(Findings& findings);

// A name that is taken gets "#2", or the first such number that no other finding has.
void make_names_unique(Findings& findings);

// The public view: names are made unique, and what is in doubt gets a warning.
Contents contents_of(Findings findings, const LoadOptions& options);

}  // namespace twistate
