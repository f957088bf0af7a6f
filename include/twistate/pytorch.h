// PyTorch's CPU generator, as of 2.10: the same values from the same words. Its GPU generators are
// Philox, not MT19937, and have no counterpart here.
//
// `out` stands for a contiguous tensor, and its element type is the dtype. What PyTorch refuses is
// an Error, thrown before a word is drawn. Samplers marked "libm" call the C library where PyTorch
// does, so they match a PyTorch that runs on the same C library. Use one generator per thread.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/pytorch.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "twistate/any_integer.h"
#include "twistate/concepts.h"
#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/snapshot.h"

namespace twistate::pytorch {

// Which of PyTorch's own kernels to match, as in ATEN_CPU_CAPABILITY. They differ in the last bits
// of uniform_, randn and normal_. The CPU that twistate runs on plays no part.
enum class CpuCapability { avx2, default_ };

// torch.Generator(), which is also behind torch.manual_seed().
class TWISTATE_API Generator {
 public:
  // `seed` must be in -2^63..2^64 - 1. Only its low 32 bits choose the stream.
  explicit Generator(AnyInteger seed, CpuCapability capability = CpuCapability::avx2);
  explicit Generator(const Snapshot& snapshot, CpuCapability capability = CpuCapability::avx2);

  // Also forgets the spare normals.
  void manual_seed(AnyInteger seed);
  [[nodiscard]] std::uint64_t initial_seed() const noexcept { return engine_.snapshot().seed; }

  // restore() takes a snapshot of any dialect, unless it has R's old sample kind. Like PyTorch's
  // own state, a snapshot does not hold the capability.
  [[nodiscard]] Snapshot snapshot() const;
  void restore(const Snapshot& snapshot);
  [[nodiscard]] Engine& engine() noexcept { return engine_; }
  [[nodiscard]] CpuCapability capability() const noexcept { return capability_; }

  // On [0, 1): one word for a float, two for a double.
  void rand(std::span<float> out);
  void rand(std::span<double> out);
  template <detail::FloatOrDouble Dtype = float>
  Dtype rand() {
    Dtype value{};
    rand(std::span(&value, 1));
    return value;
  }
  void uniform_(std::span<float> out, double from = 0, double to = 1);
  void uniform_(std::span<double> out, double from = 0, double to = 1);

  // The algorithm changes at 16 elements, so two calls differ from one call of twice the size.
  // Below 16, normals come in pairs of four words, and the second waits in the snapshot. From 16
  // on, each costs what rand does, plus 16 more unless 16 divides the size.
  // libm, except for 16 or more floats with the avx2 capability.
  void randn(std::span<float> out) { normal_(out); }
  void randn(std::span<double> out) { normal_(out); }
  template <detail::FloatOrDouble Dtype = float>
  Dtype randn() {
    Dtype value{};
    randn(std::span(&value, 1));
    return value;
  }
  void normal_(std::span<float> out, double mean = 0, double std = 1);
  void normal_(std::span<double> out, double mean = 0, double std = 1);

  // On [low, high), or [0, high). One word each if the range is below 2^28, else two.
  void randint(std::span<std::int64_t> out, AnyInteger low, AnyInteger high);
  void randint(std::span<std::int32_t> out, AnyInteger low, AnyInteger high);
  void randint(std::span<std::int64_t> out, AnyInteger high) { randint(out, 0, high); }
  void randint(std::span<std::int32_t> out, AnyInteger high) { randint(out, 0, high); }
  std::int64_t randint(AnyInteger low, AnyInteger high);
  std::int64_t randint(AnyInteger high) { return randint(0, high); }

  // From 0 to the dtype's maximum, as DataLoader draws its seeds. Two words for an int64, one for
  // an int32.
  void random_(std::span<std::int64_t> out);
  void random_(std::span<std::int32_t> out);

  // randperm(out.size()). One word fewer than elements; from 214,748,364 elements on, two each.
  void randperm(std::span<std::int64_t> out);
  void randperm(std::span<std::int32_t> out);

  // torch.bernoulli(input): one probability for each element, and the words of rand. `out` may be
  // `input` itself.
  void bernoulli(std::span<float> out, std::span<const float> input);
  void bernoulli(std::span<double> out, std::span<const double> input);

  // One probability for all, as in dropout. Two words each, whatever the dtype.
  void bernoulli_(std::span<float> out, double p = 0.5);
  void bernoulli_(std::span<double> out, double p = 0.5);
  void bernoulli_(std::span<std::uint8_t> out, double p = 0.5);
  void bernoulli_(std::span<bool> out, double p = 0.5);

  // libm. Two words each, whatever the dtype.
  void exponential_(std::span<float> out, double lambd = 1);
  void exponential_(std::span<double> out, double lambd = 1);

  // `out` holds rows of `num_samples` indices, and `input` as many rows of weights. Several
  // samples with replacement cost two words each. Otherwise each weight costs two words, and libm.
  void multinomial(std::span<std::int64_t> out, std::span<const float> input,
                   std::size_t num_samples, bool replacement = false);
  void multinomial(std::span<std::int64_t> out, std::span<const double> input,
                   std::size_t num_samples, bool replacement = false);

 private:
  Engine engine_;
  std::optional<double> spare_normal_;
  std::optional<float> spare_normal_float32_;  // no sampler uses it, but saved states carry it
  CpuCapability capability_;
};

}  // namespace twistate::pytorch

#endif
