#include "lib/report/pictures.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <ranges>
#include <utility>

#include "lib/report/plot.h"

namespace empower {
namespace {

constexpr Colour kBlue = Colour::FromHex(0x1f6fb5);
constexpr Colour kPink = Colour::FromHex(0xff4f7b);

// A colour from around the hue circle.
Colour Hue(double turns) {
  const auto wave = [&](double phase) {
    return 0.45 + (0.42 * std::cos(2 * std::numbers::pi * (turns + phase)));
  };
  return {.red = wave(0), .green = wave(2.0 / 3), .blue = wave(1.0 / 3), .opacity = 0.8};
}

// Okabe and Ito's colours, which the colour-blind can tell apart.
Colour ColourOf(size_t method, double opacity = 1) {
  constexpr std::array kColours = {0x000000, 0x0072b2, 0xd55e00, 0x009e73,
                                   0xcc79a7, 0xe69f00, 0x56b4e9};
  return Colour::FromHex(kColours[method % kColours.size()], opacity);
}

// A box around the points, which is never flat.
Box BoundsOf(const Path& points) {
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [bottom, top] = std::ranges::minmax(points, {}, &Point::y);
  const auto margin = [](double extent) { return extent > 0 ? 0.02 * extent : 1; };
  const Point pad{.x = margin(right.x - left.x), .y = margin(top.y - bottom.y)};
  return {.low = {.x = left.x - pad.x, .y = bottom.y - pad.y},
          .high = {.x = right.x + pad.x, .y = top.y + pad.y}};
}

struct Bin {
  Box box;
  double sum = 0;
  double count = 0;

  double mean() const { return sum / count; }
};

// Cuts `area` into boxes of one `size`, and adds up the points' values in each that has any.
std::vector<Bin> Bins(const Path& points, const std::vector<double>& values, Box area, Point size) {
  std::map<std::pair<double, double>, Bin> grid;
  for (const auto& [point, value] : std::views::zip(points, values)) {
    if (!area.Contains(point)) continue;
    const double column = std::floor((point.x - area.low.x) / size.x);
    const double row = std::floor((point.y - area.low.y) / size.y);
    Bin& bin = grid[{column, row}];
    bin.box = FrameAt({.x = area.low.x + (column * size.x), .y = area.low.y + (row * size.y)},
                      size.x, size.y);
    bin.sum += value;
    ++bin.count;
  }
  return {std::from_range, std::views::values(grid)};
}

// From the 2nd to the 98th percentile, but wide enough that a flat map looks flat.
std::pair<double, double> ColourRange(std::vector<Bin> bins) {
  constexpr double kLeastRange = 0.25;
  if (bins.empty()) return {0, kLeastRange};
  std::ranges::sort(bins, {}, &Bin::mean);
  const double low = bins[bins.size() / 50].mean();
  return {low, std::max(bins[bins.size() * 49 / 50].mean(), low + kLeastRange)};
}

void DrawColourScale(Canvas& canvas, Box frame, double low, double high) {
  const Plot scale{.canvas = canvas, .frame = frame, .data = FrameAt({.y = low}, 1, high - low)};
  constexpr int kBands = 128;
  for (int band = 0; band < kBands; ++band) {
    const double fraction = static_cast<double>(band) / kBands;
    scale.Fill({.low = {.y = std::lerp(low, high, fraction)}, .high = scale.data.high},
               Viridis(fraction));
  }
  for (const double tick : Ticks(low, high)) {
    canvas.Text(scale.ToFrame({.x = 1.3, .y = tick}), absl::StrFormat("%.2f", tick), 0, 11);
  }
  canvas.Text({.x = frame.low.x, .y = frame.low.y - 13}, "Ê (nats)", 0);
}

// From 1/100 to 100 times the share that an even spread over the plot would give.
void DrawDensity(const Plot& plot, const Path& visits) {
  const double side = plot.data.height() / 36;
  const double even =
      static_cast<double>(visits.size()) * side * side / (plot.data.width() * plot.data.height());
  const std::vector<double> ones(visits.size(), 1);
  for (const Bin& bin : Bins(visits, ones, plot.data, {.x = side, .y = side}))
    plot.Fill(bin.box, Viridis(0.5 + (std::log10(bin.count / even) / 4)));
}

// Draws the axes and a grid for success against environment steps, up to `last_steps`.
Plot SuccessPlot(Canvas& canvas, Box frame, double last_steps) {
  const Point end{.x = std::max(last_steps, 1.0), .y = 1};
  const Plot plot{.canvas = canvas, .frame = frame, .data = {.high = end}};
  for (const double y : Ticks(0, 1))
    plot.Line({{.y = y}, {.x = end.x, .y = y}}, Colour::FromHex(0xe3e6ea), 1);
  plot.Axes("environment steps", "success");
  return plot;
}

void DrawBand(const Plot& plot, const MethodRecord& method, Colour colour) {
  Path outline;
  for (const auto& [steps, success] : method.Curve()) {
    outline.insert(outline.begin(),
                   plot.ToFrame({.x = steps, .y = std::max(success.mean - success.margin, 0.0)}));
    outline.push_back(
        plot.ToFrame({.x = steps, .y = std::min(success.mean + success.margin, 1.0)}));
  }
  if (method.runs.size() > 1) plot.canvas.FillPolygon(outline, colour);
}

constexpr double kScaleRoom = 84;  // Right of a map.

Box MapFrame(const EmpowermentMap& map) {
  return map.plan.cells.empty() ? FrameAt(kMargin, 480, 480) : FloorFrame(map.plan, kMargin, 480);
}

Plot PlotMap(Canvas& canvas, const EmpowermentMap& map, const std::string& title) {
  const Box frame = MapFrame(map);
  const Plot plot{.canvas = canvas,
                  .frame = frame,
                  .data = map.plan.cells.empty() ? BoundsOf(map.positions) : map.plan.bounds};
  constexpr double kBinPoints = 7.5;
  const Point size{.x = plot.data.width() * kBinPoints / frame.width(),
                   .y = plot.data.height() * kBinPoints / frame.height()};
  const std::vector<Bin> bins = Bins(map.positions, map.values, plot.data, size);
  const auto [low, high] = ColourRange(bins);
  for (const Bin& bin : bins) plot.Fill(bin.box, Viridis((bin.mean() - low) / (high - low)));
  plot.Floor(map.plan, kPink);
  plot.Axes(map.x_label, map.y_label);
  plot.Title(title);
  DrawColourScale(canvas, FrameAt({.x = frame.high.x + 20, .y = frame.low.y}, 16, frame.height()),
                  low, high);
  return plot;
}

void PlotSkills(const Plot& plot, const FloorPlan& plan, const std::vector<Path>& paths,
                double longest_step) {
  plot.Floor(plan, kInk);
  for (double skill = 0; const Path& path : paths)
    plot.Trail(path, Hue(skill++ / static_cast<double>(paths.size())), 0.7, longest_step);
}

}  // namespace

std::string DrawMap(const EmpowermentMap& map, const std::string& title) {
  const Box frame = MapFrame(map);
  Canvas canvas(frame.high.x + kScaleRoom, frame.high.y + kMargin.y);
  PlotMap(canvas, map, title);
  return canvas.ToPng();
}

std::string DrawSkillsBesideMap(const EmpowermentMap& map,
                                const std::vector<CellRollouts>& rollouts) {
  const Box frame = MapFrame(map);
  const double side = std::ceil(std::sqrt(static_cast<double>(rollouts.size())));
  const double pitch = (frame.height() + kMargin.y + 20) / side;
  Canvas canvas(frame.high.x + kScaleRoom + (side * pitch), frame.high.y + kMargin.y);
  const Plot whole = PlotMap(canvas, map, "Empowerment, and where the skills started");
  for (const auto [i, start] : std::views::enumerate(rollouts)) {
    const auto index = static_cast<double>(i);
    const Point corner{.x = frame.high.x + kScaleRoom + (std::fmod(index, side) * pitch),
                       .y = kMargin.y + (std::floor(index / side) * pitch)};
    const Plot panel{
        .canvas = canvas, .frame = FrameAt(corner, pitch - 12, pitch - 28), .data = whole.data};
    panel.Fill(panel.data, Colour::FromHex(0xf2f4f7));
    PlotSkills(panel, map.plan, start.paths, /*longest_step=*/0.4);
    panel.Title(
        absl::StrFormat("%d:  Ê %.2f, measured %.2f", i + 1, start.estimated, start.measured),
        std::min(11.0, 33 / side));
    canvas.Disc(panel.ToFrame(start.paths[0][0]), 3, kInk);
    canvas.Disc(whole.ToFrame(start.paths[0][0]), 8, Colour::FromHex(0xffffff));
    canvas.Text(whole.ToFrame(start.paths[0][0]), absl::StrCat(i + 1), 0.5, 11);
  }
  return canvas.ToPng();
}

std::string DrawSkills(const FloorPlan& plan, const std::vector<CellRollouts>& rollouts) {
  const Box panel = FloorFrame(plan, {}, 150);
  constexpr double kTitleWidth = 160;
  const Point pitch{.x = std::max(panel.width(), kTitleWidth) + 10, .y = panel.height() + 30};
  const double columns = std::max(std::floor(1130 / pitch.x), 1.0);
  Canvas canvas((columns * pitch.x) + 10,
                (std::ceil(static_cast<double>(rollouts.size()) / columns) * pitch.y) + 10);
  for (size_t cell = 0; cell < rollouts.size(); ++cell) {
    const auto index = static_cast<double>(cell);
    const Point corner{.x = 5 + ((std::fmod(index, columns) + 0.5) * pitch.x) - (panel.width() / 2),
                       .y = 30 + (std::floor(index / columns) * pitch.y)};
    const Plot plot{
        .canvas = canvas, .frame = FloorFrame(plan, corner, panel.height()), .data = plan.bounds};
    PlotSkills(plot, plan, rollouts[cell].paths, Plot::kLongestStep);
    canvas.Disc(plot.ToFrame(plan.cells[cell].box.centre()), 2.5, kInk);
    plot.Title(absl::StrFormat("%s  Ê %.2f, measured %.2f", plan.cells[cell].name,
                               rollouts[cell].estimated, rollouts[cell].measured),
               10);
  }
  return canvas.ToPng();
}

std::string DrawSuccessCurve(const Path& curve) {
  const Box frame = FrameAt(kMargin, 540, 280);
  Canvas canvas(frame.high.x + 24, frame.high.y + kMargin.y);
  const Plot plot = SuccessPlot(canvas, frame, curve.back().x);
  plot.Line(curve, kBlue, 2);
  for (const Point point : curve) canvas.Disc(plot.ToFrame(point), 3, kBlue);
  plot.Title("Success with the mean action");
  return canvas.ToPng();
}

std::string DrawEpisodes(const FloorPlan& plan, const Evaluation& evaluation) {
  const Box frame = FloorFrame(plan, kMargin, 480);
  Canvas canvas(frame.high.x + 24, frame.high.y + kMargin.y);
  const Plot plot{.canvas = canvas, .frame = frame, .data = plan.bounds};
  plot.Floor(plan, kInk);
  for (const bool success : {true, false}) {  // Failures go on top, where they can be seen.
    const Colour colour = Colour::FromHex(success ? 0x1f6fb5 : 0xe8710a, 0.5);
    for (const EvaluatedEpisode& episode : evaluation.episodes) {
      if (episode.success != success) continue;
      plot.Trail(episode.path, colour, 1);
      canvas.Ring(plot.ToFrame(episode.goal), success ? 6 : 9, colour);
      if (!episode.path.empty()) canvas.Disc(plot.ToFrame(episode.path.back()), 2.5, colour);
    }
  }
  plot.Axes("x", "y");
  plot.Title("Blue paths reached their goal (ring); orange did not");
  return canvas.ToPng();
}

std::string DrawCurves(const std::vector<MethodRecord>& methods) {
  constexpr double kLegendPitch = 18;
  const Box frame = FrameAt(kMargin, 540, 280);
  Canvas canvas(frame.high.x + 24, frame.high.y + kMargin.y +
                                       (kLegendPitch * static_cast<double>(methods.size() + 1)));
  double last = 0;
  for (const MethodRecord& method : methods) last = std::max(last, method.Curve().back().first);
  const Plot plot = SuccessPlot(canvas, frame, last);
  plot.Title("Success with the mean action, and its 95% interval over seeds");
  for (size_t i = 0; i < methods.size(); ++i) DrawBand(plot, methods[i], ColourOf(i, 0.12));
  for (size_t i = 0; i < methods.size(); ++i) {
    Path line;
    for (const auto& [steps, success] : methods[i].Curve())
      line.push_back({.x = steps, .y = success.mean});
    plot.Line(line, ColourOf(i), 2);
    const double y = frame.high.y + kMargin.y + (kLegendPitch * (static_cast<double>(i) + 0.5));
    canvas.Line({{.x = kMargin.x, .y = y}, {.x = kMargin.x + 24, .y = y}}, ColourOf(i), 3);
    canvas.Text({.x = kMargin.x + 32, .y = y}, methods[i].name, 0);
  }
  return canvas.ToPng();
}

std::string DrawVisits(const FloorPlan& plan, const std::vector<MethodRecord>& methods) {
  const Box panel = FloorFrame(plan, {}, 216);
  const Point pitch{.x = std::max(panel.width(), 216.0) + 10, .y = panel.height() + 30};
  const size_t columns = std::min<size_t>(methods.size() == 4 ? 2 : 3, methods.size());
  const size_t rows = (methods.size() + columns - 1) / columns;
  Canvas canvas((static_cast<double>(columns) * pitch.x) + 10,
                (static_cast<double>(rows) * pitch.y) + 10);
  for (size_t i = 0; i < methods.size(); ++i) {
    const size_t row = i / columns;
    const Point corner{.x = 10 + (static_cast<double>(i % columns) * pitch.x),
                       .y = 30 + (static_cast<double>(row) * pitch.y)};
    const Plot plot{
        .canvas = canvas, .frame = FloorFrame(plan, corner, panel.height()), .data = plan.bounds};
    DrawDensity(plot, methods[i].Visits());
    plot.Floor(plan, kPink);
    plot.Title(methods[i].name, 11);
  }
  return canvas.ToPng();
}

}  // namespace empower
