// A structured binding must name every member, so it would stop compiling when a struct gains one.
// A struct that has grown therefore binds as the members that it had when it was first released.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace twistate::detail {

template <class Struct>
struct Binding {};

template <auto... Members>
struct FirstMembers {
  static constexpr std::size_t size = sizeof...(Members);
  template <std::size_t Index>
  static constexpr auto member = std::get<Index>(std::make_tuple(Members...));
};

}  // namespace twistate::detail

namespace twistate {

// Only for the compiler, which calls it by this name.
template <std::size_t Index, class Struct, class Binding = detail::Binding<std::decay_t<Struct>>,
          std::size_t = Binding::size>
constexpr auto&& get(Struct&& whole) noexcept {
  return std::forward<Struct>(whole).*Binding::template member<Index>;
}

}  // namespace twistate

// For use outside any namespace, with the name of a struct and pointers to its first members.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DETAIL_BINDS(Struct, ...)                                                         \
  template <>                                                                                      \
  struct twistate::detail::Binding<twistate::Struct> : FirstMembers<__VA_ARGS__> {};               \
  template <>                                                                                      \
  struct std::tuple_size<twistate::Struct>                                                         \
      : std::integral_constant<std::size_t, twistate::detail::Binding<twistate::Struct>::size> {}; \
  template <std::size_t Index>                                                                     \
  struct std::tuple_element<Index, twistate::Struct> {                                             \
    using type =                                                                                   \
        std::remove_reference_t<decltype(twistate::get<Index>(std::declval<twistate::Struct>()))>; \
  }
// NOLINTEND(bugprone-macro-parentheses)
