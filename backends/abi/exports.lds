{ global: firstpick_backend; local: *; };
