// Carries files between platforms, for tools/portability, which compares the two folders.
//
//   exchange OUT         computes some states and writes them in every format
//   exchange OUT IN      also checks that the files in IN, from elsewhere, hold the same states
//   exchange --kernel    prints the kernel in use
#include <twistate/twistate.h>

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using twistate::Dialect;
using twistate::Engine;
using twistate::Format;

twistate::Streams make_streams() {
  twistate::Streams streams;
  Engine rng(0xfedcba9876543210);
  streams["fresh"] = {rng.snapshot()};

  // Rejection sampling: one wrong bit anywhere changes how many words are drawn.
  std::vector<double> values(5000);
  twistate::fill_gamma(rng, values, 0.7);
  streams["drawn"] = {rng.snapshot()};

  rng.advance(twistate::Distance::parse("-3*2^200+12345"));
  streams["jumped"] = {rng.snapshot()};
  streams["substream"] = {rng.substream(5).snapshot()};
  streams["keyed"] = {Engine::keyed(7, {1, 1ULL << 40}).snapshot()};

  const double spare = twistate::normal(rng);
  const auto spare_float32 = twistate::normal<float>(rng);
  streams["pytorch"] = {rng.snapshot(), Dialect::pytorch, spare, spare_float32};
  streams["numpy"] = {rng.snapshot(), Dialect::numpy, spare * 1e-300};
  streams["cpython"] = {rng.snapshot(), Dialect::cpython, -spare};
  streams["r"] = {rng.snapshot(), Dialect::r, {}, {}, twistate::SampleKind::rounding};
  return streams;
}

twistate::Streams64 make_streams64() {
  twistate::Streams64 streams;
  twistate::Engine64 rng(0xfedcba9876543210);
  std::vector<double> values(5000);
  twistate::fill_gamma(rng, values, 0.7);
  streams["drawn64"] = {rng.snapshot()};
  streams["substream64"] = {rng.substream(5).snapshot()};
  streams["keyed64"] = {twistate::Engine64::keyed(7, {1, 1ULL << 40}).snapshot()};
  return streams;
}

class Exchange {
 public:
  Exchange(const char* out, const char* in) : out_(out), in_(in) {}

  void pass(const std::string& name, const twistate::Contents& contents, Format format) const {
    const std::string file = "/" + name + "." + std::string(to_string(format));
    const twistate::SaveOptions options{.format = format, .allow_loss = true};
    twistate::save(out_ + file, contents, options);
    const twistate::Contents read =
        twistate::load((in_ != nullptr ? in_ : out_) + file, twistate::both_engines);
    twistate::save(out_ + file + ".as-read.json", read);

    for (const auto& [stream, snapshot] : contents.streams) {
      if (!(pick_stream(read, stream).state == snapshot.state)) {
        throw std::runtime_error(file + " holds another stream");
      }
    }
    if (read.streams64 != contents.streams64)
      throw std::runtime_error(file + " holds other 64-bit streams");
  }

 private:
  const char* out_;
  const char* in_;
};

void exchange_all(const Exchange& exchange) {
  const twistate::Contents all{.streams = make_streams(),
                               .user_json = R"({"loss": 0.1, "name": "é", "tiny": 5e-324})"};
  for (const twistate::FormatInfo& info : twistate::all_formats()) {
    if (!info.is_writable) continue;
    if (info.holds_names) exchange.pass("all", all, info.format);
    for (const auto& [name, snapshot] : all.streams)
      exchange.pass(name, {.streams = {{"default", snapshot}}, .lone_state = true}, info.format);
  }

  const twistate::Contents wide{.streams64 = make_streams64()};
  for (const Format format : {Format::json, Format::safetensors})
    exchange.pass("wide", wide, format);
  for (const auto& [name, snapshot] : wide.streams64) {
    for (const Format format : {Format::portable, Format::libstdcxx, Format::std})
      exchange.pass(name, {.lone_state = true, .streams64 = {{"default", snapshot}}}, format);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::invalid_argument("usage: exchange OUT [IN] | --kernel");
    if (std::string(argv[1]) == "--kernel") {
      std::puts(std::string(twistate::active_kernel().name).c_str());
    } else {
      exchange_all(Exchange(argv[1], argc > 2 ? argv[2] : nullptr));
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
