#include <algorithm>
#include <utility>

#include "commands/commands.h"
#include "folders/folder.h"
#include "folders/steps.h"
#include "json_text.h"
#include "messages.h"
#include "state_file.h"
#include "twistate/compare.h"

namespace twistate::cli {
namespace {

// Leaves one stream in each file, under one name, where the user asks for it or there is no choice.
void pair_up(StateFile& a, StateFile& b, const std::vector<std::string>& names) {
  if (names.size() > 2) refuse("--stream may be given once, or twice: for A and for B");
  const std::size_t in_a = stream_count(a.contents), in_b = stream_count(b.contents);
  if (!names.empty()) {
    const auto name_in = [&](const StateFile& file, const StateFile& other, std::size_t side) {
      const bool needs_no_name =
          names.size() == 1 && file.contents.lone_state && !other.contents.lone_state;
      return needs_no_name ? "" : names[side % names.size()];
    };
    const std::string name_in_b = name_in(b, a, 1);
    a.narrow(name_in(a, b, 0), names[0]);
    b.narrow(name_in_b, names[0]);
  } else if (in_a == 1 && in_b == 1) {
    put_only_stream(b.contents, stream_names(a.contents).front(), b.choose({}));
  } else if (in_a == 0 && in_b == 0 && a.contents.others.size() == 1 &&
             b.contents.others.size() == 1) {
    b.contents.others = {{a.contents.others.begin()->first, b.contents.others.begin()->second}};
  }
}

// A's, if it has the stream.
std::string engine_of(const std::string& name, const Contents& a, const Contents& b) {
  return engine_name(stream_at(has_stream(a, name) ? a : b, name));
}

std::string only_in(Presence presence, const std::string& a, const std::string& b) {
  return "only in " + (presence == Presence::only_in_a ? a : b);
}

// `distance` is in decimal.
std::string apart(std::string_view distance, const std::string& unit, const std::string& a,
                  const std::string& b) {
  const bool is_behind = distance.starts_with('-');
  const std::string size(distance.substr(is_behind ? 1 : 0));
  return b + " is " + size + " " + unit + (size == "1" ? "" : "s") +
         (is_behind ? " behind " : " ahead of ") + a;
}

std::string verdict(const OtherDiff& other, const std::string& a, const std::string& b) {
  if (other.presence != Presence::both) return only_in(other.presence, a, b);
  if (other.identical()) return "identical";
  const bool is_apart = other.distance && *other.distance != 0;
  return (is_apart ? apart(to_string(*other.distance), "step", a, b) : "differs") + "\n  " +
         other.detail;
}

std::string verdict(const StreamDiff& stream, std::uint64_t within, const std::string& a,
                    const std::string& b) {
  if (stream.presence != Presence::both) return only_in(stream.presence, a, b);
  if (stream.identical()) return "identical";
  std::string text = "same position";
  if (!stream.distance) {
    text = "not within " + bound_text(within) + " words of each other";
  } else if (*stream.distance != 0) {
    text = apart(std::to_string(*stream.distance), "word", a, b);
  }
  if (stream.spare_differs) text += "; the spare normal differs";
  if (stream.sample_kind_differs) text += "; the sample kind differs";
  return text;
}

std::string report_text(const Diff& difference, const Contents& from, const Contents& to,
                        const std::string& a, const std::string& b) {
  std::string text;
  for (const auto& [name, stream] : difference.streams) {
    const std::string engine = engine_of(name, from, to);
    if (stream.engine_differs) {
      text += concat(printable(name), ": ", a, " is ", engine, ", and ", b, " is ",
                     engine_of(name, to, from), "\n");
    } else {
      text += concat(printable(name), engine == EngineOf<Snapshot>::name ? "" : " (" + engine + ")",
                     ": ", verdict(stream, difference.within, a, b), "\n");
    }
    if (!stream.hint.empty()) text += "  " + stream.hint + "\n";
  }
  for (const auto& [name, other] : difference.others) {
    text += printable(name + " (" + other.generator + "): ") + verdict(other, a, b) + "\n";
  }
  for (const auto& [name, array] : difference.arrays) {
    text += concat(printable(name), " (array): ",
                   array.presence != Presence::both ? only_in(array.presence, a, b)
                   : array.identical()              ? "identical"
                                                    : "differs\n  " + array.detail,
                   "\n");
  }
  for (const auto& [name, reason] : difference.unread) {
    text += printable(name) + ": not compared: " + reason + "\n";
  }
  return text.empty() ? "neither file has a stream\n" : text;
}

std::string side_json(Presence presence) {
  if (presence == Presence::both) return json_null;
  return json_string(presence == Presence::only_in_a ? "A" : "B");
}

std::string report_json(const Diff& difference, const Contents& a, const Contents& b) {
  JsonMembers streams;
  for (const auto& [name, stream] : difference.streams) {
    streams.emplace_back(
        name,
        json_object({{"engine", json_string(engine_of(name, a, b))},
                     {"engine_differs", json_bool(stream.engine_differs)},
                     {"distance",
                      stream.distance ? json_string(std::to_string(*stream.distance)) : json_null},
                     {"identical", json_bool(stream.identical())},
                     {"spare_differs", json_bool(stream.spare_differs)},
                     {"sample_kind_differs", json_bool(stream.sample_kind_differs)},
                     {"only_in", side_json(stream.presence)},
                     {"hint", stream.hint.empty() ? json_null : json_string(stream.hint)}}));
  }
  JsonMembers others;
  for (const auto& [name, other] : difference.others) {
    others.emplace_back(
        name,
        json_object(
            {{"generator", json_string(other.generator)},
             {"distance", other.distance ? json_string(to_string(*other.distance)) : json_null},
             {"identical", json_bool(other.identical())},
             {"only_in", side_json(other.presence)},
             {"detail", other.detail.empty() ? json_null : json_string(other.detail)}}));
  }
  JsonMembers arrays;
  for (const auto& [name, array] : difference.arrays) {
    arrays.emplace_back(
        name,
        json_object({{"identical", json_bool(array.identical())},
                     {"only_in", side_json(array.presence)},
                     {"detail", array.detail.empty() ? json_null : json_string(array.detail)}}));
  }
  return json_object({{"identical", json_bool(difference.identical())},
                      {"within", json_string(std::to_string(difference.within))},
                      {"streams", json_object(streams, JsonLayout::nested)},
                      {"others", json_object(others, JsonLayout::nested)},
                      {"arrays", json_object(arrays, JsonLayout::nested)},
                      {"unread", json_texts(difference.unread)}},
                     JsonLayout::outermost);
}

// Holds one pair of files, or of a series' steps, at a time.
class FolderDiff {
 public:
  explicit FolderDiff(const Arguments& arguments)
      : arguments_(arguments),
        a_(arguments.text("A"), arguments),
        b_(arguments.text("B"), arguments) {}

  Exit run() {
    static_cast<void>(search_bound(arguments_));  // a bad one is no fault of a step
    if (arguments_.all("--stream").size() > 1)
      refuse("with folders, --stream may be given once; it may have wildcards");
    const std::size_t files = compare_all();
    a_.settle(failures_, &b_);
    b_.settle(failures_, &a_);
    std::erase_if(only_in_, [&](const auto& entry) {
      return a_.has_failed(entry.first) || b_.has_failed(entry.first);
    });
    if (steps_ == 0 && a_.lacks_selection() && b_.lacks_selection())
      require_streams(arguments_, {});
    if (compared_ == 0 && only_in_.empty() && failures_.empty())
      refuse_stateless(a_.root() + " and " + b_.root(), files);
    print_result(arguments_, arguments_.has("--json") ? json() : text());
    return is_identical() ? Exit::done : Exit::found_something;
  }

 private:
  std::size_t compare_all() {
    std::set<std::string> names = a_.names();
    names.insert(b_.names().begin(), b_.names().end());
    std::map<std::string, std::uint64_t> steps = steps_in(a_);
    steps.merge(steps_in(b_));
    std::set<std::string> shards_a, shards_b;
    for (const auto& [name, number] : steps) {
      FoundStep a = find_step(a_, name, number, failures_),
                b = find_step(b_, name, number, failures_);
      if (!compare_step(name, a, b)) continue;
      shards_a.merge(a.files);
      shards_b.merge(b.files);
    }
    Progress progress(names.size(), "files", false);
    std::size_t done = 0;
    for (const std::string& name : names) {
      std::optional<StateFile> a = shards_a.contains(name) ? std::nullopt : a_.read(name);
      std::optional<StateFile> b = shards_b.contains(name) ? std::nullopt : b_.read(name);
      if (a && b) {
        if (!arguments_.has("--stream")) pair_up(*a, *b, {});
        report(name, compare(a->contents, b->contents), a->contents, b->contents);
      } else if (a || b) {
        only_in_[name] = a ? Presence::only_in_a : Presence::only_in_b;
      }
      progress.update(++done);
    }
    return a_.names().size() + b_.names().size();
  }

  // Returns whether that accounts for their shards.
  bool compare_step(const std::string& name, const FoundStep& a, const FoundStep& b) {
    if (!a.saved || !b.saved) {
      if ((a.saved && !b.has_failed) || (b.saved && !a.has_failed))
        only_in_[name] = a.saved ? Presence::only_in_a : Presence::only_in_b;
      return true;
    }
    try {
      std::optional<StepPair> pair = pair_steps(*a.saved, *b.saved, arguments_.all("--stream"));
      if (!pair) return false;
      Diff difference = compare(pair->a, pair->b);
      difference.arrays = std::move(pair->arrays);
      if (a.saved->shard().user_json() != b.saved->shard().user_json())
        note(printable(name) + ": the user data differ, but only states in them count");
      report(name, difference, pair->a, pair->b);
      ++steps_;
    } catch (const Error& error) {
      failures_.unread.emplace_back(name, concat(printable(name), ": ", error.what()));
    }
    return true;
  }

  Diff compare(const Contents& a, const Contents& b) {
    // A search that finds nothing is the slow one, so they get shorter as more fail.
    Diff difference =
        diff(a, b, search_bound(arguments_).value_or(default_audit_words(unrelated_)));
    for (const auto& entry : difference.streams) unrelated_ += entry.second.distance ? 0 : 1;
    return difference;
  }

  void report(const std::string& name, const Diff& difference, const Contents& a,
              const Contents& b) {
    ++compared_;
    differing_ += difference.identical() ? 0 : 1;
    if (arguments_.has("--json")) {
      reports_.emplace_back(name, json_inner(report_json(difference, a, b)));
      return;
    }
    const auto is_shared = [](const auto& entry) {
      return entry.second.presence == Presence::both;
    };
    if (difference.identical() && std::ranges::all_of(difference.others, is_shared)) {
      text_ += printable(name) + ": identical\n";
      return;
    }
    text_ += printable(name) + ":\n";
    for (const char c : report_text(difference, a, b, printable(a_.root()), printable(b_.root()))) {
      text_.append(text_.ends_with('\n') ? 2 : 0, ' ').append(1, c);
    }
  }

  [[nodiscard]] bool is_identical() const {
    return differing_ == 0 && only_in_.empty() && failures_.empty();
  }

  [[nodiscard]] std::vector<std::string> passed_over() const {
    std::vector<std::string> paths = a_.passed_over();
    std::ranges::move(b_.passed_over(), std::back_inserter(paths));
    return paths;
  }

  [[nodiscard]] std::string text() const {
    std::string text = text_;
    for (const auto& [name, side] : only_in_) {
      const bool is_in_both = a_.names().contains(name) && b_.names().contains(name);
      text += concat(printable(name), is_in_both ? ": has states " : ": ",
                     only_in(side, printable(a_.root()), printable(b_.root())), "\n");
    }
    std::vector<std::string> pairs;
    if (steps_ > 0) pairs.push_back(count_of(steps_, "pair") + " of steps");
    if (steps_ == 0 || compared_ > steps_)
      pairs.push_back(count_of(compared_ - steps_, "pair") + " of files");
    return concat(text, failures_.text(), join(pairs, " and "), ": ", differing_, " different; ",
                  only_in_.size(), " on one side only, ",
                  failures_.damaged.size() + failures_.unread.size(), " not read, ",
                  passed_over().size(), " passed over\n");
  }

  [[nodiscard]] std::string json() const {
    JsonMembers sides;
    for (const auto& [name, side] : only_in_) sides.emplace_back(name, side_json(side));
    return json_object({{"identical", json_bool(is_identical())},
                        {"files", json_object(reports_, JsonLayout::nested)},
                        {"only_in", json_object(sides, JsonLayout::nested)},
                        {"damaged", json_texts(failures_.damaged)},
                        {"unread", json_texts(failures_.unread)},
                        {"passed_over", json_strings(passed_over())}},
                       JsonLayout::outermost);
  }

  const Arguments& arguments_;
  Folder a_, b_;
  std::size_t compared_ = 0, steps_ = 0, differing_ = 0, unrelated_ = 0;
  std::string text_;
  JsonMembers reports_;
  std::map<std::string, Presence> only_in_;
  Failures failures_;
};

// As for diff(1), a folder opposite a file stands for its file of the same name.
std::string file_opposite(const std::string& path, const std::string& other) {
  if (!is_folder(path)) return path;
  std::error_code ignored;
  if (other == standard_stream) refuse("standard input cannot be compared with a folder");
  if (!std::filesystem::exists(other, ignored))
    refuse(printable(other) + ": there is no such file or folder", ErrorCode::not_found);
  return path / std::filesystem::path(other).filename();
}

Exit run_diff(const Arguments& arguments) {
  if (is_folder(arguments.text("A")) && is_folder(arguments.text("B")))
    return FolderDiff(arguments).run();
  if (const std::optional<Exit> exit = diff_traces(arguments)) return *exit;
  const std::uint64_t within = search_bound(arguments).value_or(default_search_words);
  if (arguments.text("A") == standard_stream && arguments.text("B") == standard_stream) {
    refuse("only one of A and B can be standard input");
  }
  const std::vector<std::string> names = arguments.all("--stream");
  const std::string path_a = file_opposite(arguments.text("A"), arguments.text("B"));
  const std::string path_b = file_opposite(arguments.text("B"), arguments.text("A"));
  if (is_same_file(path_a, arguments.text("--output", standard_stream)) ||
      is_same_file(path_b, arguments.text("--output", standard_stream))) {
    refuse(printable(arguments.text("--output")) + ": the report would replace this state file");
  }
  StateFile a = StateFile::examine(path_a, arguments, names.empty() ? "" : names[0]);
  StateFile b = StateFile::examine(path_b, arguments, names.empty() ? "" : names.back());
  pair_up(a, b, names);
  const Diff difference = diff(a.contents, b.contents, within);
  const auto label = [&](const StateFile& file) {
    return display_name(file.path) + (names.size() == 2 ? ":" + printable(file.chosen) : "");
  };
  print_result(arguments, arguments.has("--json") ? report_json(difference, a.contents, b.contents)
                                                  : report_text(difference, a.contents, b.contents,
                                                                label(a), label(b)));
  return difference.identical() ? Exit::done : Exit::found_something;
}

}  // namespace

Command diff_command() {
  Parameter stream = stream_option(
      "compare this stream alone; given twice, one of A and one of B; with folders, * is a "
      "wildcard");
  stream.repeats = true;
  return {
      .name = "diff",
      .summary = "Tell how many words apart two states are",
      .details =
          "Streams are paired by name, unless each file has just one. The distance runs from A "
          "to B, so advancing A by it gives B. GPU states and NumPy's other generators are "
          "compared where both files have them. A binary checkpoint's arrays count too, and "
          "labels and user data without states do not. The files of two folders are paired by "
          "relative path, and those without states are passed over. The steps of a series are "
          "paired by "
          "number, with their shards joined, whatever ranks saved them. Opposite a file, a folder "
          "stands for its file of that name. Of two traces, it names the first call at which "
          "they part.",
      .parameters = {file_or_folder_parameter("A"), file_or_folder_parameter("B"), stream,
                     within_option("2^40, and fewer in folders once many searches have failed"),
                     from_option(), json_flag(), output_option()},
      .tables = {{"Exit status",
                  {{"0", "no difference"},
                   {"1",
                    "a difference, a stream or an array on one side only, a part or a folder's "
                    "file that could not be compared, or a trace that is cut short"},
                   {"2", "error, such as A or B that cannot be read"}}}},
      .examples = {"twistate diff unbroken/rng_state.pth resumed/rng_state.pth",
                   "twistate diff unbroken resumed"},
      .run = run_diff};
}

}  // namespace twistate::cli
