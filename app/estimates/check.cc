#include "app/estimates/check.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "app/inputs.h"
#include "lib/base/json.h"
#include "lib/base/statistics.h"
#include "lib/report/pictures.h"

namespace empower {
namespace {

// The name of the landmark that a cell's centre lies in, if any.
std::string LandmarkAt(const FloorPlan& plan, const Area& cell) {
  for (const Landmark& landmark : plan.landmarks) {
    const auto holds = [&](const Area& area) { return area.Contains(cell.box.centre()); };
    if (std::ranges::any_of(landmark.areas, holds)) return landmark.name;
  }
  return "";
}

}  // namespace

Skills SkillsOf(const Model& model) {
  return {.count = model.info().settings.skills,
          .discount = model.info().settings.discount,
          .act =
              [model](const Matrix& states) {
                return model.SkillActions(states, AllColumns(states.rows()));
              },
          .empowerment = [model](const Matrix& states) { return model.Empowerment(states); },
          .futures = std::bind_front(&Model::Cells, model)};
}

absl::StatusOr<Result> CheckRequest::Run(const std::stop_token& stop) const {
  RETURN_IF_ERROR(CheckPicturePath(out));
  ASSIGN_OR_RETURN(const PlacedModel placed, LoadModelFor(env, model, device));
  if (placed.world == nullptr) return Invalid(model, " names no environment; pass --env");
  const FloorPlan& plan = placed.world->spec().plan;
  const RolloutPlan rollouts{
      .steps = steps, .repeats = repeats, .seed = static_cast<uint64_t>(seed)};
  Skills skills = SkillsOf(placed.model);
  if (floor_cells || !placed.model.has_cells())
    skills.futures = std::bind_front(FloorCells, std::cref(placed.world->spec()));
  ASSIGN_OR_RETURN(const std::vector<CellRollouts> cells,
                   RollOutSkills(*placed.world, skills, rollouts, stop));
  RETURN_IF_ERROR(WriteFile(out, DrawSkills(plan, cells)));

  std::vector<double> estimated;
  std::vector<double> measured;
  std::array<std::vector<double>, 2> halves;
  int64_t dropped = 0;
  Json rows;
  std::string table = "cell         Ê  measured\n";
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string landmark = LandmarkAt(plan, plan.cells[i]);
    estimated.push_back(cells[i].estimated);
    measured.push_back(cells[i].measured);
    dropped += cells[i].dropped;
    for (size_t half = 0; half < cells[i].halves.size(); ++half)
      halves[half].push_back(cells[i].halves[half]);
    rows.push_back({{"cell", plan.cells[i].name},
                    {"landmark", landmark},
                    {"empowerment", estimated[i]},
                    {"measured", measured[i]}});
    absl::StrAppendFormat(&table, "%-8s %5.2f %9.2f%s\n", plan.cells[i].name, estimated[i],
                          measured[i], landmark.empty() ? "" : "  " + landmark);
  }
  const double correlation = RankCorrelation(estimated, measured);
  const double bias = Mean(estimated) - Mean(measured);
  std::optional<double> agreement;
  if (repeats > 1) agreement = RankCorrelation(halves[0], halves[1]);
  const std::string summary = absl::StrFormat(
      "%s: over %d cells, mean Ê %.2f and measured %.2f nats, bias %+.2f, rank correlation "
      "%.2f%s%s\n",
      out, cells.size(), Mean(estimated), Mean(measured), bias, correlation,
      agreement.has_value()
          ? absl::StrFormat(" (the roll-outs' two halves agree at %.2f)", *agreement)
          : "",
      dropped > 0 ? absl::StrCat(", ", dropped, " unstable roll-outs dropped") : "");
  return Result{.json = Json{{"rank_correlation", correlation},
                             {"bias", bias},
                             {"halves_agreement", agreement},
                             {"dropped_episodes", dropped},
                             {"cells", rows}}
                            .dump(),
                .text = summary_only ? summary : table + summary};
}

}  // namespace empower
