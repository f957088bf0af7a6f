#include "engine/words.h"
#include "twistate/engine.h"

namespace twistate {

void Engine::discard(unsigned long long words) {
  for (; words > 0; --words) (*this)();
}

}  // namespace twistate
