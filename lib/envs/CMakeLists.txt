empower_library(envs empower_base mujoco::mujoco PkgConfig::libzip)
file(GLOB world_sources CONFIGURE_DEPENDS */*.cc)
target_sources(empower_envs PRIVATE ${world_sources})
empower_embed(empower_envs AntExpertWeights ${CMAKE_CURRENT_SOURCE_DIR}/maze/ant_expert.safetensors)
