// The commands whose result is a state file: seed, dump, convert, advance, put and split.
#include "commands/commands.h"
#include "messages.h"
#include "seeds.h"
#include "state_file.h"
#include "twistate/dialects.h"
#include "twistate/engine.h"
#include "twistate/jump.h"
#include "twistate/repair.h"

namespace twistate::cli {
namespace {

// `when` says when the format of FILE is kept, if ever.
Parameter optional_to_option(std::string_view when = "") {
  return to_option(concat("the format to write (default ",
                          when.empty() ? "" : concat("that of FILE if ", when, ", else "),
                          "pt if -o ends in .pt or .pth, else json)"));
}

Table seeds_table() {
  Table table{"Whole numbers that seed", {}};
  for (const Dialect dialect : all_dialects()) {
    const DialectInfo& info = dialect_info(dialect);
    const std::string last =
        info.greatest_seed ? " to " + bound_text(info.greatest_seed->value) : " or more";
    table.rows.push_back({std::string(info.name),
                          info.least_seed ? bound_text(info.least_seed->value) + last : "any"});
  }
  return table;
}

StateOutput open_output(StateFile& file, const Arguments& arguments,
                        std::optional<Format> format = {}) {
  return {arguments.text("--output", standard_stream), file, arguments, format};
}

Exit run_seed(const Arguments& arguments) {
  StateFile file = seeded_file(arguments.text("SEED"), arguments);
  apply_sample_kind(file, arguments);
  open_output(file, arguments).write();
  return Exit::done;
}

Exit run_convert(const Arguments& arguments) {
  StateFile file = StateFile::read(arguments.text("FILE"), arguments);
  if (arguments.has("--stream")) {
    file.choose(arguments.text("--stream"));
    file.drop_the_rest();
  }
  open_output(file, arguments, parse_format(arguments.text("--to", "json"))).write();
  return Exit::done;
}

Distance distance_by(const Arguments& arguments) {
  const std::string text = arguments.text("--by");
  if (text.find_first_of("xX") == std::string::npos) return Distance::parse(text);
  constexpr WideInteger most = std::numeric_limits<std::uint64_t>::max();
  const WideInteger words = arguments.integer_within("--by", -most, most);
  const Distance magnitude = static_cast<std::uint64_t>(words < 0 ? -words : words);
  return words < 0 ? -magnitude : magnitude;
}

// Calls change(path, stream, options) for FILE.
template <class Change>
Exit change_in_place(const Arguments& arguments, const Change& change) {
  const std::string path = arguments.text("FILE");
  if (path == standard_stream) refuse("standard input cannot be changed in place");
  RepairOptions options{.allow_loss = arguments.has("--allow-loss"), .notify = note};
  if (arguments.has("--from")) options.format = parse_format(arguments.text("--from"));
  hold_back_interrupts();
  change(path, arguments.text("--stream", ""), options);
  return Exit::done;
}

Exit run_put(const Arguments& arguments) {
  Arguments for_source;
  if (arguments.has("--source-from")) for_source.set("--from", arguments.all("--source-from"));
  const std::string path = arguments.text("SOURCE");
  std::string name = arguments.text("--source-stream", arguments.text("--stream", ""));
  if (!name.empty()) for_source.set("--stream", {name});
  StateFile source{path, load_contents(path, for_source)};
  if (!arguments.has("--source-stream") && source.contents.lone_state) name.clear();
  if (name.empty() && stream_count(source.contents) > 1)
    refuse(display_name(path) + " has several streams; choose with --stream or --source-stream");
  const AnySnapshot stream = source.choose(name);
  return change_in_place(arguments, [&](const std::string& file, const auto&... rest) {
    std::visit([&](const auto& held) { put_in_place(file, held, rest...); }, stream);
  });
}

Exit run_advance(const Arguments& arguments) {
  const Distance distance = distance_by(arguments);
  if (arguments.has("--in-place")) {
    for (const char* option : {"--output", "--to"}) {
      if (arguments.has(option))
        refuse(concat("--in-place keeps the file and its format, so it takes no ", option));
    }
    return change_in_place(arguments, [&](const std::string& file, const auto&... rest) {
      advance_in_place(file, distance, rest...);
    });
  }
  StateFile file = StateFile::read(arguments.text("FILE"), arguments);
  AnySnapshot stream = file.choose(arguments.text("--stream", ""));
  std::visit([&](auto& held) { held.state = advance(held.state, distance); }, stream);
  file.update(stream);
  if (const Snapshot* held = std::get_if<Snapshot>(&stream);
      held != nullptr && held->spare_normal) {
    note("the spare normal is kept: only the words have moved");
  }
  open_output(file, arguments).write();
  return Exit::done;
}

template <class Stream>
void add_substreams(Contents& contents, Stream stream, std::uint64_t count) {
  const typename EngineOf<Stream>::Type parent(stream.state);
  if constexpr (std::is_same_v<Stream, Snapshot>) {
    // A copied spare normal would give every stream the same first normal.
    stream = {.dialect = stream.dialect, .sample_kind = stream.sample_kind};
  }
  Progress progress(count, "streams", false);
  for (std::uint64_t index = 1; index < count; ++index) {
    stream.state = parent.substream(index).snapshot();
    put_stream(contents, std::to_string(index), stream);
    progress.update(index);
  }
}

Exit run_split(const Arguments& arguments) {
  const auto count =
      static_cast<std::uint64_t>(arguments.integer_within("--count", 1, max_streams));
  StateFile file = StateFile::read(arguments.text("FILE"), arguments);
  const AnySnapshot parent = file.choose(arguments.text("--stream", ""));
  file.drop_the_rest();
  file.contents.lone_state = false;
  put_only_stream(file.contents, "0", parent);
  std::visit([&](const auto& stream) { add_substreams(file.contents, stream, count); }, parent);
  const std::string path = arguments.text("--output", standard_stream);
  const Format format =
      arguments.has("--to") ? parse_format(arguments.text("--to")) : format_by_name(path, file);
  open_output(file, arguments, format).write();
  return Exit::done;
}

}  // namespace

Command seed_command() {
  return {
      .name = "seed",
      .summary = "Make a fresh state",
      .details =
          "Each dialect takes the seeds that its library takes. In cpython, 1.5 and 1e3 are "
          "floats, a seed that is not a number is a string, and str:42 is the string '42'.",
      .parameters = {{.name = "SEED",
                      .help = "a whole number, or random for one from the system",
                      .required = true},
                     engine_option("which generator (default mt19937, which alone has dialects)"),
                     dialect_option("native"),
                     sample_kind_option(),
                     optional_to_option(),
                     allow_loss_flag(),
                     output_option()},
      .tables = {seeds_table()},
      .examples = {"twistate seed 42 -o state.json", "twistate seed random --dialect pytorch",
                   "twistate seed 42 --engine mt19937_64 --to libstdc++"},
      .run = run_seed};
}

Command dump_command() {
  return {.name = "dump",
          .summary = "Write any state file as JSON",
          .details =
              "A checkpoint stays whole, user data included. JSON has no place for a binary "
              "checkpoint's arrays or labels, which only --allow-loss drops.",
          .parameters = {file_parameter(), stream_option("write this stream alone"), from_option(),
                         allow_loss_flag(), output_option()},
          .examples = {"twistate dump rng_state.pth --stream cpu"},
          .run = run_convert};
}

Command convert_command() {
  Parameter to = to_option("the format to write");
  to.required = true;
  return {.name = "convert",
          .summary = "Write a state in another library's format",
          .details = "Only json, safetensors and pt hold several streams.",
          .parameters = {file_parameter(), to, stream_option("write this stream alone"),
                         from_option(), allow_loss_flag(), output_option()},
          .examples = {"twistate convert state.json --to pt -o state.pt"},
          .run = run_convert};
}

Command advance_command() {
  return {
      .name = "advance",
      .summary = "Move a state on or back by any number of words",
      .details =
          "A checkpoint keeps its other streams, its user data and its arrays. Of another "
          "program's file, -o writes only the states, and --in-place keeps everything.",
      .parameters = {file_parameter(),
                     {.name = "--by",
                      .value = "N",
                      .help = "words to move, back if negative: 10, -5, 1e12, 2^128",
                      .required = true},
                     stream_option(),
                     {.name = "--in-place",
                      .help =
                          "change the state in FILE, and keep all else in it; not with -o or --to"},
                     from_option(),
                     optional_to_option("-o replaces it or both are .safetensors"),
                     allow_loss_flag(),
                     output_option()},
      .examples = {"twistate advance state.json --by 1e12 -o later.json",
                   "twistate advance rng_state.pth --stream cpu --by -2 --in-place"},
      .run = run_advance};
}

Command put_command() {
  Parameter source_from = from_option();
  source_from.name = "--source-from";
  source_from.help = "the same for SOURCE";
  return {.name = "put",
          .summary = "Replace one state inside a file, and keep all else in it",
          .details = "The new state is SOURCE's lone state, or else its stream of the same name.",
          .parameters = {file_parameter("SOURCE"),
                         {.name = "FILE",
                          .help = "the file to change, whole or not at all",
                          .required = true,
                          .is_path = true},
                         stream_option("the stream to replace, if FILE has several"),
                         {"--source-stream", "NAME", "take this stream of SOURCE"},
                         from_option(),
                         source_from,
                         {.name = "--allow-loss",
                          .help = "leave out a dialect or a spare normal that FILE cannot hold"}},
          .examples = {"twistate put unbroken/rng_state.pth resumed/rng_state.pth --stream numpy"},
          .run = run_put};
}

Command split_command() {
  Parameter to = optional_to_option("both it and -o are .safetensors");
  to.choices = {"json", "pt", "safetensors"};
  return {.name = "split",
          .summary = "Make a checkpoint of substreams that cannot overlap",
          .details =
              "Stream k lies k * 2^128 words on, so stream 0 is the state itself, and it alone "
              "keeps a spare normal.",
          .parameters = {file_parameter(),
                         {.name = "--count",
                          .value = "K",
                          .help = "how many streams, named 0 to K-1",
                          .required = true},
                         stream_option(),
                         from_option(),
                         to,
                         allow_loss_flag(),
                         output_option()},
          .examples = {"twistate split state.json --count 8 -o workers.json"},
          .run = run_split};
}

}  // namespace twistate::cli
