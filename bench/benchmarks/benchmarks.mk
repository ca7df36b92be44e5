# Each benchmark's folder, and the precisions in which it is built. The first is its default.
BENCHMARK_TABLE += stream:64:32
BENCHMARK_TABLE += pi:64
BENCHMARK_TABLE += launch:64
BENCHMARK_TABLE += transfer:64
BENCHMARK_TABLE += comm:64
BENCHMARK_TABLE += jacobi:64:32
BENCHMARK_TABLE += nbody:32:64
BENCHMARK_TABLE += peak:64:32
BENCHMARK_TABLE += amr:64

# Those that can share their work between a GPU and the host model.
HYBRID_BENCHMARKS := pi amr
