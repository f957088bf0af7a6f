#include "source.h"

#include <optional>
#include <string>

#include "messages.h"
#include "seeds.h"
#include "twistate/dialects.h"

namespace twistate::cli {
namespace {

void require_beside(const Arguments& arguments, const std::string& option,
                    const std::string& needed) {
  if (arguments.has(option) && !arguments.has(needed)) refuse(option + " needs " + needed);
}

// The same stream under another dialect, with each extra that the library lets it have.
Snapshot relabelled(const Snapshot& original, Dialect dialect) {
  const DialectInfo& info = dialect_info(dialect);
  Snapshot result{original.state, dialect};
  if (info.holds_spare_normal) result.spare_normal = original.spare_normal;
  if (info.holds_spare_normal_float32) result.spare_normal_float32 = original.spare_normal_float32;
  if (info.holds_sample_kind) result.sample_kind = original.sample_kind;
  return result;
}

void change_dialect(StateFile& file, const Arguments& arguments) {
  const Dialect dialect = parse_dialect(arguments.text("--dialect"));
  if (dialect == dialect_of(file.chosen_stream())) return;
  Snapshot& stream = file.chosen_mt19937("dialects are");
  const Snapshot changed = relabelled(stream, dialect);
  if (changed != stream) {
    const std::string problem =
        display_name(file.path) + ": dialect " + arguments.text("--dialect") +
        " has no place for its " +
        (changed.sample_kind != stream.sample_kind ? "sample kind" : "spare normal");
    if (arguments.has("--save") && !arguments.has("--allow-loss")) {
      refuse(problem + "; pass --allow-loss to save without it", ErrorCode::would_lose_data);
    }
    note(problem + ", which goes unused");
  }
  stream = changed;
}

}  // namespace

StateFile open_source(const Arguments& arguments) {
  if (arguments.has("--seed") == arguments.has("--state")) {
    refuse("give either --seed or --state; '--seed random' takes a seed from the system");
  }
  require_beside(arguments, "--stream", "--state");
  require_beside(arguments, "--from", "--state");
  StateFile file;
  if (arguments.has("--seed")) {
    file = seeded_file(arguments.text("--seed"), arguments);
  } else {
    file = StateFile::read(arguments.text("--state"), arguments);
    const std::string engine = engine_name(file.choose(arguments.text("--stream", "")));
    if (arguments.text("--engine", engine) != engine) {
      refuse(display_name(file.path) + ": stream " + quote(file.chosen) + " is " + engine +
             ", but --engine is " + arguments.text("--engine"));
    }
    if (arguments.has("--dialect")) change_dialect(file, arguments);
  }
  apply_sample_kind(file, arguments);
  return file;
}

void deliver_then_save(const Arguments& arguments, StateFile& source,
                       const std::function<void(Output&)>& produce) {
  require_beside(arguments, "--to", "--save");
  Output results(result_path(arguments));
  std::optional<StateOutput> saved;
  if (arguments.has("--save")) {
    const std::string path = arguments.text("--save");
    saved.emplace(path, source, arguments);
    if (!arguments.has("--allow-loss")) protect_other_checkpoint(path, source);
    saved->rehearse();
  }
  try {
    produce(results);
    // A spare normal may have appeared since, and then neither file is to change.
    if (saved) saved->rehearse();
    results.finish();
  } catch (const PipeClosed&) {
    if (!saved) throw;
    refuse("the output closed early, so " + quote(arguments.text("--save")) + " was not saved",
           ErrorCode::io);
  }
  if (saved) saved->write();
}

}  // namespace twistate::cli
