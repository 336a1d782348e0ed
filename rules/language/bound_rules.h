// A catalogue bound to one device and version: the ranker's Rules.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/device/device.h"
#include "engine/miopen/release.h"
#include "engine/problem/version.h"
#include "engine/rank/rules.h"
#include "rules/language/catalogue.h"

namespace firstpick::rules {

// The on-off variables that are set, by name.
using Switches = std::map<std::string, bool, std::less<>>;

// The variables that can turn the solver on or off: its own, and its algorithm's.
std::vector<std::string> SwitchesOf(const Solver& solver, const CatalogueInfo& catalogue);

// The device's architecture must be one of the catalogue's.
std::unique_ptr<const Rules> BindRules(std::shared_ptr<const Catalogue> catalogue, const Device& device,
                                       Version version, const Switches& switches = {}, const MiopenBuild& build = {});

}  // namespace firstpick::rules
