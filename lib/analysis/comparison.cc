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

Figure RunRecord::SuccessAt(double env_steps) const {
  CurvePoint point = curve.begin()->second;
  for (const auto& [update, next] : curve) {
    if (next.env_steps <= env_steps) {
      point = next;
    } else if (point.env_steps < env_steps) {
      point.success = std::lerp(point.success, next.success,
                                (env_steps - point.env_steps) / (next.env_steps - point.env_steps));
      break;
    }
  }
  return {.value = point.success, .deviation = std::sqrt(VarianceOf(point))};
}

Figure RunRecord::FinalSuccess() const { return SuccessAt(curve.rbegin()->second.env_steps); }

// By the trapezoid rule, since an extended run's evaluations are not evenly spaced.
Figure RunRecord::MeanSuccess() const {
  const double length = curve.rbegin()->second.env_steps - curve.begin()->second.env_steps;
  if (length <= 0) return FinalSuccess();
  double mean = 0;
  double variance = 0;
  for (auto point = curve.begin(); point != curve.end(); ++point) {
    const auto before = point == curve.begin() ? point : std::prev(point);
    const auto after = std::next(point) == curve.end() ? point : std::next(point);
    const double weight = (after->second.env_steps - before->second.env_steps) / (2 * length);
    mean += weight * point->second.success;
    variance += weight * weight * VarianceOf(point->second);
  }
  return {.value = mean, .deviation = std::sqrt(variance)};
}

std::optional<double> RunRecord::StepsToReach(double level) const {
  for (const auto& [update, point] : curve) {
    if (point.success >= level) return point.env_steps;
  }
  return std::nullopt;
}

Figure CoverageOf(const Path& visits, const std::vector<Area>& cells) {
  const auto visited = [&](const Area& cell) {
    return std::ranges::any_of(visits, [&](Point point) { return cell.Contains(point); });
  };
  const double one_cell = 1 / static_cast<double>(cells.size());
  return {.value = one_cell * static_cast<double>(std::ranges::count_if(cells, visited)),
          .deviation = one_cell};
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
  std::vector<std::pair<double, Interval>> curve;
  std::vector<Figure> figures(runs.size());
  for (const auto& [update, point] : runs.front().curve) {
    for (size_t i = 0; i < runs.size(); ++i) figures[i] = runs[i].SuccessAt(point.env_steps);
    curve.emplace_back(point.env_steps, IntervalOf(figures));
  }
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
