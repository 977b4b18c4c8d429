#include "services/learner/settings.h"

#include <cmath>

#include "lib/envs/world.h"

namespace empower {

void RndSettings::Bind(SettingsTable& table) {
  table.Add("rnd.weight", weight, {0, 1000}, "weight of the novelty critic in the actor's loss");
  table.Add("rnd.width", width, {2, 2048}, "units in each hidden layer of RND's networks");
  table.Add("rnd.depth", depth, {1, 8}, "hidden layers of its fixed and trained networks");
  table.Add("rnd.outputs", outputs, {1, 2048}, "their outputs");
  table.Add("rnd.learning_rate", learning_rate, {0, 1}, "Adam's step size for the trained one");
  table.Add("rnd.memory", memory, {1, 1e7}, "updates over which the reward's scale is measured");
  table.Add("rnd.polyak", polyak, {1e-6, 1}, "rate of the novelty critic's target");
}

void SupeSettings::Bind(SettingsTable& table) {
  table.Add("supe.skill_size", skill_size, {1, 256}, "values in a skill");
  table.Add("supe.skill_steps", skill_steps, {1, 64}, "steps for which a skill is held");
  table.Add("supe.pretraining_updates", pretraining_updates, {1, 1e10},
            "updates of the skills, in place of run.offline_updates");
  table.Add("supe.pretraining_rows", pretraining_rows, {1, 8192},
            "windows in each, up to learner.batch_size");
  table.Add("supe.encoder_width", encoder_width, {2, 2048}, "units of the GRU in each direction");
  table.Add("supe.kl_weight", kl_weight, {0, 1000}, "pull of the encoder towards the prior");
  table.Add("supe.prior_steps", prior_steps, {0, 1e10},
            "steps with skills from the prior, in place of run.warmup_steps");
  table.Add("supe.width", width, {2, 2048},
            "units in each hidden layer, in place of learner.width");
  table.Add("supe.critics", critics, {1, 32}, "critics; a random one gives each target");
  table.Add("supe.discount", discount, {0.01, 0.9999}, "γ for each skill");
  table.Add("supe.polyak", polyak, {1e-6, 1}, "rate of the critics' targets");
  table.Add("supe.temperature", temperature, {1e-6, 100}, "first weight of the entropy");
  table.Add("supe.novelty_weight", novelty_weight, {0, 1000}, "factor on RND's error in rewards");
  table.Add("supe.novelty_width", novelty_width, {2, 2048}, "units in each layer of its networks");
}

int64_t LearnerSettings::online_rows() const {
  return std::llround(online_fraction * static_cast<double>(batch_size));
}

void LearnerSettings::Bind(SettingsTable& table) {
  table.Add("learner.method", method, {"crl", "rnd", "supe"}, "crl, rnd (CRL with RND) or supe");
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
  table.Add("learner.stitching", stitching, {0, 0.95},
            "chance of each move of a goal along another episode; auto is 0.9 for short episodes, "
            "unless there is an object, else 0");
  table.Add("learner.actor_discount", actor_discount, {0.01, 1},
            "γ of the actor's goals; 1 is uniform");
  table.Add("learner.temperature", temperature, {1e-6, 100}, "first weight of the entropy");
  table.Add("learner.target_entropy", target_entropy, {-5, 0.69}, "per action dimension");
  table.Add("learner.anchor_weight", anchor_weight, {0, 1000},
            "pull towards each row's recorded action");
  table.Add("learner.averaging", averaging, {1e-6, 1},
            "rate of the averaged actor that is evaluated; 1 is none");
  table.Add("learner.bonus_weight", bonus_weight, {0, 1000},
            "β; 0 turns the bonus off, and auto follows bonus_pull");
  table.Add("learner.bonus_pull", bonus_pull, {0, 100},
            "for auto: its pull on the action, as a share of the critic's");
  table.Add("learner.bonus_annealing", bonus_annealing, {0, 1},
            "share of the online updates after which β has fallen to 0; 0 keeps it");
  table.Add("learner.bonus_form", bonus_form, {"episode", "window", "reward"},
            "episode or window (their maximum), or reward (at every step)");
  table.Add("learner.bonus_steps", bonus_steps, {2, 10'000}, "the window, or the reward's horizon");
  table.Add("learner.bonus_source", bonus_source, {"empowerment", "shuffled", "origin"},
            "empowerment, or a control: shuffled or origin");
  table.Add("learner.bonus_heads", bonus_heads, {1, 8},
            "bonus networks; the actor uses the lowest");
  table.Add("learner.bonus_width", bonus_width, {2, 2048}, "units in each of their hidden layers");
  table.Add("learner.bonus_depth", bonus_depth, {1, 8}, "their hidden layers");
  rnd.Bind(table);
  supe.Bind(table);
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
