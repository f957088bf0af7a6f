// R's .rds and .RData files, without their compression.
#include "fuzz.h"

void fuzz(std::string_view input) {
  using namespace twistate;
  test::succeeds([&] { test::demand_sound(decode(input, {Format::rds, true})); });
}
