#include "dialects/transcript.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "base/fail.h"
#include "mt/window.h"
#include "support/support.h"

namespace twistate::test {
namespace {

using Bits = std::vector<std::uint64_t>;

struct Line {
  std::string place;
  std::string call;
  Arguments arguments;
  bool refused = false;
  std::size_t count = 0;
  std::uint64_t values_hash = 0;
  Bits first_values;
  std::uint64_t state_hash = 0;
  std::optional<double> spare_normal;
};

template <class Parse>
auto parse_whole(const std::string& token, const Parse& parse) {
  std::size_t used = 0;
  const auto value = parse(token, &used);
  if (used != token.size()) throw std::invalid_argument("malformed number " + token);
  return value;
}

std::int64_t parse_integer(const std::string& token) {
  return parse_whole(token, [](auto& text, auto used) { return std::stoll(text, used); });
}

std::uint64_t parse_natural(const std::string& token, int base) {
  if (token.at(0) == '-') throw std::invalid_argument("negative number " + token);
  return parse_whole(token, [=](auto& text, auto used) { return std::stoull(text, used, base); });
}

double parse_real(const std::string& token) {
  return parse_whole(token, [](auto& text, auto used) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);  // stod refuses subnormals
    *used = static_cast<std::size_t>(end - text.c_str());
    return value;
  });
}

template <class T, class Parse>
std::vector<T> parse_list(const std::string& token, const Parse& parse) {
  if (token.at(0) != '[') throw std::invalid_argument("not a list: " + token);
  std::vector<T> items;
  std::istringstream in(token.substr(1, token.size() - 2));
  for (std::string item; std::getline(in, item, ',');) items.push_back(static_cast<T>(parse(item)));
  return items;
}

std::uint64_t hash_of(const Bits& values) {
  std::uint64_t sum = 0;
  std::uint64_t offset = 0;
  for (const std::uint64_t value : values) {
    std::uint64_t mixed = value + (offset += 0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    sum += mixed ^ mixed >> 31;
  }
  return sum;
}

std::uint64_t hash_of(const Snapshot& snapshot) {
  Bits fields(snapshot.state.state.begin(), snapshot.state.state.end());
  fields.push_back(position_of(snapshot.state));
  fields.push_back(snapshot.sample_kind == SampleKind::rounding);
  if (snapshot.spare_normal_float32) {
    fields.push_back(std::bit_cast<std::uint64_t>(double{*snapshot.spare_normal_float32}));
  }
  return hash_of(fields);
}

std::uint64_t hash_of_libm() {
  std::vector<double> results;
  for (int i = 1; i <= 20000; ++i) {
    const double x = i / 20001.0;
    results.insert(results.end(), {std::log(x), std::log1p(-x), std::exp(-9 * x), std::expm1(x),
                                   std::sin(6 * x), std::cos(6 * x), std::pow(x, 1 + x)});
    const auto single = static_cast<float>(x);
    results.insert(results.end(), {std::log(single), std::sin(single), std::cos(single)});
  }
  return hash_of(Values(results).bits);
}

Line parse_line(const std::string& text, const std::string& place) {
  Line line;
  line.place = concat(place, ": ", text.substr(0, 300));
  std::istringstream in(text);
  in >> line.call;
  std::string token;
  while (in >> token && token != "=>") line.arguments.tokens.push_back(token);
  if (!(in >> token)) return line;
  line.refused = token == "refused";
  if (line.refused) return line;
  line.count = parse_natural(token, 10);
  in >> std::hex >> line.values_hash;
  while (in >> token && token != "|") line.first_values.push_back(parse_natural(token, 16));
  in >> line.state_hash;
  if (in >> token) line.spare_normal = parse_real(token);
  return line;
}

std::vector<Line> read_transcript(const std::string& name) {
  const char* folder = std::getenv("TWISTATE_TRANSCRIPTS");
  const std::string path = concat(folder ? folder : fixture_path("dialects"), "/", name, ".txt");
  std::ifstream in(path);
  std::vector<Line> lines;
  std::string text;
  for (int number = 1; std::getline(in, text); ++number) {
    if (!text.empty() && text[0] != '#') {
      lines.push_back(parse_line(text, concat(path, ":", number)));
    }
  }
  REQUIRE_MESSAGE(lines.size() > 1, "no calls in ", path);
  return lines;
}

bool is_close(double ours, double theirs, double tolerance) {
  if (std::bit_cast<std::uint64_t>(ours) == std::bit_cast<std::uint64_t>(theirs)) return true;
  return std::isnormal(theirs) && std::abs(ours - theirs) < tolerance * std::abs(theirs);
}

std::string compare_values(const Line& line, const Bits& ours, double tolerance) {
  if (ours.size() != line.count) return concat("we gave ", ours.size(), " values");
  for (std::size_t i = 0; i < line.first_values.size(); ++i) {
    const auto value = std::bit_cast<double>(ours[i]);
    if (!is_close(value, std::bit_cast<double>(line.first_values[i]), tolerance)) {
      return concat("our value ", i, " is ", value, " or, as an integer, ",
                    static_cast<std::int64_t>(ours[i]));
    }
  }
  return tolerance > 0 || hash_of(ours) == line.values_hash ? "" : "a later value differs";
}

// The peer's block is the same: `untempered` from position 1 on, among filler.
State scripted_state(const std::vector<std::uint32_t>& untempered) {
  Block block;
  for (std::uint32_t i = 0; i < block_words; ++i) block[i] = (i + 1) * 0x9e3779b9;
  std::copy(untempered.begin(), untempered.end(), block.begin() + 1);
  return state_at(block, 1);
}

// Runs one line. Returns how we differ from the peer, or nothing.
std::string run(const Line& line, const Subject& subject, double tolerance, bool libm_call) {
  const Snapshot before = subject.snapshot();
  if (line.call == "script") {
    subject.restore({.state = scripted_state(line.arguments.words(0)),
                     .dialect = before.dialect,
                     .sample_kind = before.sample_kind});
    return "";
  }
  Values values;
  try {
    values = subject.call(line.call, line.arguments);
  } catch (const Error& error) {
    if (!line.refused) return concat("we refused: ", error.what());
    const Snapshot after = subject.snapshot();
    return after == before && same_fields(after.state, before.state) ? "" : "refusing drew words";
  } catch (const std::logic_error& error) {
    return concat("unknown call or bad argument: ", error.what());
  }
  if (line.refused) return "we did not refuse";
  std::string difference = compare_values(line, values.bits, libm_call ? tolerance : 0);
  if (!difference.empty()) return difference;
  const Snapshot after = subject.snapshot();
  if (hash_of(after) != line.state_hash) {
    return concat("the state differs; our position is ", position_of(after.state));
  }
  const bool same_spare =
      after.spare_normal.has_value() == line.spare_normal.has_value() &&
      is_close(after.spare_normal.value_or(0), line.spare_normal.value_or(0), tolerance);
  return same_spare ? "" : "the spare normal differs";
}

}  // namespace

std::int64_t Arguments::integer(std::size_t i) const { return parse_integer(tokens.at(i)); }

std::uint64_t Arguments::natural(std::size_t i) const { return parse_natural(tokens.at(i), 10); }

AnyInteger Arguments::any_integer(std::size_t i) const {
  const int sign = is_negative(i) ? -1 : 1;
  AnyInteger::Value value = 0;
  for (const char digit : tokens[i].substr(is_negative(i))) {
    value = value * 10 + sign * parse_integer({digit});
  }
  return value;
}

double Arguments::real(std::size_t i) const { return parse_real(tokens.at(i)); }

std::string Arguments::bytes(std::size_t i) const {
  std::string result;
  for (std::size_t at = 1; at < tokens.at(i).size(); at += 2) {
    result += static_cast<char>(parse_natural(tokens[i].substr(at, 2), 16));
  }
  return result;
}

std::vector<std::int64_t> Arguments::integers(std::size_t i) const {
  return parse_list<std::int64_t>(tokens.at(i), parse_integer);
}

std::vector<std::uint32_t> Arguments::words(std::size_t i) const {
  return parse_list<std::uint32_t>(tokens.at(i), parse_integer);
}

std::vector<double> Arguments::reals(std::size_t i) const {
  return parse_list<double>(tokens.at(i), parse_real);
}

void replay_subject(const std::string& name, const Subject& subject) {
  std::vector<Line> lines = read_transcript(name);
  REQUIRE(lines[0].call == "libm");
  const bool same_libm = parse_natural(lines[0].arguments.text(0), 16) == hash_of_libm();
  lines.erase(lines.begin());
  for (const std::string& call : subject.required_calls) {
    CHECK_MESSAGE(std::ranges::count(lines, call, &Line::call) > 0, name, " never calls ", call);
  }
  if (!same_libm) MESSAGE("another libm recorded ", name, ": some calls get a tolerance");
  on_every_kernel([&] {
    subject.reset();
    const Snapshot unrelated = subject.snapshot();
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const Line& line = lines[i];
      const std::string difference =
          run(line, subject, same_libm ? 0 : 1e-5, subject.libm_calls.contains(line.call));
      REQUIRE_MESSAGE(difference.empty(), line.place, "\n", difference);
      // Not after every call, which would hide whatever wrongly survives from one to the next.
      if (i % 3 == 0) {
        const Snapshot saved = subject.snapshot();
        subject.restore(unrelated);
        subject.restore(saved);
      }
    }
  });
}

}  // namespace twistate::test
