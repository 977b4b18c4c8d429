#include "app/runs/run_report.h"

#include <absl/strings/str_format.h>
#include <absl/time/time.h>

#include <cmath>

#include "lib/report/page.h"
#include "lib/report/pictures.h"

namespace empower {

std::string RunReport(const RunFolder& folder, const RunJob& job, const RunSummary& summary,
                      const History& history, const Evaluation& last) {
  Page page(absl::StrCat("empower on ", job.world->spec().name));
  page.AddFacts(
      {{"Success", absl::StrFormat("%.2f over %d episodes with the mean action", summary.success,
                                   summary.episodes)},
       {"Task", job.run.task},
       {"Learner", job.learner.method},
       {"Environment steps", absl::StrCat(summary.env_steps)},
       {"Updates", absl::StrCat(summary.updates)},
       {"Time learning", absl::FormatDuration(absl::Seconds(std::round(summary.seconds)))},
       {"Seed", absl::StrCat(job.seed)}});
  if (const auto png = ReadFile(folder.map()); png.ok()) {
    page.AddPicture("Empowerment",
                    "How many distinct futures each place leaves within reach, estimated from the "
                    "offline data alone.",
                    *png);
  }
  page.AddPicture("Learning",
                  absl::StrFormat("Each point is %d episodes, and the last is %d. A point at 0 "
                                  "steps is the agent after learning from the offline data alone.",
                                  job.run.evaluation_episodes, summary.episodes),
                  DrawSuccessCurve(history.SuccessCurve()));
  page.AddPicture("The final agent", "The episodes of the last evaluation. A dot marks each end.",
                  DrawEpisodes(job.world->spec().plan, last));
  if (const auto png = ReadFile(folder.skills()); png.ok()) {
    page.AddPicture("The estimator's skills",
                    "Every skill rolled out from each cell, with Ê and the information measured "
                    "from these paths, in nats.",
                    *png);
  }
  if (const auto yaml = ReadFile(folder.settings()); yaml.ok()) page.AddListing("Settings", *yaml);
  return page.Html();
}

}  // namespace empower
