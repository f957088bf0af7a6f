#!/usr/bin/env bash
# Runs a compiler command so that a copy of twistate gets the main build's objects from ccache.
#
# ccache tells compilations apart by their flags and by their paths as seen from the working folder.
# So a subproject's files are compiled from a folder just inside it, as in the main build. With other
# flags or other source, ccache misses and the compiler runs.
set -eu
subproject=subprojects/twistate
case ${*: -1} in
  ../src/* | ../tools/*) command=("$@") ;;
  "../$subproject/"*)
    command=()
    previous=
    for argument; do
      case $previous in
        -o | -MF) command+=("$PWD/$argument") ;;
        *) command+=("${argument/$subproject\//}") ;;
      esac
      previous=$argument
    done
    mkdir -p "../$subproject/build"
    cd "../$subproject/build"
    ;;
  *) exec "$@" ;;
esac

CCACHE_BASEDIR=${PWD%/*} CCACHE_NOHASHDIR=1 exec "${command[@]}"
