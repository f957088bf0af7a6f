// A Monte Carlo run over MPI that can be killed at any moment, and resumed on any number of ranks
// with the same result to the bit.
//
//   mpirun -n 4 monte_carlo_mpi run 100
//
// Walkers diffuse in a harmonic well, and the run estimates the mean of x^2. Each walker owns a
// substream. Each rank saves the walkers that it has, and on resuming reads those that it is dealt.
#include <mpi.h>
#include <twistate/series.h>
#include <twistate/twistate.h>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int walker_count = 22;
constexpr int moves_per_step = 20'000;

struct Walkers {
  std::vector<twistate::Engine> streams;
  std::vector<double> positions;
  std::vector<double> sums_of_squares;
};

twistate::Ranks world() {
  twistate::Ranks ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &ranks.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
  ranks.all_gather = [](const void* mine, void* all, std::size_t bytes) {
    const int size = static_cast<int>(bytes);
    MPI_Allgather(mine, size, MPI_BYTE, all, size, MPI_BYTE, MPI_COMM_WORLD);
  };
  return ranks;
}

Walkers start(twistate::Rows mine) {
  const twistate::Engine parent(2024);
  Walkers walkers{{}, std::vector<double>(mine.count), std::vector<double>(mine.count)};
  for (std::uint64_t i = 0; i < mine.count; ++i)
    walkers.streams.push_back(parent.substream(mine.first + i));
  return walkers;
}

Walkers load(const twistate::SavedStep& saved, twistate::Rows mine) {
  return {saved.read<twistate::Engine>("streams", mine), saved.read<double>("positions", mine),
          saved.read<double>("sums_of_squares", mine)};
}

void save(twistate::Series& series, std::uint64_t step, const Walkers& walkers) {
  twistate::CheckpointWriter shard;
  shard.add_array("streams", walkers.streams);
  shard.add_array("positions", walkers.positions);
  shard.add_array("sums_of_squares", walkers.sums_of_squares);
  series.save(step, shard);
}

// The stationary variance of this walk is 0.6^2 / (1 - 0.8^2) = 1.
void walk(Walkers& walkers) {
  std::vector<double> kicks(moves_per_step);
  for (std::size_t i = 0; i < walkers.streams.size(); ++i) {
    twistate::fill_normal(walkers.streams[i], std::span(kicks));
    double& x = walkers.positions[i];
    for (const double kick : kicks) {
      x = 0.8 * x + 0.6 * kick;
      walkers.sums_of_squares[i] += x * x;
    }
  }
}

// In the order of the walkers. Adding up the ranks' own sums would round differently for each
// number of ranks; here MPI adds only zeros to each value.
double total_of(const std::vector<double>& own, twistate::Rows mine) {
  std::vector<double> all(walker_count);
  for (std::size_t i = 0; i < own.size(); ++i) all[mine.first + i] = own[i];
  MPI_Allreduce(MPI_IN_PLACE, all.data(), walker_count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  double total = 0;
  for (const double value : all) total += value;
  return total;
}

void simulate(const std::string& folder, std::uint64_t last_step) {
  const twistate::Ranks ranks = world();
  const twistate::Rows mine = ranks.share(walker_count);
  twistate::Series series(folder, {.keep = 2, .ranks = ranks});
  const auto tell = [&](const std::string& text) {
    if (ranks.rank == 0) std::fprintf(stderr, "%s\n", text.c_str());
  };

  const auto saved = series.resume([&](const twistate::SkippedStep& skipped) {
    tell("skipped step " + std::to_string(skipped.step) + ": " + skipped.reason);
  });
  Walkers walkers = saved ? load(*saved, mine) : start(mine);
  std::uint64_t step = saved ? saved->step() : 0;
  tell("starting from step " + std::to_string(step));

  while (step < last_step) {
    walk(walkers);
    save(series, ++step, walkers);
  }
  const double moves = static_cast<double>(step) * moves_per_step * walker_count;
  const double mean = total_of(walkers.sums_of_squares, mine) / moves;
  if (ranks.rank == 0) std::printf("%.17g\n", mean);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    const int steps = argc == 3 ? std::stoi(argv[2]) : 0;
    if (steps < 1) throw std::invalid_argument("usage: monte_carlo_mpi FOLDER STEPS");
    simulate(argv[1], static_cast<std::uint64_t>(steps));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  MPI_Finalize();
}
