// x * 2^k --> x << k, with the wrap flags carried over.
// Modelled on https://github.com/llvm/llvm-project/issues/207990
// The slip: nsw is carried over also when the factor is the lowest signed value.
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
  Value *X;
  const APInt *C;
  if (!match(&I, m_c_Mul(m_Value(X), m_Power2(C))))
    return false;
  IRBuilder<> B(&I);
  return replace(I, B.CreateShl(X, C->logBase2(), "", I.hasNoUnsignedWrap(), I.hasNoSignedWrap()));
}

struct Rule : PassInfoMixin<Rule> {
  static StringRef name() { return "mul-to-shift"; }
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
  return {LLVM_PLUGIN_API_VERSION, "mul-to-shift", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &FPM, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "mul-to-shift")
                    return false;
                  FPM.addPass(Rule());
                  return true;
                });
          }};
}
