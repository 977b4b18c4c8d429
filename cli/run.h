#pragma once

#include <cstdint>
#include <string>

#include "cli/command.h"
#include "cli/map.h"
#include "cli/run_flags.h"
#include "cli/train.h"

namespace empower {

// Runs the four services on this machine until the learner has finished.
struct RunCommand final : Command {
  RunFlags run;
  std::string data;
  DataOptions reading;
  std::string model;
  int64_t actors = 1;
  bool overwrite = false;
  bool draw_map = true;  // False if the folder's map is known to be of this model.

  void Declare(Flags& flags) override;
  absl::StatusOr<Result> Run(const std::stop_token& stop) const override;

  // The commands that put this run's estimator and its map into the folder.
  TrainCommand Training() const;
  MapCommand Mapping() const;
  std::string model_path() const;
  // The flags that `demo` shares.
  void DeclareLocal(Flags& flags);
};

}  // namespace empower
