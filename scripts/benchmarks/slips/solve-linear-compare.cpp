// a*x + b < C --> x < K, where the left side is a chain of nsw operations with constants.
// Modelled on https://github.com/llvm/llvm-project/pull/140541
// The slip: the coefficient and the offset are gathered in 64 bits, and may wrap there.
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

struct Linear {
  Value *X;
  APInt Scale, Offset;
};

static Linear decompose(Value *V) {
  Value *Op;
  const APInt *C;
  if (match(V, m_SExt(m_Value(Op))))
    return decompose(Op);
  if (match(V, m_NSWAdd(m_Value(Op), m_APInt(C))) || match(V, m_NSWAdd(m_APInt(C), m_Value(Op)))) {
    Linear L = decompose(Op);
    return {L.X, L.Scale, L.Offset + C->sext(64)};
  }
  if (match(V, m_NSWSub(m_Value(Op), m_APInt(C)))) {
    Linear L = decompose(Op);
    return {L.X, L.Scale, L.Offset - C->sext(64)};
  }
  if (match(V, m_NSWMul(m_Value(Op), m_APInt(C))) || match(V, m_NSWMul(m_APInt(C), m_Value(Op)))) {
    Linear L = decompose(Op);
    return {L.X, L.Scale * C->sext(64), L.Offset * C->sext(64)};
  }
  return {V, APInt(64, 1), APInt(64, 0)};
}

static bool visit(Instruction &I, FunctionAnalysisManager &) {
  CmpPredicate Matched;
  Value *E;
  const APInt *C;
  if (!match(&I, m_ICmp(Matched, m_Value(E), m_APInt(C))) || C->getBitWidth() > 64)
    return false;
  ICmpInst::Predicate P = Matched;
  if (!ICmpInst::isSigned(P))
    return false;
  Linear L = decompose(E);
  if (L.X == E || L.Scale.isZero())
    return false;
  APInt Scale = L.Scale.sext(128), Rest = C->sext(128) - L.Offset.sext(128);
  if (Scale.isNegative())
    P = ICmpInst::getSwappedPredicate(P);
  bool Up = P == ICmpInst::ICMP_SLT || P == ICmpInst::ICMP_SGE;
  APInt K = APIntOps::RoundingSDiv(Rest, Scale, Up ? APInt::Rounding::UP : APInt::Rounding::DOWN);
  unsigned Width = L.X->getType()->getIntegerBitWidth();
  IRBuilder<> B(&I);
  if (!K.isSignedIntN(Width))
    return replace(I, B.getInt1(ICmpInst::compare(APInt(128, 0), K, P)));
  return replace(I, B.CreateICmp(P, L.X, B.getInt(K.trunc(Width))));
}

struct Rule : PassInfoMixin<Rule> {
  static StringRef name() { return "solve-linear-compare"; }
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
  return {LLVM_PLUGIN_API_VERSION, "solve-linear-compare", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &FPM, ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name != "solve-linear-compare")
                    return false;
                  FPM.addPass(Rule());
                  return true;
                });
          }};
}
