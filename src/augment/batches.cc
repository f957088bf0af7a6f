#include "twistate/batches.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>
#include <limits>

#include "base/fail.h"
#include "base/names.h"
#include "twistate/shuffle.h"

namespace twistate {
namespace {

constexpr std::array<std::string_view, 3> last_batch_names{"keep", "drop", "wrap"};
constexpr std::uint64_t most_samples = std::numeric_limits<std::int64_t>::max();
constexpr std::size_t digested_samples = 256;

// The samples that all ranks together take in one step.
std::uint64_t round_size(const BatchOptions& options) {
  return std::uint64_t{options.batch_size} * options.world_size;
}

std::uint64_t count_batches(std::uint64_t samples, const BatchOptions& options) {
  require(options.batch_size > 0, "batch_size must be positive");
  require(options.last_batch >= LastBatch::keep && options.last_batch <= LastBatch::wrap,
          "last_batch is ", static_cast<int>(options.last_batch), ", which is no LastBatch");
  require(options.world_size > 0, "world_size must be positive");
  require(options.rank < options.world_size, "rank must be below world_size, ", options.world_size,
          ", not ", options.rank);
  require(samples > 0 && samples <= most_samples, "samples must be from 1 to 2^63 - 1, not ",
          samples);
  const std::uint64_t round = round_size(options);
  if (options.last_batch != LastBatch::drop) return (samples - 1) / round + 1;
  require(samples >= round, "last_batch 'drop' leaves nothing: there are ", samples,
          " samples, and batch_size * world_size is ", round);
  return samples / round;
}

std::uint64_t count_samples(std::size_t data_elements, std::size_t labels,
                            const BatchOptions& options) {
  require(options.channels > 0, "channels must be positive");
  require(options.height > 0, "height must be positive");
  require(options.width > 0, "width must be positive");
  require(labels > 0, "labels is empty: there must be at least one sample");
  // By division, since the product of the four can overflow.
  const std::uint64_t plane = std::uint64_t{options.height} * options.width;
  const std::uint64_t per_sample = data_elements / labels;
  require(data_elements % labels == 0 && per_sample % plane == 0 &&
              per_sample / plane == options.channels,
          "data has ", data_elements, " elements, but labels * channels * height * width is ",
          labels, " * ", options.channels, " * ", options.height, " * ", options.width);
  return labels;
}

std::vector<std::uint64_t> allocate_indices(std::string_view field, std::uint64_t count) {
  try {
    return std::vector<std::uint64_t>(count);
  } catch (const std::exception&) {
    fail(ErrorCode::limit_exceeded, field, " is too large: no memory for ", count, " indices");
  }
}

// Saved positions hold the result, so it must never change. Each step is a bijection, so a change
// within one group of eight bytes always shows.
std::uint64_t absorb(std::uint64_t digest, std::span<const std::byte> bytes) {
  const auto step = [&digest](std::uint64_t group) {
    digest = (digest ^ group) * 0x9e3779b97f4a7c15;
    digest ^= digest >> 29;
  };
  step(bytes.size());
  for (std::size_t i = 0; i < bytes.size(); i += 8) {
    std::uint64_t group = 0;
    std::memcpy(&group, &bytes[i], std::min<std::size_t>(8, bytes.size() - i));
    step(group);
  }
  return digest;
}

// Reads only some samples, so that data mapped from a large file stays on the disk.
std::uint64_t digest_of(std::span<const std::byte> data, std::span<const std::byte> labels,
                        std::size_t samples) {
  const std::size_t sample_bytes = data.size() / samples;
  const std::size_t stride = (samples - 1) / digested_samples + 1;
  std::uint64_t digest = absorb(1, labels);
  for (std::size_t i = 0; i < samples; i += stride) {
    digest = absorb(digest, data.subspan(i * sample_bytes, sample_bytes));
  }
  return std::max<std::uint64_t>(digest, 1);
}

template <class Value>
void require_same(std::string_view field, const Value& saved, const Value& current) {
  require(saved == current, "the position was saved with ", field, " ", saved, ", not ", current);
}

void require_same(const BatchOptions& saved, const BatchOptions& current) {
  const auto spell = [](bool flag) { return std::string_view(flag ? "true" : "false"); };
  require_same("batch_size", saved.batch_size, current.batch_size);
  require_same("channels", saved.channels, current.channels);
  require_same("height", saved.height, current.height);
  require_same("width", saved.width, current.width);
  require_same("shuffle", spell(saved.shuffle), spell(current.shuffle));
  require_same("last_batch", to_string(saved.last_batch), to_string(current.last_batch));
  require_same("rank", saved.rank, current.rank);
  require_same("world_size", saved.world_size, current.world_size);
}

}  // namespace

std::string_view to_string(LastBatch last_batch) noexcept {
  return name_at(last_batch_names, last_batch);
}

LastBatch parse_last_batch(std::string_view name) {
  return static_cast<LastBatch>(index_of_name("last_batch", last_batch_names, name));
}

BatchIndices::BatchIndices(std::uint64_t samples, const BatchOptions& options,
                           const std::optional<Engine>& rng)
    : position_{.samples = samples, .options = options},
      batches_per_epoch_(count_batches(samples, options)),
      epoch_start_(rng.value_or(Engine()).snapshot()) {
  require(rng.has_value() || !options.shuffle, "shuffle is set, so an Engine is needed");
  if (options.shuffle) order_ = allocate_indices("samples", samples);
  const std::uint64_t whole = options.batch_size;
  indices_ = allocate_indices(
      "batch_size", options.last_batch == LastBatch::wrap ? whole : std::min(whole, samples));
}

BatchIndices::BatchIndices(Array data, Array labels, const BatchOptions& options,
                           const std::optional<Engine>& rng)
    : BatchIndices(count_samples(data.elements, labels.elements, options), options, rng) {
  position_.data_digest = digest_of(data.bytes, labels.bytes, labels.elements);
}

void BatchIndices::shuffle_epoch() {
  Engine rng(epoch_start_);
  fill_permutation(rng, order_);
  epoch_end_ = rng.snapshot();
}

std::span<const std::uint64_t> BatchIndices::next() {
  const BatchOptions& options = position_.options;
  const std::uint64_t samples = position_.samples;
  if (options.shuffle && !epoch_end_) shuffle_epoch();

  // Each rank takes `share` samples of the round, and the first `extra` ranks one more.
  const std::uint64_t round_start = position_.batch * round_size(options);
  std::uint64_t round = round_size(options);
  if (options.last_batch == LastBatch::keep) round = std::min(round, samples - round_start);
  const std::uint64_t share = round / options.world_size;
  const std::uint64_t extra = round % options.world_size;
  const std::uint64_t offset = options.rank * share + std::min<std::uint64_t>(options.rank, extra);

  const auto batch = std::span(indices_).first(share + (options.rank < extra ? 1 : 0));
  std::uint64_t place = (round_start + offset % samples) % samples;
  for (std::uint64_t& index : batch) {
    index = options.shuffle ? order_[place] : place;
    if (++place == samples) place = 0;
  }

  if (++position_.batch == batches_per_epoch_) {
    position_.batch = 0;
    ++position_.epoch;
    epoch_start_ = epoch_end_.value_or(epoch_start_);
    epoch_end_.reset();
  }
  return batch;
}

void BatchIndices::restore(const State& state, const BatchPosition& position) {
  validate(state);
  require_same("samples", position.samples, position_.samples);
  require_same(position.options, position_.options);
  require(position.data_digest == position_.data_digest || position.data_digest == 0 ||
              position_.data_digest == 0,
          "data_digest differs: the position was saved with other data or labels");
  require(position.batch < batches_per_epoch_, "batch must be below ", batches_per_epoch_,
          ", the number in an epoch, not ", position.batch);
  position_.epoch = position.epoch;
  position_.batch = position.batch;
  epoch_start_ = state;
  epoch_end_.reset();
}

}  // namespace twistate
