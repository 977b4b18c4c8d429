#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

namespace empower {

// Numbers a column's ids from 0, in their ascending order.
template <typename Id>
class Labels {
 public:
  void Add(const Id& id) {
    labels_.push_back(numbers_.try_emplace(id, std::ssize(numbers_)).first->second);
  }

  void RepeatLast() { labels_.push_back(labels_.back()); }

  // The different ones, by label.
  std::vector<Id> Ids() const { return {std::from_range, std::views::keys(numbers_)}; }
  // One for each id that was added.
  std::vector<int64_t> Take() {
    std::vector<int64_t> ranks(numbers_.size());
    for (int64_t rank = 0; const auto& [id, number] : numbers_) ranks[number] = rank++;
    for (int64_t& label : labels_) label = ranks[label];
    return std::move(labels_);
  }

 private:
  absl::btree_map<Id, int64_t> numbers_;  // In order of appearance.
  std::vector<int64_t> labels_;
};

}  // namespace empower
