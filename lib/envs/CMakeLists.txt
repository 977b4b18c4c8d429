empower_library(envs empower_base mujoco::mujoco PkgConfig::libzip)
empower_multiversioned(maze/contact_solver.cc)
empower_embed(empower_envs AntExpertWeights ${CMAKE_CURRENT_SOURCE_DIR}/maze/ant_expert.safetensors)
