// A save gives nobody new rights, and notices a failed close. The kernel judges who may do what, so
// the cases with other users need root. This program replaces a few system calls to watch a save.
#include <fcntl.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "support/support.h"
#include "twistate/files.h"

namespace {

// Sees each call below, once made, with its descriptor. Returns the errno to fail with, or 0.
using Watcher = std::function<int(std::string_view call, int file)>;
const Watcher* watcher = nullptr;

int watched(std::string_view call, int file, long result) {
  if (watcher == nullptr) return static_cast<int>(result);
  const int own_error = errno;
  const Watcher* const current = std::exchange(watcher, nullptr);
  const int error = (*current)(call, file);
  watcher = current;
  errno = error != 0 ? error : own_error;
  return error != 0 ? -1 : static_cast<int>(result);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
int close(int file) { return watched("close", file, ::syscall(SYS_close, file)); }
int flock(int file, int operation) noexcept {
  return watched("flock", file, ::syscall(SYS_flock, file, operation));
}
int fchown(int file, uid_t user, gid_t group) noexcept {
  return watched("fchown", file, ::fchownat(file, "", user, group, AT_EMPTY_PATH));
}
int fchmod(int file, mode_t mode) noexcept {
  return watched("fchmod", file, ::syscall(SYS_fchmod, file, mode));
}
int fremovexattr(int file, const char* name) noexcept {
  return watched("fremovexattr", file, ::syscall(SYS_fremovexattr, file, name));
}
int fsetxattr(int file, const char* name, const void* value, size_t size, int flags) noexcept {
  if (watched("before fsetxattr", file, 0) != 0) return -1;
  return watched("fsetxattr", file, ::syscall(SYS_fsetxattr, file, name, value, size, flags));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace twistate::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* access_acl = "system.posix_acl_access";
constexpr uid_t owner = 1000, guest = 1234, stranger = 1235;
constexpr gid_t team = 2000, owners_group = 2001, barred = 2002, elsewhere = 2003;

enum Tag : std::uint8_t { user_obj = 1, user = 2, group_obj = 4, group = 8, mask = 16, other = 32 };
struct Entry {
  Tag tag;
  std::uint8_t rights;
  std::uint32_t id = 0xffffffff;
};
using Acl = std::initializer_list<Entry>;
constexpr Acl guest_only = {{user_obj, 6}, {user, 6, guest}, {group_obj, 0}, {mask, 6}, {other, 0}};

bool set_acl(const fs::path& path, const Acl& acl, const char* name = access_acl) {
  std::string bytes("\2\0\0\0", 4);
  for (const Entry& entry : acl) {
    for (const std::uint32_t half : {entry.tag + (std::uint32_t{entry.rights} << 16), entry.id}) {
      for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(half >> shift);
    }
  }
  return ::setxattr(path.c_str(), name, bytes.data(), bytes.size(), 0) == 0;
}

std::string acl_of(const fs::path& path) {
  char bytes[256];
  const ssize_t size = ::getxattr(path.c_str(), access_acl, bytes, sizeof bytes);
  return {bytes, size < 0 ? 0 : static_cast<std::size_t>(size)};
}

// The exit code of `body`, run as that user with those groups.
int as_user(uid_t id, const std::vector<gid_t>& groups, const std::function<int()>& body) {
  const pid_t child = ::fork();
  if (child == 0) {
    const bool became = ::setgroups(groups.size(), groups.data()) == 0 &&
                        ::setgid(groups[0]) == 0 && ::setuid(id) == 0;
    ::_exit(became ? body() : 255);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  REQUIRE((WIFEXITED(status) && WEXITSTATUS(status) != 255));
  return WEXITSTATUS(status);
}

// Two bits, read and write, for each of a guest and a stranger in every mix of the groups.
std::uint32_t rights_to(const fs::path& path) {
  std::uint32_t rights = 0;
  for (const uid_t id : {guest, stranger}) {
    for (unsigned mix = 0; mix < 8; ++mix) {
      std::vector<gid_t> groups = {elsewhere};
      for (unsigned i = 0; i < 3; ++i) {
        if ((mix >> i & 1) != 0) groups.push_back(team + i);
      }
      rights =
          rights << 2 | as_user(id, groups, [&] {
            return 2 * (::access(path.c_str(), R_OK) == 0) + (::access(path.c_str(), W_OK) == 0);
          });
    }
  }
  return rights;
}

struct Scratch {
  Scratch() {
    std::string pattern = fs::temp_directory_path() / "twistate-XXXXXX";
    REQUIRE(::mkdtemp(pattern.data()) != nullptr);
    folder = pattern;
    path = folder / "state";
    fs::permissions(folder, fs::perms::all);
    write("old");
  }
  ~Scratch() {
    watcher = nullptr;
    fs::remove_all(folder);
  }

  void write(std::string_view bytes, const Watcher& watch = {}) const {
    watcher = watch ? &watch : nullptr;
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
    watcher = nullptr;
  }

  void write_as(uid_t id, const std::vector<gid_t>& groups, std::string_view bytes) const {
    as_user(id, groups, [&] { return write(bytes), 0; });
    REQUIRE(fs::file_size(path) == bytes.size());
  }

  void give(uid_t id, gid_t group_id, mode_t new_mode) const {
    REQUIRE(::chown(path.c_str(), id, group_id) == 0);
    REQUIRE(::chmod(path.c_str(), new_mode) == 0);
  }

  [[nodiscard]] unsigned mode() const { return unsigned(fs::status(path).permissions()); }

  [[nodiscard]] fs::path temporary() const {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (entry.path() != path) return entry.path();
    }
    return {};
  }

  // Checks the temporary file after each step, from its creation on.
  void check_rights_are_kept() const {
    const std::uint32_t before = rights_to(path);
    int steps = 0;
    write("newer", [&](std::string_view call, int) {
      INFO("after ", std::string(call));
      if (!temporary().empty()) CHECK((++steps, rights_to(temporary()) & ~before) == 0);
      return 0;
    });
    CHECK(steps >= 4);
    CHECK(rights_to(path) == before);
  }

  fs::path folder;
  fs::path path;
};

// Whether this process can give a file away, with an ACL.
bool can_stage_users() {
  std::string path = fs::temp_directory_path() / "twistate-XXXXXX";
  ::close(::mkstemp(path.data()));
  const bool can = set_acl(path, guest_only) && ::chown(path.c_str(), owner, team) == 0;
  fs::remove(path);
  return can && ::geteuid() == 0;
}

doctest::skip if_root() { return doctest::skip(!can_stage_users()); }

TEST_CASE_FIXTURE(Scratch, "an ACL is kept, and its mask is not given away" * if_root()) {
  give(owner, team, 0600);
  REQUIRE(set_acl(path, guest_only));
  const std::string before = acl_of(path);
  CHECK(rights_to(path) == 0xffff0000);
  check_rights_are_kept();
  CHECK(acl_of(path) == before);
}

TEST_CASE_FIXTURE(Scratch, "an ACL that cannot be set leaves only the owner" * if_root()) {
  give(owner, team, 0600);
  REQUIRE(set_acl(path, guest_only));
  write("newer",
        [](std::string_view call, int) { return call == "before fsetxattr" ? EINVAL : 0; });
  CHECK((mode() == 0600 && rights_to(path) == 0));
}

TEST_CASE_FIXTURE(Scratch, "a folder's default ACL reaches only new files" * if_root()) {
  give(owner, team, 0660);
  REQUIRE(set_acl(folder, guest_only, "system.posix_acl_default"));
  check_rights_are_kept();
  CHECK((acl_of(path).empty() && mode() == 0660));
  fs::remove(path);
  write("new");
  CHECK(rights_to(path) == 0xffff0000);
}

TEST_CASE_FIXTURE(Scratch, "a group that cannot be kept passes on no rights" * if_root()) {
  for (const auto& [before, after] : {std::pair{0660U, 0600U}, {0664, 0644}, {0606, 0600}}) {
    give(owner, team, before);
    const std::uint32_t rights = rights_to(path);
    write_as(owner, {owners_group}, "newer");
    CHECK((mode() == after && (rights_to(path) & ~rights) == 0));
  }
  for (unsigned mix = 0; mix < 16; ++mix) {
    const auto bit = [mix](int i) { return static_cast<std::uint8_t>((mix >> i & 1) * 2 + 4); };
    give(owner, team, 0600);
    REQUIRE(set_acl(path, {{user_obj, 6},
                           {user, 6, guest},
                           {group_obj, bit(0)},
                           {group, bit(1), barred},
                           {mask, bit(2)},
                           {other, bit(3)}}));
    const std::uint32_t rights = rights_to(path);
    write_as(owner, {owners_group}, "newer");
    const std::uint32_t lost = rights ^ rights_to(path);
    CHECK((lost & ~rights) == 0);
    CHECK((lost & 0xffffaaaa) == 0);  // the guest's rights, and everyone's to read
  }
}

// The file is empty because a write by anyone but root clears these bits by itself.
TEST_CASE_FIXTURE(Scratch, "set-id bits stay only with their owner and group" * if_root()) {
  give(owner, team, 06770);
  write("");
  CHECK(mode() == 06770);
  write_as(stranger, {elsewhere, team}, "");
  CHECK(mode() == 0770);
}

TEST_CASE_FIXTURE(Scratch, "a failed close keeps the old file, and the new one locked till then") {
  int closes = 0;
  const Watcher fail_to_close = [&](std::string_view call, int) {
    if (call != "close" || temporary().empty()) return 0;
    const int rival = ::open(temporary().c_str(), O_WRONLY | O_CLOEXEC);
    CHECK((::flock(rival, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK));
    ::close(rival);
    return ++closes, EDQUOT;
  };
  check_error(ErrorCode::io, "state: cannot write: " + std::generic_category().message(EDQUOT),
              [&] { write("newer", fail_to_close); });
  watcher = nullptr;
  CHECK((closes == 1 && fs::file_size(path) == 3 && temporary().empty()));
}

TEST_CASE_FIXTURE(Scratch,
                  "a failed close of a stream is an error, and an interrupted one is not") {
  int ends[2];
  REQUIRE(::pipe(ends) == 0);
  path = "/dev/fd/" + std::to_string(ends[1]);
  int error = EINTR;
  const Watcher fail_to_close = [&](std::string_view, int) { return error; };
  CHECK_NOTHROW(write("new", fail_to_close));
  error = EIO;
  check_error(ErrorCode::io, path.string() + ": cannot write",
              [&] { write("new", fail_to_close); });
  watcher = nullptr;
  for (const int end : ends) ::close(end);
}

}  // namespace
}  // namespace twistate::test
