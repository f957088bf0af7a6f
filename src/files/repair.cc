#include "twistate/repair.h"

#include <sys/stat.h>

#include <filesystem>
#include <tuple>

#include "base/progress.h"
#include "base/update_lock.h"
#include "files/file_source.h"
#include "files/paths.h"
#include "files/temporary_file.h"
#include "formats/io/edits.h"
#include "formats/repair/plan.h"

namespace twistate {
namespace {

// Copies `file` with these changes.
void write_spliced(const ByteSource& file, const Splices& splices, TemporaryFile& copy) {
  constexpr std::size_t piece = 1 << 18;  // stays in a core's cache
  std::string pending;
  std::uint64_t at = 0;
  const auto copy_to = [&](std::uint64_t end) {
    while (at < end) {
      if (pending.size() >= piece) {
        report_progress("writing", at, file.size());
        copy.write(std::string_view(pending).substr(0, piece));
        pending.erase(0, piece);
        continue;
      }
      const std::size_t held = pending.size();
      pending.resize(held + std::min<std::uint64_t>(piece - held, end - at));
      file.read(at, std::span(pending).subspan(held));
      at += pending.size() - held;
    }
  };
  for (const Splice& splice : splices) {
    copy_to(splice.offset);
    pending += splice.bytes;
    at += splice.count;
  }
  copy_to(file.size());
  copy.write(pending);
}

// What a save by another program, which does not take our lock, would change.
auto version_of(const std::string& path) {
  struct stat status {};
  ::stat(path.c_str(), &status);
  std::error_code failure;
  return std::tuple(status.st_ino, status.st_size, std::filesystem::last_write_time(path, failure));
}

void repair(const std::string& path, std::string_view stream, const RepairOptions& options,
            const RepairPlan::Change& change) {
  naming_file(path, [&] {
    const std::string target = follow_links(path);
    struct stat old {};
    const auto look = [&] {
      if (::stat(target.c_str(), &old) != 0)
        fail_with_errno("cannot open", errno == ENOENT ? ErrorCode::not_found : ErrorCode::io);
      require(S_ISREG(old.st_mode) && !descriptor_named(target),
              "only a regular file can be changed in place");
    };
    look();
    // A rename alone would ignore a read-only file.
    if (::faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) != 0)
      fail_with_errno("cannot write");
    const auto heed_watcher = [] { report_progress("waiting", 0, 0); };
    heed_watcher();  // its first report only starts its clock
    const UpdateLock lock(path, options.notify, options.notify, heed_watcher);
    look();
    const auto version = version_of(target);

    const SharedSource file = open_source(target);
    const RepairPlan plan(*file, stream, options.format, options.allow_loss, change);
    if (options.notify) {
      for (const std::string& warning : plan.warnings())
        options.notify(concat(printable(path), ": ", warning));
    }
    // Its bytes do not show what it is if it holds only one archive.
    if ((path.ends_with(".distcp") || target.ends_with(".distcp")) &&
        growth_of(plan.splices()) != 0) {
      refuse_edit(
          "the new state takes another number of bytes, and the .metadata of a .distcp "
          "file records its length");
    }
    TemporaryFile copy(target, &old);
    write_spliced(*file, plan.splices(), copy);
    plan.prove(*source_of(duplicate(copy.descriptor())));
    copy.replace_target([&] {
      if (version_of(target) != version)
        fail(ErrorCode::io, "another program has changed it meanwhile, and it is left as it is");
    });
  });
}

}  // namespace

void advance_in_place(const std::string& path, const Distance& distance, std::string_view stream,
                      const RepairOptions& options) {
  repair(path, stream, options, [&](EitherSnapshot snapshot) {
    std::visit([&](auto& one) { one.state = advance(one.state, distance); }, snapshot);
    return snapshot;
  });
}

void put_in_place(const std::string& path, const Snapshot& snapshot, std::string_view stream,
                  const RepairOptions& options) {
  repair(path, stream, options, [&](const EitherSnapshot& /*old*/) { return snapshot; });
}

void put_in_place(const std::string& path, const Snapshot64& snapshot, std::string_view stream,
                  const RepairOptions& options) {
  repair(path, stream, options, [&](const EitherSnapshot& /*old*/) { return snapshot; });
}

}  // namespace twistate
