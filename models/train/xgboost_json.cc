#include "models/train/xgboost_json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/base/status.h"

namespace firstpick::models {
namespace {

using Json = nlohmann::json;

constexpr int kNone = -1;
constexpr int kNoParent = INT32_MAX;

// XGBoost's arrays for one tree. A node goes left if its feature is below its condition; a leaf's condition is its
// value.
struct Tree {
  std::vector<int> left, right, parents, features;
  std::vector<float> conditions;
};

// False if the tree does not fit a block.
bool Flatten(const Tree& tree, size_t node, size_t position, size_t lane, TreeBlock& block) {
  const bool leaf = tree.left.at(node) == kNone;
  if (position >= kNodesPerTree) {
    block.leaves[lane][position - kNodesPerTree] = tree.conditions.at(node);
    return leaf;
  }
  // For whole numbers, x < c is x < ceil(c).
  const float threshold = leaf ? 0 : std::max(std::ceil(tree.conditions.at(node)), 0.0F);
  const size_t left = leaf ? node : static_cast<size_t>(tree.left[node]);
  const size_t right = leaf ? node : static_cast<size_t>(tree.right.at(node));
  if (threshold == 0 || threshold > UINT8_MAX)
    return Flatten(tree, threshold == 0 ? right : left, 2 * position + 2, lane, block);
  block.splits[position].feature[lane] = static_cast<uint8_t>(tree.features.at(node));
  block.splits[position].threshold[lane] = static_cast<uint8_t>(threshold);
  return Flatten(tree, left, 2 * position + 1, lane, block) && Flatten(tree, right, 2 * position + 2, lane, block);
}

// Breadth first, since XGBoost takes a right child to follow its sibling.
Tree Unflatten(const TreeBlock& block, size_t lane) {
  Tree tree;
  std::vector<size_t> positions = {0};
  tree.parents = {kNoParent};
  for (size_t node = 0; node < positions.size(); ++node) {
    size_t position = positions[node];
    while (position < kNodesPerTree && block.splits[position].threshold[lane] == 0) position = 2 * position + 2;
    const bool leaf = position >= kNodesPerTree;
    const auto next = static_cast<int>(positions.size());
    tree.left.push_back(leaf ? kNone : next);
    tree.right.push_back(leaf ? kNone : next + 1);
    tree.features.push_back(leaf ? 0 : static_cast<int>(FeatureOf(block.splits[position].feature[lane])));
    tree.conditions.push_back(leaf ? block.leaves[lane][position - kNodesPerTree]
                                   : static_cast<float>(block.splits[position].threshold[lane]));
    if (leaf) continue;
    positions.insert(positions.end(), {2 * position + 1, 2 * position + 2});
    tree.parents.insert(tree.parents.end(), 2, static_cast<int>(node));
  }
  return tree;
}

Json TreeToJson(const Tree& tree, size_t id) {
  Json json = Json::parse(absl::StrFormat(
      R"({"id":%d,"categories":[],"categories_nodes":[],"categories_segments":[],"categories_sizes":[],
          "tree_param":{"num_deleted":"0","num_feature":"%d","num_nodes":"%d","size_leaf_vector":"0"}})",
      id, kFeatureCount, tree.left.size()));
  json["left_children"] = tree.left;
  json["right_children"] = tree.right;
  json["parents"] = tree.parents;
  json["split_indices"] = tree.features;
  json["split_conditions"] = tree.conditions;
  for (const char* const name : {"default_left", "split_type"}) json[name] = std::vector<int>(tree.left.size());
  for (const char* const name : {"base_weights", "loss_changes", "sum_hessian"}) {
    json[name] = std::vector<float>(tree.left.size());
  }
  return json;
}

}  // namespace

absl::StatusOr<std::vector<TreeBlock>> ForestFromXgboostJson(std::string_view json) {
  try {
    const Json model = Json::parse(json);
    const Json& trees = model.at("learner").at("gradient_booster").at("model").at("trees");
    std::vector<TreeBlock> blocks((trees.size() + kTreesPerBlock - 1) / kTreesPerBlock);
    for (size_t i = 0; i < trees.size(); ++i) {
      Tree tree;
      trees[i].at("left_children").get_to(tree.left);
      trees[i].at("right_children").get_to(tree.right);
      trees[i].at("split_indices").get_to(tree.features);
      trees[i].at("split_conditions").get_to(tree.conditions);
      if (!Flatten(tree, 0, 0, i % kTreesPerBlock, blocks[i / kTreesPerBlock])) {
        return absl::InternalError("XGBoost made a tree that is too deep");
      }
    }
    return blocks;
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrFormat("cannot read XGBoost's model: %s", error.what()));
  }
}

std::string ForestToXgboostJson(std::span<const TreeBlock> forest) {
  Json trees = Json::array();
  for (const TreeBlock& block : forest) {
    for (size_t lane = 0; lane < kTreesPerBlock; ++lane) {
      const Tree tree = Unflatten(block, lane);
      if (tree.left.size() > 1 || tree.conditions.front() != 0) trees.push_back(TreeToJson(tree, trees.size()));
    }
  }
  return absl::StrFormat(
      R"({"version":[1,7,0],"learner":{"attributes":{},"feature_names":[],"feature_types":[],
          "learner_model_param":{"base_score":"0","num_class":"0","num_feature":"%d","num_target":"1"},
          "objective":{"name":"reg:squarederror","reg_loss_param":{"scale_pos_weight":"1"}},
          "gradient_booster":{"name":"gbtree","model":{"tree_info":%s,"trees":%s,
          "gbtree_model_param":{"num_parallel_tree":"1","num_trees":"%d","size_leaf_vector":"0"}}}}})",
      kFeatureCount, Json(std::vector<int>(trees.size())).dump(), trees.dump(), trees.size());
}

}  // namespace firstpick::models
