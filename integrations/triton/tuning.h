// The engine's side of the Triton adapter: one process's rankings, Selectors and Stores.
//
// A request is a JSON object whose `request` names it. "begin" gives a key's task, device and candidates, and is
// answered with an `id`. The others give that id, and say what has happened to the candidate at some `place` of the
// list; each is answered with all that the Selector then says. "close" ends the run.
#pragma once

#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/select/selector.h"
#include "models/tiles/tile_ranker.h"

namespace firstpick::triton {

// Not safe for concurrent use.
class Tuning {
 public:
  // With no folder, nothing outlives the process.
  explicit Tuning(std::string cache_folder) : cache_folder_(std::move(cache_folder)) {}

  // The answer has `error` if the request fails, and `notes` if there is something to tell the user.
  std::string Ask(std::string_view request);

 private:
  using Json = nlohmann::json;

  struct Key {
    select::Selector selector;
    TileDevice device;
    std::vector<int64_t> sizes;  // among the key's values
    bool timing = true;
    std::vector<TileConfig> configs = {};  // once they are counted
    std::set<size_t> compiled = {};
    std::set<size_t> timed = {};  // in this run
    bool left_to_triton = false;
  };

  absl::StatusOr<Json> Answer(const Json& request);
  select::Store& StoreOf(const TileDevice& device);
  Json Begin(const Json& request);
  absl::Status Counted(Key& key, const Json& counts);
  void Compiled(Key& key, size_t place, const Json& counts);
  Json Close();

  std::string cache_folder_;
  std::optional<TileRanker> ranker_;
  std::map<std::string, select::Store> stores_;
  std::deque<Key> keys_;
  std::vector<std::string> notes_;
};

}  // namespace firstpick::triton
