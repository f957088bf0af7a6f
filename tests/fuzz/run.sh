#!/usr/bin/env bash
# Builds the fuzz targets with Clang under ASan and UBSan, and runs each from the fixtures.
#
#   tests/fuzz/run.sh [SECONDS [TARGET...]]
#
# SECONDS is for each target (default 600; 0 only builds). The targets are pickle, torch_save,
# decode and text. CXX names the compiler, and FUZZ_DIR the folder for the programs, their corpora
# and any failing input (default build-fuzz).
set -euo pipefail

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(pickle torch_save decode text)
out=$(realpath -m "${FUZZ_DIR:-$(dirname "$0")/../../build-fuzz}")
cd "$(dirname "$0")/../.."

read -ra compiler <<<"${CXX:-clang++}"
read -ra includes <<<"$(pkg-config --cflags libzip libhwy nlohmann_json)"
read -ra libraries <<<"$(pkg-config --libs libzip libhwy)"
flags=(-std=c++20 -O1 -gline-tables-only "-fsanitize=fuzzer,address,undefined"
  -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -DHWY_COMPILE_ONLY_STATIC
  -DTWISTATE_HAVE_ZIP=1 '-DTWISTATE_VERSION="fuzz"' -Iinclude -Isrc "${includes[@]}")

sources_of() {
  echo "tests/fuzz/$1_fuzzer.cc" tests/fuzz/entry.cc src/{base,mt}/*.cc
  case $1 in
    pickle | torch_save)
      echo src/formats/{io,pickle,tree}/*.cc src/formats/binary/pytorch.cc ;;
    decode) find src/formats -name '*.cc' ;;
    text)
      echo src/engine/engine{,_text}.cc src/kernels/{block,dispatch}.cc \
        src/jump/{distance,distance_text,natural}.cc ;;
  esac
}

# True if the object is newer than every file that it was compiled from.
is_current() {
  [[ -f $1 && -f $1.d ]] || return 1
  for input in $(sed 's/^.*://; s/\\$//' "$1.d"); do
    [[ -f $input && ! $input -nt $1 ]] || return 1
  done
}

build() {
  local objects=()
  for source in $(sources_of "$1"); do
    local object=$out/objects/${source//\//_}.o
    objects+=("$object")
    is_current "$object" ||
      "${compiler[@]}" "${flags[@]}" -MMD -MF "$object.d" -c "$source" -o "$object"
  done
  "${compiler[@]}" "${flags[@]}" "${objects[@]}" "${libraries[@]}" -o "$out/$1"
}

seed() {
  local seeds=$out/seeds/$1
  mkdir -p "$seeds" "$out/corpus/$1"
  case $1 in
    pickle) cp tests/fixtures/pickle/{*.pkl,legacy.pt} "$seeds" ;;
    torch_save)
      for archive in tests/fixtures/pickle/{tensor.pt,rng_state.pth,checkpoint.pt,views.pt}; do
        cp "$archive" "$seeds"
        python3 -c 'import sys, zipfile
sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read("archive/data.pkl"))' "$archive" \
          >"$seeds/${archive##*/}.pkl"
      done ;;
    decode) cp -r tests/fixtures/{states,format-v1} "$seeds" ;;
    text)
      cp tests/fixtures/states/{boost,libcxx,libstdcxx}.txt "$seeds"
      for distance in -624 1e12 2.5e9 '2^128' '3*2^64-1' 0x270 1_000; do
        printf %s "$distance" >"$seeds/distance$distance"
      done ;;
  esac
}

mkdir -p "$out/objects"
for target in "${targets[@]}"; do
  build "$target"
  ((seconds > 0)) || continue
  seed "$target"
  "$out/$target" -max_total_time="$seconds" -max_len=32768 -timeout=60 -rss_limit_mb=2048 \
    -print_funcs=0 -print_final_stats=1 -artifact_prefix="$out/$target-" "$out/corpus/$target" "$out/seeds/$target"
done
