// NumPy's arrays and PyTorch's tensors as spans.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "arguments.h"
#include "twistate/pytorch_dtypes.h"

namespace twistate::binding {

struct Dtype {
  char kind;  // as in numpy.dtype.kind, or 'B' for bfloat16, which NumPy lacks
  std::size_t bytes;

  bool operator==(const Dtype&) const = default;
};

template <class T>
inline constexpr Dtype dtype_of{std::is_same_v<T, bool>       ? 'b'
                                : std::is_floating_point_v<T> ? 'f'
                                : std::is_signed_v<T>         ? 'i'
                                                              : 'u',
                                sizeof(T)};
template <>
inline constexpr Dtype dtype_of<pytorch::Half>{'f', 2};
template <>
inline constexpr Dtype dtype_of<pytorch::BFloat16>{'B', 2};

using Dtypes = std::initializer_list<Dtype>;

// Takes whatever numpy.dtype() takes, a torch.dtype, or "bfloat16".
Dtype to_dtype(nb::handle dtype, Dtypes allowed);

// The memory of a contiguous array, which stays in place for as long as this lives.
class Array {
 public:
  // The caller's own memory: whatever would need a copy is refused. Empty `allowed` takes any
  // dtype whose elements hold no pointers.
  static Array borrow(nb::handle array, std::string_view name, Dtypes allowed, bool writable);

  // An argument that is only read, and so may be converted from a list or another layout.
  static Array read(nb::handle values, std::string_view name, Dtypes allowed);

  static Array empty(nb::handle shape, Dtype dtype);

  [[nodiscard]] nb::object object() const { return object_; }
  [[nodiscard]] Dtype dtype() const { return dtype_; }
  [[nodiscard]] std::span<const Py_ssize_t> shape() const {
    return {view_->shape, static_cast<std::size_t>(view_->ndim)};
  }
  [[nodiscard]] nb::tuple shape_tuple() const;

  template <class T>
  [[nodiscard]] std::span<T> span() const {
    return {static_cast<T*>(view_->buf), static_cast<std::size_t>(view_->len) / sizeof(T)};
  }

 private:
  struct Release {
    void operator()(Py_buffer* view) const;
  };

  nb::object object_;
  std::unique_ptr<Py_buffer, Release> view_;
  Dtype dtype_{};
};

// A list of weights or probabilities, or None.
class Doubles {
 public:
  Doubles(nb::handle values, std::string_view name);

  [[nodiscard]] std::optional<std::span<const double>> span() const {
    return array_ ? std::optional(array_->span<const double>()) : std::nullopt;
  }

 private:
  std::optional<Array> array_;
};

// How a call asks for values: in `out`, in a new array of `size`, or as one number. Each may be
// None.
struct Request {
  nb::handle size = nb::none();
  nb::handle dtype = nb::none();
  nb::handle out = nb::none();

  [[nodiscard]] bool is_plain_number() const {
    return size.is_none() && dtype.is_none() && out.is_none();
  }
};

// Where a sampler's values go.
class Output {
 public:
  // The first of `allowed` is the default.
  Output(const Request& request, Dtypes allowed);

  [[nodiscard]] Dtype dtype() const { return dtype_; }
  [[nodiscard]] bool is_scalar() const { return !array_; }
  [[nodiscard]] std::span<const Py_ssize_t> shape() const {
    return array_ ? array_->shape() : std::span<const Py_ssize_t>();
  }

  template <class T>
  std::span<T> span() {
    return array_ ? array_->span<T>() : std::span(new (scalar_) T{}, 1);
  }

  // The array, or the number.
  [[nodiscard]] nb::object result() const;

 private:
  template <class T>
  [[nodiscard]] nb::object scalar() const;

  std::optional<Array> array_;
  Dtype dtype_;
  alignas(8) unsigned char scalar_[8]{};
};

// Calls work(generator), with the GIL released unless it draws just one number.
template <class Generator, class Work>
void write(const Generator& generator, const Output& output, const Work& work) {
  output.is_scalar() ? generator.locked(work) : generator.released(work);
}

// Calls fill(generator, span<T>), for the T that the output has, and returns the values.
template <class... Ts, class Generator, class Fill>
nb::object fill_output(const Generator& generator, Output& output, const Fill& fill) {
  write(generator, output, [&](auto& rng) {
    ((output.dtype() == dtype_of<Ts> ? fill(rng, output.span<Ts>()) : void()), ...);
  });
  return output.result();
}

template <class... Ts, class Generator, class Fill>
nb::object draw(const Generator& generator, const Request& request, const Fill& fill) {
  Output output(request, {dtype_of<Ts>...});
  return fill_output<Ts...>(generator, output, fill);
}

// 0, 1, 2... for each item of a list, or each row of an array, that can be reordered in place.
std::vector<std::int64_t> positions_in(nb::handle items);
void reorder(nb::handle items, std::span<const std::int64_t> order);

// Calls shuffle(generator, vector) on the positions, and moves the items alike.
template <class Generator, class Shuffle>
void shuffle_items(const Generator& generator, nb::handle items, const Shuffle& shuffle) {
  std::vector<std::int64_t> order = positions_in(items);
  generator.released([&](auto& rng) { shuffle(rng, order); });
  reorder(items, order);
}

}  // namespace twistate::binding
