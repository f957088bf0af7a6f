#include "support/support.h"

#include <fstream>
#include <iterator>

#include "twistate/kernels.h"

namespace twistate::test {
namespace {

std::uint32_t untemper(std::uint32_t word) {
  word ^= word >> 18;
  word ^= (word << 15) & 0xefc60000;
  std::uint32_t solved = word;
  for (int pass = 0; pass < 4; ++pass) solved = word ^ ((solved << 7) & 0x9d2c5680);
  return solved ^ (solved >> 11) ^ (solved >> 22);
}

}  // namespace

void on_every_kernel(const std::function<void()>& body) {
  const Kernel before = active_kernel();
  for (const Kernel& kernel : kernels()) {
    if (!kernel.supported) continue;
    INFO("kernel ", std::string(kernel.name));
    use_kernel(kernel.name);
    body();
  }
  use_kernel(before.name);
}

std::string fixture_path(std::string_view name) {
  return std::string(TWISTATE_FIXTURES "/").append(name);
}

std::string read_fixture(std::string_view name) {
  std::ifstream file(fixture_path(name), std::ios::binary);
  REQUIRE_MESSAGE(file.is_open(), "no fixture ", fixture_path(name));
  return {std::istreambuf_iterator<char>(file), {}};
}

void check_error(ErrorCode code, std::string_view fragment, const std::function<void()>& call) {
  INFO("expected an error containing: ", std::string(fragment));
  try {
    call();
    FAIL_CHECK("nothing was thrown");
  } catch (const Error& error) {
    const std::string message = error.what();
    INFO("message: ", message);
    CHECK(error.code() == code);
    CHECK(message.find(fragment) != std::string::npos);
  }
}

std::vector<std::uint32_t> next_words(Engine rng, std::size_t count) {
  std::vector<std::uint32_t> words(count);
  rng.fill(words);
  return words;
}

Engine engine_after(std::uint64_t seed, std::size_t words) {
  Engine rng(seed);
  for (; words > 0; --words) rng();
  return rng;
}

Engine scripted_engine(const std::vector<std::uint32_t>& words) {
  REQUIRE(words.size() < block_words);
  State state = engine_after(1, 1).snapshot();
  for (std::size_t i = 0; i < words.size(); ++i) state.state[i + 1] = untemper(words[i]);
  return Engine(state);
}

}  // namespace twistate::test
