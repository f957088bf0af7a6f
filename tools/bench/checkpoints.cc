// bench_checkpoints [STREAMS [FOLDER [ARRAY]]]: binary checkpoints against plain writes and reads
// of as many bytes. Each row is measured in a process of its own, for its peak memory.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "twistate/binary_checkpoint.h"

namespace {

using namespace twistate;
namespace fs = std::filesystem;

void demand(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

struct Best {
  template <class Work>
  void time(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    seconds = std::min(seconds, taken.count());
  }

  double seconds = 1e9;
};

// `call` is read or write.
template <class Call>
void transfer(const std::string& path, int flags, std::vector<char>& bytes, const Call& call) {
  const int file = ::open(path.c_str(), flags, 0600);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = call(file, &bytes[done], bytes.size() - done);
    demand(count > 0, "a plain read or write failed");
    done += static_cast<std::size_t>(count);
  }
  demand((flags == O_RDONLY || ::fsync(file) == 0) && ::close(file) == 0, "fsync failed");
}

void drop_from_cache([[maybe_unused]] const std::string& path) {
#ifdef POSIX_FADV_DONTNEED
  const int file = ::open(path.c_str(), O_RDONLY);
  demand(::posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) == 0, "the file stays cached");
  ::close(file);
#endif
}

template <class T, class Make>
void measure(const char* title, std::size_t count, const std::string& path, const Make& make) {
  std::vector<T> items;
  items.reserve(count);
  for (std::size_t i = 0; i < count; ++i) items.push_back(make(i));
  CheckpointWriter writer;
  writer.add_array("items", items);
  const auto load = [&] { CheckpointReader(path).read("items", items); };
  writer.save(path);
  items.back() = make(0);
  load();
  demand(items.back() == make(count - 1), "the load gave other data");
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  const double memory = 1024.0 * static_cast<double>(usage.ru_maxrss);

  std::vector<char> bytes(fs::file_size(path));
  const auto plain_read = [&] { transfer(path, O_RDONLY, bytes, ::read); };
  plain_read();
  Best write, save, cold_read, cold_load, read, cached_load, one;
  const int rounds = bytes.size() < 1'000'000'000 ? 5 : 3;
  for (int round = 0; round < rounds; ++round) {
    fs::remove(path);
    write.time([&] { transfer(path, O_WRONLY | O_CREAT, bytes, ::write); });
    fs::remove(path);
    save.time([&] { writer.save(path); });
    drop_from_cache(path);
    cold_read.time(plain_read);
    drop_from_cache(path);
    cold_load.time(load);
    read.time(plain_read);
    cached_load.time(load);
    one.time([&] { CheckpointReader(path).read("items", {count / 2, 1}, &items[count / 2], 1); });
  }
  std::printf("| %zu %s | %.1f MB |", count, title, static_cast<double>(bytes.size()) / 1e6);
  for (const auto& [ours, plain] :
       {std::pair{save, write}, {cold_load, cold_read}, {cached_load, read}}) {
    std::printf(" %.3f s, %.2fx |", ours.seconds, ours.seconds / plain.seconds);
  }
  std::printf(" %.0f us, 1/%.0f | %.0f MB, %.2fx |\n", 1e6 * one.seconds,
              cached_load.seconds / one.seconds, memory / 1e6,
              memory / static_cast<double>(count * sizeof(T)));
}

template <class T, class Make>
void print_row(const char* title, std::size_t count, const std::string& path, const Make& make) {
  std::fflush(stdout);
  if (::fork() == 0) {
    measure<T>(title, count, path, make);
    std::exit(0);
  }
  int status = 1;
  ::wait(&status);
  fs::remove(path);
  demand(status == 0, "a measurement failed");
}

Engine agent(std::size_t index) {
  Engine rng(index);
  rng.discard(index % 1000);
  return rng;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::size_t streams = argc > 1 ? std::stoul(argv[1]) : 100'000;
  demand(streams > 0, "STREAMS must be at least 1");
  const fs::path folder = argc > 2 ? argv[2] : ".";
  const std::string path = folder / ("bench-" + std::to_string(::getpid()) + ".safetensors");
  std::puts(
      "| Array | File | Save | Load from the disk | Load from the cache | One row | Memory |");
  std::puts("|---|---|---|---|---|---|---|");
  const auto wants = [&](std::string_view title) { return argc <= 3 || title == argv[3]; };
  if (wants("states"))
    print_row<State>("states", streams, path, [](std::size_t i) { return agent(i).snapshot(); });
  if (wants("engines")) print_row<Engine>("engines", streams, path, agent);
  if (wants("bookmarks"))
    print_row<Bookmark>("bookmarks", 10'000'000, path, [](std::size_t i) {
      return Bookmark{1, i, i % 1000};
    });
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_checkpoints: %s\n", error.what());
  return 1;
}
