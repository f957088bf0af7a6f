#include "jump/substream.h"
#include "twistate/engine.h"

namespace twistate {

void Engine::discard(unsigned long long words) {
  if (words <= block_words - position_) {
    position_ += static_cast<std::size_t>(words);
  } else {
    advance(words);
  }
}

void Engine::rewind(unsigned long long words) { advance(-Distance(words)); }

void Engine::advance(const Distance& distance) { restore(twistate::advance(snapshot(), distance)); }

void Engine::advance(const Jump& jump) { restore(twistate::advance(snapshot(), jump)); }

Engine Engine::substream(std::uint64_t index) const {
  return Engine(substream_of(snapshot(), index));
}

}  // namespace twistate
