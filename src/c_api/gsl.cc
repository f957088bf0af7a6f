// The state of a gsl_rng, to and from a State.
#include <algorithm>
#include <string>
#include <string_view>

#include "c_api/boundary.h"
#include "twistate/gsl_state.h"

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

}  // namespace

twistate_status twistate_detail_gsl_seed(GslState* gsl, uint64_t seed) {
  return guard([&] { write_gsl(Engine(seed).snapshot(), gsl); });
}

twistate_status twistate_detail_gsl_refill(GslState* gsl) {
  return guard([&] {
    Engine engine(read_gsl(gsl));
    engine();
    write_gsl(engine.snapshot(), gsl);
    gsl->position = 0;
  });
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
