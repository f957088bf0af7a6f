// A C++17 simulation written for std::mt19937 and std::mt19937_64, with only the engines' names
// changed, and a checkpoint added.
//
//   restart CHECKPOINT [STOP_AT_STEP]
#include <twistate/checkpoint.h>
#include <twistate/random.h>

#include <cstdio>
#include <exception>
#include <filesystem>
#include <random>
#include <stdexcept>
#include <string>

namespace {

constexpr int last_step = 5000;

// Metropolis steps in a harmonic well.
void run(const std::string& path, int stop_at) {
  twistate::mt19937 moves(42);
  twistate::mt19937_64 decisions(43);
  int step = 0;
  double x = 0;
  if (std::filesystem::exists(path)) {
    const auto checkpoint = twistate::load_checkpoint(path);
    moves.restore(checkpoint.stream("moves").state);
    decisions.restore(checkpoint.stream64("decisions").state);
    checkpoint.user.at("step").get_to(step);
    checkpoint.user.at("x").get_to(x);
    std::fprintf(stderr, "resumed at step %d\n", step);
  }

  while (step < last_step) {
    if (step == stop_at) return;
    const double next = x + std::uniform_real_distribution<double>(-1, 1)(moves);
    if ((next * next - x * x) / 2 < std::exponential_distribution<double>()(decisions)) x = next;
    if (++step % 500 == 0) {
      twistate::Checkpoint checkpoint;
      checkpoint.streams["moves"] = {moves.snapshot()};
      checkpoint.streams64["decisions"] = {decisions.snapshot()};
      checkpoint.user = {{"step", step}, {"x", x}};
      twistate::save(path, checkpoint);
    }
  }
  std::printf("energy %.17g\n", x * x / 2);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::invalid_argument("usage: restart CHECKPOINT [STOP_AT_STEP]");
    run(argv[1], argc > 2 ? std::stoi(argv[2]) : last_step);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
