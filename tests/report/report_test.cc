#include <cairo/cairo.h>

#include <cstring>

#include "lib/envs/world.h"
#include "lib/report/page.h"
#include "lib/report/pictures.h"
#include "lib/report/plot.h"
#include "tests/support/testing.h"

namespace empower {
namespace {

// 0xRRGGBB at a place given in points.
uint32_t ColourAt(const std::string& png, int64_t x, int64_t y) {
  const Scratch scratch;
  Must(WriteFile(scratch / "a.png", png));
  const std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> image(
      cairo_image_surface_create_from_png((scratch / "a.png").c_str()), cairo_surface_destroy);
  uint32_t pixel = 0;
  std::memcpy(&pixel,
              cairo_image_surface_get_data(image.get()) +
                  (2 * y * cairo_image_surface_get_stride(image.get())) + (2 * x * 4),
              sizeof pixel);
  return pixel & 0xffffff;
}

TEST(PicturesTest, TheMapPutsValuesAndWallsWhereTheyBelong) {
  const EmpowermentMap map{.plan = Must(FindWorld("antmaze-medium"))->spec().plan,
                           .positions = {{.x = 0.25, .y = 0.25}, {.x = 20.25, .y = 4.25}},
                           .values = {0.5, 1.5}};
  const std::string png = DrawMap(map, "title");
  // The floor, from −6 to 26 both ways, fills 480 points from (54, 44), with y upwards.
  EXPECT_EQ(ColourAt(png, 54 + 94, 524 - 94), 0x440154);
  EXPECT_EQ(ColourAt(png, 54 + 394, 524 - 154), 0xfde725);
  EXPECT_EQ(ColourAt(png, 54 + 210, 524 - 90), 0xc4c9d1);
  EXPECT_EQ(ColourAt(png, 54 + 150, 524 - 150), 0xffffff);
}

TEST(PlotTest, TicksAreRoundAndInRange) {
  EXPECT_THAT(Ticks(-6, 26), ElementsAre(-5, 0, 5, 10, 15, 20, 25));
  EXPECT_THAT(Ticks(0, 160'000), ElementsAre(0, 50'000, 100'000, 150'000));
}

TEST(PageTest, TextStaysText) {
  const std::string text = "<script>\"$1&";
  Page page(text);
  page.AddFacts({{text, text}});
  page.AddPicture(text, text, "png");
  page.AddListing(text, text);
  EXPECT_THAT(page.Html(), AllOf(Not(HasSubstr("<script")), HasSubstr("base64,cG5n"),
                                 HasSubstr("alt=\"&lt;script&gt;&quot;$1&amp;\"")));
}

}  // namespace
}  // namespace empower
