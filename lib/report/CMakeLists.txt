empower_library(report empower_analysis ${CAIRO_LIBRARY})
