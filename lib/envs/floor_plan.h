#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/geometry.h"

namespace empower {

// A named part of the floor: a box or, if `round`, the disc inside it.
struct Area {
  std::string name;
  Box box;
  bool round = false;

  bool Contains(Point p) const {
    return round ? Length(p - box.centre()) <= box.width() / 2 : box.Contains(p);
  }
};

// Areas of one kind, such as "junctions", over which empowerment is worth summarising.
struct Landmark {
  std::string name;
  std::vector<Area> areas;
};

// A world seen from above, for pictures and statistics. Agents never see it.
struct FloorPlan {
  Box bounds;
  std::vector<Box> walls;
  std::vector<Area> cells;    // They tile the free floor.
  std::vector<Area> markers;  // Drawn with their names.
  std::vector<Landmark> landmarks;

  // The number of the cell that holds `p`, or the number of cells if none does.
  int64_t CellAt(Point p) const {
    return std::ranges::find_if(cells, [&](const Area& cell) { return cell.Contains(p); }) -
           cells.begin();
  }
};

// An open floor, cut into `rows` × `columns` cells that are named from (1,1).
FloorPlan GridPlan(Box bounds, int rows, int columns);

}  // namespace empower
