#include "workflows/timing_csv.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/entry.h"
#include "engine/db/side_file.h"
#include "engine/io/file.h"
#include "engine/io/line_reader.h"
#include "engine/miopen/driver_command.h"
#include "engine/miopen/key.h"
#include "firstpick/catalogues.h"

namespace firstpick::workflows {
namespace {

using Cells = std::vector<std::string>;

constexpr auto kTimeColumns = std::to_array<std::pair<std::string_view, double>>(
    {{"time_ms", 1}, {"time_us", 1e-3}, {"time_ns", 1e-6}, {"time_s", 1e3}});

// No cell of this table has a quotation mark or a line break in it.
absl::StatusOr<Cells> SplitCells(std::string_view line, char separator) {
  Cells cells(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  if (quoted) return BadInput("a quotation mark is not closed");
  for (std::string& cell : cells) cell = std::string(Trim(cell));
  return cells;
}

class TableReader {
 public:
  explicit TableReader(std::span<const rules::SolverRule> rules) : rules_(rules) {}

  absl::Status Add(const Line& line) {
    if (line.too_long) return BadInput("the line is longer than 1 MiB");
    // A tab at either end of the line bounds an empty cell.
    const std::string_view text = WithoutByteOrderMark(line.bytes);
    if (header_.empty()) return ReadHeader(text);
    FP_ASSIGN_OR_RETURN(Cells cells, SplitCells(text, separator_));
    if (std::ranges::all_of(cells, &std::string::empty) || Lowered(cells) == header_) return absl::OkStatus();
    if (cells.size() != header_.size())
      return BadInput("%d cells, where the header has %d", cells.size(), header_.size());
    FP_ASSIGN_OR_RETURN(const std::vector<Problem> problems, ParseProblems(cells[problem_column_]));
    if (problems.size() != 1) return BadInput("the command has several directions; choose one with -F");
    FP_ASSIGN_OR_RETURN(const Solver* const solver, SolverOf(cells, OperationOf(problems.front())));

    std::string time = ToLower(cells[time_column_]);
    if (time.empty() || time == "nan" || time == "inf") return absl::OkStatus();  // it did not run
    if (separator_ == ';') std::ranges::replace(time, ',', '.');
    const double ms = ParseNumber<double>(time).value_or(0) * ms_per_unit_;
    if (!(ms > 0 && std::isfinite(ms)))
      return BadInput("the time %s is not a positive number", Quoted(cells[time_column_]));
    const Problem problem = Canonical(problems.front());
    auto& record = records_.try_emplace(FormatKey(problem), Record{problem, {}}).first->second;
    double& least = record.times_ms.try_emplace(solver, ms).first->second;
    least = std::min(least, ms);
    return absl::OkStatus();
  }

  std::string AsFindDb() const {
    std::string text;
    for (const auto& [key, record] : records_) {
      std::vector<std::string> entries;
      for (const auto& [solver, ms] : record.times_ms) {
        entries.push_back(FormatEntry({solver->aliases.front(), ms}, solver->algorithm, record.problem));
      }
      absl::StrAppendFormat(&text, "%s=%s\n", key, Join(entries, ";"));
    }
    return text;
  }

 private:
  struct Record {
    Problem problem;
    std::map<const Solver*, double> times_ms;
  };

  static Cells Lowered(Cells cells) {
    for (std::string& cell : cells) cell = ToLower(cell);
    return cells;
  }

  size_t Column(std::string_view name) const {
    return static_cast<size_t>(std::ranges::find(header_, name) - header_.begin());
  }

  absl::Status ReadHeader(std::string_view text) {
    if (Trim(text).starts_with("sep=")) return absl::OkStatus();  // a spreadsheet's hint
    separator_ = std::ranges::max({',', ';', '\t'}, {}, [&](char c) { return std::ranges::count(text, c); });
    FP_ASSIGN_OR_RETURN(const Cells cells, SplitCells(text, separator_));
    header_ = Lowered(cells);
    for (const std::string& name : header_) {
      if (!name.empty() && std::ranges::count(header_, name) > 1)
        return BadInput("two columns are called %s", Quoted(name));
    }
    problem_column_ = Column("problem");
    const auto* const time =
        std::ranges::find_if(kTimeColumns, [&](const auto& t) { return Column(t.first) < header_.size(); });
    if (problem_column_ == header_.size() || time == kTimeColumns.end()) {
      return BadInput("the header needs the columns problem and time_ms (or time_us, time_ns or time_s)");
    }
    time_column_ = Column(time->first);
    ms_per_unit_ = time->second;
    for (const rules::SolverRule& rule : rules_) {
      Cells wanted(header_.size());
      std::string_view values = rule.solver.config;
      const auto place = [&](const std::string& parameter) {
        const size_t column = Column(ToLower(parameter));
        if (column == header_.size()) return false;
        wanted[column] = TakeUntil(values, ',');
        parameter_columns_.insert(column);
        return true;
      };
      if (std::ranges::all_of(rule.parameters, place)) by_values_[wanted].push_back(&rule.solver);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<const Solver*> SolverOf(const Cells& cells, Operation operation) const {
    const size_t solver_column = Column("solver");
    const std::string name = solver_column < cells.size() ? cells[solver_column] : "";
    Cells values(cells.size());
    std::string described;
    for (const size_t column : parameter_columns_) {
      std::string_view value = cells[column];
      ConsumeSuffix(value, ".0");  // as pandas writes the integers of a column with gaps
      values[column] = value;
      if (!value.empty()) absl::StrAppendFormat(&described, ", %s %s", header_[column], Quoted(value));
    }
    std::vector<const Solver*> found;
    if (const auto like = by_values_.find(values); like != by_values_.end()) {
      std::ranges::copy_if(like->second, std::back_inserter(found), [&](const Solver* solver) {
        return solver->operation == operation && (name.empty() || solver->IsCalled(name));
      });
    }
    if (found.size() == 1) return found.front();
    if (!found.empty())
      return BadInput("both %s and %s fit; name one in a column called solver", found[0]->Label(), found[1]->Label());
    return BadInput("the rules have no solver for this problem with %s%s; each of its parameters needs a column",
                    name.empty() ? "any name" : "the name " + Quoted(name), described);
  }

  std::span<const rules::SolverRule> rules_;
  char separator_ = ',';
  Cells header_;
  size_t problem_column_ = 0;
  size_t time_column_ = 0;
  double ms_per_unit_ = 1;
  std::set<size_t> parameter_columns_;
  std::map<Cells, std::vector<const Solver*>> by_values_;  // a row with nothing but their parameters
  std::map<std::string, Record> records_;
};

}  // namespace

bool IsTimingCsv(std::string_view path) {
  const std::string name = ToLower(WithoutPackingSuffix(path));
  return name.ends_with(".csv") || name.ends_with(".tsv");
}

absl::StatusOr<FindDb> LoadTimingCsv(const std::string& path, const Options& options) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const std::string name =
      options.catalog.empty() ? DefaultCatalogue(Operation::kGemm, Vendor::kAny).name : options.catalog;
  FP_ASSIGN_OR_RETURN(const auto catalogue, LoadCatalogue(name, options.rule_folders, devices));
  TableReader reader(catalogue->rules());
  const auto add = [&](const Line& line) {
    const absl::Status status = reader.Add(line);
    return status.ok() ? status : WithContext(absl::StrFormat("%s:%d", path, line.number), status);
  };
  FP_RETURN_IF_ERROR(ForEachLine(path, add, {}, kDatabaseLimits));

  // A find-db is loaded from a file, whose name a model keeps.
  std::error_code error;
  std::string folder = std::filesystem::temp_directory_path(error) / "firstpick-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return SystemError(folder, "make");
  const absl::Cleanup remove = [&] { std::filesystem::remove_all(folder, error); };
  const std::string converted = absl::StrFormat("%s/%s", folder, WithoutPackingSuffix(BaseName(path)));
  SideFile side_file;
  side_file.provenance.catalogues.fill(name);
  side_file.provenance.records = Completeness::kPartial;
  FP_RETURN_IF_ERROR(side_file.Save(converted));
  FP_RETURN_IF_ERROR(WriteFileAtomically(converted, reader.AsFindDb()));
  return FindDb::Load(converted);
}

}  // namespace firstpick::workflows
