// Plain pickles and the legacy torch.save format.
#include "fuzz.h"

void fuzz(std::string_view input) {
  using namespace twistate;
  test::succeeds([&] { test::demand_sound(decode(input, {Format::pickle, true})); });
}
