#include "engine/db/keyed_lines.h"

#include <array>
#include <future>
#include <vector>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/problem/key.h"

namespace firstpick {
namespace {

constexpr size_t kBatchLines = 2048;
constexpr size_t kBatchBytes = size_t{1} << 19;

struct Batch {
  // Room for one more line of any length, so that `text` never moves under the lines that point into it.
  Batch() { text.reserve(kBatchBytes + kMaxLineBytes); }

  void Add(const Line& line) {
    const size_t start = text.size();
    const std::string_view kept = std::string_view(text.append(line.text)).substr(start);
    lines.push_back({{line.number, kept, line.too_long}, ParseKey(Trim(kept.substr(0, kept.find('='))))});
  }
  bool full() const { return lines.size() == kBatchLines || text.size() >= kBatchBytes; }

  std::string text;
  std::vector<KeyedLine> lines;
};

}  // namespace

absl::Status ForEachKeyedBatch(const std::string& path,
                               const std::function<absl::Status(std::span<const KeyedLine>)>& visit) {
  std::array<Batch, 2> batches;
  size_t filling = 0;
  std::future<absl::Status> visiting;  // the other batch; declared last, so that it ends first
  const auto wait = [&] { return visiting.valid() ? visiting.get() : absl::OkStatus(); };

  absl::Status read = ForEachLine(path, [&](const Line& line) {
    Batch& batch = batches[filling];
    batch.Add(line);
    if (!batch.full()) return absl::OkStatus();
    FP_RETURN_IF_ERROR(wait());
    // Where no thread can be started, this policy runs the batch in wait().
    visiting = std::async([&visit, &batch] { return visit(batch.lines); });
    filling = 1 - filling;
    batches[filling].text.clear();
    batches[filling].lines.clear();
    return absl::OkStatus();
  });
  FP_RETURN_IF_ERROR(wait());
  // What came before the damage in an archive is still good.
  if (read.ok() || absl::IsDataLoss(read)) FP_RETURN_IF_ERROR(visit(batches[filling].lines));
  return read;
}

}  // namespace firstpick
