#include "server/codecs/common/wire_size.h"

#include <bitset>
#include <tuple>

namespace warpcalc::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

constexpr uint64_t kBytesPerMessage = 512;
// An unknown field is an entry in a growing array, and may have a string or an array of its own.
constexpr uint64_t kBytesPerUnknownField = 128;
// A growing array has room for twice its values, and holds the old ones while it copies them.
constexpr uint64_t kGrowth = 3;

uint64_t BytesPerValue(const FieldDescriptor& field) {
  const FieldDescriptor::CppType type = field.cpp_type();
  return type == FieldDescriptor::CPPTYPE_ENUM || type == FieldDescriptor::CPPTYPE_UINT32 ? 4 : 8;
}

// For a string, or a packed column. Protobuf makes room for it at once only up to a size.
uint64_t DelimitedBytes(const FieldDescriptor& field, uint64_t length, bool is_first) {
  constexpr uint64_t kReservedAtOnce = 50'000'000;
  if (!field.is_repeated())
    return kBytesPerUnknownField + length * (is_first && length < kReservedAtOnce ? 1 : kGrowth);
  const bool is_fixed = field.type() == FieldDescriptor::TYPE_DOUBLE;
  return kGrowth * length * (is_fixed ? 1 : BytesPerValue(field));
}

// Returns false at what it does not follow: damage, or a group. Our messages do not nest in
// themselves, which bounds the depth.
// NOLINTNEXTLINE(misc-no-recursion)
bool Measure(CodedInputStream& wire, const Descriptor& type, bool is_first, uint64_t& total) {
  total += is_first ? kBytesPerMessage : 0;
  std::bitset<64> seen;
  while (wire.BytesUntilLimit() > 0) {
    const uint32_t tag = wire.ReadTag();
    const FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(tag >> 3));
    const uint32_t form = tag & 7;
    uint64_t value = 0;
    if (tag == 0 || (form == kVarint || form == kDelimited  ? !wire.ReadVarint64(&value)
                     : form == kFixed64 || form == kFixed32 ? !wire.Skip(form == kFixed64 ? 8 : 4)
                                                            : true))
      return false;
    // A field in another form than its own is kept as an unknown one.
    if (form != kDelimited) {
      const bool is_double = field != nullptr && field->type() == FieldDescriptor::TYPE_DOUBLE;
      const bool is_value =
          field != nullptr && field->is_packable() && form == (is_double ? kFixed64 : kVarint);
      total += is_value ? kGrowth * BytesPerValue(*field) : kBytesPerUnknownField;
      continue;
    }
    if (value > static_cast<uint64_t>(wire.BytesUntilLimit())) return false;
    const auto length = static_cast<int>(value);
    const size_t place = field == nullptr ? 0 : field->index() % seen.size();
    const bool is_new = is_first && field != nullptr && !seen[place];
    seen[place] = true;
    if (field != nullptr && field->message_type() != nullptr) {
      const CodedInputStream::Limit outer = wire.PushLimit(length);
      total += is_new ? 0 : kBytesPerMessage;
      if (!Measure(wire, *field->message_type(), is_new, total)) return false;
      wire.PopLimit(outer);
    } else {
      total += field == nullptr ? kBytesPerUnknownField + kGrowth * value
                                : DelimitedBytes(*field, value, is_new);
      if (!wire.Skip(length)) return false;
    }
  }
  return true;
}

}  // namespace

uint64_t ParsedBytes(CodedInputStream& wire, uint64_t bytes, const Descriptor& type) {
  uint64_t total = 0;
  std::ignore = wire.PushLimit(static_cast<int>(bytes));
  if (Measure(wire, type, /*is_first=*/true, total)) return total;
  const uint64_t rest = bytes - static_cast<uint64_t>(wire.CurrentPosition());
  return total + (rest + 2) * kBytesPerUnknownField / 2;
}

}  // namespace warpcalc::server
