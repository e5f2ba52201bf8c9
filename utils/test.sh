#!/bin/bash
# Builds everything, runs the lit and GoogleTest suites, and counts the results.
set -euo pipefail
cd "$(dirname "$0")/.."
OFFLOAD_PACKAGES="libgtest-dev rocm-device-libs ${OFFLOAD_PACKAGES:-}" utils/build.sh

llvm=$(<build/llvm-prefix.txt)
lit=$(PATH=$llvm/bin:$PATH command -v lit) ||
  { echo "Missing: lit, in $llvm/bin or on the PATH" >&2; exit 1; }
[[ -x build/bin/offload-unit-tests ]] || { echo "Missing: GoogleTest" >&2; exit 1; }

rm -f build/lit.json build/unit.json
status=0
"$lit" --succinct --verbose --show-unsupported --output build/lit.json test || status=1
build/bin/offload-unit-tests --gtest_brief=1 --gtest_output=json:build/unit.json || status=1

python3 - <<'END' || status=1
import json

codes = [test["code"] for test in json.load(open("build/lit.json"))["tests"]]
unit = json.load(open("build/unit.json"))
skipped = codes.count("UNSUPPORTED")
passed = codes.count("PASS") + unit["tests"] - unit["failures"]
print(f"{skipped} skipped")
print(f"{passed} passed, {len(codes) + unit['tests'] - passed - skipped} failed")
END
exit $status
