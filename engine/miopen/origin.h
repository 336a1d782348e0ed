// The one check that measurements pass on their way in or out: a time that was measured for one device or catalogue
// never passes for another's. A file that does not say what it is of passes. The errors start with "it", for the caller
// to put the file's name before.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "engine/miopen/db_files.h"

namespace firstpick {

// For a reader, which may borrow from a sibling with another number of units.
absl::Status CheckArchitecture(const DbFile& file, const Device& device);
// For a writer, which may not.
absl::Status CheckDevice(const DbFile& file, const Device& device);
absl::Status CheckCatalogue(const DbFile& file, Operation operation, std::string_view catalogue);

}  // namespace firstpick
