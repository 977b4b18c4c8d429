#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace empower {

// Whether a model can be trusted, as far as held-out episodes of its own log can tell.
struct Verdict {
  // Whether the actions had an effect on the future that stands out from chance.
  bool control = true;
  // How well held-out futures are predicted, where 1 is right. Empty if it was not measured.
  std::optional<double> prediction;
  // How much Ê moved over the last part of training, as a share of its size. The same.
  std::optional<double> drift;

  bool predicts() const;
  bool settled() const;
  // What is wrong and what to do about it, in whole sentences. Empty if nothing is.
  std::string Problems() const;
  // Each of the three questions, with its answer.
  std::vector<std::pair<std::string, std::string>> Answers() const;
};

}  // namespace empower
