#include "firstpick/c_structs.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "engine/base/status.h"

namespace firstpick {
namespace {

static_assert(static_cast<int>(DataType::kBf16) == FIRSTPICK_BF16 &&
              static_cast<int>(Layout::kNhwc) == FIRSTPICK_CHANNELS_LAST &&
              static_cast<int>(Direction::kBackwardWeights) == FIRSTPICK_BACKWARD_WEIGHTS &&
              static_cast<int>(Source::kRule) == FIRSTPICK_RULE);

// A larger size was left unset, and is no later release's.
constexpr size_t kLargestStruct = 4096;

// Where a struct ended in version 1.0, the least that a caller can have.
#define FP_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(type::field))

absl::Status CheckSize(std::string_view name, size_t size, size_t least) {
  if (size >= least && size <= kLargestStruct) return absl::OkStatus();
  return BadInput("%s has size %d; set it to sizeof(%s)", name, size, name);
}

// A copy in which the fields that the caller does not know are zero.
template <typename Struct>
absl::StatusOr<Struct> Read(std::string_view name, const Struct* given, size_t least) {
  if (given == nullptr) return BadInput("%s is null", name);
  FP_RETURN_IF_ERROR(CheckSize(name, given->size, least));
  const size_t known = std::min(given->size, sizeof(Struct));
  const char* const bytes = reinterpret_cast<const char*>(given);
  if (std::any_of(bytes + known, bytes + given->size, [](char byte) { return byte != 0; })) {
    return BadInput("%s sets a field that firstpick %s does not have", name, FIRSTPICK_VERSION);
  }
  Struct copy{};
  std::memcpy(&copy, given, known);
  return copy;
}

template <typename Enum>
absl::StatusOr<Enum> ReadEnum(std::string_view name, int32_t value, Enum last) {
  if (value >= 0 && value <= static_cast<int32_t>(last)) return static_cast<Enum>(value);
  return BadInput("%s must be from 0 to %d, not %d", name, static_cast<int>(last), value);
}

std::string ReadText(const char* text) { return text != nullptr ? text : ""; }

std::vector<std::string> ReadTexts(const char* const* list) {
  std::vector<std::string> texts;
  for (; list != nullptr && *list != nullptr; ++list) texts.emplace_back(*list);
  return texts;
}

int64_t Or(int64_t value, int64_t for_zero) { return value != 0 ? value : for_zero; }

absl::StatusOr<select::Candidate> ReadCandidate(const firstpick_candidate& in) {
  select::Candidate out{.name = ReadText(in.name), .is_default = in.is_default != 0};
  for (size_t i = 0; i < in.parameter_count; ++i) {
    if (in.parameter_names == nullptr || in.parameter_values == nullptr) return BadInput("the parameters are null");
    out.parameters[ReadText(in.parameter_names[i])] = in.parameter_values[i];
  }
  if (in.time_ms != 0) out.estimate = select::Estimate{in.time_ms, in.spread};
  return out;
}

}  // namespace

absl::StatusOr<SelectorRequest> FromC(const firstpick_task* task) {
  FP_ASSIGN_OR_RETURN(const auto in, Read("firstpick_task", task, FP_SIZE_THROUGH(firstpick_task, no_timing)));
  if (in.size_count > 0 && in.sizes == nullptr) return BadInput("the sizes are null");
  if (in.candidate_count > 0 && in.candidates == nullptr) return BadInput("the candidates are null");
  SelectorRequest out{
      {ReadText(in.kernel), ReadText(in.build), ReadText(in.variant), {in.sizes, in.sizes + in.size_count}},
      {},
      {.time_rivals = in.no_timing == 0},
      in.handle,
      in.problem,
      in.limits};
  for (size_t i = 0; i < in.candidate_count; ++i) {
    const size_t size = in.candidates->size;
    FP_RETURN_IF_ERROR(CheckSize("firstpick_candidate", size, FP_SIZE_THROUGH(firstpick_candidate, is_default)));
    firstpick_candidate given{};
    std::memcpy(&given, reinterpret_cast<const char*>(in.candidates) + i * size, std::min(size, sizeof given));
    FP_ASSIGN_OR_RETURN(out.candidates.emplace_back(), ReadCandidate(given));
  }
  return out;
}

absl::StatusOr<HandleOptions> FromC(const firstpick_options* options) {
  HandleOptions out;
  if (options == nullptr) return out;
  FP_ASSIGN_OR_RETURN(const auto in,
                      Read("firstpick_options", options, FP_SIZE_THROUGH(firstpick_options, warn_context)));
  out.ranker.device = ReadText(in.device);
  out.ranker.catalog = ReadText(in.catalog);
  if (in.miopen_version != nullptr) {
    FP_ASSIGN_OR_RETURN(out.ranker.miopen_version, ParseVersion(in.miopen_version));
    out.ranker.miopen_build.patch = ParsePatch(in.miopen_version);
  }
  out.ranker.rule_folders = ReadTexts(in.rule_folders);
  out.ranker.databases = ReadTexts(in.databases);
  out.ranker.use_databases = in.no_databases == 0;
  out.ranker.model_file = ReadText(in.model_file);
  out.ranker.use_model = in.no_model == 0;
  if (in.read_environment != 0) out.ranker.environment = Environment::OfThisProcess();
  if (in.backend != nullptr) {
    if (in.gpu < 0) return BadInput("gpu must be at least 0, not %d", in.gpu);
    out.backend = BackendOptions{.name = in.backend,
                                 .plugin_path = ReadTexts(in.plugin_path),
                                 .ordinal = in.gpu,
                                 .cache_folder = ReadText(in.cache_folder),
                                 .native_context = in.native_context,
                                 .native_device = in.native_device};
  }
  if (in.warn != nullptr) {
    out.warn = [warn = in.warn, context = in.warn_context](std::string_view message) {
      warn(context, std::string(message).c_str());
    };
  }
  return out;
}

absl::StatusOr<Limits> FromC(const firstpick_limits* limits) {
  if (limits == nullptr) return Limits();
  FP_ASSIGN_OR_RETURN(const auto in, Read("firstpick_limits", limits, FP_SIZE_THROUGH(firstpick_limits, excluded)));
  Limits out{.deterministic = in.deterministic != 0,
             .no_compile = in.no_compile != 0,
             .excluded = ReadTexts(in.excluded),
             .measured_only = in.measured_only != 0};
  if (in.max_workspace_bytes < 0) return BadInput("max_workspace_bytes is negative: %d", in.max_workspace_bytes);
  if (in.limit_workspace != 0) {
    out.max_workspace_bytes = in.max_workspace_bytes;
  } else if (in.max_workspace_bytes != 0) {
    return BadInput("max_workspace_bytes is set, but limit_workspace is not");
  }
  return out;
}

absl::StatusOr<Problem> FromC(const firstpick_convolution* convolution) {
  FP_ASSIGN_OR_RETURN(const auto in,
                      Read("firstpick_convolution", convolution, FP_SIZE_THROUGH(firstpick_convolution, tf32)));
  const int64_t dims = Or(in.dims, 2);
  if (dims != 2 && dims != 3) return BadInput("a convolution has 2 or 3 dimensions, not %d", dims);
  for (const int64_t* const sizes : {in.in, in.filter, in.pad, in.stride, in.dilation}) {
    if (dims == 2 && sizes[2] != 0) return BadInput("an array has three sizes, but dims is not 3");
  }
  const auto extent = [&](const int64_t* sizes, int64_t flat_depth, int64_t for_zero) {
    return Extent{dims == 3 ? Or(sizes[0], for_zero) : flat_depth, Or(sizes[dims - 2], for_zero),
                  Or(sizes[dims - 1], for_zero)};
  };
  Convolution out{.n = in.n,
                  .c = in.c,
                  .k = in.k,
                  .groups = Or(in.groups, 1),
                  .in = extent(in.in, 1, 0),
                  .filter = extent(in.filter, 1, 0),
                  .pad = extent(in.pad, 0, 0),
                  .stride = extent(in.stride, 1, 1),
                  .dilation = extent(in.dilation, 1, 1),
                  .dims = static_cast<uint8_t>(dims)};
  FP_ASSIGN_OR_RETURN(out.direction, ReadEnum("direction", in.direction, Direction::kBackwardWeights));
  FP_ASSIGN_OR_RETURN(out.x.type, ReadEnum("type", in.type, DataType::kBf16));
  out.w.type = out.y.type = out.x.type;
  out.tf32 = in.tf32 != 0 && out.x.type == DataType::kFp32;
  FP_ASSIGN_OR_RETURN(out.x.layout, ReadEnum("x_layout", in.x_layout, Layout::kNhwc));
  FP_ASSIGN_OR_RETURN(out.w.layout, ReadEnum("w_layout", in.w_layout, Layout::kNhwc));
  FP_ASSIGN_OR_RETURN(out.y.layout, ReadEnum("y_layout", in.y_layout, Layout::kNhwc));
  const std::optional<Extent> output = OutputExtent(out);
  if (output) out.out = *output;
  FP_RETURN_IF_ERROR(Validate(out));
  if (!output) return BadInput("the dilated filter is too large");
  return out;
}

absl::StatusOr<Problem> FromC(const firstpick_gemm* gemm) {
  FP_ASSIGN_OR_RETURN(const auto in, Read("firstpick_gemm", gemm, FP_SIZE_THROUGH(firstpick_gemm, column_major)));
  FP_ASSIGN_OR_RETURN(const DataType type, ReadEnum("type", in.type, DataType::kBf16));
  Gemm out{in.m, in.n, in.k, Or(in.batch, 1), type, in.transpose_a != 0, in.transpose_b != 0, in.column_major != 0};
  if (in.mixed_types != 0) {
    FP_ASSIGN_OR_RETURN(out.b_type, ReadEnum("w_type", in.w_type, DataType::kBf16));
    FP_ASSIGN_OR_RETURN(out.c_type, ReadEnum("y_type", in.y_type, DataType::kBf16));
  } else if (in.w_type != 0 || in.y_type != 0) {
    return BadInput("w_type or y_type is set, but mixed_types is not");
  }
  FP_ASSIGN_OR_RETURN(out.accumulator, ReadEnum("sum_type", in.sum_type, DataType::kBf16));
  FP_RETURN_IF_ERROR(Validate(out));
  return out;
}

absl::StatusOr<Buffers> FromC(const firstpick_buffers* buffers) {
  FP_ASSIGN_OR_RETURN(const auto in, Read("firstpick_buffers", buffers, FP_SIZE_THROUGH(firstpick_buffers, stream)));
  return Buffers{in.x, in.w, in.y, in.workspace, in.workspace_bytes, in.stream};
}

firstpick_solution ToC(const Solution& solution) {
  return {.size = sizeof(firstpick_solution),
          .solver = solution.solver->name.c_str(),
          // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it views a literal.
          .algorithm = NameOf(solution.solver->algorithm).data(),
          .id = solution.solver->id,
          .workspace_bytes = solution.workspace_bytes,
          .time_ms = solution.time_ms,
          .time_low_ms = solution.time_low_ms,
          .time_high_ms = solution.time_high_ms,
          .source = static_cast<int32_t>(solution.source),
          .needs_compile = solution.solver->needs_compile,
          .config = solution.solver->config.c_str()};
}

absl::Status ToC(std::span<const Solution> solutions, firstpick_solution* array) {
  if (array == nullptr) return BadInput("firstpick_solution is null");
  const size_t size = array->size;
  FP_RETURN_IF_ERROR(CheckSize("firstpick_solution", size, FP_SIZE_THROUGH(firstpick_solution, needs_compile)));
  char* place = reinterpret_cast<char*>(array);
  for (const Solution& solution : solutions) {
    firstpick_solution out = ToC(solution);
    out.size = size;
    std::memset(place, 0, size);
    std::memcpy(place, &out, std::min(size, sizeof out));
    place += size;
  }
  return absl::OkStatus();
}

}  // namespace firstpick
