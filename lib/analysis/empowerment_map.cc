#include "lib/analysis/empowerment_map.h"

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

}  // namespace empower
