empower_library(cli
  empower_actor empower_collect empower_estimator_service empower_learner empower_replay CLI11::CLI11)
empower_embed(empower_cli PaperPreset ${PROJECT_SOURCE_DIR}/configs/paper.yaml)
empower_embed(empower_cli CubePreset ${PROJECT_SOURCE_DIR}/configs/cube.yaml)
target_compile_definitions(empower_cli PRIVATE EMPOWER_VERSION="${PROJECT_VERSION}")

add_executable(empower main.cc)
target_link_libraries(empower PRIVATE empower_cli)
install(TARGETS empower)
