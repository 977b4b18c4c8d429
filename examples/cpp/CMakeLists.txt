cmake_minimum_required(VERSION 4.4)
project(score_one CXX)

find_package(empower 0.1 REQUIRED)
add_executable(score_one score_one.cc)
target_link_libraries(score_one PRIVATE empower::estimator)
