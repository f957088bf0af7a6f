#include "draw/values.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <future>
#include <limits>
#include <memory>
#include <type_traits>

#include "messages.h"

namespace twistate::cli {
namespace {

// Large enough that a system call hardly counts, and small enough to stay in the second-level
// cache.
constexpr std::size_t cached_chunk_bytes = 1 << 18;
// Every thread of a fill first jumps to its share, which has to be long to repay that.
constexpr std::size_t threaded_fill_values = 1 << 22;
constexpr std::size_t most_fill_values = 1 << 25;
// Values that one thread turns into text at a time.
constexpr std::size_t text_share = 1 << 15;
constexpr std::size_t longest_line = sizeof "-2.2250738585072014e-308";
// PyTorch's normals come in groups of 16, and a call of fewer is another algorithm.
constexpr std::size_t least_call = 16;

using Buffer = std::unique_ptr<void, decltype(&std::free)>;

template <class Value>
Buffer allocate(std::uint64_t count) {
  constexpr std::size_t cache_line = 64;
  const bool fits = count < std::numeric_limits<std::size_t>::max() / 2 / sizeof(Value);
  const std::size_t lines = static_cast<std::size_t>(count) * sizeof(Value) / cache_line + 1;
  Buffer buffer(fits ? std::aligned_alloc(cache_line, lines * cache_line) : nullptr, &std::free);
  if (!buffer)
    refuse(count_of(count, "value") + " do not fit in memory", ErrorCode::limit_exceeded);
  return buffer;
}

template <class Value>
std::string npy_header(std::uint64_t count, std::optional<std::uint64_t> row_length) {
  const char order = sizeof(Value) == 1 ? '|' : std::endian::native == std::endian::big ? '>' : '<';
  const char type = !std::is_integral_v<Value> ? 'f' : std::is_signed_v<Value> ? 'i' : 'u';
  // Version 1.0: the magic, then 118 bytes of description, so that the data starts at byte 128.
  std::string header("\x93NUMPY\x01\x00\x76\x00", 10);
  header += std::string("{'descr': '") + order + type + std::to_string(sizeof(Value)) +
            "', 'fortran_order': False, 'shape': (" + std::to_string(count) +
            (row_length ? ", " + std::to_string(*row_length) : ",") + "), }";
  header.resize(127, ' ');
  return header + "\n";
}

template <class Value>
std::string_view format_lines(std::span<const Value> values, std::size_t width, std::size_t column,
                              char* text) {
  char* end = text;
  for (const Value value : values) {
    end = std::to_chars(end, end + longest_line, +value).ptr;  // + makes a half a float
    if (++column == width) column = 0;
    *end++ = column == 0 ? '\n' : ' ';
  }
  return {text, static_cast<std::size_t>(end - text)};
}

// Formatting costs more than drawing, so this is where threads help in every dialect.
template <class Value>
void write_text(std::span<const Value> values, std::size_t width, unsigned threads, char* text,
                Output& output) {
  const Value* const start = values.data();
  while (!values.empty()) {
    std::vector<std::future<std::string_view>> shares;
    for (std::size_t i = 0; i < threads && !values.empty(); ++i) {
      const std::span<const Value> share = values.first(std::min(values.size(), text_share));
      values = values.subspan(share.size());
      const auto policy =
          i == 0 ? std::launch::deferred : std::launch::async | std::launch::deferred;
      char* const own_text = text + i * text_share * longest_line;
      const std::size_t column = static_cast<std::size_t>(share.data() - start) % width;
      shares.push_back(
          std::async(policy, [=] { return format_lines(share, width, column, own_text); }));
    }
    for (std::future<std::string_view>& share : shares) output.write(share.get());
  }
}

std::uint64_t chunk_values(const Sampler& sampler, const Delivery& delivery,
                           std::size_t value_bytes) {
  if (delivery.drawn_whole) return delivery.count;
  if (delivery.format == ValueFormat::text) return text_share * delivery.threads;
  if (delivery.threads == 1 || !sampler.uses_threads) return cached_chunk_bytes / value_bytes;
  return std::min(threaded_fill_values * delivery.threads, most_fill_values);
}

template <class Value>
void write_chunks(const Fill<Value>& fill, const Sampler& sampler, const Delivery& delivery,
                  Output& output) {
  const bool as_text = delivery.format == ValueFormat::text;
  // The counts here are of rows, which for most KINDs have one value.
  const auto width = static_cast<std::size_t>(sampler.row_length.value_or(1));
  const std::uint64_t least = sampler.row_length ? 0 : least_call;
  const std::uint64_t chunk =
      std::max<std::uint64_t>(chunk_values(sampler, delivery, sizeof(Value)) / width, 1);
  const Buffer buffer =
      allocate<Value>(width * (chunk < delivery.count ? chunk + least : delivery.count));
  const Buffer text = allocate<char>(as_text ? delivery.threads * text_share * longest_line : 0);
  Progress progress(delivery.count, sampler.row_length ? "rows" : "values", output.is_terminal());
  std::uint64_t done = 0;
  // Even for no values, there is one call, which checks the parameters.
  do {
    const std::uint64_t left = delivery.count - done;
    const std::uint64_t rows = left <= chunk || left - chunk < least ? left : chunk;
    const std::span values(static_cast<Value*>(buffer.get()),
                           static_cast<std::size_t>(rows) * width);
    fill(values);
    if (done == 0 && delivery.format == ValueFormat::npy) {
      output.write(npy_header<Value>(delivery.count, sampler.row_length));
    }
    if (as_text) {
      write_text<Value>(values, width, delivery.threads, static_cast<char*>(text.get()), output);
    } else {
      output.write({static_cast<const char*>(buffer.get()), values.size_bytes()});
    }
    done += rows;
    progress.update(done);
  } while (done < delivery.count);
}

}  // namespace

void write_values(const Sampler& sampler, const Delivery& delivery, Output& output) {
  std::visit([&](const auto& fill) { write_chunks(fill, sampler, delivery, output); },
             sampler.fill);
}

}  // namespace twistate::cli
