#include "lib/analysis/comparison.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lib/base/statistics.h"

namespace empower {
namespace {

// Of a rate over a number of episodes. One success and one failure are added, so it is never 0.
double VarianceOf(const CurvePoint& point) {
  const auto episodes = static_cast<double>(point.episodes);
  const double rate = ((point.success * episodes) + 1) / (episodes + 2);
  return rate * (1 - rate) / episodes;
}

Interval IntervalOf(const std::vector<Figure>& figures) {
  std::vector<double> values;
  std::vector<double> variances;
  for (const Figure& figure : figures) {
    values.push_back(figure.value);
    variances.push_back(figure.deviation * figure.deviation);
  }
  return Interval::Of(values, std::sqrt(Mean(variances)));
}

}  // namespace

Figure RunRecord::FinalSuccess() const {
  const CurvePoint& last = curve.rbegin()->second;
  return {.value = last.success, .deviation = std::sqrt(VarianceOf(last))};
}

Figure RunRecord::MeanSuccess() const {
  double sum = 0;
  double variance = 0;
  for (const auto& [update, point] : curve) {
    sum += point.success;
    variance += VarianceOf(point);
  }
  const auto count = static_cast<double>(curve.size());
  return {.value = sum / count, .deviation = std::sqrt(variance) / count};
}

std::optional<double> RunRecord::StepsToReach(double level) const {
  for (const auto& [update, point] : curve) {
    if (point.success >= level) return point.env_steps;
  }
  return std::nullopt;
}

double CoverageOf(const Path& visits, const std::vector<Area>& cells) {
  const auto visited = [&](const Area& cell) {
    return std::ranges::any_of(visits, [&](Point point) { return cell.Contains(point); });
  };
  return static_cast<double>(std::ranges::count_if(cells, visited)) /
         static_cast<double>(cells.size());
}

Interval MethodRecord::Summarise(Measure measure) const {
  std::vector<Figure> figures(runs.size());
  std::ranges::transform(runs, figures.begin(), measure);
  return IntervalOf(figures);
}

Interval MethodRecord::DifferenceFrom(const MethodRecord& other, Measure measure) const {
  std::vector<Figure> differences(runs.size());
  for (size_t i = 0; i < runs.size(); ++i) {
    const Figure own = (runs[i].*measure)();
    const Figure theirs = (other.runs.at(i).*measure)();
    differences[i] = {.value = own.value - theirs.value,
                      .deviation = std::hypot(own.deviation, theirs.deviation)};
  }
  return IntervalOf(differences);
}

std::vector<std::pair<double, Interval>> MethodRecord::Curve() const {
  std::map<int64_t, std::pair<std::vector<double>, std::vector<Figure>>> by_update;
  for (const RunRecord& run : runs) {
    for (const auto& [update, point] : run.curve) {
      by_update[update].first.push_back(point.env_steps);
      by_update[update].second.push_back(
          {.value = point.success, .deviation = std::sqrt(VarianceOf(point))});
    }
  }
  std::vector<std::pair<double, Interval>> curve;
  curve.reserve(by_update.size());
  for (const auto& [update, points] : by_update)
    curve.emplace_back(Mean(points.first), IntervalOf(points.second));
  return curve;
}

std::optional<double> MethodRecord::StepsToReach(double level) const {
  std::vector<double> steps(runs.size());
  std::ranges::transform(runs, steps.begin(), [&](const RunRecord& run) {
    return run.StepsToReach(level).value_or(std::numeric_limits<double>::infinity());
  });
  std::ranges::sort(steps);
  const double median = (steps[(steps.size() - 1) / 2] + steps[steps.size() / 2]) / 2;
  return std::isfinite(median) ? std::optional(median) : std::nullopt;
}

double MethodRecord::ShareOfVisits(const std::vector<Area>& areas) const {
  double inside = 0;
  double all = 0;
  for (const RunRecord& run : runs) {
    for (const Point point : run.visits) {
      ++all;
      if (std::ranges::any_of(areas, [&](const Area& area) { return area.Contains(point); }))
        ++inside;
    }
  }
  return inside / std::max(all, 1.0);
}

}  // namespace empower
