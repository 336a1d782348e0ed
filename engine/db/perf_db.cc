#include "engine/db/perf_db.h"

#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/side_file.h"
#include "engine/io/file.h"
#include "engine/io/line_reader.h"
#include "engine/miopen/key.h"

namespace firstpick {
namespace {

constexpr std::string_view kSqliteMagic = "SQLite format 3";
constexpr size_t kSqliteHeaderBytes = 100;
constexpr int64_t kKeyFields = 24;
// The solver, the fields of the text form's key, and the configuration.
constexpr const char* kQuery =
    "SELECT solver, spatial_dim, in_channels, in_h, in_w, in_d, fil_h, fil_w, fil_d, out_channels, batchsize, pad_h, "
    "pad_w, pad_d, conv_stride_h, conv_stride_w, conv_stride_d, dilation_h, dilation_w, dilation_d, bias, group_count, "
    "layout, data_type, direction, params FROM perf_db JOIN config ON config.id = perf_db.config "
    "WHERE params != ''";

absl::string_view ForLookup(std::string_view text) { return {text.data(), text.size()}; }

// MIOpen's journal holds the newest rows until it is folded in, and only a connection to the file itself sees them.
// Without one, the image serves, which also suits an archive and leaves no new file beside the input.
int OpenSqlite(const std::string& path, std::string& image, sqlite3** connection) {
  if (PathExists(path + "-wal")) return sqlite3_open_v2(path.c_str(), connection, SQLITE_OPEN_READONLY, nullptr);
  if (const int code = sqlite3_open(":memory:", connection); code != SQLITE_OK) return code;
  // These two bytes of the header ask for a journal, which an image cannot have.
  if (image.size() >= kSqliteHeaderBytes) image[18] = image[19] = 1;
  return sqlite3_deserialize(*connection, "main", reinterpret_cast<unsigned char*>(image.data()), std::ssize(image),
                             std::ssize(image), SQLITE_DESERIALIZE_READONLY);
}

}  // namespace

std::string PerfDbKey(const Convolution& problem) {
  const Convolution& p = problem;
  const bool forward = p.direction == Direction::kForward;
  const Extent& in = forward ? p.in : p.out;
  const int64_t deep = p.dims == 3 ? 1 : 0;
  std::string key;
  for (const int64_t field : {int64_t{p.dims},
                              forward ? p.c : p.k,
                              in.h,
                              in.w,
                              in.d,
                              p.filter.h,
                              p.filter.w,
                              p.filter.d,
                              forward ? p.k : p.c,
                              p.n,
                              p.pad.h,
                              p.pad.w,
                              p.pad.d,
                              p.stride.h,
                              p.stride.w,
                              deep * p.stride.d,
                              p.dilation.h,
                              p.dilation.w,
                              deep * p.dilation.d,
                              int64_t{p.bias},
                              p.groups}) {
    AppendInteger(key, field);
    key += 'x';
  }
  // The types and the direction are spelled as at the end of the find-db's key, which may go on with suffixes.
  const std::string find_key = FormatKey(p);
  const size_t direction = find_key.rfind('-');
  const size_t types = find_key.rfind('-', direction - 1) + 1;
  key.append(LayoutName((forward ? p.x : p.y).layout, p.dims)).append("x");
  key.append(find_key, types, direction - types).append("x").append(find_key, direction + 1, 1);
  return p.tf32 ? key + "xTF32" : key;
}

absl::StatusOr<Convolution> ParsePerfDbKey(std::string_view key) {
  std::array<int64_t, kKeyFields - 3> numbers{};
  for (int64_t& number : numbers) {
    number = ParseNumber<int32_t>(TakeUntil(key, 'x')).value_or(-1);
    if (number < 0) return BadInput("a perf-db's key starts with 21 sizes");
  }
  const std::string layout(TakeUntil(key, 'x'));
  const std::string_view types = TakeUntil(key, 'x');
  const std::string_view direction = TakeUntil(key, 'x');
  // By way of a find-db's key, whose reader knows the names and checks the sizes.
  std::string in, filter, out, pad, stride, dilation;
  for (const size_t axis : {size_t{2}, size_t{0}, size_t{1}}) {
    if (axis == 2 && numbers[0] != 3) continue;
    const int64_t size = numbers[2 + axis];
    const int64_t step = std::max<int64_t>(1, numbers[13 + axis]);
    const int64_t reach = numbers[16 + axis] * (numbers[5 + axis] - 1) + 1 - 2 * numbers[10 + axis];
    const int64_t other = direction == "F" ? std::max<int64_t>(0, size - reach) / step + 1
                                           : (size - 1) * step + (reach >= 1 && reach <= step ? step : reach);
    absl::StrAppendFormat(&in, "-%d", size);
    absl::StrAppendFormat(&out, "-%d", std::max<int64_t>(1, other));
    for (const auto& [text, first] : {std::pair(&filter, 5U), {&pad, 10U}, {&stride, 13U}, {&dilation, 16U}}) {
      absl::StrAppendFormat(text, "%s%d", text->empty() ? "-" : "x", numbers[first + axis]);
    }
  }
  const bool plain = layout == "NCHW" || layout == "NCDHW";
  FP_ASSIGN_OR_RETURN(
      const Problem problem,
      ParseKey(absl::StrFormat(
          "%d%s%s-%d%s-%d%s%s%s-%d-%s-%s-%s%s%s", numbers[1], in, filter, numbers[8], out, numbers[9], pad, stride,
          dilation, numbers[19], plain ? layout : layout + "-" + layout + "-" + layout, types, direction,
          numbers[20] == 1 ? "" : "_g" + std::to_string(numbers[20]), key.empty() ? "" : "_cx" + std::string(key))));
  return std::get<Convolution>(problem);
}

absl::Status PerfDb::Add(const std::string& path) try {
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(path, kDatabaseLimits));
  FP_ASSIGN_OR_RETURN(const bool is_sqlite, source.StartsWith(kSqliteMagic));
  if (!is_sqlite) return AddText(source);
  FP_ASSIGN_OR_RETURN(std::string image, source.ReadAll());
  return AddSqlite(path, std::move(image));
} catch (const std::bad_alloc&) {
  return TooLargeForMemory(path);
}

absl::Status PerfDb::AddText(TextSource& source) {
  const std::string& path = source.path();
  bool saw_record = false;
  const size_t damaged_before = damaged_lines_.size();
  FP_ASSIGN_OR_RETURN(const SideFile marks, SideFile::Load(path));
  FP_RETURN_IF_ERROR(ForEveryLine(source, [&](const Line& line) {
    if (line.IsBlank() || line.IsComment()) return absl::OkStatus();
    std::string_view values = line.text;
    const std::string_view key = Trim(TakeUntil(values, '='));
    if (values.empty() || std::ranges::count(key, 'x') < kKeyFields - 1) {
      damaged_lines_.push_back(line.number);
      return absl::OkStatus();
    }
    saw_record = true;
    while (!values.empty()) {
      std::string_view parameters = TakeUntil(values, ';');
      if (marks.MarksEntry(key, Trim(parameters))) continue;
      const std::string_view solver = Trim(TakeUntil(parameters, ':'));
      if (!parameters.empty()) AddEntry(key, {solver, Trim(parameters), line.number});
    }
    return absl::OkStatus();
  }));
  const auto skipped = static_cast<int64_t>(damaged_lines_.size() - damaged_before);
  if (skipped == 0) return absl::OkStatus();
  const int64_t first_skipped = damaged_lines_[damaged_before];
  if (!saw_record) {
    return BadInput("%s:%d: not a perf-db: expected 24 fields joined by 'x', then '=' and entries", path,
                    first_skipped);
  }
  notes_.push_back(absl::StrFormat("%s: skipped %s (first: line %d)", path,
                                   Counted(skipped, "damaged line", "damaged lines"), first_skipped));
  return absl::OkStatus();
}

absl::Status PerfDb::AddSqlite(const std::string& path, std::string image) {
  sqlite3* opened = nullptr;
  int code = OpenSqlite(path, image, &opened);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection(opened, sqlite3_close);
  sqlite3_stmt* prepared = nullptr;
  if (code == SQLITE_OK) {
    // A view in the file could compute rows without end.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_busy_timeout(opened, 60'000);
    code = sqlite3_prepare_v2(opened, kQuery, -1, &prepared, nullptr);
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> query(prepared, sqlite3_finalize);
  const auto column = [&](int index) {
    const auto* const text = reinterpret_cast<const char*>(sqlite3_column_text(prepared, index));
    return std::string_view(text != nullptr ? text : "");
  };
  if (code == SQLITE_OK) code = sqlite3_step(prepared);
  for (; code == SQLITE_ROW; code = sqlite3_step(prepared)) {
    std::string key(column(1));
    for (int index = 2; index <= kKeyFields; ++index) key.append("x").append(column(index));
    AddEntry(key, {column(0), column(kKeyFields + 1)});
  }
  if (code == SQLITE_NOMEM) return TooLargeForMemory(path);
  if (code != SQLITE_DONE) return BadInput("%s: cannot read it as a perf-db: %s", path, sqlite3_errmsg(opened));
  return absl::OkStatus();
}

uint32_t PerfDb::NumberOf(std::string_view text) {
  if (const auto known = numbers_.find(ForLookup(text)); known != numbers_.end()) return known->second;
  const auto number = static_cast<uint32_t>(texts_.size());
  return numbers_[texts_.emplace_back(text)] = number;
}

void PerfDb::AddEntry(std::string_view key, const Entry& entry) {
  records_[ForLookup(key)].push_back(
      {NumberOf(entry.solver), NumberOf(entry.config), static_cast<uint32_t>(entry.line)});
}

std::string_view PerfDb::Find(std::string_view key, const Solver& solver) const {
  const auto record = records_.find(ForLookup(key));
  if (record == records_.end()) return {};
  for (const Stored& stored : record->second) {
    if (std::ranges::count(solver.aliases, texts_[stored.solver]) > 0) return texts_[stored.config];
  }
  return {};
}

bool PerfDb::Has(const Problem& problem, const Solver& solver) const {
  const auto* const convolution = std::get_if<Convolution>(&problem);
  return convolution != nullptr && !Find(PerfDbKey(*convolution), solver).empty();
}

void PerfDb::ForEach(absl::FunctionRef<void(std::string_view key, const Entry&)> visit) const {
  for (const auto& [key, record] : records_) {
    for (const Stored& stored : record) visit(key, {texts_[stored.solver], texts_[stored.config], stored.line});
  }
}

std::vector<std::string> PerfDbsOf(const std::string& find_db, const std::string& system_folder) {
  std::string_view name = BaseName(find_db);
  const std::string folder = find_db.substr(0, find_db.size() - name.size());
  const std::string base(name.substr(0, name.find('.')));
  std::vector<std::string> found;
  const auto add_first_of = [&](std::initializer_list<std::string> choices) {
    for (const std::string& choice : choices) {
      std::error_code ignored;
      if (std::filesystem::is_regular_file(choice, ignored)) return found.push_back(choice);
      for (const char* const suffix : kPackingSuffixes) {
        if (std::filesystem::is_regular_file(choice + suffix, ignored)) return found.push_back(choice + suffix);
      }
    }
  };
  const std::string beside = folder + base;
  name = WithoutPackingSuffix(name);
  if (ConsumeSuffix(name, ".ufdb.txt")) {
    add_first_of({folder + std::string(name) + ".udb.txt", beside + "_1.1.0.udb"});
    const std::string installed = system_folder.empty() ? beside : system_folder + "/" + base;
    add_first_of({beside + ".db.txt", beside + ".db", installed + ".db.txt", installed + ".db"});
  } else if (name.ends_with(".fdb.txt")) {
    add_first_of({beside + ".db.txt", beside + ".db"});
  }
  return found;
}

}  // namespace firstpick
