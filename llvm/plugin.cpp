// The pass plugin. `lanewright plugin` builds it as one file, since LLVM's headers are slow to
// compile.
#include "replace_regions.h"
#include "vectorize_loops.h"

#include <llvm/Config/llvm-config.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

namespace lanewright {
namespace {

/// A pipeline's printed form is the only place where a plugin can see -fno-vectorize.
bool vectorizesUnasked(ModulePassManager &passes) {
  std::string pipeline;
  raw_string_ostream stream(pipeline);
  passes.printPipeline(stream, [](StringRef name) { return name; });
  return StringRef(pipeline).contains("no-vectorize-forced-only");
}

/// Pinned code would hide from the optimizer that runs in the linker. LLVM 19 does not say.
bool precedesThinLink() { return false; }
[[maybe_unused]] bool precedesThinLink(ThinOrFullLTOPhase phase) {
  return phase == ThinOrFullLTOPhase::ThinLTOPreLink;
}

void registerPasses(PassBuilder &builder) {
  const auto wantsVectors = std::make_shared<bool>(false);
  builder.registerVectorizerStartEPCallback([=](FunctionPassManager &passes, OptimizationLevel) {
    passes.addPass(VectorizeLoops(wantsVectors));
  });
  const auto addLast = [=](ModulePassManager &passes, OptimizationLevel level, auto... phase) {
    if (level == OptimizationLevel::O0 || precedesThinLink(phase...)) return;
    *wantsVectors = vectorizesUnasked(passes);
    passes.addPass(ReplaceRegions());
  };
  builder.registerOptimizerLastEPCallback(addLast);
  builder.registerFullLinkTimeOptimizationLastEPCallback(addLast);

  builder.registerPipelineParsingCallback([](StringRef name, ModulePassManager &passes, auto) {
    if (name == "lanewright") passes.addPass(ReplaceRegions());
    return name == "lanewright";
  });
  builder.registerPipelineParsingCallback([](StringRef name, FunctionPassManager &passes, auto) {
    if (name == "lanewright-vectorize")
      passes.addPass(VectorizeLoops(std::make_shared<bool>(true)));
    return name == "lanewright-vectorize";
  });
}

} // namespace
} // namespace lanewright

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, lanewright::PassName, LANEWRIGHT_SOURCES,
          lanewright::registerPasses};
}
