// Text as people save it: the same result as a clean file, or a refusal that says why.
#include <cstdio>
#include <random>
#include <sstream>

#include "base/fail.h"
#include "formats/samples.h"

namespace twistate::test {
namespace {

constexpr ErrorCode damaged = ErrorCode::invalid_format;

std::string widened(std::string_view text, std::size_t unit_bytes, bool big_endian) {
  std::string wide;
  for (const char c : text) {
    std::string unit(unit_bytes, '\0');
    (big_endian ? unit.back() : unit.front()) = c;
    wide += unit;
  }
  return wide;
}

// Rewrites each run of seven or more digits that is not a fraction.
std::string with_words(const std::string& text,
                       const std::function<std::string(const std::string&)>& spell) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end =
        std::max(at + 1, std::min(text.find_first_not_of("0123456789.", at), text.size()));
    const std::string token = text.substr(at, end - at);
    const bool is_word = token.size() >= 7 && token.size() <= 10 && token.find('.') == token.npos;
    result += is_word ? spell(token) : token;
    at = end;
  }
  return result;
}

std::string printed(const char* format, auto number) {
  char text[40];
  std::snprintf(text, sizeof text, format, number);
  return text;
}

TEST_CASE("encodings, line ends, titles and spellings make no difference") {
  std::vector<std::string> texts = {encode(only_stream(state_file("gsl.bin")))};
  for (const char* name : {"numpy_dict.json", "numpy_tuple.txt", "cpython.json", "cpython.txt",
                           "r_write.txt", "r_print.txt", "libstdcxx.txt", "boost.txt"}) {
    texts.push_back(state_file(name));
  }
  for (const std::string& text : texts) {
    const Snapshot expected = only_stream(text);
    const std::string variants[] = {
        "\xef\xbb\xbf" + text,
        "\xff\xfe" + widened(text + "\r\n", 2, false),
        "\xfe\xff" + widened(text, 2, true),
        widened(text, 2, false),
        widened(text, 4, true),
        replaced(text + "\n", "\n", "\r\n"),
        replaced(text + "\n", "\n", "\r"),
        "\n\n" + replaced(text + "\n", "\n", " \n\n"),
        replaced(text, " ", "\t "),
        replaced(text, " ", "\xc2\xa0"),
        "State of rank 3 (step 1200), 2024-01-02\n" + text,
        "[INFO] \xe9tat\n\n" + text + "\n\x1a",
        ">>> show(state)\n" + text + "\n>>> ",
        "> show(state)\n" + text + "\n> \n",
        "```text\n" + text + "\n```\n",
        replaced(
            with_words(text, [](const std::string& word) { return '"' + word + '"'; }) + "\n#-\"",
            "-\"", "\"-"),
        "# saved { by hand\n" + text + "\n# end\n",
        with_words(text, [](const std::string& word) { return word + ".0"; }),
        with_words(text, [](const std::string& word) { return printed("%.18e", std::stod(word)); }),
        with_words(text,
                   [](const std::string& word) { return printed("0x%llX", std::stoull(word)); }),
    };
    for (const std::string& variant : variants) {
      INFO("variant ", &variant - variants, " of ", text.substr(0, 30));
      Snapshot actual;
      CHECK_NOTHROW(actual = only_stream(variant));
      CHECK(identical(actual, expected));
    }
  }
}

TEST_CASE("a list of numbers may have any separator, brackets or label") {
  const std::string text = state_file("libstdcxx.txt");
  const std::string commas = replaced(text, " ", ", ");
  std::string hexadecimal;
  std::istringstream numbers(text);
  for (unsigned number = 0; numbers >> number;) hexadecimal += printed("%08x\n", number);
  for (const std::string& variant :
       {replaced(text, " ", ","), replaced(text, " ", ";"), "word\n" + replaced(text, " ", "\n"),
        '"' + replaced(text, " ", "\",\"") + '"', "[" + commas + "]",
        "uint32_t mt[] = {" + commas + "};", "rng state: " + text, "state=" + text, hexadecimal}) {
    INFO(variant.substr(0, 40));
    CHECK(identical(only_stream(variant), only_stream(text)));
  }
  check_refused(replaced(hexadecimal, "0000007f\n", "127"), damaged, "may be decimal");
}

TEST_CASE("PyTorch's bytes may be a list of numbers") {
  const std::string bytes = state_file("pytorch_spare.bin");
  std::string list;
  for (const unsigned char byte : bytes) list += concat(list.empty() ? "[" : ", ", int{byte});
  for (const std::string& text :
       {list + "]", "tensor(" + list + "], dtype=torch.uint8)", "{'cpu': " + list + "]}"}) {
    CHECK(identical(only_stream(text), only_stream(bytes)));
  }
}

TEST_CASE("624 numbers may be a clipped 625, and are not taken quietly") {
  const std::string text = state_file("libstdcxx.txt");
  const std::string clipped = text.substr(0, text.rfind(' '));
  const Contents contents = decode(clipped);
  REQUIRE(contents.warnings.size() == 1);
  CHECK(contents.warnings[0].find("625th") != std::string::npos);
  check_refused(clipped.substr(0, clipped.size() - 2), damaged, "cut short");
  check_refused(text.substr(text.find(' ')) + "\n", damaged, "lack a word");
  check_error(damaged, "cut short",
              [&] { static_cast<void>(decode(clipped, {Format::libstdcxx})); });
  CHECK(decode(encode({Engine(1).snapshot()}, {Format::std})).warnings.empty());

  std::seed_seq sequence{1, 2, 3};
  const Snapshot sequenced{Engine(sequence).snapshot()};
  const std::string unended = replaced(encode(sequenced, {Format::std}), "\n", "");
  check_refused(unended, damaged, "--from std");
  CHECK(pick_stream(decode(unended, {Format::std})) == sequenced);
}

TEST_CASE("no truncation of a peer's text quietly loads as another state") {
  for (const char* name : {"numpy_dict.json", "numpy_tuple.txt", "cpython.txt", "r_write.txt",
                           "r_dput.txt", "r_print.txt", "r_table.csv", "libcxx.txt"}) {
    const std::string text = state_file(name);
    const Snapshot whole = only_stream(text);
    for (std::size_t cut = 1; cut <= text.size(); cut += cut < 100 ? 1 : 97) {
      INFO(std::string(name), " less ", cut);
      try {
        CHECK(only_stream(text.substr(0, text.size() - cut)) == whole);
      } catch (const Error&) {
        continue;
      }
    }
  }
}

TEST_CASE("numbers that lost something are refused with the cause") {
  const std::string text = state_file("libstdcxx.txt");
  const auto grouped = [](char mark) {
    return [mark](std::string word) {
      for (std::size_t end = word.size(); end > 3; end -= 3) word.insert(end - 3, 1, mark);
      return word;
    };
  };
  for (const char mark : {',', '.', ' ', '\''})
    check_refused(with_words(text, grouped(mark)), damaged, "grouped");
  const auto rounded = [](const std::string& word) { return printed("%.5E", std::stod(word)); };
  for (const char* name : {"libstdcxx.txt", "r_write.txt", "numpy_dict.json", "cpython.txt"}) {
    check_refused(with_words(state_file(name), rounded), damaged, "rounded");
  }
  check_refused("('MT19937', array([1, 2, 3, ..., 7, 8, 9], dtype=uint32), 624, 0, 0.0)", damaged,
                "'...'");
  check_refused("tensor([42,  0,  0,  ...,  0,  0,  0], dtype=torch.uint8)", damaged, "'...'");
  check_refused("1 2\n3 4.5 6\n", damaged, "line 2: '4.5'");
  check_refused("1 2 3", damaged, "3 numbers");
  check_refused(replaced(state_file("r_write.txt"), " -", " - "), damaged, "'-'");
  check_refused("hello", damaged, "no state");
  const std::string column = replaced(text, " ", "\n");
  check_refused("1000\n" + column, damaged, "other data");
  check_refused("1000 0.25\n" + column, damaged, "other data");
  check_refused("version https://git-lfs.github.com/spec/v1\nsize 14244\n", damaged, "Git LFS");
  check_refused(replaced(state_file("r_print.txt"), "[13]", "[19]"), damaged, "line 3");
  check_refused("4294967296" + text.substr(text.find(' ')), ErrorCode::invalid_state, "'state'");
  check_refused(column + "0", ErrorCode::invalid_state, "'position' is 1270");
  check_error(ErrorCode::invalid_state, "'position' is 1270",
              [&] { static_cast<void>(decode(text + "0", {Format::libstdcxx})); });
}

TEST_CASE("other generators are named") {
  std::ostringstream wide;
  wide << std::mt19937_64(1);
  check_refused(wide.str(), ErrorCode::unsupported, "mt19937_64");
  check_refused(
      "{'bit_generator': 'PCG64', 'state': {'state': 35399562948360463058890781895381311971, "
      "'inc': 87136372517582989555478159403783844777}, 'has_uint32': 0, 'uinteger': 0}",
      ErrorCode::unsupported, "PCG64, not MT19937");
  check_refused(
      "c(10407L, 1280795612L, -169270483L, -442010614L, -603558397L, -222347416L, 1489374793L)",
      ErrorCode::unsupported, "L'Ecuyer-CMRG");
  const Contents box_muller = decode(replaced(state_file("r_write.txt"), "10403 ", "10203 "));
  REQUIRE(box_muller.warnings.size() == 1);
  CHECK(box_muller.warnings[0].find("Box-Muller") != std::string::npos);
  check_error(damaged, "cpython, not numpy",
              [] { static_cast<void>(decode(state_file("cpython.txt"), {Format::numpy})); });
}

TEST_CASE("states nested in a document are named by key path") {
  const std::string numpy = state_file("numpy_dict.json");
  const std::string cpython = state_file("cpython.json");
  const Contents contents =
      decode(concat(R"({"loss": NaN, "rng": {"numpy": )", numpy, R"(, "r\u00e9\u001b": [1, )",
                    cpython, R"(]}, "own": )", encode(full_snapshot()),
                    R"(, "new": {"bit_generator": "PCG64", "state": {"state": 1, "inc": 3}}})"));
  CHECK(contents.streams.size() == 3);
  CHECK_FALSE(contents.lone_state);
  CHECK(identical(pick_stream(contents, "rng/numpy"), only_stream(numpy)));
  CHECK(identical(pick_stream(contents, "rng/r\u00e9\x1b/1"), only_stream(cpython)));
  CHECK(identical(pick_stream(contents, "own"), full_snapshot()));
  const auto check_pick = [&](std::string_view name, ErrorCode code, std::string_view fragment) {
    check_error(code, fragment, [&] { static_cast<void>(pick_stream(contents, name)); });
  };
  check_pick("", ErrorCode::invalid_argument, "3 streams; choose one of 'own', 'rng/numpy'");
  check_pick("rank1", ErrorCode::not_found, "'rng/r\u00e9\\x1b/1'");
  check_pick("new", ErrorCode::unsupported, "PCG64");
  check_error(ErrorCode::invalid_argument, "holds one stream",
              [&] { encode(contents, [](std::string_view) {}, {Format::gsl}); });

  const Contents log = decode(numpy + "\n" + encode(full_snapshot()));
  CHECK(identical(pick_stream(log, "0"), only_stream(numpy)));
  CHECK(identical(pick_stream(log, "1"), full_snapshot()));
  check_refused(R"({"name": "a package"})", damaged, "found no MT19937 state");
}

TEST_CASE("input beyond the limits is refused") {
  for (const std::string& text :
       {std::string(100'000, '['), R"({"user": )" + std::string(100'000, '['),
        replaced(std::string(100'000, '('), "(", "(f")}) {
    check_refused(text, ErrorCode::limit_exceeded, "nesting");
  }
  check_refused(std::string(2 << 20, '1'), ErrorCode::limit_exceeded, "bytes");
}

}  // namespace
}  // namespace twistate::test
