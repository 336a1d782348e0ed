{
  global: firstpick_triton_*;
  local: *;
};
