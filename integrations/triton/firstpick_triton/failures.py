"""Why a configuration cannot be used."""


def is_a_limit(error: Exception) -> bool:
    """Whether Triton's own tuner would pass the configuration over, rather than raise the error."""
    return type(error).__name__ in ("OutOfResources", "CompileTimeAssertionFailure", "PTXASError")


def cause_of(error: Exception) -> str:
    last_line = str(error).strip().rpartition("\n")[2]
    return f"{type(error).__name__}: {last_line.partition('. ')[0]}"[:200]
