empower_library(report empower_analysis ${CAIRO_LIBRARY} Freetype::Freetype)
find_file(FONT_FILE Ubuntu-R.ttf PATH_SUFFIXES fonts REQUIRED)
empower_embed(empower_report FontFile ${FONT_FILE})
