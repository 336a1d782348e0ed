// A released path, kept for the programs that include it.
#pragma once

#include "engine/miopen/driver_command.h"
