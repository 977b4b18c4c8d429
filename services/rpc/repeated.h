#pragma once

#include <google/protobuf/repeated_field.h>

#include <vector>

namespace empower {

template <typename T>
std::vector<T> FromRepeated(const google::protobuf::RepeatedField<T>& field) {
  return {field.data(), field.data() + field.size()};
}

template <typename T, typename Values>
void AppendTo(google::protobuf::RepeatedField<T>* field, const Values& values) {
  field->Add(values.begin(), values.end());
}

}  // namespace empower
