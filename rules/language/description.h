// The field `catalogue` of a rule file, in which a catalogue describes itself.
#pragma once

#include "absl/status/status.h"
#include "engine/base/document.h"
#include "engine/rank/catalogue_info.h"

namespace firstpick::rules {

// Sets those fields of `info` that the document gives, if it gives any.
absl::Status ReadDescription(const Document& document, CatalogueInfo& info);

}  // namespace firstpick::rules
