#include "lib/base/progress.h"

#include <absl/strings/str_format.h>
#include <absl/time/clock.h>
#include <unistd.h>

#include <algorithm>
#include <indicators/progress_bar.hpp>
#include <iostream>

namespace empower {
namespace {

thread_local Listener::Function thread_listener;

std::string Rounded(absl::Duration duration) {
  return absl::FormatDuration(absl::Ceil(duration, absl::Seconds(1)));
}

}  // namespace

Listener::Listener(Function function)
    : before_(std::exchange(thread_listener, std::move(function))) {}

Listener::~Listener() { thread_listener = std::move(before_); }

void Tell(const std::string& line) {
  if (thread_listener != nullptr) {
    thread_listener("", 0, 0, line);
  } else {
    std::cerr << line << '\n';
  }
}

Progress::Progress(std::string label, int64_t total, int64_t done)
    : listener_(thread_listener),
      label_(std::move(label)),
      total_(std::max<int64_t>(total, 1)),
      first_(done),
      start_(absl::Now()),
      done_(done),
      shown_at_(start_) {
  if (listener_ != nullptr || isatty(STDERR_FILENO) == 0) return;
  namespace option = indicators::option;
  bar_ = std::make_unique<indicators::ProgressBar>(
      option::BarWidth{16}, option::PrefixText{absl::StrFormat("%-10s ", label_)},
      option::Stream{std::cerr});
}

Progress::~Progress() {
  if (bar_ != nullptr && shown_at_ > start_ && !bar_->is_completed()) std::cerr << '\n';
}

void Progress::Update(int64_t done, std::string_view note) {
  const absl::MutexLock lock(mu_);
  if (std::exchange(done_, std::min(done, total_)) < total_) Show(note);
}

void Progress::Tick() {
  const absl::MutexLock lock(mu_);
  if (done_++ < total_) Show("");
}

void Progress::Show(std::string_view note) {
  const absl::Time now = absl::Now();
  const absl::Duration interval =
      bar_ != nullptr || listener_ != nullptr ? absl::Milliseconds(200) : absl::Seconds(15);
  if (done_ < total_ && now - shown_at_ < interval) return;
  shown_at_ = now;
  if (listener_ != nullptr) {
    listener_(label_, done_, total_, std::string(note));
    return;
  }

  std::string text = absl::StrFormat("%d/%d", done_, total_);
  if (done_ == total_) {
    absl::StrAppendFormat(&text, " in %s", Rounded(now - start_));
  } else if (done_ > first_) {
    absl::StrAppendFormat(&text, ", %s left",
                          Rounded((now - start_) / (done_ - first_) * (total_ - done_)));
  }
  if (!note.empty()) absl::StrAppendFormat(&text, ", %s", note);

  if (bar_ == nullptr) {
    std::cerr << absl::StrFormat("%s: %s\n", label_, text);
    return;
  }
  bar_->set_option(indicators::option::PostfixText{text});
  bar_->set_progress(100 * done_ / total_);
}

}  // namespace empower
