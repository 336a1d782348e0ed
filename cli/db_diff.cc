#include <memory>

#include "cli/console.h"
#include "cli/db.h"
#include "cli/db_support.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/json.h"
#include "engine/io/table.h"
#include "output/html.h"
#include "workflows/databases/diff.h"

namespace firstpick::cli {
namespace {

using output::Html, output::HtmlFigures, output::HtmlPage, output::HtmlTable;

constexpr size_t kShownAsText = 10;
constexpr size_t kShownOnPage = 500;

struct DiffFlags {
  SharedFlags shared;
  std::string before;
  std::string after;
  std::string html;
  std::string max;
};

template <typename Item>
std::span<const Item> AtMost(const std::vector<Item>& items, size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

std::string FormatRatio(std::optional<double> ratio) { return ratio ? absl::StrFormat("%.3f", *ratio) : "-"; }

std::string_view CauseOf(const Change& change) {
  if (!change.winner_changed) return "the same solver got slower";
  return change.old_winner_listed ? "the old winner got slower" : "the old winner is no longer listed";
}

void WriteSummary(JsonWriter& json, const ChangeSummary& summary) {
  json.Field("compared", summary.compared);
  json.Field("winner_changed", summary.winner_changed);
  json.Field("median_ratio", summary.median_ratio);
  json.Field("slower", summary.slower);
  json.Field("faster", summary.faster);
}

std::string AsJson(const DbDiff& diff, size_t most) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Field("common", diff.common);
    json.Field("added", diff.added.size());
    json.Field("lost", diff.lost.size());
    WriteSummary(json, diff.total);
    json.Key("shapes").Objects(diff.shapes, [&](const ChangeSummary& summary) {
      json.Field("shape", summary.shape);
      WriteSummary(json, summary);
    });
    json.Key("regressions").Objects(AtMost(diff.regressions, most), [&](const Change& change) {
      json.Field("problem", change.key);
      json.Field("shape", change.shape);
      json.Field("ratio", change.ratio());
      json.Field("old_solver", change.before.solver);
      json.Field("old_time_ms", change.before.time_ms);
      json.Field("new_solver", change.after.solver);
      json.Field("new_time_ms", change.after.time_ms);
      json.Field("old_winner_listed", change.old_winner_listed);
      json.Field("command", DriverCommandOf(change.key));
    });
    json.Key("added_problems").Array(AtMost(diff.added, most));
    json.Key("lost_problems").Array(AtMost(diff.lost, most));
  });
  return out;
}

// The groups come in the order of their worst regression.
void AppendRegressions(std::string& out, std::span<const Change> worst) {
  std::vector<std::string_view> shapes;
  for (const Change& change : worst) {
    if (std::ranges::count(shapes, change.shape) == 0) shapes.push_back(change.shape);
  }
  for (const std::string_view shape : shapes) {
    absl::StrAppendFormat(&out, "\n%s\n", shape);
    for (const Change& change : worst) {
      if (change.shape != shape) continue;
      absl::StrAppendFormat(&out, "  %.2fx  %s\n    %s %s -> %s %s: %s\n", change.ratio(), change.key,
                            PlainOrQuoted(change.before.solver), FormatMilliseconds(change.before.time_ms),
                            PlainOrQuoted(change.after.solver), FormatMilliseconds(change.after.time_ms),
                            CauseOf(change));
      if (const std::string command = DriverCommandOf(change.key); !command.empty()) out += "    " + command + "\n";
    }
  }
}

std::string AsText(const DbDiff& diff, size_t most) {
  const ChangeSummary& total = diff.total;
  std::string out = absl::StrFormat("Problems: %s common, %s added, %s lost.\n", GroupDigits(diff.common),
                                    GroupDigits(std::ssize(diff.added)), GroupDigits(std::ssize(diff.lost)));
  if (total.compared == 0) return out;
  absl::StrAppendFormat(&out,
                        "Winner changed: %s of %s with times. Median ratio of new time to old: %s.\n"
                        "Beyond %.2f: %s slower, %s faster.\n\n",
                        GroupDigits(total.winner_changed), GroupDigits(total.compared), FormatRatio(total.median_ratio),
                        kNotableRatio, GroupDigits(total.slower), GroupDigits(total.faster));
  Table table({"kind of shape", ">compared", ">winner changed", ">median ratio", ">slower", ">faster"});
  for (const ChangeSummary& s : diff.shapes) {
    table.AddRow({s.shape, GroupDigits(s.compared), GroupDigits(s.winner_changed), FormatRatio(s.median_ratio),
                  GroupDigits(s.slower), GroupDigits(s.faster)});
  }
  table.AppendTo(out);
  if (diff.regressions.empty()) return out;
  out += "\nThe worst regressions:\n";
  AppendRegressions(out, AtMost(diff.regressions, most));
  return out;
}

HtmlTable::Cell CountCell(int64_t count) { return {GroupDigits(count), static_cast<double>(count)}; }
HtmlTable::Cell TimeCell(double ms) { return {FormatMilliseconds(ms), ms}; }

std::string Heading(std::string_view title, size_t count, size_t most) {
  return absl::StrFormat("%s (%s%s)", title, count > most ? absl::StrFormat("the first %d of ", most) : "",
                         GroupDigits(static_cast<int64_t>(count)));
}

void AddProblemList(Html& page, std::string_view title, const std::vector<std::string_view>& keys, size_t most) {
  if (keys.empty()) return;
  std::string lines;
  for (const std::string_view key : AtMost(keys, most)) lines.append(key).append("\n");
  page.Add("details", Html::Element("summary", Heading(title, keys.size(), most)).Add("pre", lines));
}

std::string AsPage(const DiffFlags& flags, const DbDiff& diff, size_t most) {
  Html page;
  page.Add("p", "Old: " + flags.before).Add("p", "New: " + flags.after);
  page += HtmlFigures({{GroupDigits(diff.common), "common problems"},
                       {GroupDigits(std::ssize(diff.added)), "added"},
                       {GroupDigits(std::ssize(diff.lost)), "lost"},
                       {GroupDigits(diff.total.winner_changed), "changed winners"},
                       {FormatRatio(diff.total.median_ratio), "median of new time / old"},
                       {GroupDigits(diff.total.slower), absl::StrFormat("slower beyond %.2f", kNotableRatio)},
                       {GroupDigits(diff.total.faster), absl::StrFormat("faster beyond %.2f", kNotableRatio)}});
  HtmlTable shapes({"Kind of shape", ">Compared", ">Winner changed", ">Median ratio", ">Slower", ">Faster"});
  for (const ChangeSummary& s : diff.shapes) {
    shapes.AddRow({{s.shape},
                   CountCell(s.compared),
                   CountCell(s.winner_changed),
                   {FormatRatio(s.median_ratio), s.median_ratio},
                   CountCell(s.slower),
                   CountCell(s.faster)});
  }
  page.Add("h2", "By kind of shape") += shapes.ToHtml();

  HtmlTable regressions({">Ratio", "Problem", "Kind of shape", ">Old time", ">New time"});
  for (const Change& change : AtMost(diff.regressions, most)) {
    regressions.AddRow({{FormatRatio(change.ratio()), change.ratio()},
                        {std::string(change.key)},
                        {change.shape},
                        TimeCell(change.before.time_ms),
                        TimeCell(change.after.time_ms)},
                       Html::Element("p", absl::StrFormat("From %s to %s: %s.", change.before.solver,
                                                          change.after.solver, CauseOf(change)))
                           .Add("pre", DriverCommandOf(change.key)));
  }
  page.Add("h2", Heading("Regressions", diff.regressions.size(), most));
  if (!diff.regressions.empty()) page.Add("p", "Click a row for its solvers and command.") += regressions.ToHtml();
  AddProblemList(page, "Lost problems", diff.lost, most);
  AddProblemList(page, "Added problems", diff.added, most);
  return HtmlPage("Find-db comparison", page);
}

absl::StatusOr<FindDb> LoadWithNote(const std::string& path) {
  FP_ASSIGN_OR_RETURN(FindDb database, FindDb::Load(path));
  // Entries of unknown solvers are compared like any other.
  if (const auto damage = database.DescribeDamage([](std::string_view) { return true; })) PrintNote(*damage);
  return database;
}

absl::StatusOr<Exit> Diff(const DiffFlags& flags) {
  std::optional<size_t> most;
  if (!flags.max.empty()) {
    FP_ASSIGN_OR_RETURN(most, ParsePositive("--max", flags.max));
  }
  if (!flags.html.empty() && (IsSameFile(flags.html, flags.before) || IsSameFile(flags.html, flags.after))) {
    return BadInput("--html: %s is one of the databases", flags.html);
  }
  FP_ASSIGN_OR_RETURN(const FindDb before, LoadWithNote(flags.before));
  FP_ASSIGN_OR_RETURN(const FindDb after, LoadWithNote(flags.after));
  FP_ASSIGN_OR_RETURN(const Auditing catalogue, CatalogueAlone(flags.shared, std::nullopt));
  const DbDiff diff = DiffDatabases(before, after, catalogue.solvers);
  if (!flags.html.empty()) {
    FP_RETURN_IF_ERROR(WriteFileAtomically(flags.html, AsPage(flags, diff, most.value_or(kShownOnPage))));
  }
  Print(flags.shared.json ? AsJson(diff, most.value_or(SIZE_MAX)) : AsText(diff, most.value_or(kShownAsText)));
  return Exit::kFine;
}

}  // namespace

Command DbDiffCommand() {
  const auto flags = std::make_shared<DiffFlags>();
  Command command{
      .name = "diff",
      .summary = "Compare two find-dbs: changed winners, ratios of time, and the worst regressions.",
      .details = "A ratio is the new winner's time over the old winner's. Times of zero are dropped first.",
      .flags = {{"OLD", "", "A find-db, plain or .bz2.", &flags->before, true},
                {"NEW", "", "Another.", &flags->after, true},
                {"--html", "FILE", "Also write a self-contained page.", &flags->html},
                {"--max", "N", "List at most N problems. Default: 10; 500 on the page; all with --json.", &flags->max}},
      .run = [flags] { return Diff(*flags); }};
  flags->shared.AddCatalogueFlags(command);
  return command;
}

}  // namespace firstpick::cli
