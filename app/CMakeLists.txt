empower_library(app
  empower_actor_service empower_estimator_service empower_learner_service empower_replay_service
  empower_collect empower_logs empower_report)
empower_embed(empower_app PaperPreset ${PROJECT_SOURCE_DIR}/configs/paper.yaml)
empower_embed(empower_app CubePreset ${PROJECT_SOURCE_DIR}/configs/cube.yaml)
