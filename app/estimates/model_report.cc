#include "app/estimates/model_report.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "app/estimates/map.h"
#include "lib/report/page.h"
#include "lib/report/pictures.h"

namespace empower {
namespace {

constexpr size_t kMostMaps = 3;
constexpr size_t kMostNames = 8;

std::string Labels(const ModelInfo& info, const std::vector<int64_t>& columns) {
  std::vector<std::string> labels;
  for (const int64_t column : std::span(columns).first(std::min(columns.size(), kMostNames)))
    labels.push_back(info.Label(column));
  if (columns.size() > kMostNames)
    labels.push_back(absl::StrCat(columns.size() - kMostNames, " more"));
  return absl::StrJoin(labels, ", ");
}

// Those of `map`, then the future's further columns in pairs.
std::vector<std::vector<int64_t>> MapAxes(const ModelInfo& info,
                                          const std::vector<int64_t>& first) {
  std::vector<std::vector<int64_t>> axes = {first};
  std::vector<int64_t> rest = info.layout.future_columns;
  std::erase_if(rest, [&](int64_t column) { return std::ranges::contains(first, column); });
  for (size_t i = 0; i < rest.size() && axes.size() < kMostMaps; i += 2)
    axes.push_back(i + 1 < rest.size() ? std::vector{rest[i], rest[i + 1]}
                                       : std::vector{first[0], rest[i]});
  return axes;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> ModelFacts(const ModelInfo& info) {
  std::vector<std::pair<std::string, std::string>> facts;
  if (const CellLayout& layout = info.layout; !info.settings.is_gaussian()) {
    facts.emplace_back("The future",
                       absl::StrCat(layout.live_cells + layout.dead_cells, " cells over ",
                                    Labels(info, layout.future_columns)));
    std::vector<int64_t> idle = info.FutureColumns();
    std::erase_if(
        idle, [&](int64_t column) { return std::ranges::contains(layout.future_columns, column); });
    if (!idle.empty()) facts.emplace_back("Left out, as no action moves them", Labels(info, idle));
    if (layout.choices > 0) facts.emplace_back("Discrete actions", absl::StrCat(layout.choices));
    if (layout.states > 0)
      facts.emplace_back("Discrete states", absl::StrCat(layout.states, ", solved exactly"));
  }
  facts.append_range(info.verdict.Answers());
  return facts;
}

absl::StatusOr<std::string> ModelReport(const Model& model, const Sources& data,
                                        const std::string& observations,
                                        const std::stop_token& stop) {
  const ModelInfo& info = model.info();
  ASSIGN_OR_RETURN(const World* world, OptionalWorld(info.env));
  const PlacedModel placed{.model = model, .world = world};
  ASSIGN_OR_RETURN(const StateStream stream, OpenStatesFor(model, data, observations, stop));
  ASSIGN_OR_RETURN(const Matrix states, ReadThinned(stream, stop));
  ASSIGN_OR_RETURN(const std::vector<float> values, model.Empowerment(states));
  const auto [least, most] = std::ranges::minmax(values);

  Page page("Empowerment in " + fs::path(NameOf(data)).filename().string());
  const std::string problems = info.verdict.Problems();
  page.AddFacts({{"Verdict", problems.empty() ? "No problem was found."
                                              : "Do not trust this model. " + problems},
                 {"Model", absl::StrCat(model.id(), ", after ", info.updates_done, " updates")},
                 {"Ê in nats", absl::StrFormat("%.2f on average, from %.2f to %.2f",
                                               info.mean_empowerment, least, most)},
                 {"Dead ends in the log", absl::StrCat(info.dead_ends)}});
  page.AddFacts(ModelFacts(info));
  ASSIGN_OR_RETURN(const std::vector<int64_t> first, AxesOf("", placed));
  for (const std::vector<int64_t>& axes : MapAxes(info, first)) {
    const EmpowermentMap map = MapOf(placed, axes, states, values);
    page.AddPicture(absl::StrCat("Ê over ", map.x_label, " and ", map.y_label),
                    "The mean over the log's states in each square. Blank squares have none.",
                    DrawMap(map, "Empowerment"));
  }
  return page.Html();
}

}  // namespace empower
