// A series and bookmarks through the C API.
#include <random>

#include "series/job.h"
#include "twistate/c_series.h"

namespace twistate::test {
namespace {

int all_gather(const void* mine, void* all, std::size_t bytes, void* context) {
  static_cast<const Ranks*>(context)->all_gather(mine, all, bytes);
  return 0;
}

void note_skip(std::uint64_t step, const char* reason, void* context) {
  *static_cast<std::string*>(context) += std::to_string(step) + ": " + reason;
}

TEST_CASE("C saves on three ranks and resumes on one") {
  const Folder folder;
  twistate_series* series = nullptr;
  twistate_step* saved = nullptr;
  std::string heard;
  REQUIRE(twistate_series_create(&series, folder.path.c_str(), 2, nullptr) == TWISTATE_OK);
  CHECK(twistate_series_resume(&saved, series, note_skip, &heard, UINT64_MAX) == TWISTATE_OK);
  CHECK(saved == nullptr);

  check_ranks(3, [&](Ranks ranks) {
    const twistate_ranks c_ranks{ranks.rank, ranks.count, all_gather, &ranks};
    Rows share;
    CHECK(twistate_ranks_share(&c_ranks, 6, &share.first, &share.count) == TWISTATE_OK);
    const std::vector<std::uint64_t> x = rows_of(1, share);
    const std::uint64_t shape[] = {1, 2};
    twistate_series* own = nullptr;
    twistate_writer* writer = nullptr;
    twistate_engine* rng = nullptr;
    twistate_engine_create(&rng, static_cast<std::uint64_t>(ranks.rank));
    twistate_writer_create(&writer);
    twistate_writer_add_array(writer, "x", TWISTATE_TYPE_UINT64, x.data(), shape, 2);
    twistate_writer_add_engines(writer, "streams", &rng, 1);
    const twistate_bookmark mark{42, share.first, 5};
    twistate_engine64* wide = nullptr;
    twistate_engine64_create(&wide, share.first);
    twistate_writer_add_array(writer, "marks", TWISTATE_TYPE_BOOKMARK, &mark, shape, 1);
    twistate_writer_add_engines64(writer, "wide", &wide, 1);
    twistate_series_create(&own, folder.path.c_str(), 2, &c_ranks);
    for (const std::uint64_t step : {1U, 2U})
      CHECK(twistate_series_save(own, step, writer) == TWISTATE_OK);
    twistate_series_destroy(own);
    twistate_writer_destroy(writer);
    twistate_engine_destroy(rng);
    twistate_engine64_destroy(wide);
  });
  CHECK(twistate_series_resume(&saved, series, note_skip, &heard, 0) == TWISTATE_ERROR_NOT_FOUND);
  fs::remove(folder.path / shard_name(2, 1, 3));

  CHECK(twistate_series_resume(&saved, series, nullptr, nullptr, UINT64_MAX) ==
        TWISTATE_ERROR_INVALID_ARGUMENT);
  REQUIRE(twistate_series_resume(&saved, series, note_skip, &heard, UINT64_MAX) == TWISTATE_OK);
  CHECK(heard == "2: " + (folder.path / shard_name(2, 1, 3)).string() + " is missing");
  std::uint64_t step = 0;
  std::uint64_t rows = 0;
  int shards = 0;
  twistate_step_info(saved, &step, &shards);
  twistate_step_rows(saved, "x", &rows);
  CHECK((step == 1 && shards == 3 && rows == 3));

  std::vector<std::uint64_t> x(4);
  const auto read_x = [&](twistate_element_type type) {
    return twistate_step_read_rows(saved, "x", 1, 2, type, x.data(), x.size());
  };
  CHECK(read_x(TWISTATE_TYPE_UINT64) == TWISTATE_OK);
  CHECK(x == rows_of(1, {2, 4}));
  CHECK(read_x(99) == TWISTATE_ERROR_INVALID_ARGUMENT);
  twistate_state states[3] = {};
  twistate_step_read_rows(saved, "streams", 0, 3, TWISTATE_TYPE_MT19937, states, 3);
  CHECK((states[1].state[0] == 1 && states[2].state[0] == 2));
  twistate_engine* engines[2] = {};
  twistate_engine64* wide = nullptr;
  for (twistate_engine*& engine : engines) twistate_engine_create(&engine, 9);
  twistate_engine64_create(&wide, 9);
  CHECK(twistate_step_read_engines(saved, "streams", 1, engines, 2) == TWISTATE_OK);
  CHECK(twistate_step_read_engines(saved, "streams", 2, engines, 2) ==
        TWISTATE_ERROR_INVALID_ARGUMENT);
  CHECK(twistate_step_read_engines64(saved, "streams", 0, &wide, 1) ==
        TWISTATE_ERROR_INVALID_ARGUMENT);
  for (const unsigned row : {1U, 2U}) {
    std::uint32_t word = 0;
    twistate_word(engines[row - 1], &word);
    CHECK(word == std::mt19937(row)());
    twistate_engine_destroy(engines[row - 1]);
  }
  std::uint64_t wide_word = 0;
  twistate_step_read_engines64(saved, "wide", 2, &wide, 1);
  twistate_fill_words64(wide, &wide_word, 1, 1);
  CHECK(wide_word == std::mt19937_64(4)());
  twistate_engine64_destroy(wide);
  twistate_bookmark marks[2] = {};
  twistate_step_read_rows(saved, "marks", 1, 2, TWISTATE_TYPE_BOOKMARK, marks, 2);
  CHECK((marks[0].id == 2 && marks[1].seed == 42 && marks[1].id == 4 && marks[1].words == 5));
  twistate_reader* shard = nullptr;
  twistate_step_shard(&shard, saved, 2);
  twistate_reader_stream(shard, "streams/0", &states[0]);
  CHECK(states[0].seed == 2);
  twistate_reader_destroy(shard);

  damage(folder.path / shard_name(1, 2, 3));
  CHECK(twistate_series_resume(&saved, series, note_skip, &heard, UINT64_MAX) ==
        TWISTATE_ERROR_INVALID_FORMAT);
  twistate_step_destroy(saved);
  twistate_series_destroy(series);
}

TEST_CASE("C goes to a bookmark and gives it back") {
  const twistate_bookmark start{42, 7, 1000};
  twistate_bookmark end{};
  twistate_engine* rng = nullptr;
  twistate_engine64* wide = nullptr;
  std::uint32_t word = 0;
  std::uint64_t wide_word = 0;
  twistate_engine_from_bookmark(&rng, &start);
  twistate_engine64_from_bookmark(&wide, &start);
  twistate_fill_words(rng, &word, 1, 1);
  twistate_fill_words64(wide, &wide_word, 1, 1);
  CHECK(word == Engine(Bookmark{42, 7, 1000})());
  CHECK(wide_word == Engine64(Bookmark{42, 7, 1000})());
  twistate_engine64_bookmark(wide, &end);
  CHECK((end.seed == 42 && end.id == 7 && end.words == 1001));
  end = {};
  twistate_engine_bookmark(rng, &end);
  CHECK((end.seed == 42 && end.id == 7 && end.words == 1001));
  twistate_seed(rng, 1);
  CHECK(twistate_engine_bookmark(rng, &end) == TWISTATE_ERROR_WOULD_LOSE_DATA);
  twistate_engine_destroy(rng);
  twistate_engine64_destroy(wide);
}

}  // namespace
}  // namespace twistate::test
