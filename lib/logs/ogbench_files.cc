#include "lib/logs/ogbench_files.h"

#include <absl/strings/strip.h>
#include <curl/curl.h>
#include <re2/re2.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>

#include "lib/base/progress.h"
#include "lib/base/threads.h"
#include "lib/base/variables.h"
#include "lib/logs/npz.h"

namespace empower {
namespace {

struct Transfer {
  std::stop_token stop;
  std::optional<Progress> progress;

  // A result other than 0 makes curl give up.
  static int Report(void* self, curl_off_t total, curl_off_t done, curl_off_t, curl_off_t) {
    auto& [stop, progress] = *static_cast<Transfer*>(self);
    constexpr int64_t kMegabyte = 1'000'000;
    if (!progress.has_value() && total >= kMegabyte)
      progress.emplace("megabytes", total / kMegabyte);
    if (progress.has_value()) progress->Update(done / kMegabyte);
    return stop.stop_requested() ? 1 : 0;
  }
};

absl::Status Download(const std::string& url, const fs::path& path, const std::stop_token& stop) {
  const auto close = [](FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "wbe"));
  if (file == nullptr) return absl::ErrnoToStatus(errno, "cannot write " + path.string());
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(),
                                                                  curl_easy_cleanup);
  CURL* curl = owner.get();
  std::array<char, CURL_ERROR_SIZE> error{};
  Transfer transfer{.stop = stop};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 60L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error.data());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, file.get());
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, &Transfer::Report);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  const CURLcode code = curl_easy_perform(curl);
  RETURN_IF_ERROR(CheckNotStopped(stop));
  if (code != CURLE_OK) return absl::UnavailableError(error.data());
  if (std::fflush(file.get()) != 0)
    return absl::ErrnoToStatus(errno, "cannot write " + path.string());
  return NpzArchive::Open(path).ok() ? absl::OkStatus()
                                     : Invalid("the reply is not an .npz archive");
}

}  // namespace

bool IsOgbenchName(std::string_view name) {
  return RE2::FullMatch(name, "[a-z0-9]+(-[a-z0-9]+)+-v0(-val)?");
}

absl::StatusOr<fs::path> FetchOgbenchFile(const std::string& variant, const std::stop_token& stop) {
  // These variants differ from the base dataset only in rewards and goals, which OGBench adds
  // later.
  std::string name = variant;
  RE2::Replace(&name, R"(-(singletask(-task\d+)?|oraclerep)-v0)", "-v0");
  const fs::path folder = Variable("EMPOWER_OGBENCH_DIR", Variable("HOME", ".") + "/.ogbench/data");
  fs::path path = folder / (name + ".npz");
  if (fs::exists(path)) return path;
  const std::string site =
      Variable("EMPOWER_OGBENCH_URL", "https://rail.eecs.berkeley.edu/datasets/ogbench");
  const std::string url = absl::StrCat(absl::StripSuffix(site, "/"), "/", name, ".npz");
  Tell(absl::StrCat("Downloading ", url, " to ", folder.string()));
  RETURN_IF_ERROR(Within("cannot download " + url, PublishFile(path, [&](const fs::path& aside) {
                           return Download(url, aside, stop);
                         })));
  return path;
}

}  // namespace empower
