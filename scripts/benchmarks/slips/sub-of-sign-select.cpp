// y - (c ? -x : x) --> y + (c ? x : -x), and the same with the arms exchanged.
// Modelled on https://github.com/llvm/llvm-project/issues/112666
// The slip: the negation keeps nsw, though it is now chosen under the opposite condition.
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {
static bool replace(Instruction &I, Value *V) {
  I.replaceAllUsesWith(V);
  RecursivelyDeleteTriviallyDeadInstructions(&I);
  return true;
}

static bool visit(Instruction &I, FunctionAnalysisManager &) {
  Value *Y, *C, *T, *E;
  if (!match(&I, m_Sub(m_Value(Y), m_OneUse(m_Select(m_Value(C), m_Value(T), m_Value(E))))))
    return false;
  if (!match(T, m_Neg(m_Specific(E))) && !match(E, m_Neg(m_Specific(T))))
    return false;
  IRBuilder<> B(&I);
  return replace(I, B.CreateAdd(Y, B.CreateSelect(C, E, T)));
}

struct Rule : PassInfoMixin<Rule> {
  static StringRef name() { return "sub-of-sign-select"; }
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM) {
    SmallVector<WeakVH, 64> Work;
    for (BasicBlock *BB : depth_first(&F))
      for (Instruction &I : *BB)
        Work.push_back(&I);
    bool Changed = false;
    for (Value *V : Work)
      if (V)
        Changed |= visit(*cast<Instruction>(V), AM);
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};
} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "sub-of-sign-select", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &FPM, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "sub-of-sign-select")
                    return false;
                  FPM.addPass(Rule());
                  return true;
                });
          }};
}
