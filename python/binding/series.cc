// What _series.py builds on.
#include "twistate/series.h"

#include <cstring>

#include "binary_checkpoint.h"
#include "parts.h"

namespace twistate::binding {
namespace {

// For a function that the library calls back, perhaps while Ctrl-C waits to be raised.
template <class Work>
void with_gil(const Work& work) {
  const auto gil = park_at_shutdown([] { return std::make_unique<nb::gil_scoped_acquire>(); });
  const nb::error_scope waiting;
  work();
}

// `gather` takes this rank's bytes, and gives those of all ranks joined.
Ranks ranks_of(nb::handle rank, nb::handle count, nb::handle gather) {
  Ranks ranks{to_integer<int>(rank, "rank"), to_integer<int>(count, "ranks")};
  if (gather.is_none()) return ranks;
  ranks.all_gather = [call = Callable{nb::borrow(gather)}, count = ranks.count](
                         const void* mine, void* all, std::size_t bytes) {
    with_gil([&] {
      const nb::bytes joined(call(nb::bytes(mine, bytes)));
      if (joined.size() != bytes * static_cast<std::size_t>(count))
        refuse("all_gather must give the bytes of every rank");
      std::memcpy(all, joined.c_str(), joined.size());
    });
  };
  return ranks;
}

std::optional<SavedStep> resume(Series& self, nb::handle on_skip, nb::handle latest) {
  std::optional<std::uint64_t> limit;
  if (!latest.is_none()) limit = to_integer<std::uint64_t>(latest, "latest");
  const auto tell = [&](const SkippedStep& skipped) {
    with_gil([&] { Callable{nb::borrow(on_skip)}(skipped.step, to_python(skipped.reason)); });
  };
  return without_gil([&] { return self.resume(tell, limit); }, Handlers::wait);
}

}  // namespace

void bind_series(nb::module_& module) {
  nb::class_<SavedStep>(module, "_Step", nb::is_final())
      .def("step", &SavedStep::step)
      .def("shards", &SavedStep::shards)
      .def(
          "path",
          [](const SavedStep& self, nb::handle shard) {
            return to_python(self.path(to_integer<int>(shard, "shard")));
          },
          "shard"_a)
      .def(
          "array",
          [](const SavedStep& self, nb::handle name) {
            return array_record(self.array(to_text(name, "name")));
          },
          "name"_a)
      .def(
          "pieces",
          [](const SavedStep& self, const std::string& name, std::uint64_t first,
             std::uint64_t count) {
            const ArrayInfo array = self.array(name);
            nb::list all;
            for (const auto& piece : twistate::detail::pieces_of(
                     self, name, {first, count}, array.type, count * array.row_elements())) {
              all.append(nb::make_tuple(piece.shard, piece.rows.first, piece.rows.count));
            }
            return all;
          },
          "name"_a, "first"_a, "count"_a);

  nb::class_<Series>(module, "_Series", nb::is_final())
      .def(
          "__init__",
          [](Series* self, nb::handle folder, nb::handle keep, nb::handle rank, nb::handle ranks,
             nb::handle gather) {
            new (self) Series(to_path(folder), {to_integer<std::size_t>(keep, "keep"),
                                                ranks_of(rank, ranks, gather)});
          },
          "folder"_a, "keep"_a, "rank"_a, "ranks"_a, "gather"_a.none())
      .def(
          "save",
          [](Series& self, nb::handle step, const Writer& writer) {
            const auto number = to_integer<std::uint64_t>(step, "step");
            without_gil([&] { self.save(number, writer.writer); }, Handlers::wait);
          },
          "step"_a, "writer"_a)
      .def("resume", resume, "on_skip"_a, "latest"_a.none());
}

}  // namespace twistate::binding
