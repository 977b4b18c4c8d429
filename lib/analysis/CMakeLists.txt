empower_library(analysis empower_envs)
target_include_directories(empower_analysis SYSTEM PRIVATE ${BOOST_HEADERS})
