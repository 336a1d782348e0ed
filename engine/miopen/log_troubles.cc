#include "engine/miopen/log_troubles.h"

#include <span>

#include "engine/miopen/scanning.h"

namespace firstpick::workload {
namespace {

using scanning::Has;
using scanning::SkipPast;
using Sign = std::pair<std::string_view, Trouble>;

constexpr size_t kLongestText = 300;

// These count in any line, since a framework passes them on in its own words. In each table the first that a message
// holds counts.
constexpr auto kGeneralSigns = std::to_array<Sign>({
    // hipGetErrorString and hipGetErrorName
    {"unspecified launch failure", Trouble::kGpuFailed},
    {"illegal memory access", Trouble::kGpuFailed},
    {"launch timed out", Trouble::kGpuFailed},
    {"device-side assert triggered", Trouble::kGpuFailed},
    {"hipErrorLaunchFailure", Trouble::kGpuFailed},
    {"hipErrorIllegalAddress", Trouble::kGpuFailed},
    {"no ROCm-capable device", Trouble::kNoDevice},
    {"hipErrorOutOfMemory", Trouble::kOutOfMemory},
    {"no kernel image", Trouble::kNoKernelForDevice},
    {"NoBinaryForGpu", Trouble::kNoKernelForDevice},
    {"invalid device function", Trouble::kNoKernelForDevice},
    {"device kernel image is invalid", Trouble::kNoKernelForDevice},
    // The HSA runtime under HIP
    {"HSA_STATUS_ERROR_INVALID_ISA", Trouble::kNoKernelForDevice},
    {"HSA_STATUS_ERROR_OUT_OF_RESOURCES", Trouble::kOutOfMemory},
    {"aborting with error : HSA", Trouble::kGpuFailed},
    {"Memory access fault by GPU", Trouble::kGpuFailed},
    {"HW Exception by GPU", Trouble::kGpuFailed},
    // PyTorch, and the end of any program
    {"No HIP GPUs are available", Trouble::kNoDevice},
    {"HIP out of memory", Trouble::kOutOfMemory},
    {"HIP error: out of memory", Trouble::kOutOfMemory},
    {"HIP error: ", Trouble::kProgramFailed},
    {"Error: miopenStatus", Trouble::kProgramFailed},
    {"error: HIPBLAS_STATUS_", Trouble::kProgramFailed},
    {"Segmentation fault", Trouble::kProgramFailed},
    {"(core dumped)", Trouble::kProgramFailed},
    {"terminate called after throwing", Trouble::kProgramFailed},
    {"Fatal Python error", Trouble::kProgramFailed},
    {"Windows fatal exception", Trouble::kProgramFailed},
});

// These count only in the lines of MIOpen and the BLAS libraries.
constexpr auto kLibrarySigns = std::to_array<Sign>({
    {"CK grouped conv library not found", Trouble::kNoCkLibrary},
    {"No devices found", Trouble::kNoDevice},
    {"TensileLibrary", Trouble::kNoKernelForDevice},
    {"Memory not available to allocate buffer", Trouble::kOutOfMemory},
    {"failed to allocate memory", Trouble::kOutOfMemory},
    {"out of memory", Trouble::kOutOfMemory},
    {"Code object build failed", Trouble::kCompilationFailed},
    {"HIPRTC_ERROR", Trouble::kCompilationFailed},
    {"Error [Build", Trouble::kCompilationFailed},
    {"open database file", Trouble::kDatabaseUnusable},
    {"accessing SQLite database", Trouble::kDatabaseUnusable},
    {"Db lock has failed", Trouble::kDatabaseUnusable},
    {"File is unwritable", Trouble::kDatabaseUnusable},
    {"Failed to store record", Trouble::kDatabaseUnusable},
    {"Unable to create a directory", Trouble::kDatabaseUnusable},
    {"No suitable algorithm", Trouble::kNoSolverFound},
    {"Searching the best solution", Trouble::kTunesParameters},
    {"Missing system database file", Trouble::kNoPrecompiledKernels},
    {"Unable to read system database file", Trouble::kNoPrecompiledKernels},
    // MIOpen catches these itself, and goes on without the solver or the configuration.
    {"Error [EvaluateInvokers]", Trouble::kSolverDropped},
    {"Error [GenericSearch]", Trouble::kSolverDropped},
    {"Search failed for: ", Trouble::kSolverDropped},
    {"MIOpen Error", Trouble::kOtherError},
    {": Error [", Trouble::kOtherError},
    {"rocBLAS error", Trouble::kOtherError},
    {"rocblaslt error", Trouble::kOtherError},
});

std::optional<Trouble> KindOf(std::string_view message, std::span<const Sign> signs) {
  const auto sign = std::ranges::find_if(signs, [&](const Sign& each) { return Has(message, each.first); });
  return sign == signs.end() ? std::nullopt : std::optional(sign->second);
}

// The compiler's own lines come between MIOpen's, with no prefix.
void ReadCompilerMessage(std::string_view message, Log& log) {
  if (std::string_view rest = message; log.missing_header.empty() && SkipPast(rest, "fatal error: '")) {
    const std::string_view header = TakeUntil(rest, '\'');
    if (rest.starts_with(" file not found")) log.missing_header = header.substr(0, kLongestText);
  }
  if (log.uncompiled_kernel.empty() && (SkipPast(message, "source file: ") || SkipPast(message, "failed. Source: "))) {
    log.uncompiled_kernel = scanning::LeadingName(message, "._-").substr(0, kLongestText);
  }
}

}  // namespace

void TroubleReader::Read(std::string_view message, int64_t line, Activity activity) {
  if (Has(message, ": Info") || Has(message, ": Trace")) return;
  const bool is_blas_error = Has(message, "rocBLAS error") || Has(message, "rocblaslt error");
  std::optional<Trouble> kind = KindOf(message, kGeneralSigns);
  if (!kind && (is_blas_error || Has(message, "MIOpen"))) kind = KindOf(message, kLibrarySigns);
  if (kind == Trouble::kCompilationFailed || log_.Has(Trouble::kCompilationFailed)) ReadCompilerMessage(message, log_);
  if (!kind) return;

  // "MIOpen Error" is what reaches the caller. MIOpen's other lines tell of errors that it may yet get over.
  const bool is_fatal = kind == Trouble::kGpuFailed || kind == Trouble::kProgramFailed;
  const bool is_thrown = Has(message, "MIOpen Error") || !Has(message, "MIOpen");
  const bool is_vague = kind >= Trouble::kProgramFailed && kind <= Trouble::kSolverDropped;
  if (Has(message, "[GenericSearch]")) activity.stage = Activity::Stage::kTuning;
  if (is_vague && cause_) kind = cause_->kind;
  const LoggedTrouble found{*kind, line, std::string(message.substr(0, kLongestText)), std::move(activity)};
  if (found.IsFailure() && (!cause_ || cause_->kind != kind)) cause_ = found;
  // The GPU's failure explains all that follows it.
  if (found.IsFailure() && (is_fatal || is_thrown) && !is_dead_) log_.crash = cause_;
  is_dead_ |= kind == Trouble::kGpuFailed;

  auto trouble = std::ranges::lower_bound(log_.troubles, *kind, {}, &LoggedTrouble::kind);
  if (trouble == log_.troubles.end() || trouble->kind != kind) trouble = log_.troubles.insert(trouble, found);
  ++trouble->count;
}

}  // namespace firstpick::workload
