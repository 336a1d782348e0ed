{ global: FirstpickStartPicker; local: *; };
