// The arithmetic of the rule language, shared by constant folding and by the interpreter.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace firstpick::rules {

// Every value is 64 bits: an integer, 0 or 1, an enumerator, or the bits of a double.
using Value = int64_t;

// The result of an overflow or a division by zero. As a double it is -0.0, which FromReal never gives.
inline constexpr Value kUndefined = INT64_MIN;

inline Value FromReal(double real) { return std::isfinite(real) ? std::bit_cast<Value>(real + 0.0) : kUndefined; }
inline double AsReal(Value value) { return std::bit_cast<double>(value); }

// clang-format off
#define FP_OPERATIONS(X)                                                                                   \
  X(kAdd) X(kSubtract) X(kMultiply) X(kDivide) X(kRemainder) X(kCeilDivide) X(kMin) X(kMax)                \
  X(kLess) X(kLessOrEqual) X(kEqual) X(kNotEqual) X(kAnd) X(kOr) X(kSelect)                                \
  X(kToReal) X(kRealAdd) X(kRealSubtract) X(kRealMultiply) X(kRealDivide) X(kRealMin) X(kRealMax)          \
  X(kRealLess) X(kRealLessOrEqual)
#define FP_ENUMERATOR(name) name,

enum class Op : uint8_t { kConstant, kVariable, FP_OPERATIONS(FP_ENUMERATOR)};
// clang-format on

// `op` on defined operands.
[[gnu::always_inline]] inline Value ApplyToDefined(Op op, Value a, Value b) {
  Value result = 0;
  // clang-format off
  switch (op) {
    case Op::kAdd: return __builtin_add_overflow(a, b, &result) ? kUndefined : result;
    case Op::kSubtract: return __builtin_sub_overflow(a, b, &result) ? kUndefined : result;
    case Op::kMultiply: return __builtin_mul_overflow(a, b, &result) ? kUndefined : result;
    case Op::kDivide: return b == 0 ? kUndefined : a / b;
    case Op::kRemainder: return b == 0 ? kUndefined : a % b;
    case Op::kCeilDivide: return b == 0 ? kUndefined : a / b + Value{a % b != 0} * Value{(a ^ b) >= 0};
    case Op::kMin: return std::min(a, b);
    case Op::kMax: return std::max(a, b);
    case Op::kLess: return a < b ? 1 : 0;
    case Op::kLessOrEqual: return a <= b ? 1 : 0;
    case Op::kEqual: return a == b ? 1 : 0;
    case Op::kNotEqual: return a != b ? 1 : 0;
    case Op::kToReal: return std::bit_cast<Value>(static_cast<double>(a));
    case Op::kRealAdd: return FromReal(AsReal(a) + AsReal(b));
    case Op::kRealSubtract: return FromReal(AsReal(a) - AsReal(b));
    case Op::kRealMultiply: return FromReal(AsReal(a) * AsReal(b));
    case Op::kRealDivide: return FromReal(AsReal(a) / AsReal(b));
    case Op::kRealMin: return AsReal(a) < AsReal(b) ? a : b;
    case Op::kRealMax: return AsReal(a) < AsReal(b) ? b : a;
    case Op::kRealLess: return AsReal(a) < AsReal(b) ? 1 : 0;
    case Op::kRealLessOrEqual: return AsReal(a) <= AsReal(b) ? 1 : 0;
    default: return kUndefined;
  }
  // clang-format on
}

// An operation with fewer than three operands ignores the rest, which must be defined.
[[gnu::always_inline]] inline Value Apply(Op op, Value a, Value b, Value c) {
  // No processor foresees these conditions, so they must not become branches.
  const auto choose = [](bool condition, Value yes, Value no) { return no ^ ((yes ^ no) & -Value{condition}); };
  if (op == Op::kSelect) return a == kUndefined ? kUndefined : choose(a != 0, b, c);
  if (op == Op::kAnd) return choose(a == 0, 0, choose(b == 0, 0, std::min(a, b)));
  if (op == Op::kOr) return choose(((a | b) & 1) != 0, 1, a | b);
  return a == kUndefined || b == kUndefined ? kUndefined : ApplyToDefined(op, a, b);
}

}  // namespace firstpick::rules
