// r = x srem n; (r < 0 ? r + n : r) --> x & (n - 1), for a power of two n.
// Modelled on https://github.com/llvm/llvm-project/issues/89516
// The slip: nothing checks that the value whose sign is tested is the remainder.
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
  CmpPredicate P;
  Value *Rem, *Fixed, *Plain, *X, *N;
  const APInt *C;
  bool TrueIfNegative;
  if (!match(&I, m_Select(m_ICmp(P, m_Value(Rem), m_APInt(C)), m_Value(Fixed), m_Value(Plain))) ||
      !isSignBitCheck(P, *C, TrueIfNegative))
    return false;
  if (!TrueIfNegative)
    std::swap(Fixed, Plain);
  if (!match(Plain, m_CombineAnd(m_Value(Rem), m_SRem(m_Value(X), m_Value(N)))) ||
      !match(Fixed, m_c_Add(m_Specific(Rem), m_Specific(N))) || !isKnownToBeAPowerOfTwo(N, I.getDataLayout()))
    return false;
  IRBuilder<> B(&I);
  return replace(I, B.CreateAnd(X, B.CreateAdd(N, Constant::getAllOnesValue(N->getType()))));
}

struct Rule : PassInfoMixin<Rule> {
  static StringRef name() { return "floor-mod-mask"; }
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
  return {LLVM_PLUGIN_API_VERSION, "floor-mod-mask", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &FPM, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "floor-mod-mask")
                    return false;
                  FPM.addPass(Rule());
                  return true;
                });
          }};
}
