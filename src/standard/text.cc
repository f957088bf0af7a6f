#include "twistate/detail/standard/text.h"

#include <cmath>
#include <istream>
#include <locale>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "base/real_text.h"
#include "variates/subnormals.h"

namespace twistate::detail::standard {
namespace {

using std::ios_base;

template <class Char, class T>
void write_real(std::basic_ostream<Char>& out, T value, int digits) {
  out.precision(digits);
  with_subnormals([&] { out << value; });
}

// Takes the characters of one real, and no more. libstdc++'s streams cannot read hexadecimal, nor
// libc++'s subnormals, nor either the infinities that they write.
template <class Char>
std::string take_real(std::basic_istream<Char>& in) {
  std::string text;
  const typename std::basic_istream<Char>::sentry skip_space(in);
  if (!skip_space) return text;
  const Char point = std::use_facet<std::numpunct<Char>>(in.getloc()).decimal_point();
  const auto take = [&](std::string_view choices) {
    if (!in.good()) return false;
    const auto next = in.peek();
    if (in.eof()) return false;
    const auto wide = static_cast<Char>(next);
    const char character = wide == point ? '.' : in.narrow(wide, '?');
    if (choices.find(character) == std::string_view::npos) return false;
    text += character;
    in.get();
    return true;
  };
  const auto take_all = [&](std::string_view choices) {
    while (take(choices)) continue;
  };
  take("+-");
  if (take("in")) {
    if (take("na")) take("fn");
    return text;
  }
  const bool hexadecimal = take("0") && take("xX");
  const std::string_view digits = hexadecimal ? "0123456789abcdefABCDEF" : "0123456789";
  take_all(digits);
  if (take(".")) take_all(digits);
  if (take(hexadecimal ? "pP" : "eE")) {
    take("+-");
    take_all("0123456789");
  }
  return text;
}

template <class Char, class T>
bool read_real(std::basic_istream<Char>& in, Library library, T& value) {
  const std::string text = take_real(in);
  char* end = nullptr;
  value = with_subnormals([&] { return real_from_text<T>(text.c_str(), &end); });
  // Hexadecimal is libc++'s, whose run libstdc++'s algorithms would not continue.
  const bool foreign = library == Library::libstdcxx && text.find_first_of("xX") != text.npos;
  return !text.empty() && *end == 0 && !foreign && (!std::isinf(value) || text.ends_with("inf"));
}

}  // namespace

template <class Char>
TextWriter<Char>::TextWriter(std::basic_ostream<Char>& out, Library library)
    : out_(out), flags_(out.flags()), precision_(out.precision()), fill_(out.fill(out.widen(' '))) {
  const ios_base::fmtflags scientific = ios_base::dec | ios_base::left | ios_base::scientific;
  out.flags(library == Library::libstdcxx ? scientific : scientific | ios_base::fixed);
}

template <class Char>
TextWriter<Char>::~TextWriter() {
  out_.flags(static_cast<ios_base::fmtflags>(flags_));
  out_.precision(precision_);
  out_.fill(fill_);
}

template <class Char>
std::basic_ostream<Char>& TextWriter<Char>::next() {
  return std::exchange(started_, true) ? out_ << ' ' : out_;
}

template <class Char>
void TextWriter<Char>::put_real(float value, int digits) {
  write_real(next(), value, digits);
}

template <class Char>
void TextWriter<Char>::put_real(double value, int digits) {
  write_real(next(), value, digits);
}

template <class Char>
void TextWriter<Char>::put_real(long double value, int digits) {
  write_real(next(), value, digits);
}

template <class Char>
void TextWriter<Char>::put_character(char value) {
  next() << value;
}

template <class Char>
void TextWriter<Char>::put_integer(std::int64_t value) {
  next() << value;
}

template <class Char>
void TextWriter<Char>::put_integer(std::uint64_t value) {
  next() << value;
}

template <class Char>
TextReader<Char>::TextReader(std::basic_istream<Char>& in, Library library)
    : in_(in), library_(library), flags_(in.flags(ios_base::dec | ios_base::skipws)) {}

template <class Char>
TextReader<Char>::~TextReader() {
  in_.flags(static_cast<ios_base::fmtflags>(flags_));
}

template <class Char>
void TextReader<Char>::attempt(void (*call)(void*), void* read) {
  try {
    call(read);
  } catch (const Error&) {
    in_.setstate(ios_base::failbit);
  }
}

template <class Char>
void TextReader<Char>::expect(bool holds) {
  if (!holds || in_.fail()) fail(ErrorCode::invalid_format, "not the text of this distribution");
}

template <class Char>
void TextReader<Char>::get_real(float& value) {
  expect(read_real(in_, library_, value));
}

template <class Char>
void TextReader<Char>::get_real(double& value) {
  expect(read_real(in_, library_, value));
}

template <class Char>
void TextReader<Char>::get_real(long double& value) {
  expect(read_real(in_, library_, value));
}

template <class Char>
char TextReader<Char>::get_character() {
  Char character{};
  expect(static_cast<bool>(in_ >> character));
  return static_cast<char>(character);
}

template <class Char>
void TextReader<Char>::get_integer(std::int64_t& value) {
  expect(static_cast<bool>(in_ >> value));
}

template <class Char>
void TextReader<Char>::get_integer(std::uint64_t& value) {
  expect(static_cast<bool>(in_ >> value));
}

template class TextWriter<char>;
template class TextWriter<wchar_t>;
template class TextReader<char>;
template class TextReader<wchar_t>;

}  // namespace twistate::detail::standard
