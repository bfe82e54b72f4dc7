// (x >> s) < C --> x < (C << s), and the like for >, where the constant survives the shift.
// Modelled on https://github.com/llvm/llvm-project/issues/70509
// The slip: an arithmetic shift with several uses falls into the branch that is meant for logical shifts.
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
  const APInt *S, *C;
  if (!match(&I, m_ICmp(Matched, m_Shr(m_Value(X), m_APInt(S)), m_APInt(C))) || S->uge(S->getBitWidth()))
    return false;
  ICmpInst::Predicate P = Matched;
  if (ICmpInst::isEquality(P))
    return false;
  Value *Shr = I.getOperand(0);
  bool Arithmetic = match(Shr, m_AShr(m_Value(), m_Value()));
  // Bring the comparison to the form "< Limit" or ">= Limit".
  APInt Limit = *C;
  if (ICmpInst::isGT(P) || ICmpInst::isLE(P)) {
    if (ICmpInst::isSigned(P) ? Limit.isMaxSignedValue() : Limit.isMaxValue())
      return false;
    ++Limit;
    P = ICmpInst::getFlippedStrictnessPredicate(P);
  }
  APInt Wide = Limit.shl(*S);
  if (Arithmetic && Shr->hasOneUse()) {
    if (Wide.ashr(*S) != Limit)
      return false;
  } else {
    if (ICmpInst::isSigned(P) || Wide.lshr(*S) != Limit)
      return false;
  }
  IRBuilder<> B(&I);
  return replace(I, B.CreateICmp(P, X, B.getInt(Wide)));
}

struct Rule : PassInfoMixin<Rule> {
  static StringRef name() { return "compare-unshifted"; }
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
  return {LLVM_PLUGIN_API_VERSION, "compare-unshifted", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &FPM, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "compare-unshifted")
                    return false;
                  FPM.addPass(Rule());
                  return true;
                });
          }};
}
