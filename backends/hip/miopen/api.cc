#include "backends/hip/miopen/api.h"

namespace firstpick::miopen {

Api::Api(const std::function<void*(const char*)>& find) {
  const auto want = [&]<typename Function>(Function*& function, const std::string& name) {
    function = reinterpret_cast<Function*>(find(name.c_str()));
    return function != nullptr;
  };
  const auto need = [&](auto*& function, const std::string& name) {
    if (want(function, name)) return;
    missing.push_back(name);
    function = [](auto...) { return kUnknownError; };
  };
  for (size_t i = 0; i < passes.size(); ++i) {
    const std::string stem = "miopenConvolution" + std::string(kPassNames[i]);
    PassApi& pass = passes[i];
    need(pass.workspace, stem + "GetWorkSpaceSize");
    need(pass.find, "miopenFindConvolution" + std::string(kPassNames[i]) + "Algorithm");
    need(pass.run, stem);
    need(pass.count, stem + "GetSolutionCount");
    need(pass.list, stem + "GetSolution");
    need(pass.solver_workspace, stem + "GetSolutionWorkspaceSize");
    need(pass.compile, stem + "CompileSolution");
    need(pass.immediate, stem + "Immediate");
  }
  need(get_version, "miopenGetVersion");
  need(create, "miopenCreate");
  need(create_with_stream, "miopenCreateWithStream");
  need(destroy, "miopenDestroy");
  need(get_stream, "miopenGetStream");
  need(set_stream, "miopenSetStream");
  need(get_algorithm, "miopenGetSolverIdConvAlgorithm");
  need(enable_profiling, "miopenEnableProfiling");
  need(get_kernel_time, "miopenGetKernelTime");

  need(create_tensor, "miopenCreateTensorDescriptor");
  need(set_tensor, "miopenSetTensorDescriptor");
  need(set_tensor_in_layout, "miopenSetNdTensorDescriptorWithLayout");
  need(get_tensor, "miopenGetTensorDescriptor");
  need(get_tensor_bytes, "miopenGetTensorNumBytes");
  need(destroy_tensor, "miopenDestroyTensorDescriptor");
  need(create_convolution, "miopenCreateConvolutionDescriptor");
  need(set_convolution, "miopenInitConvolutionNdDescriptor");
  need(get_convolution_dims, "miopenGetConvolutionSpatialDim");
  need(get_convolution, "miopenGetConvolutionNdDescriptor");
  need(set_groups, "miopenSetConvolutionGroupCount");
  need(get_groups, "miopenGetConvolutionGroupCount");
  need(set_attribute, "miopenSetConvolutionAttribute");
  need(get_attribute, "miopenGetConvolutionAttribute");
  need(destroy_convolution, "miopenDestroyConvolutionDescriptor");

  need(create_problem, "miopenCreateConvProblem");
  need(set_problem_tensor, "miopenSetProblemTensorDescriptor");
  need(destroy_problem, "miopenDestroyProblem");
  need(set_tuning, "miopenSetFindOptionTuning");
  need(set_results_order, "miopenSetFindOptionResultsOrder");
  need(set_workspace_limit, "miopenSetFindOptionWorkspaceLimit");
  need(destroy_options, "miopenDestroyFindOptions");
  need(find_solutions, "miopenFindSolutions");
  need(load_solution, "miopenLoadSolution");
  need(run_solution, "miopenRunSolution");
  need(get_solver_id, "miopenGetSolutionSolverId");
  need(destroy_solution, "miopenDestroySolution");

  need(get_runtime_version, "hipRuntimeGetVersion");
  need(get_device, "hipGetDevice");
  need(set_device, "hipSetDevice");
  if (!want(get_device_properties, "hipGetDevicePropertiesR0600"))
    need(get_device_properties, "hipGetDeviceProperties");
  need(get_device_attribute, "hipDeviceGetAttribute");
  need(allocate, "hipMalloc");
  need(free, "hipFree");

  if (!want(get_find_mode, "miopenGetConvolutionFindMode")) want(get_find_mode, "miopenHiddenGetConvolutionFindMode");
  want(get_error_text, "miopenGetErrorString");
  want(set_find_mode, "miopenSetConvolutionFindMode");
  want(get_tuning_policy, "miopenGetTuningPolicy");
  want(set_cast_type, "miopenSetTensorCastType");
  want(fuse_problems, "miopenFuseProblems");
  want(set_lent_workspace, "miopenSetFindOptionPreallocatedWorkspace");
  want(set_lent_tensor, "miopenSetFindOptionPreallocatedTensor");
  want(set_attach_binaries, "miopenSetFindOptionAttachBinaries");
  want(is_capturing, "hipStreamIsCapturing");
  want(exchange_capture_mode, "hipThreadExchangeStreamCaptureMode");
  want(take_last_error, "hipGetLastError");
}

}  // namespace firstpick::miopen
