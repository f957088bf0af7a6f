// Calls into compiled libraries: our fills, streams and files, GSL, and memset as the limit.
#define HAVE_INLINE  // GSL's fastest way
#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>

#include <cstring>
#include <memory>

#include "cases.h"
#include "twistate/gsl.h"
#include "twistate/twistate.h"

namespace twistate::bench {
namespace {

using Words = std::span<std::uint32_t>;

void add_words() {
  add<std::uint64_t>("64-bit words/twistate", in_cache, Engine64(),
                     [](Engine64& rng, auto out) { rng.fill(out); });
  for (const std::size_t count : word_counts) {
    add<std::uint32_t>("words/twistate", count, Engine(),
                       [](Engine& rng, Words out) { rng.fill(out); });
    add<std::uint32_t>("words/two threads", count, Engine(),
                       [](Engine& rng, Words out) { fill_words(rng, out, {2}); });
    add<std::uint32_t>("words/memset", count, 1, [](int byte, Words out) {
      std::memset(out.data(), byte, out.size_bytes());
    });
  }
}

void add_threads() {
  add<double>("normal double/twistate", 100'000'000, Engine(),
              [](Engine& rng, auto out) { fill_normal(rng, out); });
  add<double>("normal double/two threads", 100'000'000, Engine(),
              [](Engine& rng, auto out) { fill_normal(rng, out, 0, 1, {2}); });
}

void add_streams() {
  add<std::uint32_t>("substream/twistate", 1, Engine(), [](Engine& rng, Words out) {
    rng = rng.substream(1);
    out[0] = rng();
  });
  add<std::uint32_t>("keyed/twistate", 1, std::uint64_t{0}, [](std::uint64_t& event, Words out) {
    out[0] = Engine::keyed(42, {++event})();
  });
  add<State>("snapshot and restore/twistate", 1, Engine(), [](Engine& rng, std::span<State> out) {
    out[0] = rng.snapshot();
    rng.restore(out[0]);
    rng();
  });
  add<State>("json round trip/twistate", 1, Engine(), [](Engine& rng, std::span<State> out) {
    out[0] = pick_stream(decode(encode(Snapshot{rng.snapshot()}))).state;
  });
}

template <class T, class Draw>
void add_gsl(const std::string& work_and_who, Draw draw,
             const gsl_rng_type* type = gsl_rng_mt19937) {
  const std::shared_ptr<gsl_rng> shared(gsl_rng_alloc(type), gsl_rng_free);
  add<T>(work_and_who, in_cache, shared,
         [draw](const std::shared_ptr<gsl_rng>& rng, std::span<T> out) {
           for (T& value : out) value = static_cast<T>(draw(rng.get()));
         });
}

}  // namespace

void add_bulk_cases() {
  add_words();
  add_threads();
  add_streams();
  add_gsl<std::uint32_t>("words/GSL", [](gsl_rng* rng) { return gsl_rng_get(rng); });
  add_gsl<std::uint32_t>(
      "words/adapter", [](gsl_rng* rng) { return gsl_rng_get(rng); }, twistate_gsl_mt19937);
  add_gsl<double>("normal double/GSL",
                  [](gsl_rng* rng) { return gsl_ran_gaussian_ziggurat(rng, 1); });
  add_gsl<std::int32_t>("integers/GSL",
                        [](gsl_rng* rng) { return gsl_rng_uniform_int(rng, 1000); });
}

}  // namespace twistate::bench
