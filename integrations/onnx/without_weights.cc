#include "integrations/onnx/without_weights.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/wire_format_lite.h>

#include <optional>
#include <string>

namespace firstpick::network {
namespace {

namespace protobuf = google::protobuf;
using protobuf::internal::WireFormatLite;

// The arguments of Reshape and its kin are far shorter.
constexpr int kLongestKept = 4096;

bool ReadFields(protobuf::io::CodedInputStream& in, protobuf::Message& message);

// Of a message, or else of a tensor's contents or other text that is of no use.
bool ReadLongField(protobuf::io::CodedInputStream& in, int number, int length, protobuf::Message& message) {
  const protobuf::FieldDescriptor* const field = message.GetDescriptor()->FindFieldByNumber(number);
  if (field == nullptr || field->message_type() == nullptr) {
    if (auto* const tensor = dynamic_cast<onnx::TensorProto*>(&message)) {
      tensor->set_data_location(onnx::TensorProto::EXTERNAL);
    }
    return in.Skip(length);
  }
  const protobuf::Reflection& reflection = *message.GetReflection();
  protobuf::Message* const part =
      field->is_repeated() ? reflection.AddMessage(&message, field) : reflection.MutableMessage(&message, field);
  const int start = in.CurrentPosition();
  const auto [limit, depth_left] = in.IncrementRecursionDepthAndPushLimit(length);
  return depth_left >= 0 && ReadFields(in, *part) && in.CurrentPosition() - start == length &&
         in.DecrementRecursionDepthAndPopLimit(limit);
}

bool ReadShortField(protobuf::io::CodedInputStream& in, uint32_t tag, std::optional<int> length, std::string& field) {
  protobuf::io::StringOutputStream buffer(&field);
  protobuf::io::CodedOutputStream out(&buffer);
  if (!length) return WireFormatLite::SkipField(&in, tag, &out);
  std::string bytes;
  if (!in.ReadString(&bytes, *length)) return false;
  WireFormatLite::WriteBytes(WireFormatLite::GetTagFieldNumber(tag), bytes, &out);
  return true;
}

bool ReadFields(protobuf::io::CodedInputStream& in, protobuf::Message& message) {
  for (uint32_t tag = 0; (tag = in.ReadTag()) != 0;) {
    std::optional<int> length;
    if (WireFormatLite::GetTagWireType(tag) == WireFormatLite::WIRETYPE_LENGTH_DELIMITED &&
        !in.ReadVarintSizeAsInt(&length.emplace())) {
      return false;
    }
    if (length && *length > kLongestKept) {
      if (!ReadLongField(in, WireFormatLite::GetTagFieldNumber(tag), *length, message)) return false;
    } else if (std::string field; !ReadShortField(in, tag, length, field) || !message.MergeFromString(field)) {
      return false;
    }
  }
  return in.ConsumedEntireMessage();
}

}  // namespace

bool ReadWithoutWeights(int descriptor, onnx::ModelProto& model) {
  protobuf::io::FileInputStream file(descriptor, 1 << 16);
  protobuf::io::CodedInputStream in(&file);
  return ReadFields(in, model);
}

}  // namespace firstpick::network
