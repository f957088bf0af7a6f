// The dtypes and the parameters of a row in a table of calls, as Python takes them.
#pragma once

#include "arrays.h"
#include "base/call_table.h"

namespace twistate::binding {

template <class... Ts, class Generator, class Fill>
nb::object draw_in(calls::Dtypes<Ts...> /*dtypes*/, const Generator& generator,
                   const Request& request, const Fill& fill) {
  return draw<Ts...>(generator, request, fill);
}

// nanobind converts reals and flags. Integers are left to us, for an error that names the argument.
template <class Parameter, class T = typename Parameter::Type>
using Given =
    std::conditional_t<std::is_same_v<T, double> || std::is_same_v<T, bool>, T, nb::handle>;

template <class T>
nb::arg keyword(const calls::Required<T>& parameter) {
  return nb::arg(parameter.name);
}

template <class T, class Literal>
nb::arg_v keyword(const calls::Optional<T, Literal>& parameter) {
  return nb::arg(parameter.name) = parameter.fallback;
}

template <class T>
static T converted(const calls::Required<T>& parameter, Given<calls::Required<T>> given) {
  if constexpr (std::is_same_v<T, decltype(given)>) {
    return given;
  } else if constexpr (std::is_same_v<T, AnyInteger>) {
    return to_any_integer(given, parameter.name);
  } else {
    return to_integer<T>(given, parameter.name);
  }
}

}  // namespace twistate::binding
