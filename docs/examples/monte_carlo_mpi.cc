// A Monte Carlo run over MPI that can be killed at any moment, and resumed on any number of ranks
// with the same result to the bit.
//
//   mpirun -n 4 monte_carlo_mpi run.json 100
//
// Walkers diffuse in a harmonic well, and the run estimates the mean of x^2. Each walker owns a
// substream. Ranks own nothing: they borrow walkers for a round and hand them back.
#include <mpi.h>
#include <twistate/checkpoint.h>
#include <twistate/twistate.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int walker_count = 22;
constexpr int steps_per_round = 20'000;

// Plain bytes, so that MPI can carry it.
struct Walker {
  twistate::PortableBytes stream;
  double position;
  double sum_of_squares;
};

struct Run {
  int rounds_done = 0;
  std::vector<Walker> walkers;
};

std::string stream_name(int walker) { return "walker/" + std::to_string(walker); }

Run start() {
  const twistate::Engine parent(2024);
  Run run;
  for (int i = 0; i < walker_count; ++i) {
    run.walkers.push_back({twistate::to_bytes({parent.substream(i).snapshot()}), 0, 0});
  }
  return run;
}

Run load(const std::string& path) {
  const twistate::Checkpoint checkpoint = twistate::load_checkpoint(path);
  Run run;
  run.rounds_done = checkpoint.user.at("rounds_done");
  for (int i = 0; i < walker_count; ++i) {
    const nlohmann::json& walker = checkpoint.user.at("walkers").at(i);
    run.walkers.push_back({twistate::to_bytes(checkpoint.stream(stream_name(i))),
                           walker.at("position"), walker.at("sum_of_squares")});
  }
  return run;
}

void save(const std::string& path, const Run& run) {
  twistate::Checkpoint checkpoint;
  checkpoint.user["rounds_done"] = run.rounds_done;
  for (int i = 0; i < walker_count; ++i) {
    const Walker& walker = run.walkers[i];
    checkpoint.streams[stream_name(i)] = twistate::from_bytes(walker.stream);
    checkpoint.user["walkers"].push_back(
        {{"position", walker.position}, {"sum_of_squares", walker.sum_of_squares}});
  }
  twistate::save(path, checkpoint);
}

// The stationary variance of this walk is 0.6^2 / (1 - 0.8^2) = 1.
void walk(Walker& walker) {
  twistate::Engine rng(twistate::from_bytes(walker.stream).state);
  std::vector<double> kicks(steps_per_round);
  twistate::fill_normal(rng, std::span(kicks));
  for (const double kick : kicks) {
    walker.position = 0.8 * walker.position + 0.6 * kick;
    walker.sum_of_squares += walker.position * walker.position;
  }
  walker.stream = twistate::to_bytes({rng.snapshot()});
}

// Deals rank 0's walkers out, moves them, and brings them back in their own order.
void run_round(std::vector<Walker>& walkers, int rank, int ranks) {
  constexpr int walker_bytes = sizeof(Walker);
  std::vector<int> offsets(ranks);
  std::vector<int> sizes(ranks);
  for (int r = 0; r < ranks; ++r) {
    offsets[r] = walker_count * r / ranks * walker_bytes;
    sizes[r] = walker_count * (r + 1) / ranks * walker_bytes - offsets[r];
  }
  std::vector<Walker> mine(sizes[rank] / walker_bytes);
  MPI_Scatterv(walkers.data(), sizes.data(), offsets.data(), MPI_BYTE, mine.data(), sizes[rank],
               MPI_BYTE, 0, MPI_COMM_WORLD);
  for (Walker& walker : mine) walk(walker);
  MPI_Gatherv(mine.data(), sizes[rank], MPI_BYTE, walkers.data(), sizes.data(), offsets.data(),
              MPI_BYTE, 0, MPI_COMM_WORLD);
}

void simulate(const std::string& path, int rounds) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // A checkpoint that exists but is damaged stops the run. It never leads to a fresh start.
  Run run;
  if (rank == 0) run = std::filesystem::exists(path) ? load(path) : start();
  MPI_Bcast(&run.rounds_done, 1, MPI_INT, 0, MPI_COMM_WORLD);

  while (run.rounds_done < rounds) {
    run_round(run.walkers, rank, ranks);
    ++run.rounds_done;
    if (rank == 0) save(path, run);
  }
  if (rank != 0) return;

  // Summed in walker order. MPI_Reduce would round differently for each number of ranks.
  double total = 0;
  for (const Walker& walker : run.walkers) total += walker.sum_of_squares;
  std::printf("%.17g\n", total / walker_count / steps_per_round / run.rounds_done);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    const int rounds = argc == 3 ? std::stoi(argv[2]) : 0;
    if (rounds < 1) throw std::invalid_argument("usage: monte_carlo_mpi CHECKPOINT ROUNDS");
    simulate(argv[1], rounds);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  MPI_Finalize();
}
