// What the script leaves out: the classes' interface, streams, refusals and JSON.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <locale>
#include <random>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "support/support.h"
#include "twistate/checkpoint.h"
#include "twistate/libcxx.h"
#include "twistate/libstdcxx.h"

namespace {

namespace gnu = twistate::libstdcxx;
namespace llvm = twistate::libcxx;
using nlohmann::json;
using twistate::ErrorCode;
using twistate::test::check_error;

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Ours, class Real>
constexpr bool has_the_types_of() {
  return std::is_same_v<typename Ours::result_type, typename Real::result_type> &&
         std::is_same_v<typename Ours::param_type::distribution_type, Ours> &&
         std::is_trivially_copyable_v<Ours> == std::is_trivially_copyable_v<Real>;
}

// Builds ours and the compiler's own from the same arguments, by deduction, and compares an
// accessor.
#define CHECK_LIKE_STD(name, accessor, ...)                                       \
  {                                                                               \
    const gnu::name##_distribution ours{__VA_ARGS__};                             \
    const std::name##_distribution real{__VA_ARGS__};                             \
    using Ours = std::remove_const_t<decltype(ours)>;                             \
    static_assert(has_the_types_of<Ours, std::remove_const_t<decltype(real)>>()); \
    CHECK(ours.accessor() == real.accessor());                                    \
    CHECK(ours.param().accessor() == real.accessor());                            \
    CHECK(ours.param() == Ours::param_type{__VA_ARGS__});                         \
    CHECK(gnu::name##_distribution(ours.param()) == ours);                        \
  }

#define CHECK_ONE_PARAMETER(name, first, a) \
  CHECK_LIKE_STD(name, first, )             \
  CHECK_LIKE_STD(name, first, a)

#define CHECK_TWO_PARAMETERS(name, first, second, a, b) \
  CHECK_ONE_PARAMETER(name, first, a)                   \
  CHECK_LIKE_STD(name, second, a)                       \
  CHECK_LIKE_STD(name, second, a, b)

template <class D>
std::string text_of(const D& d) {
  std::ostringstream out;
  out << d;
  return out.str();
}

template <class D>
void check_refused_text(D d, const std::string& text) {
  const json before = d;
  std::istringstream in(text);
  CHECK_MESSAGE(!(in >> d), text);
  CHECK(json(d) == before);
}

template <class D>
void check_refused_draw(D d, std::string_view fragment) {
  twistate::mt19937 rng(1);
  check_error(ErrorCode::invalid_argument, fragment, [&] { d(rng); });
  CHECK(rng == twistate::mt19937(1));
}

template <class D>
D after_one_draw(D d) {
  twistate::mt19937 rng(121);
  d(rng);
  return d;
}

TEST_CASE("constructors, defaults, deduction and accessors are std's") {
  CHECK_TWO_PARAMETERS(uniform_int, a, b, 3L, 9L)
  CHECK_TWO_PARAMETERS(binomial, t, p, 7U, 0.25)
  CHECK_TWO_PARAMETERS(negative_binomial, k, p, short{7}, 0.25)
  CHECK_TWO_PARAMETERS(uniform_real, a, b, 0.5F, 3.0F)
  CHECK_TWO_PARAMETERS(gamma, alpha, beta, 2.0L, 3.0L)
  CHECK_TWO_PARAMETERS(weibull, a, b, 2.0, 3.0)
  CHECK_TWO_PARAMETERS(extreme_value, a, b, 2.0, 3.0)
  CHECK_TWO_PARAMETERS(normal, mean, stddev, 2.0F, 3.0F)
  CHECK_TWO_PARAMETERS(lognormal, m, s, 2.0, 3.0)
  CHECK_TWO_PARAMETERS(cauchy, a, b, 2.0, 3.0)
  CHECK_TWO_PARAMETERS(fisher_f, m, n, 2.0, 3.0)
  CHECK_ONE_PARAMETER(bernoulli, p, 0.25)
  CHECK_ONE_PARAMETER(geometric, p, 0.25)
  CHECK_ONE_PARAMETER(poisson, mean, 20)
  CHECK_ONE_PARAMETER(exponential, lambda, 2.0F)
  CHECK_ONE_PARAMETER(chi_squared, n, 2.0)
  CHECK_ONE_PARAMETER(student_t, n, 2.0)

  const std::vector<double> edges = {0, 1, 3};
  const auto flat = [](auto) { return 1.0F; };
  CHECK_LIKE_STD(discrete, probabilities, )
  CHECK_LIKE_STD(discrete, probabilities, 1, 3)
  CHECK_LIKE_STD(discrete, probabilities, edges.begin(), edges.end())
  CHECK_LIKE_STD(discrete, probabilities, 4, 0.0, 1.0, flat)
  CHECK_LIKE_STD(piecewise_constant, densities, )
  CHECK_LIKE_STD(piecewise_constant, intervals, 4, 0.0F, 1.0F, flat)
  CHECK_LIKE_STD(piecewise_constant, densities, edges.begin(), edges.end(), edges.begin())
  CHECK_LIKE_STD(piecewise_linear, densities, )
  CHECK_LIKE_STD(piecewise_linear, intervals, {0.0F, 2.0F}, flat)
  CHECK(llvm::discrete_distribution({1, 3}).max() == 1);
  CHECK(gnu::poisson_distribution<>::param_type(0).mean() == 0);  // 0 is also a null pointer
  static_assert(!std::is_convertible_v<double, gnu::normal_distribution<>>);
  static_assert(!std::is_convertible_v<double, gnu::normal_distribution<>::param_type>);
}

TEST_CASE("every class of engine gives the same values, and a user's subclass is called") {
  struct Counting : twistate::Engine {
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): that is the case under test
    result_type operator()() { return ++calls, twistate::Engine::operator()(); }
    int calls = 0;
  } counting;
  twistate::Engine engine;
  twistate::Engine64 engine64;
  std::mt19937 real;
  std::mt19937_64 real64;
  gnu::cauchy_distribution<> d;
  const double value = d(real);
  CHECK(d(engine) == value);
  CHECK(d(counting) == value);
  CHECK(counting.calls == 2);
  CHECK(d(engine64) == d(real64));

  std::string letters = "abcdef";
  gnu::shuffle(letters.begin(), letters.end(), twistate::mt19937(1));
  CHECK(letters != "abcdef");
}

TEST_CASE("a wrapper's min and max may be ordinary members, as for libstdc++'s reals") {
  struct Wrapper {
    auto operator()() { return rng() + least; }
    std::uint64_t min() const { return least; }
    std::uint64_t max() const { return std::mt19937::max() + least; }
    twistate::mt19937 rng;
    std::uint64_t least = 7;
  } wrapper;
  twistate::mt19937 rng;
  CHECK(gnu::normal_distribution()(wrapper) == gnu::normal_distribution()(rng));
}

TEST_CASE("an unqualified shuffle or sample is the one that a using-declaration names") {
  using llvm::sample;
  using llvm::shuffle;
  std::string named = "abcdefghijklmnop";
  std::string found = named;
  llvm::shuffle(named.begin(), named.end(), twistate::mt19937(1));
  twistate::mt19937 rng(1);
  shuffle(found.begin(), found.end(), rng);
  CHECK(found == named);

  std::string by_name(5, '-');
  std::string by_lookup = by_name;
  llvm::sample(named.begin(), named.end(), by_name.begin(), 5, twistate::mt19937(rng));
  sample(named.begin(), named.end(), by_lookup.begin(), 5, rng);
  CHECK(by_lookup == by_name);
}

TEST_CASE("text keeps the stream's format, follows its decimal point and stops at its end") {
  struct Comma : std::numpunct<wchar_t> {
    wchar_t do_decimal_point() const override { return L','; }
  };
  std::wstringstream stream;
  stream.imbue(std::locale(std::locale::classic(), new Comma));
  stream << std::hex << std::showpos << std::setfill(L'*') << std::setprecision(2);
  const auto flags = stream.flags();
  stream << gnu::uniform_int_distribution(1, 16) << ' ' << llvm::exponential_distribution(1.5)
         << 'e';
  CHECK((stream.str() == L"1 16 0x1,8p+0e"));

  gnu::uniform_int_distribution<> die;
  llvm::exponential_distribution<> wait;
  CHECK(static_cast<bool>(stream >> die >> wait));
  CHECK(die.b() == 16);
  CHECK(wait.lambda() == 1.5);
  CHECK(stream.get() == 'e');
  CHECK((stream.flags() == flags && stream.fill() == L'*' && stream.precision() == 2));
}

TEST_CASE("text brings back the infinities and subnormals that the real libraries only write") {
  const auto check = [](auto written) {
    decltype(written) read;
    CHECK(static_cast<bool>(std::istringstream(text_of(written)) >> read));
    CHECK(read == written);
  };
  check(gnu::cauchy_distribution(-infinity, 0x1p-1070));
  check(llvm::cauchy_distribution(-infinity, 0x1p-1070));
}

TEST_CASE("bad text sets failbit and changes nothing") {
  const auto normal = after_one_draw(gnu::normal_distribution(5.0, 2.0));
  for (const char* text : {"", "1", "1 2", "1 2 1", "1 2 2 0.5", "1 x 0", "1e 2 0", "1e999 2 0"}) {
    check_refused_text(normal, text);
  }
  check_refused_text(normal, text_of(llvm::normal_distribution()));
  check_refused_text(gnu::gamma_distribution(), "2 1 0 3 0");
  check_refused_text(gnu::uniform_int_distribution<short>(), "0 32768");
  check_refused_text(gnu::discrete_distribution({1, 2}), "99999999999999 0.5 0.5");
  check_refused_text(gnu::piecewise_linear_distribution(), "-1 0 1 1 1");
  check_refused_text(llvm::piecewise_linear_distribution(), "2 0 1 1 1 1 0");
  check_refused_text(llvm::piecewise_constant_distribution(), "2 0 1 1 1 1 0.5");
  check_refused_text(llvm::piecewise_constant_distribution(), "0 0 0");
}

TEST_CASE("what would hang or crash the real library is an Error that draws nothing") {
  check_refused_draw(gnu::uniform_int_distribution(0, -1), "a is 0, above b");
  check_refused_draw(gnu::poisson_distribution(3e9), "too large");
  check_refused_draw(gnu::poisson_distribution(infinity), "too large");
  check_refused_draw(gnu::binomial_distribution(-1, 0.5), "t is -1");
  check_refused_draw(gnu::negative_binomial_distribution(1, 0.0), "p must be above 0");
  for (const double p : {0.0, -1.0, 2.0, std::nan("")}) {
    check_refused_draw(gnu::geometric_distribution(p), "geometric_distribution: p is");
  }
  check_refused_draw(llvm::poisson_distribution(std::nan("")), "NaN");
  check_refused_draw(llvm::binomial_distribution(-1, 0.5), "t is -1");
  check_refused_draw(llvm::binomial_distribution(5, 1.5), "p is 1.5");
  check_refused_draw(llvm::geometric_distribution(std::nan("")), "NaN");
  check_refused_draw(llvm::gamma_distribution(infinity), "alpha");
  check_refused_draw(llvm::fisher_f_distribution(1.0, -1.0), "fisher_f_distribution: n");
  check_refused_draw(llvm::student_t_distribution(std::nan("")), "student_t_distribution: n");

  std::string letters = "abc";
  twistate::mt19937 rng;
  check_error(ErrorCode::invalid_argument, "the count is -1",
              [&] { gnu::sample(letters.begin(), letters.end(), letters.begin(), -1, rng); });
}

TEST_CASE("valid binomials on which the real libraries overflow and hang have the right mean") {
  const auto mean_of = [](auto d) {
    twistate::mt19937 rng;
    double sum = 0;
    for (int i = 0; i < 400; ++i) sum += d(rng);
    return sum / 400;
  };
  CHECK(mean_of(gnu::binomial_distribution(1 << 30, 0x1p-24)) == doctest::Approx(64).epsilon(0.03));
  CHECK(mean_of(llvm::binomial_distribution<signed char>(127, 0.99)) ==
        doctest::Approx(125.73).epsilon(0.003));
}

TEST_CASE("a checkpoint continues a distribution with its spare") {
  twistate::mt19937 rng(7);
  llvm::student_t_distribution<long double> noise(0.1L);  // libc++'s text drops this spare
  noise(rng);
  const std::string file = encode(
      twistate::Checkpoint{.streams = {{"rng", {rng.snapshot()}}}, .user = {{"noise", noise}}});

  const twistate::Checkpoint loaded = twistate::decode_checkpoint(file);
  twistate::mt19937 resumed(loaded.stream("rng").state);
  auto again = loaded.user.at("noise").get<decltype(noise)>();
  for (int i = 0; i < 4; ++i) CHECK(again(resumed) == noise(rng));
}

TEST_CASE("JSON keeps infinities, negative zero and subnormals") {
  const nlohmann::ordered_json object = gnu::uniform_real_distribution(-0.0, infinity);
  const auto read = object.get<gnu::uniform_real_distribution<>>();
  CHECK((read.a() == 0 && std::signbit(read.a()) && read.b() == infinity));
  CHECK(json(gnu::exponential_distribution(0x1.8p-148F)).at("lambda") == "0x1.8p-148");
}

TEST_CASE("JSON that is damaged, or another's, is refused by field") {
  auto target = after_one_draw(gnu::binomial_distribution<short>(1000, 0.25));
  const json good = target;
  const auto check = [&](const json& object, ErrorCode code, std::string_view fragment) {
    check_error(code, fragment, [&] { object.get_to(target); });
    CHECK(json(target) == good);
  };
  const auto with = [&](const char* field, const json& value) {
    json object = good;
    object[field] = value;
    return object;
  };
  check(gnu::poisson_distribution<short>(), ErrorCode::unsupported, "'distribution' is 'poisson");
  check(llvm::binomial_distribution<short>(), ErrorCode::unsupported, "'library' is 'libcxx'");
  check(gnu::binomial_distribution<int>(), ErrorCode::unsupported, "'type' is 'int32'");
  check(with("version", "2"), ErrorCode::unsupported, "'version' is '2'");
  check(twistate::Engine(), ErrorCode::invalid_format, "'distribution' is missing");
  check(json::array(), ErrorCode::invalid_format, "must be an object");
  check(with("t", "32768"), ErrorCode::invalid_format, "'t' is '32768'");
  check(with("t", 5), ErrorCode::invalid_format, "'t' must be a string");
  check(with("t", "999"), ErrorCode::invalid_format, "'checksum' does not match");
  check(with("p", "0x1p-2 "), ErrorCode::invalid_format, "'p' has '0x1p-2 '");
  check(with("spare", {"0x1p+0"}), ErrorCode::invalid_format, "'spare' must be a string or null");
  check(with("extra", 1), ErrorCode::invalid_format, "'extra' is unknown");
  for (const auto& [field, value] : good.items()) {
    json object = good;
    object.erase(field);
    check(object, ErrorCode::invalid_format, "'" + field + "' is missing");
  }
}

#define EACH_DISTRIBUTION(visit, rnd)                                                       \
  visit(rnd::uniform_int_distribution<long long>(-3, 1LL << 60));                           \
  visit(rnd::binomial_distribution(1000, 0.3));                                             \
  visit(rnd::negative_binomial_distribution(30U, 0.3));                                     \
  visit(rnd::geometric_distribution<short>(0.3));                                           \
  visit(rnd::poisson_distribution(50));                                                     \
  visit(rnd::bernoulli_distribution(0.3));                                                  \
  visit(rnd::discrete_distribution({1, 2, 4}));                                             \
  visit(rnd::uniform_real_distribution(-0.0, infinity));                                    \
  visit(rnd::exponential_distribution(0.3F));                                               \
  visit(rnd::gamma_distribution(2.5, 0.3));                                                 \
  visit(rnd::weibull_distribution(2.5, 0.3));                                               \
  visit(rnd::extreme_value_distribution(2.5, 0.3));                                         \
  visit(rnd::normal_distribution(5.0, 2.0));                                                \
  visit(rnd::lognormal_distribution(2.5F, 0.3F));                                           \
  visit(rnd::chi_squared_distribution(2.5));                                                \
  visit(rnd::cauchy_distribution(2.5, 0.3));                                                \
  visit(rnd::fisher_f_distribution(2.5, 7.0));                                              \
  visit(rnd::student_t_distribution(2.5));                                                  \
  visit(rnd::piecewise_constant_distribution({0.0, 1.0, 3.0}, [](double x) { return x; })); \
  visit(rnd::piecewise_linear_distribution({0.0, 1.0, 3.0}, [](double x) { return x; }))

// These objects are stored data: their fields and checksums never change.
TEST_CASE("stored JSON keeps opening, and is still what is written") {
  std::istringstream lines(twistate::test::read_fixture("standard/distributions.jsonl"));
  const auto check = [&](const auto& fresh) {
    auto used = after_one_draw(fresh);
    std::string line;
    REQUIRE(std::getline(lines, line));
    CHECK(nlohmann::ordered_json(used).dump() == line);
    CHECK(json::parse(line).get<decltype(used)>() == used);
  };
  EACH_DISTRIBUTION(check, gnu);
  EACH_DISTRIBUTION(check, llvm);
}

}  // namespace
