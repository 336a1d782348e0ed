// A ranked list as a table and as JSON.
#pragma once

#include <span>
#include <string>

#include "engine/io/json.h"
#include "firstpick/config.h"
#include "firstpick/firstpick.h"

namespace firstpick {

// "gfx942:304 (mi300x), MIOpen 3.6"
std::string DescribeSetting(const Ranker& ranker, Operation operation);

void AppendRankingTable(std::string& out, const Ranking& ranking);

// A sentence on what PickConfidence gave.
std::string DescribeConfidence(double confidence);

// These write fields into an open object.
void WriteSolutionFields(JsonWriter& json, const Solution& solution);
void WriteRankingFields(JsonWriter& json, const Problem& problem, std::string_view device, const Ranking& ranking,
                        double confidence, std::span<const Config> configs = {});

}  // namespace firstpick
