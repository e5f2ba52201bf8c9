#!/bin/bash
# Builds everything, runs lit, GoogleTest and pytest, lints the Python, and counts the tests.
# With --build-only, it stops after the build.
set -euo pipefail
cd "$(dirname "$0")/.."
OFFLOAD_PACKAGES="libgtest-dev rocm-device-libs openmpi-bin libopenmpi-dev libclang-rt-22-dev
  libamdhip64-dev git make dpkg-dev file default-jdk-headless ${OFFLOAD_PACKAGES:-}" python/build.sh all
[[ ${1:-} != --build-only ]] || exit 0

llvm=$(<build/llvm-prefix.txt)
PATH=$llvm/bin:$PATH
lit=$(command -v lit) ||
  { echo "Missing: lit, in $llvm/bin or on the PATH" >&2; exit 1; }
[[ -x build/bin/offload-unit-tests ]] || { echo "Missing: GoogleTest" >&2; exit 1; }

rm -f build/lit.json build/unit.json build/pytest.xml
status=0
"$lit" --succinct --verbose --show-unsupported --output build/lit.json test || status=1
build/bin/offload-unit-tests --gtest_brief=1 --gtest_output=json:build/unit.json || status=1
PYTHONPATH=$PWD/build/python build/venv/bin/pytest --quiet --junit-xml=build/pytest.xml || status=1
build/venv/bin/ruff check . || status=1
build/venv/bin/mypy --strict || status=1

python3 - <<'END' || status=1
import json
from xml.etree import ElementTree

codes = [test["code"] for test in json.load(open("build/lit.json"))["tests"]]
unit = json.load(open("build/unit.json"))
cases = [{part.tag for part in case} for case in ElementTree.parse("build/pytest.xml").iter("testcase")]
codes += ["FAIL" if {"failure", "error"} & tags else "UNSUPPORTED" if "skipped" in tags else "PASS"
          for tags in cases]
skipped = codes.count("UNSUPPORTED")
passed = codes.count("PASS") + unit["tests"] - unit["failures"]
print(f"{skipped} skipped")
print(f"{passed} passed, {len(codes) + unit['tests'] - passed - skipped} failed")
END
exit $status
