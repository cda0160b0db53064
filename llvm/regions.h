// Regions: the parts of a basic block that only move bytes, each as a map from sources to results.
#pragma once

#include "tracer.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/JSON.h>

namespace lanewright {

/// A value that moves make, and that something else uses.
struct Result {
  Instruction *value;
  Bytes bytes;
  /// Its only user, if that is a store which may be split.
  StoreInst *store;
};

struct Region {
  SmallSetVector<Value *, 4> sources;
  /// In the order of the block.
  std::vector<Result> results;
  /// The last source that the block defines, if any. It comes before `firstUse`.
  Instruction *lastSource = nullptr;
  Instruction *firstUse = nullptr;

  Instruction *head() const { return results.front().value; }
  BasicBlock *block() const { return head()->getParent(); }

  /// A place where every source is ready and no result has been used.
  Instruction *seam() const {
    const bool isLate = lastSource && head()->comesBefore(lastSource);
    return isLate ? lastSource->getNextNode() : head();
  }

  /// The source's load, if that may be split.
  LoadInst *loadOf(Value *source) const {
    auto *load = dyn_cast<LoadInst>(source);
    const bool isPlain =
        load && load->isSimple() && !load->hasMetadata(LLVMContext::MD_nontemporal);
    return isPlain && load->getParent() == block() ? load : nullptr;
  }
};

/// Whether that user, of a value in that block, only moves its bytes on.
inline bool movesOn(const User *user, const BasicBlock *block) {
  const auto isMove = [&](const User *step) {
    return cast<Instruction>(step)->getParent() == block && movesBytes(*cast<Instruction>(step));
  };
  return isa<ExtractElementInst>(user) ? all_of(user->users(), isMove) : isMove(user);
}

inline Instruction *later(Instruction *a, Instruction *b) {
  return !a || (b && a->comesBefore(b)) ? b : a;
}
inline Instruction *earlier(Instruction *a, Instruction *b) {
  return !a || (b && b->comesBefore(a)) ? b : a;
}

/// The region of one result, if anything but a move uses it.
inline std::optional<Region> regionOf(Instruction &value, const Tracer &tracer) {
  BasicBlock *block = value.getParent();
  Region region;
  for (User *user : value.users()) {
    if (movesOn(user, block)) continue;
    auto *use = cast<Instruction>(user);
    const bool isHere = use->getParent() == block && !isa<PHINode>(use);
    region.firstUse = earlier(region.firstUse, isHere ? use : block->getTerminator());
  }
  if (!region.firstUse) return {};
  auto *store = value.hasOneUse() ? dyn_cast<StoreInst>(region.firstUse) : nullptr;
  if (store && (!store->isSimple() || store->hasMetadata(LLVMContext::MD_nontemporal)))
    store = nullptr;
  region.results.push_back({&value, tracer.bytesOf(&value), store});
  for (const Byte &byte : region.results.front().bytes) {
    if (!byte.source || !region.sources.insert(byte.source)) continue;
    auto *source = dyn_cast<Instruction>(byte.source);
    if (source && source->getParent() == block)
      region.lastSource = later(region.lastSource, source);
  }
  return region;
}

/// Results that share a source may share steps, if one place suits them all.
inline bool absorb(Region &region, const Region &other) {
  if (none_of(other.sources, [&](Value *source) { return region.sources.contains(source); }))
    return false;
  Instruction *lastSource = later(region.lastSource, other.lastSource);
  Instruction *firstUse = earlier(region.firstUse, other.firstUse);
  if (lastSource && !lastSource->comesBefore(firstUse)) return false;
  region.lastSource = lastSource, region.firstUse = firstUse;
  region.sources.insert(other.sources.begin(), other.sources.end());
  append_range(region.results, other.results);
  sort(region.results, [](auto &a, auto &b) { return a.value->comesBefore(b.value); });
  return true;
}

/// Casts, slices and broadcasts cost at most one instruction, which often folds into a neighbour.
inline bool isTrivial(const Result &result) {
  const int width = int(laneBytes(result.value));
  bool isSlice = true, isBroadcast = true;
  const auto first = find_if(result.bytes, [](const Byte &byte) { return byte.source; });
  for (auto byte = first; byte != result.bytes.end(); ++byte) {
    const int distance = int(byte - first);
    isSlice &= Byte{first->source, first->index + distance}.mayReplace(*byte);
    isBroadcast &= first[distance % width].mayReplace(*byte);
  }
  return isSlice || isBroadcast;
}

inline std::vector<Region> findRegions(BasicBlock &block) {
  Tracer tracer;
  std::vector<Region> regions;
  for (Instruction &step : block) {
    if (!movesBytes(step)) continue;
    tracer.follow(step);
    std::optional<Region> region = regionOf(step, tracer);
    if (!region || isTrivial(region->results.front())) continue;
    erase_if(regions, [&](const Region &other) { return absorb(*region, other); });
    regions.push_back(std::move(*region));
  }
  return regions;
}

/// Their order depends on nothing but the instructions, so it is the same in a copy.
inline std::vector<Region> findRegions(Function &function) {
  std::vector<Region> regions;
  for (BasicBlock &block : function) append_range(regions, findRegions(block));
  return regions;
}

/// A program leaves room for constants, which an `or` then fills: zero, or anything for 0xff.
inline json::Value toJSON(const Region &region) {
  json::Array sources, results;
  DenseMap<Value *, int> starts;
  int total = 0;
  for (Value *source : region.sources) {
    starts[source] = std::exchange(total, total + int(byteCount(source)));
    sources.push_back(json::Object{{"bytes", byteCount(source)},
                                   {"in_memory", region.loadOf(source) != nullptr}});
  }
  for (const Result &result : region.results) {
    json::Array mask;
    for (const Byte &byte : result.bytes)
      mask.push_back(byte.source                                ? starts[byte.source] + byte.index
                     : byte.isPoison() || byte.isConstant(0xff) ? -1
                                                                : -2);
    results.push_back(
        json::Object{{"mask", std::move(mask)}, {"in_memory", result.store != nullptr}});
  }
  return json::Object{{"sources", std::move(sources)}, {"results", std::move(results)}};
}

} // namespace lanewright
