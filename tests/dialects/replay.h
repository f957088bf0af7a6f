// Replays a transcript by the rows of a generator's table of calls.
#pragma once

#include <cmath>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>

#include "base/call_table.h"
#include "dialects/transcript.h"
#include "twistate/pytorch_dtypes.h"

namespace twistate::test {

// One way to make a row's call.
struct Form {
  std::string member;
  std::string dtype;  // as NumPy names it
  bool is_default;    // of the row's dtypes
  bool is_single;     // one value at a time
};

// The habits of a recorder. Every one writes a call's size and then its parameters. If it spells
// single draws as it does the bulk call, a negative size asks for them. The size of a call that
// takes a list counts rows.
struct Recorder {
  std::string (*spell)(const Form&);
  std::set<std::string> libm_calls{};  // among those that are no row
  bool has_one_nan = false;            // it hides the sign of a NaN, which depends on the CPU
};

namespace detail {

template <class T>
std::string dtype_name() {
  if (std::is_same_v<T, pytorch::Half>) return "float16";
  if (std::is_same_v<T, pytorch::BFloat16>) return "bfloat16";
  if (std::is_same_v<T, bool>) return "bool";
  const char* kind = std::is_floating_point_v<T> ? "float" : std::is_signed_v<T> ? "int" : "uint";
  return kind + std::to_string(8 * sizeof(T));
}

template <class T>
auto parameter_at(const Arguments& a, std::size_t i) {
  if constexpr (std::is_same_v<T, double>) {
    return a.real(i);
  } else if constexpr (std::is_same_v<T, twistate::calls::List>) {
    return a.reals(i);
  } else if constexpr (std::is_same_v<T, AnyInteger>) {
    return a.any_integer(i);
  } else {
    return static_cast<T>(a.integer(i));
  }
}

template <class T, class Callee, class Generator, class... Parameters>
void draw(std::span<T> out, bool is_single, Generator& g, Parameters... values) {
  const Callee callee{};
  if (!is_single) {
    callee(g, out, values...);
  } else if constexpr (requires { callee.typed_draw(T(), g, values...); }) {
    for (T& value : out) value = callee.typed_draw(T(), g, values...);
  } else if constexpr (requires {
                         { callee(g, values...) } -> std::same_as<T>;
                       }) {
    for (T& value : out) value = callee(g, values...);
  } else {
    throw std::invalid_argument("there is no single draw");
  }
}

template <class T, class Callee, class Generator, class... Parameters>
Values run_row(Generator& g, const Arguments& a, bool is_single, bool has_one_nan) {
  if (a.tokens.size() != 1 + sizeof...(Parameters)) throw std::invalid_argument("their number");
  auto size = static_cast<std::size_t>(std::abs(a.integer(0)));
  std::size_t token = 0;
  for (const bool is_list : {false, std::is_same_v<Parameters, twistate::calls::List>...}) {
    if (is_list) size *= a.reals(token).size();
    ++token;
  }
  const auto storage = std::make_unique<T[]>(size);
  const std::span<T> out(storage.get(), size);
  [&]<std::size_t... i>(std::index_sequence<i...>) {
    draw<T, Callee>(out, is_single, g, parameter_at<Parameters>(a, 1 + i)...);
  }
  (std::index_sequence_for<Parameters...>());
  if constexpr (std::is_floating_point_v<T>) {
    for (T& value : out) {
      if (has_one_nan && std::isnan(value)) value = std::numeric_limits<T>::quiet_NaN();
    }
  }
  return out;
}

template <class Generator>
void add_dtype(Calls<Generator>& calls, Subject& subject, const Recorder& recorder, Form form,
               bool libm, Values (*run)(Generator&, const Arguments&, bool, bool)) {
  subject.required_calls.insert(recorder.spell(form));
  for (const bool is_single : {false, true}) {
    form.is_single = is_single;
    calls.try_emplace(recorder.spell(form), [=, &recorder](Generator& g, const Arguments& a) {
      return run(g, a, is_single || a.is_negative(0), recorder.has_one_nan);
    });
    if (libm) subject.libm_calls.insert(recorder.spell(form));
  }
}

}  // namespace detail

// Replays NAME.txt on every kernel, from tests/fixtures/dialects or else from the folder that
// TWISTATE_TRANSCRIPTS names. Name the test case "transcript NAME". It fails unless the transcript
// calls every row in each of its dtypes, and calls nothing but rows and `calls`.
template <class Generator>
void replay(const std::string& name, const Generator& initial, Calls<Generator> calls,
            const Recorder& recorder) {
  Generator generator = initial;
  Subject subject{.reset = [&] { generator = initial; },
                  .snapshot = [&] { return generator.snapshot(); },
                  .restore = [&](const Snapshot& snapshot) { generator.restore(snapshot); },
                  .call =
                      [&](const std::string& call, const Arguments& arguments) {
                        if (!calls.contains(call))
                          throw std::invalid_argument(call + " has no row");
                        return calls.at(call)(generator, arguments);
                      },
                  .libm_calls = recorder.libm_calls,
                  .required_calls = {}};
  twistate::calls::Table<Generator>::rows([&]<class Callee, class... Ts, class... Parameters>(
                                              auto /*signature*/, Callee callee,
                                              twistate::calls::Dtypes<Ts...> dtypes,
                                              const twistate::calls::Notes& notes,
                                              Parameters... /*parameters*/) {
    using Default = typename decltype(dtypes)::First;
    (detail::add_dtype(calls, subject, recorder,
                       {callee.name, detail::dtype_name<Ts>(), std::is_same_v<Ts, Default>, false},
                       notes.libm && !std::is_integral_v<Ts>,
                       &detail::run_row<Ts, Callee, Generator, typename Parameters::Type...>),
     ...);
  });
  replay_subject(name, subject);
}

}  // namespace twistate::test
