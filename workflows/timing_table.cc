#include "workflows/timing_table.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/line_reader.h"

namespace firstpick::workflows {
namespace {

constexpr auto kTimeColumns = std::to_array<std::pair<std::string_view, double>>(
    {{"time_ms", 1}, {"time_us", 1e-3}, {"time_ns", 1e-6}, {"time_s", 1e3}});
// As R, pandas, SQL and spreadsheets write a run that failed.
constexpr auto kNoTime = std::to_array<std::string_view>(
    {"", "-", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "inf", "infinity", "none", "null", "\\n", "fail", "failed"});
constexpr int64_t kMostLinesOfRow = 100;
constexpr int64_t kMostLinesAboveHeader = 1000;

// Reads numbers with a decimal point or comma, and sees to it that one table has one kind.
class TimeReader {
 public:
  absl::StatusOr<double> Read(const std::string& cell, int64_t line) {
    // Spaces and apostrophes can only group digits.
    std::string text = absl::StrReplaceAll(cell, {{" ", ""}, {"\u00A0", ""}, {"\u202F", ""}, {"'", ""}, {"+", ""}});
    const size_t last = text.find_last_of(".,");
    if (last == std::string::npos) {
      has_whole_number_ = true;
      return Positive(text, cell);
    }
    const bool only_groups = text.find(text[last]) != last;
    const char mark = (text[last] == '.') != only_groups ? '.' : ',';
    const char group = mark == '.' ? ',' : '.';
    for (size_t at = 0; (at = text.find(group, at + 1)) != std::string::npos;) {
      if (std::min(text.find_first_of(".,", at + 1), text.size()) != at + 4) return Positive("", cell);
    }
    is_certain_ |= text.find_first_of(".,") != last || last == 0 || last > 3 || text[0] == '0' ||
                   text.size() != last + 4 || text.find_first_of("eE") != std::string::npos;
    if (mark_ == 0) std::tie(mark_, example_, example_line_) = std::tie(mark, cell, line);
    if (mark != mark_) {
      return BadInput(
          "the time %s here and %s in line %d differ in their decimal mark, or one has thousands grouped; "
          "write all with a decimal point and no grouping",
          Quoted(cell), Quoted(example_), example_line_);
    }
    if (text[0] != group) std::erase(text, group);
    std::ranges::replace(text, mark, '.');
    return Positive(text, cell);
  }

  // "1,234" beside whole numbers is as likely a thousand, unless that mark is the usual one with this separator.
  absl::Status Finish(std::string_view path, char separator) const {
    const char usual = separator == ';' ? ',' : '.';
    if (mark_ == 0 || mark_ == usual || is_certain_ || !(has_whole_number_ || mark_ == separator)) return {};
    return BadInput("%s:%d: the time %s may have decimals or grouped thousands; write all times with no grouping", path,
                    example_line_, Quoted(example_));
  }

 private:
  static absl::StatusOr<double> Positive(std::string_view text, std::string_view cell) {
    const double value = ParseNumber<double>(text).value_or(0);
    if (value > 1e-30 && value < 1e30) return value;
    return BadInput("the time %s is not a positive number; leave the cell empty for a run that failed", Quoted(cell));
  }

  char mark_ = 0;
  std::string example_;
  int64_t example_line_ = 0;
  bool is_certain_ = false;
  bool has_whole_number_ = false;
};

Cells NamesOf(Cells titles) {
  std::ranges::transform(titles, titles.begin(), ColumnName);
  return titles;
}

class RowReader {
 public:
  RowReader(const std::string& path, const TimingVisitor& visit) : path_(path), visit_(visit) {}

  absl::Status Add(const Line& line) {
    if (held_.empty()) line_ = line.number;
    const absl::Status status = line.too_long ? BadInput("the line is longer than 1 MiB") : Take(line);
    return status.ok() ? status : WithContext(absl::StrFormat("%s:%d", path_, line_), status);
  }

  absl::Status Finish(const Notify& notify) const {
    if (names_.empty()) return WithContext(path_ + ":1", NoHeader());
    if (!held_.empty()) return BadInput("%s:%d: a quotation mark is not closed", path_, line_);
    FP_RETURN_IF_ERROR(times_.Finish(path_, separator_));
    titles_.Tell(path_, "passed over what stands above the header", notify);
    commented_.Tell(path_, "passed over what is commented out", notify);
    numbered_.Tell(path_, "read as data although it begins with #", notify);
    failed_.Tell(path_, "passed over runs without a time", notify);
    return absl::OkStatus();
  }

 private:
  static absl::Status NoHeader() {
    return BadInput("the header needs the columns problem and time_ms (or time_us, time_ns or time_s)");
  }

  absl::Status Take(const Line& line) {
    // A tab at either end of the line bounds an empty cell.
    std::string_view text = WithoutByteOrderMark(line.bytes);
    ConsumeSuffix(text, "\r");
    if (text.find('\0') != std::string_view::npos)
      return BadInput("it has zero bytes, as UTF-16 has; save it as UTF-8");
    if (held_.empty() && line.IsBlank()) return absl::OkStatus();
    if (names_.empty()) return LookForHeader(text, line.IsComment());
    const bool may_be_comment = held_.empty() && line.IsComment();
    absl::StatusOr<Cells> cells = SplitCsvRow(held_ += text, separator_);
    if (absl::IsOutOfRange(cells.status()) && !may_be_comment && line.number - line_ < kMostLinesOfRow) {
      held_ += '\n';
      return absl::OkStatus();
    }
    held_.clear();
    while (cells.ok() && cells->size() > names_.size() && cells->back().empty()) cells->pop_back();
    if (may_be_comment && !IsData(cells)) return absl::OkStatus();
    return cells.ok() ? AddRow(*cells) : cells.status();
  }

  // A line that begins with # is data if it is a whole row, and the # belongs to a label such as "#12".
  bool IsData(const absl::StatusOr<Cells>& cells) {
    if (!cells.ok() || cells->size() != names_.size() || NamesOf(*cells) == names_) return false;
    const std::string& first = cells->front();
    const bool is_label = names_[0] != "problem" && !IsTimeColumn(names_[0]) && !first.starts_with("# ");
    (is_label ? numbered_ : commented_).Add(line_);
    return is_label;
  }

  absl::Status LookForHeader(std::string_view text, bool is_comment) {
    for (const char separator : {',', ';', '\t', '|'}) {
      Cells names = NamesOf(SplitCsvRow(text, separator).value_or(Cells()));
      if (std::ranges::count(names, "problem") == 0 || std::ranges::none_of(names, IsTimeColumn)) continue;
      for (size_t i = 0; i < names.size(); ++i) {
        const std::string& name = names[i];
        if (!name.empty() && std::ranges::count(names, name) > 1) return BadInput("two columns are called '%s'", name);
        for (const auto& [time, ms] : kTimeColumns) {
          if (name == time) ms_per_unit_[i] = ms;
        }
      }
      separator_ = separator;
      names_ = std::move(names);
      visit_.header(names_);
      return absl::OkStatus();
    }
    if (!is_comment && !text.starts_with("sep=")) titles_.Add(line_);
    return line_ < kMostLinesAboveHeader ? absl::OkStatus() : NoHeader();
  }

  absl::Status AddRow(const Cells& cells) {
    if (std::ranges::all_of(cells, &std::string::empty)) return absl::OkStatus();
    if (cells.size() != names_.size())
      return BadInput("%d cells, where the header has %d", cells.size(), names_.size());
    // Files that were joined repeat their header.
    if (std::ranges::count(cells, "problem", ColumnName) > 0) {
      return NamesOf(cells) == names_ ? absl::OkStatus() : BadInput("a second header has other columns than the first");
    }
    for (const auto& [column, ms] : ms_per_unit_) {
      if (std::ranges::count(kNoTime, ToLower(cells[column])) > 0) continue;
      FP_ASSIGN_OR_RETURN(const double time, times_.Read(cells[column], line_));
      return visit_.row(line_, cells, time * ms);
    }
    failed_.Add(line_);
    return absl::OkStatus();
  }

  const std::string& path_;
  const TimingVisitor& visit_;
  char separator_ = ',';
  Cells names_;
  std::map<size_t, double> ms_per_unit_;  // by column
  TimeReader times_;
  int64_t line_ = 0;  // where the row starts
  std::string held_;  // a row whose quoted cell goes on
  RowCount titles_, commented_, numbered_, failed_;
};

}  // namespace

std::string ColumnName(std::string_view title) {
  std::string name;
  for (const char c : absl::StrReplaceAll(ToLower(title), {{"\u00B5", "u"}, {"\u03BC", "u"}, {"\xB5", "u"}})) {
    if (absl::ascii_isalnum(static_cast<unsigned char>(c))) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

bool IsTimeColumn(std::string_view name) {
  return std::ranges::any_of(kTimeColumns, [&](const auto& column) { return column.first == name; });
}

void RowCount::Tell(std::string_view path, std::string_view what, const Notify& notify) const {
  if (count_ == 0) return;
  notify(absl::StrFormat("%s: %s: %s, from line %d", path, what, Counted(count_, "row", "rows"), first_line_));
}

absl::Status ReadTimingTable(const std::string& path, const TimingVisitor& visit, const Notify& notify) {
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(path, kDatabaseLimits));
  RowReader reader(path, visit);
  FP_RETURN_IF_ERROR(ForEveryLine(source, [&](const Line& line) { return reader.Add(line); }));
  return reader.Finish(notify);
}

}  // namespace firstpick::workflows
