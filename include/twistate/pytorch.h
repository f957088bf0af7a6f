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
#include <string_view>
#include <vector>

#include "twistate/any_integer.h"
#include "twistate/concepts.h"
#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/pytorch_dtypes.h"
#include "twistate/snapshot.h"

namespace twistate::pytorch {

// Which of PyTorch's own kernels to match, as in ATEN_CPU_CAPABILITY. They differ in the last bits
// of uniform_, randn and normal_. The CPU that twistate runs on plays no part.
enum class CpuCapability { avx2, default_ };

using Shape = std::vector<std::int64_t>;

// torch.nn.init.calculate_gain. `param` is the negative slope of "leaky_relu".
TWISTATE_API double calculate_gain(std::string_view nonlinearity, double param = 0.01);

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

  // On [0, 1): two words for a double, and otherwise one.
  void rand(std::span<float> out);
  void rand(std::span<double> out);
  void rand(std::span<Half> out);
  void rand(std::span<BFloat16> out);
  template <detail::RealDtype Dtype = float>
  Dtype rand() {
    Dtype value{};
    rand(std::span(&value, 1));
    return value;
  }
  void uniform_(std::span<float> out, double from = 0, double to = 1);
  void uniform_(std::span<double> out, double from = 0, double to = 1);
  void uniform_(std::span<Half> out, double from = 0, double to = 1);
  void uniform_(std::span<BFloat16> out, double from = 0, double to = 1);

  // The algorithm changes at 16 elements, so two calls differ from one call of twice the size.
  // Below 16, normals come in pairs of four words, and the second waits in the snapshot. From 16
  // on, each costs what rand does, plus 16 more unless 16 divides the size.
  // libm, except for 16 or more floats with the avx2 capability.
  void randn(std::span<float> out) { normal_(out); }
  void randn(std::span<double> out) { normal_(out); }
  void randn(std::span<Half> out) { normal_(out); }
  void randn(std::span<BFloat16> out) { normal_(out); }
  template <detail::RealDtype Dtype = float>
  Dtype randn() {
    Dtype value{};
    randn(std::span(&value, 1));
    return value;
  }
  void normal_(std::span<float> out, double mean = 0, double std = 1);
  void normal_(std::span<double> out, double mean = 0, double std = 1);
  void normal_(std::span<Half> out, double mean = 0, double std = 1);
  void normal_(std::span<BFloat16> out, double mean = 0, double std = 1);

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

  // One probability for all. Two words each, whatever the dtype.
  void bernoulli_(std::span<float> out, double p = 0.5);
  void bernoulli_(std::span<double> out, double p = 0.5);
  void bernoulli_(std::span<Half> out, double p = 0.5);
  void bernoulli_(std::span<BFloat16> out, double p = 0.5);
  void bernoulli_(std::span<std::uint8_t> out, double p = 0.5);
  void bernoulli_(std::span<bool> out, double p = 0.5);

  // libm. Two words each, whatever the dtype.
  void exponential_(std::span<float> out, double lambd = 1);
  void exponential_(std::span<double> out, double lambd = 1);
  void exponential_(std::span<Half> out, double lambd = 1);
  void exponential_(std::span<BFloat16> out, double lambd = 1);

  // `out` holds rows of `num_samples` indices, and `input` as many rows of weights. Several
  // samples with replacement cost two words each. Otherwise each weight costs two words, and libm.
  void multinomial(std::span<std::int64_t> out, std::span<const float> input,
                   std::size_t num_samples, bool replacement = false);
  void multinomial(std::span<std::int64_t> out, std::span<const double> input,
                   std::size_t num_samples, bool replacement = false);

  // What dropout multiplies its input by: 0 with probability p, and otherwise 1 / (1 - p), or 1 in
  // bytes and bools. Two words each, and none if p is 0 or 1.
  void dropout_mask(RealSpan out, double p = 0.5);
  void dropout_mask(std::span<std::uint8_t> out, double p = 0.5);
  void dropout_mask(std::span<bool> out, double p = 0.5);

  // The indices of a whole epoch of DataLoader(shuffle=True). This is the global generator or, if
  // `own_generator`, the loader's `generator`.
  void dataloader_order(std::span<std::int64_t> out, bool own_generator = false);
  // The same for its RandomSampler alone, without the workers' base seed that comes first.
  void sampler_order(std::span<std::int64_t> out, bool own_generator = false);

  // torch.nn.init, whose uniform_ and normal_ are those above. `shape` is that of `out`.
  void kaiming_uniform_(RealSpan out, const Shape& shape, double a = 0,
                        std::string_view mode = "fan_in",
                        std::string_view nonlinearity = "leaky_relu");
  void kaiming_normal_(RealSpan out, const Shape& shape, double a = 0,
                       std::string_view mode = "fan_in",
                       std::string_view nonlinearity = "leaky_relu");
  void xavier_uniform_(RealSpan out, const Shape& shape, double gain = 1);
  void xavier_normal_(RealSpan out, const Shape& shape, double gain = 1);

  // libm. The words of rand. PyTorch's builds differ in the last bit of some floats and doubles,
  // and this matches wherever they agree.
  void trunc_normal_(RealSpan out, double mean = 0, double std = 1, double a = -2, double b = 2);

 private:
  Engine engine_;
  std::optional<double> spare_normal_;
  std::optional<float> spare_normal_float32_;  // no sampler uses it, but saved states carry it
  CpuCapability capability_;
};

}  // namespace twistate::pytorch

#endif
