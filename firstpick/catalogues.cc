#include "firstpick/catalogues.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/yaml.h"
#include "rules/miopen_yaml.h"
#include "rules/native_yaml.h"

namespace firstpick {
namespace {

absl::Status ReadRuleFolder(const std::string& folder, std::vector<Document>& documents) {
  FP_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ListFolder(folder));
  const size_t before = documents.size();
  for (const std::string& path : paths) {
    if (BaseName(path).starts_with('.') || !(path.ends_with(".yaml") || path.ends_with(".yml"))) continue;
    FP_ASSIGN_OR_RETURN(documents.emplace_back(), ReadYaml(path));
  }
  return documents.size() > before ? absl::OkStatus() : BadInput("%s: the folder has no .yaml file", folder);
}

// It has no built-in solver, but may use the general definitions.
absl::StatusOr<std::shared_ptr<const rules::Catalogue>> LoadOwnCatalogue(std::string_view name,
                                                                         std::span<const std::string> rule_folders,
                                                                         const DeviceTable& devices) {
  std::vector<Document> own;
  const bool is_one_folder = name.find_first_of("./") == std::string_view::npos && !name.empty();
  for (const std::string& folder : rule_folders) {
    const std::string subfolder = absl::StrFormat("%s/%s", folder, name);
    if (is_one_folder && IsFolder(subfolder)) FP_RETURN_IF_ERROR(ReadRuleFolder(subfolder, own));
  }
  if (own.empty()) {
    return BadInput("%s (there are miopen and native, and yours as subfolders of --rules)",
                    UnknownName("catalogue", name, kCatalogueNames));
  }
  FP_ASSIGN_OR_RETURN(std::vector<Document> general, UnpackDocuments(PackedNativeRules()));
  std::erase_if(general, [](const Document& document) { return document.path != "rules/miopen/common.yaml"; });
  return rules::Catalogue::Compile(std::move(general), std::move(own), devices.architectures());
}

}  // namespace

absl::StatusOr<std::shared_ptr<const rules::Catalogue>> LoadCatalogue(std::string_view name,
                                                                      std::span<const std::string> rule_folders,
                                                                      const DeviceTable& devices) {
  if (std::ranges::count(kCatalogueNames, name) == 0) return LoadOwnCatalogue(name, rule_folders, devices);
  FP_ASSIGN_OR_RETURN(std::vector<Document> built_in,
                      UnpackDocuments(name == kMiopenCatalogue ? PackedMiopenRules() : PackedNativeRules()));
  std::vector<Document> additions;
  for (const std::string& folder : rule_folders) {
    const std::string subfolder = absl::StrFormat("%s/%s", folder, name);
    FP_RETURN_IF_ERROR(ReadRuleFolder(IsFolder(subfolder) ? subfolder : folder, additions));
  }
  for (const Document& addition : additions) {
    std::erase_if(built_in,
                  [&](const Document& document) { return BaseName(document.path) == BaseName(addition.path); });
  }
  return rules::Catalogue::Compile(std::move(built_in), std::move(additions), devices.architectures());
}

}  // namespace firstpick
