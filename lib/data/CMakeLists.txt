empower_library(data empower_base)
