// A released path, kept for the programs that include it.
#pragma once

#include "engine/device/device_table.h"
