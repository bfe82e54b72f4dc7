// (x + C1 <u C0) ? x : (x <s C2 ? lo : hi) --> a clamp made of two signed comparisons.
// Modelled on https://github.com/llvm/llvm-project/issues/53252
// The slip: when x is kept outside the unsigned range the limits change places, which is done for ugt but not for uge.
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
  CmpPredicate Outer, Inner;
  Value *Tested, *X, *Other, *Lo, *Hi;
  const APInt *C0, *C1, *C2;
  if (!match(&I, m_Select(m_ICmp(Outer, m_Value(Tested), m_APInt(C0)), m_Value(X), m_Value(Other))))
    return false;
  ICmpInst::Predicate P = Outer;
  if (!isa<SelectInst>(Other)) {
    std::swap(X, Other);
    P = ICmpInst::getInversePredicate(P);
  }
  if (!ICmpInst::isUnsigned(P) ||
      !match(Other, m_OneUse(m_Select(m_ICmp(Inner, m_Specific(X), m_APInt(C2)), m_Value(Lo), m_Value(Hi)))))
    return false;
  APInt From = APInt::getZero(C0->getBitWidth()), Size = *C0, Split = *C2;
  if (match(Tested, m_Add(m_Specific(X), m_APInt(C1))))
    From = -*C1;
  else if (Tested != X)
    return false;
  if (P == ICmpInst::ICMP_ULE || P == ICmpInst::ICMP_UGT)
    ++Size;
  if (Size.isZero())
    return false;
  APInt To = From + Size;
  if (P == ICmpInst::ICMP_UGT)
    std::swap(From, To);
  ICmpInst::Predicate Q = Inner;
  if (!ICmpInst::isSigned(Q))
    return false;
  if (Q == ICmpInst::ICMP_SLE || Q == ICmpInst::ICMP_SGT) {
    if (Split.isMaxSignedValue())
      return false;
    ++Split;
  }
  if (Q == ICmpInst::ICMP_SGT || Q == ICmpInst::ICMP_SGE)
    std::swap(Lo, Hi);
  if (Split.slt(From) || Split.sgt(To))
    return false;
  IRBuilder<> B(&I);
  Value *Raised = B.CreateSelect(B.CreateICmpSLT(X, B.getInt(From)), Lo, X);
  return replace(I, B.CreateSelect(B.CreateICmpSGE(X, B.getInt(To)), Hi, Raised));
}

struct Rule : PassInfoMixin<Rule> {
  static StringRef name() { return "clamp-signed"; }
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
  return {LLVM_PLUGIN_API_VERSION, "clamp-signed", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &FPM, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "clamp-signed")
                    return false;
                  FPM.addPass(Rule());
                  return true;
                });
          }};
}
