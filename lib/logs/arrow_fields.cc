#include "lib/logs/arrow_fields.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/float16.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "lib/base/matrix.h"
#include "lib/logs/roles.h"

namespace empower {
namespace {

void WriteEach(const ArrowField& field, std::span<double> out, int64_t stride,
               const auto& value_at) {
  for (size_t row = 0; row * field.width < field.cells.size(); ++row) {
    for (int64_t cell = 0; cell < field.width; ++cell) {
      if (const int64_t index = field.cells[(row * field.width) + cell]; index >= 0)
        out[(row * stride) + cell] = static_cast<double>(value_at(index));
    }
  }
}

// Writes the items if they are of one of these types.
template <typename... Types>
void WriteIfOneOf(const ArrowField& field, std::span<double> out, int64_t stride) {
  const auto write = [&]<typename Type> {
    if (field.items->type_id() != Type::type_id) return;
    const auto& items = static_cast<const arrow::TypeTraits<Type>::ArrayType&>(*field.items);
    WriteEach(field, out, stride, [&](int64_t i) { return items.Value(i); });
  };
  (write.template operator()<Types>(), ...);
}

}  // namespace

void ArrowField::WriteNumbers(std::span<double> out, int64_t stride) const {
  WriteIfOneOf<arrow::FloatType, arrow::DoubleType, arrow::BooleanType, arrow::Int8Type,
               arrow::Int16Type, arrow::Int32Type, arrow::Int64Type, arrow::UInt8Type,
               arrow::UInt16Type, arrow::UInt32Type, arrow::UInt64Type, arrow::DurationType,
               arrow::Time32Type, arrow::Time64Type>(*this, out, stride);
  if (const auto* halves = dynamic_cast<const arrow::HalfFloatArray*>(items.get())) {
    WriteEach(*this, out, stride, [&](int64_t i) {
      return arrow::util::Float16::FromBits(halves->Value(i)).ToDouble();
    });
  } else if (const auto* times = dynamic_cast<const arrow::TimestampArray*>(items.get())) {
    const double per_second = std::pow(
        1000, static_cast<int>(static_cast<const arrow::TimestampType&>(*times->type()).unit()));
    WriteEach(*this, out, stride,
              [&](int64_t i) { return static_cast<double>(times->Value(i)) / per_second; });
  }
}

std::string ArrowField::Text(int64_t row, int64_t cell) const {
  const int64_t index = cells[(row * width) + cell];
  if (index == kOtherLength) return "a vector of another length";
  if (index == kNull) return "";
  if (const auto* whole = dynamic_cast<const arrow::Int64Array*>(items.get()))
    return absl::StrCat(whole->Value(index));  // As below, but quick enough for each row's id.
  const auto scalar = items->GetScalar(index);
  return scalar.ok() ? (*scalar)->ToString() : "";
}

bool HoldsPictures(const arrow::DataType& type) {
  const auto is_source = [](const std::shared_ptr<arrow::Field>& part) {
    return (part->name() == "path" || part->name() == "bytes") &&
           arrow::is_base_binary_like(part->type()->id());
  };
  return type.id() == arrow::Type::BINARY || type.id() == arrow::Type::LARGE_BINARY ||
         type.id() == arrow::Type::BINARY_VIEW || std::ranges::any_of(type.fields(), is_source);
}

std::vector<ArrowField> FieldSplitter::Split(const arrow::RecordBatch& batch) {
  for (int i = 0; i < batch.num_columns(); ++i)
    Descend({.path = {batch.column_name(i)},
             .items = batch.column(i),
             .cells = AllColumns(batch.num_rows())},
            {});
  return std::exchange(fields_, {});
}

void FieldSplitter::LeaveOut(const ArrowField& field) {
  const std::string name = absl::StrJoin(field.path, ".");
  if (!std::ranges::contains(left_out_, name)) left_out_.push_back(name);
}

void FieldSplitter::Descend(ArrowField field, std::vector<int64_t> shape) {
  const std::shared_ptr<arrow::Array> items = field.items;
  if (items->null_count() > 0) {
    for (int64_t& index : field.cells) {
      if (index >= 0 && items->IsNull(index)) index = ArrowField::kNull;
    }
  }
  if (HoldsPictures(*items->type())) {
    LeaveOut(field);
  } else if (const auto* records = dynamic_cast<const arrow::StructArray*>(items.get())) {
    for (const auto [name, part] : std::views::zip(records->type()->fields(), records->fields())) {
      ArrowField inner = field;
      inner.path.push_back(name->name());
      inner.items = part;
      Descend(std::move(inner), shape);
    }
  } else if (const auto* coded = dynamic_cast<const arrow::DictionaryArray*>(items.get())) {
    for (int64_t& index : field.cells) index = index < 0 ? index : coded->GetValueIndex(index);
    field.items = coded->dictionary();
    Descend(std::move(field), shape);
  } else if (const auto* wrapped = dynamic_cast<const arrow::ExtensionArray*>(items.get())) {
    field.items = wrapped->storage();
    Descend(std::move(field), shape);
  } else if (const auto* fixed = dynamic_cast<const arrow::FixedSizeListArray*>(items.get())) {
    DescendIntoLists(*fixed, std::move(field), std::move(shape));
  } else if (const auto* lists = dynamic_cast<const arrow::ListArray*>(items.get())) {
    DescendIntoLists(*lists, std::move(field), std::move(shape));
  } else if (const auto* large = dynamic_cast<const arrow::LargeListArray*>(items.get())) {
    DescendIntoLists(*large, std::move(field), std::move(shape));
  } else {
    fields_.push_back(std::move(field));
  }
}

template <typename List>
void FieldSplitter::DescendIntoLists(const List& lists, ArrowField field,
                                     std::vector<int64_t> shape) {
  const auto first = std::ranges::find_if(
      field.cells, [&](int64_t index) { return index >= 0 && lists.value_length(index) > 0; });
  const int64_t length =
      lengths_
          .try_emplace({field.path, shape.size()},
                       first == field.cells.end() ? 0 : lists.value_length(*first))
          .first->second;
  shape.push_back(length);
  const bool is_flat_picture =
      length >= 256 && RE2::PartialMatch(field.path.back(), "(?i)(image|pixels|rgb)$");
  if (length == 0 || is_flat_picture || IsImage(shape)) {
    LeaveOut(field);
    return;
  }
  std::vector<int64_t> cells;
  cells.reserve(field.cells.size() * length);
  for (const int64_t index : field.cells) {
    if (index >= 0 && lists.value_length(index) == length) {
      for (int64_t i = 0; i < length; ++i) cells.push_back(lists.value_offset(index) + i);
    } else {
      const bool is_missing =
          index == ArrowField::kNull || (index >= 0 && lists.value_length(index) == 0);
      cells.insert(cells.end(), length, is_missing ? ArrowField::kNull : ArrowField::kOtherLength);
    }
  }
  Descend({.path = std::move(field.path),
           .width = field.width * length,
           .items = lists.values(),
           .cells = std::move(cells)},
          std::move(shape));
}

}  // namespace empower
