#include "lib/logs/arrow_table.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "lib/base/digest.h"
#include "lib/base/json.h"
#include "lib/logs/arrow_fields.h"
#include "lib/logs/roles.h"

namespace empower {
namespace {

using RecordBatchPtr = std::shared_ptr<arrow::RecordBatch>;

constexpr int64_t kSliceRows = 1024;

struct FieldNumbers {
  int64_t width = 0;
  std::vector<double> numbers;
};

struct Batches {
  std::function<arrow::Result<RecordBatchPtr>()> next;  // Null at the end.
  std::vector<std::string> left_out;
};

// Pictures are most of such a file, and are never decompressed.
arrow::Result<Batches> OpenParquet(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
  parquet::ReaderProperties checked;
  checked.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties streamed;
  streamed.set_pre_buffer(false);
  streamed.set_batch_size(kSliceRows);
  parquet::arrow::FileReaderBuilder builder;
  ARROW_RETURN_NOT_OK(builder.Open(file, checked));
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<parquet::arrow::FileReader> reader,
                        builder.properties(streamed)->Build());
  Batches batches;
  std::shared_ptr<arrow::Schema> schema;
  ARROW_RETURN_NOT_OK(reader->GetSchema(&schema));
  for (const auto& field : schema->fields()) {
    if (HoldsPictures(*field->type())) batches.left_out.push_back(field->name());
  }
  const parquet::SchemaDescriptor& leaves = *reader->parquet_reader()->metadata()->schema();
  std::vector<int> wanted;
  for (int i = 0; i < leaves.num_columns(); ++i) {
    if (!std::ranges::contains(batches.left_out, leaves.GetColumnRoot(i)->name()))
      wanted.push_back(i);
  }
  const std::vector<int> groups(std::from_range, std::views::iota(0, reader->num_row_groups()));
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<arrow::RecordBatchReader> stream,
                        reader->GetRecordBatchReader(groups, wanted));
  batches.next = [reader, stream] { return stream->Next(); };
  return batches;
}

arrow::Result<Batches> OpenBatches(const fs::path& path) {
  ARROW_ASSIGN_OR_RAISE(const auto file, arrow::io::ReadableFile::Open(path));
  ARROW_ASSIGN_OR_RAISE(const auto start, file->Read(6));
  ARROW_RETURN_NOT_OK(file->Seek(0));
  if (start->ToString().starts_with("PAR") || path.extension() == ".parquet")
    return OpenParquet(file);
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  if (start->ToString() != "ARROW1") {
    ARROW_ASSIGN_OR_RAISE(const auto stream,
                          arrow::ipc::RecordBatchStreamReader::Open(file, options));
    return Batches{.next = [stream] { return stream->Next(); }};
  }
  ARROW_ASSIGN_OR_RAISE(const auto reader, arrow::ipc::RecordBatchFileReader::Open(file, options));
  return Batches{.next = [reader, i = 0] mutable {
    return i < reader->num_record_batches() ? reader->ReadRecordBatch(i++) : RecordBatchPtr();
  }};
}

arrow::Result<std::shared_ptr<arrow::Array>> ColumnOf(const MemoryArray& column) {
  const auto& [type, shape, column_major, offset] = column.layout;
  std::shared_ptr<arrow::Array> items;
  if (size_t length = 0; type.starts_with("|S") && absl::SimpleAtoi(type.substr(2), &length)) {
    arrow::LargeStringBuilder texts;
    for (size_t at = 0; at < column.bytes.size(); at += length) {
      const std::string_view text = column.bytes.substr(at, length);
      ARROW_RETURN_NOT_OK(texts.Append(text.substr(0, text.find('\0'))));
    }
    ARROW_RETURN_NOT_OK(texts.Finish(&items));
  } else {
    const auto number = std::map<std::string, std::shared_ptr<arrow::DataType>>{
        {"<f4", arrow::float32()},
        {"<f8", arrow::float64()},
        {"<i8",
         arrow::int64()}}.at(type);
    items = arrow::MakeArray(
        arrow::ArrayData::Make(number, std::ssize(column.bytes) / number->byte_width(),
                               {nullptr, std::make_shared<arrow::Buffer>(column.bytes)}));
  }
  for (const int64_t length : shape | std::views::drop(1) | std::views::reverse) {
    ARROW_ASSIGN_OR_RAISE(
        items, arrow::FixedSizeListArray::FromArrays(items, static_cast<int32_t>(length)));
  }
  return items;
}

arrow::Result<Batches> BatchesOf(const std::vector<MemoryArray>& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const MemoryArray& column : columns) {
    ARROW_ASSIGN_OR_RAISE(arrays.emplace_back(), ColumnOf(column));
    fields.push_back(arrow::field(column.key, arrays.back()->type()));
  }
  RecordBatchPtr batch = arrow::RecordBatch::Make(arrow::schema(fields),
                                                  arrays.empty() ? 0 : arrays[0]->length(), arrays);
  return Batches{.next = [batch] mutable { return std::exchange(batch, nullptr); }};
}

class ArrowReader final : public TableReader {
 public:
  static absl::StatusOr<std::unique_ptr<ArrowReader>> Open(const std::string& path,
                                                           arrow::Result<Batches> batches) {
    auto reader = std::make_unique<ArrowReader>();
    reader->path_ = path;
    RETURN_IF_ERROR(reader->Check(batches.status()));
    reader->batches_ = *std::move(batches);
    RETURN_IF_ERROR(reader->Check(reader->NextSlice()));
    if (reader->slice_rows_ == 0) return Invalid(path, ": there are no rows");
    reader->NameColumns();
    return reader;
  }

  absl::StatusOr<bool> Next() override {
    if (++row_ >= slice_rows_) {
      RETURN_IF_ERROR(Check(NextSlice()));
      if (slice_rows_ == 0) return false;
      row_ = 0;
    }
    if (row_ == 0) {
      slice_.assign(slice_rows_ * names_.size(), std::nan(""));
      for (const auto [column, cell] : std::views::enumerate(cells_)) {
        if (cell.second == 0)
          fields_[cell.first].WriteNumbers(std::span(slice_).subspan(column), std::ssize(names_));
      }
    }
    ++place_;
    numbers_ = std::span(slice_).subspan(row_ * names_.size(), names_.size());
    return true;
  }

  std::string_view Text(int64_t column) const override { return text_ = TextAt(row_, column); }

  // Each field's numbers, by its path. Only before Next.
  absl::StatusOr<std::map<std::vector<std::string>, FieldNumbers>> ReadFields() {
    std::map<std::vector<std::string>, FieldNumbers> all;
    while (slice_rows_ > 0) {
      for (const ArrowField& field : fields_) {
        if (!arrow::is_primitive(field.items->type_id())) continue;
        auto& [width, numbers] = all[field.path];
        width = field.width;
        numbers.resize(numbers.size() + field.cells.size(), std::nan(""));
        field.WriteNumbers(std::span(numbers).last(field.cells.size()), width);
      }
      RETURN_IF_ERROR(Check(NextSlice()));
    }
    return all;
  }

 protected:
  std::vector<std::string> FirstTexts(int64_t column) const override {
    if (arrow::is_temporal(fields_[cells_[column].first].items->type_id())) return {"a date"};
    std::vector<std::string> texts(std::min(slice_rows_, kFirstRows));
    for (int64_t row = 0; std::string& text : texts) text = TextAt(row++, column);
    return texts;
  }

 private:
  absl::Status Check(const arrow::Status& status) const {
    if (status.ok()) return absl::OkStatus();
    return Invalid(path_, ": cannot read it as Parquet or Arrow: ", status.message());
  }

  arrow::Status NextSlice() {
    slice_rows_ = 0;
    while (rest_ == nullptr || rest_->num_rows() == 0) {
      ARROW_ASSIGN_OR_RAISE(rest_, batches_.next());
      if (rest_ == nullptr) return arrow::Status::OK();
      ARROW_RETURN_NOT_OK(rest_->ValidateFull());
    }
    slice_rows_ = std::min(kSliceRows, rest_->num_rows());
    fields_ = splitter_.Split(*rest_->Slice(0, slice_rows_));
    rest_ = rest_->Slice(slice_rows_);
    return arrow::Status::OK();
  }

  void NameColumns() {
    has_header_ = true;
    decimal_mark_ = '.';
    place_ = -1;
    left_out_ = batches_.left_out;
    left_out_.append_range(splitter_.left_out());
    for (const auto [i, field] : std::views::enumerate(fields_)) {
      const std::string name = AsUtf8(absl::StrJoin(field.path, "."));
      // pandas stores an index that has no name as __index_level_0__.
      if (name.starts_with("__index") ||
          std::ranges::contains(field.path | std::views::drop(1), "desired_goal"))
        continue;
      names_.append_range(CellNames(name, field.width));
      for (int64_t cell = 0; cell < field.width; ++cell) cells_.emplace_back(i, cell);
    }
  }

  std::string TextAt(int64_t row, int64_t column) const {
    return fields_[cells_[column].first].Text(row, cells_[column].second);
  }

  Batches batches_;
  RecordBatchPtr rest_;  // Of the current batch, beyond the slice.
  FieldSplitter splitter_;
  std::vector<ArrowField> fields_;                  // Of the slice.
  std::vector<std::pair<int64_t, int64_t>> cells_;  // By column: its field, and its cell in that.
  std::vector<double> slice_;                       // [slice_rows_, columns]
  int64_t slice_rows_ = 0;
  int64_t row_ = -1;
  mutable std::string text_;
};

absl::StatusOr<std::unique_ptr<ArrowReader>> OpenArrowFile(const fs::path& path) {
  RETURN_IF_ERROR(ByteSource::OfFile(path).status());  // Its errors are plainer than Arrow's.
  return ArrowReader::Open(path, OpenBatches(path));
}

}  // namespace

absl::StatusOr<std::unique_ptr<TableReader>> OpenArrowTable(const fs::path& path) {
  return OpenArrowFile(path);
}

absl::StatusOr<std::unique_ptr<TableReader>> OpenMemoryTable(
    const std::vector<MemoryArray>& columns, const std::string& name) {
  return ArrowReader::Open(name, BatchesOf(columns));
}

absl::StatusOr<std::unique_ptr<ArrayFile>> OpenMinariTables(const fs::path& folder) {
  auto arrays = std::make_unique<MemoryArrays>(folder);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (!path.filename().string().starts_with("part-")) continue;
    ASSIGN_OR_RETURN(const std::unique_ptr<ArrowReader> table, OpenArrowFile(path));
    const std::string group = absl::StrCat("episode_", path.parent_path().filename().string(), "/");
    for (std::string name : table->left_out()) {
      std::ranges::replace(name, '.', '/');
      arrays->Add({.key = group + name});
    }
    ASSIGN_OR_RETURN(const auto fields, table->ReadFields());
    for (const auto& [names, field] : fields) {
      if (names[0] == "infos") continue;
      const auto& [width, numbers] = field;
      // All but the observations end with a row of padding.
      const int64_t rows = (std::ssize(numbers) / width) - (names[0] == "observations" ? 0 : 1);
      arrays->AddCopy({.key = group + absl::StrJoin(names, "/"),
                       .layout = {.type = "<f8", .shape = {rows, width}},
                       .bytes = BytesOf(numbers)});
    }
  }
  if (arrays->Keys().empty())
    return Invalid(folder.string(), " is a Minari dataset with no episodes");
  return arrays;
}

}  // namespace empower
