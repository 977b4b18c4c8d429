#include "lib/analysis/comparison.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>
#include <limits>
#include <ranges>

#include "lib/base/statistics.h"

namespace empower {
namespace {

// Of a rate over a number of episodes. One success and one failure are added, so it is never 0.
double VarianceOf(const CurvePoint& point) {
  const auto episodes = static_cast<double>(point.episodes);
  const double rate = ((point.success * episodes) + 1) / (episodes + 2);
  return rate * (1 - rate) / episodes;
}

// Of a range of figures, one for each seed.
Interval IntervalOf(const std::ranges::range auto& figures) {
  std::vector<double> values;
  std::vector<double> variances;
  for (const Figure& figure : figures) {
    values.push_back(figure.value);
    variances.push_back(figure.deviation * figure.deviation);
  }
  return Interval::Of(values, std::sqrt(Mean(variances)));
}

}  // namespace

Interval Interval::Of(std::span<const double> values, double least_deviation) {
  const double mean = Mean(values);
  if (values.size() < 2) return {.mean = mean, .margin = std::numeric_limits<double>::infinity()};
  const auto count = static_cast<double>(values.size());
  const double deviation =
      std::max(std::sqrt(boost::math::statistics::sample_variance(values)), least_deviation);
  const double t = quantile(boost::math::students_t(count - 1), 0.975);
  return {.mean = mean, .margin = t * deviation / std::sqrt(count)};
}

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
  return IntervalOf(std::views::transform(runs, measure));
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
  for (const auto& point : std::views::values(runs.front().curve)) {
    const auto success = [&](const RunRecord& run) { return run.SuccessAt(point.env_steps); };
    curve.emplace_back(point.env_steps, IntervalOf(std::views::transform(runs, success)));
  }
  return curve;
}

std::optional<double> MethodRecord::StepsToReach(double level) const {
  std::vector<double> steps(runs.size());
  std::ranges::transform(runs, steps.begin(), [&](const RunRecord& run) {
    return run.StepsToReach(level).value_or(std::numeric_limits<double>::infinity());
  });
  const double median = boost::math::statistics::median(steps);
  return std::isfinite(median) ? std::optional(median) : std::nullopt;
}

Path MethodRecord::Visits() const {
  return {std::from_range, runs | std::views::transform(&RunRecord::visits) | std::views::join};
}

double MethodRecord::ShareOfVisits(const std::vector<Area>& areas) const {
  const auto inside = [&](Point point) {
    return std::ranges::any_of(areas, [&](const Area& area) { return area.Contains(point); });
  };
  const Path visits = Visits();
  return static_cast<double>(std::ranges::count_if(visits, inside)) /
         std::max(static_cast<double>(visits.size()), 1.0);
}

}  // namespace empower
