#include "lib/envs/maze/layout.h"

#include <absl/base/no_destructor.h>
#include <absl/strings/str_cat.h>

#include <cmath>
#include <queue>

namespace empower {
namespace {

// How far from an entrance's centre a state counts as near it.
constexpr double kNearEntrance = 2.5;

Box Around(Cell cell, double radius) {
  const auto [x, y] = cell.centre();
  return {.low = {.x = x - radius, .y = y - radius}, .high = {.x = x + radius, .y = y + radius}};
}

Area AreaOf(Cell cell) {
  return {.name = absl::StrCat("(", cell.row, ",", cell.column, ")"),
          .box = Around(cell, kCellSize / 2)};
}

Area Disc(std::string name, Cell cell, double radius) {
  return {.name = std::move(name), .box = Around(cell, radius), .round = true};
}

}  // namespace

Cell Cell::At(Point position) {
  return {.row = static_cast<int>(std::floor((position.y / kCellSize) + 1.5)),
          .column = static_cast<int>(std::floor((position.x / kCellSize) + 1.5))};
}

std::array<Cell, 4> Cell::Neighbours() const {
  return {{{row - 1, column}, {row, column - 1}, {row + 1, column}, {row, column + 1}}};
}

bool Layout::IsWall(Cell cell) const {
  return cell.row >= 0 && cell.row < std::ssize(grid) && cell.column >= 0 &&
         cell.column < std::ssize(grid[0]) && grid[cell.row][cell.column] == '#';
}

bool Layout::IsCorridor(Cell cell) const {
  const auto [up, left, down, right] = cell.Neighbours();
  return IsWall(up) == IsWall(down) && IsWall(left) == IsWall(right) && IsWall(up) != IsWall(left);
}

std::vector<Cell> Layout::CellsMarked(std::string_view marks) const {
  std::vector<Cell> cells;
  for (int row = 0; row < std::ssize(grid); ++row) {
    for (int column = 0; column < std::ssize(grid[row]); ++column) {
      if (marks.contains(grid[row][column])) cells.push_back({row, column});
    }
  }
  return cells;
}

std::map<Cell, int> Layout::Distances(Cell origin) const {
  std::map<Cell, int> distances = {{origin, 0}};
  for (std::queue<Cell> frontier({origin}); !frontier.empty(); frontier.pop()) {
    const int next = distances[frontier.front()] + 1;
    for (const Cell cell : frontier.front().Neighbours()) {
      if (!IsWall(cell) && distances.emplace(cell, next).second) frontier.push(cell);
    }
  }
  return distances;
}

FloorPlan Layout::Plan() const {
  FloorPlan plan;
  for (const Cell cell : CellsMarked("#")) plan.walls.push_back(AreaOf(cell).box);
  plan.bounds = {.low = plan.walls.front().low, .high = plan.walls.back().high};
  for (const Cell cell : FreeCells()) plan.cells.push_back(AreaOf(cell));
  for (const auto& [kind, cells] : landmarks) {
    Landmark& landmark = plan.landmarks.emplace_back(kind);
    for (const Cell cell : cells) landmark.areas.push_back(AreaOf(cell));
  }

  Landmark entrances{.name = "entrances"};
  for (const Cell cell : CellsMarked("I")) {
    plan.markers.push_back(Disc("in", cell, kTeleportRadius));
    entrances.areas.push_back(Disc(AreaOf(cell).name, cell, kNearEntrance));
  }
  for (const Cell cell : CellsMarked("O")) plan.markers.push_back(Disc("out", cell, 1));
  if (!entrances.areas.empty()) plan.landmarks.push_back(entrances);
  return plan;
}

const std::vector<Layout>& Layouts() {
  // clang-format off
  static const absl::NoDestructor<std::vector<Layout>> kLayouts({
      {.name = "medium",
       .grid = {"########",
                "#..##..#",
                "#..#...#",
                "##...###",
                "#..#...#",
                "#.#..#.#",
                "#...#..#",
                "########"},
       .tasks = {{{1, 1}, {6, 6}}, {{6, 1}, {1, 6}}, {{5, 3}, {4, 2}}, {{6, 5}, {6, 1}},
                 {{2, 6}, {1, 1}}},
       .landmarks = {{"junctions", {{3, 2}, {3, 4}, {4, 4}}},
                     {"corners", {{1, 1}, {1, 6}, {5, 6}, {6, 5}, {6, 6}}}}},
      {.name = "large",
       .grid = {"############",
                "#....#.....#",
                "#.##.#.#.#.#",
                "#......#...#",
                "#.####.###.#",
                "#..#.#.....#",
                "##.#.#.#.###",
                "#..#...#...#",
                "############"},
       .tasks = {{{1, 1}, {7, 10}}, {{5, 4}, {7, 1}}, {{7, 4}, {1, 10}}, {{3, 8}, {5, 4}},
                 {{1, 1}, {5, 4}}}},
      {.name = "giant",
       .grid = {"################",
                "#.#......##....#",
                "#.#.##.#.#..##.#",
                "#...#..#...#...#",
                "#.###.######.#.#",
                "#...#...#....#.#",
                "###.#.#..#.#.###",
                "#...#..#...#...#",
                "#.#.#.######.#.#",
                "#.###...#...##.#",
                "#.....#...#....#",
                "################"},
       .tasks = {{{1, 1}, {10, 14}}, {{1, 14}, {10, 1}}, {{8, 14}, {1, 1}}, {{8, 3}, {5, 12}},
                 {{5, 9}, {3, 8}}},
       .navigate_steps = 2000},
      {.name = "teleport",
       .grid = {"############",
                "#.....#O#..#",
                "##.#...#..##",
                "##.###.....#",
                "#....#I#.#.#",
                "#I##.#.#.#.#",
                "#O##.#.#.#O#",
                "#....#...#.#",
                "############"},
       .tasks = {{{1, 10}, {7, 1}}, {{1, 1}, {7, 10}}, {{5, 6}, {7, 10}}, {{7, 1}, {7, 10}},
                 {{5, 6}, {7, 1}}}},
  });
  // clang-format on
  return *kLayouts;
}

const Layout& Arena() {
  static const absl::NoDestructor<Layout> kArena(
      Layout{.name = "arena",
             .grid = {"########", "#......#", "#......#", "#......#", "#......#", "#......#",
                      "#......#", "########"}});
  return *kArena;
}

}  // namespace empower
