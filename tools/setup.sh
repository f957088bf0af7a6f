# Sourced by tools/demo, tools/test, tools/benchmark and .ci/run. Installs what is missing, and builds.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${TWISTATE_BUILD:-$root/build}

build_packages=(g++ meson ninja-build pkg-config libhwy-dev nlohmann-json3-dev libzip-dev
  zlib1g-dev libbz2-dev liblzma-dev libcli11-dev doctest-dev)

is_installed() {
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. You need the equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "Installing with apt-get: ${missing[*]}"
  if [ "$(id -u)" != 0 ]; then
    if command -v sudo >/dev/null && { sudo -n true 2>/dev/null || sudo -v; }; then
      as_root=(sudo)
    else
      unpack_packages "${missing[@]}"
      return
    fi
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Without root, the packages and their missing dependencies are unpacked beside the build instead.
unpack_packages() {
  local home=$build-packages
  local prefix=$home/root
  local apt=(apt-get -qq -o "Dir::State::Lists=$home/lists" -o "Dir::Cache=$home/cache"
    -o Debug::NoLocking=1 -o "Dir::Etc::Parts=$home/settings")
  echo "No root access, so they are unpacked into $prefix and the system is left alone."
  if [ "$(cat "$home/unpacked" 2>/dev/null)" != "$*" ]; then
    mkdir -p "$home/lists/partial" "$home/cache/archives/partial" "$home/settings" "$prefix"
    # The system's settings may name a proxy, but their hooks need root.
    apt-config dump | grep '^Acquire::.*"..*";' >"$home/settings/network" || true
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends --download-only "$@"
    local file
    for file in "$home"/cache/archives/*.deb; do dpkg-deb -x "$file" "$prefix"; done
    relocate_packages "$prefix"
    echo "$*" >"$home/unpacked"
  fi
  local triplet
  triplet=$(basename "$(dirname "$(echo /usr/lib/*-linux-gnu*/gconv)")")
  local libraries=$prefix/usr/lib/$triplet:$prefix/lib/$triplet
  export PATH=$prefix/usr/bin:$PATH
  # These headers must come last, or the C++ library's #include_next would miss the C library's.
  export CPPFLAGS="-idirafter$prefix/usr/include/$triplet -idirafter$prefix/usr/include ${CPPFLAGS:-}"
  export PKG_CONFIG_SYSTEM_INCLUDE_PATH=/usr/include:$prefix/usr/include
  export LIBRARY_PATH=$libraries LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export PKG_CONFIG_PATH=$prefix/usr/lib/$triplet/pkgconfig:$prefix/usr/share/pkgconfig:$prefix/usr/lib/pkgconfig
  export PYTHONPATH=$prefix/usr/lib/python3/dist-packages${PYTHONPATH:+:$PYTHONPATH}
}

# Points the paths inside unpacked packages at where their targets really are.
relocate_packages() {
  local prefix=$1 link target
  find "$prefix" -name '*.pc' -type f -exec sed -i "s|=/usr|=$prefix/usr|" {} +
  find "$prefix" -name libc.so -type f -exec sed -i "s| /usr/lib/| $prefix/usr/lib/|" {} +
  while IFS= read -r -d '' link; do
    target=$(realpath -m "$link")
    if [ -e "$prefix$target" ]; then
      ln -sfn "$prefix$target" "$link"
    elif [ ! -e "$target" ] && [ -e "${target#"$prefix"}" ]; then
      ln -sfn "${target#"$prefix"}" "$link"
    fi
  done < <(find "$prefix" -type l -print0)
  [ ! -e "$prefix/usr/bin/meson" ] || sed -i '1s|.*|#!/usr/bin/env python3|' "$prefix/usr/bin/meson"
}

# Configures $build, or reconfigures it, with any further options.
configure() {
  if [ -e "$build/build.ninja" ]; then
    [ $# = 0 ] || meson configure "$build" "$@"
  else
    meson setup "$build" "$root" "$@"
  fi
}
