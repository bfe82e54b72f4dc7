// c ? load p : load q --> load (c ? p : q), for loads in the same block with no other use.
// Modelled on https://github.com/llvm/llvm-project/issues/215453
// The slip: the new load stands at the select, past any store that follows the old loads.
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
  auto *Sel = dyn_cast<SelectInst>(&I);
  if (!Sel)
    return false;
  auto *T = dyn_cast<LoadInst>(Sel->getTrueValue()), *E = dyn_cast<LoadInst>(Sel->getFalseValue());
  for (LoadInst *L : {T, E})
    if (!L || !L->isSimple() || !L->hasOneUse() || L->getParent() != I.getParent())
      return false;
  if (T->getPointerOperandType() != E->getPointerOperandType())
    return false;
  IRBuilder<> B(&I);
  Value *P = B.CreateSelect(B.CreateFreeze(Sel->getCondition()), T->getPointerOperand(), E->getPointerOperand());
  return replace(I, B.CreateAlignedLoad(I.getType(), P, std::min(T->getAlign(), E->getAlign())));
}

struct Rule : PassInfoMixin<Rule> {
  static StringRef name() { return "select-one-load"; }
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
  return {LLVM_PLUGIN_API_VERSION, "select-one-load", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &FPM, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "select-one-load")
                    return false;
                  FPM.addPass(Rule());
                  return true;
                });
          }};
}
