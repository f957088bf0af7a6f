#include <algorithm>
#include <bit>

#include "commands/commands.h"
#include "folders/folder.h"
#include "json_text.h"
#include "messages.h"
#include "state_file.h"
#include "twistate/dialects.h"
#include "twistate/jump.h"
#include "twistate/seed_search.h"

namespace twistate::cli {
namespace {

struct StreamFacts {
  std::string name;
  std::string_view engine;
  std::string fingerprint;
  std::uint64_t seed;
  std::size_t block_words;
  std::size_t position;  // of the next word in the block, as NumPy and CPython count it
  const Snapshot& extras;
  std::optional<std::uint64_t> searched;  // how far from the seed; empty if not at all
  std::optional<std::uint64_t> words_since_seed;
  std::optional<std::uint64_t> searched_back{};  // for a seed that is not recorded
  std::optional<RecoveredSeed> recovered{};

  // Formats without a seed give 0, so a 0 counts only if the state is proven to come from it.
  [[nodiscard]] bool seed_is_known() const { return seed != 0 || words_since_seed; }
};

// Every search that finds nothing costs time, so the more streams there are, the shorter they get.
// A seed of 0 is mostly no seed, and is not worth the longest search.
std::optional<std::uint64_t> affordable_bound(std::size_t streams, bool deserves_longest) {
  if (streams <= 16) return deserves_longest ? default_search_words : quick_search_words;
  if (streams <= 1000) return std::uint64_t{1} << 20;
  return std::nullopt;
}

// A search for the seed itself takes time in proportion to its bound. So the streams share one, and
// it does not follow --within to where that would be minutes.
std::uint64_t recovery_bound(std::uint64_t searched, bool is_chosen, std::size_t without_seed) {
  constexpr std::uint64_t by_default = 2 * quick_search_words, at_most = 16 * quick_search_words;
  return std::min(searched, (is_chosen ? at_most : by_default) / std::bit_ceil(without_seed));
}

const Snapshot& extras_of(const Snapshot* stream) { return *stream; }
const Snapshot& extras_of(const Snapshot64* /*stream*/) {
  static const Snapshot none;
  return none;
}

// `streams` counts those of all files that are inspected.
std::vector<StreamFacts> gather_facts(const Contents& contents, std::optional<std::uint64_t> within,
                                      std::size_t streams) {
  const auto has_seed = [](const auto& stream) { return stream.second.state.seed != 0; };
  const auto with_seed = std::ranges::count_if(contents.streams, has_seed) +
                         std::ranges::count_if(contents.streams64, has_seed);
  std::vector<StreamFacts> facts;
  const auto add = [&]<class Stream>(const std::string& name, const Stream& stream) {
    const auto& state = stream.state;
    const std::optional<std::uint64_t> bound =
        within ? within : affordable_bound(streams, with_seed == 1 && state.seed != 0);
    facts.push_back({name, EngineOf<Stream>::name, fingerprint(state), state.seed,
                     state.state.size(),
                     state.state.size() + 1 - static_cast<std::size_t>(state.left),
                     extras_of(&stream), bound, bound ? words_since_seed(stream, *bound) : bound});
    if (StreamFacts& added = facts.back(); bound && !added.seed_is_known()) {
      added.searched_back =
          recovery_bound(*bound, within.has_value(), streams - static_cast<std::size_t>(with_seed));
      added.recovered = recover_seed(state, *added.searched_back);
    }
  };
  for (const std::string& name : stream_names(contents)) {
    contents.streams.contains(name) ? add(name, contents.streams.at(name))
                                    : add(name, contents.streams64.at(name));
  }
  return facts;
}

std::string seed_text(const StreamFacts& facts) {
  if (facts.seed_is_known()) return std::to_string(facts.seed);
  if (!facts.searched_back) return "not recorded";
  if (!facts.recovered)
    return "not recorded, and none found within " + bound_text(*facts.searched_back) + " words";
  const auto& [seed, rule, words] = *facts.recovered;
  // SeedSequence hashes whatever it is given to 128 bits.
  const bool may_be_hash = rule == "SeedSequence" && seed.size() > 20;
  return concat(seed, " (not recorded; recovered by the rule ", rule,
                may_be_hash ? ", and may stand for a seed with a spawn key)" : ")");
}

std::string since_seed_text(const StreamFacts& facts) {
  if (facts.recovered) return count_of(facts.recovered->words, "word");
  if (facts.words_since_seed) return count_of(*facts.words_since_seed, "word");
  if (!facts.searched) return "not searched, with so many streams; use --stream or --within";
  if (facts.seed == 0) return "unknown";
  return "not within " + bound_text(*facts.searched) + " words";
}

std::string stream_text(const StreamFacts& facts) {
  const Snapshot& extras = facts.extras;
  std::string text = "\nstream " + printable(facts.name) + "\n";
  const auto add = [&](std::string label, std::string_view value) {
    label.resize(15, ' ');
    text.append("  ").append(label).append(value).append("\n");
  };
  add("valid", "yes");
  add("engine", facts.engine);
  add("dialect", to_string(extras.dialect));
  add("fingerprint", facts.fingerprint);
  add("seed", seed_text(facts));
  add("since the seed", since_seed_text(facts));
  add("position", concat(facts.position, " of ", facts.block_words));
  add("spare normal", extras.spare_normal ? real_text(*extras.spare_normal) : "none");
  if (extras.spare_normal_float32) add("float32 spare", real_text(*extras.spare_normal_float32));
  if (dialect_info(extras.dialect).holds_sample_kind)
    add("sample kind", to_string(extras.sample_kind));
  return text;
}

// That of a JSON checkpoint is there for any tool to read.
bool shows_user(const Contents& contents) { return contents.format == Format::safetensors; }

std::string report_text(const StateFile& file, const std::vector<StreamFacts>& streams) {
  const Contents& contents = file.contents;
  std::string text = display_name(file.path) + ": format " +
                     std::string(to_string(contents.format)) + ", " +
                     count_of(streams.size(), "stream") + and_bookmarks(bookmark_count(contents)) +
                     (contents.user_json.empty() ? "\n" : ", with user data\n");
  const bool has_user = shows_user(contents) && !contents.user_json.empty();
  if (has_user || !contents.arrays.empty() || !contents.labels.empty()) text += "\n";
  if (has_user) {
    constexpr std::size_t columns = 100;
    const std::string line = "user data: " + json_ascii(contents.user_json);
    text += (line.size() > columns ? line.substr(0, columns - 3) + "..." : line) + "\n";
  }
  for (const auto& [name, array] : contents.arrays)
    text += "array " + printable(name) + ": " + to_string(array) + "\n";
  for (const auto& [key, value] : contents.labels)
    text += concat("label ", printable(key), ": ", printable(value), "\n");
  std::size_t passed_over = 0;
  for (const StreamFacts& facts : streams) {
    if (!facts.searched && has_row(contents, facts.name)) {
      ++passed_over;
    } else {
      text += stream_text(facts);
    }
  }
  if (passed_over > 0)
    text += "\nthe arrays' streams are too many to show; use --stream or --json\n";
  for (const auto& [name, reason] : contents.unsupported) {
    text += "\nunsupported " + printable(name) + "\n  " + reason + "\n";
  }
  for (const auto& [name, part] : contents.unread) {
    text += "\nunread " + printable(name) + "\n  " + part.reason + "\n";
  }
  return text;
}

std::string stream_json(const StreamFacts& facts) {
  const Snapshot& extras = facts.extras;
  const auto count = [](std::optional<std::uint64_t> value) {
    return value ? json_string(std::to_string(*value)) : json_null;
  };
  const auto real = [](std::optional<double> value) {
    return value ? real_text(*value) : json_null;
  };
  const std::string recovered = facts.recovered
                                    ? json_object({{"seed", json_string(facts.recovered->seed)},
                                                   {"rule", json_string(facts.recovered->rule)},
                                                   {"words", count(facts.recovered->words)}})
                                    : json_null;
  return json_object({{"valid", json_bool(true)},
                      {"engine", json_string(facts.engine)},
                      {"dialect", json_string(to_string(extras.dialect))},
                      {"fingerprint", json_string(facts.fingerprint)},
                      {"seed", count(facts.seed)},
                      {"seed_known", json_bool(facts.seed_is_known())},
                      {"words_since_seed", count(facts.words_since_seed)},
                      {"within", count(facts.searched)},
                      {"recovered", recovered},
                      {"recovery_within", count(facts.searched_back)},
                      {"position", std::to_string(facts.position)},
                      {"spare_normal", real(extras.spare_normal)},
                      {"spare_normal_float32", real(extras.spare_normal_float32)},
                      {"sample_kind", dialect_info(extras.dialect).holds_sample_kind
                                          ? json_string(to_string(extras.sample_kind))
                                          : json_null}});
}

std::string report_json(const StateFile& file, const std::vector<StreamFacts>& streams) {
  const Contents& contents = file.contents;
  JsonMembers described;
  for (const StreamFacts& facts : streams) described.emplace_back(facts.name, stream_json(facts));
  JsonMembers unread;
  for (const auto& [name, part] : contents.unread)
    unread.emplace_back(name, json_string(part.reason));
  JsonMembers arrays;
  for (const auto& [name, array] : contents.arrays) {
    std::vector<std::string> shape;
    shape.reserve(array.shape.size());
    for (const std::uint64_t length : array.shape) shape.push_back(std::to_string(length));
    arrays.emplace_back(name, json_object({{"type", json_string(to_string(array.type))},
                                           {"shape", json_array(shape)}}));
  }
  JsonMembers report = {{"file", json_string(file.path)},
                        {"format", json_string(to_string(contents.format))},
                        {"streams", json_object(described, JsonLayout::nested)},
                        {"arrays", json_object(arrays, JsonLayout::nested)},
                        {"labels", json_texts(contents.labels)},
                        {"unsupported", json_texts(contents.unsupported)},
                        {"unread", json_object(unread, JsonLayout::nested)},
                        {"holds_more", json_bool(contents.holds_more)},
                        {"has_user_data", json_bool(!contents.user_json.empty())},
                        {"warnings", json_strings(contents.warnings)}};
  if (shows_user(contents))
    report.emplace_back("user",
                        contents.user_json.empty() ? json_null : json_ascii(contents.user_json));
  return json_object(report, JsonLayout::outermost);
}

Exit inspect_folder(const Arguments& arguments) {
  const std::optional<std::uint64_t> within = search_bound(arguments);
  Folder folder(arguments.text("FILE"), arguments);
  std::map<std::string, StateFile> files;
  std::size_t streams = 0, done = 0;
  std::uint64_t bookmarks = 0;
  for (const std::string& name : folder.names()) {
    show_task({"reading files", done++, folder.names().size()});
    std::optional<StateFile> file = folder.read(name);
    if (!file) continue;
    for (auto& entry : file->contents.arrays) entry.second.bytes.reset();  // or it stays open
    streams += stream_count(file->contents);
    bookmarks += bookmark_count(file->contents);
    files.emplace(name, std::move(*file));
  }
  Failures failures;
  folder.settle(failures);
  if (folder.lacks_selection()) require_streams(arguments, {});
  if (files.empty() && failures.empty()) refuse_stateless(folder.root(), folder.names().size());
  std::string text;
  JsonMembers reports;
  done = 0;
  for (const auto& [name, file] : files) {
    show_task({"describing files", done++, files.size()});
    const std::vector<StreamFacts> facts = gather_facts(file.contents, within, streams);
    if (arguments.has("--json")) {
      reports.emplace_back(name, json_inner(report_json(file, facts)));
    } else {
      text += report_text(file, facts) + "\n";
    }
  }
  const std::vector<std::string> passed_over = folder.passed_over();
  text += concat(failures.text(), count_of(streams, "stream"), and_bookmarks(bookmarks), " in ",
                 count_of(files.size(), "file"), "; ", passed_over.size(), " passed over\n");
  print_result(arguments, !arguments.has("--json")
                              ? text
                              : json_object({{"folder", json_string(folder.root())},
                                             {"files", json_object(reports, JsonLayout::nested)},
                                             {"damaged", json_texts(failures.damaged)},
                                             {"unread", json_texts(failures.unread)},
                                             {"passed_over", json_strings(passed_over)}},
                                            JsonLayout::outermost));
  if (failures.empty()) return Exit::done;
  refuse(concat(printable(folder.root()), ": ",
                count_of(failures.damaged.size() + failures.unread.size(), "file"),
                " could not be read"));
}

Exit run_inspect(const Arguments& arguments) {
  if (is_folder(arguments.text("FILE"))) return inspect_folder(arguments);
  const std::optional<std::uint64_t> within = search_bound(arguments);
  StateFile file{arguments.text("FILE"), load_contents(arguments.text("FILE"), arguments)};
  if (arguments.has("--stream")) {
    const AnySnapshot only = file.choose(arguments.text("--stream"));
    put_only_stream(file.contents, file.chosen, only);
  }
  const std::vector<StreamFacts> facts =
      gather_facts(file.contents, within, stream_count(file.contents));
  print_result(arguments,
               arguments.has("--json") ? report_json(file, facts) : report_text(file, facts));
  return Exit::done;
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .summary = "Describe a state file, or those of a folder",
          .details =
              "Shows its format and, for each stream, the engine, the fingerprint, the spare "
              "normal and how many words were drawn since the seed, where that can be proven. A "
              "seed that the file does not record is searched for. A file that is not valid is an "
              "error that names the cause.",
          .parameters = {file_or_folder_parameter(),
                         stream_option("describe this stream alone; in a folder, * is a wildcard"),
                         within_option("up to 2^40, and fewer with many streams"), from_option(),
                         json_flag(), output_option()},
          .tables =
              {{"Exit status",
                {{"0", "done"},
                 {"2",
                  "error; a folder is still described if only some of its files cannot be read"}}}},
          .examples = {"twistate inspect rng_state.pth"},
          .run = run_inspect};
}

}  // namespace twistate::cli
