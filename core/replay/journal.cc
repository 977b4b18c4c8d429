#include "core/replay/journal.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/Savepoint.h>
#include <absl/crc/crc32c.h>
#include <absl/functional/overload.h>
#include <sqlite3.h>

#include <optional>
#include <span>

#include "core/replay/episode_store.h"
#include "lib/base/digest.h"
#include "lib/base/progress.h"

namespace empower {
namespace {

constexpr int64_t kFormatVersion = 3;
constexpr int64_t kQuicklyReadChunks = 50'000;

constexpr const char* kOpening = R"(
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA journal_size_limit = 8388608;
  BEGIN EXCLUSIVE)";

constexpr const char* kTables = R"(
  CREATE TABLE replay (format_version, data_id, model_id, env_steps, checksum);
  CREATE TABLE chunks (position INTEGER PRIMARY KEY,
                       episode, first_step, ending, observations, actions, checksum, intents);
  CREATE INDEX chunks_by_episode ON chunks (episode);
  CREATE TABLE removals (position INTEGER PRIMARY KEY, episode);
  CREATE TABLE scores (episode INTEGER PRIMARY KEY, empowerment, checksum);
  CREATE TABLE offline (empowerment, checksum))";

constexpr const char* kToVersion2 = R"(
  ALTER TABLE chunks ADD checksum;
  UPDATE chunks SET checksum = crc(episode, first_step, ending, observations, actions);
  ALTER TABLE replay ADD checksum;
  UPDATE replay SET format_version = 2, checksum = crc(env_steps))";

// Earlier versions kept only each episode's highest Ê, so the same model scores them again. Empty
// intents leave a chunk's checksum as it is.
constexpr const char* kToVersion3 = R"(
  DROP TABLE IF EXISTS maxima;
  DROP TABLE IF EXISTS offline;
  CREATE TABLE scores (episode INTEGER PRIMARY KEY, empowerment, checksum);
  CREATE TABLE offline (empowerment, checksum);
  ALTER TABLE chunks ADD intents;
  UPDATE replay SET format_version = 3)";

// The SQL function crc(...), the CRC-32C of its arguments' values. SQLite checks the structure of
// its pages but not their contents.
void Crc(sqlite3_context* context, int count, sqlite3_value** arguments) {
  absl::crc32c_t crc{};
  for (sqlite3_value* argument : std::span(arguments, count)) {
    const auto* bytes = static_cast<const char*>(sqlite3_value_blob(argument));
    crc = absl::ExtendCrc32c(crc, {bytes, static_cast<size_t>(sqlite3_value_bytes(argument))});
  }
  sqlite3_result_int64(context, static_cast<uint32_t>(crc));
}

// Runs `body`, whose errors and SQLite's then name the file.
absl::Status Using(const fs::path& path, const std::function<absl::Status()>& body) {
  try {
    return Within(path.string(), body());
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() == SQLITE_BUSY)
      return Refused(path.string(), ": another process has it open");
    if (error.getErrorCode() == SQLITE_CANTOPEN) return Refused(path.string(), ": ", error.what());
    return Within(path.string(), absl::DataLossError(error.what()));
  }
}

// Runs a statement with `values` for its question marks. Floats are stored as blobs.
void Execute(const SQLite::Database& database, const char* sql, const auto&... values) {
  SQLite::Statement statement(database, sql);
  int index = 0;
  const absl::Overload bind{[&](const std::vector<float>& floats) {
                              statement.bindNoCopy(++index, floats.data(),
                                                   static_cast<int>(floats.size() * sizeof(float)));
                            },
                            [&](const auto& value) { statement.bind(++index, value); }};
  (bind(values), ...);
  statement.exec();
}

std::vector<float> FloatsIn(const SQLite::Column& column) { return FloatsOf(column.getString()); }

// Calls `on_row` for each row of "SELECT <columns> FROM <table>", whose checksum covers them.
absl::Status ReadChecked(const SQLite::Database& database, std::string_view columns,
                         std::string_view table,
                         const std::function<absl::Status(SQLite::Statement&)>& on_row) {
  SQLite::Statement rows(database, absl::StrCat("SELECT ", columns, ", checksum IS crc(", columns,
                                                ") AS whole FROM ", table, " ORDER BY rowid"));
  while (rows.executeStep()) {
    if (rows.getColumn("whole").getInt() != 1)
      return absl::DataLossError(
          absl::StrCat("the file is damaged: a checksum in '", table, "' does not match"));
    RETURN_IF_ERROR(on_row(rows));
  }
  return absl::OkStatus();
}

// SQLite's integers are signed.
int64_t Key(uint64_t episode_id) { return static_cast<int64_t>(episode_id); }

}  // namespace

absl::StatusOr<Journal> Journal::Open(const fs::path& path, const std::string& data_id,
                                      const std::string& model_id) {
  RETURN_IF_ERROR(CreateFolder(fs::absolute(path).parent_path()));
  Journal journal;
  journal.path_ = path;
  RETURN_IF_ERROR(Using(path, [&] { return journal.Prepare(data_id, model_id); }));
  return journal;
}

std::string Journal::DataIdOf(const fs::path& path) {
  if (!fs::is_regular_file(path)) return "";
  try {
    SQLite::Database database(fs::absolute(path).string(), SQLite::OPEN_READWRITE);
    database.exec("PRAGMA locking_mode = EXCLUSIVE");
    return database.execAndGet("SELECT data_id FROM replay").getString();
  } catch (const SQLite::Exception&) {
    return "";
  }
}

absl::Status Journal::Prepare(const std::string& data_id, const std::string& model_id) {
  database_ = std::make_shared<SQLite::Database>(fs::absolute(path_).string(),
                                                 SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
  SQLite::Database& db = *database_;
  db.createFunction("crc", -1, /*abDeterministic=*/true, nullptr, Crc);
  db.exec("PRAGMA locking_mode = EXCLUSIVE");
  const auto has = [&](const std::string& rows) {
    return db.execAndGet("SELECT count(*) FROM " + rows).getInt() > 0;
  };
  const bool is_new = !has("sqlite_schema");
  if (!is_new && !has("pragma_table_info('replay') WHERE name = 'model_id'"))
    return Refused("it is another program's database");
  db.exec(kOpening);
  if (is_new) {
    db.exec(kTables);
    Execute(db, "INSERT INTO replay VALUES (?, ?, ?, 0, crc(0))", kFormatVersion, data_id,
            model_id);
  }
  const auto stored = [&](const std::string& column) {
    return db.execAndGet("SELECT " + column + " FROM replay");
  };
  const int64_t version = stored("format_version").getInt64();
  if (version > kFormatVersion) return Refused("it is from a newer empower");
  if (stored("model_id").getString().empty())
    Execute(db, "UPDATE replay SET model_id = ?", model_id);
  const std::string own_data = stored("data_id").getString();
  const std::string own_model = stored("model_id").getString();
  if (own_data != data_id || (!model_id.empty() && own_model != model_id))
    return Refused("it was written for dataset ", own_data, " and model ", own_model, ", not ",
                   data_id, " and ", model_id);
  if (version < 2) db.exec(kToVersion2);
  if (version < 3) db.exec(kToVersion3);
  db.exec("COMMIT");
  return absl::OkStatus();
}

absl::StatusOr<std::vector<float>> Journal::Scores(
    const std::function<absl::StatusOr<std::vector<float>>()>& compute) {
  std::vector<float> scores;
  RETURN_IF_ERROR(Using(path_, [&] {
    return ReadChecked(*database_, "empowerment", "offline", [&](SQLite::Statement& row) {
      scores = FloatsIn(row.getColumn(0));
      return absl::OkStatus();
    });
  }));
  if (!scores.empty()) return scores;
  ASSIGN_OR_RETURN(scores, compute());
  RETURN_IF_ERROR(Using(path_, [&] {
    Execute(*database_, "INSERT INTO offline VALUES (?1, crc(?1))", scores);
    return absl::OkStatus();
  }));
  return scores;
}

absl::Status Journal::Write(const Changes& changes) {
  return Using(path_, [&] {
    SQLite::Database& db = *database_;
    SQLite::Savepoint write(db, "write");
    for (const Chunk& chunk : changes.chunks) {
      Execute(
          db,
          "INSERT INTO chunks VALUES (NULL, ?1, ?2, ?3, ?4, ?5, crc(?1, ?2, ?3, ?4, ?5, ?6), ?6)",
          Key(chunk.episode_id), chunk.offset, static_cast<int64_t>(chunk.ending),
          chunk.observations, chunk.actions, chunk.intents);
    }
    for (const auto& [id, values] : changes.scores)
      Execute(db, "INSERT INTO scores VALUES (?1, ?2, crc(?1, ?2))", Key(id), values);
    for (const uint64_t id : changes.removals) {
      Execute(db, "DELETE FROM chunks WHERE episode = ?", Key(id));
      Execute(db, "DELETE FROM scores WHERE episode = ?", Key(id));
      Execute(db, "INSERT INTO removals VALUES (NULL, ?)", Key(id));
      Execute(db, "DELETE FROM removals WHERE position <= last_insert_rowid() - ?",
              kRememberedRemovals);
    }
    Execute(db, "UPDATE replay SET env_steps = ?1, checksum = crc(?1)", changes.env_steps);
    write.release();
    return absl::OkStatus();
  });
}

absl::Status Journal::CommitAndBegin() {
  return Using(path_, [&] {
    database_->exec(std::exchange(is_holding_, true) ? "COMMIT; BEGIN" : "BEGIN");
    return absl::OkStatus();
  });
}

absl::Status Journal::Read(const std::function<absl::Status(const Changes&)>& apply) {
  return Using(path_, [&] { return ReadRows(apply); });
}

absl::Status Journal::ReadRows(const std::function<absl::Status(const Changes&)>& apply) {
  SQLite::Database& db = *database_;
  const int64_t chunks = db.execAndGet("SELECT count(*) FROM chunks").getInt64();
  std::optional<Progress> progress;
  if (chunks > kQuicklyReadChunks) progress.emplace("restore", chunks);
  const auto on_chunk = [&](SQLite::Statement& row) {
    if (progress.has_value()) progress->Tick();
    return apply({.chunks = {{.episode_id = static_cast<uint64_t>(row.getColumn(0).getInt64()),
                              .offset = row.getColumn(1).getInt64(),
                              .observations = FloatsIn(row.getColumn(3)),
                              .actions = FloatsIn(row.getColumn(4)),
                              .ending = static_cast<Ending>(row.getColumn(2).getInt()),
                              .intents = FloatsIn(row.getColumn(5))}}});
  };
  RETURN_IF_ERROR(ReadChecked(db, "episode, first_step, ending, observations, actions, intents",
                              "chunks", on_chunk));
  RETURN_IF_ERROR(ReadChecked(db, "episode, empowerment", "scores", [&](SQLite::Statement& row) {
    return apply({.scores = {{row.getColumn(0).getInt64(), FloatsIn(row.getColumn(1))}}});
  }));
  Changes rest;
  for (SQLite::Statement row(db, "SELECT episode FROM removals ORDER BY position");
       row.executeStep();)
    rest.removals.push_back(row.getColumn(0).getInt64());
  return ReadChecked(db, "env_steps", "replay", [&](SQLite::Statement& row) {
    rest.env_steps = row.getColumn(0).getInt64();
    return apply(rest);
  });
}

}  // namespace empower
