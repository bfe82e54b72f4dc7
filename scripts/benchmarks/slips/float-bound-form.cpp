// x < C ? C : x --> !(x <= C) ? x : C, the usual form of a maximum; likewise for a minimum.
// Modelled on https://github.com/llvm/llvm-project/issues/157254
// The slip: when x equals C the other arm is now taken, and zeros of opposite signs are equal.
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
  CmpPredicate Matched;
  Value *X;
  const APFloat *C, *Arm;
  if (!match(&I, m_Select(m_OneUse(m_FCmp(Matched, m_Value(X), m_APFloat(C))), m_APFloat(Arm), m_Deferred(X))) ||
      !C->bitwiseIsEqual(*Arm))
    return false;
  FCmpInst::Predicate P = Matched;
  if (P != FCmpInst::FCMP_OLT && P != FCmpInst::FCMP_OGT)
    return false;
  IRBuilder<> B(&I);
  Value *Bound = I.getOperand(1);
  Value *Keep = B.CreateFCmp(P == FCmpInst::FCMP_OLT ? FCmpInst::FCMP_UGT : FCmpInst::FCMP_ULT, X, Bound);
  return replace(I, B.CreateSelect(Keep, X, Bound));
}

struct Rule : PassInfoMixin<Rule> {
  static StringRef name() { return "float-bound-form"; }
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
  return {LLVM_PLUGIN_API_VERSION, "float-bound-form", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &FPM, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "float-bound-form")
                    return false;
                  FPM.addPass(Rule());
                  return true;
                });
          }};
}
