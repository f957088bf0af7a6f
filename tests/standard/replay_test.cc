// Runs script.h on twistate::TWISTATE_NAMESPACE, and compares with what the real library recorded.
// TWISTATE_TRANSCRIPTS names a folder to read instead of the fixtures.
#include <cstdlib>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "support/support.h"
#include "twistate/libcxx.h"
#include "twistate/libstdcxx.h"

namespace rnd = twistate::TWISTATE_NAMESPACE;

struct Side {
  using mt19937 = twistate::mt19937;
  using mt19937_64 = twistate::mt19937_64;
  static constexpr bool libcxx =
      std::is_same_v<rnd::bernoulli_distribution, twistate::libcxx::bernoulli_distribution>;

  template <class D, class Rng, class... Given>
  static void fill(D& d, Rng& rng, typename D::result_type* out, int count, const Given&... given) {
    d.fill(rng, out, count, given...);
  }

  template <class D>
  static void through_json(D& d) {
    nlohmann::json json;
    to_json(json, d);
    from_json(json, d = D());
  }
};

#include "standard/script.h"

// The logarithm of a long double is an x87 instruction, whose last bit depends on the CPU's maker.
std::string fixture_folder() {
#ifdef __x86_64__
  if (__builtin_cpu_is("intel")) return twistate::test::fixture_path("standard/intel");
#endif
  return twistate::test::fixture_path("standard");
}

TEST_CASE("the transcript of the real library") {
  const char* const folder = std::getenv("TWISTATE_TRANSCRIPTS");
  std::ifstream in((folder != nullptr ? folder : fixture_folder()) +
                   (Side::libcxx ? "/libcxx.txt" : "/libstdcxx.txt"));
  std::string name;
  REQUIRE(std::getline(in, name));  // the versions
  std::map<std::string, std::uint64_t> recorded;
  for (std::uint64_t number = 0; in >> name >> std::hex >> number;) recorded[name] = number;
  REQUIRE(in.eof());

  const bool same_libm = recorded.at("libm") == script::digest_of_libm();
  if (!same_libm) MESSAGE("another libm recorded this: only the calls that need none are compared");
  const auto needs_no_libm = [](const std::string& line) {
    for (const char* start : {"uniform", "bernoulli", "algorithms", "discrete", "piecewise"}) {
      if (line.starts_with(start)) return true;
    }
    return false;
  };
  const auto replay = [&] {
    script::run(recorded.at("seed"), static_cast<long>(recorded.at("values")),
                [&](const std::string& line, std::uint64_t digest) {
                  if (!same_libm && !needs_no_libm(line)) return;
                  CHECK_MESSAGE(digest == recorded.at(line), "differs: ", line);
                });
  };
  // A long transcript is replayed only on the kernel in use.
  recorded.at("values") > 20000 ? replay() : twistate::test::on_every_kernel(replay);
}
