#include "engine/miopen/key.h"

#include <algorithm>
#include <array>
#include <limits>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/miopen/key_reader.h"

namespace firstpick {
namespace {

constexpr std::array<std::string_view, kDataTypeNames.size()> kTypeNames = {
    "FP32", "FP16", "BF16", "INT8", "INT32", "INT64", "FP64", "FP8", "BF8", "FP8FNUZ", "BF8FNUZ"};
constexpr std::array<std::string_view, 4> kScaleNames = {"None", "Tensor", "Vector", "Block"};
constexpr std::array<std::string_view, 5> kLayouts2d = {"NCHW", "NHWC", "CHWN", "NCHWc", "CHWNc"};
constexpr std::array<std::string_view, 5> kLayouts3d = {"NCDHW", "NDHWC", "CHWN", "NCHWc", "CHWNc"};
constexpr std::array<std::string_view, 3> kDirectionLetters = {"F", "B", "W"};
constexpr std::array<std::string_view, 3> kCastPrefixes = {"_ci", "_cw", "_co"};
constexpr std::array<std::string_view, 4> kTransposes = {"NN", "NT", "TN", "TT"};
constexpr std::string_view kGemmPrefix = "gemm-";
constexpr std::string_view kWordCharacters = "abcdefghijklmnopqrstuvwxyz_";
constexpr size_t kMostVariantsKept = 4096;

std::string_view NameOf(DataType type) { return kTypeNames[static_cast<size_t>(type)]; }

// Between the forward orientation and the key's; it is its own inverse.
void ExchangeIfBackward(Convolution& p) {
  if (p.direction == Direction::kForward) return;
  std::swap(p.c, p.k);
  std::swap(p.in, p.out);
  std::swap(p.x, p.y);
}

// Reads a key from left to right, and remembers the first thing that was not as expected.
// It is inlined whole, so that its position stays in a register: a find-db has 150,000 keys.
class Scanner {
 public:
  explicit Scanner(std::string_view key) : key_(key), next_(key.data()), end_(next_ + key.size()) {}

  bool Accept(char c) { return next_ != end_ && *next_ == c && (++next_, true); }
  bool Accept(std::string_view text) {
    if (static_cast<size_t>(end_ - next_) < text.size()) return false;
    for (size_t i = 0; i < text.size(); ++i) {
      if (next_[i] != text[i]) return false;
    }
    next_ += text.size();
    return true;
  }

  void Dash() {
    if (!Accept('-')) Fail("'-'");
  }

  int64_t Number(const char* what) {
    const char* const first = next_;
    uint64_t value = 0;
    for (; next_ != end_ && IsDigit(*next_); ++next_) value = value * 10 + static_cast<uint64_t>(*next_ - '0');
    if (next_ == first || next_ - first > std::numeric_limits<int64_t>::digits10) {
      Fail(std::exchange(next_, first) == first ? what : "a number of at most 18 digits");
    }
    return static_cast<int64_t>(value);
  }

  // Two or three numbers joined by `separator`; `dims` 0 takes as many as there are.
  Extent Sizes(const char* what, char separator, int dims, int64_t flat_depth) {
    const int64_t first = Number(what);
    if (!Accept(separator)) Fail(what);
    const int64_t second = Number(what);
    if (dims != 2 && Accept(separator)) return {first, second, Number(what)};
    if (dims == 3) Fail(what);
    return {flat_depth, first, second};
  }

  template <typename Enum, size_t kCount>
  Enum OneOf(const char* what, const std::array<std::string_view, kCount>& names) {
    for (size_t i = 0; i < kCount; ++i) {
      if (Accept(names[i])) return static_cast<Enum>(i);
    }
    Fail(what);
    return {};
  }

  DataType Type() {
    const auto type = OneOf<DataType>("a type such as FP16", kTypeNames);
    if (type < DataType::kFp8 || !Accept("FNUZ")) return type;
    return type == DataType::kFp8 ? DataType::kFp8Fnuz : DataType::kBf8Fnuz;
  }

  // With its dash.
  std::optional<Layout> OptionalLayout(int dims) {
    // Also in 3D, as old databases have it.
    if (Accept("NCHW-")) return Layout::kNchw;
    if (next_ == end_ || (*next_ != 'N' && *next_ != 'C')) return std::nullopt;
    std::string_view rest(next_, end_);
    const std::optional<Layout> layout = ParseLayout(TakeUntil(rest, '-'), dims);
    if (layout) next_ = rest.data();
    return layout;
  }

  void Fail(const char* expected) {
    if (expected_ != nullptr) return;
    expected_ = expected;
    failed_at_ = std::exchange(next_, end_);
  }

  bool ok() const { return expected_ == nullptr; }
  std::string_view rest() const { return {next_, end_}; }

  absl::StatusOr<Problem> Finish(const Problem& problem) {
    if (next_ != end_) Fail("the end of the key");
    if (expected_ != nullptr) return SyntaxError(key_, {failed_at_, end_}, expected_);
    FP_RETURN_IF_ERROR(Validate(problem));
    return problem;
  }

 private:
  [[gnu::noinline]] static absl::Status SyntaxError(std::string_view key, std::string_view rest, const char* expected) {
    if (rest.empty()) return BadInput("the key ends where %s should follow", expected);
    return BadInput("expected %s at character %d of the key, found %s", expected, key.size() - rest.size() + 1,
                    Quoted(rest.substr(0, 12)));
  }

  std::string_view key_;
  const char* next_;
  const char* end_;
  const char* expected_ = nullptr;
  const char* failed_at_ = nullptr;
};

// The filter is the first field with an 'x': the fourth in 2D and the fifth in 3D.
uint8_t DimensionsOf(std::string_view key) {
  int dashes = 0;
  for (const char c : key) {
    if (c == 'x') break;
    dashes += c == '-' ? 1 : 0;
  }
  return dashes == 4 ? 3 : 2;
}

void ScanLayer(Scanner& in, Convolution& p) {
  p.dims = DimensionsOf(in.rest());
  p.c = in.Number("the input channels"), in.Dash();
  p.in = in.Sizes("the input size", '-', p.dims, 1), in.Dash();
  p.filter = in.Sizes("the filter size", 'x', p.dims, 1), in.Dash();
  p.k = in.Number("the output channels"), in.Dash();
  p.out = in.Sizes("the output size", '-', p.dims, 1), in.Dash();
}

void ScanBatch(Scanner& in, Convolution& p) { p.n = in.Number("the batch size"), in.Dash(); }

void ScanGeometry(Scanner& in, Convolution& p) {
  // Old databases have 3D keys with a two-part pad.
  p.pad = in.Sizes("the padding", 'x', p.dims == 3 ? 0 : 2, 0), in.Dash();
  p.stride = in.Sizes("the stride", 'x', p.dims, 1), in.Dash();
  p.dilation = in.Sizes("the dilation", 'x', p.dims, 1), in.Dash();
  p.bias = in.Accept('1');
  if (!p.bias && !in.Accept('0')) in.Fail("a bias of 0 or 1");
  in.Dash();
}

void ScanLayoutsAndTypes(Scanner& in, Convolution& p) {
  const std::optional<Layout> first = in.OptionalLayout(p.dims);
  const std::optional<Layout> second = in.OptionalLayout(p.dims);
  const std::optional<Layout> third = second ? in.OptionalLayout(p.dims) : first;
  if (!third) in.Fail(p.dims == 2 ? "a layout such as NCHW" : "a layout such as NCDHW");
  p.x.layout = first.value_or(Layout::kNchw);
  p.w.layout = second.value_or(p.x.layout);
  p.y.layout = third.value_or(p.x.layout);

  p.x.type = p.w.type = p.y.type = in.Type();
  if (in.Accept('-')) return;
  p.w.type = in.Type();
  p.y.type = in.Type();
  in.Dash();
}

void ScanVariant(Scanner& in, Convolution& p) {
  ScanGeometry(in, p);
  ScanLayoutsAndTypes(in, p);
  p.direction = in.OneOf<Direction>("a direction (F, B or W)", kDirectionLetters);
  if (in.Accept("_g")) p.groups = in.Number("the group count");
  const std::array tensors = {&p.x, &p.w, &p.y};
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (in.Accept(kCastPrefixes[i])) tensors[i]->cast = in.Type();
  }
  p.tf32 = in.Accept("_cxTF32");
}

[[gnu::flatten]] absl::StatusOr<Problem> ParseConvolutionKey(std::string_view key) {
  Scanner in(key);
  Convolution p;
  ScanLayer(in, p);
  ScanBatch(in, p);
  ScanVariant(in, p);
  ExchangeIfBackward(p);
  return in.Finish(p);
}

absl::StatusOr<Problem> ParseGemmKey(std::string_view key) {
  Scanner in(key);
  in.Accept(kGemmPrefix);
  const Extent sizes = in.Sizes("sizes such as 64x64x32", 'x', 3, 1);
  Gemm p{.m = sizes.d, .n = sizes.h, .k = sizes.w};
  in.Dash();
  p.batch = in.Number("the batch count"), in.Dash();
  const auto transposes = in.OneOf<unsigned>("NN, NT, TN or TT", kTransposes);
  p.transpose_a = (transposes & 2U) != 0;
  p.transpose_b = (transposes & 1U) != 0;
  in.Dash();
  p.type = in.Type();
  p.column_major = in.Accept("_col");
  if (!in.rest().starts_with("_bias") && in.Accept("_b")) p.b_type = in.Type();
  if (!in.rest().starts_with("_cx") && in.Accept("_c")) p.c_type = in.Type();
  if (in.Accept("_acc")) p.accumulator = in.Type();
  if (in.Accept("_bias")) p.bias = in.Type();
  if (in.Accept("_sa")) p.a_scale = in.OneOf<Scale>("Tensor, Vector or Block", kScaleNames);
  if (in.Accept("_sb")) p.b_scale = in.OneOf<Scale>("Tensor, Vector or Block", kScaleNames);
  p.c_scale = in.Accept("_scTensor");
  p.tf32 = in.Accept("_cxTF32");
  return in.Finish(p);
}

// Its numbers are the sizes, and its one word in capitals is the type.
absl::StatusOr<Problem> ParseDeclaredKey(std::string_view key) {
  Declared p;
  if (key.size() > Declared::kLongestKey)
    return BadInput("the key is longer than %d characters", Declared::kLongestKey);
  std::ranges::copy(key, p.text.begin());
  size_t sizes = 0;
  bool has_type = false;
  Scanner in(key);
  in.Accept(p.operation()), in.Accept(':');
  while (!in.rest().empty()) {
    const char next = in.rest().front();
    if (next == '0') {
      in.Fail("a size of at least 1, with no leading zero");
    } else if (IsDigit(next) && sizes < p.sizes.size()) {
      p.sizes[sizes++] = in.Number("a size");
    } else if (next >= 'A' && next <= 'Z' && !std::exchange(has_type, true)) {
      p.type = in.Type();
    } else if (kWordCharacters.find(next) != std::string_view::npos || next == '-') {
      in.Accept(next);
    } else {
      in.Fail(IsDigit(next) ? "at most 8 sizes" : "a size, a word in lower case or '-'");
    }
  }
  if (sizes == 0) in.Fail("a size");
  return in.Finish(p);
}

void AppendField(std::string& out, int64_t value, char end = '-') {
  AppendInteger(out, value);
  out += end;
}

void AppendSizes(std::string& out, const Extent& extent, int dims, char separator) {
  if (dims == 3) AppendField(out, extent.d, separator);
  AppendField(out, extent.h, separator);
  AppendField(out, extent.w);
}

void AppendConvolutionKey(std::string& out, Convolution p) {
  ExchangeIfBackward(p);
  AppendField(out, p.c);
  AppendSizes(out, p.in, p.dims, '-');
  AppendSizes(out, p.filter, p.dims, 'x');
  AppendField(out, p.k);
  AppendSizes(out, p.out, p.dims, '-');
  AppendField(out, p.n);
  for (const Extent& extent : {p.pad, p.stride, p.dilation}) AppendSizes(out, extent, p.dims, 'x');
  out += p.bias ? "1-" : "0-";

  const std::array tensors = {p.x, p.w, p.y};
  const bool default_layout = p.x.layout == Layout::kNchw && p.w.layout == p.x.layout && p.y.layout == p.x.layout;
  for (size_t i = 0; i < (default_layout ? 1 : 3); ++i) out.append(LayoutName(tensors[i].layout, p.dims)) += '-';
  const bool one_type = p.w.type == p.x.type && p.y.type == p.x.type;
  for (size_t i = 0; i < (one_type ? 1 : 3); ++i) out += NameOf(tensors[i].type);
  out += '-';
  out += kDirectionLetters[static_cast<size_t>(p.direction)];

  if (p.groups != 1) AppendInteger(out.append("_g"), p.groups);
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (const std::optional<DataType> cast = tensors[i].cast) out.append(kCastPrefixes[i]) += NameOf(*cast);
  }
  if (p.tf32) out += "_cxTF32";
}

void AppendGemmKey(std::string& out, const Gemm& p) {
  out += kGemmPrefix;
  AppendSizes(out, {p.m, p.n, p.k}, 3, 'x');
  AppendField(out, p.batch);
  out.append(kTransposes[(p.transpose_a ? 2U : 0U) + (p.transpose_b ? 1U : 0U)]) += '-';
  out += NameOf(p.type);
  if (p.column_major) out += "_col";
  const auto [a, b, c, accumulator] = p.types();
  if (b != a) out.append("_b") += NameOf(b);
  if (c != a) out.append("_c") += NameOf(c);
  if (accumulator != UsualAccumulator(a)) out.append("_acc") += NameOf(accumulator);
  if (p.bias) out.append("_bias") += NameOf(*p.bias);
  if (p.a_scale != Scale::kNone) out.append("_sa") += kScaleNames[static_cast<size_t>(p.a_scale)];
  if (p.b_scale != Scale::kNone) out.append("_sb") += kScaleNames[static_cast<size_t>(p.b_scale)];
  if (p.c_scale) out += "_scTensor";
  if (p.tf32) out += "_cxTF32";
}

}  // namespace

bool StartsAsDeclaredKey(std::string_view text) {
  const auto is_word = [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; };
  if (text.empty() || !is_word(text.front())) return false;
  const auto* const end = std::ranges::find_if_not(text, [&](char c) { return is_word(c) || IsDigit(c); });
  return text.end() - end > 1 && *end == ':' && !IsSpace(end[1]);
}

std::string_view KeyNameOf(DataType type) { return NameOf(type); }

absl::StatusOr<Problem> ParseKey(std::string_view key) {
  if (StartsAsDeclaredKey(key)) return ParseDeclaredKey(key);
  return key.starts_with(kGemmPrefix) ? ParseGemmKey(key) : ParseConvolutionKey(key);
}

absl::Status KeyReader::Read(std::string_view key) {
  if (ReadConvolution(key)) return Validate(problem_);
  FP_ASSIGN_OR_RETURN(problem_, ParseKey(key));
  return absl::OkStatus();
}

bool KeyReader::ReadConvolution(std::string_view key) {
  if ((layer_text_.empty() || !key.starts_with(layer_text_)) && !ReadLayer(key)) return false;
  Scanner in(key.substr(layer_text_.size()));
  ScanBatch(in, layer_);
  const Convolution* const variant = in.ok() ? ReadVariant(in.rest()) : nullptr;
  if (variant == nullptr) return false;
  problem_ = *variant;
  auto& p = std::get<Convolution>(problem_);
  std::tie(p.n, p.c, p.k) = std::tie(layer_.n, layer_.c, layer_.k);
  std::tie(p.in, p.filter, p.out) = std::tie(layer_.in, layer_.filter, layer_.out);
  ExchangeIfBackward(p);
  return true;
}

[[gnu::flatten]] bool KeyReader::ReadLayer(std::string_view key) {
  Scanner in(key);
  ScanLayer(in, layer_);
  layer_text_ = key.substr(0, in.ok() ? key.size() - in.rest().size() : 0);
  return in.ok();
}

const Convolution* KeyReader::ReadVariant(std::string_view text) {
  TextMap<Convolution>& variants = variants_[layer_.dims == 3 ? 1 : 0];
  if (const auto known = variants.find(text); known != variants.end()) return &known->second;
  Scanner in(text);
  Convolution variant{.dims = layer_.dims};
  ScanVariant(in, variant);
  if (!in.ok() || !in.rest().empty()) return nullptr;
  if (variants.size() == kMostVariantsKept) variants.clear();
  return &variants.emplace(text, variant).first->second;
}

void AppendKey(std::string& out, const Problem& problem) {
  if (const auto* gemm = std::get_if<Gemm>(&problem)) {
    AppendGemmKey(out, *gemm);
  } else if (const auto* declared = std::get_if<Declared>(&problem)) {
    out += declared->key();
  } else {
    AppendConvolutionKey(out, std::get<Convolution>(problem));
  }
}

std::string FormatKey(const Problem& problem) {
  std::string key;
  AppendKey(key, problem);
  return key;
}

std::string_view LayoutName(Layout layout, int dims) {
  return (dims == 3 ? kLayouts3d : kLayouts2d)[static_cast<size_t>(layout)];
}

std::optional<Layout> ParseLayout(std::string_view name, int dims) {
  return ParseEnum<Layout>(dims == 3 ? kLayouts3d : kLayouts2d, name);
}

}  // namespace firstpick
