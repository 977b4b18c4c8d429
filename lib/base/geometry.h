#pragma once

#include <cmath>
#include <vector>

namespace empower {

struct Point {
  double x = 0;
  double y = 0;

  friend Point operator-(Point a, Point b) { return {.x = a.x - b.x, .y = a.y - b.y}; }
  bool operator==(const Point&) const = default;
};

inline double Length(Point p) { return std::hypot(p.x, p.y); }

using Path = std::vector<Point>;

// An axis-aligned rectangle that includes its low edges and excludes its high ones.
struct Box {
  Point low;
  Point high;

  double width() const { return high.x - low.x; }
  double height() const { return high.y - low.y; }
  Point centre() const { return {.x = (low.x + high.x) / 2, .y = (low.y + high.y) / 2}; }
  bool Contains(Point p) const {
    return p.x >= low.x && p.x < high.x && p.y >= low.y && p.y < high.y;
  }
};

}  // namespace empower
