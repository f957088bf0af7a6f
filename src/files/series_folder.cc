#include "files/series_folder.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "files/descriptor.h"
#include "twistate/series.h"

namespace twistate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view ending = ".safetensors";
constexpr std::string_view mark_ending = ".first";

struct Shard {
  Save save;
  int index;
};

// Takes `before` and a number off the front of `text`.
template <class Number>
bool take(std::string_view& text, std::string_view before, Number& number) {
  if (!text.starts_with(before)) return false;
  text.remove_prefix(before.size());
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
  return error == std::errc();
}

// Only a name that a save would have given.
std::optional<Shard> shard_named(std::string_view name) {
  Save save{};
  int index = 0;
  std::string_view rest = name;
  const bool is_ours = take(rest, "step-", save.step) && take(rest, ".try-", save.attempt) &&
                       take(rest, ".shard-", index) && take(rest, "-of-", save.shards) &&
                       index >= 0 && index < save.shards && save.shards <= max_ranks &&
                       save.name(index) == name;
  return is_ours ? std::optional(Shard{save, index}) : std::nullopt;
}

// The name that TemporaryFile gives a shard while it is written.
bool is_unfinished_shard(std::string_view name) {
  const std::size_t end = name.find(ending);
  if (end == name.npos || !name.starts_with('.')) return false;
  std::string_view rest = name.substr(end + ending.size());
  std::uint64_t number = 0;
  return shard_named(name.substr(1, end + ending.size() - 1)) && take(rest, ".", number) &&
         take(rest, "-", number) && rest == ".tmp";
}

std::string mark_name(const Save& save) { return concat(".", save.name(0), mark_ending); }

std::optional<Save> save_marked_by(std::string_view name) {
  if (!name.ends_with(mark_ending)) return std::nullopt;
  const std::optional<Shard> shard =
      shard_named(name.substr(1, name.size() - 1 - mark_ending.size()));
  return shard && mark_name(shard->save) == name ? std::optional(shard->save) : std::nullopt;
}

// It may lead to a disk that is not mounted, so it is no reason to start afresh.
bool has_link_to_nowhere(const fs::path& folder) {
  std::error_code ignored;
  fs::path path;
  return std::any_of(folder.begin(), folder.end(), [&](const fs::path& part) {
    return fs::is_symlink(path /= part, ignored) && !fs::exists(path, ignored);
  });
}

std::string say_missing(const std::string& folder, const Save& save, const std::set<int>& found) {
  const int missing = save.shards - static_cast<int>(found.size());
  if (missing == 0) return {};
  int first = 0;
  while (found.contains(first)) ++first;
  return concat(printable(save.path(folder, first)), " is missing",
                missing == 1 ? "" : concat(", one of ", missing, " such shards"));
}

void check(const std::error_code& error, const std::string& path, std::string_view action) {
  if (error) fail(ErrorCode::io, printable(path), ": ", action, ": ", error.message());
}

// Throws if there is no telling.
bool is_file(const fs::directory_entry& entry) {
  std::error_code error;
  const bool is_regular = entry.is_regular_file(error);
  if (error != std::errc::no_such_file_or_directory)
    check(error, entry.path(), "cannot look at it");
  return is_regular;
}

}  // namespace

std::string Save::name(int shard) const {
  std::string digits = concat(step);
  digits.insert(0, 10 - std::min<std::size_t>(digits.size(), 10), '0');
  return concat("step-", digits, ".try-", attempt, ".shard-", shard, "-of-", shards, ending);
}

std::string Save::path(const std::string& folder, int shard) const {
  return fs::path(folder) / name(shard);
}

std::string label_of(const CheckpointReader& shard, const std::string& key) {
  const auto found = shard.labels().find(key);
  return found == shard.labels().end() ? "" : found->second;
}

Listing list_series(const std::string& folder) {
  Listing listing;
  std::map<Save, std::set<int>, std::greater<>> shards;
  std::set<Save> marked;
  std::error_code error;
  fs::directory_iterator entry(folder, error);
  if (error == std::errc::no_such_file_or_directory && !has_link_to_nowhere(folder)) return {};
  for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (const std::optional<Shard> shard = shard_named(name)) {
      std::set<int>& found = shards[shard->save];
      if (is_file(*entry)) found.insert(shard->index);
    } else if (is_unfinished_shard(name)) {
      listing.unfinished.push_back(entry->path());
    } else if (const std::optional<Save> first = save_marked_by(name)) {
      marked.insert(*first);
      listing.marks.push_back(entry->path());
    }
  }
  check(error, folder, "cannot list the folder");
  for (const auto& [save, found] : shards) {
    std::string missing = say_missing(folder, save, found);
    const bool is_false_start = !missing.empty() && marked.contains(save);
    if (is_false_start) missing += ", since the folder's first save was cut short";
    listing.saves.push_back({save, missing, is_false_start});
  }
  return listing;
}

void make_folder(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  check(error, folder, "cannot make the folder");
}

std::string mark_as_first(const std::string& folder, const Save& save) {
  std::string path = fs::path(folder) / mark_name(save);
  if (!Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)))
    fail_with_errno(concat(printable(path), ": cannot create it"));
  return path;
}

void remove_marks(const std::string& folder, const std::vector<std::string>& paths) {
  if (paths.empty()) return;
  for (const std::string& path : paths) {
    std::error_code error;
    fs::remove(path, error);
    check(error, path, "the new step is saved, but this file cannot be removed");
  }
  // Or a power cut could bring one back. Not every file system can flush a folder.
  const Descriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (opened) ::fsync(opened.number());
}

void remove_shard(const std::string& folder, const Save& save, int shard) {
  const std::string path = save.path(folder, shard);
  std::error_code error;
  if (!fs::is_regular_file(fs::symlink_status(path, error))) return;
  try {
    if (label_of(CheckpointReader(path), name_label) != save.name(shard)) return;
  } catch (const Error& unread) {
    if (unread.code() != ErrorCode::invalid_format) return;
  }
  fs::remove(path, error);
  check(error, path, "the new step is saved, but this older file cannot be removed");
}

}  // namespace twistate
