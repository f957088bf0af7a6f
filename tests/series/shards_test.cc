// A series saved and resumed by several ranks.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "series/job.h"

namespace twistate::test {
namespace {

TEST_CASE("shares are even, in order, and leave nothing out") {
  for (const std::uint64_t rows : {std::uint64_t{0}, std::uint64_t{5}, ~std::uint64_t{0}}) {
    std::uint64_t next = 0;
    for (int rank = 0; rank < 7; ++rank) {
      const Rows share = Ranks{rank, 7}.share(rows);
      CHECK(share.first == next);
      CHECK(share.count - rows / 7 <= 1);
      next += share.count;
    }
    CHECK(next == rows);
  }
}

TEST_CASE("any number of ranks resumes from any number, and all see one rank's damage") {
  constexpr std::uint64_t rows = 100'000;
  for (const int savers : {1, 4}) {
    const Folder folder;
    save_on(3, folder, 1, 2);
    save_on(savers, folder, 2, rows);
    for (const int readers : {1, 3, 4, 9}) {
      CHECK(resume_on(readers, folder, 2) == "");
      for (int shard = 0; shard < savers; ++shard) {
        const fs::path path = folder.path / shard_name(2, shard, savers);
        const std::uintmax_t size = fs::file_size(path);
        for (const std::uintmax_t offset : {std::uintmax_t{40}, size / 4, size / 2, size - 1}) {
          flip_bit(path, offset);
          CHECK(resume_on(readers, folder, 1).starts_with("2: " + path.string()));
          flip_bit(path, offset);
        }
      }
    }
  }
}

TEST_CASE("streams are read one by one across shards, by their rows in the joined array") {
  const Folder folder;
  check_ranks(3, [&](const Ranks& ranks) {
    const Rows mine = ranks.share(10);
    CheckpointWriter shard;
    shard.add_streams("agents", mine.count,
                      [&](std::size_t i) { return Engine64(mine.first + i); });
    Series(folder.path, {.ranks = ranks}).save(1, shard);
  });
  const std::optional<SavedStep> found = Series(folder.path).resume(ignore_skip);
  if (!found) throw std::runtime_error("no step");
  const SavedStep& saved = *found;
  std::vector<std::uint64_t> rows;
  saved.read_streams<Snapshot64>("agents", {2, 6}, [&](std::uint64_t row, const Snapshot64& one) {
    CHECK(one.state == Engine64(row).snapshot());
    rows.push_back(row);
  });
  CHECK(rows == rows_of(0, {2, 6}));
}

#ifdef __linux__
TEST_CASE("a rank reads only its share") {
  const auto bytes_read = [] {
    std::string label;
    std::uint64_t bytes = 0;
    std::ifstream("/proc/thread-self/io") >> label >> bytes;
    return bytes;
  };
  constexpr std::uint64_t rows = 1 << 21;
  for (const int savers : {1, 3, 16}) {
    const Folder folder;
    save_on(savers, folder, 1, rows);
    check_ranks(8, [&](const Ranks& ranks) {
      Series series(folder.path, {.ranks = ranks});
      const std::uint64_t before = bytes_read();
      resume_from(1, series, ranks);
      // Once to check it and once to load it, in whole blocks.
      CHECK(bytes_read() - before < 5 * sizeof(std::uint64_t) * ranks.share(rows).count / 2);
    });
  }
}
#endif

TEST_CASE("shards of other tries, counts of ranks and runs complete no step") {
  const Folder folder;
  const Folder elsewhere;
  save_on(2, folder, 1);
  save_on(2, folder, 2);
  const auto keep_aside = [&](const std::string& name) {
    fs::rename(folder.path / name, folder.path / (name + ".aside"));
  };
  const auto bring_back = [&](const std::string& name) {
    fs::rename(folder.path / (name + ".aside"), folder.path / name);
  };
  keep_aside(shard_name(2, 1, 2));

  SUBCASE("a second try that was killed too") {
    save_on(2, folder, 2);
    fs::remove(folder.path / shard_name(2, 1, 2, 2));
    bring_back(shard_name(2, 1, 2));
    CHECK(has(resume_on(3, folder, 1), shard_name(2, 1, 2, 2) + " is missing"));
    fs::rename(folder.path / shard_name(2, 1, 2), folder.path / shard_name(2, 1, 2, 2));
    CHECK(has(resume_on(3, folder, 1), "was not saved under that name"));
  }
  SUBCASE("another count of ranks") {
    save_on(3, elsewhere, 2);
    for (const int shard : {1, 2}) fs::copy(elsewhere.path / shard_name(2, shard, 3), folder.path);
    CHECK(has(resume_on(3, folder, 1), shard_name(2, 0, 3) + " is missing"));
  }
  SUBCASE("another run with the same names") {
    save_on(2, elsewhere, 2);
    fs::copy(elsewhere.path / shard_name(2, 1, 2), folder.path);
    CHECK(has(resume_on(3, folder, 1), shard_name(2, 1, 2) + " is not of the same run"));
  }
}

TEST_CASE("if one rank fails, all do, and the folder stays as it was") {
  const Folder folder;
  save_on(3, folder, 1);
  const Names before = folder.names();
  const auto check_all_fail = [&](const std::string& fragment, const auto& job) {
    for (const std::string& error : run_ranks(3, job)) CHECK_MESSAGE(has(error, fragment), error);
  };
  check_all_fail("no stream today", [&](const Ranks& ranks) {
    CheckpointWriter shard;
    shard.add_streams("agents", 1, [&](std::size_t) {
      if (ranks.rank == 1) throw std::range_error("no stream today");
      return Engine();
    });
    Series(folder.path, {.keep = 1, .ranks = ranks}).save(1, shard);
  });
  check_all_fail("rank 0 saves step 2, but rank 2 saves step 3", [&](const Ranks& ranks) {
    Series(folder.path, {.keep = 1, .ranks = ranks}).save(ranks.rank == 2 ? 3 : 2, {});
  });
  CHECK(folder.names() == before);

  const Folder own_disk;
  fs::create_directory(own_disk.path);
  check_all_fail("must share the folder", [&](const Ranks& ranks) {
    Series(ranks.rank == 1 ? own_disk.path : folder.path, {.keep = 1, .ranks = ranks}).save(2, {});
  });
  CHECK(has(resume_on(2, folder, 1), shard_name(2, 1, 3) + " is missing"));
}

TEST_CASE("if one rank refuses a fallback, or cannot hear of it, all do") {
  const Folder folder;
  save_on(1, folder, 1);
  save_on(1, folder, 2);
  damage(folder.path / shard_name(2));
  const auto check_all_fail = [&](const std::string& fragment, const Series::OnSkip& odd_one) {
    for (const std::string& error : run_ranks(3, [&](const Ranks& ranks) {
           Series series(folder.path, {.ranks = ranks});
           (void)series.resume(ranks.rank == 1 ? odd_one : ignore_skip);
         })) {
      REQUIRE(has(error, fragment));
    }
  };
  check_all_fail("refused", [](const SkippedStep&) { throw std::range_error("refused"); });
  check_all_fail("hears of skipped", {});
}

// Rank 1 dies while it writes, once rank 0's shard has its name.
void kill_while_saving(const Folder& folder, int step, int attempt) {
  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    ::alarm(60);
    run_ranks(2, [&](const Ranks& ranks) {
      CheckpointWriter shard;
      shard.add_streams("agents", 1, [&](std::size_t) {
        if (ranks.rank == 0) return Engine();
        while (!fs::exists(folder.path / shard_name(step, 0, 2, attempt))) ::usleep(1000);
        ::_exit(9);
      });
      Series(folder.path, {.ranks = ranks}).save(static_cast<std::uint64_t>(step), shard);
    });
    ::_exit(1);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  REQUIRE((WIFEXITED(status) && WEXITSTATUS(status) == 9));
}

TEST_CASE("a first save that was killed is told from one that lost a shard") {
  const Folder folder;
  for (const int attempt : {1, 2}) {
    kill_while_saving(folder, 5, attempt);
    check_ranks(3, [&](const Ranks& ranks) {
      int heard = 0;
      Series series(folder.path, {.ranks = ranks});
      CHECK_FALSE(series.resume([&](const SkippedStep& skipped) {
        heard += has(skipped.reason, "first save was cut short") ? 1 : 0;
      }));
      CHECK(heard == attempt);
    });
  }
  const auto check_no_fresh_start = [&] {
    check_error(ErrorCode::invalid_format, "no step is whole",
                [&] { (void)Series(folder.path).resume(ignore_skip); });
  };
  save_on(2, folder, 5);
  CHECK(folder.names() == Names{shard_name(5, 0, 2, 3), shard_name(5, 1, 2, 3)});
  fs::remove(folder.path / shard_name(5, 1, 2, 3));
  check_no_fresh_start();
  kill_while_saving(folder, 6, 1);
  check_no_fresh_start();
}

TEST_CASE("a step joins its shards' arrays") {
  const Folder folder;
  check_ranks(4, [&](const Ranks& ranks) {
    const auto rank = static_cast<std::uint64_t>(ranks.rank);
    const std::uint64_t rows = rank % 2 * (rank + 1);  // 0, 2, 0, 4
    const std::vector<float> points(3 * rows, static_cast<float>(rank));
    const std::vector<int> grid(rank + 1);
    const std::vector streams(rows, Engine64(rank));
    const std::vector marks(rows, Bookmark{1, rank, 3});
    CheckpointWriter shard;
    shard.add_array("points", points, rows == 0 ? Shape{0} : Shape{rows, 3});
    shard.add_array("grid", grid, {1, rank + 1});
    shard.add_array("streams", streams);
    if (rows != 0) shard.add_array("marks", marks);
    shard.set_user_json(std::to_string(rank));
    Series(folder.path, {.ranks = ranks}).save(1, shard);
  });
  const std::optional<SavedStep> found = Series(folder.path).resume(ignore_skip);
  if (!found) throw std::runtime_error("no step");
  const SavedStep& saved = *found;
  CHECK(saved.array("points").shape == Shape{6, 3});
  CHECK(saved.read<float>("points", {1, 2}) == std::vector<float>{1, 1, 1, 3, 3, 3});
  CHECK(saved.read<float>("points", {6, 0}).empty());
  CHECK(saved.read<Engine64>("streams", {1, 2}) == std::vector{Engine64(1), Engine64(3)});
  CHECK(saved.read<Bookmark>("marks").at(5) == Bookmark{1, 3, 3});
  std::vector<Bookmark> marks(6);
  saved.read("marks", marks);
  CHECK(marks[1] == Bookmark{1, 1, 3});
  CHECK(saved.shard(2).user_json() == "2");

  constexpr ErrorCode bad = ErrorCode::invalid_argument;
  std::vector<float> five(5);
  check_error(bad, "6 elements, not 5", [&] { saved.read("points", {0, 2}, five); });
  check_error(bad, "has 6 rows", [&] {
    (void)saved.read<float>("points", {1, ~std::uint64_t{0}});
  });
  check_error(bad, "float32[6, 3]", [&] { (void)saved.read<double>("points"); });
  check_error(bad, "shards 0 to 3, not 4", [&] { (void)saved.shard(4); });
  check_error(ErrorCode::unsupported, "does not join", [&] { (void)saved.array("grid"); });
  check_error(ErrorCode::not_found, "'marks', 'points'", [&] { (void)saved.array("y"); });
}

TEST_CASE("a stored series of version 1 still resumes") {
  Series series(fixture_path("series-v1"));
  CHECK(has(resume_from(1, series), shard_name(2, 1, 2) + " is missing"));
}

// Each step is saved twice, and only one is kept: nothing leaves less to fall back on.
[[noreturn]] void save_until_killed(const Folder& folder, int count, std::uint64_t first,
                                    int pipe) {
  run_ranks(count, [&](const Ranks& ranks) {
    Series series(folder.path, {.keep = 1, .ranks = ranks});
    for (std::uint64_t half = 2 * first;; ++half) {
      const std::uint64_t step = half / 2;
      save_step(series, step, ranks.share(10));
      if (ranks.rank == 0 && ::write(pipe, &step, sizeof step) < 0) ::_exit(1);
    }
  });
  ::_exit(1);
}

TEST_CASE("a kill at any moment leaves the last step that was saved") {
  const Folder folder;
  std::uint64_t step = 0;
  for (int round = 0; round < 60; ++round) {
    int ends[2];
    REQUIRE(::pipe(ends) == 0);
    const pid_t child = ::fork();
    REQUIRE(child >= 0);
    if (child == 0) save_until_killed(folder, 1 + round % 3, step, ends[1]);
    ::close(ends[1]);
    CHECK(::read(ends[0], &step, sizeof step) == sizeof step);
    std::this_thread::sleep_for(std::chrono::microseconds(91 * round));
    ::kill(child, SIGKILL);
    int status = 0;
    ::waitpid(child, &status, 0);
    REQUIRE(WIFSIGNALED(status));
    while (::read(ends[0], &step, sizeof step) > 0) {
    }
    ::close(ends[0]);

    const std::optional<SavedStep> saved = Series(folder.path).resume(ignore_skip);
    if (!saved) throw std::runtime_error("no step");
    CHECK(saved->step() - step <= 1);
    step = saved->step();
    CHECK(saved->read<std::uint64_t>("x") == rows_of(step, {0, 10}));
  }
  Series series(folder.path, {.keep = 1});
  save_step(series, step + 9);
  CHECK(folder.names() == Names{shard_name(static_cast<int>(step) + 9)});
}

}  // namespace
}  // namespace twistate::test
