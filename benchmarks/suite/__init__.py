"""RAJAPerf's kernels, written plainly, beside twins in CUDA and OpenMP."""
