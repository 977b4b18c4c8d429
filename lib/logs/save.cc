#include "lib/logs/save.h"

#include <map>
#include <string>

#include "lib/logs/npy.h"
#include "lib/logs/npz.h"

namespace empower {

absl::Status SaveDataset(const Dataset& dataset, const fs::path& path, std::string_view comment) {
  std::string terminals(dataset.observations.rows(), '\0');
  for (const int64_t end : dataset.episode_ends) terminals[end - 1] = 1;
  std::map<std::string, std::string> arrays;
  arrays["observations"] = EncodeNpy(dataset.observations);
  arrays["actions"] = EncodeNpy(dataset.actions);
  arrays["terminals"] = NpyHeader("|b1", {std::ssize(terminals)}) + terminals;
  if (dataset.qpos.rows() > 0) arrays["qpos"] = EncodeNpy(dataset.qpos);
  if (dataset.qvel.rows() > 0) arrays["qvel"] = EncodeNpy(dataset.qvel);
  return WriteNpz(path, arrays, comment);
}

}  // namespace empower
