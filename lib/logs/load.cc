#include "lib/logs/load.h"

#include <algorithm>

#include "lib/base/names.h"
#include "lib/base/threads.h"
#include "lib/logs/array_log.h"
#include "lib/logs/arrow_table.h"
#include "lib/logs/csv.h"
#include "lib/logs/episodes.h"
#include "lib/logs/hdf5.h"
#include "lib/logs/joined_logs.h"
#include "lib/logs/npz.h"
#include "lib/logs/table_log.h"

namespace empower {
namespace {

absl::StatusOr<Log> ReadLog(const LogFile& file, const DataOptions& options) {
  if (file.is_table()) return ReadTableLog([&] { return OpenTable(file, options.rules); }, options);
  if (file.format == LogFile::Format::kNpy)
    return Invalid(file.path.string(), " is one array; a dataset needs several, from numpy.savez");
  ASSIGN_OR_RETURN(const std::unique_ptr<ArrayFile> arrays, OpenArrays(file));
  return ReadArrayLog(*arrays, file.path, options);
}

absl::Status CheckChoices(const DataOptions& options) {
  using Choice = std::tuple<const char*, std::string, std::vector<std::string>>;
  for (const auto& [flag, value, known] :
       {Choice("--autoreset", options.autoreset, {"auto", "next-step", "same-step"}),
        Choice("--logged-action", options.logged_action, {"auto", "next", "previous"}),
        Choice("--jumps", options.jumps, {"auto", "cut", "keep"}),
        Choice("--terminals", options.terminals, {"auto", "dead-end", "timeout", "success"})}) {
    if (!std::ranges::contains(known, value))
      return UnknownName(absl::StrCat("value of ", flag), value, known);
  }
  return absl::OkStatus();
}

absl::StatusOr<Dataset> DatasetOf(Log log, const DataOptions& options) {
  ASSIGN_OR_RETURN(Dataset data, SortIntoEpisodes(std::move(log), options));
  RETURN_IF_ERROR(CheckShape(data.observations.columns, data.actions.columns));
  return data;
}

}  // namespace

absl::StatusOr<std::unique_ptr<TableReader>> OpenTable(const LogFile& file, Rules rules) {
  return file.format == LogFile::Format::kCsv ? OpenCsv(file.path, rules)
                                              : OpenArrowTable(file.path);
}

absl::StatusOr<std::unique_ptr<ArrayFile>> OpenArrays(const LogFile& file) {
  if (file.format == LogFile::Format::kHdf5) return OpenHdf5(file.path);
  if (file.format == LogFile::Format::kMinariTables) return OpenMinariTables(file.path);
  absl::StatusOr<NpzArchive> archive = NpzArchive::Open(file.path);
  if (archive.ok()) return std::make_unique<NpzArchive>(*std::move(archive));
  if (file.path.extension() == ".npz") return archive.status();
  return Advising("other formats need an extension such as .csv, .parquet, .arrow or .hdf5",
                  std::move(archive))
      .status();
}

absl::StatusOr<Dataset> LoadDataset(const Sources& sources, const DataOptions& options,
                                    const std::stop_token& stop) {
  RETURN_IF_ERROR(CheckChoices(options));
  ASSIGN_OR_RETURN(const std::vector<LogFile> files, FindLogFiles(sources, stop));
  std::vector<Log> logs;
  std::vector<std::string> paths;
  for (const LogFile& file : files) {
    RETURN_IF_ERROR(CheckNotStopped(stop));
    ASSIGN_OR_RETURN(logs.emplace_back(), ReadLog(file, options));
    logs.back().NoteLeftOut(file.videos);
    paths.push_back(file.path);
    if (logs.back().rows() == 0) return Invalid(paths.back(), ": there are no rows");
  }
  if (logs.size() == 1) return Within(paths[0], DatasetOf(std::move(logs[0]), options));
  ASSIGN_OR_RETURN(Log joined, JoinLogs(std::move(logs), paths));
  return Within(NameOf(sources), DatasetOf(std::move(joined), options));
}

absl::StatusOr<Dataset> DatasetFrom(const MemoryLog& log, const DataOptions& options) {
  RETURN_IF_ERROR(CheckChoices(options));
  MemoryArrays arrays(log.name);
  for (const MemoryArray& array : log.arrays) arrays.Add(array);
  ASSIGN_OR_RETURN(
      Log read, log.is_table
                    ? ReadTableLog([&] { return OpenMemoryTable(log.arrays, log.name); }, options)
                    : ReadArrayLog(arrays, log.name, options));
  return Within(log.name, DatasetOf(std::move(read), options));
}

absl::StatusOr<Dataset> LoadDatasetAgain(const std::string& known_id, const Sources& sources,
                                         const DataOptions& options, const std::stop_token& stop) {
  absl::StatusOr<Dataset> data = LoadDataset(sources, options, stop);
  if (known_id.empty() || (data.ok() && data->Id() == known_id)) return data;
  DataOptions as_before = options;
  as_before.rules = Rules::kFormer;
  absl::StatusOr<Dataset> former = LoadDataset(sources, as_before, stop);
  if (!former.ok() || former->Id() != known_id) return data;
  former->judgements.emplace_back(
      "it was read as by the release that began this work, which may have misread it;"
      " --overwrite starts afresh");
  return former;
}

}  // namespace empower
