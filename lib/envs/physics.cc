#include "lib/envs/physics.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <mutex>

namespace empower {

void HandleMujocoMessages() {
  static std::once_flag once;
  std::call_once(once, [] {
    mju_setLogHandler([](const mjLogMessage* message) {
      if (message->level != mjLOG_ERROR) return;
      std::cerr << "error: MuJoCo: " << absl::StrReplaceAll(message->subject, {{"\n", " "}})
                << '\n';
      std::_Exit(1);
    });
  });
}

DataPtr NewData(const mjModel& model) {
  HandleMujocoMessages();
  return {mj_makeData(&model), mj_deleteData};
}

void SetState(const mjModel& model, mjData& data, std::span<const double> qpos,
              std::span<const double> qvel) {
  mj_resetData(&model, &data);
  std::ranges::copy(qpos, data.qpos);
  std::ranges::copy(qvel, data.qvel);
}

// MuJoCo checks a state only on entering a step, and resets a bad one to something that looks fine,
// so check the last state too and go by the counters.
bool IsStable(const mjModel& model, mjData& data) {
  mj_checkPos(&model, &data);
  mj_checkVel(&model, &data);
  return std::ranges::all_of(data.warning, [](mjWarningStat w) { return w.number == 0; });
}

void Fill(double* field, std::initializer_list<double> values) { std::ranges::copy(values, field); }

}  // namespace empower
