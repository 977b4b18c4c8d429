empower_library(learner empower_agents empower_report empower_rpc)
file(GLOB method_sources CONFIGURE_DEPENDS methods/*.cc)
target_sources(empower_learner PRIVATE ${method_sources})
