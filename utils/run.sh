#!/bin/bash
# usage: utils/run.sh [FILE [FLAG...]]
# Builds offload-run if need be, and runs FILE (or saxpy) on the best device.
set -euo pipefail
root=$(dirname "$0")/..
"$root/utils/build.sh" offload-run
(($#)) || set -- "$root/examples/saxpy.mlir"
exec "$root/build/bin/offload-run" "$@"
