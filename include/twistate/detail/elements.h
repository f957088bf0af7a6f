// Not for use outside twistate: how C++ types map to the elements of a binary checkpoint.
#pragma once

#include <complex>
#include <functional>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>

#include "twistate/arrays.h"
#include "twistate/engine.h"
#include "twistate/error.h"
#include "twistate/snapshot.h"

namespace twistate::detail {

template <class T, class Rng, class... Others>
inline constexpr bool is_any_of = std::is_base_of_v<Rng, T> || (std::is_same_v<Others, T> || ...);

template <class T>
constexpr ElementType element_type() {
  using Type = ElementType;
  if constexpr (std::is_same_v<T, bool>) {
    return Type::boolean;
  } else if constexpr (std::is_same_v<T, char> || std::is_same_v<T, std::byte>) {
    return Type::uint8;  // whatever the sign of this machine's char
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    constexpr Type types[][2] = {{Type::uint8, Type::int8},
                                 {Type::uint16, Type::int16},
                                 {Type::uint32, Type::int32},
                                 {Type::uint64, Type::int64}};
    return types[sizeof(T) == 8 ? 3 : sizeof(T) / 2][std::is_signed_v<T> ? 1 : 0];
  } else if constexpr (std::is_same_v<T, float>) {
    return Type::float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return Type::float64;
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return Type::complex64;
  } else if constexpr (std::is_same_v<T, std::complex<double>>) {
    return Type::complex128;
  } else if constexpr (std::is_same_v<T, Bookmark>) {
    return Type::bookmark;
  } else if constexpr (is_any_of<T, Engine, State, Snapshot>) {
    return Type::mt19937;
  } else {
    static_assert(is_any_of<T, Engine64, State64, Snapshot64>,
                  "a checkpoint's arrays hold numbers, bookmarks, engines, states or snapshots");
    return Type::mt19937_64;
  }
}

template <class Array>
using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Array&>()))>;

// std::span and its like, which do not own their elements.
template <class Array, class = void>
inline constexpr bool is_view = false;
template <class Array>
inline constexpr bool is_view<Array, std::void_t<decltype(std::declval<Array&>().subspan(0))>> =
    true;

inline Snapshot snapshot_of(const Snapshot& snapshot) { return snapshot; }
inline Snapshot snapshot_of(const State& state) { return {state}; }
inline Snapshot snapshot_of(const Engine& engine) { return {engine.snapshot()}; }
inline Snapshot64 snapshot_of(const Snapshot64& snapshot) { return snapshot; }
inline Snapshot64 snapshot_of(const State64& state) { return {state}; }
inline Snapshot64 snapshot_of(const Engine64& engine) { return {engine.snapshot()}; }

inline const State& bare_state(const Snapshot& snapshot) {
  if (snapshot.spare_normal || snapshot.spare_normal_float32 ||
      snapshot.sample_kind != SampleKind::rejection) {
    throw Error(ErrorCode::would_lose_data,
                "it has a spare normal or a sample kind, which only a Snapshot can hold");
  }
  return snapshot.state;
}
inline const State64& bare_state(const Snapshot64& snapshot) { return snapshot.state; }

// The engine, state or snapshot that T is, or derives from.
template <class T>
using StreamBase =
    std::conditional_t<std::is_base_of_v<Engine, T>, Engine,
                       std::conditional_t<std::is_base_of_v<Engine64, T>, Engine64, T>>;

// Where an array is now. Streams come through one of the functions.
struct Elements {
  ArrayInfo info;
  std::size_t count;
  const void* data = nullptr;
  std::function<Snapshot(std::size_t)> snapshot_at{};
  std::function<Snapshot64(std::size_t)> snapshot64_at{};
};

template <class StreamAt>
Elements streams_at(std::size_t count, const StreamAt& stream_at) {
  const auto at = [stream_at](std::size_t i) { return snapshot_of(stream_at(i)); };
  if constexpr (std::is_same_v<decltype(at(0)), Snapshot>) {
    return {{ElementType::mt19937, {count}}, count, nullptr, at};
  } else {
    return {{ElementType::mt19937_64, {count}}, count, nullptr, nullptr, at};
  }
}

template <class T>
Elements elements_at(const T* data, std::size_t count) {
  if constexpr (is_stream(element_type<T>())) {
    return streams_at(count, [data](std::size_t i) -> const T& { return data[i]; });
  } else {
    return {{element_type<T>(), {count}}, count, data};
  }
}

template <class Array>
std::function<Elements()> locator_of(Array&& array, const std::optional<Shape>& shape) {
  const auto locate = [shape](const auto& all) {
    Elements elements = elements_at(std::data(all), static_cast<std::size_t>(std::size(all)));
    if (shape) elements.info.shape = *shape;
    return elements;
  };
  if constexpr (is_view<std::remove_cv_t<std::remove_reference_t<Array>>>) {
    return [locate, view = array] { return locate(view); };
  } else {
    static_assert(std::is_lvalue_reference_v<Array>, "a temporary would be gone before the save");
    return [locate, &array] { return locate(array); };
  }
}

}  // namespace twistate::detail
