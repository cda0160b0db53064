// Loops over interleaved data, and running LLVM's vectorizer on them at prices of our choosing.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>

namespace lanewright {
using namespace llvm;

constexpr int64_t MaxFactor = 8, MaxLaneBytes = 4;

/// The lanes of a `memcpy` of a few of them, which is what LLVM makes of an inner loop over a
/// pixel.
inline std::optional<int64_t> copiedLaneBytes(const Instruction &step) {
  const auto *copy = dyn_cast<MemCpyInst>(&step);
  const auto *length = copy ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
  if (!length || copy->isVolatile() || length->isZero()) return {};
  const uint64_t lane = MinAlign(length->getLimitedValue(), MaxLaneBytes);
  if (length->getLimitedValue() / lane > MaxFactor) return {};
  return int64_t(lane);
}

struct Access {
  Value *pointer;
  int64_t laneBytes;
};

inline SmallVector<Access, 2> accessesOf(Instruction &step) {
  if (const std::optional<int64_t> lane = copiedLaneBytes(step))
    return {{step.getOperand(0), *lane}, {step.getOperand(1), *lane}};
  if (!isa<LoadInst, StoreInst>(step)) return {};
  return {{getLoadStorePointerOperand(&step), getLoadStoreType(&step)->getScalarSizeInBits() / 8}};
}

/// The vectorizer takes no `memcpy`, so each becomes a load and a store for each lane.
inline void expandCopies(BasicBlock &body) {
  for (Instruction &step : make_early_inc_range(body)) {
    const std::optional<int64_t> lane = copiedLaneBytes(step);
    if (!lane) continue;
    IRBuilder<> builder(&step);
    const auto &copy = cast<MemCpyInst>(step);
    const auto at = [&](Value *start, uint64_t number) {
      return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), start, number * *lane);
    };
    SmallVector<Value *> lanes(cast<ConstantInt>(copy.getLength())->getZExtValue() / *lane);
    for (auto [number, value] : enumerate(lanes))
      value = builder.CreateAlignedLoad(builder.getIntNTy(8 * *lane),
                                        at(copy.getRawSource(), number), Align(1));
    for (auto [number, value] : enumerate(lanes))
      builder.CreateAlignedStore(value, at(copy.getRawDest(), number), Align(1));
    step.eraseFromParent();
  }
}

/// How many bytes an address moves on each trip, if that is a constant.
inline std::optional<int64_t> strideOf(const Access &access, Loop &loop,
                                       ScalarEvolution &evolution) {
  const SCEV *address = evolution.getSCEV(access.pointer);
  if (evolution.isLoopInvariant(address, &loop)) return 0;
  const auto *series = dyn_cast<SCEVAddRecExpr>(address);
  const auto *step =
      series ? dyn_cast<SCEVConstant>(series->getStepRecurrence(evolution)) : nullptr;
  if (!step || series->getLoop() != &loop || !step->getAPInt().isSignedIntN(32)) return {};
  return std::abs(step->getAPInt().getSExtValue());
}

/// A forced width lets the vectorizer reorder floating-point sums, and borrowed features would let
/// it call a vector library that the CPU cannot run. So such loops are left alone.
inline bool isSafeToForce(const Instruction &step) {
  if (isa<PHINode>(step)) return step.getType()->isIntOrPtrTy();
  const auto *call = dyn_cast<IntrinsicInst>(&step);
  if (!call) return !isa<CallBase>(step);
  return !call->getType()->isFPOrFPVectorTy() ||
         is_contained({Intrinsic::fmuladd, Intrinsic::fabs, Intrinsic::minnum, Intrinsic::maxnum},
                      call->getIntrinsicID());
}

struct StridedLoop {
  BasicBlock *body;
  /// The narrowest lane among its strided loads and stores.
  int64_t laneBytes;
  /// Zero if it is not known.
  unsigned maxTrips;
};

inline std::optional<StridedLoop> asStrided(Loop &loop, ScalarEvolution &evolution) {
  BasicBlock *body = loop.getHeader();
  std::optional<int64_t> narrowest;
  for (Instruction &step : *body) {
    if (!isSafeToForce(step) || step.getType()->isVectorTy()) return {};
    for (const Access &access : accessesOf(step)) {
      const std::optional<int64_t> stride = strideOf(access, loop, evolution);
      if (!stride) return {};
      const int64_t lane = access.laneBytes;
      if (isPowerOf2_64(lane) && lane <= MaxLaneBytes && *stride > lane &&
          *stride <= MaxFactor * lane && *stride % lane == 0)
        narrowest = std::min(narrowest.value_or(lane), lane);
    }
  }
  if (!narrowest || isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop))) return {};
  return StridedLoop{body, *narrowest, evolution.getSmallConstantMaxTripCount(&loop)};
}

/// A pragma has the last word on its loop, and one that forces vectors does so for its function.
inline std::vector<StridedLoop> findStridedLoops(Function &function,
                                                 FunctionAnalysisManager &analyses) {
  std::vector<StridedLoop> found;
  LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  for (BasicBlock &block : function) {
    if (!loops.isLoopHeader(&block)) continue;
    Loop *loop = loops.getLoopFor(&block);
    const TransformationMode mode = hasVectorizeTransformation(loop);
    if (mode & TM_Enable) return {};
    if (mode != TM_Unspecified || loop->getNumBlocks() > 1 ||
        findStringMetadataForLoop(loop, "llvm.loop.vectorize.width"))
      continue;
    if (auto strided = asStrided(*loop, analyses.getResult<ScalarEvolutionAnalysis>(function)))
      found.push_back(*strided);
  }
  return found;
}

/// Analyses apart from the compiler's, which never asks again about a function's features.
class Optimizer {
public:
  explicit Optimizer(Function &function) : function(function), builder(machineFor(function)) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(analyses);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, analyses, components, modules);
  }

  template <class Analysis> typename Analysis::Result &get() {
    return analyses.getResult<Analysis>(function);
  }
  std::vector<StridedLoop> stridedLoops() { return findStridedLoops(function, analyses); }

  void run(StringRef pipeline) {
    FunctionPassManager passes;
    cantFail(builder.parsePassPipeline(passes, pipeline));
    passes.run(function, analyses);
  }

private:
  Function &function;
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager analyses;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;

  /// Only called in a session's turn.
  static TargetMachine *machineFor(Function &function) {
    static auto &machines = *new StringMap<std::unique_ptr<TargetMachine>>();
    const auto &triple = function.getParent()->getTargetTriple();
    std::unique_ptr<TargetMachine> &machine = machines[Triple(triple).str()];
    std::string error;
    if (const Target *target = machine ? nullptr : TargetRegistry::lookupTarget(triple, error))
      machine.reset(target->createTargetMachine(triple, "", "", TargetOptions(), std::nullopt));
    return machine.get();
  }
};

/// Vectorizes the loops whose width is not zero, pricing their shuffles as if the function also had
/// the `borrowed` features. The vectorizer writes only generic IR, which needs none of them.
inline void forceVectors(Function &function, ArrayRef<StridedLoop> loops, ArrayRef<int> widths,
                         StringRef borrowed) {
  const AttributeList attributes = function.getAttributes();
  const StringRef own = function.getFnAttribute("target-features").getValueAsString();
  if (!borrowed.empty())
    function.addFnAttr("target-features", (own + (own.empty() ? "" : ",") + borrowed).str());
  for (auto [strided, width] : zip(loops, widths))
    if (width) expandCopies(*strided.body);
  Optimizer optimizer(function);
  for (auto [strided, width] : zip(loops, widths)) {
    if (!width) continue;
    Loop *loop = optimizer.get<LoopAnalysis>().getLoopFor(strided.body);
    addStringMetadataToLoop(loop, "llvm.loop.vectorize.enable", 1);
    addStringMetadataToLoop(loop, "llvm.loop.vectorize.width", width);
    addStringMetadataToLoop(loop, "llvm.loop.vectorize.scalable.enable", 0);
  }
  optimizer.run("loop-vectorize<interleave-forced-only;vectorize-forced-only>");
  // A demand that was not met would later be reported as a failed pragma.
  for (Loop *loop : optimizer.get<LoopAnalysis>().getLoopsInPreorder())
    if (hasVectorizeTransformation(loop) == TM_ForcedByUser)
      loop->setLoopID(makePostTransformationMetadata(function.getContext(), loop->getLoopID(),
                                                     {"llvm.loop.vectorize."}, {}));
  function.setAttributes(attributes);
}

} // namespace lanewright
