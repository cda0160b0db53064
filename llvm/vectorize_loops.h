// The pass that runs before the vectorizer: it vectorizes the loops that our programs make pay.
#pragma once

#include "strided_loops.h"
#include "trial.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>

namespace lanewright {

/// One version of a function after the vectorizer and the passes that follow it.
class Rehearsal {
public:
  /// What has become of one of the strided loops.
  struct Descendant {
    BasicBlock *body = nullptr;
    /// The longest stride among its addresses, which grows with the iterations in a trip.
    int64_t work = 0;
  };

  std::vector<Descendant> descendants;

  Rehearsal(Function &function, ArrayRef<StridedLoop> loops, ArrayRef<int> widths,
            StringRef borrowed)
      : descendants(loops.size()) {
    tag(function, loops);
    if (!widths.empty()) forceVectors(function, loops, widths, borrowed);
    Optimizer optimizer(function);
    optimizer.run("loop-vectorize,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
                  "slp-vectorizer,vector-combine,instcombine<no-verify-fixpoint>,loop-unroll<O3>,"
                  "instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg");
    for (Loop *loop : optimizer.get<LoopAnalysis>().getLoopsInPreorder()) {
      const std::optional<int> number = getOptionalIntLoopAttribute(loop, Tag);
      if (!number) continue;
      const int64_t work = workOf(*loop, optimizer.get<ScalarEvolutionAnalysis>());
      if (work > descendants[*number].work) descendants[*number] = {loop->getHeader(), work};
    }
    for (auto [marker, descendant] : enumerate(descendants))
      if (descendant.body) mark(*descendant.body, int(marker));
  }

private:
  static constexpr const char *Tag = "lanewright.loop";

  static void tag(Function &function, ArrayRef<StridedLoop> strided) {
    const LoopInfo loops{DominatorTree(function)};
    for (auto [number, loop] : enumerate(strided))
      addStringMetadataToLoop(loops.getLoopFor(loop.body), Tag, number);
  }

  static int64_t workOf(Loop &loop, ScalarEvolution &evolution) {
    int64_t work = 0;
    for (BasicBlock *block : loop.blocks())
      for (Instruction &step : *block)
        for (const Access &access : accessesOf(step))
          work = std::max(work, strideOf(access, loop, evolution).value_or(0));
    return work;
  }
};

/// Compares a function's strided loops, as LLVM would leave them, with wider versions.
class LoopTrial {
public:
  LoopTrial(StringRef text, const json::Object &target)
      : text(text), target(target), borrowed(field<std::string>(target, "pricing_features")) {}

  /// Gives each loop a `width`, which is 0 to leave it alone, and perhaps a `note`.
  std::optional<json::Array> hold() {
    const std::unique_ptr<Module> module = trial.read(text);
    if (!module) return {};
    Function &function = definitionIn(*module);
    const std::vector<StridedLoop> loops = Optimizer(function).stridedLoops();
    chosen.resize(loops.size()), notes.resize(loops.size());
    if (field<bool>(target, "has_model")) {
      original = Rehearsal(function, loops, {}, "").descendants;
      trial.enter(*module);
      for (const int registerBytes : field<std::vector<int>>(target, "register_bytes"))
        if (!tryRegisters(registerBytes)) return {};
    }
    json::Array verdict;
    for (auto [width, note] : zip(chosen, notes))
      verdict.push_back(json::Object{{"width", width}, {"note", note}, {"borrowed", borrowed}});
    return verdict;
  }

private:
  StringRef text;
  const json::Object &target;
  std::string borrowed;
  Trial trial;
  std::vector<Rehearsal::Descendant> original;
  std::vector<int> chosen;
  std::vector<std::string> notes;

  /// Whether LLVM already loads or stores that many lanes of interleaved data at once.
  static bool isVectorized(BasicBlock &body, int64_t registerBytes) {
    return any_of(findRegions(body), [&](const Region &region) {
      return all_of(region.sources, [&](Value *it) { return byteCount(it) >= registerBytes; }) &&
             all_of(region.results, [&](auto &it) { return byteCount(it.value) >= registerBytes; });
    });
  }

  /// Tries the loops that have no width yet, with lanes that fill such a register.
  bool tryRegisters(int registerBytes) {
    const std::unique_ptr<Module> module = trial.read(text);
    Function &function = definitionIn(*module);
    const std::vector<StridedLoop> loops = Optimizer(function).stridedLoops();
    std::vector<int> widths;
    for (auto [loop, old, earlier] : zip(loops, original, chosen)) {
      const unsigned width = registerBytes / loop.laneBytes;
      const bool isShort = loop.maxTrips && loop.maxTrips < 4 * width;
      const bool isOpen =
          !earlier && !isShort && old.body && !isVectorized(*old.body, registerBytes);
      widths.push_back(isOpen ? int(width) : 0);
    }
    if (all_of(widths, [](int width) { return width == 0; })) return true;

    const auto forced = Rehearsal(function, loops, widths, borrowed).descendants;
    std::vector<int> entered;
    SmallPtrSet<BasicBlock *, 4> bodies;
    for (auto [number, loop] : enumerate(forced))
      if (widths[number] && loop.body && !findRegions(*loop.body).empty())
        entered.push_back(int(number)), bodies.insert(loop.body);
    if (entered.empty()) return true;
    json::Array wanted;
    for (const Region &region : findRegions(function))
      wanted.push_back(bodies.contains(region.block()) ? toJSON(region) : nullptr);
    const std::optional<json::Object> reply = Session::shared().ask("plan", std::move(wanted));
    if (!reply) return false;
    const auto offers = field<std::vector<Offer>>(*reply, "offers");
    std::vector<int> versions{trial.enter(*module)};
    for (const Choice &choice : choicesAmong(offers)) {
      const std::optional<int> version = trial.enter(versions.front(), offers, choice);
      if (!version) return false;
      versions.push_back(*version);
    }

    std::vector<Contest> contests;
    for (const int number : entered) {
      contests.push_back({{0, number, original[number].work}});
      for (const int version : versions)
        contests.back().push_back({version, number, forced[number].work});
    }
    const std::optional<std::vector<Outcome>> outcomes = trial.judge(contests);
    if (!outcomes) return false;
    for (auto [number, outcome] : zip(entered, *outcomes)) {
      chosen[number] = outcome.winner ? widths[number] : 0;
      notes[number] = "at width " + std::to_string(widths[number]) + ": " + outcome.figures;
    }
    return true;
  }
};

class VectorizeLoops : public PassInfoMixin<VectorizeLoops> {
public:
  /// `isWanted` is settled once the whole pipeline has been built.
  explicit VectorizeLoops(std::shared_ptr<const bool> isWanted) : isWanted(std::move(isWanted)) {}

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    if (!*isWanted || function.hasOptSize()) return PreservedAnalyses::all();
    const std::vector<StridedLoop> loops = findStridedLoops(function, analyses);
    if (loops.empty() || !mayChange(function)) return PreservedAnalyses::all();
    const std::lock_guard lock(Session::shared().turn);
    const std::optional<json::Array> verdict = verdictOn(
        function, "loops", analyses.getResult<TargetIRAnalysis>(function),
        [](StringRef text, const json::Object &target) { return LoopTrial(text, target).hold(); });
    if (!verdict || verdict->size() != loops.size()) return PreservedAnalyses::all();

    std::vector<int> widths;
    std::string borrowed;
    OptimizationRemarkEmitter remarks(&function, nullptr);
    for (auto [loop, entry] : zip(loops, *verdict)) {
      const json::Object &ruling = *entry.getAsObject();
      widths.push_back(field<int>(ruling, "width"));
      borrowed = field<std::string>(ruling, "borrowed");
      const std::string note = field<std::string>(ruling, "note");
      const DebugLoc place =
          analyses.getResult<LoopAnalysis>(function).getLoopFor(loop.body)->getStartLoc();
      if (widths.back())
        remarks.emit(OptimizationRemark(PassName, "Vectorized", place, loop.body)
                     << "vectorized loop " << note);
      else if (!note.empty())
        remarks.emit(OptimizationRemarkMissed(PassName, "NotVectorized", place, loop.body)
                     << "did not vectorize loop " << note);
    }
    if (all_of(widths, [](int width) { return width == 0; })) return PreservedAnalyses::all();
    analyses.invalidate(function, PreservedAnalyses::none());
    forceVectors(function, loops, widths, borrowed);
    return PreservedAnalyses::none();
  }

private:
  std::shared_ptr<const bool> isWanted;
};

} // namespace lanewright
