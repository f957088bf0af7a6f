// Engine's operator>> and Distance::parse.
#include <sstream>

#include "fuzz.h"
#include "twistate/engine.h"
#include "twistate/jump.h"

namespace twistate::test {
namespace {

template <class Char>
void check_engine(std::string_view input) {
  const Engine before(1);
  Engine engine = before;
  std::basic_istringstream<Char> in(std::basic_string<Char>(input.begin(), input.end()));
  if (!(in >> engine)) return demand(engine == before, "a failed read changes nothing");

  std::basic_stringstream<Char> text;
  if (!(text << engine)) return;
  Engine again;
  demand(text >> again && again == engine, "an engine's text reads back");
}

// Huge numbers take seconds under the sanitizers and would starve the rest. Unit tests cover them.
bool may_be_huge(std::string_view input) {
  const std::size_t power = input.find_first_of("^eE");
  return input.size() > 256 || (power != input.npos && input.size() - power > 5);
}

void check_distance(std::string_view input) {
  if (may_be_huge(input)) return;
  Distance distance;
  if (!succeeds([&] { distance = Distance::parse(input); })) return;
  demand(Distance::parse(to_string(distance)) == distance, "a distance's text reads back");
}

}  // namespace
}  // namespace twistate::test

void fuzz(std::string_view input) {
  twistate::test::check_engine<char>(input);
  twistate::test::check_engine<wchar_t>(input);
  twistate::test::check_distance(input);
}
