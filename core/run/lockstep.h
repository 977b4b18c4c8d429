#pragma once

#include <stop_token>

#include "core/replay/replay_buffer.h"
#include "core/run/actor.h"
#include "core/run/learner.h"

namespace empower {

// Runs `learn` with one actor and `replay` in this process, showing progress. The actor plays one
// round ahead on a thread of its own, but which policy plays a round, and before which update its
// steps arrive, follow from the schedule alone. So a job gives the same bits however it is timed,
// and wherever it is interrupted.
absl::Status RunInLockstep(const RunJob& job, ReplayBuffer& replay, const SkillDetours& detours,
                           const Learn& learn, const std::stop_token& stop);

// In lockstep, replay's journal commits only just after each checkpoint, so that both are of one
// moment. A kill between the two leaves the newest checkpoint ahead. This then removes it, and the
// one before it matches the store.
void DropUncommitted(const Checkpoint& checkpoint, int64_t stored_steps);

}  // namespace empower
