// Everything that threads may do at once. Run under ThreadSanitizer, this finds shared state.
#include <filesystem>
#include <random>
#include <thread>

#include "support/support.h"
#include "twistate/twistate.h"

namespace twistate::test {
namespace {

// Runs `work(index)` on four threads, then serially, and expects the same results.
void check_as_if_serial(const std::function<std::uint64_t(unsigned)>& work) {
  constexpr unsigned count = 4;
  std::uint64_t results[count];
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (unsigned i = 0; i < count; ++i) threads.emplace_back([&, i] { results[i] = work(i); });
  for (std::thread& thread : threads) thread.join();
  for (unsigned i = 0; i < count; ++i) CHECK(results[i] == work(i));
}

TEST_CASE("first use, and changing the kernel while others draw") {
  check_as_if_serial([](unsigned i) {
    Engine rng(i);
    use_kernel(i % 2 == 0 ? kernels().back().name : active_kernel().name);
    return next_words(rng, 100'000).back();
  });
  for (const Kernel& kernel : kernels()) {
    if (kernel.supported) return use_kernel(kernel.name);
  }
}

TEST_CASE("jumps, substreams and searches share their caches") {
  const Engine parent(1);
  const Jump jump(Distance::parse("1e15"));
  check_as_if_serial([&](unsigned i) {
    Engine rng = parent.substream(i + 1);
    rng.advance(jump);
    const State before = rng.snapshot();
    rng.rewind(100'000'000 + i);
    const auto found = distance_between(rng.snapshot(), before, quick_search_words);
    return rng() + found.value_or(-1);
  });
}

TEST_CASE("parallel fills, and tables shared between threads") {
  const WeightTable table(std::vector<double>{1, 2, 3});
  check_as_if_serial([&](unsigned i) {
    Engine rng(i);
    std::vector<float> noise(2'200'000);
    fill_normal(rng, noise, 0, 1, {2});
    return rng() + choice(rng, table) + (noise.back() > 0 ? 1 : 0);
  });
}

TEST_CASE("dialects keep no hidden statics") {
  check_as_if_serial([](unsigned i) {
    r::Generator r(i);
    numpy::RandomState numpy(i);
    pytorch::Generator torch(i);
    cpython::Random python(i);
    double sum = 0;
    for (int step = 0; step < 1000; ++step) {
      sum += static_cast<double>(r.rbinom(100 + 50 * i, 0.4) + r.rpois(20 + i));
      sum += r.rgamma(2 + i) + static_cast<double>(numpy.binomial(200 + i, 0.4));
      sum += torch.randn<double>() + python.gauss();
    }
    return static_cast<std::uint64_t>(sum * 1e6);
  });
}

TEST_CASE("threads save to one file and load it") {
  const std::filesystem::path path = std::filesystem::temp_directory_path() /
                                     ("twistate-" + std::to_string(std::random_device()()));
  check_as_if_serial([&](unsigned i) {
    save(path, Engine(i).snapshot());
    const State loaded = load_snapshot(path).state;
    return loaded == Engine(loaded.seed).snapshot() ? 1 : 2 + Engine::from_os()();
  });
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace twistate::test
