empower_library(agents empower_nn)
