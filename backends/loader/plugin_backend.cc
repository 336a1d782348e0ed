#include "backends/loader/plugin_backend.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "backends/abi/backend.h"
#include "backends/abi/plugin.h"
#include "backends/abi/shared_library.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

static_assert(static_cast<int>(DataType::kBf16) == FP_BF16 && static_cast<int>(Layout::kNhwc) == FP_NHWC &&
              static_cast<int>(Direction::kBackwardWeights) == FP_BACKWARD_WEIGHTS &&
              static_cast<int>(CopyWay::kWithinDevice) == FP_WITHIN_DEVICE);
static_assert(static_cast<int>(DataType::kInt32) == FP_INT32 && static_cast<int>(DataType::kBf8Fnuz) == FP_BF8_FNUZ);

template <typename... Args>
absl::Status Unavailable(const absl::FormatSpec<Args...>& format, const Args&... args) {
  return absl::UnavailableError(absl::StrFormat(format, args...));
}

// Calls an entry of the table, whose last parameter is the error.
template <typename Entry, typename... Args>
absl::Status Call(Entry entry, Args... args) {
  fp_error error;  // not cleared: that would be a large part of a launch
  error.size = sizeof error;
  error.message[0] = '\0';
  const int32_t code = entry(args..., &error);
  if (code == FP_OK) return absl::OkStatus();
  std::string message(error.message, strnlen(error.message, sizeof error.message));
  if (message.empty()) message = absl::StrFormat("the plugin gave error %d", code);
  if (code == FP_UNAVAILABLE) return absl::UnavailableError(message);
  if (code == FP_REFUSED) return absl::FailedPreconditionError(message);
  return code == FP_NO_MEMORY ? absl::ResourceExhaustedError(message) : absl::InternalError(message);
}

fp_problem ToAbi(const Problem& problem) {
  fp_problem out{};
  out.size = sizeof out;
  out.type = static_cast<int32_t>(InputType(problem));
  if (const auto* const gemm = std::get_if<Gemm>(&problem)) {
    const Gemm& p = *gemm;
    out.operation = FP_GEMM;
    out.gemm_m = p.m;
    out.gemm_n = p.n;
    out.gemm_k = p.k;
    out.gemm_batch = p.batch;
    out.transpose_a = p.transpose_a;
    out.transpose_b = p.transpose_b;
    if (!IsMixedGemm(problem)) return out;
    out.operation = FP_MIXED_GEMM;
    out.w_type = static_cast<int32_t>(p.types().b);
    out.y_type = static_cast<int32_t>(p.types().c);
    out.bias_type = static_cast<int32_t>(p.bias.value_or(DataType::kFp32));
    out.has_bias = p.bias.has_value();
    out.x_scales = CountScales(p.a_scale, p.m);
    out.w_scales = CountScales(p.b_scale, p.n);
    out.y_scales = p.c_scale;
    return out;
  }
  const auto& p = std::get<Convolution>(problem);
  out.operation = FP_CONVOLUTION;
  out.direction = static_cast<int32_t>(p.direction);
  out.dims = p.dims;
  out.x_layout = static_cast<int32_t>(p.x.layout);
  out.w_layout = static_cast<int32_t>(p.w.layout);
  out.y_layout = static_cast<int32_t>(p.y.layout);
  out.tf32 = p.tf32;
  out.n = p.n;
  out.c = p.c;
  out.k = p.k;
  out.groups = p.groups;
  for (const auto& [to, from] : {std::pair(+out.in, p.in),
                                 {out.filter, p.filter},
                                 {out.out, p.out},
                                 {out.pad, p.pad},
                                 {out.stride, p.stride},
                                 {out.dilation, p.dilation}}) {
    to[0] = from.d;
    to[1] = from.h;
    to[2] = from.w;
  }
  return out;
}

fp_solver ToAbi(const std::string& catalogue, const Solution& solution) {
  return {.size = sizeof(fp_solver),
          .catalogue = catalogue.c_str(),
          .name = solution.solver->name.c_str(),
          .id = solution.solver->id,
          .workspace_bytes = solution.workspace_bytes,
          .config = solution.solver->config.c_str()};
}

class PluginPlan final : public Plan {
 public:
  PluginPlan(const fp_backend& table, fp_plan* plan, int64_t workspace_bytes, Rounding rounding, const Problem& problem)
      : table_(table),
        plan_(plan, table.discard),
        workspace_bytes_(workspace_bytes),
        rounding_(rounding),
        gemm_(OperationOf(problem) == Operation::kGemm ? std::get<Gemm>(problem) : Gemm{}) {}

  absl::Status Run(const Buffers& buffers) override {
    FP_ASSIGN_OR_RETURN(const fp_buffers converted, Convert(buffers));
    return Call(table_.run, plan_.get(), &converted);
  }

  absl::Status Time(const Buffers& buffers, std::span<double> milliseconds) override {
    FP_ASSIGN_OR_RETURN(const fp_buffers converted, Convert(buffers));
    return Call(table_.time, plan_.get(), &converted, static_cast<int32_t>(milliseconds.size()), milliseconds.data());
  }

  Rounding rounding() const override { return rounding_; }

 private:
  absl::StatusOr<fp_buffers> Convert(const Buffers& buffers) const {
    if (buffers.x == nullptr || buffers.w == nullptr || buffers.y == nullptr)
      return BadInput("a tensor's address is null");
    if ((gemm_.bias && !buffers.bias) || (gemm_.a_scale != Scale::kNone && !buffers.x_scale) ||
        (gemm_.b_scale != Scale::kNone && !buffers.w_scale) || (gemm_.c_scale && !buffers.y_scale)) {
      return BadInput("the GEMM has a bias or a scale whose address is null");
    }
    void* const workspace = workspace_bytes_ > 0 ? buffers.workspace : nullptr;
    if (const int64_t given = workspace != nullptr ? buffers.workspace_bytes : 0; given < workspace_bytes_) {
      return BadInput("the solver needs %d bytes of workspace, and was given %d", workspace_bytes_, given);
    }
    for (const void* const address : {buffers.x, buffers.w, buffers.y, workspace}) {
      if (reinterpret_cast<uintptr_t>(address) % 16 != 0) return BadInput("addresses must be multiples of 16");
    }
    const bool exchanged = gemm_.column_major;  // see RowMajor
    return fp_buffers{.size = sizeof(fp_buffers),
                      .x = exchanged ? buffers.w : buffers.x,
                      .w = exchanged ? buffers.x : buffers.w,
                      .y = buffers.y,
                      .workspace = workspace,
                      .stream = buffers.stream,
                      .bias = buffers.bias,
                      .x_scale = exchanged ? buffers.w_scale : buffers.x_scale,
                      .w_scale = exchanged ? buffers.x_scale : buffers.w_scale,
                      .y_scale = buffers.y_scale};
  }

  const fp_backend& table_;
  std::unique_ptr<fp_plan, void (*)(fp_plan*)> plan_;
  int64_t workspace_bytes_;
  Rounding rounding_;
  Gemm gemm_;  // for a convolution, one with no options
};

using DeviceHandle = std::unique_ptr<fp_device, void (*)(fp_device*)>;

class PluginBackend final : public Backend {
 public:
  PluginBackend(const fp_backend& table, DeviceHandle device, BackendInfo info)
      : table_(table), device_(std::move(device)), info_(std::move(info)) {}

  const BackendInfo& info() const override { return info_; }

  absl::Status Offers(const std::string& catalogue) override {
    absl::Status status = Call(table_.offers, device_.get(), catalogue.c_str());
    if (status.ok()) return status;
    return Unavailable("backend %s cannot run the %s catalogue: %s", info_.name, catalogue, status.message());
  }

  absl::StatusOr<DeviceMemory> Allocate(int64_t bytes) override {
    if (bytes < 1) return BadInput("cannot allocate %d bytes", bytes);
    void* address = nullptr;
    FP_RETURN_IF_ERROR(Call(table_.allocate, device_.get(), static_cast<size_t>(bytes), &address));
    return DeviceMemory(static_cast<char*>(address), [this](char* memory) { table_.release(device_.get(), memory); });
  }

  absl::Status Copy(CopyWay way, void* to, const void* from, int64_t bytes) override {
    return Call(table_.copy, device_.get(), static_cast<int32_t>(way), to, from, static_cast<size_t>(bytes));
  }

  absl::Status Fill(void* to, uint8_t value, int64_t bytes) override {
    return Call(table_.fill, device_.get(), to, value, static_cast<size_t>(bytes));
  }

  absl::StatusOr<std::unique_ptr<Plan>> Prepare(const Problem& problem, const std::string& catalogue,
                                                const Solution& solution) override {
    FP_ASSIGN_OR_RETURN(const fp_solver_info found, Examine(problem, catalogue, solution));
    const fp_problem converted = ToAbi(Canonical(problem));
    const fp_solver solver = ToAbi(catalogue, solution);
    fp_plan* plan = nullptr;
    FP_RETURN_IF_ERROR(Call(table_.prepare, device_.get(), &converted, &solver, &plan));
    return std::make_unique<PluginPlan>(table_, plan, solution.workspace_bytes,
                                        Rounding{found.operand_bits, found.rounded_sums}, problem);
  }

  absl::Status Wait(void* stream) override { return Call(table_.wait, device_.get(), stream); }

  std::string LibraryVersion(const std::string& catalogue) override {
    const char* version = nullptr;
    // A library that does not load is reported by Offers.
    const bool answered =
        table_.library_version && Call(table_.library_version, device_.get(), catalogue.c_str(), &version).ok();
    return answered && version != nullptr ? version : "";
  }

  absl::StatusOr<int64_t> Confirm(const Problem& problem, const std::string& catalogue,
                                  const Solution& solution) override {
    FP_ASSIGN_OR_RETURN(const fp_solver_info found, Examine(problem, catalogue, solution));
    return found.workspace_bytes;
  }

 private:
  absl::StatusOr<fp_solver_info> Examine(const Problem& problem, const std::string& catalogue,
                                         const Solution& solution) {
    FP_RETURN_IF_ERROR(CheckRunnable(problem));
    if (IsMixedGemm(problem) && (table_.later_operations >> FP_MIXED_GEMM & 1) == 0) {
      return absl::FailedPreconditionError("its plugin takes only GEMMs of one type, without a bias or scales");
    }
    fp_solver_info found = {
        .size = sizeof found, .workspace_bytes = solution.workspace_bytes, .operand_bits = 0, .rounded_sums = 0};
    if (!table_.examine) return found;
    const fp_problem converted = ToAbi(Canonical(problem));
    const fp_solver solver = ToAbi(catalogue, solution);
    FP_RETURN_IF_ERROR(Call(table_.examine, device_.get(), &converted, &solver, &found));
    if (found.workspace_bytes < 0 || found.rounded_sums < 0)
      return absl::InternalError("the plugin gave a negative size");
    return found;
  }

  const fp_backend table_;
  DeviceHandle device_;
  BackendInfo info_;
};

// dlopen maps a file that was cut short without complaint, and the process then dies of SIGBUS.
bool IsCutShort(const FileDescriptor& file, off_t size) {
  Elf64_Ehdr header{};
  if (pread(file.get(), &header, sizeof header, 0) != sizeof header) return true;
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
         header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize > static_cast<uint64_t>(size);
}

// The plugin's table may be shorter or longer than ours. The functions that it lacks are null.
absl::StatusOr<fp_backend> LoadTable(const std::string& path) {
  const fp_backend* theirs = nullptr;
  try {
    const plugin::SharedLibrary library({path.c_str()});
    if (library.Has("firstpick_backend")) theirs = library.Find<decltype(firstpick_backend)>("firstpick_backend")();
  } catch (const plugin::Failure& failure) {
    return absl::UnavailableError(failure.what());
  }
  if (theirs == nullptr) return Unavailable("%s is not a firstpick plugin", path);
  fp_backend table{};
  std::memcpy(&table, theirs, std::min(theirs->size, sizeof table));
  if (table.size >= offsetof(fp_backend, open) && table.abi_version != FP_ABI_VERSION) {
    const bool older = table.abi_version < FP_ABI_VERSION;
    return Unavailable("%s is %s than this program: it has interface version %d, not %d; update the %s", path,
                       older ? "older" : "newer", table.abi_version, FP_ABI_VERSION, older ? "plugin" : "program");
  }
  if (table.size % alignof(fp_backend) != 0 || !table.open || !table.close || !table.offers || !table.allocate ||
      !table.release || !table.copy || !table.fill || !table.prepare || !table.discard || !table.run || !table.time ||
      !table.wait) {
    return Unavailable("%s is broken: its table lacks functions", path);
  }
  return table;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> OpenPlugin(const std::string& path, const BackendOptions& options,
                                                    const std::string& code_cache) {
  FP_ASSIGN_OR_RETURN(const FileDescriptor file, OpenForReading(path));
  struct stat facts{};
  if (fstat(file.get(), &facts) != 0 || IsCutShort(file, facts.st_size)) {
    return Unavailable("%s is broken: the file is cut short", path);
  }
  FP_ASSIGN_OR_RETURN(const fp_backend table, LoadTable(path));

  const fp_options converted = {.size = sizeof converted,
                                .ordinal = options.ordinal,
                                .cache_folder = code_cache.empty() ? nullptr : code_cache.c_str(),
                                .native_context = options.native_context,
                                .native_device = options.native_device};
  fp_device_info found{};
  found.size = sizeof found;
  fp_device* opened = nullptr;
  FP_RETURN_IF_ERROR(Call(table.open, &converted, &opened, &found));
  DeviceHandle device(opened, table.close);
  if (!found.architecture || !found.product || !found.runtime || found.units < 1) {
    return Unavailable("%s is broken: it does not describe its device", path);
  }
  std::string_view features = found.architecture;
  const std::string_view architecture = TakeUntil(features, ':');
  BackendInfo info = {.name = options.name,
                      .architecture = std::string(architecture),
                      .xnack = features.find("xnack+") != std::string_view::npos,
                      .units = found.units,
                      .memory_bytes = found.memory_bytes,
                      .product = found.product,
                      .runtime = found.runtime,
                      .plugin = path,
                      .build = absl::StrFormat("%d %d.%d", facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec)};
  return std::make_unique<PluginBackend>(table, std::move(device), std::move(info));
}

}  // namespace firstpick
