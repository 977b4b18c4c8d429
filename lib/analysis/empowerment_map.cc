#include "lib/analysis/empowerment_map.h"

#include <algorithm>

#include "lib/base/statistics.h"

namespace empower {

std::map<std::string, double> EmpowermentMap::LandmarkMeans() const {
  std::map<std::string, double> means;
  for (const Landmark& landmark : plan.landmarks) {
    std::vector<double> area_means;
    for (const Area& area : landmark.areas) {
      std::vector<double> inside;
      for (size_t i = 0; i < positions.size(); ++i) {
        if (area.Contains(positions[i])) inside.push_back(values[i]);
      }
      if (!inside.empty()) area_means.push_back(Mean(inside));
    }
    if (!area_means.empty()) means[landmark.name] = Mean(area_means);
  }
  return means;
}

Box BoundsOf(const Path& points) {
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [bottom, top] = std::ranges::minmax(points, {}, &Point::y);
  const auto margin = [](double extent) { return extent > 0 ? 0.02 * extent : 1; };
  const Point pad{.x = margin(right.x - left.x), .y = margin(top.y - bottom.y)};
  return {.low = {.x = left.x - pad.x, .y = bottom.y - pad.y},
          .high = {.x = right.x + pad.x, .y = top.y + pad.y}};
}

}  // namespace empower
