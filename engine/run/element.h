// One element of a tensor, on the host. Takes the types that pass CheckRunnable.
#pragma once

#include "engine/problem/problem.h"

namespace firstpick {

double DecodeElement(DataType type, const char* bytes);
// `value` must be exact in the type.
void EncodeElement(DataType type, double value, char* bytes);

// Of a floating type, with the leading one.
int SignificantBits(DataType type);
// The nearest value of a floating type of 8 bits that is no further from zero.
double TruncateToEightBits(DataType type, double value);

}  // namespace firstpick
