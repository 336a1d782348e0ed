/* A function that a later release adds goes into a node of that release. */
FIRSTPICK_1.0 {
  global:
    firstpick_compile;
    firstpick_create;
    firstpick_create_convolution;
    firstpick_create_gemm;
    firstpick_destroy;
    firstpick_destroy_plan;
    firstpick_destroy_problem;
    firstpick_destroy_text;
    firstpick_explain;
    firstpick_get_pick_confidence;
    firstpick_get_plan_solution;
    firstpick_get_shortlist;
    firstpick_get_solution_count;
    firstpick_get_solutions;
    firstpick_get_workspace_size;
    firstpick_parse_problem;
    firstpick_run;
    firstpick_version;
    firstpick_wait;
  local: *;
};

FIRSTPICK_1.1 {
  global:
    firstpick_destroy_batch;
    firstpick_get_key;
    firstpick_rank_batch;
} FIRSTPICK_1.0;

FIRSTPICK_1.2 {
  global:
    firstpick_create_selector;
    firstpick_destroy_selector;
    firstpick_destroy_store;
    firstpick_get_pick;
    firstpick_get_trial;
    firstpick_open_store;
    firstpick_report_failure;
    firstpick_report_time;
} FIRSTPICK_1.1;
