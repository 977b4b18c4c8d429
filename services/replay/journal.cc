#include "services/replay/journal.h"

#include <absl/strings/str_split.h>

#include <optional>

#include "lib/base/progress.h"
#include "services/replay/episode_store.h"
#include "services/replay/sqlite.h"

namespace empower {
namespace {

constexpr int64_t kFormatVersion = 3;
constexpr int64_t kQuicklyReadChunks = 50'000;

constexpr const char* kForeignTables = R"(
  SELECT name FROM sqlite_schema
  WHERE NOT EXISTS (SELECT * FROM pragma_table_info('replay') WHERE name = 'model_id'))";

// A new store starts at version 1, like an old one.
constexpr std::string_view kOpening = R"(
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA journal_size_limit = 8388608;
  BEGIN EXCLUSIVE;
  CREATE TABLE IF NOT EXISTS replay (format_version, data_id, model_id, env_steps);
  CREATE TABLE IF NOT EXISTS chunks (
    position INTEGER PRIMARY KEY, episode, first_step, ending, observations, actions);
  CREATE INDEX IF NOT EXISTS chunks_by_episode ON chunks (episode);
  CREATE TABLE IF NOT EXISTS removals (position INTEGER PRIMARY KEY, episode))";

constexpr std::string_view kToVersion2 = R"(
  ALTER TABLE chunks ADD checksum;
  UPDATE chunks SET checksum = crc(episode, first_step, ending, observations, actions);
  ALTER TABLE replay ADD checksum;
  UPDATE replay SET format_version = 2, checksum = crc(env_steps))";

// Earlier versions kept only each episode's highest Ê, so the same model scores them again. Empty
// intents leave a chunk's checksum as it is.
constexpr std::string_view kToVersion3 = R"(
  DROP TABLE IF EXISTS maxima;
  DROP TABLE IF EXISTS offline;
  CREATE TABLE scores (episode INTEGER PRIMARY KEY, empowerment, checksum);
  CREATE TABLE offline (empowerment, checksum);
  ALTER TABLE chunks ADD intents;
  UPDATE replay SET format_version = 3)";

absl::Status RunScript(sqlite3* database, std::string_view script) {
  for (const std::string_view sql : absl::StrSplit(script, ';')) {
    RETURN_IF_ERROR(RunSql(database, std::string(sql)));
  }
  return absl::OkStatus();
}

// Calls `on_row` for each row of "SELECT <columns> FROM <table>", whose checksum covers them.
absl::Status ReadChecked(sqlite3* database, std::string_view columns, std::string_view table,
                         const std::function<absl::Status(SqlRow)>& on_row) {
  const std::string sql = absl::StrCat("SELECT ", columns, ", checksum IS crc(", columns, ") FROM ",
                                       table, " ORDER BY rowid");
  return RunSql(database, sql, {}, [&](SqlRow row) {
    if (row.Integer(sqlite3_column_count(row.statement) - 1) == 1) return on_row(row);
    return absl::DataLossError(
        absl::StrCat("the file is damaged: a checksum in '", table, "' does not match"));
  });
}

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

std::string Journal::DataIdOf(const fs::path& path) {
  if (!fs::is_regular_file(path)) return "";
  sqlite3* opened = nullptr;
  sqlite3_open_v2(fs::absolute(path).c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database(opened, sqlite3_close);
  RunSql(opened, "PRAGMA locking_mode = EXCLUSIVE").IgnoreError();
  std::string id;
  RunSql(opened, "SELECT data_id FROM replay", {}, [&](SqlRow row) {
    id = row.Text(0);
    return absl::OkStatus();
  }).IgnoreError();
  return id;
}

absl::Status Journal::Prepare(const std::string& data_id, const std::string& model_id) {
  sqlite3* db = database_.get();
  RETURN_IF_ERROR(DefineCrc(db));
  RETURN_IF_ERROR(RunSql(db, "PRAGMA locking_mode = EXCLUSIVE"));
  RETURN_IF_ERROR(RunSql(db, kForeignTables, {},
                         [](SqlRow) { return Refused("it is another program's database"); }));
  RETURN_IF_ERROR(RunScript(db, kOpening));
  RETURN_IF_ERROR(RunSql(db,
                         "INSERT INTO replay (format_version, data_id, model_id, env_steps)"
                         " SELECT 1, ?, ?, 0 WHERE NOT EXISTS (SELECT * FROM replay)",
                         {data_id, model_id}));
  int64_t version = 0;
  RETURN_IF_ERROR(
      RunSql(db, "SELECT format_version, data_id, model_id FROM replay", {}, [&](SqlRow row) {
        version = row.Integer(0);
        if (version > kFormatVersion) return Refused("it is from a newer empower");
        if (row.Text(1) == data_id && row.Text(2) == model_id) return absl::OkStatus();
        return Refused("it was written for dataset ", row.Text(1), " and model ", row.Text(2),
                       ", not ", data_id, " and ", model_id);
      }));
  if (version < 2) RETURN_IF_ERROR(RunScript(db, kToVersion2));
  if (version < 3) RETURN_IF_ERROR(RunScript(db, kToVersion3));
  return RunSql(db, "COMMIT");
}

absl::StatusOr<std::vector<float>> Journal::Scores(
    const std::function<absl::StatusOr<std::vector<float>>()>& compute) {
  sqlite3* db = database_.get();
  std::vector<float> scores;
  RETURN_IF_ERROR(Within(path_.string(), ReadChecked(db, "empowerment", "offline", [&](SqlRow row) {
                           scores = row.Floats(0);
                           return absl::OkStatus();
                         })));
  if (!scores.empty()) return scores;
  ASSIGN_OR_RETURN(scores, compute());
  RETURN_IF_ERROR(
      Within(path_.string(), RunSql(db, "INSERT INTO offline VALUES (?1, crc(?1))", {scores})));
  return scores;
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
    RETURN_IF_ERROR(RunSql(
        db, "INSERT INTO chunks VALUES (NULL, ?1, ?2, ?3, ?4, ?5, crc(?1, ?2, ?3, ?4, ?5, ?6), ?6)",
        {Key(chunk.episode_id), chunk.offset, static_cast<int64_t>(chunk.ending),
         chunk.observations, chunk.actions, chunk.intents}));
  }
  for (const auto& [id, values] : changes.scores) {
    RETURN_IF_ERROR(
        RunSql(db, "INSERT INTO scores VALUES (?1, ?2, crc(?1, ?2))", {Key(id), values}));
  }
  for (const uint64_t id : changes.removals) {
    for (const char* sql :
         {"DELETE FROM chunks WHERE episode = ?", "DELETE FROM scores WHERE episode = ?",
          "INSERT INTO removals VALUES (NULL, ?)"}) {
      RETURN_IF_ERROR(RunSql(db, sql, {Key(id)}));
    }
    RETURN_IF_ERROR(RunSql(db, "DELETE FROM removals WHERE position <= last_insert_rowid() - ?",
                           {kRememberedRemovals}));
  }
  RETURN_IF_ERROR(
      RunSql(db, "UPDATE replay SET env_steps = ?1, checksum = crc(?1)", {changes.env_steps}));
  return RunSql(db, "COMMIT");
}

absl::Status Journal::Read(const std::function<absl::Status(const Changes&)>& apply) {
  return Within(path_.string(), ReadRows(apply));
}

absl::Status Journal::ReadRows(const std::function<absl::Status(const Changes&)>& apply) {
  sqlite3* db = database_.get();
  int64_t chunks = 0;
  RETURN_IF_ERROR(RunSql(db, "SELECT count(*) FROM chunks", {}, [&](SqlRow row) {
    chunks = row.Integer(0);
    return absl::OkStatus();
  }));
  std::optional<Progress> progress;
  if (chunks > kQuicklyReadChunks) progress.emplace("restore", chunks);
  RETURN_IF_ERROR(ReadChecked(
      db, "episode, first_step, ending, observations, actions, intents", "chunks", [&](SqlRow row) {
        if (progress.has_value()) progress->Tick();
        return apply({.chunks = {{.episode_id = static_cast<uint64_t>(row.Integer(0)),
                                  .offset = row.Integer(1),
                                  .observations = row.Floats(3),
                                  .actions = row.Floats(4),
                                  .ending = static_cast<Ending>(row.Integer(2)),
                                  .intents = row.Floats(5)}}});
      }));
  RETURN_IF_ERROR(ReadChecked(db, "episode, empowerment", "scores", [&](SqlRow row) {
    return apply({.scores = {{row.Integer(0), row.Floats(1)}}});
  }));
  Changes rest;
  RETURN_IF_ERROR(RunSql(db, "SELECT episode FROM removals ORDER BY position", {}, [&](SqlRow row) {
    rest.removals.push_back(row.Integer(0));
    return absl::OkStatus();
  }));
  return ReadChecked(db, "env_steps", "replay", [&](SqlRow row) {
    rest.env_steps = row.Integer(0);
    return apply(rest);
  });
}

}  // namespace empower
