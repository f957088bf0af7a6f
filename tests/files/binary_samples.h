// What the tests of the binary checkpoint share.
#pragma once

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "base/fail.h"
#include "formats/samples.h"
#include "twistate/binary_checkpoint.h"
#include "twistate/files.h"

namespace twistate::test {

struct BinaryFile {
  ~BinaryFile() { std::filesystem::remove(path); }

  void put(const std::string& bytes) const { std::ofstream(path, std::ios::binary) << bytes; }
  [[nodiscard]] std::string bytes() const {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  // Without waiting for the disk.
  CheckpointReader reopen(
      const CheckpointWriter& writer) const {  // NOLINT(modernize-use-nodiscard)
    put(encoded(writer));
    return CheckpointReader(path);
  }

  static std::string encoded(const CheckpointWriter& writer) {
    std::string bytes;
    writer.encode([&](std::string_view piece) { bytes += piece; });
    return bytes;
  }
  static std::string encoded(const Contents& contents,
                             SaveOptions options = {Format::safetensors}) {
    std::string bytes;
    encode(
        contents, [&](std::string_view piece) { bytes += piece; }, options);
    return bytes;
  }

  const std::string path =
      std::filesystem::temp_directory_path() / concat("twistate-binary-", ::getpid());
};

template <class Rng = Engine>
std::vector<Rng> some_engines(std::size_t count) {
  std::vector<Rng> engines;
  for (std::size_t i = 0; i < count; ++i) engines.emplace_back(i).discard(37 * i % 5000);
  return engines;
}

}  // namespace twistate::test
