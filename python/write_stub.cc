// Turns NAME.pyi.in, on standard input, into a type stub. All is copied but these lines:
//
//   @rows_of(GENERATOR)   becomes the calls in that generator's table
//   @number_or_array      splits the next method, which returns `NUMBER | ARRAY`, into overloads
//   @open                 lets the overloaded calls below it take any other arguments too
//   @all                  becomes an __all__ of the classes and functions above it
//   @names                becomes the types Dialect and Format
#include <iostream>
#include <map>
#include <set>
#include <string>

#include "base/fail.h"
#include "dialects/cpython/calls.h"
#include "dialects/numpy/calls.h"
#include "dialects/pytorch/calls.h"
#include "dialects/r/calls.h"
#include "sampling/calls.h"
#include "twistate/dialects.h"
#include "twistate/formats.h"

namespace twistate::calls {
namespace {

using std::string;

string without(string text, std::size_t first, std::size_t end) {
  return text.erase(first, end - first);
}

// A call gives a number if it has neither a size nor `out`, which is its last parameter.
string overloads(const string& method) {
  const std::size_t close = method.rfind(") -> ");
  const std::size_t bar = method.find(" | ", close);
  const std::size_t out = method.find_last_not_of(",* \n", method.rfind("out: ") - 1) + 1;
  string number = without(without(method, bar, method.rfind(':')), out, close);
  number.replace(number.find("Size | None"), 11, "None");
  const string array = without(method, close + 5, bar + 3);
  return "    @overload\n" + number + "    @overload\n" + array;
}

// Adds an overload after each method's last, which is the one that takes `out`.
string opened(string methods) {
  for (std::size_t at = 0; (at = methods.find("out: ", at)) != string::npos;) {
    const std::size_t def = methods.rfind("    def ", at);
    const string head = methods.substr(def, methods.find('(', def) - def);
    at = methods.find(": ...\n", at) + 6;
    methods.insert(at,
                   "    @overload\n" + head + "(self, *args: Any, **kwargs: Any) -> Any: ...\n");
  }
  return methods;
}

string literal(bool value) { return value ? "True" : "False"; }

string literal(auto value) { return concat(value); }

template <class T>
constexpr const char* type_name = std::is_floating_point_v<T> ? "float"
                                  : std::is_same_v<T, bool>   ? "bool"
                                                              : "int";

template <class Parameter>
string declare(const Parameter& parameter, Signature signature) {
  const string text = string(", ") + parameter.name + ": " + type_name<typename Parameter::Type>;
  if constexpr (requires { parameter.fallback; }) return text + " = " + literal(parameter.fallback);
  // In a stub, nothing that is required can follow the optional `n`.
  return signature == Signature::size_first ? text + " = ..." : text;
}

string declare_row(Signature signature, const string& name, const string& parameters,
                   const string& number, const string& array) {
  const string dtype = "dtype: DTypeLike | None = None";
  const string ending =
      "out: " + array + " | None = None) -> " + number + " | " + array + ": ...\n";
  const string method = "    def " + name + "(self";
  switch (signature) {
    case Signature::size_last:
      return overloads(method + parameters + ", size: Size | None = None, " + dtype + ", *, " +
                       ending);
    case Signature::size_first:
      return overloads(method + ", n: Size | None = None" + parameters + ", *, " + dtype + ", " +
                       ending);
    case Signature::in_place:
      return method + ", out: _Out" + parameters + ") -> _Out: ...\n";
    case Signature::functions:
      return "def " + name + "(rng: _Engine" + parameters + ", *, " + dtype + ") -> " + number +
             ": ...\n" + "def fill_" + name + "(rng: _Engine, out: _Out" + parameters +
             ", *, threads: int = 1) -> _Out: ...\n";
    case Signature::by_hand:
      break;
  }
  return "";
}

template <class Generator>
string rows_of() {
  string text;
  Table<Generator>::rows([&]<class... Ts>(Signature signature, auto callee,
                                          Dtypes<Ts...> /*dtypes*/, const Notes& /*notes*/,
                                          auto... parameters) {
    const char* array = (std::is_floating_point_v<Ts> && ...) ? "Reals"
                        : (std::is_integral_v<Ts> && ...)     ? "Integers"
                                                              : "NDArray[Any]";
    text += declare_row(signature, callee.name, (string() + ... + declare(parameters, signature)),
                        type_name<typename Dtypes<Ts...>::First>, array);
  });
  return text;
}

string exports_of(const string& stub) {
  std::set<string> found;
  for (const string keyword : {"\nclass ", "\ndef "}) {
    for (std::size_t at = 0; (at = stub.find(keyword, at)) != string::npos;) {
      at += keyword.size();
      found.insert(stub.substr(at, stub.find_first_of("(:", at) - at));
    }
  }
  string names;
  for (const string& name : found) names += "    \"" + name + "\",\n";
  return "__all__ = [\n" + names + "]\n";
}

string names() {
  string text = "Dialect: TypeAlias = Literal[";
  for (const Dialect dialect : all_dialects()) text += concat('"', to_string(dialect), "\", ");
  text += "]\nFormat: TypeAlias = Literal[";
  for (const FormatInfo& format : all_formats()) text += concat('"', format.name, "\", ");
  return text + "]\n";
}

string expand(std::istream& in) {
  const std::map<string, string> tables = {
      {"@names", names()},
      {"@rows_of(Engine)", rows_of<Engine>()},
      {"    @rows_of(cpython.Random)", rows_of<cpython::Random>()},
      {"    @rows_of(numpy.Generator)", rows_of<numpy::Generator>()},
      {"    @rows_of(numpy.RandomState)", rows_of<numpy::RandomState>()},
      {"    @rows_of(pytorch.Generator)", rows_of<pytorch::Generator>()},
      {"    @rows_of(r.Generator)", rows_of<r::Generator>()}};
  string stub;
  bool is_open = false;
  const auto add = [&](const string& methods) { stub += is_open ? opened(methods) : methods; };
  for (string line; std::getline(in, line);) {
    if (line.find("@rows_of") != string::npos || line == "@names") {
      add(tables.at(line));
    } else if (line == "@open") {
      is_open = true;
    } else if (line == "    @number_or_array") {
      string method;
      while (!line.ends_with(": ...") && std::getline(in, line)) method += line + "\n";
      add(overloads(method));
    } else {
      stub += line == "@all" ? exports_of(stub) : line + "\n";
    }
  }
  return stub;
}

}  // namespace
}  // namespace twistate::calls

int main() { std::cout << twistate::calls::expand(std::cin); }
