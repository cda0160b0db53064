// The pass that runs last: it replaces each region whose program makes the code in place better.
#pragma once

#include "trial.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace lanewright {

/// The vectorizer's second, narrower loop resumes where the first stopped, and runs only a few
/// trips.
inline bool isEpilogue(const Loop *loop) {
  if (!loop || !getBooleanLoopAttribute(loop, "llvm.loop.isvectorized")) return false;
  return none_of(loop->getHeader()->phis(), [](const PHINode &phi) {
    return phi.getType()->isIntegerTy() && any_of(phi.incoming_values(), IsaPred<ConstantInt>);
  });
}

class ReplaceRegions : public PassInfoMixin<ReplaceRegions> {
public:
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &manager) {
    auto &analyses = manager.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    Programs programs(module.getContext());
    bool hasChanged = false;
    for (Function &function : module) hasChanged |= replaceIn(function, analyses, programs);
    return hasChanged ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

private:
  static bool replaceIn(Function &function, FunctionAnalysisManager &analyses, Programs &programs) {
    const std::vector<Region> regions = findRegions(function);
    if (regions.empty() || !mayChange(function)) return false;
    const std::lock_guard lock(Session::shared().turn);
    const std::optional<json::Array> verdict =
        verdictOn(function, "regions", analyses.getResult<TargetIRAnalysis>(function), holdTrial);
    if (!verdict || verdict->size() != regions.size()) return false;

    std::vector<std::optional<Plan>> plans(regions.size());
    std::vector<const Plan *> chosen;
    std::vector<std::pair<DebugLoc, BasicBlock *>> places;
    for (auto [region, ruling, plan] : zip(regions, *verdict, plans)) {
      plan = field<std::optional<Plan>>(*ruling.getAsObject(), "plan");
      chosen.push_back(plan ? &*plan : nullptr);
      places.emplace_back(locationOf(region), region.block());
    }
    if (!spliceAll(regions, chosen, programs)) return false;

    OptimizationRemarkEmitter remarks(&function, nullptr);
    for (auto [place, ruling, plan] : zip(places, *verdict, chosen)) {
      const std::string note = field<std::string>(*ruling.getAsObject(), "note");
      if (plan)
        remarks.emit(OptimizationRemark(PassName, "Replaced", place.first, place.second)
                     << "replaced shuffles: " << note);
      else
        remarks.emit(OptimizationRemarkMissed(PassName, "Kept", place.first, place.second)
                     << "kept shuffles: " << note);
    }
    return any_of(chosen, [](const Plan *plan) { return plan; });
  }

  /// Merged instructions have no line.
  static DebugLoc locationOf(const Region &region) {
    for (Instruction *step : {region.head(), region.firstUse, region.lastSource})
      if (step && step->getDebugLoc() && step->getDebugLoc().getLine()) return step->getDebugLoc();
    return region.block()->getTerminator()->getDebugLoc();
  }

  /// The regions of one loop are judged together, as are those outside loops. Under -Os, all are.
  static std::vector<std::vector<int>> groupsOf(ArrayRef<Region> regions, ArrayRef<Offer> offers,
                                                const LoopInfo &loops, bool isForSize) {
    MapVector<const Loop *, std::vector<int>> groups;
    for (auto [index, region] : enumerate(regions))
      if (!offers[index].plans.empty())
        groups[isForSize ? nullptr : loops.getLoopFor(region.block())].push_back(int(index));
    const auto members = make_second_range(groups);
    return {members.begin(), members.end()};
  }

  /// One region may gain while its neighbour loses, so each of a few is also tried alone.
  static void addLoneChoices(ArrayRef<std::vector<int>> groups, size_t regions,
                             std::vector<Choice> &choices) {
    constexpr size_t MaxTriedAlone = 4;
    for (size_t member = 0; member < MaxTriedAlone; ++member) {
      Choice choice(regions, -1);
      for (const std::vector<int> &group : groups)
        if (group.size() > std::max<size_t>(member, 1) && group.size() <= MaxTriedAlone)
          choice[group[member]] = 0;
      if (is_contained(choice, 0)) choices.push_back(choice);
    }
  }

  /// Gives each region a `note`, and a `plan` if it is to be replaced.
  static std::optional<json::Array> holdTrial(StringRef text, const json::Object &target) {
    Trial trial;
    const std::unique_ptr<Module> module = trial.read(text);
    if (!module) return {};
    Function &function = definitionIn(*module);
    const std::vector<Region> regions = findRegions(function);
    const LoopInfo loops{DominatorTree(function)};
    json::Array wanted;
    for (const Region &region : regions)
      wanted.push_back(isEpilogue(loops.getLoopFor(region.block())) ? nullptr : toJSON(region));
    const std::optional<json::Object> reply = Session::shared().ask("plan", json::Array(wanted));
    if (!reply) return {};
    auto offers = field<std::vector<Offer>>(*reply, "offers");
    for (auto [region, offer] : zip(wanted, offers))
      if (region.getAsNull()) offer.note = "this loop only finishes what a wider one leaves";

    std::vector<Choice> choices = choicesAmong(offers);
    Choice best = choices.empty() ? Choice(regions.size(), -1) : choices.front();
    if (!choices.empty() && field<bool>(target, "has_model")) {
      const auto groups = groupsOf(regions, offers, loops, function.hasOptSize());
      addLoneChoices(groups, regions.size(), choices);
      for (auto [marker, group] : enumerate(groups))
        mark(*regions[group.front()].block(), int(marker));
      trial.enter(*module);
      for (const Choice &choice : choices)
        if (!trial.enter(0, offers, choice)) return {};
      std::vector<Contest> contests(groups.size());
      for (auto [marker, contest] : enumerate(contests))
        for (int version = 0; version <= int(choices.size()); ++version)
          contest.push_back({version, int(marker), 1});
      const std::optional<std::vector<Outcome>> outcomes = trial.judge(contests);
      if (!outcomes) return {};
      for (auto [group, outcome] : zip(groups, *outcomes))
        for (const int region : group) {
          best[region] = outcome.winner ? choices[outcome.winner - 1][region] : -1;
          const bool isLeftOut = outcome.winner && best[region] < 0;
          offers[region].note =
              isLeftOut ? "the code is better without their program" : outcome.figures;
        }
    }

    json::Array verdict;
    for (auto [rank, offer, written] : zip(best, offers, *reply->getArray("offers"))) {
      json::Object ruling{{"note", offer.note}};
      if (rank >= 0) ruling["plan"] = (*written.getAsObject()->getArray("plans"))[rank];
      verdict.push_back(std::move(ruling));
    }
    return verdict;
  }
};

} // namespace lanewright
