// Reals from text, decimal or hexadecimal, correctly rounded and whatever the program's locale.
#pragma once

#include <clocale>
#include <cstdlib>
#include <new>
#include <type_traits>
#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

namespace twistate {

// As strtod. std::from_chars would do, but libc++ 19 lacks it for reals.
template <class T>
T real_from_text(const char* text, char** end = nullptr) {
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  if (c_locale == nullptr) throw std::bad_alloc();
  if constexpr (std::is_same_v<T, float>) {
    return strtof_l(text, end, c_locale);
  } else if constexpr (std::is_same_v<T, double>) {
    return strtod_l(text, end, c_locale);
  } else {
    return strtold_l(text, end, c_locale);
  }
}

}  // namespace twistate
