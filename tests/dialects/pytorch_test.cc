#include "twistate/pytorch.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "dialects/pytorch/calls.h"
#include "dialects/pytorch/top_k.h"
#include "dialects/replay.h"
#include "support/support.h"

namespace twistate::pytorch {
namespace {

using test::check_error;
using test::filled;
using test::Values;
using Args = const test::Arguments&;
using Calls = test::Calls<Generator>;

// As numpy.resize: repeats `pattern` up to `size`.
template <class Real>
std::vector<Real> tiled(const std::vector<double>& pattern, std::size_t size) {
  std::vector<Real> values(size);
  for (std::size_t i = 0; i < size; ++i) values[i] = static_cast<Real>(pattern[i % pattern.size()]);
  return values;
}

template <class Real>
void add_real_calls(Calls& calls, const std::string& dtype) {
  calls["bernoulli" + dtype] = [](Generator& g, Args a) {
    std::vector<Real> in_place = tiled<Real>(a.reals(1), a.natural(0));
    g.bernoulli(in_place, in_place);
    return Values(in_place);
  };
  calls["multinomial" + dtype] = [](Generator& g, Args a) {
    const std::vector<Real> input = tiled<Real>(a.reals(1), a.natural(0) * a.natural(2));
    return filled<std::int64_t>(a.natural(0) * a.natural(3), [&](auto& out) {
      g.multinomial(out, input, a.natural(3), a.flag(4));
    });
  };
}

template <class Real>
void add_initialisers(Calls& calls, const std::string& dtype) {
  const auto add = [&](const std::string& name, auto initialise) {
    calls[name + dtype] = [=](Generator& g, Args a) {
      const Shape shape = a.integers(0);
      const auto size =
          std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
      return filled<Real>(size, [&](auto& out) { initialise(g, out, shape, a); });
    };
  };
  add("kaiming_uniform_", [](Generator& g, RealSpan out, const Shape& shape, Args a) {
    g.kaiming_uniform_(out, shape, a.real(1), a.text(2), a.text(3));
  });
  add("kaiming_normal_", [](Generator& g, RealSpan out, const Shape& shape, Args a) {
    g.kaiming_normal_(out, shape, a.real(1), a.text(2), a.text(3));
  });
  add("xavier_uniform_", [](Generator& g, RealSpan out, const Shape& shape, Args a) {
    g.xavier_uniform_(out, shape, a.real(1));
  });
  add("xavier_normal_", [](Generator& g, RealSpan out, const Shape& shape, Args a) {
    g.xavier_normal_(out, shape, a.real(1));
  });
}

// A second argument keeps only every so-many-th element.
template <class Int>
Values randperm(Generator& g, Args a) {
  return filled<Int>(a.natural(0), [&](auto& out) {
    g.randperm(out);
    const std::size_t stride = a.tokens.size() > 1 ? a.natural(1) : 1;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < out.size(); i += stride) out[kept++] = out[i];
    out.resize(kept);
  });
}

Calls irregular_calls() {
  Calls calls;
  calls["manual_seed"] = [](Generator& g, Args a) {
    g.manual_seed(a.any_integer(0));
    return Values(std::vector{g.initial_seed()});
  };
  calls["set_spares"] = [](Generator& g, Args a) {
    g.restore({g.snapshot().state, Dialect::pytorch, a.real(0), static_cast<float>(a.real(1))});
    return Values();
  };
  calls["randperm.i32"] = randperm<std::int32_t>;
  calls["randperm.i64"] = randperm<std::int64_t>;
  add_real_calls<float>(calls, ".f32");
  add_real_calls<double>(calls, ".f64");
  add_initialisers<float>(calls, ".f32");
  add_initialisers<double>(calls, ".f64");
  add_initialisers<Half>(calls, ".f16");
  add_initialisers<BFloat16>(calls, ".b16");
  return calls;
}

// Bools are not recorded: a test below holds them to the bytes.
std::string spell(const test::Form& form) {
  const std::string dtype = form.dtype == "bool" ? "uint8" : form.dtype;
  return form.member + (form.is_single ? "_scalar." : ".") + dtype[0] +
         dtype.substr(dtype.find_first_of("1368"));
}

void replay(const std::string& name, CpuCapability capability) {
  test::Recorder recorder{spell};
  for (const char* dtype : {"f32", "f64", "f16", "b16"}) {
    for (const std::string call : {"kaiming_normal_.", "xavier_normal_."}) {
      recorder.libm_calls.insert(call + dtype);
    }
  }
  test::replay(name, Generator(0, capability), irregular_calls(), recorder);
}

TEST_CASE("transcript pytorch") { replay("pytorch", CpuCapability::avx2); }

TEST_CASE("transcript pytorch-default") { replay("pytorch-default", CpuCapability::default_); }

// Only the differential test records this one.
TEST_CASE("transcript pytorch-avx512" * doctest::skip(!std::getenv("TWISTATE_TRANSCRIPTS"))) {
  replay("pytorch-avx512", CpuCapability::avx2);
}

template <class Real>
void check_rounding(std::uint16_t infinity, float largest) {
  const auto from_bits = [](int bits) {
    return std::bit_cast<Real>(static_cast<std::uint16_t>(bits));
  };
  int wrong = 0;
  for (int bits = 0; bits < infinity; ++bits) {
    const float value = from_bits(bits);
    const float gap =
        bits + 1 < infinity ? from_bits(bits + 1) - value : value - from_bits(bits - 1);
    const float tie = value + gap / 2;
    wrong += Real(value).bits != bits || Real(-value).bits != (bits | 0x8000) ||
             Real(std::nextafter(tie, 0.0F)).bits != bits || Real(tie).bits != bits + bits % 2 ||
             Real(std::nextafter(tie, INFINITY)).bits != bits + 1;
  }
  CHECK(wrong == 0);
  CHECK(float{from_bits(infinity - 1)} == largest);
  CHECK(float{Real(INFINITY)} == INFINITY);
  CHECK(std::isnan(float{Real(NAN)}));
}

TEST_CASE("the 16-bit dtypes round to the nearest, with ties to even") {
  check_rounding<Half>(0x7c00, 65504);
  check_rounding<BFloat16>(0x7f80, 0x1.fep127F);
}

TEST_CASE("randn changes its algorithm at 16 elements") {
  const auto check_start = [](std::size_t size, const std::vector<double>& expected) {
    std::vector<float> values(size);
    Generator(0).randn(values);
    for (std::size_t i = 0; i < expected.size(); ++i)
      CHECK(std::abs(values[i] - expected[i]) < 5e-5);
  };
  check_start(8, {1.5410, -0.2934, -2.1788});
  check_start(16, {-1.1258, -1.1524, -0.2506});
}

TEST_CASE("bernoulli_ gives bools the values that it gives bytes") {
  bool flags[40];
  std::uint8_t bytes[40];
  Generator(1).bernoulli_(flags, 0.3);
  Generator(1).bernoulli_(bytes, 0.3);
  for (std::size_t i = 0; i < std::size(flags); ++i) CHECK(flags[i] == (bytes[i] == 1));
}

TEST_CASE("seeds that share their low 32 bits share a stream, but are recorded whole") {
  const Generator high(0x100000001);
  CHECK(high.snapshot() == Generator(1).snapshot());
  CHECK(high.initial_seed() == 0x100000001);
  check_error(ErrorCode::invalid_argument, "seed", [] { Generator{AnyInteger::Value{1} << 64}; });
}

TEST_CASE("the spare normal travels in the snapshot and does not outlive a reseed") {
  Generator original(7);
  original.randn();
  Generator resumed(original.snapshot());
  CHECK(resumed.snapshot().spare_normal.has_value());
  original.manual_seed(7);
  CHECK(original.snapshot() == Generator(7).snapshot());
  original.randn();
  CHECK(resumed.randn<double>() == original.randn<double>());
}

TEST_CASE("restore takes other dialects, and refuses without changing anything") {
  Generator generator(1);
  const Snapshot foreign{Engine(2).snapshot(), Dialect::numpy, 0.5};
  generator.restore(foreign);
  CHECK(generator.snapshot().dialect == Dialect::pytorch);
  check_error(ErrorCode::would_lose_data, "sample_kind", [&] {
    generator.restore({Engine(3).snapshot(), Dialect::r, {}, {}, SampleKind::rounding});
  });
  check_error(ErrorCode::invalid_state, "seeded", [&] { generator.restore({}); });
  CHECK(generator.snapshot() == foreign);
}

TEST_CASE("spans of the wrong size are refused before any draw") {
  Generator generator(1);
  std::vector<std::int64_t> indices(4);
  std::vector<float> flips(4);
  const std::vector<float> weights(5, 0.5F);
  const auto code = ErrorCode::invalid_argument;
  check_error(code, "rows of 3", [&] { generator.multinomial(indices, weights, 3); });
  check_error(code, "2 rows", [&] { generator.multinomial(indices, weights, 2); });
  check_error(code, "input has 5", [&] { generator.bernoulli(flips, weights); });
  check_error(code, "shape has 6", [&] { generator.kaiming_normal_(flips, {2, 3}); });
  check_error(code, "side of -2", [&] { generator.xavier_uniform_({flips.data(), 4}, {-2, -2}); });
  CHECK(generator.snapshot() == Generator(1).snapshot());
}

#ifdef __GLIBCXX__
// McIlroy's adversary: scores that make `algorithm` choose the worst pivot every time.
template <class Algorithm>
std::vector<Ranked> worst_case(std::size_t size, const Algorithm& algorithm) {
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::size_t> rank(size, size);
  std::size_t ranked = 0;
  std::size_t candidate = 0;
  algorithm(order, [&](std::size_t a, std::size_t b) {
    if (rank[a] == size && rank[b] == size) rank[a == candidate ? a : b] = ranked++;
    candidate = rank[a] == size ? a : rank[b] == size ? b : candidate;
    return rank[a] < rank[b];
  });
  std::vector<Ranked> entries;
  for (const std::size_t place : rank) {
    const std::size_t tied = std::min(place, size / 2);
    entries.push_back({size - tied, std::ssize(entries)});
  }
  return entries;
}

// Random weights never reach the heap sorts that guard against bad pivots.
TEST_CASE("top k leaves ties as libstdc++ does, even past its depth limit") {
  for (const std::ptrdiff_t k : {400, 999, 1000}) {
    const auto topk = [k](auto& items, auto before) {
      std::nth_element(items.begin(), items.begin() + k - 1, items.end(), before);
      std::sort(items.begin(), items.begin() + k - 1, before);
    };
    std::vector<Ranked> ours = worst_case(1000, topk);
    std::vector<Ranked> theirs = ours;
    move_top_k_to_front(ours, static_cast<std::size_t>(k));
    topk(theirs, outranks);
    CHECK(std::ranges::equal(ours, theirs, {}, &Ranked::index, &Ranked::index));
  }
}
#endif

}  // namespace
}  // namespace twistate::pytorch
