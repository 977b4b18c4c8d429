#include "cli/score.h"

#include <absl/strings/str_format.h>

#include <iostream>

#include "lib/base/threads.h"
#include "lib/data/dataset.h"
#include "services/estimator/model.h"

namespace empower {

void ScoreCommand::Declare(Flags& flags) {
  flags.Required("--model", model, "A model from `empower train`");
  flags.Required("--states", states, "An .npy array of observations, or an .npz dataset");
  flags.Device(device);
}

absl::StatusOr<Result> ScoreCommand::Run(const std::stop_token& stop) const {
  constexpr int64_t kBlockRows = 10'000;
  ASSIGN_OR_RETURN(const Model estimator, Model::Load(model, device));
  ASSIGN_OR_RETURN(NpyReader reader, OpenStates(states));
  const int64_t width = estimator.info().observation_size;
  std::string csv = "empowerment\n";
  int64_t done = 0;
  do {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    ASSIGN_OR_RETURN(Matrix block, reader.Read(kBlockRows));
    // np.save of a single state gives a vector.
    if (reader.is_vector() && reader.rows() == width) block.columns = width;
    ASSIGN_OR_RETURN(const std::vector<float> values,
                     Within(states, estimator.Empowerment(block, done)));
    for (const float value : values) absl::StrAppendFormat(&csv, "%.6f\n", value);
    std::cout << std::exchange(csv, "");
    done += std::ssize(block.values) / reader.columns();
  } while (done < reader.rows() && std::cout);
  return Result();
}

}  // namespace empower
