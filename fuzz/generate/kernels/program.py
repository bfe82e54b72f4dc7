"""A whole program of kernels: which ones it gets, and the inputs that run them."""

from fuzz.generate.core.choices import SeededChoices
from fuzz.generate.core.grammar import PRODUCTIONS, Symbol
from fuzz.generate.core.profile import Profile
from fuzz.generate.kernels.calls import Call, with_calls
from fuzz.generate.kernels.kernel import Kernel
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.kernels.packing import give_own_names, signature
from mica.limits import deep_recursion


def kernel_weights(profile: Profile, symbol: Symbol = Symbol.KERNEL) -> dict[str, int]:
    """The weight of each production of kernels that the profile allows. Empty if it allows none."""
    given, never = dict(profile.weights), set(profile.never)
    if never & {"kernels", "routines", "loops"}:
        return {}
    own = (each for each in PRODUCTIONS.values() if each.symbol is symbol and not each.needs & never)
    return {each.name: weight for each in own if (weight := given.get(each.name, each.weight))}


def _draws(size: int) -> float:
    """How many kernels to draw, at about twelve statements each. Small programs get extra ones."""
    return max(2.0, min(0.26 * size, 9 + 0.08 * size))


def choose_kernels(maker: Maker, number: int, symbol: Symbol = Symbol.KERNEL) -> dict[Kernel, list[Call]]:
    """Returns the kernels of one program, with their calls. Each production gets its share by weight.

    `number` counts a campaign's programs of kernels. From one program to the next, each production's own
    count goes on where it stopped, so a production that takes its cases in turn leaves none out.
    """
    weights = kernel_weights(maker.profile, symbol)
    per_weight = _draws(maker.profile.size) / sum(weights.values())
    # The inputs are many small draws of no interest to Hypothesis, so they take just a seed.
    for_inputs = SeededChoices(maker.choices.below(1 << 32))
    chosen: list[tuple[Kernel, list[Call]]] = []
    with deep_recursion():
        for name, weight in weights.items():
            start, stop = (int((number + end) * weight * per_weight) for end in (0, 1))
            for maker.number in range(start, stop):
                if kernel := PRODUCTIONS[name].build(maker):
                    give_own_names(kernel, len(chosen) + 1)
                    found = with_calls(kernel, for_inputs, may_trap=maker.allows("traps"))
                    chosen += found
                    maker.used.update([name] * len(found))
    return dict(sorted(chosen, key=lambda entry: signature(entry[0])))
