// operator<< and operator>>, against the standard library's own engine.
#include <algorithm>
#include <iomanip>
#include <locale>
#include <random>
#include <sstream>

#include "mt/window.h"
#include "support/support.h"

namespace twistate::test {
namespace {

struct GroupedDigits : std::numpunct<char> {
  char do_thousands_sep() const override { return ','; }
  std::string do_grouping() const override { return "\3"; }
};

template <class Range>
std::string joined(const Range& words) {
  std::string text;
  for (const auto word : words) text.append(text.empty() ? "" : " ").append(std::to_string(word));
  return text;
}

// The untempered sequence of seed 7, computed here from the definition.
std::vector<std::uint32_t> raw_sequence(std::size_t count) {
  std::vector<std::uint32_t> x = {7};
  for (std::uint32_t i = 1; i < 624; ++i)
    x.push_back(1812433253U * (x.back() ^ x.back() >> 30) + i);
  for (std::size_t i = 0; x.size() < count; ++i) {
    const std::uint32_t y = (x[i] & 0x80000000) | (x[i + 1] & 0x7fffffff);
    x.push_back(x[i + 397] ^ y >> 1 ^ (y % 2 == 1 ? 0x9908b0df : 0));
  }
  return x;
}

TEST_CASE("the text is std::mt19937's, whatever the locale and flags") {
  for (const std::size_t drawn : {0, 1, 623, 624, 625, 1000}) {
    std::mt19937 reference(7);
    reference.discard(drawn);
    std::stringstream theirs;
    theirs << reference;

    std::stringstream ours;
    ours.imbue(std::locale(std::locale::classic(), new GroupedDigits));
    ours << std::hex << std::showbase << std::setfill('*') << std::noskipws << std::setw(9000);
    const auto flags = ours.flags();
    ours << engine_after(7, drawn);
    CHECK(ours.str() == theirs.str());

    Engine rng;
    CHECK(static_cast<bool>(ours >> rng));
    CHECK(ours.flags() == flags);
    CHECK(rng() == reference());
  }
}

TEST_CASE("64-bit text is read and written in either form") {
  for (const std::size_t drawn : {0, 1, 311, 312, 313}) {
    std::mt19937_64 reference(7);
    reference.discard(drawn);
    Engine64 rng(7);
    rng.discard(drawn);
    std::stringstream ours, theirs;
    ours << rng;
    theirs << reference;
    CHECK(ours.str() == theirs.str());
    const std::uint64_t next = reference();
    for (const TextForm form : {TextForm::libstdcxx, TextForm::std}) {
      std::stringstream text;
      write_text(text, rng, form) << " 100";
      Engine64 resumed;
      int step = 0;
      read_text(text, resumed, form) >> step;
      CHECK((resumed() == next && step == 100));
    }
    Engine narrow;
    CHECK(!(theirs >> narrow));
    std::stringstream too_large("18446744073709551616 " + ours.str());
    CHECK(!(too_large >> rng));
  }
}

TEST_CASE("64-bit engines refuse the text of 32-bit ones") {
  for (const std::size_t drawn : {0, 700}) {
    std::stringstream text;
    write_text(text, engine_after(7, drawn), TextForm::libstdcxx);
    Engine64 rng;
    CHECK(!read_text(text, rng, TextForm::libstdcxx));
  }
}

TEST_CASE("both libraries' forms continue with the same words") {
  const std::vector<std::uint32_t> x = raw_sequence(2000);
  const std::string standard_form = joined(std::span(x).subspan(700, 624));
  const std::string libstdcxx_form = joined(std::span(x).subspan(1248, 624)) + " 76";
  for (const std::string& text :
       {standard_form, standard_form + "\r\n", libstdcxx_form, libstdcxx_form + "\n"}) {
    std::istringstream in(text);
    Engine rng;
    CHECK(static_cast<bool>(in >> rng));
    CHECK(next_words(rng, 1300) == next_words(engine_after(7, 700), 1300));
    CHECK(rng == engine_after(7, 700));
  }
  CHECK(joined(preceding_words(engine_after(7, 700).snapshot()).value_or(Block{})) ==
        standard_form);
}

TEST_CASE("engines can stand among other data, on wide streams too") {
  std::wstringstream stream;
  stream << engine_after(1, 5) << L' ' << 12 << L' ' << engine_after(2, 700) << L' ' << 3.5;
  Engine first, second;
  int step = 0;
  double time = 0;
  CHECK(static_cast<bool>(stream >> first >> step >> second >> time));
  CHECK(
      (first == engine_after(1, 5) && step == 12 && second == engine_after(2, 700) && time == 3.5));
}

TEST_CASE("blanks before the line end do not make the next line a position") {
  const std::string words = joined(std::span<const std::uint32_t>(raw_sequence(1324)).last(624));
  for (const char* gap : {"\n", " \n", "\t \r\n"}) {
    std::istringstream in(words + gap + "100 5");
    Engine rng;
    int step = 0, hits = 0;
    CHECK(static_cast<bool>(in >> rng >> step >> hits));
    CHECK((rng == engine_after(7, 700) && step == 100 && hits == 5));
  }
}

TEST_CASE("text with a number to a line is read as the standard's engine reads it") {
  std::mt19937 reference(7);
  reference.discard(700);
  std::ostringstream out;
  out << reference << " 100";
  std::string text = out.str();
  std::ranges::replace(text, ' ', '\n');
  std::istringstream in(text);
  Engine rng;
  int step = 0;
  CHECK(static_cast<bool>(in >> rng >> step));
  CHECK((rng() == reference() && step == 100));

  text = joined(std::span<const std::uint32_t>(raw_sequence(1324)).last(624)) + " 700";
  std::ranges::replace(text, ' ', '\n');
  std::istringstream words_alone(text);
  CHECK((words_alone >> rng >> text && rng == engine_after(7, 700) && text == "700"));
}

TEST_CASE("a named form is read and written exactly, and what follows is left") {
  const std::vector<std::uint32_t> x = raw_sequence(2000);
  const std::string standard_form = joined(std::span(x).subspan(700, 624));
  const std::string block = joined(std::span(x).subspan(1248, 624));
  for (const auto& [form, text] :
       {std::pair{TextForm::std, standard_form}, {TextForm::libstdcxx, block + " 76"}}) {
    for (const std::string rest : {" 100 7", "\n100", " 100", ",", ""}) {
      std::istringstream in(text + rest);
      Engine rng;
      CHECK(static_cast<bool>(read_text(in, rng, form)));
      CHECK(rng == engine_after(7, 700));
      CHECK(std::string(std::istreambuf_iterator<char>(in), {}) == rest);
    }
    std::wstringstream wide;
    write_text(wide, engine_after(7, 700), form);
    CHECK((wide.str() == std::wstring(text.begin(), text.end())));
    Engine rng;
    CHECK((read_text(wide, rng, form) && rng == engine_after(7, 700)));
  }

  Engine rng;
  std::istringstream wrapped(block + "\n76");
  CHECK((read_text(wrapped, rng, TextForm::libstdcxx) && rng == engine_after(7, 700)));
  for (const std::string& text : {block, block + "\n", block + " 625"}) {
    std::istringstream in(text);
    CHECK((!read_text(in, rng, TextForm::libstdcxx) && rng == engine_after(7, 700)));
  }
}

TEST_CASE("naming the standard form opens an engine fresh from a seed_seq") {
  std::seed_seq sequence{1, 2, 3};
  Block words;
  sequence.generate(words.begin(), words.end());
  std::istringstream in(joined(words));
  Engine rng;
  CHECK(static_cast<bool>(read_text(in, rng, TextForm::std)));
  CHECK(rng() == std::mt19937(sequence)());
}

TEST_CASE("bad text fails and leaves the engine alone") {
  const std::vector<std::uint32_t> x = raw_sequence(1248);
  const std::string most = joined(std::span(x).last(623));
  std::vector<std::string> texts = {"", most, "-1 " + most + " 1", "4294967296 " + most + " 1",
                                    joined(std::vector<int>(624)) + " 1"};
#ifdef __GLIBCXX__
  const std::string block = joined(std::span(x).last(624));
  texts.insert(texts.end(),
               {block + " 626", block + " -1", block + " ", block.substr(0, block.size() - 2)});
#endif
  for (const std::string& text : texts) {
    std::istringstream in(text);
    Engine rng = engine_after(3, 4);
    CHECK((in >> rng).fail());
    CHECK(same_fields(rng.snapshot(), engine_after(3, 4).snapshot()));
  }
}

}  // namespace
}  // namespace twistate::test
