// Freezes release 1.0 over every branch and threshold of its samplers. The digests were printed by
// this file, built against that release. They may never change.
#include <bit>
#include <cmath>

#include "support/support.h"
#include "twistate/distributions.h"
#include "twistate/shuffle.h"

namespace twistate::test {
namespace {

// 623 words that are often extreme, for the tails and the rarest branches.
Engine extreme_engine(std::uint64_t seed) {
  Engine source(seed);
  std::vector<std::uint32_t> words(623);
  for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
    const std::uint64_t high = source();
    std::uint64_t bits = high << 32 | source();
    const std::uint32_t choice = source();
    if (choice % 2 == 0) bits >>= choice / 4 % 64;
    if (choice % 4 == 0) bits = ~bits;
    words[i] = static_cast<std::uint32_t>(bits >> 32);
    words[i + 1] = static_cast<std::uint32_t>(bits);
  }
  return scripted_engine(words);
}

// Calls of many lengths, from odd and even positions, and the words that follow each.
template <class T, class Parameter, class Fill>
std::uint64_t digest_of(const std::vector<Parameter>& parameters, const Fill& fill) {
  std::uint64_t digest = 0xcbf29ce484222325;
  const auto mix = [&](std::uint64_t bits) {
    digest = std::rotl((digest ^ bits) * 0x100000001b3, 29);
  };
  const auto run = [&](Engine& rng, std::size_t count, const Parameter& parameter) {
    std::vector<T> values(count);
    fill(rng, std::span(values), parameter);
    for (const T value : values) {
      if constexpr (std::is_floating_point_v<T>) {
        mix(std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value));
      } else {
        mix(static_cast<std::uint64_t>(value));
      }
    }
    mix(rng.snapshot().next);
    mix(rng());
  };
  std::uint64_t seed = 0;
  for (const Parameter& parameter : parameters) {
    Engine rng(++seed);
    for (const std::size_t count : {1, 2, 7, 8, 17, 33, 64, 100, 313, 1000, 5000}) {
      run(rng, count, parameter);
    }
    for (const std::size_t count : {300, 3000}) {
      rng = extreme_engine(seed + count);
      run(rng, count, parameter);
    }
  }
  return digest;
}

template <class T, class Parameter, class Fill>
void check_pin(const char* name, std::uint64_t expected, const std::vector<Parameter>& parameters,
               const Fill& fill) {
  INFO(std::string(name));
  on_every_kernel([&] { CHECK(digest_of<T>(parameters, fill) == expected); });
}

#define PIN_CALL(T, digest, parameters, ...) \
  check_pin<T>(#__VA_ARGS__, digest, parameters, [](Engine& rng, auto out, auto p) { __VA_ARGS__; })
// The fill and as many single draws.
#define PIN(T, digest, parameters, fill, draw, ...)             \
  PIN_CALL(T, digest, parameters, fill(rng, out, __VA_ARGS__)); \
  PIN_CALL(T, digest, parameters, for (T & value : out) value = draw(rng, __VA_ARGS__))

// -ffast-math may drop a literal's sign.
template <class T>
T minus_zero() {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const volatile Bits sign = ~(~Bits{0} >> 1);
  return std::bit_cast<T>(Bits{sign});
}

template <class A, class B = A>
using Pairs = std::vector<std::pair<A, B>>;

TEST_CASE("release 1.0: fixed cost") {
  const Pairs<double> ranges = {{0, 1},
                                {-0.3, 7},
                                {-5, 0},
                                {1, 1 + 0x1p-51},
                                {-1e-320, 1e-320},
                                {1e-320, 1},
                                {-1, 1e-320},
                                {-8e307, 8e307},
                                {0, 0x1p-60},
                                {0, 0x1p-61},
                                {minus_zero<double>(), 0x1p60},
                                {1e-310, 1e-305}};
  const Pairs<float> float_ranges = {{0, 1},
                                     {-0.3F, 7},
                                     {-5, 0},
                                     {1, 1 + 0x1p-22F},
                                     {-1e-43F, 1e-43F},
                                     {1e-43F, 1},
                                     {-1, 1e-43F},
                                     {-1e38F, 1e38F},
                                     {0, 0x1p-60F},
                                     {0, 0x1p-61F},
                                     {minus_zero<float>(), 0x1p60F},
                                     {1e-39F, 1e-35F}};
  PIN(double, 0xb991581cb840169b, ranges, fill_uniform, uniform, p.first, p.second);
  PIN(float, 0x7f78c04bcb699a24, float_ranges, fill_uniform, uniform, p.first, p.second);

  const Pairs<double> moments = {{0, 1},
                                 {minus_zero<double>(), 1},
                                 {0.1, 3},
                                 {2, 0},
                                 {minus_zero<double>(), 0},
                                 {1e-320, 0x1p-60},
                                 {0, 1e-307},
                                 {-1e300, 1e300},
                                 {0x1p60, 0x1p59},
                                 {0x1p-60, 0x1p-60}};
  const Pairs<float> float_moments = {{0, 1},
                                      {minus_zero<float>(), 1},
                                      {0.1F, 3},
                                      {2, 0},
                                      {minus_zero<float>(), 0},
                                      {1e-43F, 0x1p-60F},
                                      {0, 1e-37F},
                                      {-1e37F, 1e37F},
                                      {0x1p60F, 0x1p59F},
                                      {0x1p-60F, 0x1p-60F}};
  PIN(double, 0xe94160d0e85794c1, moments, fill_normal, normal, p.first, p.second);
  PIN(float, 0x2fae4d15092e7038, float_moments, fill_normal, normal, p.first, p.second);

  const std::vector<double> rates = {1, 3, 0x1p-60, 0x1.fp59, 1e-305, 1e308};
  const std::vector<float> float_rates = {1, 3, 0x1p-60F, 0x1.fp59F, 1e-35F, 3e38F};
  PIN(double, 0x6ea19361a79d0d5d, rates, fill_exponential, exponential, p);
  PIN(float, 0xdb147600a1cd6208, float_rates, fill_exponential, exponential, p);

  const Pairs<double> spans = {{1e-5, 3}, {1, 1 + 0x1p-51}, {5e-324, 1.7e308}, {1e-320, 1e-310}};
  const Pairs<float> float_spans = {{1e-5F, 3}, {1, 1 + 0x1p-22F}, {1e-44F, 3e38F}};
  PIN(double, 0x1501ff3ab72a3edd, spans, fill_log_uniform, log_uniform, p.first, p.second);
  PIN(float, 0x24f66df17c80f887, float_spans, fill_log_uniform, log_uniform, p.first, p.second);

  const std::vector<double> chances = {
      0, minus_zero<double>(), 1, 0.3, 0.5, 1e-320, 0x1p-64, 0x1.8p-40, 0x1.8p-32, 1 - 0x1p-53};
  const std::vector<float> float_chances = {
      0, minus_zero<float>(), 1, 0.3F, 0.5F, 1e-43F, 0x1p-32F, 0x1.8p-31F, 1 - 0x1p-24F};
  PIN(std::uint8_t, 0x772264c31cdf896b, chances, fill_bernoulli, bernoulli, p);
  PIN(std::uint8_t, 0xa51c655349f4c9a4, float_chances, fill_bernoulli, bernoulli, p);
}

TEST_CASE("release 1.0: integers, shuffles and choices") {
  const Pairs<std::int32_t> narrow = {
      {3, 4}, {0, 2}, {-5, 1000}, {-7, 1 << 30}, {INT32_MIN, INT32_MAX}};
  const Pairs<std::int64_t> wide = {{3, 4},
                                    {-5, 1000},
                                    {0, 3'000'000'000},
                                    {0, 0xffffffff},
                                    {0, 0x100000000},
                                    {0, 0x100000001},
                                    {-7, 7'000'000'000'000'000'000},
                                    {INT64_MIN, INT64_MAX}};
  PIN(std::int32_t, 0x4f7da3a72f94378f, narrow, fill_integers, integer, p.first, p.second);
  PIN(std::int64_t, 0x57bb4df13099bc74, wide, fill_integers, integer, p.first, p.second);
  PIN(std::int32_t, 0xa10f725a3fc13756, narrow, fill_integers_inclusive, integer_inclusive, p.first,
      p.second);
  PIN(std::int64_t, 0xb75de0c26c5da16b, wide, fill_integers_inclusive, integer_inclusive, p.first,
      p.second);

  const std::vector<int> repeats = {0, 1, 2};
  PIN_CALL(std::uint32_t, 0x261e6b4b52e729f3, repeats, (void)p, fill_permutation(rng, out));
  PIN_CALL(std::uint64_t, 0x261e6b4b52e729f3, repeats, (void)p, fill_permutation(rng, out));
  PIN_CALL(int, 0x5648f9c0034a12a0, repeats, for (int& item : out) item = p++; shuffle(rng, out));
  const std::vector<std::uint64_t> left_out = {
      0,          1,          50,          5000,       40'000,    1'000'000, 3'000'000'000,
      0xffffff00, 0xffffffff, 0x100000000, 1ULL << 40, 3ULL << 62};
  PIN_CALL(std::uint64_t, 0xdbae2b6c04aca739, left_out,
           fill_without_replacement(rng, out, out.size() + p));

  std::vector<WeightTable> tables;
  for (const std::size_t size : {1, 2, 7, 1000, 70'000}) {
    Engine source(size);
    std::vector<double> weights(size, 1);
    for (std::size_t i = 1; i < size; ++i) weights[i] = source() % 5 == 0 ? 0 : source();
    tables.emplace_back(weights);
  }
  std::vector<const WeightTable*> each;
  each.reserve(tables.size());
  for (const WeightTable& table : tables) each.push_back(&table);
  PIN(std::uint64_t, 0x7b76e4e70da5cd80, each, fill_choice, choice, *p);
}

TEST_CASE("release 1.0: gamma and beta") {
  const Pairs<double> gammas = {{5e-324, 1},   {1e-300, 1e300},  {0.002, 1}, {0.05, 2}, {0.125, 1},
                                {0.5, 1e-310}, {1 - 0x1p-53, 1}, {1, 1},     {1.01, 3}, {2.5, 1},
                                {2.5, 1e-310}, {7.5, 2},         {100, 1},   {1e5, 1},  {1e6, 1},
                                {1e18, 1},     {1e300, 1e-300}};
  const Pairs<double> betas = {{5e-324, 1e-300}, {1e-3, 2e-3}, {0.02, 1},      {0.125, 0.125},
                               {0.5, 0.5},       {0.2, 3},     {3, 0.2},       {1, 1},
                               {1, 50},          {50, 1},      {2, 5},         {1e6, 1e5},
                               {1e300, 1},       {1, 1e300},   {1e-300, 1e300}};
  PIN(double, 0xb6d57cc3a7618024, gammas, fill_gamma, gamma, p.first, p.second);
  PIN(double, 0x0a7f375f6077bb44, betas, fill_beta, beta, p.first, p.second);
}

TEST_CASE("release 1.0: Poisson and binomial") {
  const std::vector<double> small_means = {0, 1e-320, 1e-9, 0.3, 1, 4, 7.7, 10 - 0x1p-49};
  const std::vector<double> large_means = {10,  12,  15.5, 37.5, 100,   1000.3,
                                           1e5, 1e8, 5e9,  1e12, 0x1p52};
  PIN(std::int64_t, 0x6c07bac29b082fb5, small_means, fill_poisson, poisson, p);
  PIN(std::int64_t, 0x6e5e711248fa869a, large_means, fill_poisson, poisson, p);

  const Pairs<std::int64_t, double> few = {{0, 0.3},
                                           {9, 0},
                                           {9, 1},
                                           {1, 0.5},
                                           {5, 0.3},
                                           {19, 0.5},
                                           {20, 0.3},
                                           {30, 0.9},
                                           {1000, 0.995},
                                           {99, 1e-320},
                                           {1LL << 52, 1e-15},
                                           {1LL << 52, 1e-17},
                                           {1LL << 52, 1 - 0x1p-53}};
  const Pairs<std::int64_t, double> many = {
      {20, 0.5},          {21, 0.52},       {40, 0.25},       {400, 0.7},
      {1000, 0.011},      {1000, 0.3},      {1'000'000, 0.5}, {10'000'000'000, 0.4},
      {1LL << 52, 1e-14}, {1LL << 52, 0.25}};
  PIN(std::int64_t, 0x2ed6b249039faa37, few, fill_binomial, binomial, p.first, p.second);
  PIN(std::int64_t, 0x389aba9e0e97bb36, many, fill_binomial, binomial, p.first, p.second);
}

}  // namespace
}  // namespace twistate::test
