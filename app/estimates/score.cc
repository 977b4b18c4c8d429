#include "app/estimates/score.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <iostream>

#include "app/inputs.h"
#include "lib/base/threads.h"
#include "lib/logs/load.h"

namespace empower {
namespace {

constexpr int64_t kNamedRows = 10;

}  // namespace

absl::StatusOr<Result> ScoreRequest::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Model estimator, Model::Load(model, device));
  ASSIGN_OR_RETURN(const StateStream stream, OpenStatesFor(estimator, states, observations, stop));
  WarnIfUntrusted(estimator, model);
  std::string csv = mark ? "empowerment,out_of_distribution\n" : "empowerment\n";
  std::vector<int64_t> first_outside;
  int64_t done = 0;
  int64_t outside = 0;
  for (bool more = true; more && std::cout;) {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    ASSIGN_OR_RETURN(const Matrix block, stream(10'000));
    ASSIGN_OR_RETURN(const std::vector<float> values,
                     Within(NameOf(states), estimator.Empowerment(block, done)));
    for (int64_t row = 0; row < block.rows(); ++row) {
      const bool is_outside = estimator.IsOutOfDistribution(block.Row(row));
      absl::StrAppendFormat(&csv, "%.6f", values[row]);
      if (mark) csv += is_outside ? ",1" : ",0";
      csv += '\n';
      if (is_outside && ++outside <= kNamedRows) first_outside.push_back(done + row);
    }
    std::cout << std::exchange(csv, "");
    done += block.rows();
    more = block.rows() > 0;
  }
  if (outside > 0) {
    std::cerr << outside << " of " << done
              << " states are far outside the training data, so their Ê means little: rows "
              << absl::StrJoin(first_outside, ", ") << (outside > kNamedRows ? ", …" : "")
              << ", counted from 0." << (mark ? "\n" : " --mark adds a column that marks them.\n");
  }
  return Result();
}

}  // namespace empower
