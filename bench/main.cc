#include <absl/log/initialize.h>
#include <benchmark/benchmark.h>

#include "lib/nn/runtime.h"

int main(int argc, char** argv) {
  absl::InitializeLog();
  empower::ConfigureTorch();
  benchmark::Initialize(&argc, argv);
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::RunSpecifiedBenchmarks();
}
