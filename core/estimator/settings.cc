#include "core/estimator/settings.h"

namespace empower {

void EstimatorSettings::Bind(SettingsTable& table) {
  table.Add("estimator.model", model, {"cells", "gaussian"},
            "futures as shares of cells, or as the paper's Gaussians");
  table.Add("estimator.updates", updates, {1, 1e10}, "length of training", kNotOnLearning);
  table.Add("estimator.threads", threads, {0, 1024}, "most cores to train on; 0 is all",
            kNotOnLearning);
  table.Add("estimator.checkpoint_seconds", checkpoint_seconds, {0.1, 1e6},
            "time between checkpoints", kNotOnLearning);
  table.Add("estimator.skills", skills, {2, 256}, "K; Ê lies between 0 and ln K");
  table.Add("estimator.width", width, {2, 2048}, "units in each hidden layer");
  table.Add("estimator.depth", depth, {1, 8}, "hidden layers");
  table.Add("estimator.embedding_size", embedding_size, {1, 1024},
            "d, the size of the last hidden values, or of φ and ψ");
  table.Add("estimator.cells", cells, {2, 512}, "cells: C, the futures that are told apart");
  table.Add("estimator.moves", moves, {2, 64}, "cells: M, the actions that skills choose among");
  table.Add("estimator.standardise", standardise,
            "gaussian: scale observations by the data's statistics");
  table.Add("estimator.position_octaves", position_octaves, {0, 8},
            "frequencies of sine and cosine features of positions");
  table.Add("estimator.future", future, {"position", "state"},
            "what counts as the future: position (if known) or state");
  table.Add("estimator.discount", discount, {0.01, 0.9999}, "γ, how far the future reaches");
  table.Add("estimator.batch_size", batch_size, {2, 8192}, "transitions in an update");
  table.Add("estimator.learning_rate", learning_rate, {0, 1}, "Adam's step size");
  table.Add("estimator.polyak", polyak, {0, 1}, "rate at which target networks follow");
  table.Add("estimator.cloning_weight", cloning_weight, {1e-9, 100},
            "gaussian: α, the pull of skills towards the data's actions");
  table.Add("estimator.skill_spread", skill_spread, {0, 100},
            "gaussian: α adapts to let skills vary this many times the data's variance; 0 fixes α");
  table.Add("estimator.behaviour_updates", behaviour_updates, {1, 1e6},
            "length of each short fit before and after the main training");
  table.Add("estimator.readout_draws", readout_draws, {1, 4096},
            "gaussian: antithetic pairs for Ê; raised to min(d, K)");
  table.Add("estimator.shuffle_actions", shuffle_actions,
            "a control: mix actions across rows, so Ê should be 0");
  table.AddUnlisted("estimator.position_gain", position_gain, {0.01, 100});
  table.AddUnlisted("estimator.action_noise", action_noise, {0, 1});
  table.AddUnlisted("estimator.policy_states", policy_states, {1, 1024});
  table.AddUnlisted("estimator.policy_skills", policy_skills, {1, 256});
  table.AddUnlisted("estimator.policy_draws", policy_draws, {1, 64});
}

SettingValues GaussianDefaults() {
  return {{"estimator.model", "gaussian"},      {"estimator.depth", "3"},
          {"estimator.embedding_size", "32"},   {"estimator.batch_size", "256"},
          {"estimator.learning_rate", "0.001"}, {"estimator.polyak", "0.05"},
          {"estimator.updates", "24000"}};
}

}  // namespace empower
