#include "workflows/databases/facts.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include "absl/strings/str_replace.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

std::string InAnyDirection(std::string_view solver) {
  return absl::StrReplaceAll(std::string(solver), {{"Fwd", ""}, {"Bwd", ""}, {"Wrw", ""}, {"WrW", ""}});
}

// What the message says, less the numbers and the quotations that are one record's.
std::string SharedCauseOf(const Finding& finding) {
  if (finding.kind == FindingKind::kOmittedSolver) return "";
  // Each slow winner stands out from neighbours of its own.
  if (finding.kind == FindingKind::kSlowWinner) return std::string(finding.key);
  std::string_view message = finding.message;
  std::string cause;
  if (const size_t quote = message.find('\''), end = message.rfind('\''); quote != end) {
    cause = message.substr(0, quote);
    message.remove_prefix(end);
  }
  cause += message;
  std::string words;
  for (std::string_view rest = cause; !rest.empty();) {
    const std::string_view word = TakeUntil(rest, ' ');
    if (word.find_first_of("-0123456789") != 0) words.append(word).append(" ");
  }
  return words;
}

}  // namespace

std::vector<Fact> GatherFacts(size_t count, const std::function<Finding(size_t)>& finding) {
  std::vector<Fact> facts;
  std::map<std::tuple<FindingKind, std::string, std::string>, size_t> places;
  for (size_t rank = 0; rank < count; ++rank) {
    const Finding next = finding(rank);
    const auto [place, added] =
        places.try_emplace({next.kind, InAnyDirection(next.solver), SharedCauseOf(next)}, facts.size());
    if (added) facts.push_back({next});
    Fact& fact = facts[place->second];
    ++fact.count;
    fact.loss_ms += next.loss_ms;
    if (!next.solver.empty()) fact.solvers.insert(next.solver);
  }
  std::ranges::stable_sort(facts, std::greater(), &Fact::loss_ms);
  return facts;
}

}  // namespace firstpick
