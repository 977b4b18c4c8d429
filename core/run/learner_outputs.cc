#include "core/run/learner_outputs.h"

#include <absl/strings/str_format.h>

namespace empower {

void LearnerProgress::Show(std::optional<Progress>& bar) const {
  if (!bar.has_value()) bar.emplace("learn", total_updates, updates);
  std::string note = absl::StrCat(env_steps, " steps");
  if (success.has_value()) absl::StrAppendFormat(&note, ", success %.2f", *success);
  bar->Update(updates, note);
}

}  // namespace empower
