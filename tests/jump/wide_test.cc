// MT19937-64's kernels, jumps and searches, against std::mt19937_64 and Boost's discard.
#include <algorithm>
#include <random>

#include "base/hex.h"
#include "jump/search.h"
#include "jump/support.h"
#include "kernels/block.h"
#include "kernels/polynomial.h"
#include "mt/seeding.h"

namespace twistate::test {
namespace {

using Word = std::uint64_t;
using Wide = State64;
using Words = std::vector<Word>;
constexpr std::size_t length = std::mt19937_64::state_size;
constexpr std::size_t block_edges[] = {0, 1, 155, 156, length - 1, length, length + 1};

static_assert(kernel::lower_exponents<std::uint32_t>.size() + 1 == 135);
static_assert(kernel::lower_exponents<Word>.size() + 1 == 285);
static_assert(state_bits - kernel::lower_exponents<Word>.back() == 311);

Words expected_words(Word seed, std::size_t skipped, std::size_t count = length) {
  std::mt19937_64 reference(seed);
  reference.discard(skipped);
  Words words(count);
  std::generate(words.begin(), words.end(), std::ref(reference));
  return words;
}

Words next_block(const Wide& state) {
  Words words(length);
  kernel::temper_block(upcoming_words(state).data(), words.data());
  return words;
}

Wide wide_after(Word seed, const Distance& words) {
  return advance(state_from_seed<Word>(seed), words);
}

TEST_CASE("64-bit blocks equal std's on every kernel, in the cache and past it") {
  constexpr Word seed = 0xfedcba9876543210;
  for (const std::size_t blocks : {1, 3, 13'500}) {
    const Words expected = expected_words(seed, 0, (blocks + 1) * length);
    on_every_kernel([&] {
      for (const std::size_t skew : {0, 3}) {
        Word block[kernel::padded_block_words<Word>];
        std::copy_n(state_from_seed<Word>(seed).state.begin(), length, block);
        Words words(skew + expected.size());
        kernel::generate_blocks(block, &words[skew], blocks);
        kernel::generate_blocks(block, &words[skew + blocks * length], 1);
        CHECK(std::equal(expected.begin(), expected.end(), &words[skew]));
      }
    });
  }
  CHECK(next_block(wide_after(42, 5))[0] == 1735254072534978428);
}

TEST_CASE("64-bit steps and jumps equal std's discard on every kernel, and come back") {
  for (const std::size_t drawn : block_edges) {
    for (const std::size_t skipped : {1, 311, 312, 20'000, 400'001}) {
      const Words expected = expected_words(3, drawn + skipped);
      on_every_kernel([&] {
        const Wide start = wide_after(3, drawn);
        const Wide end = advance(start, Jump(skipped));
        CHECK(next_block(end) == expected);
        CHECK(position_of(end) == (drawn + skipped - 1) % length + 1);
        CHECK(same_fields(advance(end, -Distance(skipped)), start));
      });
    }
  }
}

TEST_CASE("far 64-bit jumps equal Boost's on every kernel") {
  for (std::istringstream& row : recorded_rows("discard_64.txt")) {
    Word seed = 0, drawn = 0, skipped = 0;
    Words words(3);
    row >> seed >> drawn >> skipped >> words[0] >> words[1] >> words[2];
    on_every_kernel([&] {
      const Words found = next_block(advance(wide_after(seed, drawn), skipped));
      CHECK(std::equal(words.begin(), words.end(), found.begin()));
    });
  }
}

TEST_CASE("64-bit distances wrap at the period, and substreams are 2^128 apart") {
  const Wide start = wide_after(7, 700);
  // Just short of the period, so that the polynomial is squared all the way there.
  CHECK(next_block(advance(start, Distance::parse("2^19937-1-200"))) == expected_words(7, 500));
  CHECK(same_fields(advance(start, Distance::parse("2^19937*312*7^99-312*7^99+5")),
                    advance(start, 5)));
  for (const Word index : {Word{0}, Word{1}, Word{7}, ~Word{0}}) {
    CHECK(same_fields(Engine64(start).substream(index).snapshot(),
                      advance(start, Distance::power_of_two(128) * index)));
  }
}

TEST_CASE("all 33 upper bits of a 64-bit first word count") {
  CHECK(is_all_zero(BlockOf<Word>{(Word{1} << 31) - 1}));
  CHECK(!is_all_zero(BlockOf<Word>{Word{1} << 31}));
  const Wide sparse = fresh_state(BlockOf<Word>{Word{1} << 31}, 0);
  CHECK(distance_between(sparse, advance(sparse, 5'000'000), 1 << 23) == 5'000'000);
}

TEST_CASE("64-bit searches find near and far states, and no unrelated one") {
  constexpr std::int64_t far = std::int64_t{1} << 32;
  const Wide first = wide_after(7, 0), second = wide_after(7, far), other = wide_after(8, 1);
  const Wide near = wide_after(7, 400'001);
  on_every_kernel([&] { CHECK(distance_between(near, first, 1 << 20) == -400'001); });

  const Wide other_far = advance(other, far);
  const std::vector<PairOf<Wide>> pairs = {
      {&first, &second}, {&other, &other_far}, {&second, &near}, {&first, &other}, {&near, &near}};
  const std::vector<std::optional<std::int64_t>> expected = {far, far, 400'001 - far, {}, 0};
  CHECK(distances_between(pairs, far) == expected);

  const auto nearest = nearest_ahead(std::vector{&second, &first, &other, &near}, far);
  const Neighbour none{9, 0};
  CHECK((!nearest[0] && !nearest[2]));
  CHECK((nearest[1].value_or(none).index == 3 && nearest[1].value_or(none).words == 400'001));
  CHECK((nearest[3].value_or(none).index == 0 && nearest[3].value_or(none).words == far - 400'001));
}

TEST_CASE("one Jump serves both engines") {
  const Jump jump(1'000'000);
  CHECK(next_block(advance(wide_after(3, 1), jump)) == expected_words(3, 1'000'001));
  CHECK(same_fields(advance(state_after(3, 1), jump), state_after(3, 1'000'001)));
}

TEST_CASE("a 64-bit keyed stream starts from the words of NumPy's SeedSequence") {
  for (std::istringstream& row : recorded_rows("keyed_64.txt")) {
    Word expected = 0, seed = 0, sum = 0, weight = 0;
    row >> expected >> seed;
    Words ids;
    for (Word id = 0; row >> id;) ids.push_back(id);
    const Wide state = Engine64::keyed(seed, ids).snapshot();
    for (const Word word : state.state) sum += ++weight * word;
    CHECK((sum == expected && state.left == 1 && state.seed == seed));
  }
}

TEST_CASE("a 64-bit state has a fingerprint, and knows how far it is from its seed") {
  constexpr Word seed = 0xfedcba9876543210;
  const Words words = expected_words(seed, 1000);
  Word hash = 0xcbf29ce484222325;
  for (const std::byte byte : std::as_bytes(std::span(words))) {
    hash = (hash ^ std::to_integer<Word>(byte)) * 0x100000001b3;
  }
  CHECK(fingerprint(wide_after(seed, 1000)) == hex_digits(hash));
  CHECK(words_since_seed(Snapshot64{wide_after(seed, 70'000'000)}) == 70'000'000);
  CHECK(!words_since_seed(Snapshot64{wide_after(seed, -5)}, 1 << 20));
}

}  // namespace
}  // namespace twistate::test
