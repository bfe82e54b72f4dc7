// A store is dead if its address then goes to a routine that writes that parameter before it reads any.
// Modelled on https://github.com/llvm/llvm-project/issues/119646
// The slip: the routine may first read the same memory under the name of a global.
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
// Does the routine write a value of type Ty through A before it reads through any parameter?
static bool initializes(Argument &A, Type *Ty) {
  for (Instruction &I : A.getParent()->getEntryBlock()) {
    if (auto *S = dyn_cast<StoreInst>(&I)) {
      if (!S->isSimple())
        return false;
      if (S->getPointerOperand() == &A && S->getValueOperand()->getType() == Ty)
        return true;
    } else if (auto *L = dyn_cast<LoadInst>(&I)) {
      if (!L->isSimple() || !isIdentifiedObject(getUnderlyingObject(L->getPointerOperand())) ||
          isa<Argument>(getUnderlyingObject(L->getPointerOperand())))
        return false;
    } else if (I.mayReadFromMemory() || I.mayHaveSideEffects()) {
      return false;
    }
  }
  return false;
}

static bool visit(Instruction &I, FunctionAnalysisManager &AM) {
  auto *S = dyn_cast<StoreInst>(&I);
  if (!S || !S->isSimple())
    return false;
  AAResults &AA = AM.getResult<AAManager>(*I.getFunction());
  MemoryLocation Loc = MemoryLocation::get(S);
  for (Instruction *J = I.getNextNode(); J; J = J->getNextNode()) {
    auto *Call = dyn_cast<CallInst>(J);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (Callee && Callee->hasExactDefinition())
      for (Argument &A : Callee->args())
        if (A.getType()->isPointerTy() && !A.hasByValAttr() &&
            AA.isMustAlias(Call->getArgOperand(A.getArgNo()), Loc.Ptr) &&
            initializes(A, S->getValueOperand()->getType())) {
          S->eraseFromParent();
          return true;
        }
    if (J->isAtomic() || !isGuaranteedToTransferExecutionToSuccessor(J) || isRefSet(AA.getModRefInfo(J, Loc)))
      return false;
  }
  return false;
}

struct Rule : PassInfoMixin<Rule> {
  static StringRef name() { return "store-before-init"; }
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
  return {LLVM_PLUGIN_API_VERSION, "store-before-init", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &FPM, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "store-before-init")
                    return false;
                  FPM.addPass(Rule());
                  return true;
                });
          }};
}
