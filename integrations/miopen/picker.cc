// The entry of libfirstpick_miopen_picker.so, and the calls that tell it about handles.
#include "integrations/miopen/answers.h"
#include "integrations/miopen/loader.h"
#include "integrations/miopen/session.h"

namespace firstpick::exec {
namespace {

// A handle belongs to the device that is current when it is made.
int NoteHandle(int status, Object* handle) {
  if (status == kSuccess) Session::Current().StateOf(*handle);
  return status;
}

int Create(Object* handle) { return NoteHandle(Session::Current().api().create(handle), handle); }

int CreateWithStream(Object* handle, void* stream) {
  return NoteHandle(Session::Current().api().create_with_stream(handle, stream), handle);
}

int Destroy(Object handle) {
  Session::Current().Forget(handle);
  return Session::Current().api().destroy(handle);
}

// MIOpen has no call that reads this back, and timing must leave it as it was.
int EnableProfiling(Object handle, bool on) {
  HandleState& state = Session::Current().StateOf(handle);
  const std::lock_guard lock(state.mutex);
  state.profiling = on;
  return Session::Current().api().enable_profiling(handle, on);
}

// A cast changes which solvers apply, and asking a tensor for one that it lacks is an error.
int SetCastType(Object tensor, int type) {
  Session::Current().StandAside("the program casts tensors to FP8");
  return Session::Current().api().set_cast_type(tensor, type);
}

const FirstpickAnswer* ListAnswers() {
  Answers& answers = *new Answers;
  answers.Add("miopenCreate", Create);
  answers.Add("miopenCreateWithStream", CreateWithStream);
  answers.Add("miopenDestroy", Destroy);
  answers.Add("miopenEnableProfiling", EnableProfiling);
  answers.Add("miopenSetTensorCastType", SetCastType);
  AddConvolutionAnswers(answers);
  AddFind2Answers(answers);
  auto* const table = new FirstpickAnswer[answers.list.size() + 1]();
  for (size_t i = 0; i < answers.list.size(); ++i) table[i] = {answers.list[i].first.c_str(), answers.list[i].second};
  return table;
}

}  // namespace
}  // namespace firstpick::exec

extern "C" const FirstpickAnswer* FirstpickStartPicker(void* (*find)(const char*), const char* miopen_path,
                                                       const char* folder) try {
  namespace exec = firstpick::exec;
  return exec::Session::Start({firstpick::miopen::Api(find), miopen_path, folder}) ? exec::ListAnswers() : nullptr;
} catch (const std::exception&) {
  return nullptr;
}
