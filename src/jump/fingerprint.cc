#include "base/hex.h"
#include "kernels/block.h"
#include "mt/window.h"
#include "twistate/jump.h"

namespace twistate {
namespace {

template <class AnyState>
std::string hash_upcoming_words(const AnyState& state) {
  validate(state);
  BlockOf<WordOf<AnyState>> words;
  kernel::temper_block(upcoming_words(state).data(), words.data());
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const auto word : words) {
    for (std::size_t shift = 0; shift < 8 * sizeof word; shift += 8) {
      hash = (hash ^ (word >> shift & 0xff)) * 0x100000001b3;
    }
  }
  return hex_digits(hash);
}

}  // namespace

std::string fingerprint(const State& state) { return hash_upcoming_words(state); }
std::string fingerprint(const State64& state) { return hash_upcoming_words(state); }

}  // namespace twistate
