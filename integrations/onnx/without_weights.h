// Parses an ONNX file as a stream, and passes over the contents of its large tensors: only shapes are needed.
#pragma once

#include <onnx/onnx_pb.h>

namespace firstpick::network {

// A tensor that lost its contents says that they are external. False if the file is damaged or cut short.
bool ReadWithoutWeights(int descriptor, onnx::ModelProto& model);

}  // namespace firstpick::network
