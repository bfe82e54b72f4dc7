// In a loop, (u*a + v*b + ...) * k --> u*(a*k) + v*(b*k) + ..., for invariant a, b and k.
// Modelled on https://github.com/llvm/llvm-project/pull/85486
// The slip: the products are made anew, but the additions that are reused keep their nsw and nuw.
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

static bool visit(Instruction &I, FunctionAnalysisManager &AM) {
  if (I.getOpcode() != Instruction::Mul)
    return false;
  Function &F = *I.getFunction();
  Loop *L = AM.getResult<LoopAnalysis>(F).getLoopFor(I.getParent());
  if (!L)
    return false;
  Value *Sum = I.getOperand(0), *K = I.getOperand(1);
  if (L->isLoopInvariant(Sum))
    std::swap(Sum, K);
  if (L->isLoopInvariant(Sum) || !L->isLoopInvariant(K))
    return false;
  SmallVector<Value *, 8> Todo{Sum};
  SmallVector<Use *, 8> Factors;
  while (!Todo.empty()) {
    auto *Op = dyn_cast<BinaryOperator>(Todo.pop_back_val());
    if (!Op || !Op->hasOneUse() || !L->contains(Op))
      return false;
    if (Op->getOpcode() == Instruction::Add)
      Todo.append({Op->getOperand(0), Op->getOperand(1)});
    else if (Op->getOpcode() != Instruction::Mul)
      return false;
    else if (L->isLoopInvariant(Op->getOperand(1)))
      Factors.push_back(&Op->getOperandUse(1));
    else if (L->isLoopInvariant(Op->getOperand(0)))
      Factors.push_back(&Op->getOperandUse(0));
    else
      return false;
  }
  auto &DT = AM.getResult<DominatorTreeAnalysis>(F);
  IRBuilder<> B(DT.getNode(L->getHeader())->getIDom()->getBlock()->getTerminator());
  for (Use *U : Factors) {
    U->set(B.CreateMul(U->get(), K));
    cast<Instruction>(U->getUser())->dropPoisonGeneratingFlags();
  }
  return replace(I, Sum);
}

struct Rule : PassInfoMixin<Rule> {
  static StringRef name() { return "hoist-scale"; }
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
  return {LLVM_PLUGIN_API_VERSION, "hoist-scale", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &FPM, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "hoist-scale")
                    return false;
                  FPM.addPass(Rule());
                  return true;
                });
          }};
}
