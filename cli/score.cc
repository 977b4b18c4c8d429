#include "cli/score.h"

#include <absl/strings/str_format.h>

#include <iostream>

#include "cli/inputs.h"
#include "lib/base/threads.h"
#include "lib/data/load.h"

namespace empower {

void ScoreCommand::Declare(Flags& flags) {
  flags.Required("--model", model, "A model from `empower train`");
  flags.Required("--states", states, "An .npy array or a .csv table of states, or a dataset");
  DeclareObservations(flags, observations);
  flags.Device(device);
}

absl::StatusOr<Result> ScoreCommand::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Model estimator, Model::Load(model, device));
  ASSIGN_OR_RETURN(const StateStream stream,
                   OpenStates(states, estimator.info().ColumnNames(), observations, stop));
  std::string csv = "empowerment\n";
  int64_t done = 0;
  int64_t outside = 0;
  for (bool more = true; more && std::cout;) {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    ASSIGN_OR_RETURN(const Matrix block, stream(10'000));
    ASSIGN_OR_RETURN(const std::vector<float> values,
                     Within(states, estimator.Empowerment(block, done)));
    for (int64_t row = 0; row < block.rows(); ++row) {
      absl::StrAppendFormat(&csv, "%.6f\n", values[row]);
      outside += estimator.IsOutOfDistribution(block.Row(row)) ? 1 : 0;
    }
    std::cout << std::exchange(csv, "");
    done += block.rows();
    more = block.rows() > 0;
  }
  if (outside > 0) {
    std::cerr << outside << " of " << done
              << " states are far outside the training data, so their Ê means little.\n";
  }
  return Result();
}

}  // namespace empower
