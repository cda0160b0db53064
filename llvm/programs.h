// Proven programs, fetched as LLVM IR and copied into a function.
#pragma once

#include "session.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <map>

namespace lanewright {

inline std::unique_ptr<Module> parse(StringRef text, LLVMContext &context) {
  // The parser refuses a context that discards names, as clang's does.
  const bool discards = context.shouldDiscardValueNames();
  context.setDiscardValueNames(false);
  SMDiagnostic error;
  std::unique_ptr<Module> module = parseAssemblyString(text, error, context);
  context.setDiscardValueNames(discards);
  if (!module) Session::shared().giveUp("this LLVM cannot read its input: " + error.getMessage());
  return module;
}

inline Function &definitionIn(Module &module) {
  return *find_if(module, [](Function &function) { return !function.isDeclaration(); });
}

/// Gives a module what code that is copied into it refers to: declarations, and perhaps tables.
class Importer final : public ValueMaterializer {
public:
  Importer(Module &module, bool copiesTables) : module(module), copiesTables(copiesTables) {}

  Value *materialize(Value *value) override {
    auto *global = dyn_cast<GlobalValue>(value);
    if (!global) return nullptr;
    if (auto *type = dyn_cast<FunctionType>(global->getValueType())) {
      auto *function = dyn_cast<Function>(global);
      const AttributeList attributes = function ? function->getAttributes() : AttributeList();
      return module.getOrInsertFunction(global->getName(), type, attributes).getCallee();
    }
    auto *copy = new GlobalVariable(
        module, global->getValueType(), copiesTables, GlobalValue::ExternalLinkage, nullptr,
        global->getName(), nullptr, global->getThreadLocalMode(), global->getAddressSpace());
    copy->setDSOLocal(global->isDSOLocal());
    if (copiesTables) {
      copy->setInitializer(cast<GlobalVariable>(global)->getInitializer());
      copy->setLinkage(GlobalValue::PrivateLinkage);
      copy->copyAttributesFrom(cast<GlobalVariable>(global));
    }
    return copy;
  }

private:
  Module &module;
  bool copiesTables;
};

struct Program {
  std::unique_ptr<Module> code;
  /// What was proven: byte i of output r is byte `masks[r][i]` of the inputs, any (-1) or zero
  /// (-2).
  std::vector<std::vector<int>> masks;

  /// Copies the steps to the builder's place. Inputs and outputs are registers of bytes.
  std::vector<Value *> expand(ArrayRef<Value *> inputs, IRBuilderBase &builder) const {
    Function &function = definitionIn(*code);
    Type *bytes = inputs.front()->getType();
    std::vector<Value *> outputs(masks.size());
    ValueToValueMapTy copies;
    Importer importer(*builder.GetInsertBlock()->getModule(), true);
    ValueMapper mapper(copies, RF_NoModuleLevelChanges, nullptr, &importer);
    // A program with many registers takes two buffers instead.
    const bool hasBuffers = function.getArg(0)->getType()->isPointerTy();
    if (!hasBuffers)
      for (auto [parameter, input] : zip(function.args(), inputs))
        copies[&parameter] = convert(input, parameter.getType(), builder);
    for (Instruction &step : function.getEntryBlock()) {
      Value *address = isa<GetElementPtrInst>(step) ? &step : getLoadStorePointerOperand(&step);
      if (std::optional<size_t> index = bufferedRegister(address, bytes)) {
        if (isa<LoadInst>(step)) copies[&step] = convert(inputs[*index], step.getType(), builder);
        if (isa<StoreInst>(step)) outputs[*index] = mapper.mapValue(*step.getOperand(0));
      } else if (!isa<ReturnInst>(step)) {
        Instruction *copy = builder.Insert(step.clone());
        mapper.remapInstruction(*copy);
        copies[&step] = copy;
      } else if (!hasBuffers) {
        Value *returned = mapper.mapValue(*step.getOperand(0));
        for (auto [index, output] : enumerate(outputs))
          output =
              returned->getType()->isStructTy() ? FindInsertedValue(returned, index) : returned;
      }
    }
    for (Value *&output : outputs) output = convert(output, bytes, builder);
    return outputs;
  }

private:
  /// Which register of a buffer that address names, if it is in a buffer.
  std::optional<size_t> bufferedRegister(Value *address, Type *bytes) const {
    if (!address || !isa<Argument>(getUnderlyingObject(address))) return {};
    auto *step = dyn_cast<GetElementPtrInst>(address);
    if (!step) return 0;
    // A scalable register is as long as `bytes`, because the function's vector length is fixed.
    const size_t registerBytes = cast<FixedVectorType>(bytes)->getNumElements();
    const TypeSize unit = code->getDataLayout().getTypeAllocSize(step->getSourceElementType());
    const size_t count = cast<ConstantInt>(step->getOperand(1))->getZExtValue();
    return unit.isScalable() ? count : count * unit.getFixedValue() / registerBytes;
  }

  static Value *convert(Value *value, Type *type, IRBuilderBase &builder) {
    if (isa<ScalableVectorType>(type) == isa<ScalableVectorType>(value->getType()))
      return builder.CreateBitCast(value, type);
    Value *start = builder.getInt64(0);
    if (isa<FixedVectorType>(type)) return builder.CreateExtractVector(type, value, start);
    return builder.CreateInsertVector(type, PoisonValue::get(type), value, start);
  }
};

/// The programs that have been parsed into one context, by the names that plans call them.
class Programs {
public:
  explicit Programs(LLVMContext &context) : context(context) {}

  const Program *find(const std::string &name) {
    auto [entry, isNew] = parsed.try_emplace(name);
    Program &program = entry->second;
    if (isNew)
      if (std::optional<json::Object> reply = Session::shared().ask("program", name))
        program = {parse(field<std::string>(*reply, "code"), context),
                   field<std::vector<std::vector<int>>>(*reply, "masks")};
    return program.code ? &program : nullptr;
  }

private:
  LLVMContext &context;
  std::map<std::string, Program> parsed;
};

} // namespace lanewright
