#include "state_file.h"

#include <filesystem>

#include "messages.h"
#include "traces.h"
#include "twistate/files.h"

namespace twistate::cli {
namespace {

// Even where a pickle holds only states, we would not write its objects and lists back as they are.
bool may_hold_more(const Contents& contents) {
  // A binary checkpoint's arrays are carried along.
  if (!contents.arrays.empty() && contents.compression.empty()) return false;
  return contents.holds_more || (!contents.lone_state && (contents.format == Format::pt ||
                                                          contents.format == Format::pickle));
}

constexpr const char* all_but_states = "everything in it but the Mersenne Twister states";

const FormatInfo& info_of(Format format) { return all_formats()[static_cast<std::size_t>(format)]; }

bool replaces(const std::string& path, const StateFile& file) {
  return !file.path.empty() && is_same_file(file.path, path);
}

Format format_for(const std::string& path, const StateFile& file, const Arguments& arguments) {
  if (arguments.has("--to")) return parse_format(arguments.text("--to"));
  if (!replaces(path, file)) return format_by_name(path, file);
  if (!file.contents.compression.empty()) {
    refuse(printable(path) + ": it is compressed with " + file.contents.compression +
               ", which twistate does not write; write to another file",
           ErrorCode::would_lose_data);
  }
  return file.contents.format;
}

[[noreturn]] void refuse_replacing(const std::string& path, const std::string& loss) {
  refuse(
      printable(path) + ": replacing it would lose " + loss +
          "; 'advance --in-place' and 'put' change one state and keep the rest, or else write to "
          "another file, or pass --allow-loss",
      ErrorCode::would_lose_data);
}

// What is at `path` now, if that has named streams and is not where `file` came from.
std::optional<Contents> other_checkpoint(const std::string& path, const StateFile& file) {
  std::error_code failure;
  if (path == standard_stream || !std::filesystem::is_regular_file(path, failure) ||
      replaces(path, file)) {
    return std::nullopt;
  }
  try {
    Contents old = load(path, both_engines);
    if (!old.lone_state) return old;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Whatever opens a file of such a name would fail on JSON, or quietly go on without it.
void question_name(const std::string& path) {
  const std::string ending = std::filesystem::path(path).extension();
  for (const char* binary :
       {".bin", ".ckpt", ".distcp", ".gz", ".h5", ".joblib", ".npy", ".npz", ".pickle", ".pkl",
        ".pt", ".pth", ".RData", ".rds", ".safetensors", ".bz2", ".xz", ".z"}) {
    if (ending == binary) warn(path + " gets JSON, whatever its name; --to chooses the format");
  }
}

}  // namespace

std::string display_name(const std::string& path) {
  return path == standard_stream ? "standard input" : printable(path);
}

Format format_by_name(const std::string& path, const StateFile& source) {
  if (path.ends_with(".safetensors") && source.contents.format == Format::safetensors)
    return Format::safetensors;
  return path.ends_with(".pt") || path.ends_with(".pth") ? Format::pt : Format::json;
}

Contents load_contents(const std::string& path, const Arguments& arguments, LoadOptions options) {
  if (is_trace(path)) {
    refuse(printable(path) + ": it is a trace, which holds no state; 'twistate diff' compares two",
           ErrorCode::invalid_format);
  }
  if (arguments.has("--from")) options.format = parse_format(arguments.text("--from"));
  options.allow_streams64 = true;
  const std::vector<std::string> streams = arguments.all("--stream");
  if (streams.size() == 1 && !has_wildcards(streams[0])) options.wanted_stream = streams[0];
  Contents contents = load(path == standard_stream ? "/dev/stdin" : path, options);
  for (const std::string& warning : contents.warnings) warn(warning);
  return contents;
}

StateFile StateFile::examine(const std::string& path, const Arguments& arguments,
                             std::string_view wanted_stream) {
  StateFile file{path, load_contents(path, arguments,
                                     {.allow_no_streams = true, .wanted_stream = wanted_stream})};
  const Contents& contents = file.contents;
  if (stream_count(contents) == 0 && contents.others.empty() && contents.arrays.empty() &&
      contents.holds_more) {
    refuse(display_name(path) + ": found no MT19937 state", ErrorCode::unsupported);
  }
  return file;
}

StateFile StateFile::read(const std::string& path, const Arguments& arguments) {
  StateFile file{path};
  const std::string target = arguments.text("--save", arguments.text("--output", standard_stream));
  if (is_same_file(path, target)) {
    file.lock = std::make_shared<UpdateLock>(target, note, warn);
    if (path == standard_stream) file.path = target;  // which may have been replaced meanwhile
  }
  file.contents = load_contents(file.path, arguments);
  for (const auto& [name, reason] : file.contents.unsupported) {
    warn(display_name(path) + ": " + quote(name) + " is unsupported and left out: " + reason);
  }
  if (may_hold_more(file.contents)) file.left_out = all_but_states;
  return file;
}

StateFile StateFile::holding(const AnySnapshot& stream) {
  StateFile file;
  file.chosen = default_stream;
  file.update(stream);
  file.contents.lone_state = true;
  return file;
}

AnySnapshot StateFile::choose(const std::string& name) {
  const std::size_t count = stream_count(contents);
  if (name.empty() ? count != 1 : !has_stream(contents, name)) {
    try {
      static_cast<void>(pick_stream(contents, name));  // for its account of what there is
    } catch (const Error& error) {
      const bool is_ambiguous = name.empty() && count > 1;
      refuse(display_name(path) + ": " + error.what() + (is_ambiguous ? " with --stream" : ""),
             error.code());
    }
  }
  chosen = name.empty() ? stream_names(contents).front() : name;
  return chosen_stream();
}

Snapshot& StateFile::chosen_mt19937(const std::string& what) {
  if (contents.streams64.contains(chosen)) refuse_mt19937_64(what, display_name(path));
  return contents.streams.at(chosen);
}

void StateFile::narrow(const std::string& name, const std::optional<std::string>& new_name) {
  const bool wants_any_other =
      name.empty() && stream_count(contents) == 0 && contents.others.size() == 1;
  const auto other = wants_any_other ? contents.others.begin() : contents.others.find(name);
  Contents narrowed{.format = contents.format, .lone_state = contents.lone_state};
  if (other != contents.others.end()) {
    chosen = other->first;
    narrowed.others[new_name.value_or(chosen)] = other->second;
  } else {
    const AnySnapshot stream = choose(name);
    put_stream(narrowed, new_name.value_or(chosen), stream);
  }
  contents = std::move(narrowed);
}

void StateFile::drop_the_rest() {
  if (!contents.labels.empty()) left_out = "its labels";
  if (!contents.user_json.empty()) left_out = "its user data";
  if (stream_count(contents) > 1) left_out = "its other streams";
  for (const auto& [name, array] : contents.arrays) {
    if (array.bytes) left_out = "its array " + quote(name);
  }
  Contents one = holding(chosen_stream()).contents;
  one.format = contents.format;
  one.compression = contents.compression;
  contents = std::move(one);
  chosen = default_stream;
}

StateOutput::StateOutput(const std::string& path, StateFile& file, const Arguments& arguments,
                         std::optional<Format> format)
    : file_(file),
      options_{format ? *format : format_for(path, file, arguments), arguments.has("--allow-loss")},
      output_(path) {
  if (info_of(options_.format).is_binary) output_.refuse_terminal(to_string(options_.format));
  if (!info_of(options_.format).holds_names) {
    if (arguments.has("--stream")) file.drop_the_rest();
    if (stream_count(file.contents) != 1) file.choose({});
  }
  if (replaces(path, file)) {
    if (!file.left_out.empty() && !options_.allow_loss) refuse_replacing(path, file.left_out);
  } else if (path != standard_stream) {
    if (!options_.allow_loss) check_overwrite(path);
    if (options_.format == Format::json && !arguments.has("--to")) question_name(path);
  }
  if (options_.format == Format::pt && !file.contents.lone_state &&
      file.left_out == all_but_states) {
    note(
        "only the Mersenne Twister states of " + display_name(file.path) +
        " are carried over; to keep the rest, copy the file and use 'advance --in-place' or 'put'");
  }
  // They have been reported.
  file.contents.unsupported.clear();
}

void StateOutput::rehearse() const {
  // These hold all that a file can have, but for arrays.
  const bool holds_all = options_.format == Format::safetensors ||
                         (options_.format == Format::json && file_.contents.arrays.empty() &&
                          file_.contents.labels.empty());
  if (!holds_all) encode_to([](std::string_view) {});
}

void StateOutput::write() {
  encode_to([&](std::string_view bytes) { output_.write(bytes); });
  output_.finish();
}

void StateOutput::encode_to(const ByteSink& sink) const {
  try {
    encode(file_.contents, sink, options_);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io) throw;
    refuse((file_.path.empty() ? "" : display_name(file_.path) + ": ") + error.what(),
           error.code());
  }
}

void protect_other_checkpoint(const std::string& path, const StateFile& file) {
  const std::optional<Contents> found = other_checkpoint(path, file);
  if (!found) return;
  const Contents& old = *found;
  if (may_hold_more(old)) refuse_replacing(path, all_but_states);
  for (const std::string& name : stream_names(old)) {
    if (!has_stream(file.contents, name) && !has_row(file.contents, name))
      refuse_replacing(path, "its stream " + quote(name));
  }
  if (!old.labels.empty() && file.contents.labels.empty()) refuse_replacing(path, "its labels");
  if (!old.user_json.empty() && file.contents.user_json.empty()) {
    refuse_replacing(path, "its user data");
  }
}

}  // namespace twistate::cli
