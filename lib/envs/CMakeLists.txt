empower_library(envs empower_base mujoco::mujoco)
file(GLOB maze_sources CONFIGURE_DEPENDS maze/*.cc)
target_sources(empower_envs PRIVATE ${maze_sources})
empower_embed(empower_envs AntExpertWeights ${CMAKE_CURRENT_SOURCE_DIR}/maze/ant_expert.safetensors)
