#!/usr/bin/env bash
# Stops and resumes the `resume` example, and compares it with an unbroken run.
# Usage: resume.sh PATH_TO_RESUME PATH_TO_TWISTATE
set -euo pipefail
simulate=$(realpath "$1")
twistate=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

echo "An unbroken run of 5000 steps:"
"$simulate" unbroken.json | tee unbroken.txt

printf '\nA run that is stopped, and the checkpoint that it leaves:\n'
"$simulate" stopped.json 2222
"$twistate" inspect stopped.json

printf '\nThe same run, resumed in a new process:\n'
"$simulate" stopped.json | tee resumed.txt

printf '\nThe two final checkpoints:\n'
"$twistate" diff unbroken.json stopped.json
cmp unbroken.json stopped.json
cmp unbroken.txt resumed.txt
printf '\nThe resumed run equals the unbroken one, bit for bit.\n'
