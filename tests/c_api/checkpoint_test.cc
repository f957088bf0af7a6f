// Binary checkpoints through the C API, against the C++ API.
#include <fstream>

#include "c_api/handles.h"
#include "twistate/binary_checkpoint.h"
#include "twistate/c_checkpoint.h"
#include "twistate/files.h"

namespace twistate::test {
namespace {

TEST_CASE_FIXTURE(ScratchFile, "C writes what C++ reads") {
  const Handle first = seeded(1), second = seeded(2);
  const Handle64 wide = seeded64(3);
  twistate_engine* const engines[] = {first.get(), second.get()};
  twistate_engine64* const engines64[] = {wide.get()};
  twistate_state states[] = {state_of(second), state_of(first)};
  const twistate_state64 state64 = state_of(wide);
  const double field[] = {1, 2, 3, 4, 5, 6};
  const std::uint64_t shape[] = {2, 3}, one = 1;

  twistate_writer* writer = nullptr;
  OK(twistate_writer_create(&writer));
  OK(twistate_writer_add_stream(writer, "a", states));
  OK(twistate_writer_add_stream64(writer, "b", &state64));
  OK(twistate_writer_add_array(writer, "field", TWISTATE_TYPE_FLOAT64, field, shape, 2));
  OK(twistate_writer_add_array(writer, "states", TWISTATE_TYPE_MT19937, states, shape, 1));
  OK(twistate_writer_add_array(writer, "states64", TWISTATE_TYPE_MT19937_64, &state64, &one, 1));
  OK(twistate_writer_add_engines(writer, "engines", engines, 2));
  OK(twistate_writer_add_engines64(writer, "engines64", engines64, 1));
  OK(twistate_writer_set_user_json(writer, "[1]"));
  OK(twistate_writer_set_label(writer, "k", "v"));
  check_failure(twistate_writer_add_array(writer, "x", 17, field, shape, 1),
                TWISTATE_ERROR_INVALID_ARGUMENT, "no element type number 17");
  check_failure(twistate_writer_add_array(writer, "x", TWISTATE_TYPE_INT8, nullptr, shape, 1),
                TWISTATE_ERROR_INVALID_ARGUMENT, "null");
  OK(twistate_writer_save(writer, path.c_str()));
  states[1].seeded = 2;
  check_failure(twistate_writer_save(writer, path.c_str()), TWISTATE_ERROR_INVALID_STATE,
                "states/1");
  twistate_writer_destroy(writer);

  // The older handle carries the arrays along.
  twistate_checkpoint* checkpoint = nullptr;
  OK(twistate_checkpoint_load(&checkpoint, path.c_str()));
  OK(twistate_checkpoint_set_user_json(checkpoint, "[2]"));
  OK(twistate_checkpoint_save(checkpoint, path.c_str()));
  twistate_checkpoint_destroy(checkpoint);

  const CheckpointReader reader(path);
  CHECK(reader.stream("a").state == Engine(2).snapshot());
  CHECK(reader.stream64("b").state == Engine64(3).snapshot());
  CHECK(reader.read<double>("field", {1, 1}) == std::vector<double>{4, 5, 6});
  CHECK(reader.read<Engine>("states") == std::vector{Engine(2), Engine(1)});
  CHECK(reader.read<Engine>("engines") == std::vector{Engine(1), Engine(2)});
  CHECK(reader.read<Engine64>("states64") == std::vector{Engine64(3)});
  CHECK(reader.read<Engine64>("engines64") == std::vector{Engine64(3)});
  CHECK(reader.user_json() == "[2]");
  CHECK(reader.labels().at("k") == "v");
}

TEST_CASE_FIXTURE(ScratchFile, "C reads what C++ writes") {
  const std::vector agents{Engine(1), Engine(2), Engine(3)};
  const std::vector wide{Engine64(4)};
  const std::vector<std::uint16_t> numbers{1, 2, 3, 4, 5, 6};
  CheckpointWriter writer;
  writer.add_array("agents", agents);
  writer.add_array("numbers", numbers, {3, 2});
  writer.add_array("wide", wide);
  writer.add_stream("spare", Snapshot{agents[0].snapshot(), Dialect::numpy, 0.5});
  writer.set_user_json("7");
  writer.set_label("k", "v");
  writer.save(path);

  twistate_reader* reader = nullptr;
  OK(twistate_reader_open(&reader, path.c_str()));
  OK(twistate_reader_verify(reader));
  const char* text = nullptr;
  OK(twistate_reader_user_json(reader, &text));
  CHECK(std::string(text) == "7");
  OK(twistate_reader_label(reader, "k", &text));
  CHECK(std::string(text) == "v");
  const char* const* names = nullptr;
  std::size_t count = 0;
  OK(twistate_reader_array_names(reader, &names, &count));
  CHECK(std::vector<std::string>(names, names + count) ==
        std::vector<std::string>{"agents", "numbers", "wide"});
  OK(twistate_reader_stream_names(reader, &names, &count));
  CHECK(std::vector<std::string>(names, names + count) == std::vector<std::string>{"spare"});

  twistate_element_type type = 0;
  const std::uint64_t* shape = nullptr;
  OK(twistate_reader_array(reader, "numbers", &type, &shape, &count));
  CHECK(type == TWISTATE_TYPE_UINT16);
  CHECK(Shape(shape, shape + count) == Shape{3, 2});
  std::vector<std::uint16_t> again(6);
  OK(twistate_reader_read(reader, "numbers", type, again.data(), 6));
  OK(twistate_reader_read_rows(reader, "numbers", 2, 1, type, again.data(), 2));
  CHECK(again == std::vector<std::uint16_t>{5, 6, 3, 4, 5, 6});

  twistate_state states[2];
  twistate_state64 state64;
  OK(twistate_reader_read_rows(reader, "agents", 1, 2, TWISTATE_TYPE_MT19937, states, 2));
  CHECK(holds(states[1], agents[2]));
  OK(twistate_reader_stream(reader, "agents/0", states));
  CHECK(holds(states[0], agents[0]));
  OK(twistate_reader_stream64(reader, "wide/0", &state64));
  CHECK(holds(state64, wide[0]));
  const Handle rng = seeded(0);
  const Handle64 rng64 = seeded64(0);
  twistate_engine* const engine = rng.get();
  twistate_engine64* const engine64 = rng64.get();
  OK(twistate_reader_read_engines(reader, "agents", 1, &engine, 1));
  check_words(rng, std::mt19937(2));
  OK(twistate_reader_read_engines64(reader, "wide", 0, &engine64, 1));
  CHECK(holds(rng64, wide[0]));

  check_failure(twistate_reader_read(reader, "agents", TWISTATE_TYPE_MT19937, states, 2),
                TWISTATE_ERROR_INVALID_ARGUMENT, "'count'");
  check_failure(twistate_reader_stream(reader, "spare", states), TWISTATE_ERROR_WOULD_LOSE_DATA,
                "spare normal");
  twistate_reader_destroy(reader);
}

TEST_CASE_FIXTURE(ScratchFile, "each save replaces more than states only if the loss is allowed") {
  const twistate_state state = state_of(seeded(1));
  const twistate_state64 state64 = state_of(seeded64(1));
  twistate_checkpoint* checkpoint = nullptr;
  twistate_writer* writer = nullptr;
  OK(twistate_checkpoint_create(&checkpoint));
  OK(twistate_checkpoint_set_stream(checkpoint, "a", &state));
  OK(twistate_writer_create(&writer));
  OK(twistate_writer_add_stream(writer, "a", &state));
  const auto check = [&](auto guarded, auto allowed, auto... arguments) {
    const std::string model = "PK\3\4a damaged model";
    std::ofstream(path) << model;
    check_failure(guarded(arguments...), TWISTATE_ERROR_WOULD_LOSE_DATA, path);
    CHECK(std::filesystem::file_size(path) == model.size());
    OK(allowed(arguments...));
    const Contents saved = load(path, both_engines);
    CHECK(saved.streams.size() + saved.streams64.size() == 1);
  };
  check(twistate_save, twistate_save_allow_loss, path.c_str(), &state, "");
  check(twistate_save64, twistate_save_allow_loss64, path.c_str(), &state64, "");
  check(twistate_checkpoint_save, twistate_checkpoint_save_allow_loss, checkpoint, path.c_str());
  check(twistate_writer_save, twistate_writer_save_allow_loss, writer, path.c_str());
  twistate_writer_destroy(writer);
  twistate_checkpoint_destroy(checkpoint);
}

}  // namespace
}  // namespace twistate::test
