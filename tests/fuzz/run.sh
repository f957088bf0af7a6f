#!/usr/bin/env bash
# Builds the fuzz targets with Clang under ASan and UBSan, and runs each from its seeds.
#
#   tests/fuzz/run.sh [SECONDS [TARGET...]]
#
# SECONDS is for each target (default 600; 0 only runs the seeds). The targets are the files
# NAME_fuzzer.cc. CXX names the compiler, and FUZZ_DIR the folder for the programs,
# their corpora and any failing input (default build-fuzz).
set -euo pipefail

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) ||
  targets=(arrays compressed pickle rds torch_save checkpoint decode text trace repair)
out=$(realpath -m "${FUZZ_DIR:-$(dirname "$0")/../../build-fuzz}")
cd "$(dirname "$0")/../.."

[ -e "$out/build.ninja" ] || CXX=${CXX:-clang++} meson setup "$out" -Dtests=true -Dcli=false \
  -Dzip=enabled -Dcompression=enabled \
  -Ddefault_library=static -Doptimization=1 -Db_ndebug=false -Db_lundef=false \
  -Db_sanitize=address,undefined -Dcpp_args="-fsanitize=fuzzer-no-link -fno-sanitize-recover=all \
  -gline-tables-only -D_GLIBCXX_ASSERTIONS -DHWY_COMPILE_ONLY_STATIC"

programs=("${targets[@]/#/tests/fuzz/}")
ninja -C "$out" -j "$(nproc)" --quiet "${programs[@]/%/_fuzzer}" tests/fuzz/seeds
limit=-max_total_time=$seconds
((seconds > 0)) || limit=-runs=0

for target in "${targets[@]}"; do
  mkdir -p "$out/corpus/$target"
  "$out/tests/fuzz/${target}_fuzzer" "$limit" -max_len=32768 -timeout=60 -rss_limit_mb=2048 \
    -entropic_scale_per_exec_time=1 -print_funcs=0 -print_final_stats=1 \
    -artifact_prefix="$out/$target-" \
    "$out/corpus/$target" "$out/tests/fuzz/seeds/$target"
done
