#include "folders/folder.h"

#include <fnmatch.h>

#include <algorithm>
#include <bit>

#include "base/file_marks.h"
#include "file_head.h"
#include "folders/names.h"
#include "folders/ranks.h"
#include "messages.h"
#include "twistate/files.h"

namespace twistate::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_log_bytes = 1 << 20;

bool has_states(const Contents& contents) {
  return stream_count(contents) > 0 || !contents.others.empty() || !contents.arrays.empty();
}

// About half of a state's words have their top bit, unlike a column of indices, counts or times.
bool has_random_words(const auto& streams) {
  return std::ranges::all_of(streams, [](const auto& entry) {
    const auto& words = entry.second.state.state;
    const auto is_high = [](auto word) { return std::countl_zero(word) == 0; };
    return 4 * std::ranges::count_if(words, is_high) > std::ssize(words);
  });
}

bool matches(const std::string& name, const std::string& pattern) {
  return pattern == name || ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool may_be_sound(const Error& error) {
  return error.code() == ErrorCode::unsupported || error.code() == ErrorCode::limit_exceeded;
}

// As a pickle, a torch.save file or one of ours does.
bool starts_like_a_container(const std::string& path) {
  const std::string head = file_head(path, 256);
  const auto has = [&](std::string_view part) { return head.find(part) != head.npos; };
  return looks_like_pickle(head) || (looks_like_zip(head) && has("data.pkl")) || has("\"twistate");
}

// PyTorch's tutorials name a torch.save file ".tar", and data sets come in real ones.
Prospect prospect_at(const std::string& path) {
  const bool is_misnamed = path.ends_with(".tar") && starts_like_a_container(path);
  return is_misnamed ? Prospect::possible : prospect_of(path);
}

bool contains(const fs::path& folder, const fs::path& path) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return path != standard_stream && fs::is_directory(path, ignored);
}

bool is_selected(const std::string& name, const std::vector<std::string>& patterns) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return matches(name, pattern);
         });
}

bool select_streams(Contents& contents, const std::vector<std::string>& patterns,
                    std::set<std::string>& used) {
  if (patterns.empty() || contents.lone_state) {
    used.insert(patterns.begin(), patterns.end());
    return true;
  }
  const auto is_unwanted = [&](const auto& entry) {
    bool is_wanted = false;
    for (const std::string& pattern : patterns) {
      if (!matches(entry.first, pattern)) continue;
      used.insert(pattern);
      is_wanted = true;
    }
    return !is_wanted;
  };
  std::erase_if(contents.streams, is_unwanted);
  std::erase_if(contents.streams64, is_unwanted);
  std::erase_if(contents.others, is_unwanted);
  std::erase_if(contents.unsupported, [&](const UnsupportedEntry& entry) {
    return !contents.others.contains(entry.name);
  });
  std::erase_if(contents.unread, is_unwanted);
  std::erase_if(contents.arrays, [&](const auto& entry) {
    const bool has_unlisted_streams = is_stream(entry.second.type) && entry.second.bytes;
    return is_unwanted(entry) && !has_unlisted_streams;
  });
  return has_states(contents) || !contents.unread.empty();
}

void Failures::add(const std::string& path, const Error& error) {
  (may_be_sound(error) ? unread : damaged).emplace_back(path, error.what());
}

std::string Failures::text() const {
  std::string text;
  for (const auto& entry : damaged) text += "damaged: " + entry.second + "\n";
  for (const auto& entry : unread) text += "unread: " + entry.second + "\n";
  return text;
}

Folder::Folder(std::string root, const Arguments& arguments)
    : root_(std::move(root)),
      options_{.allow_no_streams = true, .allow_streams64 = true},
      patterns_(arguments.all("--stream")),
      output_(arguments.text("--output", standard_stream)) {
  if (arguments.has("--from")) options_.format = parse_format(arguments.text("--from"));
  std::vector<fs::path> way;
  std::set<fs::path> links;
  list("", way, links);
  if (!errors_.empty() && errors_.begin()->first.empty())
    refuse(errors_.begin()->second.what(), ErrorCode::io);
}

std::string Folder::path(const std::string& name) const {
  return name.empty() ? root_ : (fs::path(root_) / name).string();
}

// `way` has the real paths of the folders above. A link back to any is a loop. No link is followed
// twice, or folders that link to each other would be listed along every route.
void Folder::list(const std::string& prefix, std::vector<fs::path>& way,
                  std::set<fs::path>& links) {
  std::error_code error, ignored;
  const fs::path real = fs::canonical(path(prefix), error);
  const auto is_below = [&](const fs::path& above) { return contains(real, above); };
  if (!error && std::ranges::any_of(way, is_below)) return;
  folders_.insert(prefix);
  std::set<std::string> folders;
  fs::directory_iterator entry;
  if (!error) entry = fs::directory_iterator(real, error);
  for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    show_task({"listing files", names_.size(), 0});
    const std::string name = entry->path().filename();
    if (is_ignored(name)) continue;
    if (!entry->is_directory(ignored)) {
      names_.insert(prefix + name);
    } else if (!entry->is_symlink(ignored) || links.insert(entry->path()).second) {
      folders.insert(name);
    }
  }
  if (error) {
    unlisted_.insert(prefix);
    errors_.emplace(prefix, Error(ErrorCode::unsupported,
                                  concat(printable(path(prefix)),
                                         ": cannot list the folder: ", error.message())));
  }
  way.push_back(real);
  for (const std::string& name : folders) list(prefix + name + "/", way, links);
  way.pop_back();
}

std::optional<StateFile> Folder::open(const std::string& name) {
  const Prospect prospect = prospect_at(path(name));
  if (prospect == Prospect::never) return std::nullopt;
  StateFile file{path(name)};
  const std::string place = printable(file.path) + ": ";
  std::error_code ignored;
  if (prospect == Prospect::log && fs::file_size(file.path, ignored) > max_log_bytes)
    return std::nullopt;
  // Reading a pipe could take forever.
  if (fs::is_other(file.path, ignored))
    refuse(place + "it is not a regular file", ErrorCode::unsupported);
  if (is_idle_distcp(file.path)) return std::nullopt;
  Contents& contents = file.contents = load(file.path, options_);
  if (!has_states(contents)) {
    if (!contents.unread.empty()) {
      const auto& [part, unread] = *contents.unread.begin();
      refuse(concat(place, quote(part), ": ", unread.reason), ErrorCode::unsupported);
    }
    if (prospect == Prospect::certain)
      refuse(place + "found no MT19937 state", ErrorCode::unsupported);
    return std::nullopt;
  }
  // A state that was printed to a log would repeat the one that was saved.
  if (prospect == Prospect::log && (!contents.lone_state || contents.holds_more)) {
    warn(place + "passed over as a log or table, but it holds a state; name the file to read it");
    return std::nullopt;
  }
  if (prospect == Prospect::log &&
      !(has_random_words(contents.streams) && has_random_words(contents.streams64)))
    return std::nullopt;
  if (!select_streams(contents, patterns_, used_patterns_)) {
    has_unselected_ = true;
    if (prospect == Prospect::certain)
      refuse(place + "it has no stream " + join(patterns_, " or "), ErrorCode::unsupported);
    return std::nullopt;
  }
  return file;
}

std::optional<StateFile> Folder::read(const std::string& name) {
  if (!names_.contains(name)) return std::nullopt;
  std::optional<StateFile> file;
  try {
    file = open(name);
  } catch (const Error& error) {
    // A file that we may not read is not therefore damaged.
    const ErrorCode code = error.code() == ErrorCode::io ? ErrorCode::limit_exceeded : error.code();
    errors_.emplace(name, Error(code, error.what()));
    return std::nullopt;
  }
  if (!file) {
    stateless_.insert(name);
    return std::nullopt;
  }
  if (is_same_file(file->path, output_))
    refuse(printable(output_) + ": the report would replace this state file");
  for (const std::string& warning : file->contents.warnings) warn(warning);
  holders_.insert(name);
  holder_patterns_.insert(without_numbers(name));
  return file;
}

bool Folder::is_suspect(const std::string& name, const Error& error) const {
  if (unlisted_.contains(name) || holder_patterns_.contains(without_numbers(name))) return true;
  const Prospect prospect = prospect_at(path(name));
  if (prospect != Prospect::unknown) return prospect > Prospect::unknown;
  // A link to a step on a disk that is not mounted.
  if (error.code() == ErrorCode::not_found) return step_of(name + "/").folder == name;
  return error.code() == ErrorCode::invalid_state || error.code() == ErrorCode::limit_exceeded ||
         starts_like_a_container(path(name));
}

void Folder::settle(Failures& failures, const Folder* twin) {
  std::erase_if(errors_, [&](const auto& entry) {
    const auto& [name, error] = entry;
    if (is_suspect(name, error) ||
        (twin && twin->holder_patterns_.contains(without_numbers(name)))) {
      failures.add(path(name), error);
      holders_.insert(name);
      return false;
    }
    stateless_.insert(name);
    return true;
  });
}

std::vector<std::string> Folder::passed_over() const {
  std::vector<std::string> paths;
  paths.reserve(stateless_.size());
  for (const std::string& name : stateless_) paths.push_back(path(name));
  return paths;
}

void refuse_stateless(const std::string& where, std::size_t files) {
  refuse(concat(printable(where), ": found no state in ", count_of(files, "file")),
         ErrorCode::not_found);
}

void require_streams(const Arguments& arguments, const std::set<std::string>& used) {
  for (const std::string& pattern : arguments.all("--stream")) {
    if (!used.contains(pattern))
      refuse("no file has a stream " + quote(pattern), ErrorCode::not_found);
  }
}

}  // namespace twistate::cli
