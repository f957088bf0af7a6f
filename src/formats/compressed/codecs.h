// The compressed streams that a file may be wrapped in, each through its own library.
#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace twistate {

// Decodes one stream, of which a file may have several in a row.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Drops what it has read from the front of `in`, and what it has filled from the front of `out`.
  // True once the stream has ended and passed its checks.
  virtual bool run(std::string_view& in, std::span<char>& out) = 0;
};

// `name` is from compression_of. Throws Error (unsupported) in a build without the library.
std::unique_ptr<Decoder> start_decoder(std::string_view name);

}  // namespace twistate
