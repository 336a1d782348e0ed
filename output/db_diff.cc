#include "output/db_diff.h"

#include <algorithm>
#include <cmath>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/output_file.h"
#include "engine/io/table.h"
#include "output/html.h"
#include "output/markdown.h"
#include "output/words.h"
#include "workflows/databases/audit.h"

namespace firstpick::output {
namespace {

template <typename Item>
std::span<const Item> AtMost(const std::vector<Item>& items, size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

size_t CountRegressions(const DbDiff& diff) {
  return static_cast<size_t>(diff.total.slower) + diff.added_slower.size();
}

// Of common problems and of added ones, the worst first.
std::vector<Change> Regressions(const DbDiff& diff, size_t most) {
  std::vector<Change> worst;
  std::ranges::merge(AtMost(diff.changes, std::min(most, static_cast<size_t>(diff.total.slower))),
                     AtMost(diff.added_slower, most), std::back_inserter(worst), std::greater(), &Change::ratio,
                     &Change::ratio);
  worst.resize(std::min(worst.size(), most));
  return worst;
}

std::string_view NameOf(Verdict verdict) { return kVerdictNames[static_cast<size_t>(verdict)]; }

std::string VerdictSentence(const DbDiff& diff, const Gate& gate) {
  return absl::StrFormat("Verdict: %s%s%s%s.", NameOf(gate.verdict),
                         diff.of_perf_dbs ? "" : ", at a noise of " + FormatPercent(std::expm1(gate.noise)),
                         gate.reasons.empty() ? "" : ": ", Join(gate.reasons, "; "));
}

using TitledLists = std::vector<std::pair<std::string_view, const std::vector<std::string>*>>;

TitledLists LossesOf(const DbDiff& diff, const Gate& gate) {
  if (diff.of_perf_dbs)
    return {{"Lost configurations", &diff.lost}, {"Invalid configurations", &diff.newly_impossible}};
  return {{"Lost problems", &diff.lost},
          {"Lost winners", &gate.lost_winners},
          {"New impossible times, or nothing that can run", &diff.newly_impossible}};
}

std::string CountsSentence(const DbDiff& diff) {
  return absl::StrFormat(
      "%s: %s common%s, %s added, %s lost%s.", diff.of_perf_dbs ? "Configurations" : "Problems",
      GroupDigits(diff.common),
      diff.of_perf_dbs ? " (" + GroupDigits(std::ssize(diff.retuned)) + " of them changed)" : "",
      GroupDigits(std::ssize(diff.added)), GroupDigits(std::ssize(diff.lost)),
      diff.cleared > 0 ? ", and " + GroupDigits(diff.cleared) + " removed that could not be used" : "");
}

std::string FormatRatio(std::optional<double> ratio) { return ratio ? absl::StrFormat("%.3f", *ratio) : "-"; }

std::string_view CauseOf(const Change& change) {
  constexpr std::array<std::string_view, 5> kCauses = {
      "the same solver got slower", "the old winner got slower", "the old winner is no longer listed",
      "the added record hides the system's", "the added record stops the search, whose result is estimated"};
  return kCauses[change.kind];
}

void WriteSummary(JsonWriter& json, const ChangeSummary& summary) {
  json.Field("compared", summary.compared);
  json.Field("winner_changed", summary.winner_changed);
  json.Field("median_ratio", summary.median_ratio);
  json.Field("slower", summary.slower);
  json.Field("faster", summary.faster);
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

void AppendSummary(std::string& out, const DbDiff& diff) {
  const ChangeSummary& total = diff.total;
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
}

HtmlTable::Cell CountCell(int64_t count) { return {GroupDigits(count), static_cast<double>(count)}; }
HtmlTable::Cell TimeCell(double ms) { return {FormatMilliseconds(ms), ms}; }

std::string Heading(std::string_view title, size_t count, size_t most) {
  return absl::StrFormat("%s (%s%s)", title, count > most ? absl::StrFormat("the first %d of ", most) : "",
                         GroupDigits(static_cast<int64_t>(count)));
}

void AddProblemList(Html& page, std::string_view title, const std::vector<std::string>& keys, size_t most) {
  if (keys.empty()) return;
  std::string lines;
  for (const std::string_view key : AtMost(keys, most)) lines.append(key).append("\n");
  page.Add("details", Html::Element("summary", Heading(title, keys.size(), most)).Add("pre", lines));
}

}  // namespace

std::string DiffAsJson(const DbDiff& diff, const Gate& gate, size_t most) {
  return JsonLine([&](JsonWriter& json) {
    json.Field("common", diff.common);
    json.Field("added", diff.added.size());
    json.Field("lost", diff.lost.size());
    json.Field("cleared", diff.cleared);
    if (diff.of_perf_dbs) json.Field("changed", diff.retuned.size());
    WriteSummary(json, diff.total);
    json.Key("shapes").Objects(diff.shapes, [&](const ChangeSummary& summary) {
      json.Field("shape", summary.shape);
      WriteSummary(json, summary);
    });
    json.Key("regressions").Objects(Regressions(diff, most), [&](const Change& change) {
      json.Field("problem", change.key);
      json.Field("shape", change.shape);
      json.Field("ratio", change.ratio());
      json.Field("old_solver", change.before.solver);
      json.Field("old_time_ms", change.before.time_ms);
      json.Field("new_solver", change.after.solver);
      json.Field("new_time_ms", change.after.time_ms);
      json.Field("old_winner_listed", change.kind <= Change::kOldWinnerListed);
      json.Field("is_added", change.kind >= Change::kAddedOverSystem);
      json.Field("command", DriverCommandOf(change.key));
    });
    json.Key("added_problems").Array(AtMost(diff.added, most));
    json.Key("lost_problems").Array(AtMost(diff.lost, most));
    json.Field("verdict", NameOf(gate.verdict));
    json.Key("reasons").Array(gate.reasons);
    json.Field("noise", std::expm1(gate.noise));
    json.Field("overall_ratio", gate.overall_ratio);
    json.Key("lost_winners").Array(AtMost(gate.lost_winners, most));
    json.Key("impossible_problems").Array(AtMost(diff.newly_impossible, most));
  });
}

std::string DiffAsText(const DbDiff& diff, const Gate& gate, size_t most) {
  std::string out = absl::StrFormat("%s\n%s\n", VerdictSentence(diff, gate), CountsSentence(diff));
  if (diff.total.compared > 0) AppendSummary(out, diff);
  if (CountRegressions(diff) > 0) AppendRegressions(out += "\nThe worst regressions:\n", Regressions(diff, most));
  for (const auto& [title, keys] : LossesOf(diff, gate)) {
    if (!keys->empty()) absl::StrAppendFormat(&out, "\n%s:\n", Heading(title, keys->size(), most));
    for (const std::string& key : AtMost(*keys, most)) out += "  " + Printable(key) + "\n";
  }
  return out;
}

std::string DiffAsPage(const DbDiff& diff, const Gate& gate, size_t most) {
  Html page;
  page.Add("p", "Old: " + diff.old_path).Add("p", "New: " + diff.new_path).Add("p", VerdictSentence(diff, gate));
  if (diff.of_perf_dbs) {
    page.Add("p", CountsSentence(diff));
    for (const auto& [title, keys] : LossesOf(diff, gate)) AddProblemList(page, title, *keys, most);
    AddProblemList(page, "Changed configurations", diff.retuned, most);
    AddProblemList(page, "Added configurations", diff.added, most);
    return HtmlPage("Perf-db comparison", page);
  }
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
  for (const Change& change : Regressions(diff, most)) {
    regressions.AddRow({{FormatRatio(change.ratio()), change.ratio()},
                        {std::string(change.key)},
                        {change.shape},
                        TimeCell(change.before.time_ms),
                        TimeCell(change.after.time_ms)},
                       Html::Element("p", absl::StrFormat("From %s to %s: %s.", change.before.solver,
                                                          change.after.solver, CauseOf(change)))
                           .Add("pre", DriverCommandOf(change.key)));
  }
  page.Add("h2", Heading("Regressions", CountRegressions(diff), most));
  if (CountRegressions(diff) > 0) page.Add("p", "Click a row for its solvers and command.") += regressions.ToHtml();
  for (const auto& [title, keys] : LossesOf(diff, gate)) AddProblemList(page, title, *keys, most);
  AddProblemList(page, "Added problems", diff.added, most);
  return HtmlPage("Find-db comparison", page);
}

std::string DiffAsMarkdown(const DbDiff& diff, const Gate& gate, size_t most) {
  std::string out =
      absl::StrFormat("%s: the %s is **%s**\n\nFrom %s to %s. %s\n\n%s\n", kSummaryStart,
                      diff.of_perf_dbs ? "perf-db" : "find-db", NameOf(gate.verdict), MarkdownCode(diff.old_path),
                      MarkdownCode(diff.new_path), VerdictSentence(diff, gate), CountsSentence(diff));
  if (diff.total.compared > 0) {
    absl::StrAppendFormat(&out,
                          "\n| Winner changed | Slower | Faster | Median ratio | Overall ratio |\n"
                          "|---:|---:|---:|---:|---:|\n| %d | %d | %d | %s | %s |\n",
                          diff.total.winner_changed, diff.total.slower, diff.total.faster,
                          FormatRatio(diff.total.median_ratio), FormatRatio(gate.overall_ratio));
  }
  if (CountRegressions(diff) > 0) out += "\n| Ratio | Problem | Cause | Before | Now |\n|---:|---|---|---|---|\n";
  for (const Change& change : Regressions(diff, most)) {
    absl::StrAppendFormat(&out, "| %.2f | %s | %s | %s %s | %s %s |\n", change.ratio(), MarkdownCode(change.key),
                          CauseOf(change), MarkdownCode(change.before.solver),
                          FormatMilliseconds(change.before.time_ms), MarkdownCode(change.after.solver),
                          FormatMilliseconds(change.after.time_ms));
  }
  for (const auto& [title, keys] : LossesOf(diff, gate)) {
    if (!keys->empty()) absl::StrAppendFormat(&out, "\n%s:\n\n", Heading(title, keys->size(), most));
    for (const std::string_view key : AtMost(*keys, most)) out += "- " + MarkdownCode(key) + "\n";
  }
  return out;
}

}  // namespace firstpick::output
