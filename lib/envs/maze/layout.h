#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/envs/floor_plan.h"

namespace empower {

inline constexpr double kCellSize = 4;
inline constexpr double kTeleportRadius = 1.5;

struct Cell {
  int row = 0;
  int column = 0;

  static Cell At(Point position);
  Point centre() const { return {.x = kCellSize * (column - 1), .y = kCellSize * (row - 1)}; }
  // Up, left, down, right: the order in which ties between routes are broken.
  std::array<Cell, 4> Neighbours() const;

  auto operator<=>(const Cell&) const = default;
};

struct Route {
  Cell start;
  Cell goal;
};

// One of OGBench's mazes.
struct Layout {
  std::string name;
  // '#' is wall, '.' is free, and 'I' and 'O' are free cells with a teleport's entrance and exit.
  std::vector<std::string_view> grid;
  std::vector<Route> tasks;
  int navigate_steps = 1000;
  std::map<std::string, std::vector<Cell>> landmarks;

  // There are no walls beyond the grid.
  bool IsWall(Cell cell) const;
  // Whether a free cell has openings on two opposite sides only.
  bool IsCorridor(Cell cell) const;
  std::vector<Cell> CellsMarked(std::string_view marks) const;
  std::vector<Cell> FreeCells() const { return CellsMarked(".IO"); }
  // Path lengths in cells from `origin` to all that can be walked to, ignoring teleports.
  std::map<Cell, int> Distances(Cell origin) const;
  FloorPlan Plan() const;
};

// medium, large, giant and teleport.
const std::vector<Layout>& Layouts();

// The open floor of soccer.
const Layout& Arena();

}  // namespace empower
