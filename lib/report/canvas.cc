#include "lib/report/canvas.h"

#include <absl/log/absl_check.h>
#include <cairo/cairo-ft.h>

#include <cmath>
#include <numbers>
#include <string_view>

namespace empower {

std::string_view FontFile();

namespace {

constexpr double kPixelsPerPoint = 2;

int Pixels(double points) { return static_cast<int>(std::lround(points * kPixelsPerPoint)); }

// Embedded, so that pictures need no fonts on the machine. It lasts as long as the process.
cairo_font_face_t* Font() {
  static cairo_font_face_t* const kFont = [] {
    FT_Library library = nullptr;
    FT_Face face = nullptr;
    ABSL_CHECK_EQ(FT_Init_FreeType(&library), 0);
    ABSL_CHECK_EQ(FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(FontFile().data()),
                                     std::ssize(FontFile()), 0, &face),
                  0);
    return cairo_ft_font_face_create_for_ft_face(face, FT_LOAD_NO_HINTING);
  }();
  return kFont;
}

}  // namespace

Canvas::Canvas(double width, double height)
    : surface_(cairo_image_surface_create(CAIRO_FORMAT_RGB24, Pixels(width), Pixels(height)),
               cairo_surface_destroy),
      pen_(cairo_create(surface_.get()), cairo_destroy) {
  cairo_scale(pen_.get(), kPixelsPerPoint, kPixelsPerPoint);
  cairo_set_font_face(pen_.get(), Font());
  cairo_set_line_join(pen_.get(), CAIRO_LINE_JOIN_ROUND);
  cairo_paint(Pen(Colour::FromHex(0xffffff)));
}

cairo_t* Canvas::Pen(Colour colour, double width) {
  cairo_new_path(pen_.get());
  cairo_set_source_rgba(pen_.get(), colour.red, colour.green, colour.blue, colour.opacity);
  cairo_set_line_width(pen_.get(), width);
  return pen_.get();
}

void Canvas::Fill(Box box, Colour colour) {
  // On whole pixels, so that neighbouring boxes leave no seam.
  const auto snap = [](double points) { return Pixels(points) / kPixelsPerPoint; };
  const Point low{.x = snap(box.low.x), .y = snap(box.low.y)};
  cairo_t* pen = Pen(colour);
  cairo_rectangle(pen, low.x, low.y, snap(box.high.x) - low.x, snap(box.high.y) - low.y);
  cairo_fill(pen);
}

void Canvas::FillPolygon(const Path& corners, Colour colour) {
  cairo_t* pen = Pen(colour);
  for (const Point corner : corners) cairo_line_to(pen, corner.x, corner.y);
  cairo_fill(pen);
}

void Canvas::Line(const Path& path, Colour colour, double width) {
  cairo_t* pen = Pen(colour, width);
  for (const Point point : path) cairo_line_to(pen, point.x, point.y);
  cairo_stroke(pen);
}

void Canvas::Disc(Point centre, double radius, Colour colour) {
  cairo_arc(Pen(colour), centre.x, centre.y, radius, 0, 2 * std::numbers::pi);
  cairo_fill(pen_.get());
}

void Canvas::Ring(Point centre, double radius, Colour colour) {
  cairo_arc(Pen(colour, 1.5), centre.x, centre.y, radius, 0, 2 * std::numbers::pi);
  cairo_stroke(pen_.get());
}

void Canvas::Text(Point at, const std::string& text, double anchor, double size, Colour colour) {
  cairo_t* pen = Pen(colour);
  cairo_set_font_size(pen, size);
  cairo_text_extents_t extents;
  cairo_text_extents(pen, text.c_str(), &extents);
  cairo_move_to(pen, at.x - (anchor * extents.x_advance), at.y + (0.35 * size));
  cairo_show_text(pen, text.c_str());
}

std::string Canvas::ToPng() const {
  std::string png;
  const auto append = [](void* out, const unsigned char* bytes, unsigned int count) {
    static_cast<std::string*>(out)->append(bytes, bytes + count);
    return CAIRO_STATUS_SUCCESS;
  };
  ABSL_CHECK_EQ(cairo_surface_write_to_png_stream(surface_.get(), append, &png),
                CAIRO_STATUS_SUCCESS);
  return png;
}

}  // namespace empower
