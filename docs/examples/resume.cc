// A small simulation that can be stopped at any moment and resumed from its JSON checkpoint.
//
//   resume CHECKPOINT [STOP_AT_STEP]
//
// It prints its result when it reaches the last step. Run it again to continue a stopped run.
#include <twistate/checkpoint.h>
#include <twistate/twistate.h>

#include <cstdio>
#include <exception>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int last_step = 5000;
constexpr int steps_between_checkpoints = 500;

// Particles that diffuse in a harmonic well.
struct Simulation {
  twistate::Engine rng{42};
  int step = 0;
  std::vector<double> positions = std::vector<double>(1000);

  void advance() {
    std::vector<double> kicks(positions.size());
    twistate::fill_normal(rng, kicks, 0.0, 0.1);
    for (std::size_t i = 0; i < positions.size(); ++i)
      positions[i] += kicks[i] - 0.01 * positions[i];
    ++step;
  }

  // The generator and the data go into one file, so they can never be out of step.
  void save(const std::string& path) const {
    twistate::Checkpoint checkpoint;
    checkpoint.streams["noise"] = {rng.snapshot()};
    checkpoint.user = {{"step", step}, {"positions", positions}};
    twistate::save(path, checkpoint);
  }

  void load(const std::string& path) {
    const twistate::Checkpoint checkpoint = twistate::load_checkpoint(path);
    rng.restore(checkpoint.stream("noise").state);
    checkpoint.user.at("step").get_to(step);
    checkpoint.user.at("positions").get_to(positions);
  }
};

void run(const std::string& path, int stop_at) {
  Simulation simulation;
  if (std::filesystem::exists(path)) {
    simulation.load(path);
    std::fprintf(stderr, "resumed at step %d\n", simulation.step);
  }
  while (simulation.step < last_step) {
    if (simulation.step == stop_at) {
      std::fprintf(stderr, "stopped at step %d, without saving\n", simulation.step);
      return;
    }
    simulation.advance();
    if (simulation.step % steps_between_checkpoints == 0) simulation.save(path);
  }
  double energy = 0;
  for (const double x : simulation.positions) energy += x * x / 2;
  std::printf("energy %.17g, next word %u\n", energy, simulation.rng());
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::invalid_argument("usage: resume CHECKPOINT [STOP_AT_STEP]");
    run(argv[1], argc > 2 ? std::stoi(argv[2]) : last_step);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
