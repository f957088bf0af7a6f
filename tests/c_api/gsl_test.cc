// twistate_gsl_mt19937 against GSL's own gsl_rng_mt19937.
#include "twistate/gsl.h"

#include <gsl/gsl_randist.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <numeric>

#include "c_api/handles.h"
#include "twistate/files.h"

extern "C" gsl_rng* allocate_in_c();

namespace twistate::test {
namespace {

using Generator = std::unique_ptr<gsl_rng, decltype(&gsl_rng_free)>;

Generator own(gsl_rng* rng) { return {rng, gsl_rng_free}; }

Generator after(const gsl_rng_type* type, unsigned long seed, int words) {
  Generator rng = own(gsl_rng_alloc(type));
  gsl_rng_set(rng.get(), seed);
  for (int i = 0; i < words; ++i) gsl_rng_get(rng.get());
  return rng;
}

Generator ours(unsigned long seed, int words = 0) {
  return after(twistate_gsl_mt19937, seed, words);
}
Generator gsls(unsigned long seed, int words = 0) { return after(gsl_rng_mt19937, seed, words); }

template <class Draw>
bool agree(const Generator& a, const Generator& b, Draw draw) {
  for (int i = 0; i < 1500; ++i) {
    if (draw(a.get()) != draw(b.get())) return false;
  }
  return std::memcmp(a->state, b->state, gsl_rng_size(a.get())) == 0;
}

bool agree(const Generator& a, const Generator& b) { return agree(a, b, gsl_rng_get); }

TEST_CASE("the type, and every seed") {
  const Generator rng = own(gsl_rng_alloc(twistate_gsl_mt19937));
  const Generator expected = own(gsl_rng_alloc(gsl_rng_mt19937));
  CHECK((rng->type->get != expected->type->get));
  CHECK(std::string(gsl_rng_name(rng.get())) == gsl_rng_name(expected.get()));
  CHECK(gsl_rng_min(rng.get()) == gsl_rng_min(expected.get()));
  CHECK(gsl_rng_max(rng.get()) == gsl_rng_max(expected.get()));
  REQUIRE(gsl_rng_size(rng.get()) == gsl_rng_size(expected.get()));
  CHECK(agree(rng, expected));
  CHECK(gsl_rng_get(ours(0).get()) == 4293858116);
  on_every_kernel([] {
    for (const unsigned long seed : {0UL, 1UL, 4357UL, 0xffffffffUL, ~0UL, ~0xffffffffUL}) {
      CHECK(agree(ours(seed), gsls(seed)));
    }
  });
}

#define SAME(function, ...)     \
  CHECK(agree(ours(7), gsls(7), \
              [&](gsl_rng* rng) { return function(rng __VA_OPT__(, ) __VA_ARGS__); }))

TEST_CASE("GSL's distributions") {
  SAME(gsl_rng_uniform);
  SAME(gsl_rng_uniform_pos);
  SAME(gsl_rng_uniform_int, 3'000'000'000);
  SAME(gsl_ran_bernoulli, 0.3);
  SAME(gsl_ran_beta, 0.5, 2);
  SAME(gsl_ran_binomial, 0.3, 1000);
  SAME(gsl_ran_cauchy, 1);
  SAME(gsl_ran_chisq, 3);
  SAME(gsl_ran_erlang, 2, 3);
  SAME(gsl_ran_exponential, 2);
  SAME(gsl_ran_exppow, 1, 2.5);
  SAME(gsl_ran_fdist, 3, 4);
  SAME(gsl_ran_flat, -1, 3);
  SAME(gsl_ran_gamma, 0.7, 2);
  SAME(gsl_ran_gamma_knuth, 20, 2);
  SAME(gsl_ran_gaussian, 2);
  SAME(gsl_ran_gaussian_ratio_method, 2);
  SAME(gsl_ran_gaussian_tail, 3, 1);
  SAME(gsl_ran_gaussian_ziggurat, 2);
  SAME(gsl_ran_geometric, 0.1);
  SAME(gsl_ran_gumbel1, 1, 2);
  SAME(gsl_ran_hypergeometric, 20, 30, 10);
  SAME(gsl_ran_landau);
  SAME(gsl_ran_laplace, 1);
  SAME(gsl_ran_levy_skew, 1, 1.5, 0.5);
  SAME(gsl_ran_logarithmic, 0.4);
  SAME(gsl_ran_logistic, 1);
  SAME(gsl_ran_lognormal, 0, 1);
  SAME(gsl_ran_negative_binomial, 0.3, 5);
  SAME(gsl_ran_pareto, 2, 1);
  SAME(gsl_ran_poisson, 40);
  SAME(gsl_ran_rayleigh, 1);
  SAME(gsl_ran_tdist, 3);
  SAME(gsl_ran_weibull, 1, 2);

  const double weights[] = {1, 0.5, 2.5};
  gsl_ran_discrete_t* table = gsl_ran_discrete_preproc(3, weights);
  SAME(gsl_ran_discrete, table);
  gsl_ran_discrete_free(table);
  CHECK(agree(ours(7), gsls(7), [&](gsl_rng* rng) {
    std::array<double, 9> reals{};
    std::array<unsigned, 16> counts{};
    gsl_ran_dirichlet(rng, 3, weights, reals.data());
    gsl_ran_dir_nd(rng, 4, &reals[3]);
    gsl_ran_bivariate_gaussian(rng, 1, 2, 0.5, &reals[7], &reals[8]);
    std::iota(counts.begin(), counts.end(), 0);
    gsl_ran_multinomial(rng, 3, 100, weights, counts.data());
    gsl_ran_choose(rng, &counts[3], 3, &counts[6], 10, sizeof(unsigned));
    gsl_ran_shuffle(rng, counts.data(), counts.size(), sizeof(unsigned));
    return std::pair(reals, counts);
  }));
}

TEST_CASE("clones, and copies to a generator from another source file") {
  const Generator rng = ours(3, 700);
  CHECK(agree(own(gsl_rng_clone(rng.get())), gsls(3, 700)));
  const Generator other = own(allocate_in_c());
  REQUIRE(gsl_rng_memcpy(other.get(), rng.get()) == GSL_SUCCESS);
  CHECK(agree(other, gsls(3, 700)));
}

void pass_through_file(const Generator& from, const Generator& to, const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "w+b");
  CHECK(gsl_rng_fwrite(file, from.get()) == GSL_SUCCESS);
  CHECK(std::fseek(file, 0, SEEK_SET) == 0);
  CHECK(gsl_rng_fread(file, to.get()) == GSL_SUCCESS);
  std::fclose(file);
}

TEST_CASE("gsl_rng_fwrite and gsl_rng_fread pass states both ways") {
  const ScratchFile file;
  for (const int words : {0, 1, 623, 624, 625}) {
    const Generator rng = ours(1);
    pass_through_file(gsls(3, words), rng, file.path);
    CHECK(agree(rng, gsls(3, words)));
    const Generator old = gsls(1);
    pass_through_file(ours(3, words), old, file.path);
    CHECK(agree(old, gsls(3, words)));
    CHECK(load_snapshot(file.path).state == engine_after(3, words).snapshot());
  }
}

TEST_CASE("snapshots, jumps and files") {
  const ScratchFile file;
  for (const int words : {0, 1, 624, 700}) {
    CHECK(gsl_snapshot(ours(3, words).get()) == engine_after(3, words).snapshot());
    CHECK(gsl_snapshot(gsls(3, words).get()) == engine_after(3, words).snapshot());
    const Generator rng = ours(1);
    gsl_restore(rng.get(), engine_after(3, words).snapshot());
    CHECK(agree(rng, gsls(3, words)));

    OK(twistate_gsl_save(file.path.c_str(), ours(3, words).get(), nullptr));
    OK(twistate_gsl_load(file.path.c_str(), rng.get(), nullptr));
    OK(twistate_gsl_advance(rng.get(), "1e30"));
    OK(twistate_gsl_advance(rng.get(), "5000-1e30"));
    CHECK(agree(rng, gsls(3, words + 5000)));
  }
}

TEST_CASE("another generator is refused, and nothing changes") {
  const ScratchFile file;
  const char* path = file.path.c_str();
  twistate_state state = state_of(seeded(1));
  OK(twistate_save(path, &state, nullptr));
  // The last two have the size and the layout of ours.
  for (const gsl_rng_type* type : {gsl_rng_taus, gsl_rng_mt19937_1998, gsl_rng_mt19937_1999}) {
    const Generator rng = after(type, 5, 0);
    for (const twistate_status status :
         {twistate_gsl_snapshot(rng.get(), &state), twistate_gsl_restore(rng.get(), &state),
          twistate_gsl_advance(rng.get(), "1"), twistate_gsl_save(path, rng.get(), nullptr),
          twistate_gsl_load(path, rng.get(), nullptr)}) {
      check_failure(status, TWISTATE_ERROR_UNSUPPORTED, type->name);
    }
    check_error(ErrorCode::unsupported, type->name, [&] { (void)gsl_snapshot(rng.get()); });
    CHECK(agree(rng, after(type, 5, 0)));
  }
  CHECK(holds(state, Engine(1)));
  check_failure(twistate_gsl_snapshot(nullptr, &state), TWISTATE_ERROR_INVALID_ARGUMENT, "'rng'");

  const Generator rng = ours(5);
  check_error(ErrorCode::invalid_state, "seeded", [&] { gsl_restore(rng.get(), State{}); });
  check_failure(twistate_gsl_advance(rng.get(), "far"), TWISTATE_ERROR_INVALID_ARGUMENT, "far");
  CHECK(agree(rng, gsls(5)));
}

TEST_CASE("a state that gsl_rng_fread filled with zeros reaches GSL's error handler") {
  static std::string reason;
  gsl_error_handler_t* const previous =
      gsl_set_error_handler([](const char* text, const char*, int, int) { reason = text; });
  const Generator rng = ours(1);
  std::memset(rng->state, 0, gsl_rng_size(rng.get()));
  for (int i = 0; i <= 624; ++i) gsl_rng_get(rng.get());
  gsl_set_error_handler(previous);
  CHECK(reason.find("zero") != std::string::npos);
}

}  // namespace
}  // namespace twistate::test
