"""1,000 noisy points at C = 32,768, and raw breast_cancer at every C of the slider."""

from tests.benchmarks import peers, sets
from tests.benchmarks.measuring import duration


def run(report):
    x, codes = sets.noisy_moons(1000)
    report.note(peers.CELL_LEGEND)
    report.table("kernel", "ours", "SVC")
    ratios = {}
    for kernel in ("rbf", "linear"):
        options = {"kernel": kernel, "C": 32768.0, "gamma": 0.5}
        own, svc = peers.ours(x, codes, **options), peers.svc(x, codes, **options)
        report.row(kernel, peers.own_cell(own), peers.peer_cell(svc, own, peers.probes(x)))
        ratios[kernel] = svc.seconds / own.seconds
    print()
    for kernel, found in ratios.items():
        report.target(f"SVC, {kernel}", found, at_least=30)

    x, codes = sets.raw("breast_cancer")
    fits = [peers.ours(x, codes, kernel="linear", C=2.0**power) for power in range(-15, 16)]
    slowest = duration(max(fit.seconds for fit in fits))
    report.note(f"Raw breast_cancer, linear, C = 2⁻¹⁵ to 2¹⁵: the slowest fit took {slowest}.\n")
    converged = sum(fit.result.converged for fit in fits)
    report.target("fits that converged", converged, at_least=len(fits), unit="")
    gap = max(fit.result.expansions.machines[0].gap for fit in fits)
    report.target("largest duality gap", 100 * gap, at_most=0.5, unit=" %")
