// A series saved by one process.
#include "series/job.h"

namespace twistate::test {
namespace {

TEST_CASE("a series keeps its last steps, and resumes from the newest") {
  const Folder folder;
  Series series(folder.path, {.keep = 3});
  CHECK_FALSE(series.resume(ignore_skip));
  CHECK_FALSE(fs::exists(folder.path));
  for (const int step : {0, 9, 10, 11, 100}) save_step(series, static_cast<std::uint64_t>(step));
  CHECK(folder.names() == Names{shard_name(10), shard_name(11), shard_name(100)});
  CHECK(resume_from(100, series) == "");
  const std::optional<SavedStep> earlier = series.resume(ignore_skip, 99);
  CHECK((earlier && earlier->step() == 11));
  check_error(ErrorCode::not_found, "no step up to 9",
              [&] { (void)series.resume(ignore_skip, 9); });

  save_step(series, ~std::uint64_t{0});
  CHECK(resume_from(~std::uint64_t{0}, series) == "");
}

TEST_CASE("any flipped bit or cut is skipped, with the file's name") {
  const Folder folder;
  Series series(folder.path);
  save_step(series, 1);
  save_step(series, 2);
  const fs::path newest = folder.path / shard_name(2);
  const std::string told = "2: " + newest.string() + ": ";
  for (std::uintmax_t offset = 0; offset < fs::file_size(newest); ++offset) {
    flip_bit(newest, offset);
    CHECK(resume_from(1, series).starts_with(told));
    flip_bit(newest, offset);
  }
  CHECK(resume_from(2, series) == "");
  for (const std::uintmax_t size : {fs::file_size(newest) - 1, std::uintmax_t{0}}) {
    fs::resize_file(newest, size);
    CHECK(resume_from(1, series).starts_with(told));
  }
  CHECK_THROWS_AS((void)series.resume([](const SkippedStep&) { throw std::range_error("no"); }),
                  std::range_error);
  check_error(ErrorCode::invalid_argument, "hears of skipped", [&] { (void)series.resume({}); });
}

TEST_CASE("a series never starts afresh if there may be steps") {
  const Folder folder;
  Series series(folder.path);
  fs::create_directory_symlink("unmounted", folder.path);
  for (const fs::path& path : {folder.path, folder.path / "", folder.path / "below"})
    check_error(ErrorCode::io, "cannot list", [&] { (void)Series(path).resume(ignore_skip); });
  fs::remove(folder.path);

  save_step(series, 1);
  save_step(series, 2);
  damage(folder.path / shard_name(1));
  damage(folder.path / shard_name(2));
  std::vector<std::uint64_t> heard;
  check_error(ErrorCode::invalid_format, "no step is whole", [&] {
    (void)series.resume([&](const SkippedStep& skipped) { heard.push_back(skipped.step); });
  });
  CHECK(heard == std::vector<std::uint64_t>{2, 1});
  CHECK(folder.names().size() == 2);
}

TEST_CASE("a step that cannot be read is neither skipped nor saved behind") {
  const Folder folder;
  Series series(folder.path);
  save_step(series, 1);
  const fs::path unread = folder.path / shard_name(3);
  ErrorCode code = ErrorCode::io;
  SUBCASE("it cannot be looked at") { fs::create_symlink(unread, unread); }
#ifdef __linux__
  SUBCASE("reading it gives EIO") { fs::create_symlink("/proc/self/mem", unread); }
#endif
  SUBCASE("this version does not know it") {
    std::ofstream(unread) << std::string("\2\0\0\0\0\0\0\0{}", 10);
    code = ErrorCode::unsupported;
  }
  check_error(code, shard_name(3), [&] { (void)series.resume(ignore_skip); });
  check_error(code, shard_name(3), [&] { save_step(series, 2); });
  for (const std::string& error : run_ranks(2, [&](const Ranks& ranks) {
         (void)Series(folder.path, {.ranks = ranks}).resume(ignore_skip);
       })) {
    CHECK(has(error, shard_name(3)));
  }
  CHECK(folder.names() == Names{shard_name(1), shard_name(3)});
}

TEST_CASE("a folder with later steps is not called lost") {
  const Folder folder;
  Series series(folder.path);
  save_step(series, 1);
  save_step(series, 2);
  damage(folder.path / shard_name(1));
  check_error(ErrorCode::invalid_format, "no step up to 1 is whole",
              [&] { (void)series.resume(ignore_skip, 1); });
}

TEST_CASE("a skipped step does not count as kept, and can be saved again") {
  const Folder folder;
  Series series(folder.path);
  save_step(series, 1);
  save_step(series, 3);
  damage(folder.path / shard_name(3));
  CHECK(has(resume_from(1, series), "3: "));

  SUBCASE("the run passes it") {
    save_step(series, 4);
    CHECK(folder.names() == Names{shard_name(1), shard_name(3), shard_name(4)});
    save_step(series, 5);
    CHECK(folder.names() == Names{shard_name(4), shard_name(5)});
  }
  SUBCASE("the run saves before it, then the step itself") {
    Series restarted(folder.path, {.keep = 1});
    save_step(restarted, 2);
    CHECK(folder.names() == Names{shard_name(2), shard_name(3)});
    CHECK(has(resume_from(2, restarted), "3: "));
    save_step(restarted, 3);
    CHECK(folder.names() == Names{shard_name(3, 0, 1, 2)});
    CHECK(resume_from(3, restarted) == "");
  }
}

TEST_CASE("a job that did not resume cannot save behind a whole step") {
  const Folder folder;
  save_on(2, folder, 50);
  const Names before = folder.names();
  Series series(folder.path);
  check_error(ErrorCode::would_lose_data, "the later step 50", [&] { save_step(series, 1); });
  CHECK(folder.names() == before);
}

TEST_CASE("a series removes only its own files") {
  const Folder folder;
  Series series(folder.path, {.keep = 1});
  save_step(series, 1);
  const std::string own = shard_name(1);
  Names others = {own + ".bak",
                  "." + own,
                  "." + own + ".1-0.tmp~",
                  "step-1.try-1.shard-0-of-1.safetensors",
                  shard_name(1, 1, 1),
                  ".notes.1-0.tmp",
                  shard_name(2)};
  for (const std::string& name : others) fs::copy_file(folder.path / own, folder.path / name);
  fs::create_symlink(own + ".bak", folder.path / shard_name(3));
  fs::create_directory(folder.path / shard_name(4));
  fs::copy_file(folder.path / own, folder.path / ("." + shard_name(7) + ".123-0.tmp"));

  const std::string heard = resume_from(1, series);
  CHECK(has(heard, shard_name(2) + " was not saved under that name"));
  CHECK(has(heard, shard_name(4) + " is missing"));
  save_step(series, 4);
  others.insert({shard_name(3), shard_name(4), shard_name(4, 0, 1, 2)});
  CHECK(folder.names() == others);
}

TEST_CASE("bad options are refused") {
  const auto refuses = [](const std::string& folder, const SeriesOptions& options,
                          std::string_view fragment) {
    check_error(ErrorCode::invalid_argument, fragment, [&] { (void)Series(folder, options); });
  };
  refuses("", {}, "empty");
  refuses("run", {.keep = 0}, "keep at least 1");
  refuses("run", {.ranks = {.rank = 1}}, "from 0 to 0, not 1");
  refuses("run", {.ranks = {.count = 0}}, "count of ranks");
  refuses("run", {.ranks = {.count = 2}}, "all_gather");
  Series idle("run", {.ranks = {0, 2, [](const void*, void*, std::size_t) {}}});
  check_error(ErrorCode::invalid_argument, "all_gather did not", [&] { save_step(idle, 1); });
}

}  // namespace
}  // namespace twistate::test
