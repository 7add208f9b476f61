#!/bin/sh
# Usage: benches/gpu/against-cublas.sh TL_LINT [NVCC_OPTION]...
# Runs `selftest` and cuBLAS on the first NVIDIA GPU, and prints the ratio of their speeds.
set -eu
tl_lint=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CUDA_VISIBLE_DEVICES="${CUDA_VISIBLE_DEVICES:-0}" NVIDIA_TF32_OVERRIDE=0

nvcc -O2 -o "$work/cublas" "$(dirname "$0")/cublas.cpp" -lcublas "$@"
"$tl_lint" selftest --output "$work/selftest" || status=$?
cat "$work/selftest"
cublas=$("$work/cublas")
awk -v cublas="$cublas" '$1 == "GPU" {
  printf "cuBLAS %.1f GFLOP/s; the reference reaches %.2f of it\n", cublas, $4 / cublas
}' "$work/selftest"
exit "${status:-0}"
