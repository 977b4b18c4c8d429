#include <absl/strings/str_replace.h>

#include <algorithm>

#include "app/studies/study.h"
#include "lib/base/digest.h"
#include "lib/base/json.h"

namespace empower {
namespace {

// Fit for the restricted security level. A restart resumes the run.
constexpr std::string_view kJob = R"({
  "apiVersion": "batch/v1", "kind": "Job", "metadata": {},
  "spec": {"backoffLimit": 6, "template": {
    "metadata": {"labels": {"app.kubernetes.io/component": "comparison"}},
    "spec": {
      "restartPolicy": "OnFailure", "automountServiceAccountToken": false,
      "securityContext": {"runAsNonRoot": true, "runAsUser": 10001, "runAsGroup": 10001,
                          "fsGroup": 10001, "seccompProfile": {"type": "RuntimeDefault"}},
      "containers": [{
        "name": "main", "workingDir": "/shared", "env": [{"name": "HOME", "value": "/shared"}],
        "resources": {"requests": {"cpu": "2", "memory": "2Gi"}, "limits": {"cpu": "2"}},
        "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true,
                            "capabilities": {"drop": ["ALL"]}},
        "volumeMounts": [{"name": "shared", "mountPath": "/shared"}]}],
      "volumes": [{"name": "shared"}]}}}})";

absl::Status CheckOnVolume(const fs::path& path) {
  if (path.is_relative() && *path.lexically_normal().begin() != "..") return absl::OkStatus();
  return Invalid(
      path.string(),
      " is not a relative path within this folder, so a Job would not find it on its volume");
}

}  // namespace

absl::StatusOr<std::string> JobsFor(const CompareRequest& study,
                                    const std::vector<PlannedRun>& runs) {
  const RunRequest& shared = study.shared;
  if (shared.model.empty() &&
      std::ranges::any_of(runs, &Settings::UsesEstimator, &PlannedRun::settings))
    return Invalid("--kubernetes needs --model, which the Jobs share");
  if (shared.overwrite)
    return Invalid("--kubernetes cannot go with --overwrite: a restarted Job would lose its work");
  for (const std::string& path : {shared.run.env, shared.model_path(), shared.run.out})
    RETURN_IF_ERROR(CheckOnVolume(path));
  for (const std::string& path : shared.data) RETURN_IF_ERROR(CheckOnVolume(path));
  Json list = {{"apiVersion", "v1"}, {"kind", "List"}};
  for (const PlannedRun& run : runs) {
    Json arguments = run.Arguments(shared);
    // The kubelet would expand $(NAME).
    for (Json& argument : arguments)
      argument = absl::StrReplaceAll(argument.get<std::string>(), {{"$", "$$"}});
    Json job = Json::parse(kJob);
    job["metadata"] = {{"name", absl::StrCat("compare-", Digest({arguments.dump()}))},
                       {"annotations", {{"empower/run", run.folder.string()}}}};
    Json& pod = job["spec"]["template"]["spec"];
    pod["volumes"][0]["persistentVolumeClaim"] = {{"claimName", study.claim}};
    Json& container = pod["containers"][0];
    container.update({{"image", study.image}, {"args", arguments}});
    if (shared.run.device == "cuda") container["resources"]["limits"]["nvidia.com/gpu"] = 1;
    list["items"].push_back(job);
  }
  return list.dump(2);
}

}  // namespace empower
