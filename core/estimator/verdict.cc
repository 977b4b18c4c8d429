#include "core/estimator/verdict.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <cmath>

namespace empower {
namespace {

constexpr double kMostError = 0.5;
constexpr double kMostDrift = 0.15;

}  // namespace

bool Verdict::predicts() const { return std::abs(prediction.value_or(1) - 1) <= kMostError; }

bool Verdict::settled() const { return drift.value_or(0) <= kMostDrift; }

std::string Verdict::Problems() const {
  std::vector<std::string> problems;
  if (!control) {
    problems.emplace_back(
        "The data shows no control: its actions have no effect on the future that stands out from "
        "chance. If they should, check that each action is on the row of the state in which it was "
        "taken, or record more, with more varied actions.");
  }
  if (!predicts()) {
    problems.emplace_back(
        "The model does not predict held-out futures. Train it for more --steps, or record more.");
  }
  if (!settled()) problems.emplace_back("Ê has not settled. Train it for more --steps.");
  return absl::StrJoin(problems, " ");
}

std::vector<std::pair<std::string, std::string>> Verdict::Answers() const {
  const auto yes = [](bool good) { return good ? "yes" : "NO"; };
  return {{"Is there control?", yes(control)},
          {"Does it predict held-out futures?",
           prediction.has_value()
               ? absl::StrFormat("%s (%.2f, where 1 is right)", yes(predicts()), *prediction)
               : "not measured"},
          {"Has it settled?", drift.has_value() ? absl::StrFormat("%s (Ê lately moved by %.0f%%)",
                                                                  yes(settled()), 100 * *drift)
                                                : "not measured"}};
}

}  // namespace empower
