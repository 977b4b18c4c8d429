#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "cli/command.h"
#include "cli/map.h"
#include "cli/run_flags.h"
#include "cli/train.h"
#include "lib/data/data_options.h"

namespace empower {

// Runs the four services on this machine until the learner has finished.
struct RunCommand final : Command {
  RunFlags run;
  std::string data;
  DataOptions reading;
  std::string model;
  int64_t actors = 1;
  bool overwrite = false;

  // What `demo` adds. Each runs while the folder is locked and known to be this run's.
  std::function<absl::Status()> make_data;
  std::function<absl::Status()> after_map;

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;

  // The flags that `compare` shares, and those of them that `demo` does.
  void DeclareInputs(Flags& flags);
  void DeclareLocal(Flags& flags);
  // --model, or where the run trains its own.
  std::string model_path() const;
  // The stages that make that model, and its map in the folder.
  TrainCommand Training() const;
  MapCommand Mapping() const;
};

}  // namespace empower
