// A job whose ranks are threads, and the folder that it saves to.
#pragma once

#include <barrier>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <set>
#include <thread>

#include "support/support.h"
#include "twistate/series.h"

namespace twistate::test {

namespace fs = std::filesystem;

using Names = std::set<std::string>;

inline std::string shard_name(int step, int shard = 0, int shards = 1, int attempt = 1) {
  char name[100];
  std::snprintf(name, sizeof name, "step-%010d.try-%d.shard-%d-of-%d.safetensors", step, attempt,
                shard, shards);
  return name;
}

struct Folder {
  Folder() {
    std::string pattern = fs::temp_directory_path() / "twistate-XXXXXX";
    REQUIRE(::mkdtemp(pattern.data()) != nullptr);
    path = fs::path(pattern) / "run";
  }
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path.parent_path(), ignored);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  [[nodiscard]] Names names() const {
    Names found;
    for (const auto& entry : fs::directory_iterator(path)) found.insert(entry.path().filename());
    return found;
  }

  fs::path path;
};

inline void flip_bit(const fs::path& path, std::uintmax_t offset) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  const int byte = file.seekg(static_cast<std::streamoff>(offset)).get();
  REQUIRE(file.seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(byte ^ 1)).good());
}
inline void damage(const fs::path& path) { flip_bit(path, fs::file_size(path) - 1); }

// Gives what each rank threw, or an empty text.
inline std::vector<std::string> run_ranks(int count, const std::function<void(const Ranks&)>& job) {
  const auto size = static_cast<std::size_t>(count);
  std::barrier meeting(count);
  std::vector<const void*> offered(size);
  std::vector<std::string> errors(size);
  const auto run = [&](std::size_t rank) {
    const auto all_gather = [&](const void* mine, void* all, std::size_t bytes) {
      offered[rank] = mine;
      meeting.arrive_and_wait();
      for (std::size_t i = 0; i < size; ++i)
        std::memcpy(static_cast<char*>(all) + i * bytes, offered[i], bytes);
      meeting.arrive_and_wait();
    };
    try {
      job({static_cast<int>(rank), count, all_gather});
    } catch (const std::exception& error) {
      errors[rank] = error.what();
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(size);
  for (std::size_t rank = 0; rank < size; ++rank) threads.emplace_back(run, rank);
  for (std::thread& thread : threads) thread.join();
  return errors;
}

inline void check_ranks(int count, const std::function<void(const Ranks&)>& job) {
  for (const std::string& error : run_ranks(count, job)) CHECK(error == "");
}

// Row i of a step's array "x" is 1000 * step + i.
inline std::vector<std::uint64_t> rows_of(std::uint64_t step, Rows rows) {
  std::vector<std::uint64_t> x(rows.count);
  std::iota(x.begin(), x.end(), 1000 * step + rows.first);
  return x;
}

inline void save_step(Series& series, std::uint64_t step, Rows rows = {0, 10}) {
  const std::vector<std::uint64_t> x = rows_of(step, rows);
  CheckpointWriter checkpoint;
  checkpoint.add_array("x", x);
  series.save(step, checkpoint);
}

inline void save_on(int count, const Folder& folder, std::uint64_t step, std::uint64_t rows = 10) {
  check_ranks(count, [&](const Ranks& ranks) {
    Series series(folder.path, {.ranks = ranks});
    save_step(series, step, ranks.share(rows));
  });
}

// Checks that it resumes from `step` with the right rows, and gives "STEP: reason" lines.
inline std::string resume_from(std::uint64_t step, Series& series, const Ranks& ranks = {}) {
  std::string heard;
  const std::optional<SavedStep> saved = series.resume(
      [&](const SkippedStep& s) { heard += std::to_string(s.step) + ": " + s.reason + "\n"; });
  if (!saved) throw std::runtime_error("it started afresh");
  CHECK(saved->step() == step);
  const Rows mine = ranks.share(saved->array("x").rows());
  CHECK(saved->read<std::uint64_t>("x", mine) == rows_of(step, mine));
  return heard;
}

// The same on that many ranks, which must all hear the same.
inline std::string resume_on(int count, const Folder& folder, std::uint64_t step) {
  std::vector<std::string> heard(static_cast<std::size_t>(count));
  check_ranks(count, [&](const Ranks& ranks) {
    Series series(folder.path, {.ranks = ranks});
    heard[static_cast<std::size_t>(ranks.rank)] = resume_from(step, series, ranks);
  });
  for (const std::string& text : heard) CHECK(text == heard[0]);
  return heard[0];
}

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != text.npos;
}

inline void ignore_skip(const SkippedStep& /*skipped*/) {}

}  // namespace twistate::test
