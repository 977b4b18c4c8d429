#include "app/inspect.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <numeric>

#include "app/inputs.h"
#include "lib/base/json.h"
#include "lib/data/moments.h"
#include "lib/logs/load.h"

namespace empower {
namespace {

// Adds a table of the columns to `text`, and returns the same as JSON.
Json DescribeColumns(std::string_view heading, const Matrix& rows, std::vector<std::string> names,
                     std::string& text) {
  const Moments moments = Moments::Of(rows);
  names.resize(rows.columns);
  absl::StrAppendFormat(&text, "\n%-24s %11s %11s %11s %11s\n", heading, "mean", "deviation",
                        "least", "greatest");
  Json columns;
  for (int64_t i = 0; i < rows.columns; ++i) {
    absl::StrAppendFormat(&text, "%4d %-19s %11.4g %11.4g %11.4g %11.4g%s\n", i, names[i],
                          moments.mean[i], moments.deviation[i], moments.low[i], moments.high[i],
                          moments.deviation[i] == 0 ? "  constant" : "");
    columns.push_back({{"name", names[i]},
                       {"mean", moments.mean[i]},
                       {"deviation", moments.deviation[i]},
                       {"low", moments.low[i]},
                       {"high", moments.high[i]}});
  }
  return columns;
}

}  // namespace

absl::StatusOr<Result> InspectRequest::Run(const std::stop_token& stop) const {
  ASSIGN_OR_RETURN(const Dataset dataset, LoadDataset(data, reading, stop));
  std::vector<int64_t> lengths(dataset.episode_ends.size());
  std::adjacent_difference(dataset.episode_ends.begin(), dataset.episode_ends.end(),
                           lengths.begin());
  const auto [shortest, longest] = std::ranges::minmax(lengths);
  const int64_t transitions = dataset.observations.rows() - std::ssize(lengths);
  const std::string id = dataset.Id();

  std::string text =
      absl::StrFormat("%s: dataset %s, %d transitions in %d episodes of %d to %d steps\n",
                      NameOf(data), id, transitions, lengths.size(), shortest - 1, longest - 1);
  std::vector<std::string> notes = dataset.notes;
  notes.append_range(dataset.judgements);
  if (!dataset.action_names.empty())
    notes.push_back("actions, numbered from 0: " + absl::StrJoin(dataset.action_names, ", "));
  for (const std::string& note : notes) absl::StrAppend(&text, "  ", note, "\n");
  const Json observations =
      DescribeColumns("observation", dataset.observations, dataset.observation_names, text);
  const Json actions = DescribeColumns("action", dataset.actions, {}, text);
  return Result{.json = Json{{"data_id", id},
                             {"episodes", lengths.size()},
                             {"transitions", transitions},
                             {"dead_ends", dataset.dead_ends.size()},
                             {"action_names", dataset.action_names},
                             {"observation_size", dataset.observations.columns},
                             {"action_size", dataset.actions.columns},
                             {"notes", notes},
                             {"observations", observations},
                             {"actions", actions}}
                            .dump(-1, ' ', false, Json::error_handler_t::replace),
                .text = text};
}

}  // namespace empower
