// A plugin for LLVM 22 with one function pass, `hoist-constant`. It rewrites (X + C) + Y as (X + Y) + C, which
// moves constants outwards to where they may meet and fold. It has a bug, which docs/llvm-pass.md finds.

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace llvm::PatternMatch;

struct HoistConstantPass : PassInfoMixin<HoistConstantPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    OptimizationRemarkEmitter Remarks(&F);
    bool Changed = false;
    for (Instruction &Outer : instructions(F)) {
      Value *X, *Y;
      ConstantInt *C;
      if (!match(&Outer, m_Add(m_OneUse(m_Add(m_Value(X), m_ConstantInt(C))), m_Value(Y))) || isa<Constant>(Y))
        continue;
      auto *Inner = dyn_cast<Instruction>(Outer.getOperand(0));
      if (!Inner || Inner->getParent() != Outer.getParent())
        continue;
      // If neither addition overflows, the total is the same in any order, so both keep their flags.
      if (!Inner->hasNoSignedWrap() || !Outer.hasNoSignedWrap()) {
        Inner->setHasNoSignedWrap(false);
        Outer.setHasNoSignedWrap(false);
      }
      if (!Inner->hasNoUnsignedWrap() || !Outer.hasNoUnsignedWrap()) {
        Inner->setHasNoUnsignedWrap(false);
        Outer.setHasNoUnsignedWrap(false);
      }
      Inner->moveBefore(Outer.getIterator());
      Inner->setOperand(1, Y);
      Outer.setOperand(1, C);
      Remarks.emit(OptimizationRemark("hoist-constant", "Hoisted", &Outer));
      Changed = true;
    }
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Hoist", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "hoist-constant")
                    return false;
                  Passes.addPass(HoistConstantPass());
                  return true;
                });
          }};
}
