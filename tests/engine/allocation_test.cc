// A program of its own, because it replaces operator new.
#include <cstdlib>

#include "support/support.h"
#include "twistate/distributions.h"

namespace {
std::size_t allocations = 0;
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace twistate::test {

TEST_CASE("snapshot, restore and fills allocate nothing") {
  Engine rng(1);
  const std::size_t at_start = allocations;
  std::vector<std::uint32_t> words(5000);
  std::vector<double> normals(5000);
  const std::size_t before = allocations;
  rng.fill(words);
  const State saved = rng.snapshot();
  fill_normal(rng, normals);
  rng.restore(saved);
  const std::size_t after = allocations;
  CHECK(before > at_start);
  CHECK(after == before);
}

}  // namespace twistate::test
