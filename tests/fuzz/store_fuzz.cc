#include "engine/base/text.h"
#include "engine/select/selector.h"
#include "tests/fuzz/fuzz.h"

namespace firstpick::fuzz {

// The input is a Store's lines without their checksums.
bool Check(std::string_view input) {
  select::Store store({});
  bool took_all = true;
  while (!input.empty()) {
    const auto parsed = select::ParseLine(TakeUntil(input, '\n'));
    took_all &= parsed.has_value();
    if (!parsed) continue;
    const auto& [task, event] = *parsed;
    Require(select::ParseLine(LineOf(task, event)) == parsed, "a line reads back");
    Require(store.Add(task, event.kind, event.candidate, event.value).ok(), "a store without a folder takes all");
  }
  for (const select::Task& task : store.Tasks()) {
    select::Selector selector(task, {{"a"}, {"b"}, {"c"}}, store);
    for (int samples = 0; !selector.IsSettled(); ++samples) {
      Require(samples < 100, "a search ends");
      selector.Timed(selector.Trials().front(), 1);
    }
  }
  return took_all;
}

}  // namespace firstpick::fuzz
