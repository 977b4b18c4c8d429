#include "services/learner/settings.h"

#include "lib/envs/world.h"

namespace empower {

void LearnerSettings::Bind(SettingsTable& table) {
  table.Add("learner.width", width, {2, 2048}, "units in each hidden layer of actor and critic");
  table.Add("learner.depth", depth, {1, 8}, "their hidden layers");
  table.Add("learner.embedding_size", embedding_size, {1, 2048}, "d, the size of φ and ψ");
  table.Add("learner.standardise", standardise, "scale observations by the data's statistics");
  table.Add("learner.position_gain", position_gain, {0.01, 100},
            "factor on standardised positions");
  table.Add("learner.position_octaves", position_octaves, {0, 8},
            "frequencies of sine and cosine features of positions");
  table.Add("learner.goal", goal, {"position", "state"}, "what a goal is: position or state");
  table.Add("learner.batch_size", batch_size, {2, 8192}, "rows in an update");
  table.Add("learner.online_fraction", online_fraction, {0, 1}, "share of online rows");
  table.Add("learner.learning_rate", learning_rate, {0, 1}, "Adam's step size");
  table.Add("learner.critic_heads", critic_heads, {1, 8}, "critics trained; the actor uses one");
  table.Add("learner.critic_loss", critic_loss, {"softmax", "binary"}, "softmax or binary");
  table.Add("learner.discount", discount, {0.01, 1}, "γ of the critic's goals");
  table.Add("learner.actor_discount", actor_discount, {0.01, 1},
            "γ of the actor's goals; 1 is uniform");
  table.Add("learner.temperature", temperature, {1e-6, 100}, "first weight of the entropy");
  table.Add("learner.target_entropy", target_entropy, {-5, 0.69}, "per action dimension");
  table.Add("learner.anchor_weight", anchor_weight, {0, 1000},
            "pull towards each row's recorded action");
  table.Add("learner.averaging", averaging, {1e-6, 1},
            "rate of the averaged actor that is evaluated; 1 is none");
  table.Add("learner.bonus_weight", bonus_weight, {0, 1000}, "β; 0 turns the bonus off");
  table.Add("learner.bonus_heads", bonus_heads, {1, 8},
            "bonus networks; the actor uses the lowest");
  table.Add("learner.bonus_width", bonus_width, {2, 2048}, "units in each of their hidden layers");
  table.Add("learner.bonus_depth", bonus_depth, {1, 8}, "their hidden layers");
}

void RunSettings::Bind(SettingsTable& table) {
  table.Add("run.task", task, TaskNames(), "paper, ogbench, or ogbench-1 to ogbench-5");
  table.Add("run.env_steps", env_steps, {0, 1e10}, "length of the run; 0 is the environment's own");
  table.Add("run.offline_updates", offline_updates, {0, 1e10}, "updates before any acting");
  table.Add("run.warmup_steps", warmup_steps, {0, 1e10},
            "steps before the first online update, up to half of the run");
  table.Add("run.updates_per_step", updates_per_step, {1e-3, 100}, "the pace after that");
  table.Add("run.slack_steps", slack_steps, {0, 1e9}, "how far actors may run ahead of the pace");
  table.Add("run.publish_interval", publish_interval, {1, 1e9}, "updates between new weights");
  table.Add("run.evaluations", evaluations, {1, 1000}, "evenly spaced over the online updates");
  table.Add("run.evaluation_episodes", evaluation_episodes, {1, 10'000}, "in each but the final");
  table.Add("run.final_episodes", final_episodes, {1, 10'000}, "in the final evaluation");
  table.Add("run.threads", threads, {0, 1024}, "most cores for the learner; 0 is all");
  table.Add("run.checkpoint_seconds", checkpoint_seconds, {0.1, 1e6}, "time between checkpoints");
}

}  // namespace empower
