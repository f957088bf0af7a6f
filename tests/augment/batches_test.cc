#include "twistate/batches.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "support/support.h"
#include "twistate/shuffle.h"

namespace twistate::test {
namespace {

using Indices = std::vector<std::uint64_t>;
using Steps = std::vector<Indices>;

template <class T>
std::vector<T> copy_of(std::span<const T> values) {
  return {values.begin(), values.end()};
}

Steps take(BatchIndices& batches, std::uint64_t count) {
  Steps steps;
  while (steps.size() < count) steps.push_back(copy_of(batches.next()));
  return steps;
}

Steps first_epoch(std::uint64_t samples, const BatchOptions& options) {
  BatchIndices batches(samples, options, Engine(1));
  return take(batches, batches.batches_per_epoch());
}

// Element j of sample i is 6 i + j, and its label is -i.
struct DataSet {
  explicit DataSet(int samples) : data(6 * static_cast<std::size_t>(samples)) {
    std::iota(data.begin(), data.end(), 0.0F);
    for (int i = 0; i < samples; ++i) labels.push_back(-i);
  }

  std::vector<float> data;
  std::vector<int> labels;
  BatchOptions options{.batch_size = 4, .channels = 3, .height = 1, .width = 2};
};

TEST_CASE("the last batch is kept, dropped or wrapped") {
  CHECK(first_epoch(5, {.batch_size = 2}) == Steps{{0, 1}, {2, 3}, {4}});
  CHECK(first_epoch(5, {.batch_size = 2, .last_batch = LastBatch::drop}) == Steps{{0, 1}, {2, 3}});
  CHECK(first_epoch(5, {.batch_size = 2, .last_batch = LastBatch::wrap}) ==
        Steps{{0, 1}, {2, 3}, {4, 0}});
  CHECK(first_epoch(2, {.batch_size = 5, .last_batch = LastBatch::wrap}) == Steps{{0, 1, 0, 1, 0}});
  CHECK(first_epoch(2, {.batch_size = 0xffffffff}) == Steps{{0, 1}});
  for (const LastBatch last : {LastBatch::keep, LastBatch::drop, LastBatch::wrap}) {
    CHECK(first_epoch(4, {.batch_size = 2, .last_batch = last}) == Steps{{0, 1}, {2, 3}});
    CHECK(parse_last_batch(to_string(last)) == last);
  }
}

TEST_CASE("ranks share the last round evenly") {
  CHECK(first_epoch(9, {.batch_size = 3, .rank = 0, .world_size = 2}) == Steps{{0, 1, 2}, {6, 7}});
  CHECK(first_epoch(9, {.batch_size = 3, .rank = 1, .world_size = 2}) == Steps{{3, 4, 5}, {8}});
  CHECK(first_epoch(7, {.batch_size = 3, .rank = 1, .world_size = 2}) == Steps{{3, 4, 5}, {}});
}

TEST_CASE("the ranks' batches, step by step, are each epoch's permutation") {
  for (const std::uint64_t samples : {12U, 13U, 17U, 23U, 700U}) {
    for (const LastBatch last : {LastBatch::keep, LastBatch::drop, LastBatch::wrap}) {
      std::vector<BatchIndices> ranks;
      BatchOptions options{.batch_size = 4, .shuffle = true, .last_batch = last, .world_size = 3};
      for (; options.rank < 3; ++options.rank) ranks.emplace_back(samples, options, Engine(8));
      Engine rng(8);
      for (std::uint64_t epoch = 0; epoch < 3; ++epoch) {
        CHECK(ranks[2].position().epoch == epoch);
        CHECK(ranks[2].snapshot() == rng.snapshot());
        Indices expected(samples);
        fill_permutation(rng, expected);
        if (last == LastBatch::drop) expected.resize(samples - samples % 12);
        while (last == LastBatch::wrap && expected.size() % 12 != 0) {
          expected.push_back(expected[expected.size() - samples]);
        }
        Indices seen;
        for (std::uint64_t step = 0; step < ranks[0].batches_per_epoch(); ++step) {
          for (BatchIndices& rank : ranks) {
            for (const std::uint64_t index : rank.next()) seen.push_back(index);
          }
        }
        CHECK(seen == expected);
      }
    }
  }
}

TEST_CASE("batches resume exactly from every position") {
  for (const bool shuffled : {false, true}) {
    const BatchOptions options{.batch_size = 2, .shuffle = shuffled, .rank = 1, .world_size = 2};
    BatchIndices unbroken(15, options, Engine(4));
    BatchIndices resumed(15, options, Engine(99));
    for (int stop = 0; stop < 13; ++stop, unbroken.next()) {
      resumed.restore(unbroken.snapshot(), unbroken.position());
      BatchIndices rest = unbroken;
      CHECK(take(resumed, 9) == take(rest, 9));
      CHECK(resumed.position() == rest.position());
      CHECK(same_fields(resumed.snapshot(), rest.snapshot()));
    }
  }
}

TEST_CASE("indices in order need no memory for the samples") {
  constexpr std::uint64_t samples = 0x7fffffffffffffff;
  BatchIndices batches(samples, {.batch_size = 3, .last_batch = LastBatch::wrap});
  BatchPosition last = batches.position();
  last.batch = batches.batches_per_epoch() - 1;
  batches.restore(batches.snapshot(), last);
  CHECK(take(batches, 2) == Steps{{samples - 1, 0, 1}, {0, 1, 2}});
  check_error(ErrorCode::limit_exceeded, "samples",
              [] { first_epoch(samples, {.batch_size = 1, .shuffle = true}); });
}

TEST_CASE("batches in order point into the caller's arrays") {
  const DataSet set(10);
  Batches batches(set.data, set.labels, set.options);
  for (const std::size_t first : {0U, 4U, 8U, 0U}) {
    const Batch<float, int> batch = batches.next();
    CHECK(batch.data.data() == &set.data[6 * first]);
    CHECK(batch.labels.data() == &set.labels[first]);
    CHECK(batch.labels.size() == (first == 8 ? 2 : 4));
    CHECK(batch.data.size() == 6 * batch.labels.size());
  }
}

TEST_CASE("gathered samples keep their labels") {
  DataSet set(9);
  set.options.rank = 1;
  set.options.world_size = 2;
  for (const LastBatch last : {LastBatch::keep, LastBatch::wrap}) {
    set.options.last_batch = last;
    set.options.shuffle = true;
    Batches batches(set.data, set.labels, set.options, Engine(2));
    BatchIndices indices(9, set.options, Engine(2));
    for (const Indices& expected : take(indices, 8)) {
      const auto batch = batches.next();
      REQUIRE(copy_of(batch.indices) == expected);
      REQUIRE(batch.data.size() == 6 * expected.size());
      REQUIRE(batch.labels.size() == expected.size());
      for (std::size_t i = 0; i < batch.data.size(); ++i) {
        CHECK(batch.data[i] == static_cast<float>(6 * expected[i / 6] + i % 6));
        CHECK(batch.labels[i / 6] == -static_cast<int>(expected[i / 6]));
      }
    }
  }
}

TEST_CASE("elements may be of any copyable type") {
  const bool data[] = {true, false, false};
  const std::string labels[] = {"cat", "dog", "eel"};
  Batches<bool, std::string> batches(data, labels, {2, 1, 1, 1, false, LastBatch::wrap});
  batches.next();
  const auto batch = batches.next();
  CHECK(copy_of(batch.data) == std::vector{false, true});
  CHECK(copy_of(batch.labels) == std::vector<std::string>{"eel", "cat"});
}

TEST_CASE("bad options and shapes are refused by name") {
  const DataSet set(10);
  const auto refuses = [&](std::string_view fragment, const BatchOptions& options) {
    check_error(ErrorCode::invalid_argument, fragment,
                [&] { Batches(set.data, set.labels, options).next(); });
  };
  refuses("batch_size", {0, 3, 1, 2});
  refuses("channels", {4, 0, 1, 2});
  refuses("height", {4, 3, 0, 2});
  refuses("width", {4, 3, 1, 0});
  refuses("data has 60 elements", {4, 3, 2, 2});
  refuses("data has 60 elements", {4, 0x80000003, 1, 2});
  refuses("Engine", {4, 3, 1, 2, true});
  refuses("leaves nothing", {11, 3, 1, 2, false, LastBatch::drop});
  refuses("rank", {4, 3, 1, 2, false, LastBatch::keep, 2, 2});
  refuses("world_size", {4, 3, 1, 2, false, LastBatch::keep, 0, 0});
  check_error(ErrorCode::invalid_argument, "samples", [] { first_epoch(0, {1}); });
  check_error(ErrorCode::invalid_argument, "labels is empty",
              [&] { Batches<float>({}, {}, set.options).next(); });
}

TEST_CASE("a position from other data or options is refused, and changes nothing") {
  DataSet set(10);
  set.options.shuffle = true;
  Batches batches(set.data, set.labels, set.options, Engine(1));
  batches.next();
  const BatchPosition before = batches.position();
  const State other = Engine(2).snapshot();
  const auto refuses = [&](std::string_view fragment, void (*change)(BatchPosition&)) {
    BatchPosition position = before;
    change(position);
    check_error(ErrorCode::invalid_argument, fragment, [&] { batches.restore(other, position); });
  };
  refuses("samples 11, not 10", [](BatchPosition& p) { p.samples = 11; });
  refuses("batch must be below 3", [](BatchPosition& p) { p.batch = 3; });
  refuses("batch_size", [](BatchPosition& p) { ++p.options.batch_size; });
  refuses("channels", [](BatchPosition& p) { ++p.options.channels; });
  refuses("height", [](BatchPosition& p) { ++p.options.height; });
  refuses("width", [](BatchPosition& p) { ++p.options.width; });
  refuses("shuffle false", [](BatchPosition& p) { p.options.shuffle = false; });
  refuses("last_batch drop", [](BatchPosition& p) { p.options.last_batch = LastBatch::drop; });
  refuses("rank", [](BatchPosition& p) { ++p.options.rank; });
  refuses("world_size", [](BatchPosition& p) { ++p.options.world_size; });
  check_error(ErrorCode::invalid_state, "seeded", [&] { batches.restore(State{}, before); });

  for (const bool in_labels : {false, true}) {
    DataSet changed = set;
    if (in_labels) {
      std::swap(changed.labels[8], changed.labels[9]);
    } else {
      changed.data.back() = 0;
    }
    const BatchPosition position =
        Batches(changed.data, changed.labels, set.options, Engine(1)).position();
    check_error(ErrorCode::invalid_argument, "other data",
                [&] { batches.restore(other, position); });
  }
  CHECK(batches.position() == before);
  CHECK(batches.snapshot() == Engine(1).snapshot());

  // Indices alone see no data, so their positions fit any of the same size.
  batches.restore(other, BatchIndices(10, set.options, Engine(2)).position());
  CHECK(batches.position().batch == 0);
  CHECK(batches.position().data_digest == before.data_digest);
}

TEST_CASE("the data digest is frozen, since checkpoints hold it") {
  const DataSet set(1000);
  CHECK(Batches(set.data, set.labels, set.options).position().data_digest == 0x7ba2e0063ff442c0);
}

}  // namespace
}  // namespace twistate::test
