// Follows each byte of a vector back through the instructions that only move bytes.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>

#include <vector>

namespace lanewright {
using namespace llvm;

constexpr unsigned MaxVectorBytes = 1024;

/// Byte `index` of `source`. With no source it is the constant `index`, or poison if that is -1.
struct Byte {
  Value *source = nullptr;
  int index = -1;

  bool isPoison() const { return !source && index < 0; }
  bool isConstant(int value) const { return !source && index == value; }
  bool mayReplace(const Byte &old) const {
    return old.isPoison() || (source == old.source && index == old.index);
  }
};
using Bytes = std::vector<Byte>;

inline unsigned laneBytes(const Value *value) {
  return value->getType()->getScalarSizeInBits() / 8;
}
inline unsigned byteCount(const Value *value) {
  return value->getType()->getPrimitiveSizeInBits().getFixedValue() / 8;
}

/// Pointers have provenance and `i1` has no bytes of its own, so vectors of those are not plain.
inline bool isPlainVector(const Value *value) {
  return isa<FixedVectorType>(value->getType()) &&
         is_contained({8U, 16U, 32U, 64U}, value->getType()->getScalarSizeInBits()) &&
         byteCount(value) <= MaxVectorBytes;
}

inline std::optional<unsigned> constantLane(const Value *vector, const Value *index) {
  const auto *lane = dyn_cast<ConstantInt>(index);
  if (!lane || !isPlainVector(vector) || lane->uge(byteCount(vector) / laneBytes(vector)))
    return {};
  return lane->getZExtValue();
}

/// Whether it makes a plain vector from the bytes of plain vectors and constants.
inline bool movesBytes(const Instruction &step) {
  if (!isPlainVector(&step)) return false;
  if (isa<ShuffleVectorInst, BitCastInst>(step)) return isPlainVector(step.getOperand(0));
  if (const auto *call = dyn_cast<IntrinsicInst>(&step))
    return call->getIntrinsicID() == Intrinsic::bswap;
  if (!isa<InsertElementInst>(step) || !constantLane(&step, step.getOperand(2))) return false;
  const auto *read = dyn_cast<ExtractElementInst>(step.getOperand(1));
  return read ? constantLane(read->getVectorOperand(), read->getIndexOperand()).has_value()
              : isa<ConstantInt, ConstantFP>(step.getOperand(1));
}

/// Byte order is little-endian. A value that it has not been shown is a source.
class Tracer {
public:
  Bytes bytesOf(Value *value) const {
    if (auto found = known.find(value); found != known.end()) return found->second;
    if (auto *constant = dyn_cast<Constant>(value))
      if (std::optional<Bytes> bytes = spell(constant)) return *bytes;
    Bytes bytes;
    for (unsigned index = 0; index < byteCount(value); ++index)
      bytes.push_back({value, int(index)});
    return bytes;
  }

  void define(Value *value, Bytes bytes) { known[value] = std::move(bytes); }

  /// Takes a step that `movesBytes`, after the steps that make its operands.
  void follow(Instruction &step) {
    Bytes bytes = bytesOf(step.getOperand(0));
    const unsigned width = laneBytes(&step);
    if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&step)) {
      append_range(bytes, bytesOf(step.getOperand(1)));
      Bytes picked;
      for (const int lane : shuffle->getShuffleMask())
        for (unsigned part = 0; part < width; ++part)
          picked.push_back(lane < 0 ? Byte() : bytes[lane * width + part]);
      bytes = std::move(picked);
    } else if (isa<InsertElementInst>(step)) {
      copy(scalarBytes(step.getOperand(1)), &bytes[laneOffset(&step, step.getOperand(2))]);
    } else if (isa<IntrinsicInst>(step)) {
      for (auto lane = bytes.begin(); lane != bytes.end(); lane += width)
        std::reverse(lane, lane + width);
    }
    define(&step, std::move(bytes));
  }

private:
  DenseMap<Value *, Bytes> known;

  static size_t laneOffset(Value *vector, Value *index) {
    return cast<ConstantInt>(index)->getZExtValue() * laneBytes(vector);
  }

  Bytes scalarBytes(Value *scalar) const {
    auto *read = dyn_cast<ExtractElementInst>(scalar);
    if (!read) return bytesOf(scalar);
    const size_t first = laneOffset(read->getVectorOperand(), read->getIndexOperand());
    return ArrayRef(bytesOf(read->getVectorOperand())).slice(first, byteCount(read)).vec();
  }

  /// `undef` is read as zero, since it may not become poison.
  static std::optional<Bytes> spell(Constant *constant) {
    Bytes bytes;
    const unsigned width = laneBytes(constant);
    for (unsigned index = 0; index < byteCount(constant) / width; ++index) {
      Constant *lane =
          constant->getType()->isVectorTy() ? constant->getAggregateElement(index) : constant;
      if (!isa_and_nonnull<ConstantInt, ConstantFP, UndefValue>(lane)) return {};
      APInt bits(8 * width, 0);
      if (auto *integer = dyn_cast<ConstantInt>(lane)) bits = integer->getValue();
      if (auto *real = dyn_cast<ConstantFP>(lane)) bits = real->getValueAPF().bitcastToAPInt();
      for (unsigned part = 0; part < width; ++part)
        bytes.push_back(isa<PoisonValue>(lane)
                            ? Byte()
                            : Byte{nullptr, int(bits.extractBitsAsZExtValue(8, 8 * part))});
    }
    return bytes;
  }
};

} // namespace lanewright
