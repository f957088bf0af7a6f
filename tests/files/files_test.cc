// Saves that survive kills, full disks and other writers, and loads from any kind of file.
#include "twistate/files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "formats/samples.h"

namespace twistate::test {
namespace {

namespace fs = std::filesystem;

struct Scratch {
  Scratch() {
    std::string pattern = fs::temp_directory_path() / "twistate-XXXXXX";
    REQUIRE(::mkdtemp(pattern.data()) != nullptr);
    folder = pattern;
    path = folder / "state.json";
    save(path, old_state);
  }
  ~Scratch() {
    std::error_code ignored;
    fs::permissions(folder, fs::perms::owner_all, ignored);
    fs::remove_all(folder, ignored);
  }

  [[nodiscard]] auto entries() const { return std::distance(fs::directory_iterator(folder), {}); }
  [[nodiscard]] bool is_untouched() const {
    return load_snapshot(path).state == old_state && entries() == 1;
  }

  const State old_state = Engine(1).snapshot();
  const State new_state = Engine(2).snapshot();
  fs::path folder;
  fs::path path;
};

// The child exits with 0 if `body` returns true.
pid_t start_child(const std::function<bool()>& body) {
  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child > 0) return child;
  try {
    ::_exit(body() ? 0 : 1);
  } catch (...) {
    ::_exit(2);
  }
}

int wait_for(pid_t child) {
  int status = -1;
  ::waitpid(child, &status, 0);
  return status;
}

bool save_fails(const fs::path& path, std::string_view cause) {
  try {
    save(path, Engine(3).snapshot());
    return false;
  } catch (const Error& error) {
    const std::string_view message = error.what();
    return error.code() == ErrorCode::io && message.starts_with(path.native()) &&
           message.ends_with(cause);
  }
}

std::string text_of(const fs::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_CASE_FIXTURE(Scratch, "a missing file, half a file and a changed digit are three errors") {
  const std::string text = text_of(path);
  const auto check_load = [&](ErrorCode code, const std::string& cause) {
    check_error(code, path.native() + ": " + cause, [&] { static_cast<void>(load(path)); });
  };
  std::ofstream(path) << text.substr(0, text.size() / 2);
  check_load(ErrorCode::invalid_format, "line 3: the text is cut short");
  std::ofstream(path) << replaced(text, "1812433254", "1812433255");
  check_load(ErrorCode::invalid_format, "the checksum does not match");
  fs::remove(path);
  check_load(ErrorCode::not_found, "cannot open: No such file");
  fs::create_directory(path);
  check_load(ErrorCode::io, "cannot read: Is a directory");
  CHECK(save_fails(path, "Is a directory"));
  CHECK(save_fails(folder / "absent" / "state.json", "No such file or directory"));
}

TEST_CASE_FIXTURE(Scratch, "a refused or abandoned save changes nothing") {
  check_error(ErrorCode::would_lose_data, path.native(),
              [&] { save(path, full_snapshot(), {Format::gsl}); });
  AtomicFile(path).write(std::string(200'000, 'x'));
  CHECK(is_untouched());

  AtomicFile file(path);
  for (const std::string& piece : {std::string("a"), std::string(70'000, 'b'), std::string("c")})
    file.write(piece);
  CHECK(load_snapshot(path).state == old_state);
  file.commit();
  CHECK(text_of(path) == "a" + std::string(70'000, 'b') + "c");
  check_error(ErrorCode::io, "after a commit", [&] { file.write("d"); });
}

TEST_CASE_FIXTURE(Scratch,
                  "1,000 kills during saves each leave a whole file, and no litter builds up") {
  std::mt19937 random(9);
  int kills_inside_a_save = 0;
  unsigned window = 1500;  // microseconds; a slow build needs more to reach the file
  for (int round = 0; round < 1000; ++round) {
    int started[2];
    REQUIRE(::pipe(started) == 0);
    const pid_t child = start_child([&] {
      ::close(started[1]);
      for (int count = 0; count < 100'000; ++count)
        save(path, (count + round) % 2 == 0 ? new_state : old_state);
      return false;
    });
    ::close(started[1]);
    char nothing = 0;
    CHECK(::read(started[0], &nothing, 1) == 0);
    ::close(started[0]);
    std::this_thread::sleep_for(std::chrono::microseconds(random() % window));
    ::kill(child, SIGKILL);
    REQUIRE(WIFSIGNALED(wait_for(child)));
    const State found = load_snapshot(path).state;
    REQUIRE((found == old_state || found == new_state));
    REQUIRE(entries() <= 2);
    kills_inside_a_save += entries() == 2 ? 1 : 0;
    if (kills_inside_a_save == 0) window += 100;
  }
  CHECK(kills_inside_a_save > 0);
  save(path, old_state);
  CHECK(is_untouched());
}

TEST_CASE_FIXTURE(Scratch, "a disk that fills up leaves the old file") {
  CHECK(wait_for(start_child([&] {
          std::signal(SIGXFSZ, SIG_IGN);
          const rlimit room{1000, 1000};
          return ::setrlimit(RLIMIT_FSIZE, &room) == 0 && save_fails(path, "File too large");
        })) == 0);
  CHECK(is_untouched());
  if (fs::is_character_file("/dev/full")) CHECK(save_fails("/dev/full", "No space left on device"));
}

TEST_CASE_FIXTURE(Scratch, "a read-only folder or file is refused") {
  for (const auto& [folder_mode, file_mode] : {std::pair(0555, 0666), std::pair(0777, 0444)}) {
    fs::permissions(path, fs::perms(file_mode));
    fs::permissions(folder, fs::perms(folder_mode));
    CHECK(wait_for(start_child([&] {
            constexpr uid_t nobody = 65534;  // permissions do not bind root
            return (::geteuid() != 0 || ::setuid(nobody) == 0) &&
                   save_fails(path, "Permission denied");
          })) == 0);
    CHECK(is_untouched());
  }
}

TEST_CASE_FIXTURE(Scratch, "writers at once all succeed, and a reader sees only whole files") {
  const auto write = [&](const State& state) {
    for (int count = 0; count < 100; ++count) save(path, state);
    return true;
  };
  const pid_t other_process = start_child([&] { return write(old_state); });
  std::atomic<int> writing = 2;
  const auto write_in_thread = [&] {
    write(new_state);
    --writing;
  };
  std::thread first(write_in_thread);
  std::thread second(write_in_thread);
  while (writing > 0) {
    State found{};
    CHECK_NOTHROW(found = load_snapshot(path).state);
    CHECK((found == old_state || found == new_state));
  }
  first.join();
  second.join();
  CHECK(wait_for(other_process) == 0);
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(Scratch, "permissions and symbolic links are kept") {
  fs::permissions(path, fs::perms(0640));
  fs::create_directory(folder / "links");
  fs::create_symlink("../state.json", folder / "links/first");
  fs::create_symlink(folder / "links/first", folder / "second");
  save(folder / "second", new_state);
  CHECK(load_snapshot(path).state == new_state);
  CHECK(fs::is_symlink(folder / "second"));
  CHECK(fs::status(path).permissions() == fs::perms(0640));

  const fs::path long_name = folder / std::string(255, 'n');
  fs::create_symlink(long_name, folder / "dangling");
  const mode_t mask = ::umask(027);
  save(folder / "dangling", new_state);
  ::umask(mask);
  CHECK(fs::status(long_name).permissions() == fs::perms(0640));

  fs::create_symlink("loop", folder / "loop");
  check_error(ErrorCode::io, "loop: cannot write", [&] { save(folder / "loop", new_state); });
}

TEST_CASE_FIXTURE(Scratch, "pipes and standard output are written in place") {
  const fs::path pipe = folder / "pipe";
  REQUIRE(::mkfifo(pipe.c_str(), 0600) == 0);
  std::thread writer([&] { save(pipe, full_snapshot(), {Format::pytorch}); });
  CHECK(identical(load_snapshot(pipe), full_snapshot()));
  writer.join();
  CHECK(fs::is_fifo(pipe));

  CHECK(wait_for(start_child([&] {
          ::dup2(::open(path.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
          save("/dev/stdout", new_state);
          return true;
        })) == 0);
  CHECK(text_of(path) == encode({old_state}) + encode({new_state}));
}

}  // namespace
}  // namespace twistate::test
