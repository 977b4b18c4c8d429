empower_library(methods empower_agents)
# Its folders are small and share their headers, so they are compiled together.
set_target_properties(empower_methods PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0)
