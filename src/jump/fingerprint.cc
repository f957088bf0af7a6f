#include "base/hex.h"
#include "kernels/block.h"
#include "mt/window.h"
#include "twistate/jump.h"

namespace twistate {

std::string fingerprint(const State& state) {
  validate(state);
  Block words;
  kernel::temper_block(upcoming_words(state).data(), words.data());
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::uint32_t word : words) {
    for (int shift = 0; shift < 32; shift += 8) {
      hash = (hash ^ (word >> shift & 0xff)) * 0x100000001b3;
    }
  }
  return hex_digits(hash);
}

}  // namespace twistate
