// Draws from the state of a gsl_rng, and takes it to and from a State.
#include <algorithm>
#include <atomic>
#include <string>
#include <string_view>

#include "c_api/boundary.h"
#include "twistate/detail/gsl_state.h"
#include "twistate/random.h"

using namespace twistate::c_api;
using twistate::block_words;
using twistate::Engine;
using twistate::Error;
using twistate::ErrorCode;
using twistate::State;

namespace {

using GslState = twistate_detail_gsl_state;

void require_mt19937(std::string_view name, size_t size, const void* gsl) {
  given(gsl, "rng");
  if (name != "mt19937" || size != sizeof(GslState)) {
    throw Error(ErrorCode::unsupported, "'rng' is GSL's generator '" + twistate::printable(name) +
                                            "', not twistate_gsl_mt19937");
  }
}

State read_gsl(const void* bytes) {
  const auto& gsl = *static_cast<const GslState*>(bytes);
  State state;
  state.seed = 0;
  state.seeded = true;
  state.next = std::min<unsigned>(gsl.position, block_words);
  state.left = static_cast<std::int32_t>(block_words + 1 - state.next);
  std::ranges::copy(gsl.block, state.state.begin());
  validate(state);
  return state;
}

void write_gsl(const State& state, void* bytes) {
  auto& gsl = *static_cast<GslState*>(bytes);
  std::ranges::copy(state.state, gsl.block);
  gsl.position = static_cast<unsigned>(block_words + 1 - state.left);
}

std::atomic<void (*)(const char*, const char*, int, int)> gsl_error;

bool succeeds(const auto& body) {
  if (guard(body) == TWISTATE_OK) return true;
  constexpr int gsl_einval = 4;
  gsl_error.load()(twistate_last_error(), "twistate", 0, gsl_einval);
  return false;
}

// GSL's layout has no room for tempered words, so each is tempered as it is drawn.
std::uint32_t take_word(GslState& gsl) {
  using Mt = twistate::mt19937;
  auto word = static_cast<std::uint32_t>(gsl.block[gsl.position++]);
  word ^= word >> Mt::tempering_u;
  word ^= (word << Mt::tempering_s) & Mt::tempering_b;
  word ^= (word << Mt::tempering_t) & Mt::tempering_c;
  return word ^ (word >> Mt::tempering_l);
}

[[gnu::noinline]] std::uint32_t take_word_of_next_block(GslState& gsl) {
  const bool has_twisted = succeeds([&] {
    Engine engine(read_gsl(&gsl));
    engine();
    write_gsl(engine.snapshot(), &gsl);
    gsl.position = 0;
  });
  return has_twisted ? take_word(gsl) : 0;
}

std::uint32_t next_word(void* bytes) {
  auto& gsl = *static_cast<GslState*>(bytes);
  if (gsl.position >= block_words) [[unlikely]] {
    return take_word_of_next_block(gsl);
  }
  return take_word(gsl);
}

}  // namespace

void twistate_detail_gsl_seed(void* gsl, uint64_t seed,
                              void (*on_error)(const char*, const char*, int, int)) {
  gsl_error = on_error;
  succeeds([&] { write_gsl(Engine(seed).snapshot(), gsl); });
}

// Aligned so that a draw runs within as few cache lines as it can.
[[gnu::aligned(64)]] unsigned long twistate_detail_gsl_get(void* gsl) { return next_word(gsl); }
[[gnu::aligned(64)]] double twistate_detail_gsl_get_double(void* gsl) {
  return next_word(gsl) * 0x1p-32;
}

twistate_status twistate_detail_gsl_snapshot(const char* name, size_t size, const void* gsl,
                                             twistate_state* state) {
  return guard([&] {
    require_mt19937(name, size, gsl);
    write_state(read_gsl(gsl), state);
  });
}

twistate_status twistate_detail_gsl_restore(const char* name, size_t size, void* gsl,
                                            const twistate_state* state) {
  return guard([&] {
    require_mt19937(name, size, gsl);
    write_gsl(read_state(state), gsl);
  });
}

twistate_status twistate_detail_gsl_advance(const char* name, size_t size, void* gsl,
                                            const char* distance) {
  return guard([&] {
    require_mt19937(name, size, gsl);
    write_gsl(advance(read_gsl(gsl), read_distance(distance)), gsl);
  });
}
