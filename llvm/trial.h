// Trials: versions of a function, which `lanewright` compiles and compares under the CPU's model.
#pragma once

#include "splice.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lanewright {

constexpr const char *PassName = "lanewright";
/// A trial compiles its function several times.
constexpr unsigned MaxInstructions = 20'000;

inline bool mayChange(const Function &function) {
  // Streaming mode lacks NEON, and has a vector length of its own.
  const auto isStreaming = [](Attribute attribute) {
    return attribute.isStringAttribute() &&
           attribute.getKindAsString().starts_with("aarch64_pstate_sm");
  };
  return !function.isDeclaration() && !function.hasOptNone() &&
         !function.hasFnAttribute(Attribute::NoImplicitFloat) &&
         !function.hasFnAttribute(Attribute::StrictFP) &&
         !function.getFnAttribute("use-soft-float").getValueAsBool() &&
         function.getParent()->getDataLayout().isLittleEndian() &&
         none_of(function.getAttributes().getFnAttrs(), isStreaming) &&
         none_of(function, [](const BasicBlock &block) { return block.hasAddressTaken(); }) &&
         function.getInstructionCount() <= MaxInstructions;
}

inline std::string print(const Module &module) {
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

/// The function as a module of its own. It has no debug information, so -g changes no verdict.
inline std::string isolate(Function &function) {
  Module module("", function.getContext());
  module.setTargetTriple(function.getParent()->getTargetTriple());
  module.setDataLayout(function.getParent()->getDataLayout());
  auto *copy = Function::Create(function.getFunctionType(), GlobalValue::ExternalLinkage,
                                "lanewright.trial", module);
  copy->setAttributes(function.getAttributes());
  copy->setCallingConv(function.getCallingConv());
  ValueToValueMapTy copies;
  for (auto [old, parameter] : zip(function.args(), copy->args())) copies[&old] = &parameter;
  for (BasicBlock &block : function) copies[&block] = CloneBasicBlock(&block, copies, "", copy);
  stripDebugInfo(*copy);
  Importer importer(module, false);
  ValueMapper mapper(copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, nullptr, &importer);
  if (function.hasPersonalityFn())
    copy->setPersonalityFn(mapper.mapConstant(*function.getPersonalityFn()));
  for (BasicBlock &block : *copy)
    for (Instruction &step : block) {
      step.dropUnknownNonDebugMetadata({LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope,
                                        LLVMContext::MD_noalias, LLVMContext::MD_nontemporal,
                                        LLVMContext::MD_loop, LLVMContext::MD_access_group});
      mapper.remapInstruction(step);
    }
  return print(module);
}

/// What `lanewright` needs to know to pick a target that has no instruction which the function
/// lacks.
inline json::Object describeSubtarget(const Function &function, const TargetTransformInfo &costs) {
  const auto attribute = [&](StringRef name) {
    return function.getFnAttribute(name).getValueAsString();
  };
  const auto &triple = function.getParent()->getTargetTriple();
  json::Array features;
  std::string error;
  if (const Target *target = TargetRegistry::lookupTarget(triple, error)) {
    const std::unique_ptr<MCSubtargetInfo> info(target->createMCSubtargetInfo(
        triple, attribute("target-cpu"), attribute("target-features")));
    for (const SubtargetFeatureKV &feature : info->getAllProcessorFeatures())
      if (info->hasFeature(feature.Value)) features.push_back(feature.Key);
  }
  const Attribute range = function.getFnAttribute(Attribute::VScaleRange);
  const bool isFixed = range.isValid() && range.getVScaleRangeMax() == range.getVScaleRangeMin();
  return json::Object{
      {"triple", Triple(triple).str()},
      {"cpu", attribute("target-cpu")},
      {"tune_cpu", attribute("tune-cpu")},
      {"features", std::move(features)},
      {"vector_bits",
       costs.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue()},
      {"vscale", isFixed ? json::Value(range.getVScaleRangeMin()) : nullptr}};
}

/// Names a block, and so its loop, in a way that survives into assembly.
inline void mark(BasicBlock &block, int marker) {
  IRBuilder<> builder(&block, block.getFirstInsertionPt());
  const std::string comment = "/* lanewright marker " + std::to_string(marker) + " */";
  builder.CreateCall(
      InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), comment, "", true));
}

/// The code around one marker in one version, which does `work` on each trip.
struct Entrant {
  int version, marker;
  int64_t work;
};
/// The first entrant is the code as it is.
using Contest = std::vector<Entrant>;

inline json::Value toJSON(const Entrant &entrant) {
  return json::Object{
      {"version", entrant.version}, {"marker", entrant.marker}, {"work", entrant.work}};
}

struct Outcome {
  /// An index into the contest.
  int winner;
  std::string figures;
};

inline bool fromJSON(const json::Value &value, Outcome &outcome, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("winner", outcome.winner) && fields.map("figures", outcome.figures);
}

/// The ways to write a region, and a note on them or on why there are none.
struct Offer {
  std::vector<Plan> plans;
  std::string note;
};

inline bool fromJSON(const json::Value &value, Offer &offer, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("plans", offer.plans) && fields.map("note", offer.note);
}

/// For each region, which of its plans to use, or -1 to keep it.
using Choice = std::vector<int>;

/// For each n, every region's nth plan, or its last if it has fewer.
inline std::vector<Choice> choicesAmong(ArrayRef<Offer> offers) {
  std::vector<Choice> choices;
  for (const Offer &offer : offers) choices.resize(std::max(choices.size(), offer.plans.size()));
  for (auto [rank, choice] : enumerate(choices))
    for (const Offer &offer : offers)
      choice.push_back(int(std::min(rank + 1, offer.plans.size())) - 1);
  return choices;
}

/// It works in a context of its own, so that the user sees no remark about a copy.
class Trial {
public:
  Trial() {
    context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  }

  std::unique_ptr<Module> read(StringRef text) { return parse(text, context); }

  /// Adds a version, and gives its number.
  int enter(const Module &module) {
    versions.push_back(print(module));
    return int(versions.size()) - 1;
  }

  /// Adds an earlier version with its regions replaced.
  std::optional<int> enter(int base, ArrayRef<Offer> offers, const Choice &choice) {
    const std::unique_ptr<Module> module = read(versions[base]);
    if (!module) return {};
    std::vector<const Plan *> plans;
    for (auto [offer, rank] : zip(offers, choice))
      plans.push_back(rank < 0 ? nullptr : &offer.plans[rank]);
    if (!spliceAll(findRegions(definitionIn(*module)), plans, programs)) return {};
    return enter(*module);
  }

  std::optional<std::vector<Outcome>> judge(const std::vector<Contest> &contests) {
    const std::optional<json::Object> reply = Session::shared().ask(
        "judge", json::Object{{"versions", versions}, {"contests", contests}});
    if (!reply) return {};
    return field<std::vector<Outcome>>(*reply, "outcomes");
  }

private:
  LLVMContext context;
  Programs programs{context};
  std::vector<std::string> versions;
};

/// Gives the verdict that is remembered for the function, or else holds a trial and remembers that.
/// A trial is given the function's text, and what `lanewright` says about its target.
inline std::optional<json::Array>
verdictOn(Function &function, StringRef stage, const TargetTransformInfo &costs,
          function_ref<std::optional<json::Array>(StringRef, const json::Object &)> hold) {
  Session &session = Session::shared();
  const std::string text = isolate(function);
  std::optional<json::Object> reply =
      session.ask("open", json::Object{{"stage", stage},
                                       {"function", text},
                                       {"subtarget", describeSubtarget(function, costs)},
                                       {"for_size", function.hasOptSize()}});
  if (!reply) return {};
  if (json::Array *remembered = reply->getArray("verdict")) return std::move(*remembered);
  const json::Object *target = reply->getObject("target");
  std::optional<json::Array> verdict = target ? hold(text, *target) : std::nullopt;
  if (!verdict || !session.ask("close", json::Array(*verdict))) return {};
  return verdict;
}

} // namespace lanewright
