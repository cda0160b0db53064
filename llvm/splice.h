// Puts a plan's programs in the place of a region, and checks the new code against the old.
#pragma once

#include "programs.h"
#include "regions.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lanewright {

/// Bytes of one of a region's sources or results.
struct Piece {
  int value, offset, length;
};
/// Its pieces start at equal distances, and fill it but for a short last piece of a value.
using Register = std::vector<Piece>;

/// One use of a program. With no program, the outputs are zero.
struct Call {
  std::optional<std::string> program;
  std::vector<Register> inputs, outputs;
};

struct Plan {
  int registerBytes;
  std::vector<Call> calls;
};

inline bool fromJSON(const json::Value &value, Piece &piece, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("value", piece.value) && fields.map("offset", piece.offset) &&
         fields.map("length", piece.length);
}
inline bool fromJSON(const json::Value &value, Call &call, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("program", call.program) && fields.map("inputs", call.inputs) &&
         fields.map("outputs", call.outputs);
}
inline bool fromJSON(const json::Value &value, Plan &plan, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("register_bytes", plan.registerBytes) &&
         fields.map("calls", plan.calls);
}

/// New code for a region, which stands beside the old until `commit` or `discard`.
///
/// Each new instruction is traced as it is added, from what it is and not from what the plan meant
/// it to be. A program counts as the masks that were proven of it.
class Splice {
public:
  explicit Splice(const Region &region)
      : region(region),
        builder(region.block()->getContext(), ConstantFolder(),
                IRBuilderCallbackInserter([this](Instruction *step) { added.push_back(step); })) {}

  /// Whether the new code gives every byte that the region gave, and touches no other memory.
  bool build(const Plan &plan, Programs &programs) {
    seam = region.seam();
    made.resize(region.results.size());
    for (const Call &call : plan.calls)
      if (!add(call, plan.registerBytes, programs)) return false;
    for (auto [result, pieces] : zip(region.results, made))
      if (!(result.store ? store(result, pieces) : join(result, pieces))) return false;
    return true;
  }

  void discard() {
    for (Instruction *step : reverse(added)) step->eraseFromParent();
  }

  /// Adds whatever may now be dead to `unused`.
  void commit(SmallVectorImpl<WeakTrackingVH> &unused) {
    for (auto [old, replacement] : replacements) {
      // A move that stays may come before the seam, so it keeps the old value.
      const auto isOutside = [&](Use &use) { return !movesOn(use.getUser(), region.block()); };
      if (all_of(old->uses(), isOutside))
        old->replaceAllUsesWith(replacement);
      else
        old->replaceUsesWithIf(replacement, isOutside);
    }
    for (const Result &result : region.results) {
      if (result.store) result.store->eraseFromParent();
      unused.emplace_back(result.value);
    }
    unused.append(added.begin(), added.end());
  }

private:
  /// The pieces of a result by offset, each at the start of a vector that may be longer.
  using Pieces = std::map<int, Value *>;

  const Region &region;
  std::vector<Instruction *> added;
  IRBuilder<ConstantFolder, IRBuilderCallbackInserter> builder;
  Tracer tracer;
  size_t traced = 0;
  Instruction *seam = nullptr;
  std::vector<Pieces> made;
  std::vector<std::pair<Instruction *, Value *>> replacements;

  Type *bytesType(unsigned count) { return FixedVectorType::get(builder.getInt8Ty(), count); }

  void moveToSeam() {
    builder.SetInsertPoint(seam);
    builder.SetCurrentDebugLocation(region.head()->getDebugLoc());
  }

  /// `length` bytes from `offset`, and then poison up to `size`.
  Value *slice(Value *bytes, int offset, int length, int size) {
    if (offset == 0 && length == size && int(byteCount(bytes)) == size) return bytes;
    return builder.CreateShuffleVector(bytes, createSequentialMask(offset, length, size - length));
  }

  Value *concatenate(ArrayRef<Value *> parts) {
    return parts.size() == 1 ? parts.front() : concatenateVectors(builder, parts);
  }

  bool add(const Call &call, int registerBytes, Programs &programs) {
    std::vector<Value *> inputs;
    Bytes given;
    for (const Register &input : call.inputs) {
      inputs.push_back(fill(input, registerBytes));
      append_range(given, bytesOf(inputs.back()));
    }
    moveToSeam();
    std::vector<Value *> outputs(call.outputs.size(),
                                 Constant::getNullValue(bytesType(registerBytes)));
    if (call.program) {
      const Program *program = programs.find(*call.program);
      if (!program) return false;
      outputs = program->expand(inputs, builder);
      traced = added.size();
      for (auto [output, mask] : zip(outputs, program->masks)) {
        // An output that is just an input, or a constant, is already known.
        if (is_contained(inputs, output) || isa<Constant>(output)) continue;
        define(output, mask, given);
      }
    }
    for (auto [output, pieces] : zip(outputs, call.outputs)) {
      const int size = registerBytes / int(pieces.size());
      for (auto [slot, piece] : enumerate(pieces))
        made[piece.value][piece.offset] =
            addConstants(slice(output, int(slot) * size, size, size), piece);
    }
    return true;
  }

  /// Two outputs can be one value, and then each mask says what it needs of that value.
  void define(Value *output, ArrayRef<int> mask, const Bytes &given) {
    Bytes bytes = tracer.bytesOf(output);
    for (auto [byte, lane] : zip(bytes, mask))
      if (lane != -1) byte = lane < 0 ? Byte{nullptr, 0} : given[lane];
    tracer.define(output, std::move(bytes));
  }

  /// One poison lane must not spoil its neighbours, so each source is frozen in its own lanes.
  Value *fill(const Register &pieces, int registerBytes) {
    const int size = registerBytes / int(pieces.size());
    SmallVector<Value *> parts;
    for (const Piece &piece : pieces) {
      Value *source = region.sources[piece.value];
      if (LoadInst *load = region.loadOf(source)) {
        parts.push_back(reload(*load, piece, size));
        continue;
      }
      moveToSeam();
      Value *bytes =
          builder.CreateBitCast(builder.CreateFreeze(source), bytesType(byteCount(source)));
      parts.push_back(slice(bytes, piece.offset, piece.length, size));
    }
    moveToSeam();
    return builder.CreateFreeze(concatenate(parts));
  }

  /// A short last piece is loaded together with the bytes before it, never with those after it.
  Value *reload(LoadInst &old, const Piece &piece, int size) {
    builder.SetInsertPoint(&old);
    const int extra = piece.offset + piece.length >= size ? size - piece.length : 0;
    const int offset = piece.offset - extra;
    LoadInst *load =
        builder.CreateAlignedLoad(bytesType(piece.length + extra), address(old, offset),
                                  commonAlignment(old.getAlign(), offset));
    copyAliasing(old, *load);
    if (std::optional<size_t> start = offsetWithin(old, *load))
      tracer.define(load, ArrayRef(tracer.bytesOf(&old)).slice(*start, byteCount(load)).vec());
    else
      hasStrayed = true;
    return slice(load, extra, piece.length, size);
  }

  Value *address(Instruction &access, int offset) {
    Value *start = getLoadStorePointerOperand(&access);
    return offset ? builder.CreateConstGEP1_32(builder.getInt8Ty(), start, offset) : start;
  }

  static void copyAliasing(Instruction &old, Instruction &access) {
    access.copyMetadata(old, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias,
                              LLVMContext::MD_tbaa, LLVMContext::MD_DIAssignID});
  }

  /// Where a new load or store starts in the old one, if it lies wholly within it.
  static std::optional<size_t> offsetWithin(Instruction &old, Instruction &access) {
    const DataLayout &layout = old.getModule()->getDataLayout();
    const auto size = [&](Instruction &it) {
      return layout.getTypeStoreSize(getLoadStoreType(&it));
    };
    const std::optional<int64_t> offset = getLoadStorePointerOperand(&access)->getPointerOffsetFrom(
        getLoadStorePointerOperand(&old), layout);
    if (!offset || *offset < 0 || *offset + size(access) > size(old)) return {};
    return *offset;
  }

  Value *addConstants(Value *value, const Piece &piece) {
    std::vector<uint8_t> constants(byteCount(value));
    const ArrayRef wanted =
        ArrayRef(region.results[piece.value].bytes).slice(piece.offset, piece.length);
    for (auto [constant, byte] : zip(constants, wanted))
      if (!byte.source && !byte.isPoison()) constant = byte.index;
    if (all_of(constants, [](uint8_t constant) { return constant == 0; })) return value;
    return builder.CreateOr(builder.CreateFreeze(value),
                            ConstantDataVector::get(builder.getContext(), constants));
  }

  bool store(const Result &result, const Pieces &pieces) {
    builder.SetInsertPoint(result.store);
    const int total = int(result.bytes.size());
    Bytes written(total);
    for (auto [offset, value] : pieces) {
      const int length = std::min(int(byteCount(value)), total - offset);
      Value *part = slice(value, 0, length, length);
      StoreInst *store = builder.CreateAlignedStore(
          part, address(*result.store, offset), commonAlignment(result.store->getAlign(), offset));
      copyAliasing(*result.store, *store);
      const std::optional<size_t> start = offsetWithin(*result.store, *store);
      if (!start) return false;
      copy(bytesOf(part), &written[*start]);
    }
    return agrees(written, result);
  }

  bool join(const Result &result, const Pieces &pieces) {
    moveToSeam();
    const int total = int(result.bytes.size());
    Value *bytes = slice(concatenate(to_vector(make_second_range(pieces))), 0, total, total);
    replacements.emplace_back(result.value, builder.CreateBitCast(bytes, result.value->getType()));
    return agrees(bytesOf(replacements.back().second), result);
  }

  bool hasStrayed = false;

  bool agrees(const Bytes &bytes, const Result &result) const {
    return !hasStrayed && std::equal(bytes.begin(), bytes.end(), result.bytes.begin(),
                                     result.bytes.end(), std::mem_fn(&Byte::mayReplace));
  }

  Bytes bytesOf(Value *value) {
    for (; traced < added.size(); ++traced) {
      Instruction &step = *added[traced];
      if (movesBytes(step)) tracer.follow(step);
      if (isa<FreezeInst>(step)) tracer.define(&step, tracer.bytesOf(step.getOperand(0)));
      if (step.getOpcode() == Instruction::Or) followOr(step);
    }
    return tracer.bytesOf(value);
  }

  void followOr(Instruction &step) {
    Bytes bytes = tracer.bytesOf(step.getOperand(0));
    for (auto [byte, other] : zip(bytes, tracer.bytesOf(step.getOperand(1))))
      if (!other.isConstant(0))
        byte = byte.isConstant(0) || other.isConstant(0xff) ? other : Byte();
    tracer.define(&step, std::move(bytes));
  }
};

/// Replaces each region that has a plan. If any splice fails its check, nothing changes.
inline bool spliceAll(ArrayRef<Region> regions, ArrayRef<const Plan *> plans, Programs &programs) {
  std::vector<std::unique_ptr<Splice>> splices;
  for (auto [region, plan] : zip(regions, plans)) {
    if (!plan || splices.emplace_back(std::make_unique<Splice>(region))->build(*plan, programs))
      continue;
    for (auto &splice : reverse(splices)) splice->discard();
    Session::shared().giveUp("new code for " + region.block()->getParent()->getName() +
                             " fails its check, which is a bug in lanewright");
    return false;
  }
  // One region's result can be another's source, so nothing is replaced until all are built.
  SmallVector<WeakTrackingVH> unused;
  for (auto &splice : splices) splice->commit(unused);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
  return true;
}

} // namespace lanewright
