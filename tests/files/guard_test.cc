// No save destroys what is not a state, from C++ or from C.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/fail.h"
#include "formats/replacing.h"
#include "formats/samples.h"
#include "twistate/c_api.h"
#include "twistate/checkpoint.h"

namespace twistate::test {
namespace {

namespace fs = std::filesystem;

struct Target {
  ~Target() { fs::remove(path); }

  void put(const std::string& bytes) const { std::ofstream(path, std::ios::binary) << bytes; }
  [[nodiscard]] std::string bytes() const {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const std::string path = fs::temp_directory_path() / concat("twistate-guard-", ::getpid());
  const State state = Engine(7).snapshot();
  const State64 state64 = Engine64(7).snapshot();
};

TEST_CASE_FIXTURE(Target, "a file with more than states is replaced only if the loss is allowed") {
  const std::string document = R"({"step": 1200, "rng": )" + state_file("cpython.json") + "}";
  const std::string portable = read_fixture("format-v1/portable.bin");
  const std::string checkpoint = encode(Checkpoint{{{"a", {state}}}});
  const std::string wide = read_fixture("cpp/libcxx_64.txt");
  nlohmann::json extended = nlohmann::json::parse(checkpoint);
  extended["step"] = 3;
  for (const std::string& old :
       {document,
        document.substr(0, 3000),
        extended.dump(),
        replaced(checkpoint, "\"}\n", "\", \"step\": 3}"),
        checkpoint + "[1]",
        encode(full_snapshot()) + "] notes",
        std::string("(lp0\nVword\np1\na."),
        portable + portable,
        "step 1\nseed " + state_file("libstdcxx.txt") + " 0.5\n",
        std::string("\x1f\x8b\x08"),
        std::string("\x01\x02\x03"),
        std::string(R"({"format": "twistate", "version": 3})"),
        "step 1\nrng " + wide + "\n",
        wide + " 1.0\n",
        replaced(wide.substr(wide.find(' ')), " ", "\n") + "\n12345678901234567890\n",
        "[run]\nsizes = [[1], [2]]\nrng = " + wide,
        wide + " 1200",
        concat(wide, "\n", wide),
        state_file("libcxx.txt") + "\n100\n",
        R"({"step": 1, "rng": ")" + wide + "\"}",
        R"({"step": 1, "rng": [)" + replaced(wide, " ", ", ") + "]}",
        R"({"step": 1, "rng": )" + encode(Snapshot64{state64}) + "}",
        wide.substr(0, 5000),
        read_fixture("cpp/libstdcxx_run.txt"),
        read_fixture("cpp/boost_run.txt"),
        read_fixture("pickle/checkpoint.pt"),
        read_fixture("pickle/rng_state.pth"),
        read_fixture("pickle/legacy.pt"),
        read_fixture("pickle/objects_p0.pkl"),
        read_fixture("pickle/tensor.pt").substr(0, 6000)}) {
    INFO(printable(old.substr(0, 40)));
    put(old);
    constexpr ErrorCode loss = ErrorCode::would_lose_data;
    check_error(loss, path + ": replacing it would lose", [&] { save(path, state); });
    check_error(loss, path, [&] { save(path, state64); });
    check_error(loss, "--allow-loss", [&] { save(path, Contents{}); });
    check_error(loss, path, [&] { save(path, Checkpoint{}); });
    CHECK(twistate_save(path.c_str(), reinterpret_cast<const twistate_state*>(&state), "gsl") ==
          TWISTATE_ERROR_WOULD_LOSE_DATA);
    CHECK(bytes() == old);
    save(path, Checkpoint{{{"a", {state}}}}, {.allow_loss = true});
    CHECK(load_snapshot(path).state == state);
  }
}

TEST_CASE_FIXTURE(Target, "states, our own checkpoints, their wrecks and plain text are replaced") {
  const std::string checkpoint = read_fixture("format-v1/checkpoint.json");
  const std::string own = encode(full_snapshot());
  const std::string mixed = read_fixture("format-v2/checkpoint.json");
  const std::string wide = encode(Snapshot64{state64});
  for (const std::string& old : {std::string(),
                                 std::string("old\n"),
                                 std::string(5056, '\0'),
                                 own,
                                 own.substr(0, 3000),
                                 checkpoint,
                                 checkpoint.substr(0, 9000),
                                 nlohmann::json::parse(checkpoint).dump(2),
                                 state_file("r_dput.txt"),
                                 state_file("gsl.bin"),
                                 state_file("pytorch_spare.bin").substr(0, 4096),
                                 read_fixture("pickle/cpython.pkl"),
                                 read_fixture("pickle/two_dumps.pkl"),
                                 mixed,
                                 mixed.substr(0, 9000),
                                 nlohmann::json::parse(mixed).dump(),
                                 wide,
                                 wide.substr(0, 3000),
                                 read_fixture("format-v2/portable.bin"),
                                 read_fixture("cpp/libstdcxx_64.txt"),
                                 read_fixture("cpp/boost_64.txt")}) {
    INFO(printable(old.substr(0, 40)));
    put(old);
    save(path, state);
    CHECK(load_snapshot(path).state == state);
  }
}

TEST_CASE_FIXTURE(Target, "a file of one engine says how to load it as that one") {
  constexpr ErrorCode other = ErrorCode::unsupported;
  save(path, state64);
  CHECK(load_snapshot64(path).state == state64);
  check_error(other, "not MT19937; use load_snapshot64",
              [&] { static_cast<void>(load_snapshot(path)); });
  check_error(other, "both_engines", [&] { static_cast<void>(load(path)); });
  check_error(other, "use Checkpoint::stream64",
              [&] { static_cast<void>(load_checkpoint(path).stream(default_stream)); });

  const Checkpoint mixed{{{"a", {state}}}, nullptr, {{"b", {state64}}}};
  save(path, mixed);
  CHECK(load_snapshot(path, "a").state == state);
  CHECK(load_snapshot64(path, "b").state == state64);
  CHECK(load_snapshot(path).state == state);  // the only one of its engine
  check_error(other, path, [&] { static_cast<void>(load_snapshot64(path, "a")); });
  check_error(other, "stream 'b'", [&] { save(path, mixed, {Format::pt, true}); });
  CHECK(load_checkpoint(path).streams64 == mixed.streams64);
}

TEST_CASE("an old checkpoint of ours is not read") {
  struct Huge final : ByteSource {
    [[nodiscard]] std::uint64_t size() const override { return std::uint64_t{1} << 34; }
    void read_within(std::uint64_t offset, std::span<char> bytes) const override {
      MemorySource(ends).read(offset == 0 ? 0 : ends.size() - (size() - offset),
                              bytes);  // or throws
    }
    std::string ends = read_fixture("format-v1/checkpoint.json");
  };
  CHECK_FALSE(would_lose_by_replacing(Huge()));
}

}  // namespace
}  // namespace twistate::test
