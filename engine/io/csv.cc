#include "engine/io/csv.h"

#include <csv.h>

#include <memory>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {

absl::StatusOr<Cells> SplitCsvRow(std::string_view text, char separator) {
  constexpr unsigned char kStrict = CSV_STRICT | CSV_STRICT_FINI;
  csv_parser parser{};
  // Within one line a stray quotation mark does no harm. Over several it could swallow rows.
  csv_init(&parser, text.find('\n') == std::string_view::npos ? 0 : kStrict);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  const auto add = [](void* bytes, size_t size, void* cells) {
    static_cast<Cells*>(cells)->emplace_back(Trim({static_cast<const char*>(bytes), size}));
  };
  Cells cells;
  if (csv_parse(&parser, text.data(), text.size(), add, nullptr, &cells) != text.size()) {
    if (csv_error(&parser) == CSV_ENOMEM) return absl::ResourceExhaustedError("out of memory");
    return BadInput("a quotation mark is not closed where its cell ends");
  }
  csv_set_opts(&parser, kStrict);
  if (csv_fini(&parser, add, nullptr, &cells) != 0) return absl::OutOfRangeError("a quotation mark is not closed");
  return cells;
}

}  // namespace firstpick
