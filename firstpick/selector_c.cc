// The Selector's part of firstpick_c.h.
#include <cmath>
#include <memory>

#include "firstpick/c_guard.h"
#include "firstpick/c_objects.h"
#include "firstpick/c_structs.h"
#include "firstpick/firstpick_c.h"
#include "firstpick/selector.h"

struct firstpick_store {
  std::shared_ptr<firstpick::select::Store> store;
};

struct firstpick_selector {
  std::shared_ptr<firstpick::select::Store> store;
  firstpick::select::Selector selector;
};

namespace firstpick {
namespace {

absl::Status RequireCandidate(const firstpick_selector* selector, size_t candidate) {
  FP_RETURN_IF_ERROR(Require(selector, "selector"));
  const size_t count = selector->selector.candidates().size();
  return candidate < count ? absl::OkStatus() : BadInput("there is no candidate %d among %d", candidate, count);
}

absl::StatusOr<select::Selector> CreateRequested(const SelectorRequest& request, select::Store& store) {
  if (request.handle == nullptr && request.problem == nullptr) {
    return CreateSelector(request.task, request.candidates, store, request.policy);
  }
  FP_RETURN_IF_ERROR(Require(request.handle, "handle"));
  FP_RETURN_IF_ERROR(Require(request.problem, "problem"));
  FP_ASSIGN_OR_RETURN(const Limits limits, FromC(request.limits));
  return CreateSelector(request.handle->ranker, request.problem->problem, request.candidates, store, request.task.build,
                        limits, request.policy);
}

}  // namespace

extern "C" {

firstpick_status firstpick_open_store(const char* folder, firstpick_store** store, firstpick_error* error) {
  return Give(store, error, [&]() -> absl::StatusOr<firstpick_store*> {
    return new firstpick_store{
        std::make_shared<select::Store>(select::Store::Options{folder != nullptr ? folder : ""})};
  });
}

void firstpick_destroy_store(firstpick_store* store) { delete store; }

firstpick_status firstpick_create_selector(firstpick_store* store, const firstpick_task* task,
                                           firstpick_selector** selector, firstpick_error* error) {
  return Give(selector, error, [&]() -> absl::StatusOr<firstpick_selector*> {
    FP_RETURN_IF_ERROR(Require(store, "store"));
    FP_ASSIGN_OR_RETURN(const SelectorRequest request, FromC(task));
    FP_ASSIGN_OR_RETURN(select::Selector created, CreateRequested(request, *store->store));
    return new firstpick_selector{store->store, std::move(created)};
  });
}

void firstpick_destroy_selector(firstpick_selector* selector) { delete selector; }

firstpick_status firstpick_get_pick(const firstpick_selector* selector, size_t* candidate, firstpick_error* error) {
  return Give(candidate, error, [&]() -> absl::StatusOr<size_t> {
    FP_RETURN_IF_ERROR(Require(selector, "selector"));
    if (const std::optional<size_t> pick = selector->selector.Pick()) return *pick;
    return absl::NotFoundError("every candidate has failed");
  });
}

firstpick_status firstpick_get_trial(const firstpick_selector* selector, int64_t* candidate, firstpick_error* error) {
  return Give(candidate, error, [&]() -> absl::StatusOr<int64_t> {
    FP_RETURN_IF_ERROR(Require(selector, "selector"));
    return selector->selector.IsSettled() ? -1 : static_cast<int64_t>(selector->selector.Trials().front());
  });
}

firstpick_status firstpick_report_time(firstpick_selector* selector, size_t candidate, double time_ms,
                                       firstpick_error* error) {
  return Guard(error, [&]() -> absl::Status {
    FP_RETURN_IF_ERROR(RequireCandidate(selector, candidate));
    if (!std::isfinite(time_ms) || time_ms < 0) return BadInput("a time must be finite and at least 0");
    selector->selector.Timed(candidate, time_ms);
    return absl::OkStatus();
  });
}

firstpick_status firstpick_report_failure(firstpick_selector* selector, size_t candidate, const char* cause,
                                          firstpick_error* error) {
  return Guard(error, [&]() -> absl::Status {
    FP_RETURN_IF_ERROR(RequireCandidate(selector, candidate));
    selector->selector.Failed(candidate, cause != nullptr ? cause : "");
    return absl::OkStatus();
  });
}

}  // extern "C"
}  // namespace firstpick
