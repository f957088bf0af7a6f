// Plain pickles and the legacy torch.save format.
#include "formats/pickle/torch_save.h"
#include "fuzz.h"

void fuzz(std::string_view input) {
  using namespace twistate;
  test::succeeds([&] { test::demand_sound(read_pickle(MemorySource(input))); });
}
