// Visitors of a law's fields that write and read the two libraries' text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <type_traits>
#include <vector>

#include "twistate/detail/standard/law.h"
#include "twistate/export.h"

namespace twistate::detail::standard {

template <class T>
using Widest = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;

// Both libraries print integers of one byte as characters.
template <class T>
inline constexpr bool prints_as_character = sizeof(T) == 1 && !std::is_same_v<T, bool>;

// Gives the stream its format back when it ends.
template <class Char>
class TWISTATE_API TextWriter {
 public:
  TextWriter(std::basic_ostream<Char>& out, Library library);
  ~TextWriter();
  TextWriter(const TextWriter&) = delete;
  TextWriter& operator=(const TextWriter&) = delete;

  template <class T>
  void put(T value, int digits = std::numeric_limits<T>::max_digits10) {
    if constexpr (is_real<T>) {
      put_real(value, digits);
    } else if constexpr (prints_as_character<T>) {
      put_character(static_cast<char>(value));
    } else {
      put_integer(Widest<T>{value});
    }
  }

  template <class T>
  void operator()(Field, const T& value) {
    put(value);
  }

  template <class T>
  void operator()(Field field, const Spare<T>& spare) {
    if (field.role == Role::unprinted) return;
    if (field.role == Role::inner_normal) {
      put(T{0});
      put(T{1});
    }
    put(spare.held);
    if (spare.held) put(spare.value);
  }

  template <class T>
  void operator()(Field, const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }

 private:
  std::basic_ostream<Char>& next();
  void put_real(float value, int digits);
  void put_real(double value, int digits);
  void put_real(long double value, int digits);
  void put_character(char value);
  void put_integer(std::int64_t value);
  void put_integer(std::uint64_t value);

  std::basic_ostream<Char>& out_;
  std::uint64_t flags_;
  std::ptrdiff_t precision_;
  Char fill_;
  bool started_ = false;
};

// Throws Error at the first number that is missing or unfit, so read inside attempt().
template <class Char>
class TWISTATE_API TextReader {
 public:
  TextReader(std::basic_istream<Char>& in, Library library);
  ~TextReader();
  TextReader(const TextReader&) = delete;
  TextReader& operator=(const TextReader&) = delete;

  template <class T>
  T get() {
    if constexpr (is_real<T>) {
      T value = 0;
      get_real(value);
      return value;
    } else if constexpr (prints_as_character<T>) {
      return static_cast<T>(get_character());
    } else {
      Widest<T> value = 0;
      get_integer(value);
      expect(static_cast<T>(value) == value);
      return static_cast<T>(value);
    }
  }

  // Reserves nothing, since `count` may be damaged.
  template <class T>
  std::vector<T> get(std::size_t count) {
    std::vector<T> values;
    while (values.size() < count) values.push_back(get<T>());
    return values;
  }

  template <class T>
  void operator()(Field field, T& value) {
    const bool narrows = field.role == Role::read_as_double && sizeof(T) > sizeof(double);
    value = narrows ? static_cast<T>(get<double>()) : get<T>();
  }

  template <class T>
  void operator()(Field field, Spare<T>& spare) {
    if (field.role == Role::unprinted) return;
    if (field.role == Role::inner_normal) expect(get<T>() == 0 && get<T>() == 1);
    spare.held = get<bool>();
    if (spare.held) spare.value = get<T>();
  }

  template <class T>
  void operator()(Field, std::vector<T>& values) {
    values = get<T>(get<std::size_t>());
  }

  void finish() {}

  // Turns an Error into failbit. The library catches it, since the caller may have no exceptions.
  template <class Read>
  void attempt(Read read) {
    attempt([](void* erased) { (*static_cast<Read*>(erased))(); }, &read);
  }

 private:
  void attempt(void (*call)(void*), void* read);
  void expect(bool holds);
  void get_real(float& value);
  void get_real(double& value);
  void get_real(long double& value);
  char get_character();
  void get_integer(std::int64_t& value);
  void get_integer(std::uint64_t& value);

  std::basic_istream<Char>& in_;
  Library library_;
  std::uint64_t flags_;
};

}  // namespace twistate::detail::standard
