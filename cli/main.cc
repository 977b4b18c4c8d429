#include <absl/log/initialize.h>

#include "app/runs/process.h"
#include "cli/command.h"
#include "lib/base/threads.h"
#include "lib/nn/runtime.h"

// NOLINTNEXTLINE(bugprone-exception-escape): CLI11 throws here only if a flag is declared wrongly.
int main(int argc, char** argv) {
  const std::stop_token stop = empower::StopOnSignals();
  empower::OwnProgram();
  absl::InitializeLog();
  empower::ConfigureTorch();
  return empower::RunCommandLine(empower::Commands(), argc, argv, stop);
}
