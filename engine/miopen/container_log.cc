#include "engine/miopen/container_log.h"

#include <nlohmann/json.hpp>

#include "engine/base/text.h"

namespace firstpick::workload {

std::string_view WithoutContainerWrapping(std::string_view line, std::string& buffer) {
  if (std::string_view rest = line; ConsumePrefix(rest, "#") && ParseNumber<uint32_t>(TakeUntil(rest, ' '))) {
    const std::string_view seconds = TakeUntil(rest, ' ');
    if (seconds.find('.') != std::string_view::npos && ParseNumber<double>(seconds)) return Trim(rest);
  }
  if (!line.starts_with("{\"")) return line;
  const nlohmann::json object = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
  const auto text = object.find("log");
  if (text == object.end() || !text->is_string()) return line;
  buffer = text->get_ref<const std::string&>();
  return Trim(buffer);
}

}  // namespace firstpick::workload
