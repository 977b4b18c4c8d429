#include "app/expert.h"

#include "app/inputs.h"
#include "lib/base/json.h"

namespace empower {

absl::StatusOr<Result> ExpertRequest::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const World* world, FindWorld(env));
  ASSIGN_OR_RETURN(const Settings resolved, settings.Resolve());
  const ExpertJob job{
      .settings = resolved.expert, .env_steps = steps, .seed = static_cast<uint64_t>(seed)};
  ASSIGN_OR_RETURN(const OutputLock lock, OutputLock::Take(out));
  RETURN_IF_ERROR(CheckIsNoOtherFile(out));
  if (fs::exists(out) && !overwrite) {
    RETURN_IF_ERROR(CheckExpertIsFrom(job, out));
  } else {
    ASSIGN_OR_RETURN(const std::string weights, TrainExpert(*world, job, stop));
    RETURN_IF_ERROR(WriteFile(out, weights));
  }
  return Result{.json = Json{{"env_steps", steps}}.dump(),
                .text = absl::StrCat(out, ": an expert after ", steps, " steps\n")};
}

}  // namespace empower
