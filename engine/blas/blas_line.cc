#include "engine/blas/blas_line.h"

#include <algorithm>
#include <map>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/blas/tunable_op.h"
#include "engine/miopen/driver_flags.h"
#include "engine/miopen/scanning.h"

namespace firstpick {
namespace {

using scanning::Has;
using scanning::SkipPast;

constexpr int64_t kMostCalls = int64_t{1} << 36;

constexpr auto kTypes = std::to_array<std::pair<std::string_view, DataType>>({{"f32_r", DataType::kFp32},
                                                                              {"s", DataType::kFp32},
                                                                              {"f16_r", DataType::kFp16},
                                                                              {"h", DataType::kFp16},
                                                                              {"f64_r", DataType::kFp64},
                                                                              {"d", DataType::kFp64},
                                                                              {"i8_r", DataType::kInt8},
                                                                              {"i8", DataType::kInt8},
                                                                              {"i32_r", DataType::kInt32},
                                                                              {"bf16_r", DataType::kBf16},
                                                                              {"f8_r", DataType::kFp8},
                                                                              {"bf8_r", DataType::kBf8},
                                                                              {"f8_fnuz_r", DataType::kFp8Fnuz},
                                                                              {"bf8_fnuz_r", DataType::kBf8Fnuz}});

constexpr auto kSynonyms =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"sizem", "m"},
                                                                  {"sizen", "n"},
                                                                  {"sizek", "k"},
                                                                  {"M", "m"},
                                                                  {"N", "n"},
                                                                  {"K", "k"},
                                                                  {"f", "function"},
                                                                  {"rocblas_function", "function"},
                                                                  {"r", "precision"},
                                                                  {"transposeA", "transA"},
                                                                  {"transposeB", "transB"},
                                                                  {"batch", "batch_count"}});

// The long names that change the problem.
constexpr auto kMeaningful =
    std::to_array<std::string_view>({"sizem",        "sizen",    "sizek",      "function",     "precision",
                                     "transA",       "transB",   "transposeA", "transposeB",   "batch_count",
                                     "a_type",       "b_type",   "d_type",     "compute_type", "bias_type",
                                     "bias_vector",  "scaleA",   "scaleB",     "scaleD",       "scaleAlpha_vector",
                                     "grouped_gemm", "math_mode"});
// These real ones are a letter away from those.
constexpr auto kLookAlikes = std::to_array<std::string_view>({"c_type", "e_type", "scaleC", "scaleE"});

std::string WithoutCaseOrSeparators(std::string_view name) {
  std::string text = ToLower(name);
  std::erase_if(text, [](char c) { return c == '_' || c == '-'; });
  return text;
}

// At most one letter is wrong, added or missing.
bool AreNearlyEqual(std::string_view a, std::string_view b) {
  const auto ahead = std::ranges::mismatch(a, b).in1 - a.begin();
  const auto behind = std::mismatch(a.rbegin(), a.rend() - ahead, b.rbegin(), b.rend() - ahead).first - a.rbegin();
  return std::max(std::ssize(a), std::ssize(b)) - ahead - behind <= 1;
}

// A word processor turns a hyphen into one of these.
bool StartsWithDash(std::string_view word) {
  constexpr auto kDashes = std::to_array<std::string_view>({"\u2010", "\u2011", "\u2013", "\u2014", "\u2212"});
  return std::ranges::any_of(kDashes, [&](std::string_view dash) { return word.starts_with(dash); });
}

// A misspelt flag would leave its part of the problem at the default.
absl::Status CheckSpelling(std::string_view flag) {
  if (scanning::LeadingName(flag, "-_") != flag || (!flag.empty() && IsDigit(flag[0]))) {
    return BadInput("expected the name of a flag or a field, found %s", Quoted(flag));
  }
  if (std::ranges::count(kMeaningful, flag) > 0 || std::ranges::count(kLookAlikes, flag) > 0) return absl::OkStatus();
  static const auto kPlainNames = [] {
    std::array<std::string, kMeaningful.size()> names;
    std::ranges::transform(kMeaningful, names.begin(), WithoutCaseOrSeparators);
    return names;
  }();
  const std::string plain = WithoutCaseOrSeparators(flag);
  if (std::ranges::none_of(kPlainNames, [&](std::string_view known) { return AreNearlyEqual(plain, known); }))
    return {};
  return BadInput("%s", UnknownName("flag", flag, kMeaningful));
}

// The flags of a command, or the fields of a profile's line, which have the same names. Very many of them do not change
// the problem, so unknown ones are passed over. The first mistake stays in status().
class Arguments {
 public:
  // A grouped GEMM repeats its sizes. A switch has no value.
  std::vector<std::string_view>& ValuesOf(std::string_view name) {
    NoteSlip(CheckSpelling(name));
    const auto* const synonym = std::ranges::find_if(kSynonyms, [&](const auto& each) { return each.first == name; });
    return values_[synonym == kSynonyms.end() ? name : synonym->second];
  }

  bool Names(std::string_view name) const { return values_.contains(name); }
  size_t Count(std::string_view name) const { return Names(name) ? values_.at(name).size() : 0; }

  std::string_view Text(std::string_view name, std::string_view fallback, size_t index = SIZE_MAX) {
    if (Count(name) > 0) return values_[name][std::min(index, Count(name) - 1)];
    if (Names(name)) status_.Update(BadInput("%s has no value", name));
    return fallback;
  }

  int64_t Integer(std::string_view name, std::string_view fallback, size_t index = SIZE_MAX) {
    const std::string_view text = Text(name, fallback, index);
    const std::optional<int64_t> value = ParseNumber<int64_t>(text);
    if (!value) Refuse(name, "an integer that fits 64 bits", text);
    return value.value_or(1);
  }

  bool IsOn(std::string_view name) {
    return Names(name) && (Count(name) == 0 || (Text(name, "") != "0" && Text(name, "") != "false"));
  }

  bool Transposes(std::string_view name) {
    const std::string letter = ToUpper(Text(name, "N"));
    if (letter != "N" && letter != "T" && letter != "C") Refuse(name, "N, T or C", letter);
    return letter != "N";
  }

  DataType Type(std::string_view name, std::string_view text) {
    const auto* const found = std::ranges::find_if(kTypes, [&](const auto& each) { return each.first == text; });
    if (found != kTypes.end()) return found->second;
    Refuse(name, "a real type of 8 bits or more, such as bf16_r", text);
    return DataType::kFp32;
  }

  // Before the modes had numbers, this was a switch. TunableOp gives the scale's type.
  Scale ScaleOf(std::string_view name) {
    if (!IsOn(name)) return Scale::kNone;
    if (Count(name) == 0 || Text(name, "") == "true" || Text(name, "") == "f32_r") return Scale::kTensor;
    return static_cast<Scale>(std::clamp<int64_t>(Integer(name, "0"), 0, static_cast<int64_t>(Scale::kBlock)));
  }

  // These matter only in a GEMM: other functions have flags of their own.
  void NoteSlip(const absl::Status& slip) { slips_.Update(slip); }
  const absl::Status& slips() const { return slips_; }

  const absl::Status& status() const { return status_; }

 private:
  void Refuse(std::string_view name, std::string_view expected, std::string_view found) {
    status_.Update(BadInput("%s must be %s, not %s", name, expected, Quoted(found)));
  }

  std::map<std::string_view, std::vector<std::string_view>> values_;
  absl::Status slips_;
  absl::Status status_;
};

// rocBLAS's are gemm, or in a profile rocblas_sgemm and so on, with _batched, _strided, _ex or _64.
bool IsRocblasGemm(std::string_view function, std::string_view& precision) {
  ConsumePrefix(function, "rocblas_");
  const std::string_view name = TakeUntil(function, '_');
  if (name.size() == 5 && name.ends_with("gemm")) precision = name.substr(0, 1);
  return name.size() <= 5 && name.ends_with("gemm") && !Has(function, "kernel_name");
}

absl::Status AddGemms(Arguments& in, bool is_rocblas, BlasLine& line) {
  std::string_view precision = in.Text("precision", is_rocblas ? "f32_r" : "f16_r");
  const std::string_view function = in.Text("function", is_rocblas ? "" : "matmul");
  if (in.Names("yaml") || in.Names("data")) return BadInput("the command's problems are in a file; give that file");
  if (in.Names("help") || in.Names("version")) return absl::OkStatus();
  const bool is_gemm = is_rocblas ? IsRocblasGemm(function, precision) : function == "matmul";
  if (is_gemm || function.empty()) FP_RETURN_IF_ERROR(in.slips());
  if (!is_gemm) return in.status();

  const auto type = [&](std::string_view name) {
    const DataType named = in.Type(name, in.Text(name, precision));
    line.has_devices_fp8 |= named == DataType::kFp8 || named == DataType::kBf8;
    // rocBLAS had that function only for MI300.
    return Has(function, "_ex3") ? InFp8Format(named, true) : named;
  };
  Gemm p{.type = type("a_type"),
         .transpose_a = in.Transposes("transA"),
         .transpose_b = in.Transposes("transB"),
         .column_major = true,
         .b_type = type("b_type"),
         .c_type = type("d_type"),
         .a_scale = in.ScaleOf("scaleA"),
         .b_scale = in.ScaleOf("scaleB"),
         .c_scale = in.IsOn("scaleD")};
  if (!is_rocblas || Has(function, "batched")) p.batch = in.Integer("batch_count", "1");
  // With --gradient the bias is a result.
  if (in.IsOn("bias_vector") && !in.IsOn("gradient")) {
    const std::string_view bias = in.Text("bias_type", "default");
    p.bias = bias == "default" ? p.c_type : in.Type("bias_type", bias);
  }
  if (in.IsOn("scaleAlpha_vector") && p.a_scale != Scale::kBlock) p.a_scale = Scale::kVector;
  std::string_view sums = in.Text("compute_type", is_rocblas ? precision : "");
  ConsumePrefix(sums, "c_");
  p.tf32 = p.type == DataType::kFp32 && (sums == "x" || sums == "xf32_r" || in.Text("math_mode", "0") == "1");
  if (sums == "f16_r" || sums == "h") p.accumulator = DataType::kFp16;

  const size_t count = in.IsOn("grouped_gemm") ? std::max({in.Count("m"), in.Count("n"), in.Count("k"), 1UL}) : 1;
  for (size_t i = 0; i < count; ++i) {
    for (const auto& [size, name] : {std::pair(&p.m, "m"), {&p.n, "n"}, {&p.k, "k"}}) {
      *size = in.Integer(name, "128", count > 1 ? i : SIZE_MAX);
    }
    FP_RETURN_IF_ERROR(in.status());
    FP_RETURN_IF_ERROR(Validate(p));
    line.problems.emplace_back(p);
  }
  return absl::OkStatus();
}

// Leaves `rest` at the flags of the next command, if it has one, and says whether that is rocBLAS's.
std::optional<bool> SkipToCommand(std::string_view& rest) {
  for (std::string_view before = rest; SkipPast(rest, "-bench"); before = rest) {
    before.remove_suffix(rest.size());
    rest.remove_prefix(scanning::LeadingName(rest, ".\"'").size());
    if (rest.empty() || !IsSpace(rest[0])) continue;
    std::string_view flags = rest;
    if (const std::string_view first = TakeWord(flags); first.starts_with('-') || StartsWithDash(first)) {
      if (before.ends_with("hipblaslt-bench")) return false;
      if (before.ends_with("rocblas-bench")) return true;
    }
  }
  return std::nullopt;
}

// Other text is passed over, such as the 2 of a redirection or another rank's output, but not a flag that has lost its
// hyphen, nor the thousands of a number.
absl::Status CheckLooseWord(std::string_view word, std::string_view previous, bool is_value) {
  const bool is_short_flag = word == "m" || word == "n" || word == "k" || word == "r";
  if ((is_short_flag && !is_value) || std::ranges::count(kMeaningful, word) > 0) {
    return BadInput("%s needs a hyphen to be a flag", Quoted(word));
  }
  if (word.size() == 3 && ParseNumber<unsigned>(word) && ParseNumber<unsigned>(previous)) {
    return BadInput("the number '%s %s' has a space in it", previous, word);
  }
  return absl::OkStatus();
}

absl::Status ReadFlags(std::string_view rest, Arguments& arguments) {
  std::vector<std::string_view>* values = nullptr;
  rest = rest.substr(0, rest.find_first_of("|>;&"));
  for (std::string_view previous, word = TakeWord(rest); !word.empty();
       previous = std::exchange(word, TakeWord(rest))) {
    if (StartsWithDash(word)) return BadInput("%s starts with a dash in the place of a hyphen", Quoted(word));
    if (word.size() < 2 || word[0] != '-' || IsDigit(word[1])) {
      arguments.NoteSlip(CheckLooseWord(word, previous, values != nullptr));
      if (values != nullptr) std::exchange(values, nullptr)->push_back(word);
      continue;
    }
    if (word.size() > 2 && IsDigit(word[2]))
      return BadInput("%s: a flag and its value are separate words", Quoted(word));
    word.remove_prefix(word[1] == '-' ? 2 : 1);
    const std::string_view flag = TakeUntil(word, '=');
    values = &arguments.ValuesOf(flag);
    if (!word.empty()) std::exchange(values, nullptr)->push_back(word);
  }
  return absl::OkStatus();
}

// Ranks that share a terminal run their lines together.
absl::StatusOr<BlasLine> ParseCommands(std::string_view rest) {
  BlasLine line;
  while (const std::optional<bool> is_rocblas = SkipToCommand(rest)) {
    const size_t end = std::min(scanning::Find(rest, "hipblaslt-bench"), scanning::Find(rest, "./rocblas-bench"));
    Arguments arguments;
    FP_RETURN_IF_ERROR(ReadFlags(rest.substr(0, end), arguments));
    FP_RETURN_IF_ERROR(AddGemms(arguments, *is_rocblas, line));
  }
  return line;
}

bool IsProfileLine(std::string_view text) {
  if (!SkipPast(text, "- {")) return false;
  return Has(text, "rocblas_function") || (Has(text, "function") && Has(text, "matmul"));
}

absl::StatusOr<BlasLine> ParseProfileLine(std::string_view text) {
  SkipPast(text, "- {");
  if (!Has(text, "}")) return BadInput("the profile's line is cut short");
  const auto bare = [](std::string_view word) {
    word = Trim(word);
    return word.size() >= 2 && (word[0] == '"' || word[0] == '\'') ? word.substr(1, word.size() - 2) : word;
  };
  Arguments arguments;
  for (std::string_view rest = text.substr(0, text.find('}')); !rest.empty();) {
    std::string_view field = TakeUntil(rest, ',');
    std::vector<std::string_view>& values = arguments.ValuesOf(bare(TakeUntil(field, ':')));
    values.push_back(bare(field));
  }
  BlasLine line;
  if (arguments.Names("call_count")) line.calls = arguments.Integer("call_count", "1");
  if (line.calls && (line.calls < 0 || line.calls > kMostCalls)) return BadInput("call_count is out of range");
  FP_RETURN_IF_ERROR(AddGemms(arguments, Has(text, "rocblas_function"), line));
  return line;
}

}  // namespace

DataType InFp8Format(DataType type, bool fnuz) {
  if (type == DataType::kFp8 || type == DataType::kFp8Fnuz) return fnuz ? DataType::kFp8Fnuz : DataType::kFp8;
  if (type == DataType::kBf8 || type == DataType::kBf8Fnuz) return fnuz ? DataType::kBf8Fnuz : DataType::kBf8;
  return type;
}

bool IsBlasLine(std::string_view text) {
  return IsTunableOpRow(text) || IsProfileLine(text) || SkipToCommand(text).has_value();
}

absl::StatusOr<BlasLine> ParseBlasLine(std::string_view text) {
  if (IsTunableOpRow(text)) return ParseTunableOpRow(text);
  return IsProfileLine(text) ? ParseProfileLine(text) : ParseCommands(text);
}

}  // namespace firstpick
