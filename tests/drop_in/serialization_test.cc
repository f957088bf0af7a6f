// Boost.Serialization allocates what it loads by pointer with no regard for extended alignment, and
// at -O3 -march=native the compiler relies on the alignment that a type claims.
#include <boost/archive/text_iarchive.hpp>
#include <boost/archive/text_oarchive.hpp>
#include <boost/serialization/binary_object.hpp>
#include <boost/serialization/string.hpp>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "engines.h"

namespace {

// Keeps one engine as text and one as bytes, as programs do.
template <class Rng>
struct Simulation {
  char label = 'a';
  double field[16] = {};
  Rng as_text;
  Rng as_bytes;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    std::ostringstream out;
    out << as_text;
    std::string text = out.str();
    archive& label& field& text;
    archive& boost::serialization::make_binary_object(&as_bytes, sizeof as_bytes);
    std::istringstream in(text);
    Rng read;
    in >> read;
    as_text = read;
  }
};

TEST_CASE_TEMPLATE("a struct with engines is loaded by pointer", Rng, EVERY_ENGINE) {
  Simulation<Rng> original;
  Standard<Rng> expected;
  original.field[15] = 0.5;
  original.as_text.discard(1000);
  original.as_bytes.discard(1000);
  expected.discard(1000);
  std::ostringstream out;
  Simulation<Rng>* const saved = &original;
  boost::archive::text_oarchive(out) << saved;

  // All are kept, so that they lie at different addresses.
  std::vector<std::unique_ptr<Simulation<Rng>>> copies;
  for (int i = 0; i < 16; ++i) {
    std::istringstream in(out.str());
    Simulation<Rng>* loaded = nullptr;
    boost::archive::text_iarchive(in) >> loaded;
    copies.emplace_back(loaded);
    CHECK(reinterpret_cast<std::uintptr_t>(loaded) % alignof(Simulation<Rng>) == 0);
    CHECK(loaded->field[15] == 0.5);
    CHECK(give_the_same(loaded->as_text, Standard<Rng>(expected)));
    CHECK(give_the_same(loaded->as_bytes, Standard<Rng>(expected)));
  }
}

}  // namespace
