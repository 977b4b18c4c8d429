#include "services/replay/journal.h"

#include <absl/strings/str_split.h>

#include "services/replay/episode_store.h"
#include "services/replay/sqlite.h"

namespace empower {
namespace {

constexpr int64_t kFormatVersion = 1;

constexpr std::string_view kOpening = R"(
  PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  BEGIN EXCLUSIVE;
  CREATE TABLE IF NOT EXISTS replay (format_version, data_id, model_id, env_steps);
  CREATE TABLE IF NOT EXISTS chunks (
    position INTEGER PRIMARY KEY, episode, first_step, ending, observations, actions);
  CREATE INDEX IF NOT EXISTS chunks_by_episode ON chunks (episode);
  CREATE TABLE IF NOT EXISTS maxima (episode INTEGER PRIMARY KEY, empowerment);
  CREATE TABLE IF NOT EXISTS removals (position INTEGER PRIMARY KEY, episode))";

// SQLite's integers are signed.
int64_t Key(uint64_t episode_id) { return static_cast<int64_t>(episode_id); }

}  // namespace

absl::StatusOr<Journal> Journal::Open(const fs::path& path, const std::string& data_id,
                                      const std::string& model_id) {
  RETURN_IF_ERROR(CreateFolder(fs::absolute(path).parent_path()));
  sqlite3* database = nullptr;
  const int code = sqlite3_open(fs::absolute(path).c_str(), &database);
  Journal journal;
  journal.path_ = path;
  journal.database_.reset(database, sqlite3_close);
  if (code != SQLITE_OK) return Refused("cannot open ", path.string(), ": ", sqlite3_errstr(code));
  RETURN_IF_ERROR(Within(path.string(), journal.Prepare(data_id, model_id)));
  return journal;
}

absl::Status Journal::Prepare(const std::string& data_id, const std::string& model_id) {
  sqlite3* db = database_.get();
  for (const std::string_view sql : absl::StrSplit(kOpening, ';')) {
    RETURN_IF_ERROR(RunSql(db, std::string(sql)));
  }
  RETURN_IF_ERROR(RunSql(db,
                         "INSERT INTO replay SELECT ?, ?, ?, 0"
                         " WHERE NOT EXISTS (SELECT * FROM replay)",
                         {kFormatVersion, data_id, model_id}));
  RETURN_IF_ERROR(
      RunSql(db, "SELECT format_version, data_id, model_id FROM replay", {}, [&](SqlRow row) {
        if (row.Integer(0) > kFormatVersion) return Refused("it is from a newer empower");
        if (row.Text(1) == data_id && row.Text(2) == model_id) return absl::OkStatus();
        return Refused("it was written for dataset ", row.Text(1), " and model ", row.Text(2),
                       ", not ", data_id, " and ", model_id);
      }));
  return RunSql(db, "COMMIT");
}

absl::Status Journal::Write(const Changes& changes) {
  const absl::Status status = WriteRows(changes);
  if (!status.ok()) RunSql(database_.get(), "ROLLBACK").IgnoreError();
  return Within(path_.string(), status);
}

absl::Status Journal::WriteRows(const Changes& changes) {
  sqlite3* db = database_.get();
  RETURN_IF_ERROR(RunSql(db, "BEGIN"));
  for (const Chunk& chunk : changes.chunks) {
    RETURN_IF_ERROR(RunSql(db, "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?)",
                           {Key(chunk.episode_id), chunk.offset, static_cast<int64_t>(chunk.ending),
                            chunk.observations, chunk.actions}));
  }
  for (const auto& [id, value] : changes.maxima) {
    RETURN_IF_ERROR(RunSql(db, "INSERT INTO maxima VALUES (?, ?)", {Key(id), double{value}}));
  }
  for (const uint64_t id : changes.removals) {
    for (const char* sql :
         {"DELETE FROM chunks WHERE episode = ?", "DELETE FROM maxima WHERE episode = ?",
          "INSERT INTO removals VALUES (NULL, ?)"}) {
      RETURN_IF_ERROR(RunSql(db, sql, {Key(id)}));
    }
    RETURN_IF_ERROR(RunSql(db, "DELETE FROM removals WHERE position <= last_insert_rowid() - ?",
                           {kRememberedRemovals}));
  }
  RETURN_IF_ERROR(RunSql(db, "UPDATE replay SET env_steps = ?", {changes.env_steps}));
  return RunSql(db, "COMMIT");
}

absl::Status Journal::Read(const std::function<absl::Status(const Changes&)>& apply) {
  Changes rest;
  const auto each = [&](const std::string& sql, const std::function<absl::Status(SqlRow)>& on_row) {
    return Within(path_.string(), RunSql(database_.get(), sql, {}, on_row));
  };
  RETURN_IF_ERROR(each(
      "SELECT episode, first_step, observations, actions, ending FROM chunks ORDER BY position",
      [&](SqlRow row) {
        return apply({.chunks = {{.episode_id = static_cast<uint64_t>(row.Integer(0)),
                                  .offset = row.Integer(1),
                                  .observations = row.Floats(2),
                                  .actions = row.Floats(3),
                                  .ending = static_cast<Ending>(row.Integer(4))}}});
      }));
  RETURN_IF_ERROR(each("SELECT episode, empowerment FROM maxima", [&](SqlRow row) {
    rest.maxima.emplace_back(row.Integer(0), row.Real(1));
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(each("SELECT episode FROM removals ORDER BY position", [&](SqlRow row) {
    rest.removals.push_back(row.Integer(0));
    return absl::OkStatus();
  }));
  return each("SELECT env_steps FROM replay", [&](SqlRow row) {
    rest.env_steps = row.Integer(0);
    return apply(rest);
  });
}

}  // namespace empower
