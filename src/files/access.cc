#include "files/access.h"

#include <unistd.h>

#include <cerrno>

#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>
#endif

namespace twistate {
namespace {

// For a file whose group changes: the old group's members become others, and anyone may be in the
// new group. So each of the two keeps only what both had.
mode_t without_group(mode_t mode) {
  const mode_t shared = mode & (mode >> 3) & S_IRWXO;
  return (mode & S_IRWXU) | shared << 3 | shared;
}

#ifdef __linux__

// Linux keeps a POSIX ACL in this attribute: a 4-byte version, then 8-byte entries that each begin
// with a little-endian 16-bit tag and 16-bit rights.
constexpr const char* acl_attribute = "system.posix_acl_access";
enum AclTag : char { owning_group = 0x04, named_group = 0x08, mask = 0x10, others = 0x20 };

// As above, and a named group's members must not escape its limit by being in the new group.
void narrow_for_another_group(std::string& acl) {
  int for_others = 7;
  int for_group = 7;
  for (std::size_t i = 4; i + 8 <= acl.size(); i += 8) {
    if ((acl[i] & (owning_group | mask | others)) != 0) for_others &= acl[i + 2];
    if ((acl[i] & (owning_group | named_group | others)) != 0) for_group &= acl[i + 2];
  }
  for (std::size_t i = 4; i + 8 <= acl.size(); i += 8) {
    if (acl[i] == others) acl[i + 2] = static_cast<char>(for_others);
    if (acl[i] == owning_group) acl[i + 2] = static_cast<char>(for_group);
  }
}

bool means_no_acl(int error) { return error == ENODATA || error == ENOTSUP; }

// True if neither file has an ACL now, so that the mode alone decides. Otherwise the ACL has set
// the mode too, or could not be copied and the file stays its owner's alone.
bool copy_acl(int file, const std::string& old_path, bool keeps_group) {
  std::string acl(XATTR_SIZE_MAX, '\0');
  const ssize_t size = ::getxattr(old_path.c_str(), acl_attribute, acl.data(), acl.size());
  if (size < 0) {
    // The new file may have one from its folder's default, which a wider mode would switch on.
    return means_no_acl(errno) && (::fremovexattr(file, acl_attribute) == 0 || means_no_acl(errno));
  }
  acl.resize(static_cast<std::size_t>(size));
  if (!keeps_group) narrow_for_another_group(acl);
  ::fsetxattr(file, acl_attribute, acl.data(), acl.size(), 0);
  return false;
}

#else

bool copy_acl(int, const std::string&, bool) { return true; }

#endif

}  // namespace

// Only root can give a file away, and some file systems have no owners or modes.
void copy_access(int file, const std::string& old_path, const struct stat& old) {
  const bool keeps_both = ::fchown(file, old.st_uid, old.st_gid) == 0;
  const bool keeps_group = keeps_both || ::fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
  mode_t mode = keeps_group ? old.st_mode : without_group(old.st_mode);
  if (!copy_acl(file, old_path, keeps_group)) {
    struct stat now {};
    if (::fstat(file, &now) != 0) return;
    mode = now.st_mode;
  }
  // A set-id bit would lend the rights of the new owner or group.
  ::fchmod(file, (mode & 0777) | (old.st_mode & (keeps_both ? 07000 : S_ISVTX)));
}

}  // namespace twistate
