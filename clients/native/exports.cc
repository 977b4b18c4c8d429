// A C interface, for ctypes. Unlike an extension module it serves every version of Python, and
// shares no C++ runtime with other packages. clients/python/src/empower/_native.py is its one user.

#include <algorithm>

#include "clients/native/calls.h"
#include "lib/base/progress.h"
#include "lib/nn/runtime.h"

namespace empower {
namespace {

// Of the thread's last call. After an error there is one, its message.
thread_local std::vector<std::string> replies;

// Returns Abseil's status code.
int Guarded(const auto& body) {
  const absl::Status status = Catching(body);
  if (!status.ok()) replies = {std::string(status.message())};
  return status.raw_code();
}

}  // namespace

extern "C" {

using OnProgress = void (*)(const char* label, int64_t done, int64_t total, const char* note);

// To be called once, first.
void EmpowerStart() { ConfigureTorch(); }

// `model`, `stop` and `on_progress` may be null. A model that the call makes is left in `made`.
int EmpowerCall(const char* method, const char* request, const Model* model,
                const std::stop_source* stop, OnProgress on_progress, Model** made) {
  return Guarded([&]() -> absl::Status {
    const Listener listener(
        [=](const std::string& label, int64_t done, int64_t total, const std::string& note) {
          if (on_progress != nullptr) on_progress(label.c_str(), done, total, note.c_str());
        });
    NativeCall call{.request = Json::parse(request),
                    .model = model,
                    .stop = stop != nullptr ? stop->get_token() : std::stop_token()};
    RETURN_IF_ERROR(Answer(method, call));
    replies = std::move(call.replies);
    if (call.made.has_value()) *made = new Model(*std::move(call.made));
    return absl::OkStatus();
  });
}

// Null if there is no such reply.
const char* EmpowerReply(size_t index, size_t* size) {
  if (index >= replies.size()) return nullptr;
  *size = replies[index].size();
  return replies[index].data();
}

// Fills `values` and `outside` for states [rows, columns]. Errors count rows from `first_row`.
int EmpowerQuery(const Model* model, const float* states, int64_t rows, int64_t columns,
                 int64_t first_row, float* values, bool* outside) {
  return Guarded([&]() -> absl::Status {
    const Matrix matrix{.columns = columns, .values = {states, states + (rows * columns)}};
    ASSIGN_OR_RETURN(const std::vector<float> scores, model->Empowerment(matrix, first_row));
    std::ranges::copy(scores, values);
    for (int64_t row = 0; outside != nullptr && row < rows; ++row)
      outside[row] = model->IsOutOfDistribution(matrix.Row(row));
    return absl::OkStatus();
  });
}

void EmpowerFreeModel(const Model* model) { delete model; }

std::stop_source* EmpowerNewStop() { return new std::stop_source(); }
void EmpowerRequestStop(std::stop_source* stop) { stop->request_stop(); }
void EmpowerFreeStop(const std::stop_source* stop) { delete stop; }

}  // extern "C"

}  // namespace empower
