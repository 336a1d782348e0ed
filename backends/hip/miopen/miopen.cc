#include "backends/hip/miopen/miopen.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <span>
#include <utility>

#include "backends/abi/plugin.h"
#include "backends/abi/shared_library.h"
#include "backends/hip/miopen/descriptors.h"
#include "backends/hip/rocm_folders.h"

namespace firstpick::miopen {

using plugin::Failure;

// The loaded library, with one handle.
class Session {
 public:
  Session() { Check(api.create_with_stream(&handle_, nullptr), "miopenCreateWithStream", FP_UNAVAILABLE); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { api.destroy(handle_); }

  void Check(int status, const std::string& call, int32_t code = FP_REFUSED) const {
    if (status == kSuccess) return;
    throw Failure(status == kAllocationFailed ? FP_NO_MEMORY : code,
                  call + " gave " + (api.get_error_text != nullptr ? api.get_error_text(status) : "an error"));
  }

  Call On(const Descriptors& descriptors, void* stream = nullptr) {
    if (!descriptors.ok()) throw Failure(FP_REFUSED, "MIOpen does not take the problem's descriptors");
    if (stream != stream_) Check(api.set_stream(handle_, stream), "miopenSetStream");
    stream_ = stream;
    return descriptors.On(handle_);
  }

  const plugin::SharedLibrary library{{"libMIOpen.so.1"}, plugin::RocmFolders()};
  const Api api{[this](const char* name) { return library.Has(name) ? library.Find<void>(name) : nullptr; }};

 private:
  Object handle_ = nullptr;
  void* stream_ = nullptr;
};

namespace {

constexpr int kBf16Bits = 8;

// `leading`, then the last `dims` of a depth, height and width.
template <size_t kRoom>
std::array<int, kRoom> Lengths(std::vector<int64_t> leading, const int64_t (&triple)[3], int dims) {
  leading.insert(leading.end(), triple + 3 - dims, triple + 3);
  std::array<int, kRoom> lengths = {};
  for (size_t i = 0; i < leading.size(); ++i) {
    if (!std::in_range<int>(leading[i])) throw Failure(FP_REFUSED, "a size is beyond MIOpen's 32 bits");
    lengths.at(i) = static_cast<int>(leading[i]);
  }
  return lengths;
}

Shape ShapeOf(const fp_problem& p) {
  if (p.operation != FP_CONVOLUTION) throw Failure(FP_REFUSED, "MIOpen's solvers run only convolutions");
  const auto tensor = [&](int32_t layout, int64_t first, int64_t second, const int64_t(&image)[3]) {
    constexpr int kFirstLayoutOf3d = 7;  // channels last follows channels first, in 2D from 0
    return TensorShape{.type = p.type == FP_FP32   ? kFloat
                               : p.type == FP_FP16 ? kHalf
                                                   : kBfloat16,
                       .rank = p.dims + 2,
                       .layout = (p.dims == 3 ? kFirstLayoutOf3d : 0) + (layout == FP_NHWC ? 1 : 0),
                       .lengths = Lengths<5>({first, second}, image, p.dims)};
  };
  return {static_cast<Pass>(p.direction),
          {tensor(p.x_layout, p.n, p.c, p.in), tensor(p.w_layout, p.k, p.c / p.groups, p.filter),
           tensor(p.y_layout, p.n, p.k, p.out)},
          {.dims = p.dims,
           .groups = static_cast<int>(p.groups),
           .math_type = p.tf32 != 0 ? kMathAllowingTf32 : -1,
           .pads = Lengths<3>({}, p.pad, p.dims),
           .strides = Lengths<3>({}, p.stride, p.dims),
           .dilations = Lengths<3>({}, p.dilation, p.dims)}};
}

// MIOpen's own search, which compiles and runs what applies, on buffers of its own.
std::set<uint64_t> Search(Session& session, const Shape& shape) {
  const Api& api = session.api;
  const Descriptors described(api, shape);
  const Call call = session.On(described);
  // A version without this call searches as MIOPEN_FIND_MODE says, and so confirms fewer solvers.
  if (api.set_find_mode != nullptr) api.set_find_mode(call.convolution, kNormalFind);
  Object problem = nullptr;
  session.Check(api.create_problem(&problem, call.convolution, shape.pass), "miopenCreateConvProblem");
  const std::unique_ptr<void, int (*)(Object)> owned(problem, api.destroy_problem);
  for (const Role role : {kX, kW, kY}) {
    session.Check(api.set_problem_tensor(problem, role + 1, described.tensor(role)),
                  "miopenSetProblemTensorDescriptor");
  }
  std::array<Object, kMostSolvers> solutions{};
  size_t count = 0;
  session.Check(api.find_solutions(call.handle, problem, nullptr, solutions.data(), &count, solutions.size()),
                "miopenFindSolutions");
  std::set<uint64_t> ids;
  for (Object solution : std::span(solutions).first(count)) {
    if (uint64_t id = 0; api.get_solver_id(solution, &id) == kSuccess) ids.insert(id);
    api.destroy_solution(solution);
  }
  return ids;
}

// gfx90a's matrix units flush small FP16 values to zero, so MIOpen gives them gradients as BF16. The variable asks for
// that in every direction, or in none.
bool RoundsAsBf16(const fp_problem& problem) {
  const char* const chosen = std::getenv("MIOPEN_DEBUG_CONVOLUTION_ATTRIB_FP16_ALT_IMPL");
  if (problem.type != FP_FP16) return false;
  return chosen != nullptr ? std::string_view(chosen) != "0" : problem.direction != FP_FORWARD;
}

}  // namespace

Library::Library(std::string_view architecture)
    : session_(std::make_shared<Session>()), narrows_fp16_(architecture.starts_with("gfx90a")) {
  std::array<size_t, 3> parts{};
  session_->Check(session_->api.get_version(&parts[0], &parts[1], &parts[2]), "miopenGetVersion", FP_UNAVAILABLE);
  for (const size_t part : parts) version_.append(version_.empty() ? "" : ".").append(std::to_string(part));
}

void Library::Examine(const fp_problem& problem, const fp_solver& solver, fp_solver_info& info) {
  const Shape shape = ShapeOf(problem);
  const auto id = static_cast<uint64_t>(solver.id);
  const std::optional<size_t> bytes = WorkspaceOf(session_->api, session_->On(Descriptors(session_->api, shape)), id);
  if (!bytes || (*bytes == 0 && !Applies(shape, id))) {
    throw Failure(FP_REFUSED, "MIOpen " + version_ + " does not offer it for this problem");
  }
  info.workspace_bytes = static_cast<int64_t>(*bytes);
  if (narrows_fp16_ && RoundsAsBf16(problem)) info.operand_bits = kBf16Bits;
  // These add each image's product to the gradient as it is stored.
  if (std::string_view(solver.name).starts_with("GemmWrw")) info.rounded_sums = problem.n - 1;
}

// The ways of asking about a solver without workspace, the cheapest first.
bool Library::Applies(const Shape& shape, uint64_t id) {
  const Api& api = session_->api;
  const Descriptors described(api, shape);
  const Call call = session_->On(described);
  if (std::ranges::count(ListedSolvers(api, call), id) > 0 || QueryChecksSolver(api, call.handle, shape, id))
    return true;
  const std::string key(shape.bytes());
  if (!found_.contains(key)) found_.emplace(key, Search(*session_, shape));
  return found_[key].contains(id);
}

std::function<void(const fp_buffers&)> Library::Prepare(const fp_problem& problem, const fp_solver& solver) {
  const Api& api = session_->api;
  const auto described = std::make_shared<const Descriptors>(api, ShapeOf(problem));
  const Call call = session_->On(*described);
  const auto id = static_cast<uint64_t>(solver.id);
  const auto bytes = static_cast<size_t>(solver.workspace_bytes);
  if (const size_t needed = WorkspaceOf(api, call, id).value_or(0); needed > bytes) {
    throw Failure(FP_REFUSED,
                  "MIOpen wants " + std::to_string(needed) + " bytes of workspace, not " + std::to_string(bytes));
  }
  const std::string stem = "miopenConvolution" + std::string(kPassNames.at(static_cast<size_t>(call.pass)));
  session_->Check(call(api.of(call.pass).compile, id), stem + "CompileSolution");
  // The descriptors go first, since they use the session's functions.
  return [owned = std::pair(session_, described), id, bytes, name = stem + "Immediate"](const fp_buffers& buffers) {
    Session& session = *owned.first;
    const Call on_stream = session.On(*owned.second, buffers.stream);
    const std::array data = {buffers.x, buffers.w, buffers.y};
    const auto [first, second, result] = RolesOf(on_stream.pass);
    session.Check(
        RunById(session.api, on_stream, {data[first], data[second], data[result], buffers.workspace, bytes}, id), name);
  };
}

}  // namespace firstpick::miopen
